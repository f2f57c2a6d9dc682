// Package workload reconciles WorkloadApps: it keeps one Argo CD Application for each app and cluster.
package workload

import (
	"context"
	"strings"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/apply"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/home"
	"github.com/argofleet/argofleet/internal/manifest"
	"github.com/argofleet/argofleet/internal/names"
	"github.com/argofleet/argofleet/internal/remote"
	"github.com/argofleet/argofleet/internal/rollout"
	"github.com/argofleet/argofleet/internal/status"
	"github.com/argofleet/argofleet/internal/tenancy"
)

// +kubebuilder:rbac:groups=argofleet.io,resources=workloadapps,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=argofleet.io,resources=workloadapps/status,verbs=patch
// +kubebuilder:rbac:groups=argofleet.io,resources=managedclusters,verbs=get;list;watch
// +kubebuilder:rbac:groups=argoproj.io,resources=applications;appprojects,verbs=get;list;create;patch;delete

// Controller reconciles WorkloadApps.
type Controller struct {
	// Live is an uncached client of the operator's own cluster, and Cache its cache.
	Live  client.Client
	Cache client.Reader
	Homes *home.Registry
	Trust tenancy.Policy
	Guard remote.Guard

	records  records
	examiner examiner
}

// pass is one reconciliation of one WorkloadApp.
type pass struct {
	*Controller
	workload *v1alpha1.WorkloadApp
	home     *home.Home
	// instance is nil in a pass that only orphans.
	instance *v1alpha1.ArgoCDInstance
	applier  *apply.Applier
	journal  *status.Journal
	// stored lists the workload's ControllerRevisions.
	stored shelf
	// outrun is true once a write has lost a race with Argo CD's own.
	outrun atomic.Bool
}

func (c *Controller) begin(workload *v1alpha1.WorkloadApp, where *home.Home, journal *status.Journal) *pass {
	applier := where.Applier(manifest.WorkloadOwner, workload, journal)
	return &pass{Controller: c, workload: workload, home: where, applier: applier, journal: journal}
}

// Sync observes, plans, acts, and reports on what it observed.
func (c *Controller) Sync(ctx context.Context, workload *v1alpha1.WorkloadApp, journal *status.Journal) *status.Outcome {
	target, err := c.Homes.Resolve(ctx, workload)
	if err != nil {
		return status.Of(err)
	}
	p := c.begin(workload, target.Home, journal)
	p.instance = target.Resource
	state, err := p.observe(ctx)
	if err != nil {
		return status.Of(err)
	}
	p.restoreAtOnce(ctx, &state)
	var invalid *status.Outcome
	plan, err := p.plan(ctx, state, func(state rollout.State) (plan *rollout.Plan) {
		plan, invalid = p.decide(state)
		return plan
	})
	if err != nil {
		return status.Of(err)
	}
	if invalid == nil {
		workload.Status.Summary, workload.Status.Stages, workload.Status.PendingRemoval = &plan.Summary, plan.Stages, plan.PendingRemoval
	}
	p.reportBlocked(plan)
	if err := p.act(ctx, plan); err != nil {
		return status.Of(err)
	}
	outcome := conclude(plan)
	if invalid != nil {
		outcome = invalid
	}
	return p.schedule(outcome, plan).RecheckAfter(c.examiner.examine(manifest.Key(workload), plan.Suspects, p.findCause))
}

// restoreAtOnce leaves a failure to the whole plan, which tries again and lets it hold up nothing else.
func (p *pass) restoreAtOnce(ctx context.Context, state *rollout.State) {
	deleted := rollout.Restorations(*state)
	if len(deleted) == 0 || tenancy.CheckWorkload(p.workload, p.instance) != nil || !p.hasProject(ctx, deleted[0]) || p.createAll(ctx, deleted) != nil {
		return
	}
	for _, application := range deleted {
		if application.UID != "" {
			state.Applications = append(state.Applications, *application)
		}
	}
}

// hasProject is false while the workload's own project is missing, or is someone else's.
func (p *pass) hasProject(ctx context.Context, application *argocd.Application) bool {
	if application.Spec.Project != rollout.ProjectName(manifest.Key(p.workload)) {
		return true
	}
	owned, err := p.applier.Owned(ctx, p.home.Cache, p.home.Namespace, argocd.ProjectKind)
	return err == nil && len(owned) > 0
}

// decide also returns why the spec is refused, if it is.
func (p *pass) decide(state rollout.State) (*rollout.Plan, *status.Outcome) {
	if err := tenancy.CheckWorkload(p.workload, p.instance); err != nil {
		return rollout.Standstill(state), status.Stalled(v1alpha1.ReasonNotPermitted, "%v", err)
	}
	plan, err := rollout.Next(state)
	if err != nil {
		return rollout.Standstill(state), status.Stalled(v1alpha1.ReasonInvalidSpec, "%v", err)
	}
	return plan, nil
}

// plan decides again from a live list of clusters before it deletes any workload.
func (p *pass) plan(ctx context.Context, state rollout.State, decide func(rollout.State) *rollout.Plan) (_ *rollout.Plan, err error) {
	plan := decide(state)
	if len(plan.Delete) == 0 {
		return plan, nil
	}
	if state.Clusters, err = p.observeClusters(ctx, p.Live); err != nil {
		return nil, err
	}
	return decide(state), nil
}

func (p *pass) reportBlocked(plan *rollout.Plan) {
	p.workload.Status.Blocked = plan.Blocked[:min(len(plan.Blocked), rollout.MaxBlocked)]
}

func (p *pass) schedule(outcome *status.Outcome, plan *rollout.Plan) *status.Outcome {
	if p.outrun.Load() {
		outcome.RecheckAfter(raceDelay)
	}
	return outcome.RecheckAfter(plan.RecheckAfter)
}

// Forget drops what is held in memory for a WorkloadApp.
func (c *Controller) Forget(key types.NamespacedName) {
	c.records.forget(key)
	c.examiner.examine(key, nil, nil)
}

func conclude(plan *rollout.Plan) *status.Outcome {
	summary := plan.Summary
	applications := names.Count(int(summary.Applications), "Application")
	switch {
	case len(plan.Blocked) > 0:
		return status.Waiting(plan.Blocked[0].Reason, "%d of %s ready; %s", summary.Ready, applications, describe(plan.Blocked[0]))
	case summary.Clusters == 0:
		return status.Waiting(v1alpha1.ReasonNoClusters, "no ManagedCluster matches spec.clusters, drained ones aside; create one, or check the selector against their labels")
	case summary.Applications == 0:
		return status.Waiting(v1alpha1.ReasonNoClusters, "no app's own clusters match any of the %s selected", names.Count(int(summary.Clusters), "cluster"))
	default:
		return status.Ready("%s synced and healthy on %s", applications, names.Count(int(summary.Clusters), "cluster"))
	}
}

func describe(blocked v1alpha1.Blocked) string {
	if blocked.Cluster == "" {
		return blocked.Message
	}
	return strings.TrimPrefix(blocked.App+" on ", " on ") + "cluster " + blocked.Cluster + ": " + blocked.Message
}
