// Package apply writes objects by server-side apply, and prunes them by owner label.
//
// It writes only what differs, and keeps no state to know that. An annotation
// holds a digest of what was last sent, which shows a change of intent. The API
// server's managed fields show drift, because whoever edits a field takes it over.
// So metadata is enough to decide by, and a restart writes nothing.
//
// It may import api, kube/manifest and kube/names.
package apply

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/internal/kube/names"
)

// NoVersion is a resourceVersion that no object has: etcd is at this revision while it is empty.
const NoVersion = "1"

// Applier writes one owner's objects to one cluster.
type Applier struct {
	// Live reads from and writes to the API server.
	Live client.Client
	// Cache, if set, serves metadata. It may spare a request, but no write is made on its word alone.
	Cache client.Reader

	// Kind and Owner give the labels that mark the objects, and the field manager that writes them.
	Kind  manifest.OwnerKind
	Owner types.NamespacedName
	// ExtraLabels narrow the owner's identity where a namespace and name are not enough.
	ExtraLabels map[string]string

	// Takes, if set, says which of other people's objects may be taken over.
	Takes func(object manifest.Object) bool
	// DropsSharedKeys removes a Secret's key that is no longer wanted, even if another manager holds it too.
	DropsSharedKeys bool

	// Changed, if set, hears of each write. It may be called concurrently.
	Changed func(verb, object string)

	// rehearsed holds a comparison for each object that Rehearse has seen and Apply has not.
	rehearsed *sync.Map
}

// comparison is an object's intent, and whether the cache shows that there is nothing to do.
type comparison struct {
	intent *unstructured.Unstructured
	cached bool
	// unseen is true if the cache has no such object, and the caller has read none.
	unseen bool
	// isNew is true once a dry run has shown that the API server has none either.
	isNew bool
}

// compare costs more than all else in a settled pass, and so is done once for an object that is rehearsed.
func (a *Applier) compare(ctx context.Context, object manifest.Object) (comparison, error) {
	if a.rehearsed != nil {
		earlier, _ := a.rehearsed.LoadAndDelete(object)
		if compared, found := earlier.(comparison); found {
			return compared, nil
		}
	}
	intent, err := a.intent(object)
	if err != nil {
		return comparison{}, err
	}
	cached := a.cached(ctx, object)
	unseen := a.Cache != nil && cached == nil && object.GetResourceVersion() == ""
	return comparison{intent: intent, cached: cached != nil && a.upToDate(intent, cached), unseen: unseen}, nil
}

// Matches reports whether Apply would write nothing, for a caller that has just read the object live.
func (a *Applier) Matches(object, live manifest.Object) bool {
	intent, err := a.intent(object)
	return err == nil && a.mayWrite(live) && a.upToDate(intent, live) && sameValues(object, live)
}

// Apply makes the objects as given, in no particular order. An object's
// resourceVersion, if set, is a precondition.
func (a *Applier) Apply(ctx context.Context, objects ...manifest.Object) error {
	return Each(objects, func(object manifest.Object) error {
		if err := a.applyOne(ctx, object); err != nil {
			return fmt.Errorf("applying %s: %w", manifest.Describe(object), err)
		}
		return nil
	})
}

// Create makes an object unless it is already the owner's. It returns a *ForeignError if someone else is first.
func (a *Applier) Create(ctx context.Context, object manifest.Object) error {
	if live, err := a.readOwn(ctx, object); live != nil || err != nil {
		return err
	}
	intent, err := a.intent(object)
	if err != nil {
		return err
	}
	err = a.Live.Create(ctx, intent, client.FieldOwner(a.Kind.FieldManager))
	if apierrors.IsAlreadyExists(err) {
		_, err = a.readOwn(ctx, object)
	} else if err == nil {
		a.report("created", object)
	}
	return err
}

// applyOne asks the cache, then the API server, and writes only if neither shows the object to be up to date.
func (a *Applier) applyOne(ctx context.Context, object manifest.Object) error {
	compared, err := a.compare(ctx, object)
	// The cache has no values, so it cannot show that a Secret is right.
	if _, isSecret := object.(*corev1.Secret); err != nil || (compared.cached && !isSecret) {
		return err
	}
	intent := compared.intent
	if compared.isNew && a.sendNew(ctx, intent) {
		a.report("created", object)
		return nil
	}
	live, err := a.readOwn(ctx, object)
	if err != nil {
		return err
	}
	if live != nil && a.upToDate(intent, live) && sameValues(object, live) {
		return nil
	}
	if err := a.dropSharedKeys(ctx, object, live); err != nil {
		return err
	}
	intent.SetResourceVersion(object.GetResourceVersion())
	err = a.send(ctx, intent)
	if changesRoleRef(err) {
		err = a.recreate(ctx, intent, live)
	} else if clashesInEnv(err) {
		err = a.replaceEnv(ctx, intent)
	}
	if err != nil {
		return err
	}
	if live == nil {
		a.report("created", object)
	} else {
		a.report("updated", object)
	}
	return nil
}

// intent returns what to send: the object with its owner's labels, and its own digest.
func (a *Applier) intent(object manifest.Object) (*unstructured.Unstructured, error) {
	object = manifest.Copy(object)
	object.SetResourceVersion("")
	object.SetLabels(manifest.Merge(object.GetLabels(), a.labels()))

	text, err := json.Marshal(withoutValues(object))
	if err != nil {
		return nil, fmt.Errorf("encoding: %w", err)
	}
	digest := map[string]string{a.Kind.HashAnnotation: names.Hash(string(text))}
	object.SetAnnotations(manifest.Merge(object.GetAnnotations(), digest))
	fields, err := manifest.Fields(object)
	return &unstructured.Unstructured{Object: fields}, err
}

// withoutValues keeps a Secret's values out of the digest, where a weak password
// could be guessed from them. They are compared with the live ones instead.
func withoutValues(object manifest.Object) manifest.Object {
	secret, isSecret := object.(*corev1.Secret)
	if !isSecret {
		return object
	}
	secret = secret.DeepCopy()
	for key := range secret.Data {
		secret.Data[key] = nil
	}
	return secret
}

// sameValues looks only at the keys that are wanted. Argo CD and people add others to the same Secrets.
func sameValues(object, live manifest.Object) bool {
	wanted, isSecret := object.(*corev1.Secret)
	found, foundSecret := live.(*corev1.Secret)
	if !isSecret || !foundSecret {
		return true
	}
	for key, value := range wanted.Data {
		if !bytes.Equal(found.Data[key], value) {
			return false
		}
	}
	return true
}

// upToDate is true if this intent is what was last sent, and nobody has taken any of its fields over since.
func (a *Applier) upToDate(intent *unstructured.Unstructured, live metav1.Object) bool {
	hash := a.Kind.HashAnnotation
	if live.GetAnnotations()[hash] != intent.GetAnnotations()[hash] {
		return false
	}
	entries := live.GetManagedFields()
	at := slices.IndexFunc(entries, func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager == a.Kind.FieldManager && entry.Operation == metav1.ManagedFieldsOperationApply
	})
	return at >= 0 && stillManages(entries[at].FieldsV1, intent.Object)
}

// send forces ownership, which is how a field that was edited by hand is taken back.
func (a *Applier) send(ctx context.Context, intent *unstructured.Unstructured, options ...client.ApplyOption) error {
	options = append(options, client.FieldOwner(a.Kind.FieldManager), client.ForceOwnership)
	return a.Live.Apply(ctx, client.ApplyConfigurationFromUnstructured(intent), options...)
}

// sendNew applies an object only if there is none of its name, so that no read has to ask whose that is. An apply
// that creates ignores its resourceVersion, and any other is refused, since no object has that one.
// Whatever the failure, the caller goes on to read and send, which gets around it or says what it is.
func (a *Applier) sendNew(ctx context.Context, intent *unstructured.Unstructured, options ...client.ApplyOption) bool {
	intent = intent.DeepCopy()
	intent.SetResourceVersion(NoVersion)
	return a.send(ctx, intent, options...) == nil
}

// cached returns an object's cached metadata, or nil.
func (a *Applier) cached(ctx context.Context, object manifest.Object) metav1.Object {
	stub := manifest.Stub(manifest.KindOf(object), "", "")
	if a.Cache == nil || a.Cache.Get(ctx, manifest.Key(object), stub) != nil {
		return nil
	}
	return stub
}

// readOwn reads an object live: a Secret whole, anything else as metadata.
// It returns nil if there is none, and a *ForeignError if it is someone else's.
func (a *Applier) readOwn(ctx context.Context, object manifest.Object) (manifest.Object, error) {
	var live manifest.Object = manifest.Stub(manifest.KindOf(object), "", "")
	if _, isSecret := object.(*corev1.Secret); isSecret {
		live = &corev1.Secret{}
	}
	err := a.Live.Get(ctx, manifest.Key(object), live)
	switch {
	case apierrors.IsNotFound(err):
		return nil, nil
	case err != nil:
		return nil, err
	case !a.mayWrite(live) && (a.Takes == nil || !a.Takes(object)):
		return nil, a.foreign(manifest.Describe(object), live)
	}
	return live, nil
}

func (a *Applier) report(verb string, object manifest.Object) {
	if a.Changed != nil {
		a.Changed(verb, manifest.Describe(object))
	}
}
