package prune

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery/plan"
	"github.com/argofleet/argofleet/internal/delivery/render"
)

// grace is how long one deletion waits for another that would change its meaning. Deleting a
// file of resources sends a request for each, and the workloads' fate must not hang on their order.
const grace = 5 * time.Second

var beingDeleted = &plan.Cause{Reason: v1alpha1.ReasonDeleting, Message: "being deleted"}

// removal is what the orphans of one pass have in common.
type removal struct {
	*Pruner
	dependents map[types.NamespacedName][]Dependent
	// lastStage is the last one that has workloads to delete.
	lastStage int
}

// Remove plans the next step for each orphan that is not early.
func (p *Pruner) Remove() {
	if len(p.Orphans) == 0 {
		return
	}
	r := removal{Pruner: p, dependents: p.Dependents()}
	for _, o := range p.Orphans {
		if o.Cascade {
			r.lastStage = max(r.lastStage, p.Stages.Of(o.Cluster))
		}
	}
	for _, o := range p.Orphans {
		if o.Early {
			continue
		}
		waiting := r.remove(o)
		if waiting != nil {
			p.Plan.Block(p.describe(o.Key), o.App, waiting)
		}
	}
}

// remove returns what an orphan waits for, if that is worth a report of its own.
func (r removal) remove(o *Orphan) *plan.Cause {
	departing := r.deleting() || (o.Cluster != nil && o.Cluster.Departing())
	switch {
	case o.Cascade && (departing || o.Live.DeletionTimestamp != nil) && r.timedOutOrRecheck(o):
		r.abandon(o)
	case o.Cascade && o.Live.DeletionTimestamp != nil:
		return r.awaitDeletion(o)
	case o.Held && (o.Cascade || !departing):
		r.Plan.StopAutoSync(o.Live)
		r.Holds.Report(o.App, o.Cluster, o.Live)
	case o.Stranded || o.Braked:
	case o.Waits != nil:
		r.keepAddressed(o)
		return plan.Causef(o.Waits.Reason, "to be removed; %s", o.Waits.Message)
	case o.Cascade && r.timedOutOrRecheck(o):
		r.abandon(o)
	case o.Cascade:
		return r.cascade(o)
	case !r.Plan.ReachedOrRecheck(r.graceEnd(o)):
		return plan.Causef(v1alpha1.ReasonDeleting,
			"waiting a moment, in case its cluster and its WorkloadApp are being deleted together")
	default:
		r.orphan(o)
	}
	return nil
}

// abandon leaves workloads that should have been deleted, and has an event say so.
func (r removal) abandon(o *Orphan) {
	r.Plan.Abandoned = append(r.Plan.Abandoned, fmt.Sprintf("%s on cluster %s", o.App, r.describe(o.Key)))
	r.orphan(o)
}

// orphan deletes the Application alone.
func (r removal) orphan(o *Orphan) {
	r.Plan.Orphan, o.Removed = append(r.Plan.Orphan, o.Live), true
}

// graceEnd returns until when another deletion may still turn an orphaning into a deletion. It is zero if none can.
func (r removal) graceEnd(o *Orphan) (end time.Time) {
	switch cluster := o.Cluster; {
	case cluster == nil:
	case r.deleting() && cluster.DrainsOnDeletion && !cluster.Leaving:
		end = r.Workload.DeletionTimestamp.Add(grace)
	case !r.deleting() && cluster.Leaving && o.policy == v1alpha1.WorkloadDelete:
		end = cluster.DeletedAt.Add(grace)
	}
	return end
}

// cascade deletes an Application with its workloads, once all that depends on it has gone.
func (r removal) cascade(o *Orphan) *plan.Cause {
	if !o.Cluster.Registered() {
		// Argo CD would drop the Application, and leave its workloads running without a word.
		return plan.Causef(v1alpha1.ReasonClusterNotRegistered,
			"cannot be deleted while the cluster is not registered with Argo CD; "+
				"register it, or change the deletionPolicy to leave the workloads running")
	}
	// The deletion waits for the next pass, so that Argo CD has the new address by then.
	moved := r.keepAddressed(o)
	if moved {
		return beingDeleted
	}
	if waiting := cmp.Or(r.awaitsOthers(o), r.AwaitsDependents(o)); waiting != nil {
		return waiting
	}
	deletion := plan.Deletion{Live: o.Live}
	r.Assessor.VisitChildren(o.Live, func(_ string, child *argocd.Application) {
		if child != nil && child.DeletionTimestamp == nil &&
			(o.Cluster.IsDestinationOf(child) || len(child.Status.Children) > 0) {
			deletion.Children = append(deletion.Children, child)
		}
	})
	r.Plan.Delete, o.Removed = append(r.Plan.Delete, deletion), true
	return beingDeleted
}

// keepAddressed reports whether it had to mend what Argo CD needs to reach the workloads: a
// project, and the cluster's address.
func (r removal) keepAddressed(o *Orphan) bool {
	kept, own := r.KeptBy(o.Live), render.OwnProject(r.Workload)
	project := r.ProjectFor(o.Cluster, o.App, o.Live, kept)
	// One that has been rescued stays so. Its old project is no longer looked at.
	rescued := r.Workload.Spec.Project == "" && o.Live.Spec.Project == own
	gone := (r.ProjectGone && project == r.Workload.Spec.Project) || slices.Contains(r.KeptProjectsGone, project)
	if o.Cascade && (gone || rescued) {
		kept, project = nil, own
	}
	spec := kept.Readdressed(o.Live, o.Cluster, project)
	updatesIt := func(planned plan.Update) bool { return planned.Live == o.Live }
	if spec == nil || slices.ContainsFunc(r.Plan.Update, updatesIt) {
		return false
	}
	r.Plan.Update = append(r.Plan.Update, plan.Update{Live: o.Live, Spec: spec})
	return true
}

// awaitDeletion reports on a deletion that is under way. Argo CD still needs the project and the address for it.
func (r removal) awaitDeletion(o *Orphan) *plan.Cause {
	o.Removed = true
	r.keepAddressed(o)
	r.Plan.AwaitDeletion(o.Live, o.Held)
	if o.verdict.State == argocd.Failed {
		return &plan.Cause{Reason: v1alpha1.ReasonApplicationFailed, Message: o.verdict.Message}
	}
	return plan.Causef(v1alpha1.ReasonDeleting,
		"waiting for Argo CD to delete the workloads of Application %s", o.Live.Name)
}

// awaitsOthers reverses the order between WorkloadApps, and between stages.
func (r removal) awaitsOthers(o *Orphan) *plan.Cause {
	if o.Selected {
		return nil
	}
	for _, dependent := range r.dependents[o.Key] {
		if dependent.Going || r.deleting() {
			return plan.Causef(v1alpha1.ReasonWaitingForDependency,
				"to be deleted after WorkloadApp %s, which depends on this one", dependent.Name)
		}
	}
	if r.deleting() && !o.Cluster.Draining && len(r.Stages) > 0 && r.Stages.Of(o.Cluster) < r.lastStage {
		return plan.Causef(v1alpha1.ReasonWaitingForStage, "to be deleted after stage %s", r.Stages[r.lastStage].Name)
	}
	return nil
}

// AwaitsDependents reverses the order between apps. Two that each recorded the other, at
// different times, wait for neither.
func (p *Pruner) AwaitsDependents(o *Orphan) *plan.Cause {
	if !o.Cascade {
		return nil
	}
	for _, other := range p.neighbours[o.Key] {
		if other.Cascade && !other.Early && slices.Contains(other.needs, o.App) && !p.reaches(o, other.App) {
			return plan.Causef(v1alpha1.ReasonWaitingForDependency, "to be deleted after app %s", other.App)
		}
	}
	if o.NeededBy != "" {
		return plan.Causef(v1alpha1.ReasonWaitingForDependency,
			"to be deleted once app %s is ready without it", o.NeededBy)
	}
	return nil
}

// reaches reports whether an orphan depends on an app, through any of its neighbours.
func (p *Pruner) reaches(o *Orphan, app string) bool {
	needs := map[string][]string{}
	for _, other := range p.neighbours[o.Key] {
		needs[other.App] = other.needs
	}
	reached, _ := render.Reach(o.App, func(name string) []string { return needs[name] })
	return slices.Contains(reached, app)
}

// timedOutOrRecheck reports whether a cluster has not answered for all of its deletionTimeout, during a deletion.
// One that answers is waited for, whatever Argo CD reports. A mere drain never times out: Drained would be untrue.
func (r removal) timedOutOrRecheck(o *Orphan) bool {
	cluster := o.Cluster
	if !cluster.Unreachable || (cluster.Draining && !cluster.Leaving && !r.deleting()) {
		return false
	}
	// The time counts from the first of all that could have asked for the deletion.
	var starts []time.Time
	if cluster.Leaving {
		starts = append(starts, cluster.DeletedAt)
	}
	if r.deleting() {
		starts = append(starts, r.Workload.DeletionTimestamp.Time)
	}
	for _, other := range r.neighbours[o.Key] {
		if other.Cascade && other.Live.DeletionTimestamp != nil {
			starts = append(starts, other.Live.DeletionTimestamp.Time)
		}
	}
	elapsed := func(since time.Time) bool { return r.Plan.ReachedOrRecheck(since.Add(cluster.DeletionTimeout)) }
	return len(starts) > 0 && elapsed(slices.MinFunc(starts, time.Time.Compare)) && elapsed(cluster.UnreachableSince)
}
