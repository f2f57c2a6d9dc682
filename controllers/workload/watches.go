package workload

import (
	"context"
	"maps"

	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/home"
	"github.com/argofleet/argofleet/internal/index"
	"github.com/argofleet/argofleet/internal/lifecycle"
	"github.com/argofleet/argofleet/internal/manifest"
)

// SetupWithManager adds the controller and its watches.
func (c *Controller) SetupWithManager(_ context.Context, mgr manager.Manager) error {
	blank := &v1alpha1.WorkloadApp{}
	workloads := index.Finder{Cache: mgr.GetCache(), Blank: &v1alpha1.WorkloadAppList{}}
	sameInstance := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, cluster client.Object) []reconcile.Request {
		if referrer, ok := cluster.(index.Referrer); ok {
			return workloads.Requests(ctx, index.ByInstance.Is(referrer.Instance()))
		}
		return nil
	})
	return lifecycle.Controller(mgr, blank).
		Watches(&v1alpha1.ArgoCDInstance{}, workloads.Naming(index.ByInstance), builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(&v1alpha1.ManagedCluster{}, sameInstance, builder.WithPredicates(index.Changes(clusterDiffers))).
		WatchesRawSource(c.Homes.Source(func(ctx context.Context, event home.Event) []reconcile.Request {
			return concerned(ctx, workloads, event)
		})).
		Complete(&lifecycle.Reconciler[*v1alpha1.WorkloadApp]{Live: c.Live, Blank: blank, Steps: c})
}

func clusterDiffers(before, after *v1alpha1.ManagedCluster) bool {
	return before.UID != after.UID || before.Generation != after.Generation ||
		!maps.Equal(before.Labels, after.Labels) || problem(before) != problem(after)
}

func concerned(ctx context.Context, workloads index.Finder, event home.Event) []reconcile.Request {
	registration := event.Kind == manifest.Secret && len(event.Owners(manifest.ClusterOwner)) > 0
	switch {
	case event.ChangesHome() || registration || (event.Kind == argocd.ProjectKind && event.Deleted()):
		return workloads.Requests(ctx, index.ByInstance.Is(event.Home.Instance))
	case event.Kind == argocd.ProjectKind || (event.Kind == argocd.ApplicationKind && applicationDiffers(event)):
		return event.Owners(manifest.WorkloadOwner)
	default:
		return nil
	}
}

// applicationDiffers ignores most of Argo CD's writes, which only renew a timestamp or a resource list.
func applicationDiffers(event home.Event) bool {
	before, existed := event.Before.(*argocd.Application)
	after, exists := event.After.(*argocd.Application)
	return !existed || !exists || before.UID != after.UID || !maps.Equal(before.Labels, after.Labels) ||
		!argocd.Same(before.Spec, after.Spec) || argocd.Judge(before) != argocd.Judge(after)
}
