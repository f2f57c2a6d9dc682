// Package workload reconciles WorkloadApps: it keeps one Argo CD Application for each app and cluster.
package workload

import (
	"context"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/apply"
	"github.com/argofleet/argofleet/internal/home"
	"github.com/argofleet/argofleet/internal/manifest"
	"github.com/argofleet/argofleet/internal/names"
	"github.com/argofleet/argofleet/internal/rollout"
	"github.com/argofleet/argofleet/internal/status"
)

// +kubebuilder:rbac:groups=argofleet.io,resources=workloadapps,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=argofleet.io,resources=workloadapps/status,verbs=patch
// +kubebuilder:rbac:groups=argofleet.io,resources=managedclusters,verbs=get;list;watch
// +kubebuilder:rbac:groups=argoproj.io,resources=applications;appprojects,verbs=get;list;create;patch;delete

// maxBlocked is how many entries status.blocked holds.
const maxBlocked = 20

// Controller reconciles WorkloadApps.
type Controller struct {
	// Live is an uncached client of the operator's own cluster, and Cache its cache.
	Live  client.Client
	Cache client.Reader
	Homes *home.Registry
}

// pass is one reconciliation of one WorkloadApp.
type pass struct {
	*Controller
	workload *v1alpha1.WorkloadApp
	home     *home.Home
	applier  *apply.Applier
	journal  *status.Journal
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
	state, err := p.observe(ctx)
	if err != nil {
		return status.Of(err)
	}
	plan, invalid := rollout.Next(state)
	if invalid != nil {
		if err := p.act(ctx, &rollout.Plan{Orphan: rollout.Departures(state)}); err != nil {
			return status.Of(err)
		}
		return status.Stalled(v1alpha1.ReasonInvalidSpec, "%v", invalid)
	}
	workload.Status.Summary = &plan.Summary
	workload.Status.Blocked = plan.Blocked[:min(len(plan.Blocked), maxBlocked)]
	if err := p.act(ctx, plan); err != nil {
		return status.Of(err)
	}
	return conclude(plan).RecheckAfter(plan.RecheckAfter)
}

// Forget has nothing to drop: this controller remembers nothing between passes.
func (*Controller) Forget(types.NamespacedName) {}

func conclude(plan *rollout.Plan) *status.Outcome {
	summary := plan.Summary
	applications := names.Count(int(summary.Applications), "Application")
	switch {
	case len(plan.Blocked) > 0:
		first := plan.Blocked[0]
		subject := strings.TrimPrefix(first.App+" on ", " on ") + "cluster " + first.Cluster
		return status.Waiting(first.Reason, "%d of %s ready; %s: %s", summary.Ready, applications, subject, first.Message)
	case summary.Clusters == 0:
		return status.Waiting(v1alpha1.ReasonNoClusters, "no ManagedCluster matches spec.clusters; create one, or check the selector against their labels")
	case summary.Applications == 0:
		return status.Waiting(v1alpha1.ReasonNoClusters, "no app's own clusters match any of the %s selected", names.Count(int(summary.Clusters), "cluster"))
	default:
		return status.Ready("%s synced and healthy on %s", applications, names.Count(int(summary.Clusters), "cluster"))
	}
}
