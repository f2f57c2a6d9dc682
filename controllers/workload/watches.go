package workload

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/argocd/home"
	"github.com/argofleet/argofleet/internal/delivery"
	"github.com/argofleet/argofleet/internal/delivery/health"
	"github.com/argofleet/argofleet/internal/fleet"
	"github.com/argofleet/argofleet/internal/kube/index"
	"github.com/argofleet/argofleet/internal/kube/lifecycle"
	"github.com/argofleet/argofleet/internal/kube/manifest"
)

// SetupWithManager adds the controller and its watches.
func (c *Controller) SetupWithManager(ctx context.Context, mgr manager.Manager) error {
	if err := index.Add(ctx, mgr.GetFieldIndexer(), &v1alpha1.RolloutDecision{}, byWorkload, workloadOf); err != nil {
		return err
	}
	// A second, small controller answers the decisions that no WorkloadApp would see.
	decisions := builder.ControllerManagedBy(mgr).For(&v1alpha1.RolloutDecision{}).WithOptions(lifecycle.Options())
	if err := decisions.Complete(reconcile.Func(c.refuseWithoutRollout)); err != nil {
		return err
	}
	blank := &v1alpha1.WorkloadApp{}
	workloads := index.Finder{Cache: mgr.GetCache(), Blank: &v1alpha1.WorkloadAppList{}}
	sameInstance := func(ctx context.Context, changed client.Object) []reconcile.Request {
		return c.concernedByCluster(ctx, workloads, changed)
	}
	// Each pass of a large rollout has new suspects, so finding nothing about one must not start the next pass.
	c.diagnoses.Limit, c.diagnoses.QuietIfZero = maxDiagnoses, true
	c.clusterLists.watched = true
	wake := handler.EnqueueRequestsFromMapFunc
	specChanged := builder.WithPredicates(predicate.GenerationChangedPredicate{})
	// Applications, projects and cluster Secrets are in a home, and are watched through the registry.
	return lifecycle.Controller(mgr, blank).
		Watches(&v1alpha1.ArgoCDInstance{}, workloads.Naming(index.ByInstance), specChanged).
		Watches(&v1alpha1.ManagedCluster{}, wake(sameInstance), builder.WithPredicates(index.Changes(clusterDiffers))).
		Watches(blank, wake(c.peersOf), builder.WithPredicates(index.Changes(peerDiffers))).
		Watches(manifest.Stub(rolloutKind, "", ""), wake(c.concernedByRecord)).
		Watches(&v1alpha1.RolloutDecision{}, wake(concernedByDecision)).
		WatchesRawSource(&c.pacer).
		WatchesRawSource(&c.checks).
		WatchesRawSource(&c.diagnoses).
		WatchesRawSource(&c.comparisons).
		WatchesRawSource(&c.searches).
		WatchesRawSource(&c.notifications).
		WatchesRawSource(c.Homes.Source(func(ctx context.Context, event home.Event) []reconcile.Request {
			return c.pacer.filter(event, c.concerned(ctx, workloads, event))
		})).
		Complete(&lifecycle.Reconciler[*v1alpha1.WorkloadApp]{Live: c.Live, Clock: c.Clock, Blank: blank, Steps: c})
}

// concernedByCluster wakes all WorkloadApps of a ManagedCluster's instance.
func (c *Controller) concernedByCluster(
	ctx context.Context, workloads index.Finder, changed client.Object,
) []reconcile.Request {
	cluster, ok := changed.(*v1alpha1.ManagedCluster)
	if !ok {
		return nil
	}
	c.clusterLists.byInstance.Delete(cluster.Instance())
	requests := workloads.Requests(ctx, index.ByInstance.Is(cluster.Instance()))
	if v1alpha1.IsHeld(cluster) {
		c.pacer.noteHold(requests)
	}
	return requests
}

// concernedByRecord wakes a record's WorkloadApp, and those that wait for its rollouts.
func (c *Controller) concernedByRecord(ctx context.Context, record client.Object) []reconcile.Request {
	workload := &v1alpha1.WorkloadApp{}
	key := types.NamespacedName{Namespace: record.GetNamespace(), Name: record.GetLabels()[v1alpha1.LabelWorkload]}
	if c.Cache.Get(ctx, key, workload, client.UnsafeDisableDeepCopy) != nil {
		return nil
	}
	// Nearly all such changes are its own writes, and each pass reads the records live.
	return c.pacer.putOff(reconcile.Request{NamespacedName: key}, c.peersOf(ctx, workload), func(*batch) {})
}

func concernedByDecision(_ context.Context, changed client.Object) (requests []reconcile.Request) {
	if decision, ok := changed.(*v1alpha1.RolloutDecision); ok {
		for _, key := range workloadOf(decision) {
			requests = append(requests, reconcile.Request{NamespacedName: key})
		}
	}
	return requests
}

// clusterDiffers ignores what a pass does not read, which is most of a cluster's status.
func clusterDiffers(before, after *v1alpha1.ManagedCluster) bool {
	return before.UID != after.UID || !reflect.DeepEqual(fleet.Summarise(before), fleet.Summarise(after))
}

// peerDiffers ignores status: a pass judges its dependencies by their Applications and records.
func peerDiffers(before, after *v1alpha1.WorkloadApp) bool {
	return before.Generation != after.Generation ||
		before.Annotations[v1alpha1.AnnotationHold] != after.Annotations[v1alpha1.AnnotationHold]
}

// peersOf is called with both the old and the new WorkloadApp, so a dependency that was dropped is woken too.
func (c *Controller) peersOf(ctx context.Context, changed client.Object) []reconcile.Request {
	workload, ok := changed.(*v1alpha1.WorkloadApp)
	if !ok {
		return nil
	}
	return c.withPeers(ctx, workload.Instance(), func(workloads delivery.Workloads) []types.NamespacedName {
		workloads[manifest.Key(workload)] = workload
		return []types.NamespacedName{manifest.Key(workload)}
	})
}

// withPeers wakes some of an instance's WorkloadApps, those that wait for them, and those whose deletion does.
func (c *Controller) withPeers(
	ctx context.Context, instance types.NamespacedName, pick func(delivery.Workloads) []types.NamespacedName,
) []reconcile.Request {
	workloads, err := workloadsOf(ctx, c.Cache, instance)
	if err != nil {
		if ctx.Err() == nil {
			log.FromContext(ctx).Error(err, "cannot find the WorkloadApps that a change concerns")
		}
		return nil
	}
	var requests []reconcile.Request
	for _, key := range pick(workloads) {
		peers := slices.Concat(workloads.NeededBy(key), workloads.Needs(key))
		for _, woken := range slices.Insert(peers, 0, key) {
			requests = append(requests, reconcile.Request{NamespacedName: woken})
		}
	}
	return requests
}

// concerned maps a change in a home to the WorkloadApps that have to look again.
func (c *Controller) concerned(ctx context.Context, workloads index.Finder, event home.Event) []reconcile.Request {
	clusterSecret := event.Kind == manifest.Secret && len(event.Owners(manifest.ClusterOwner)) > 0
	// A project that no WorkloadApp made may be any one's spec.project, or a kept one, with other sync windows now.
	anyonesProject := event.Kind == argocd.ProjectKind &&
		(event.Deleted() || len(event.Owners(manifest.WorkloadOwner)) == 0)
	switch {
	// A new CRD may have a field that was refused.
	case event.ChangesHome() || clusterSecret || anyonesProject || event.Kind == manifest.CRD:
		c.clusterLists.byInstance.Delete(event.Home.Instance)
		return workloads.Requests(ctx, index.ByInstance.Is(event.Home.Instance))
	case event.Kind == argocd.ProjectKind:
		return event.Owners(manifest.WorkloadOwner)
	case event.Kind != argocd.ApplicationKind || !applicationDiffers(event):
		return nil
	case len(event.Owners(manifest.ResolverOwner)) > 0:
		return event.Owners(manifest.ResolverOwner)
	default:
		return c.withPeers(ctx, event.Home.Instance, func(workloads delivery.Workloads) []types.NamespacedName {
			return interested(workloads, event)
		})
	}
}

// interested returns an Application's owners. One that has none, or is gone, may matter to
// those that adopt, have children or want its name.
func interested(workloads delivery.Workloads, event home.Event) (keys []types.NamespacedName) {
	for _, owner := range event.Owners(manifest.WorkloadOwner) {
		keys = append(keys, owner.NamespacedName)
	}
	if len(keys) > 0 && !event.Deleted() {
		return keys
	}
	for key, workload := range workloads {
		conflicts := slices.ContainsFunc(workload.Status.Blocked, func(blocked v1alpha1.Blocked) bool {
			return blocked.Reason == v1alpha1.ReasonConflict
		})
		// An override may set either of the other two.
		looksAtOthers := slices.ContainsFunc(workload.Spec.AppsAndDefaults(), func(app v1alpha1.App) bool {
			return app.AppOfApps || app.ApplicationName != "" || len(app.Overrides) > 0
		})
		if conflicts || workload.Spec.Adopt || looksAtOthers {
			keys = append(keys, key)
		}
	}
	return keys
}

// applicationDiffers ignores most of Argo CD's writes, which only renew a timestamp or a resource list.
func applicationDiffers(event home.Event) bool {
	before, existed := event.Before.(*argocd.Application)
	after, exists := event.After.(*argocd.Application)
	return !existed || !exists || before.UID != after.UID || !maps.Equal(before.Labels, after.Labels) ||
		!maps.Equal(before.Annotations, after.Annotations) ||
		len(before.OwnerReferences) != len(after.OwnerReferences) ||
		!argocd.Same(before.Spec, after.Spec) || before.StoredSpec != after.StoredSpec ||
		health.ProgressOf(before) != health.ProgressOf(after)
}
