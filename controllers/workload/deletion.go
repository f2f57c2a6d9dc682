package workload

import (
	"context"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/apply"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/lifecycle"
	"github.com/argofleet/argofleet/internal/manifest"
	"github.com/argofleet/argofleet/internal/names"
	"github.com/argofleet/argofleet/internal/rollout"
	"github.com/argofleet/argofleet/internal/status"
)

// Finalize removes the Applications, and then their project. The workloads keep running.
func (c *Controller) Finalize(ctx context.Context, workload *v1alpha1.WorkloadApp, cause lifecycle.Cause, journal *status.Journal) error {
	where, err := c.Homes.ResolveForDeletion(ctx, workload)
	if where == nil && cause == lifecycle.NamespaceTerminating {
		// The instance may have gone first. With Argo CD gone, its finalizers would hold the namespace for ever.
		where = c.Homes.Remains(workload.Namespace)
	} else if err != nil || where == nil {
		return err
	}
	p := c.begin(workload, where, journal)
	applications, err := p.listLive(ctx)
	if err != nil {
		return err
	}
	if err := apply.Each(applications, func(application manifest.Object) error { return p.orphan(ctx, application) }); err != nil {
		return err
	}
	if applications, err = p.listLive(ctx); err != nil {
		return err
	}
	if len(applications) > 0 && cause == lifecycle.Requested {
		first := applications[0]
		return status.Waiting(v1alpha1.ReasonDeleting, "waiting for %s to go; %s has the finalizers %v",
			names.Count(len(applications), "Application"), first.GetName(), first.GetFinalizers())
	}
	return p.applier.Delete(ctx, manifest.Stub(argocd.ProjectKind, where.Namespace, rollout.ProjectName(manifest.Key(workload))))
}

func (p *pass) listLive(ctx context.Context) ([]manifest.Object, error) {
	return p.applier.Owned(ctx, p.home.Live, p.home.Namespace, argocd.ApplicationKind)
}

// checkRemovals ends a pass that would remove Applications during an uninstall,
// when every cluster seems to be leaving. Even narrowing the project would stop their syncs.
func (p *pass) checkRemovals(ctx context.Context, unwanted []*argocd.Application) error {
	if len(unwanted) == 0 {
		return nil
	}
	uninstalling, err := lifecycle.IsUninstalling(ctx, p.Live)
	if uninstalling && err == nil {
		return status.Waiting(v1alpha1.ReasonDeleting, "one of argofleet's CRDs is being deleted, so nothing is changed").RecheckAfter(lifecycle.RecheckDeletion)
	}
	return err
}

func (p *pass) orphanAll(ctx context.Context, applications []*argocd.Application) error {
	return apply.Each(applications, func(application *argocd.Application) error { return p.orphan(ctx, application) })
}

// orphan deletes an Application and leaves what it deployed. Argo CD's finalizers
// would cascade, and it adds some by itself, so the deletion holds only for the version that has none.
func (p *pass) orphan(ctx context.Context, application manifest.Object) error {
	live := manifest.Stub(argocd.ApplicationKind, "", "")
	err := p.home.Live.Get(ctx, manifest.Key(application), live)
	if err == nil && (live.UID != application.GetUID() || !p.applier.Owns(live)) {
		return nil
	}
	if others := argocd.WithoutFinalizers(live.Finalizers); err == nil && len(others) != len(live.Finalizers) {
		patch := client.MergeFromWithOptions(live.DeepCopy(), client.MergeFromWithOptimisticLock{})
		live.Finalizers = others
		err = p.home.Live.Patch(ctx, live, patch)
	}
	if err == nil && live.DeletionTimestamp == nil {
		live.SetGroupVersionKind(argocd.ApplicationKind)
		err = p.note("orphaned", live, p.home.Live.Delete(ctx, live, client.Preconditions{UID: &live.UID, ResourceVersion: &live.ResourceVersion}))
	}
	if err != nil && !apply.Absent(err) {
		return fmt.Errorf("removing Application %s: %w", application.GetName(), err)
	}
	return nil
}
