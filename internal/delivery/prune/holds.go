package prune

import (
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery/plan"
	"github.com/argofleet/argofleet/internal/delivery/render"
)

// Holds says, for one pass, which targets are held, and reports each hold once however many it covers.
type Holds struct {
	plan     *plan.Plan
	workload *v1alpha1.WorkloadApp
	own      v1alpha1.Holds
	// reported holds the WorkloadApp's own holds that have been, and reportedClusters the ManagedClusters.
	reported         sets.Set[int]
	reportedClusters sets.Set[types.NamespacedName]
}

// NewHolds reads the WorkloadApp's annotation.
func NewHolds(p *plan.Plan, workload *v1alpha1.WorkloadApp) *Holds {
	return &Holds{
		plan: p, workload: workload, own: v1alpha1.HoldsOf(workload),
		reported: sets.New[int](), reportedClusters: sets.New[types.NamespacedName](),
	}
}

// Cover reports whether a target is held. Either the cluster or the Application may be nil.
func (h *Holds) Cover(app string, cluster *render.Cluster, live *argocd.Application) bool {
	return (len(h.own) > 0 && h.own.Covers(app, h.clusterName(cluster, live))) ||
		(cluster != nil && cluster.Held) || (live != nil && v1alpha1.IsHeld(live))
}

func (h *Holds) clusterName(cluster *render.Cluster, live *argocd.Application) string {
	if cluster == nil {
		return render.Describe(render.ClusterKey(live), h.workload.Namespace)
	}
	return render.Describe(cluster.NamespacedName, h.workload.Namespace)
}

// Report adds the holds on a target that no other target has reported.
func (h *Holds) Report(app string, cluster *render.Cluster, live *argocd.Application) {
	name := h.clusterName(cluster, live)
	for i, hold := range h.own {
		if hold.Covers(app, name) && !h.reported.Has(i) {
			h.reported.Insert(i)
			h.plan.Block(hold.Cluster, hold.App, h.ownCause(hold))
		}
	}
	if cluster != nil && cluster.Held && !h.reportedClusters.Has(cluster.NamespacedName) {
		h.reportedClusters.Insert(cluster.NamespacedName)
		h.plan.Block(name, "", held("its ManagedCluster is "+cluster.Hold, "amc/"+cluster.Name))
	}
	if live != nil && v1alpha1.IsHeld(live) {
		h.plan.Block(name, app, held("its Application is "+v1alpha1.HoldsOf(live).String(), "app/"+live.Name))
	}
}

// WarnOfIdle follows all calls of Report. A hold that covers nothing may be a typo, and its author feels safe.
func (h *Holds) WarnOfIdle() {
	for i, hold := range h.own {
		if !h.reported.Has(i) && !hold.Covers("", "") {
			h.plan.Warn(hold.Cluster, hold.App, plan.Causef(v1alpha1.ReasonHeld,
				"a hold covers no Application yet; check its names in the annotation %s", v1alpha1.AnnotationHold))
		}
	}
}

func (h *Holds) ownCause(hold v1alpha1.Hold) *plan.Cause {
	arguments := h.workload.Name
	switch {
	case hold.Malformed:
		return &plan.Cause{Reason: v1alpha1.ReasonHeld, Message: hold.String()}
	case hold.Freeze:
		arguments = "--all"
	case hold.App != "":
		arguments = "wapp/" + arguments + "/" + hold.App
	}
	if hold.Cluster != "" {
		arguments += " --on " + hold.Cluster
	}
	return held(hold.String(), arguments)
}

func held(what, arguments string) *plan.Cause {
	return plan.Causef(v1alpha1.ReasonHeld, "%s; to go on, run kubectl argofleet release %s", what, arguments)
}
