package workload

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery"
	"github.com/argofleet/argofleet/internal/delivery/plan"
	"github.com/argofleet/argofleet/internal/delivery/rollout"
	"github.com/argofleet/argofleet/internal/kube/apply"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/internal/kube/names"
	"github.com/argofleet/argofleet/internal/kube/status"
)

// act carries out a plan, and reports whether it got as far as recording the rollouts. They are recorded before
// any Application is written, so that a crash leaves a rollout admitted and not delivered, never the reverse.
func (p *pass) act(ctx context.Context, result *delivery.Result) (recorded bool, err error) {
	if err := p.checkRemovals(ctx, len(result.Orphan)+len(result.Delete)); err != nil {
		return false, err
	}
	// A hold is for an incident, and must not depend on anything else working.
	var holds, updates []plan.Update
	for _, update := range result.Update {
		if update.StopAutoSync {
			holds = append(holds, update)
		} else {
			updates = append(updates, update)
		}
	}
	held := each(ctx, p, holds, p.hold)
	if err := p.writeRecords(ctx, &result.Rollouts); err != nil {
		return false, err
	}
	p.announce(result.Transitions)
	err = cmp.Or(held, p.write(ctx, result.Plan, updates))
	if err == nil && p.putsOffReport() {
		return true, nil
	}
	// A report comes after the writes that it is about, but does not depend on them.
	return true, cmp.Or(err, p.reportRollouts(ctx, result))
}

// write lets one Application's failure hold up no other.
func (p *pass) write(ctx context.Context, planned *plan.Plan, updates []plan.Update) error {
	orphaned := each(ctx, p, planned.Orphan, func(ctx context.Context, live *argocd.Application) error {
		return p.orphan(ctx, live)
	})
	if len(planned.Abandoned) > 0 && orphaned == nil {
		p.journal.Warn(v1alpha1.EventLeftBehind,
			"left running, as the cluster was silent for its deletionTimeout: "+names.List(planned.Abandoned, 10))
	}
	// Argo CD refuses an Application that its project does not allow yet.
	if err := p.applyProject(ctx, planned); err != nil {
		return err
	}
	refreshes := joinRefreshes(updates, planned.Refresh)
	return cmp.Or(orphaned,
		each(ctx, p, updates, yielding(p, p.update)),
		each(ctx, p, planned.CreateResolvers, p.create),
		p.createAll(ctx, planned.Create),
		each(ctx, p, planned.Terminate, p.terminate),
		each(ctx, p, planned.Sync, yielding(p, p.sync)),
		each(ctx, p, refreshes, yielding(p, p.refresh)),
		each(ctx, p, planned.Delete, yielding(p, p.cascade)),
	)
}

// announce turns each transition of a rollout into a count and an event.
func (p *pass) announce(transitions []rollout.Transition) {
	p.count(transitions)
	for _, transition := range transitions {
		if transition.Warning {
			p.journal.Warn(transition.Event, transition.Message)
		} else {
			p.journal.Tell(transition.Event, transition.Message)
		}
	}
}

// reportRollouts shows a decision as Accepted only once its rollout's status shows what it did.
func (p *pass) reportRollouts(ctx context.Context, result *delivery.Result) error {
	if err := p.reportRecords(ctx, result.Rollouts.Status); err != nil {
		return err
	}
	pruned := result.Rollouts.Prune
	if err := each(ctx, p, result.Rulings, p.reportDecision); err != nil || len(pruned) == 0 {
		return err
	}
	return p.dropRecords(ctx, p.key, func(name string) bool { return slices.Contains(pruned, name) })
}

// each takes a lost race as a reason to look again, not as a failure:
// Argo CD writes to its Applications all the time.
func each[T any](ctx context.Context, p *pass, items []T, do func(context.Context, T) error) error {
	return apply.Each(items, func(item T) error {
		err := do(ctx, item)
		if status.IsRace(err) {
			p.journal.Lost(err)
			return nil
		}
		return err
	})
}

// applyProject keeps the WorkloadApp's own AppProject as planned.
func (p *pass) applyProject(ctx context.Context, planned *plan.Plan) error {
	if planned.DropProject {
		return p.applier.PruneKinds(ctx, p.home.Cache, p.home.Namespace, nil, argocd.ProjectKind)
	}
	if planned.Project == nil {
		return nil
	}
	// It names every cluster, so even finding it up to date is slow. Planning gives the same one until it changes.
	cached := manifest.Stub(argocd.ProjectKind, p.home.Namespace, planned.Project.Name)
	exists := p.home.Cache.Get(ctx, manifest.Key(cached), cached, client.UnsafeDisableDeepCopy) == nil
	if exists && planned.Project == p.project && cached.ResourceVersion == p.projectVersion {
		return nil
	}
	err := p.applier.Apply(ctx, planned.Project)
	if p.project = nil; err == nil {
		p.project, p.projectVersion = planned.Project, cached.ResourceVersion
	}
	if foreign, ok := errors.AsType[*apply.ForeignError](err); ok {
		return status.Stalled(v1alpha1.ReasonConflict, "%v; remove it", foreign)
	}
	return err
}
