package fleet

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/argofleet/argofleet/api/v1alpha1"
)

// holdNodes has one node for each of a resource's own holds, and for each other that its status reports.
// The annotation is read too, since status may be old, or full of failures.
func holdNodes(own v1alpha1.Holds, blocked []v1alpha1.Blocked) (nodes []*Node) {
	add := func(app, cluster, message string) {
		nodes = append(nodes, &Node{
			Kind: KindHold, Name: cmp.Or(app, AllApps), Cluster: cluster,
			State: Waiting, Reason: v1alpha1.ReasonHeld, Message: message,
		})
	}
	for _, entry := range blocked {
		if entry.Reason == v1alpha1.ReasonHeld {
			add(entry.App, entry.Cluster, entry.Message)
		}
	}
	for _, hold := range own {
		at := slices.IndexFunc(nodes, func(node *Node) bool {
			return node.Hold == nil && node.Name == cmp.Or(hold.App, AllApps) && node.Cluster == hold.Cluster &&
				strings.HasPrefix(node.Message, hold.String())
		})
		if at < 0 {
			at = len(nodes)
			add(hold.App, hold.Cluster, hold.String())
		}
		nodes[at].Hold = &hold
	}
	return nodes
}

// holdsOn returns the scopes of all that a WorkloadApp is known to be held by, whichever resource has the annotation.
func holdsOn(workload *v1alpha1.WorkloadApp) v1alpha1.Holds {
	holds := v1alpha1.HoldsOf(workload)
	for _, entry := range workload.Status.Blocked {
		if entry.Reason == v1alpha1.ReasonHeld {
			holds = append(holds, v1alpha1.Hold{App: entry.App, Cluster: entry.Cluster})
		}
	}
	return holds
}

// Given returns the rollout that a stage has or is getting, or nil. That is what its targets get when a hold ends.
func (h *History) Given(stage string) *Rollout {
	for _, reported := range h.Workload.Status.Stages {
		if reported.Name == stage {
			return h.Numbered(reported.Rollout)
		}
	}
	return h.Last(func(r *Rollout) bool { return !r.Undone() && HasBegun(r.Stage(stage)) })
}

// Lacks is true only if its apps are known, and this is not among them.
func (r *Rollout) Lacks(app string) bool {
	return len(r.apps) > 0 && !slices.ContainsFunc(r.apps, func(one v1alpha1.App) bool { return one.Name == app })
}

// Reaching returns the WorkloadApps that could have Applications on a cluster.
func (r *Resources) Reaching(key types.NamespacedName) []*v1alpha1.WorkloadApp {
	cluster := r.Clusters[key]
	return slices.DeleteFunc(Sorted(r.Workloads), func(workload *v1alpha1.WorkloadApp) bool {
		return cluster == nil || workload.Instance() != cluster.Instance()
	})
}
