package workload

import (
	"context"
	"errors"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/yaml"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/argocd/home"
	"github.com/argofleet/argofleet/internal/argocd/install"
	"github.com/argofleet/argofleet/internal/kube/index"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/internal/kube/status"
	"github.com/argofleet/argofleet/internal/metrics"
)

const namespace = "argocd"

var instanceKey = types.NamespacedName{Namespace: namespace, Name: "main"}

// fixture is a controller whose cluster, home and caches are all one fake client.
// It has the instance main and the registered cluster prod.
type fixture struct {
	*Controller
	t     *testing.T
	home  *home.Home
	queue workqueue.TypedRateLimitingInterface[reconcile.Request]
	// refuse, if set, may fail a creation.
	refuse func(client.Object) error
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	f, scheme := &fixture{t: t}, runtime.NewScheme()
	f.must(errors.Join(corev1.AddToScheme(scheme), appsv1.AddToScheme(scheme), v1alpha1.AddToScheme(scheme), argocd.AddToScheme(scheme)))
	byInstance := func(object client.Object) []string { return []string{object.(index.Referrer).Instance().String()} }
	live := fake.NewClientBuilder().WithScheme(scheme).WithReturnManagedFields().
		WithTypeConverters(managedfields.NewDeducedTypeConverter()).
		WithStatusSubresource(&v1alpha1.WorkloadRollout{}, &v1alpha1.RolloutDecision{}).
		WithIndex(&v1alpha1.ManagedCluster{}, string(index.ByInstance), byInstance).
		WithIndex(&v1alpha1.WorkloadApp{}, string(index.ByInstance), byInstance).
		WithIndex(&v1alpha1.RolloutDecision{}, string(byWorkload), func(object client.Object) []string {
			return []string{workloadOf(object.(*v1alpha1.RolloutDecision))[0].String()}
		}).
		WithIndex(&v1alpha1.ArgoCDInstance{}, string(index.BySecret), func(object client.Object) (keys []string) {
			for _, name := range install.SecretsRead(object.(*v1alpha1.ArgoCDInstance)) {
				keys = append(keys, object.GetNamespace()+"/"+name)
			}
			return keys
		}).
		WithIndex(&v1alpha1.ManagedCluster{}, string(index.BySecret), func(object client.Object) []string {
			if source := object.(*v1alpha1.ManagedCluster).Spec.Connection.SecretRef; source != nil {
				return []string{object.GetNamespace() + "/" + source.Name}
			}
			return nil
		}).
		WithInterceptorFuncs(interceptor.Funcs{Create: f.intercept}).Build()
	f.Controller = &Controller{Clock: clock.RealClock{}, Live: live, Cache: live, Transitions: metrics.NewTransitions()}
	f.home = &home.Home{Instance: instanceKey, Namespace: namespace, Live: live, Cache: live, Applications: live}
	f.queue = workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[reconcile.Request]())
	t.Cleanup(f.queue.ShutDown)
	f.must(errors.Join(f.diagnoses.Start(t.Context(), f.queue), f.comparisons.Start(t.Context(), f.queue)))
	f.must(f.notifications.Start(t.Context(), f.queue))
	f.must(errors.Join(f.checks.Start(t.Context(), f.queue), f.pacer.Start(t.Context(), f.queue)))

	cluster := parse[v1alpha1.ManagedCluster](t, "{metadata: {name: prod}, spec: {instanceRef: {name: main}}}")
	f.create(cluster)
	f.create(&corev1.Secret{ObjectMeta: metav1.ObjectMeta{
		Name:        "cluster-prod",
		Labels:      manifest.Merge(argocd.ClusterSecretLabels(), manifest.ClusterOwner.Labels(manifest.Key(cluster))),
		Annotations: map[string]string{v1alpha1.AnnotationServer: "https://prod.example.com"},
	}})
	return f
}

// intercept gives each new object a UID, which the fake does not.
func (f *fixture) intercept(ctx context.Context, live client.WithWatch, object client.Object, options ...client.CreateOption) error {
	if f.refuse != nil {
		if err := f.refuse(object); err != nil {
			return err
		}
	}
	object.SetUID(uuid.NewUUID())
	return live.Create(ctx, object, options...)
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func parse[T any](t *testing.T, text string) *T {
	t.Helper()
	parsed := new(T)
	if err := yaml.UnmarshalStrict([]byte(text), parsed); err != nil {
		t.Fatal(err)
	}
	return parsed
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func (f *fixture) create(object client.Object) {
	f.t.Helper()
	object.SetNamespace(namespace)
	f.must(f.Live.Create(f.t.Context(), object))
}

// apply creates or edits a WorkloadApp. The spec is the inside of a YAML flow mapping.
func (f *fixture) apply(name, spec string) {
	f.t.Helper()
	workload := &v1alpha1.WorkloadApp{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
	_, err := controllerutil.CreateOrUpdate(f.t.Context(), f.Live, workload, func() error {
		workload.Spec = *parse[v1alpha1.WorkloadAppSpec](f.t, "{instanceRef: {name: main}, "+spec+"}")
		workload.Generation++
		return nil
	})
	f.must(err)
}

// web is the spec of one app on every cluster.
const web = "clusters: {selector: {}}, apps: [{name: web, source: {repoURL: r, path: v1}}]"

// pass begins one of the WorkloadApp platform.
func (f *fixture) pass() *pass {
	f.t.Helper()
	workload := &v1alpha1.WorkloadApp{}
	f.must(f.Live.Get(f.t.Context(), types.NamespacedName{Namespace: namespace, Name: "platform"}, workload))
	p := f.begin(workload, f.home, &status.Journal{})
	p.instance = &v1alpha1.ArgoCDInstance{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "main"}}
	return p
}

// run applies a spec to platform, and checks how its next pass ends.
func (f *fixture) run(spec, reason, phrase string) {
	f.t.Helper()
	f.apply("platform", spec)
	if got := f.pass().run(f.t.Context()); got.Reason != reason || !strings.Contains(got.Message, phrase) {
		f.t.Fatalf("the pass ended with %s: %s; want %s: %s", got.Reason, got.Message, reason, phrase)
	}
}

// deliver runs a pass of web that leaves the rest to Argo CD.
func (f *fixture) deliver() {
	f.t.Helper()
	f.run(web, v1alpha1.ReasonProgressing, "")
}

func (f *fixture) applications() []argocd.Application {
	f.t.Helper()
	var list argocd.ApplicationList
	f.must(f.Live.List(f.t.Context(), &list))
	return list.Items
}

func (f *fixture) records() []v1alpha1.WorkloadRollout {
	f.t.Helper()
	var list v1alpha1.WorkloadRolloutList
	f.must(f.Live.List(f.t.Context(), &list))
	return list.Items
}

// turnGreen writes the status that Argo CD would.
func (f *fixture) turnGreen() {
	f.t.Helper()
	for _, live := range f.applications() {
		live.Status = argocd.ApplicationStatus{
			Sync: argocd.SyncStatus{Status: "Synced", ComparedTo: live.Spec.Compared}, Health: argocd.HealthStatus{Status: "Healthy"},
		}
		f.must(f.Live.Update(f.t.Context(), &live))
	}
}
