package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
)

// grace is how long one deletion waits for another that would change its meaning. Deleting a
// file of resources sends a request for each, and the workloads' fate must not hang on their order.
const grace = 5 * time.Second

// removal is what the leftovers of one pass have in common.
type removal struct {
	*planner
	dependents map[types.NamespacedName][]dependent
	// lastStage is the last one that has workloads to delete.
	lastStage int
}

func (p *planner) planRemovals() {
	if len(p.leftovers) == 0 {
		return
	}
	r := removal{planner: p, dependents: p.dependentsByCluster()}
	for _, left := range p.leftovers {
		if left.cascade {
			r.lastStage = max(r.lastStage, p.stageOf(left.cluster))
		}
	}
	for _, left := range p.leftovers {
		if waiting := r.remove(left); waiting != nil {
			p.block(p.describe(left.key), left.app, waiting)
		}
	}
}

// remove returns what a leftover waits for, if that is worth a report of its own.
func (r removal) remove(left *leftover) *obstacle {
	departing := r.deleting() || (left.cluster != nil && left.cluster.departing())
	switch {
	case left.cascade && (departing || left.live.DeletionTimestamp != nil) && r.givesUp(left):
		r.abandon(left)
	case left.cascade && left.live.DeletionTimestamp != nil:
		return r.awaitDeletion(left)
	case left.held != "" && (left.cascade || !departing):
		r.stopAutoSync(left.live)
		return holdObstacle(left.held)
	case left.stranded || left.braked:
	case left.site != nil && cmp.Or(r.siteGate(left.site), left.site.turn) != nil:
		r.keepAddressed(left)
		waiting := cmp.Or(r.siteGate(left.site), left.site.turn)
		return &obstacle{waiting.reason, "to be removed; " + waiting.message}
	case left.cascade && r.givesUp(left):
		r.abandon(left)
	case left.cascade:
		return r.cascade(left)
	case r.inGrace(left):
		return &obstacle{v1alpha1.ReasonDeleting, "waiting a moment, in case its cluster and its WorkloadApp are being deleted together"}
	default:
		r.orphan(left)
	}
	return nil
}

func (r removal) abandon(left *leftover) {
	r.Abandoned = append(r.Abandoned, fmt.Sprintf("%s on cluster %s", left.app, r.describe(left.key)))
	r.orphan(left)
}

func (r removal) orphan(left *leftover) {
	r.Orphan = append(r.Orphan, left.live)
	r.forget(left)
}

func (r removal) forget(left *leftover) {
	if left.site != nil && left.site.byApp[left.app] == nil {
		left.site.placed.Apps[left.app] = ""
	}
}

func (r removal) inGrace(left *leftover) bool {
	switch cluster := left.cluster; {
	case cluster == nil:
		return false
	case r.deleting():
		return cluster.DrainsOnDeletion && !cluster.Leaving && !r.reached(r.state.Workload.DeletionTimestamp.Add(grace))
	default:
		return cluster.Leaving && left.policy == v1alpha1.WorkloadDelete && !r.reached(cluster.DeletedAt.Add(grace))
	}
}

func (r removal) cascade(left *leftover) *obstacle {
	if left.cluster.Server == "" {
		// Argo CD would drop the Application, and leave its workloads running without a word.
		return &obstacle{v1alpha1.ReasonClusterNotRegistered, "cannot be deleted while the cluster is not registered with Argo CD"}
	}
	if moved := r.keepAddressed(left); moved {
		return &obstacle{v1alpha1.ReasonDeleting, "being deleted"}
	}
	if waiting := cmp.Or(r.awaitsOthers(left), r.awaitsDependents(left)); waiting != nil {
		return waiting
	}
	deletion := Deletion{Live: left.live}
	r.visitChildren(left.live, func(_ string, child *argocd.Application) {
		if child != nil && child.DeletionTimestamp == nil && (left.cluster.isDestinationOf(child) || len(child.Status.Children) > 0) {
			deletion.Children = append(deletion.Children, child)
		}
	})
	r.Delete = append(r.Delete, deletion)
	r.forget(left)
	return &obstacle{v1alpha1.ReasonDeleting, "being deleted"}
}

// keepAddressed reports whether it had to mend what Argo CD needs to reach the workloads: a project, and the cluster's address.
func (r removal) keepAddressed(left *leftover) bool {
	project := r.projectName()
	if r.state.ProjectGone && left.cascade {
		project = r.ownProject
	}
	spec := r.readdressed(left.live, left.cluster, project)
	if spec == nil || slices.ContainsFunc(r.Update, func(planned Update) bool { return planned.Live == left.live }) {
		return false
	}
	r.Update = append(r.Update, Update{Live: left.live, Spec: spec})
	return true
}

func (r removal) awaitDeletion(left *leftover) *obstacle {
	r.forget(left)
	r.endAnySync(left.live)
	r.keepAddressed(left)
	if left.verdict.State == argocd.Failed {
		return &obstacle{v1alpha1.ReasonApplicationFailed, left.verdict.Message}
	}
	return obstaclef(v1alpha1.ReasonDeleting, "waiting for Argo CD to delete the workloads of Application %s", left.live.Name)
}

// awaitsOthers reverses the order between WorkloadApps, and between stages.
func (r removal) awaitsOthers(left *leftover) *obstacle {
	if left.site != nil {
		return nil
	}
	for _, dependent := range r.dependents[left.key] {
		if dependent.going || r.deleting() {
			return obstaclef(v1alpha1.ReasonWaitingForDependency, "to be deleted after WorkloadApp %s, which depends on this one", dependent.name)
		}
	}
	if r.deleting() && !left.cluster.Draining && len(r.stages) > 0 && r.stageOf(left.cluster) < r.lastStage {
		return obstaclef(v1alpha1.ReasonWaitingForStage, "to be deleted after stage %s", r.stages[r.lastStage].Name)
	}
	return nil
}

// awaitsDependents reverses the order between apps. Two that each recorded the other, at different times, wait for neither.
func (p *planner) awaitsDependents(left *leftover) *obstacle {
	if !left.cascade {
		return nil
	}
	for _, other := range *left.neighbours {
		if other.cascade && slices.Contains(other.needs, left.app) && !left.reaches(other.app) {
			return obstaclef(v1alpha1.ReasonWaitingForDependency, "to be deleted after app %s", other.app)
		}
	}
	if left.site != nil {
		for _, slot := range left.site.slots {
			if slot.live != nil && !slot.ready() && slices.Contains(neededBy(slot.live), left.app) {
				return obstaclef(v1alpha1.ReasonWaitingForDependency, "to be deleted once app %s is ready without it", slot.app())
			}
		}
	}
	return nil
}

// reaches reports whether a leftover depends on an app, through any of its neighbours.
func (l *leftover) reaches(app string) bool {
	if len(l.needs) == 0 {
		return false
	}
	needs := map[string][]string{}
	for _, other := range *l.neighbours {
		needs[other.app] = other.needs
	}
	reached, _ := reach(l.app, func(name string) []string { return needs[name] })
	return slices.Contains(reached, app)
}

// givesUp reports whether a deletion has waited out its cluster's deletionTimeout, and Argo CD cannot reach that cluster.
// A mere drain never gives up, because Drained would then be untrue.
func (r removal) givesUp(left *leftover) bool {
	cluster := left.cluster
	if cluster.Draining && !cluster.Leaving && !r.deleting() {
		return false
	}
	starts, hopeless := []time.Time{}, cluster.Unreachable || cluster.Server == ""
	if cluster.Leaving {
		starts = append(starts, cluster.DeletedAt)
	}
	if r.deleting() {
		starts = append(starts, r.state.Workload.DeletionTimestamp.Time)
	}
	for _, other := range *left.neighbours {
		if other.cascade && other.live.DeletionTimestamp != nil {
			starts, hopeless = append(starts, other.live.DeletionTimestamp.Time), hopeless || other.verdict.State == argocd.Failed
		}
	}
	return hopeless && len(starts) > 0 && r.reached(slices.MinFunc(starts, time.Time.Compare).Add(cluster.DeletionTimeout))
}
