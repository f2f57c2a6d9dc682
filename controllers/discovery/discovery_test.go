package discovery

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/kube/index"
	"github.com/argofleet/argofleet/internal/kube/manifest"
)

// world has an instance with one rule, and the cluster prod that it discovered from the Secret prod.
type world struct {
	*testing.T
	*Controller
	clock    *clocktesting.FakeClock
	instance *v1alpha1.ArgoCDInstance
	cluster  *v1alpha1.ManagedCluster
}

func newWorld(t *testing.T, ready string, reachable metav1.ConditionStatus) *world {
	w := &world{T: t, clock: clocktesting.NewFakeClock(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC))}
	w.instance = &v1alpha1.ArgoCDInstance{ObjectMeta: metav1.ObjectMeta{Namespace: "home", Name: "main"}}
	w.instance.Spec.Discovery = []v1alpha1.DiscoveryRule{{NamePattern: "prod"}}
	w.cluster = &v1alpha1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{
		Namespace: "home", Name: "prod", Labels: manifest.DiscoveryOwner.Labels(manifest.Key(w.instance)),
	}}
	w.cluster.Spec.InstanceRef.Name = "main"
	w.cluster.Spec.Connection.SecretRef = &v1alpha1.ConnectionSecretReference{Name: "prod"}
	w.cluster.Status.Conditions = []metav1.Condition{
		{Type: v1alpha1.ConditionReady, Reason: ready},
		{Type: v1alpha1.ConditionReachable, Status: reachable, LastTransitionTime: metav1.NewTime(w.clock.Now())},
	}
	scheme := runtime.NewScheme()
	w.must(corev1.AddToScheme(scheme))
	w.must(v1alpha1.AddToScheme(scheme))
	objects := fake.NewClientBuilder().WithScheme(scheme).WithObjects(w.instance, w.cluster).
		WithIndex(w.cluster, string(index.ByInstance), func(client.Object) []string { return []string{"home/main"} }).
		Build()
	w.Controller = &Controller{Clock: w.clock, Live: objects, Cache: objects}
	return w
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// after runs a pass some time later, and checks whether the cluster is left, and when the next pass is due.
func (w *world) after(wait time.Duration, want string) {
	w.Helper()
	w.clock.Step(wait)
	result, err := w.Reconcile(w.Context(), reconcile.Request{NamespacedName: manifest.Key(w.instance)})
	w.must(err)
	err = w.Live.Get(w.Context(), manifest.Key(w.cluster), &v1alpha1.ManagedCluster{})
	w.must(client.IgnoreNotFound(err))
	got := fmt.Sprint("stays ", result.RequeueAfter)
	if err != nil {
		got = "gone"
	}
	if got != want {
		w.Errorf("after %s more, got %q, want %q", wait, got, want)
	}
}

func TestAClusterGoesOnceItsSecretIsGoneAndItHasBeenUnreachableForAnHour(t *testing.T) {
	w := newWorld(t, v1alpha1.ReasonSecretNotFound, metav1.ConditionFalse)
	w.after(time.Minute, "stays 59m0s")
	w.after(59*time.Minute-time.Second, "stays 1s")
	w.after(time.Second, "gone")
}

func TestAClusterThatAnswersOrIsNotProbedStaysWithoutItsSecret(t *testing.T) {
	for _, w := range []*world{
		newWorld(t, v1alpha1.ReasonSucceeded, metav1.ConditionTrue),
		newWorld(t, v1alpha1.ReasonSuspended, metav1.ConditionFalse),
		newWorld(t, v1alpha1.ReasonInstancePending, metav1.ConditionFalse),
	} {
		w.after(0, "stays 0s")
		w.after(2*time.Hour, "stays 0s")
	}
}

func TestADeadClusterStaysWhileItsSecretExistsOrIsMadeAgain(t *testing.T) {
	w := newWorld(t, v1alpha1.ReasonUnreachable, metav1.ConditionFalse)
	create := func() {
		w.must(w.Live.Create(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "home", Name: "prod"}}))
	}
	remove := func() { w.must(w.Live.Delete(t.Context(), manifest.Stub(manifest.Secret, "home", "prod"))) }
	create()
	w.after(0, "stays 0s")
	w.after(2*time.Hour, "stays 0s")
	remove()
	w.after(0, "stays 30s")
	create()
	w.after(time.Minute, "stays 0s")
	remove()
	w.after(0, "stays 30s")
	w.after(30*time.Second, "gone")
}

func TestOnlyADiscoveredClustersReachabilityStartsAPass(t *testing.T) {
	before := newWorld(t, v1alpha1.ReasonSucceeded, metav1.ConditionTrue).cluster
	after := before.DeepCopy()
	after.Status.KubernetesVersion = "v1.34.0"
	if mattersToDiscovery(before, after) {
		t.Error("a new version matters")
	}
	after.Status.Conditions[1].Status = metav1.ConditionFalse
	if !mattersToDiscovery(before, after) {
		t.Error("becoming unreachable does not matter")
	}
	before.Labels, after.Labels = nil, nil
	if mattersToDiscovery(before, after) {
		t.Error("a hand-written cluster's reachability matters")
	}
}

func TestAClusterMadeByHandWakesOnlyAnInstanceWithRules(t *testing.T) {
	w := newWorld(t, v1alpha1.ReasonSucceeded, metav1.ConditionTrue)
	byHand := w.cluster.DeepCopy()
	byHand.Labels = nil
	withRules := w.concerns(t.Context(), byHand)
	w.instance.Spec.Discovery = nil
	w.must(w.Live.Update(t.Context(), w.instance))
	if got := fmt.Sprint(withRules, w.concerns(t.Context(), byHand), w.concerns(t.Context(), w.cluster)); got != "true false true" {
		t.Errorf("with rules, without, and for a discovered cluster without: %s", got)
	}
}
