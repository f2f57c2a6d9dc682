package delivery

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery/migrate"
	"github.com/argofleet/argofleet/internal/delivery/plan"
	"github.com/argofleet/argofleet/internal/delivery/prune"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/delivery/rollout"
)

// This file plans the passes that cannot, or need not, take all the steps of Next.

// Restorations returns the deleted Applications that had the newest rollout. Next would create each of them too,
// but in a large fleet that takes a while. They also come back while Next refuses the stages or dependsOn.
func Restorations(state State) []*argocd.Application {
	// Most passes miss none, and need not read the history twice. Status may be lost or stale, so this only
	// saves time: whatever is missed here, Next restores in the same pass, unless it refuses the spec.
	if last := state.Workload.Status.Summary; last != nil && len(state.Applications) == int(last.Applications) {
		return nil
	}
	p := begin(&state)
	selection, err := render.Select(state.Workload, state.Clusters)
	if cmp.Or(err, p.history.Ask()) != nil {
		return nil
	}
	p.fleet.Restore(selection.Matched, state.Applications)
	return p.Create
}

// Standstill plans what must work even while the spec is wrong: holds, and the departure of clusters.
func Standstill(state State) *Result {
	p := begin(&state)
	p.standStill()
	// Should such a cluster come back, it is installed in order.
	for _, o := range p.pruner.Orphans {
		clear(p.history.Placed(o.Cluster))
	}
	// One that waited would act whenever the spec is mended, and take its author by surprise.
	refusal := plan.Causef(v1alpha1.ReasonInvalidSpec,
		"the WorkloadApp is refused, and its status says why; mend it, and decide again")
	p.Rulings = (&rollout.Decider{History: p.history, Refusal: refusal}).Decide(state.Decisions)
	p.Rollouts = p.history.Writes()
	return p.finish()
}

func (p *pass) standStill() {
	p.removeAnyhow(func(live *argocd.Application, cluster *render.Cluster) bool {
		departs := cluster != nil && cluster.Departing()
		if !departs && p.pruner.Holds.Cover(live.Labels[v1alpha1.LabelApp], cluster, live) {
			p.StopAutoSync(live)
		}
		return departs
	})
}

// Teardown plans one pass of a WorkloadApp that is being deleted.
func Teardown(state State) *Result {
	p := begin(&state)
	p.removeAnyhow(func(*argocd.Application, *render.Cluster) bool { return true })
	return p.finish()
}

// removeAnyhow makes what use it can of a spec that may be wrong. It leaves the project
// alone, unless Argo CD needs it to delete something.
func (p *pass) removeAnyhow(goes func(*argocd.Application, *render.Cluster) bool) {
	state := p.state
	if p.history.Ask() == nil {
		p.pruner.Apps = p.history.Apps(p.history.Asked)
	}
	p.pruner.Stages, _ = rollout.NewStages(&state.Workload.Spec.Rollout, nil)
	for _, live := range plan.Sorted(state.Applications) {
		if goes(live, p.pruner.ClusterOf(live)) {
			p.pruner.Add(live)
		}
	}
	p.pruner.Remove()
	if p.pruner.Any(func(o *prune.Orphan) bool { return o.Cascade }) {
		p.fleet.PlanProject(p.pruner, state.Applications, state.Resolvers)
	}
}

// Preview plans where the spec leads in the end, past all gates: Create holds
// every Application, whether or not it exists, and Orphan and Delete all that go.
func Preview(state State) (*Result, error) {
	p := begin(&state)
	p.fleet.Previewing = true
	if _, _, err := p.prepare(); err != nil {
		return nil, err
	}
	p.fleet.FindOrphans(p.pruner)
	// There are no records here, so status has to say which apps are of folders.
	status := &state.Workload.Status
	p.pruner.Brake(&rollout.Spent{}, func(app string) bool {
		pending := status.PendingRemoval != nil && slices.Contains(status.PendingRemoval.Apps, app)
		return pending || render.FolderOf(app, status.Listings).Path != ""
	})
	p.fleet.Preview()
	p.history.ReportPolicy()
	for _, o := range p.pruner.Orphans {
		switch {
		case o.Stranded || o.Held:
		case o.Cascade:
			p.Delete = append(p.Delete, plan.Deletion{Live: o.Live})
		default:
			p.Orphan = append(p.Orphan, o.Live)
		}
	}
	p.fleet.PlanProject(p.pruner)
	return p.finish(), nil
}

// Migrate returns the records for what format 1 stored. An error means that the spec has to be mended first.
func Migrate(state State, stored []appsv1.ControllerRevision) ([]rollout.Record, error) {
	applications := state.Applications
	state.Records, state.Applications = nil, nil
	p := begin(&state)
	selection, err := render.Select(state.Workload, state.Clusters)
	if err != nil {
		return nil, err
	}
	stages, err := rollout.NewStages(&state.Workload.Spec.Rollout, selection.Matched)
	if err != nil {
		return nil, err
	}
	p.history.SetStages(stages)
	migrate.Run(p.fleet, applications, stored)
	return p.history.Writes().Create, nil
}
