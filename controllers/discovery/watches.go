package discovery

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/kube/index"
	"github.com/argofleet/argofleet/internal/kube/lifecycle"
	"github.com/argofleet/argofleet/internal/kube/manifest"
)

// discoversIn indexes instances by the namespaces that their rules look in.
const discoversIn index.Field = "discoversIn"

const gathering = 200 * time.Millisecond

// SetupWithManager adds the controller and its watches.
func (c *Controller) SetupWithManager(ctx context.Context, mgr manager.Manager) error {
	blank := &v1alpha1.ArgoCDInstance{}
	if err := index.Add(ctx, mgr.GetFieldIndexer(), blank, discoversIn, ruleNamespaces); err != nil {
		return err
	}
	instances := index.Finder{Cache: mgr.GetCache(), Blank: &v1alpha1.ArgoCDInstanceList{}}
	looking := gathered(func(ctx context.Context, changed client.Object) []reconcile.Request {
		requests := instances.Requests(ctx, discoversIn.Is(types.NamespacedName{Name: changed.GetNamespace()}))
		if cluster, isCluster := changed.(*v1alpha1.ManagedCluster); isCluster && c.concerns(ctx, cluster) {
			requests = append(requests, reconcile.Request{NamespacedName: cluster.Instance()})
		}
		return requests
	})
	return builder.ControllerManagedBy(mgr).Named("discovery").WithOptions(lifecycle.Options()).
		For(blank, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		WatchesMetadata(&corev1.Secret{}, looking).
		Watches(&v1alpha1.ManagedCluster{}, looking, builder.WithPredicates(index.Changes(mattersToDiscovery))).
		WatchesRawSource(source.Func(c.takeQueue)).
		Complete(c)
}

// concerns is false of a cluster that a person made, for an instance with no rules. New rules bring their own pass.
func (c *Controller) concerns(ctx context.Context, cluster *v1alpha1.ManagedCluster) bool {
	var instance v1alpha1.ArgoCDInstance
	err := c.Cache.Get(ctx, cluster.Instance(), &instance, client.UnsafeDisableDeepCopy)
	_, discovered := manifest.DiscoveryOwner.Of(cluster)
	return discovered || err != nil || len(instance.Spec.Discovery) > 0
}

// gathered lets one pass, which looks at the whole fleet, serve all the changes of a moment.
func gathered(concerned handler.MapFunc) handler.EventHandler {
	type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]
	wake := func(ctx context.Context, to queue, changed ...client.Object) {
		for _, object := range changed {
			for _, request := range concerned(ctx, object) {
				to.AddAfter(request, gathering)
			}
		}
	}
	return handler.Funcs{
		CreateFunc: func(ctx context.Context, e event.CreateEvent, to queue) { wake(ctx, to, e.Object) },
		DeleteFunc: func(ctx context.Context, e event.DeleteEvent, to queue) { wake(ctx, to, e.Object) },
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, to queue) {
			wake(ctx, to, e.ObjectOld, e.ObjectNew)
		},
	}
}

// takeQueue is a source whose events come from the watchers that passes start. They end with the controller.
func (c *Controller) takeQueue(
	ctx context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request],
) error {
	c.startWatcher = func(at scope, instance types.NamespacedName) *watcher {
		ctx, stop := context.WithCancel(ctx)
		wake := func() { queue.Add(reconcile.Request{NamespacedName: instance}) }
		started := &watcher{scope: at, client: c.Dynamic, wake: wake, stop: stop}
		go started.run(ctx)
		return started
	}
	return nil
}

func ruleNamespaces(instance *v1alpha1.ArgoCDInstance) []types.NamespacedName {
	var namespaces []types.NamespacedName
	for _, rule := range instance.Spec.Discovery {
		namespaces = append(namespaces, types.NamespacedName{Name: cmp.Or(rule.Namespace, instance.Namespace)})
	}
	return slices.Compact(namespaces)
}

// mattersToDiscovery passes over most changes of status, of which a fleet has many.
func mattersToDiscovery(before, after *v1alpha1.ManagedCluster) bool {
	if before.Generation != after.Generation || before.Status.Server != after.Status.Server ||
		!maps.Equal(before.Labels, after.Labels) || !maps.Equal(before.Annotations, after.Annotations) {
		return true
	}
	changed := func(conditionType string) bool {
		return !equality.Semantic.DeepEqual(
			meta.FindStatusCondition(before.Status.Conditions, conditionType),
			meta.FindStatusCondition(after.Status.Conditions, conditionType))
	}
	// Whether it may be removed goes by these two, also once its rule is gone.
	_, discovered := manifest.DiscoveryOwner.Of(after)
	return discovered && (changed(v1alpha1.ConditionReachable) || changed(v1alpha1.ConditionSourceValid))
}
