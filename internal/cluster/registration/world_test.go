package registration

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/managedfields"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	eventsource "sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/argocd/claims"
	"github.com/argofleet/argofleet/internal/cluster/connection"
	"github.com/argofleet/argofleet/internal/cluster/registration/account"
	"github.com/argofleet/argofleet/internal/cluster/remote"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/internal/kube/status"
)

// adminToken is accepted by every fakeCluster.
const adminToken = "admin"

// world is one owner, the operator's own cluster, two others, and a clock that moves only when told.
// It is the Registrar's Prober and Guard too, so nothing is dialled. It has no RBAC: test/operator has that.
type world struct {
	eventsource.Source
	t             *testing.T
	clock         *clocktesting.FakePassiveClock
	own           client.Client
	first, second *fakeCluster
	registrar     *Registrar
	owner         *v1alpha1.ManagedCluster
	// request may be edited between passes.
	request Request
	watches map[remote.Subject]fakeWatch
	// woken is true when a probe has begun, whose result would cause another pass.
	woken bool
}

type fakeWatch struct {
	to    connection.Connection
	since time.Time
}

// fakeCluster issues and checks tokens, and collects garbage.
type fakeCluster struct {
	client.Client
	server, uid string
	// downSince is zero while it answers.
	downSince time.Time
	// longestLife, if set, shortens its expiring tokens.
	longestLife time.Duration
	// refusal, if set, is its answer to every deletion.
	refusal error
	// powerless makes it accept a credential, and allow that nothing.
	powerless bool
	// closed is a namespace in which nothing may be created.
	closed string
	// tokenless stops its token controller.
	tokenless bool
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func holdsAll(text string, phrases []string) bool {
	return !slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(text, phrase) })
}

func expect(t *testing.T, got *status.Outcome, reason string, phrases ...string) *status.Outcome {
	t.Helper()
	if got == nil || got.Reason != reason || !holdsAll(got.Message, phrases) {
		t.Fatalf("got %#v, want %s %q", got, reason, phrases)
	}
	return got
}

func fakeClient(t *testing.T, uid string) client.WithWatch {
	t.Helper()
	scheme := runtime.NewScheme()
	must(t, cmp.Or(corev1.AddToScheme(scheme), rbacv1.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)))
	system := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: metav1.NamespaceSystem, UID: types.UID(uid)}}
	return fake.NewClientBuilder().WithScheme(scheme).WithObjects(system).
		WithTypeConverters(managedfields.NewDeducedTypeConverter()).WithReturnManagedFields().Build()
}

// newWorld has a connection Secret for the first cluster, and has made no pass.
func newWorld(t *testing.T) *world {
	t.Helper()
	w := &world{
		t: t, clock: clocktesting.NewFakePassiveClock(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)),
		own: fakeClient(t, "own"), watches: map[remote.Subject]fakeWatch{},
		owner: &v1alpha1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Namespace: "fleet", Name: "prod"}},
	}
	w.first, w.second = w.newCluster("first"), w.newCluster("second")
	w.registrar = &Registrar{Clock: w.clock, Live: w.own, Cache: w.own, Probes: w, Guard: w}
	w.request = Request{
		Owner: w.owner, Reference: "prod", Identity: []string{"fleet/main", "fleet/prod"}, User: account.ArgoCD,
		Connection:  v1alpha1.Connection{SecretRef: &v1alpha1.ConnectionSecretReference{Name: "connection"}},
		DisplayName: "prod", Store: Store{Live: w.own, Cache: w.own, Namespace: "argocd", Name: "cluster-prod"},
		ArgoCD: &ArgoCD{Claims: claims.New(w.own, "argocd", w.clock)}, Status: &w.owner.Status.ConnectionStatus, Details: &w.owner.Status,
		DescribeLeft: func(context.Context, argocd.Cluster) (string, error) { return "where things run", nil },
	}
	w.pointAt(w.first)
	return w
}

// registered is a world whose first cluster is registered.
func registered(t *testing.T) *world {
	t.Helper()
	w := newWorld(t)
	w.sync()
	// The write of the cluster Secret causes another pass.
	expect(t, w.sync(), v1alpha1.ReasonSucceeded)
	return w
}

func (w *world) newCluster(name string) *fakeCluster {
	c := &fakeCluster{server: "https://" + name + ".invalid", uid: name + "-uid"}
	c.Client = interceptor.NewClient(fakeClient(w.t, c.uid), interceptor.Funcs{
		Get: c.get, List: c.list, Create: c.create, Delete: c.delete,
		SubResourceCreate: func(
			_ context.Context, _ client.Client, _ string, of, body client.Object, _ ...client.SubResourceCreateOption,
		) error {
			request := body.(*authenticationv1.TokenRequest)
			asked := time.Duration(*request.Spec.ExpirationSeconds) * time.Second
			request.Status.Token = c.token(of.GetNamespace(), of.GetName(), request.Spec.BoundObjectRef.Name)
			request.Status.ExpirationTimestamp.Time = w.clock.Now().Add(cmp.Or(c.longestLife, asked))
			return nil
		},
	})
	return c
}

// token is the same for the same names, as one that an RSA key signs is.
func (c *fakeCluster) token(namespace, account, secret string) string {
	return c.uid + "/" + account + "/" + secret + "/" + namespace
}

func (c *fakeCluster) get(
	ctx context.Context, from client.WithWatch, key client.ObjectKey, into client.Object, _ ...client.GetOption,
) error {
	err := from.Get(ctx, key, into)
	if secret, ok := into.(*corev1.Secret); ok && secret.Type == corev1.SecretTypeServiceAccountToken && !c.tokenless {
		token := c.token(secret.Namespace, secret.Annotations[corev1.ServiceAccountNameKey], secret.Name)
		secret.Data = map[string][]byte{corev1.ServiceAccountTokenKey: []byte(token)}
	}
	return err
}

// list ignores the selector of a Secret's type, which the fake client cannot apply to metadata.
func (*fakeCluster) list(
	ctx context.Context, from client.WithWatch, into client.ObjectList, options ...client.ListOption,
) error {
	all := (&client.ListOptions{}).ApplyOptions(options)
	all.FieldSelector = nil
	return from.List(ctx, into, all)
}

// create answers no to every question about rights. Only a credential that is no administrator's is asked about.
func (c *fakeCluster) create(ctx context.Context, in client.WithWatch, object client.Object, options ...client.CreateOption) error {
	if _, isReview := object.(*authorizationv1.SelfSubjectAccessReview); isReview {
		return nil
	}
	if c.closed != "" && object.GetNamespace() == c.closed {
		return apierrors.NewForbidden(corev1.Resource("serviceaccounts"), "", errors.New(c.closed+" is managed"))
	}
	return in.Create(ctx, object, options...)
}

func (c *fakeCluster) delete(
	ctx context.Context, from client.WithWatch, object client.Object, _ ...client.DeleteOption,
) error {
	if c.refusal != nil {
		return c.refusal
	}
	for _, kind := range []schema.GroupVersionKind{manifest.ServiceAccount, manifest.Secret, manifest.ClusterRoleBinding} {
		list := manifest.StubList(kind)
		if err := from.List(ctx, list); err != nil {
			return err
		}
		for _, item := range list.Items {
			if len(item.OwnerReferences) > 0 && item.OwnerReferences[0].Name == object.GetName() {
				if err := from.Delete(ctx, manifest.Stub(kind, item.Namespace, item.Name)); err != nil {
					return err
				}
			}
		}
	}
	return from.Delete(ctx, object)
}

func (w *world) accepts(c *fakeCluster, token string) bool {
	parts := strings.Split(token, "/")
	exists := func(kind schema.GroupVersionKind, name string) bool {
		stub := manifest.Stub(kind, parts[3], name)
		return c.Get(w.t.Context(), manifest.Key(stub), stub) == nil
	}
	return token == adminToken ||
		(parts[0] == c.uid && exists(manifest.ServiceAccount, parts[1]) && exists(manifest.Secret, parts[2]))
}

func (w *world) accounts(c *fakeCluster) int {
	var list corev1.ServiceAccountList
	must(w.t, c.List(w.t.Context(), &list))
	return len(list.Items)
}

func (w *world) clusterAt(server string) *fakeCluster {
	host, _, _ := strings.Cut(server, ".invalid") // Whatever the path.
	return map[string]*fakeCluster{w.first.server: w.first, w.second.server: w.second}[host+".invalid"]
}

func (w *world) Probe(_ context.Context, to connection.Connection) remote.Probe {
	switch c := w.clusterAt(to.Server); {
	case !c.downSince.IsZero():
		return remote.Probe{Health: remote.Unreachable, Problem: "no answer"}
	case !w.accepts(c, to.Token):
		return remote.Probe{Health: remote.Rejected, Problem: "401"}
	case c.powerless:
		return remote.Probe{Health: remote.Limited, Problem: "no administrator", UID: c.uid}
	default:
		return remote.Probe{Health: remote.Administrator, UID: c.uid}
	}
}

func (w *world) Connect(to connection.Connection) (*remote.Client, error) {
	if probe := w.Probe(w.t.Context(), to); probe.Health != remote.Administrator && probe.Health != remote.Limited {
		w.t.Fatalf("a pass called %s, whose probe says: %s", to.Server, probe.Problem)
	}
	connected, err := remote.Guard{}.Connect(to)
	must(w.t, err)
	connected.Client = w.clusterAt(to.Server)
	return connected, nil
}

// Last knows nothing of a new connection, and is up to date from the next call on.
func (w *world) Last(subject remote.Subject, to connection.Connection) remote.Probe {
	if !reflect.DeepEqual(w.watches[subject].to, to) {
		w.watches[subject], w.woken = fakeWatch{to, w.clock.Now()}, true
		return remote.Probe{}
	}
	probe := w.Probe(w.t.Context(), to)
	probe.Silent = w.Silent(subject)
	return probe
}

func (w *world) Begin(subject remote.Subject, to connection.Connection, _ remote.Probe) {
	w.watches[subject] = fakeWatch{to, w.clock.Now()}
}

func (w *world) Silent(subject remote.Subject) bool {
	watch, watched := w.watches[subject]
	if !watched {
		return false
	}
	down := w.clusterAt(watch.to.Server).downSince
	return !down.IsZero() && min(w.clock.Since(down), w.clock.Since(watch.since)) >= time.Minute
}

func (*world) Recheck(remote.Subject) {}

func (w *world) Forget(subject remote.Subject) { delete(w.watches, subject) }

func (w *world) wait(length time.Duration) { w.clock.SetTime(w.clock.Now().Add(length)) }
func (w *world) cut(c *fakeCluster)        { c.downSince = w.clock.Now() }
func (*world) mend(c *fakeCluster)         { c.downSince = time.Time{} }
func (w *world) restart()                  { w.registrar.Forget(manifest.Key(w.owner)) }

func (w *world) annotate(key, value string) {
	metav1.SetMetaDataAnnotation(&w.owner.ObjectMeta, key, value)
}

func (w *world) dropSource() {
	must(w.t, client.IgnoreNotFound(w.own.Delete(w.t.Context(), manifest.Stub(manifest.Secret, "fleet", "connection"))))
}

func (w *world) pointAt(c *fakeCluster) {
	w.dropSource()
	must(w.t, w.own.Create(w.t.Context(), &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: "fleet", Name: "connection"},
		Data:       map[string][]byte{"endpoint": []byte(c.server), "token": []byte(adminToken)},
	}))
}

// settle makes passes until no probe is outstanding, or one returns nil.
func (w *world) settle(pass func(context.Context, *Registration) *status.Outcome) *status.Outcome {
	w.t.Helper()
	for range 10 {
		w.woken, w.request.Journal = false, &status.Journal{}
		loaded, err := w.registrar.Load(w.t.Context(), w.request)
		must(w.t, err)
		outcome := pass(w.t.Context(), loaded)
		w.request.Journal.Publish(w.t.Context(), w.own, w.owner)
		if !w.woken || outcome == nil {
			return outcome
		}
	}
	w.t.Fatal("it does not settle")
	return nil
}

func (w *world) sync() *status.Outcome {
	w.t.Helper()
	return w.settle(func(ctx context.Context, r *Registration) *status.Outcome { return r.Sync(ctx) })
}

// unregister deletes the owner, if it is not deleted yet. It returns nil once that may go.
func (w *world) unregister(unreachableSince time.Time) *status.Outcome {
	w.t.Helper()
	w.owner.DeletionTimestamp = cmp.Or(w.owner.DeletionTimestamp, &metav1.Time{Time: w.clock.Now()})
	return w.settle(func(ctx context.Context, r *Registration) *status.Outcome {
		must(w.t, r.Hide(ctx))
		if err := r.Leave(ctx, unreachableSince); err != nil {
			return status.Of(err)
		}
		must(w.t, r.DeleteSecrets(ctx))
		return nil
	})
}

// secret is blank if there is no cluster Secret.
func (w *world) secret() *corev1.Secret {
	secret, key := &corev1.Secret{}, types.NamespacedName{Namespace: "argocd", Name: "cluster-prod"}
	must(w.t, client.IgnoreNotFound(w.own.Get(w.t.Context(), key, secret)))
	return secret
}

func (w *world) token() string { return parseSecret(w.secret()).Config.BearerToken }

func (w *world) hasEvent(reason string, phrases ...string) bool {
	var events corev1.EventList
	must(w.t, w.own.List(w.t.Context(), &events))
	return slices.ContainsFunc(events.Items, func(event corev1.Event) bool {
		return event.Reason == reason && holdsAll(event.Message, phrases)
	})
}

func (w *world) expectEvent(reason string, phrases ...string) {
	w.t.Helper()
	equal(w.t, fmt.Sprintf("there being an event %s %q", reason, phrases), w.hasEvent(reason, phrases...), true)
}
