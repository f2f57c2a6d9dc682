package workload

import (
	"context"
	"slices"

	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/tenancy"
)

// restoreAtOnce brings deleted Applications back before the whole plan is made, which takes a while in a large
// fleet, and adds them to the state. It leaves a failure to that plan, which tries again and lets it hold up
// nothing else.
func (p *pass) restoreAtOnce(ctx context.Context, state *delivery.State) {
	deleted := delivery.Restorations(*state)
	if len(deleted) == 0 || tenancy.CheckWorkload(p.workload, p.instance) != nil || !p.hasProject(ctx, deleted) {
		return
	}
	if err := p.createAll(ctx, deleted); err != nil {
		return
	}
	for _, application := range deleted {
		// One whose cluster is leaving, or that lost a race, was not created.
		if application.UID != "" {
			state.Applications = append(state.Applications, application)
		}
	}
}

// hasProject is false while the workload's own project is needed and missing, or is someone else's.
func (p *pass) hasProject(ctx context.Context, applications []*argocd.Application) bool {
	own := render.OwnProject(p.workload)
	inOwn := func(application *argocd.Application) bool { return application.Spec.Project == own }
	if !slices.ContainsFunc(applications, inOwn) {
		return true
	}
	owned, err := p.applier.Owned(ctx, p.home.Cache, p.home.Namespace, argocd.ProjectKind)
	return err == nil && len(owned) > 0
}
