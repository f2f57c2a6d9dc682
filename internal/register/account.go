// Package register keeps Argo CD's account on a managed cluster: it creates it,
// gets its token, and removes it.
package register

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/apply"
	"github.com/argofleet/argofleet/internal/manifest"
)

const (
	// Namespace is where the account lives.
	Namespace = metav1.NamespaceSystem
	// usualName is what the argocd CLI calls the account too.
	usualName = "argocd-manager"
)

// Registration is one ManagedCluster's account on one cluster.
type Registration struct {
	id      string
	cluster client.Client
	applier *apply.Applier
}

// New returns the registration with this ID, to be reached through cluster.
func New(cluster client.Client, owner types.NamespacedName, id string, changed func(verb, object string)) *Registration {
	return &Registration{id: id, cluster: cluster, applier: &apply.Applier{
		Live:        cluster,
		Kind:        manifest.ClusterOwner,
		Owner:       owner,
		ExtraLabels: map[string]string{v1alpha1.LabelRegistration: id},
		Changed:     func(verb, object string) { changed(verb, "the cluster's "+object) },
	}}
}

// Account is what a cluster Secret records of a registration.
type Account struct {
	Name string
	// Token is empty until the cluster's token controller has filled it in.
	Token    string
	IssuedAt metav1.Time
	// ClusterUID is that of kube-system. A new one means a rebuilt cluster.
	ClusterUID types.UID
}

// Ensure makes the account, its role and its token Secret, or repairs them.
func (r *Registration) Ensure(ctx context.Context) (Account, error) {
	system := manifest.Stub(manifest.Namespace, "", Namespace)
	if err := r.cluster.Get(ctx, manifest.Key(system), system); err != nil {
		return Account{}, fmt.Errorf("reading namespace %s: %w", Namespace, err)
	}
	name, err := r.chooseName(ctx)
	if err != nil {
		return Account{}, err
	}
	// The role goes first, as it is what a credential is likeliest to be refused. The
	// token goes last: the cluster deletes a token Secret whose account does not exist.
	for _, object := range r.objects(name) {
		if err := r.applier.Apply(ctx, object); err != nil {
			return Account{}, err
		}
	}
	secret := r.tokenSecret(name)
	if err := r.cluster.Get(ctx, manifest.Key(secret), secret); err != nil {
		return Account{}, fmt.Errorf("reading the token: %w", err)
	}
	return Account{
		Name:       name,
		Token:      string(secret.Data[corev1.ServiceAccountTokenKey]),
		IssuedAt:   secret.CreationTimestamp,
		ClusterUID: system.UID,
	}, nil
}

// DiscardToken deletes a token that the cluster no longer accepts, so that Ensure gets a new one.
func (r *Registration) DiscardToken(ctx context.Context, account Account) error {
	return r.applier.Delete(ctx, r.tokenSecret(account.Name))
}

// chooseName keeps a name once it is in use, and never takes one from another Argo CD.
func (r *Registration) chooseName(ctx context.Context) (string, error) {
	if found, err := r.find(ctx, r.uniqueName()); len(found) > 0 || err != nil {
		return r.uniqueName(), err
	}
	err := r.claim(ctx, usualName)
	if _, taken := errors.AsType[*apply.ForeignError](err); taken {
		return r.uniqueName(), nil
	}
	return usualName, err
}

// claim creates the role before anything is applied. Of two that race for a name, an apply would let both win.
func (r *Registration) claim(ctx context.Context, name string) error {
	objects := r.objects(name)
	if err := r.applier.Check(ctx, objects...); err != nil {
		return err
	}
	return r.applier.Create(ctx, objects[0])
}

func (r *Registration) uniqueName() string {
	return usualName + "-" + r.id
}

// find returns those of an account's objects that exist and are this registration's.
func (r *Registration) find(ctx context.Context, name string) ([]*metav1.PartialObjectMetadata, error) {
	var found []*metav1.PartialObjectMetadata
	for _, object := range r.objects(name) {
		live := manifest.Stub(manifest.KindOf(object), "", "")
		if err := r.cluster.Get(ctx, manifest.Key(object), live); client.IgnoreNotFound(err) != nil {
			return nil, fmt.Errorf("reading %s: %w", manifest.Describe(object), err)
		}
		if r.applier.Owns(live) {
			live.SetGroupVersionKind(manifest.KindOf(object))
			found = append(found, live)
		}
	}
	return found, nil
}

// objects returns an account's objects in the order of their creation.
func (r *Registration) objects(name string) []manifest.Object {
	everything := []string{"*"}
	role := &rbacv1.ClusterRole{
		TypeMeta:   manifest.TypeMeta(manifest.ClusterRole),
		ObjectMeta: metav1.ObjectMeta{Name: name + "-role"},
		Rules: []rbacv1.PolicyRule{
			{APIGroups: everything, Resources: everything, Verbs: everything},
			{NonResourceURLs: everything, Verbs: everything},
		},
	}
	account := &corev1.ServiceAccount{
		TypeMeta:   manifest.TypeMeta(manifest.ServiceAccount),
		ObjectMeta: metav1.ObjectMeta{Namespace: Namespace, Name: name},
	}
	binding := &rbacv1.ClusterRoleBinding{
		TypeMeta:   manifest.TypeMeta(manifest.ClusterRoleBinding),
		ObjectMeta: metav1.ObjectMeta{Name: name + "-role-binding"},
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: role.Kind, Name: role.Name},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: Namespace, Name: name}},
	}
	return []manifest.Object{role, account, binding, r.tokenSecret(name)}
}

// tokenSecret is not listed in the account's secrets, which keeps Kubernetes's cleaner of old tokens away from it.
func (r *Registration) tokenSecret(name string) *corev1.Secret {
	return &corev1.Secret{
		TypeMeta: manifest.TypeMeta(manifest.Secret),
		ObjectMeta: metav1.ObjectMeta{
			Namespace:   Namespace,
			Name:        name + "-token-" + r.id,
			Annotations: map[string]string{corev1.ServiceAccountNameKey: name},
		},
		Type: corev1.SecretTypeServiceAccountToken,
	}
}
