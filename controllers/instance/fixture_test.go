package instance

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/util/workqueue"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/yaml"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd/home"
	"github.com/argofleet/argofleet/internal/argocd/upstream"
	"github.com/argofleet/argofleet/internal/cloud/providers"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/internal/kube/status"
)

const testNamespace = "team"

// releases is shared, so that each is parsed once.
var releases = sync.OnceValues(func() (*upstream.Library, error) {
	return upstream.NewLibrary(upstream.Embedded(), "", "")
})

// fixture is the instance team/main, with a fake cluster for a home and a clock that only the test moves.
type fixture struct {
	*testing.T
	controller *Controller
	cluster    client.Client
	clock      *clocktesting.FakePassiveClock
	queue      *lastDelay
	instance   *v1alpha1.ArgoCDInstance
}

// lastDelay is a queue that notes when the next pass was asked for.
type lastDelay struct {
	workqueue.TypedDelayingInterface[reconcile.Request]
	delay time.Duration
}

func (q *lastDelay) AddAfter(_ reconcile.Request, delay time.Duration) { q.delay = delay }

func newFixture(t *testing.T, objects ...client.Object) *fixture {
	t.Helper()
	scheme := runtime.NewScheme()
	library, err := releases()
	must(t, errors.Join(err, clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme),
		apiextensionsv1.AddToScheme(scheme)))
	f := &fixture{
		T: t, queue: &lastDelay{}, clock: clocktesting.NewFakePassiveClock(time.Now().Truncate(time.Second)),
		instance: &v1alpha1.ArgoCDInstance{ObjectMeta: named("main")},
		cluster: fake.NewClientBuilder().WithScheme(scheme).WithObjects(objects...).WithReturnManagedFields().
			WithIndex(&corev1.Event{}, "involvedObject.uid", involvedUID).Build(),
	}
	f.controller = &Controller{Clock: f.clock, Live: f.cluster, Releases: library, Clouds: providers.All(), queue: f.queue}
	// This one needs no hashing, which is slow.
	f.controller.passwords.matches.Store(manifest.Key(f.instance), pairDigest(knownPassword, knownHash))
	return f.withSpec("")
}

func involvedUID(object client.Object) []string {
	event, _ := object.(*corev1.Event)
	return []string{string(event.InvolvedObject.UID)}
}

const knownPassword, knownHash = "known", "its hash"

// withPassword gives the home a password that needs no hashing.
func (f *fixture) withPassword() *fixture {
	f.setSecret("main-cluster", "admin.password", knownPassword)
	settings := &corev1.Secret{ObjectMeta: owned("argocd-secret")}
	settings.Data = map[string][]byte{"admin.password": []byte(knownHash)}
	must(f.T, f.cluster.Create(f.Context(), settings))
	return f
}

// trusted makes the namespace a trusted one.
func (f *fixture) trusted() *fixture {
	f.controller.Trust.Trusted = []string{testNamespace}
	return f
}

// withSpec replaces the spec with the inside of a YAML flow mapping. The version defaults to the latest.
func (f *fixture) withSpec(fields string) *fixture {
	f.Helper()
	f.instance.Spec = v1alpha1.ArgoCDInstanceSpec{Version: "v3.2.11"}
	must(f.T, yaml.UnmarshalStrict([]byte("{"+fields+"}"), &f.instance.Spec))
	f.instance.Generation++
	return f
}

func (f *fixture) pass() *pass {
	where := &home.Home{Instance: manifest.Key(f.instance), Namespace: testNamespace, Live: f.cluster, Cache: f.cluster}
	where.Discovery = answering{err: errUnserved}
	return f.controller.newPass(f.instance, where, &status.Journal{})
}

// sync runs a pass as far as it concerns settings and credentials. Other objects, and pruning, need an API server.
func (f *fixture) sync() *pass {
	f.Helper()
	p := f.pass()
	wanted, err := p.plan(f.Context())
	must(f.T, err)
	written := slices.DeleteFunc(wanted.Objects, func(object manifest.Object) bool {
		return manifest.KindOf(object) != manifest.Secret && object.GetName() != "argocd-cm"
	})
	must(f.T, p.keepFiles(f.Context(), wanted))
	must(f.T, p.applier.Apply(f.Context(), written...))
	must(f.T, p.outputs.Apply(f.Context(), wanted.Outputs...))
	return p
}

func (f *fixture) advance(by time.Duration) { f.clock.SetTime(f.clock.Now().Add(by)) }

// secret returns one key of a Secret. It is empty if either is missing.
func (f *fixture) secret(name, key string) string {
	f.Helper()
	var secret corev1.Secret
	must(f.T, client.IgnoreNotFound(f.cluster.Get(f.Context(), keyOf(name), &secret)))
	return string(secret.Data[key])
}

// setSecret writes a Secret as a person would, with these keys and values in turn.
func (f *fixture) setSecret(name string, pairs ...string) {
	f.Helper()
	secret := &corev1.Secret{ObjectMeta: named(name), Data: map[string][]byte{}}
	for pair := range slices.Chunk(pairs, 2) {
		secret.Data[pair[0]] = []byte(pair[1])
	}
	f.deleteSecret(name)
	must(f.T, f.cluster.Create(f.Context(), secret))
}

func (f *fixture) deleteSecret(name string) {
	f.Helper()
	must(f.T, client.IgnoreNotFound(f.cluster.Delete(f.Context(), &corev1.Secret{ObjectMeta: named(name)})))
}

// events writes what a pass has noted, and returns the messages of all events so far.
func (f *fixture) events(p *pass) string {
	f.Helper()
	p.journal.Publish(f.Context(), f.cluster, f.instance)
	var events corev1.EventList
	must(f.T, f.cluster.List(f.Context(), &events))
	var messages []string
	for _, event := range events.Items {
		messages = append(messages, event.Reason+": "+event.Message)
	}
	return strings.Join(messages, "\n")
}

func keyOf(name string) types.NamespacedName {
	return types.NamespacedName{Namespace: testNamespace, Name: name}
}

func named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: testNamespace, Name: name}
}

// owned is named, with the labels of the instance.
func owned(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: testNamespace, Name: name, Labels: manifest.InstanceOwner.Labels(keyOf("main"))}
}

func fromYAML[T any](t *testing.T, text string) *T {
	t.Helper()
	object := new(T)
	must(t, yaml.UnmarshalStrict([]byte(text), object))
	return object
}

// wantOutcome expects no outcome at all when the reason is empty.
func wantOutcome(t *testing.T, err error, reason, phrase string) {
	t.Helper()
	got, isOutcome := errors.AsType[*status.Outcome](err)
	switch {
	case !isOutcome && err != nil:
		t.Errorf("got the error %v, want %s %q", err, reason, phrase)
	case got == nil && reason != "":
		t.Errorf("got no outcome, want %s %q", reason, phrase)
	case got != nil && (got.Reason != reason || !strings.Contains(got.Message, phrase)):
		t.Errorf("got %s %q, want %s %q", got.Reason, got.Message, reason, phrase)
	}
}

func wantEqual[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
