package converge

import (
	"slices"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/delivery/plan"
	"github.com/argofleet/argofleet/internal/delivery/rollout"
)

// This file holds all that a target can wait for once its stage has a rollout: its cluster being blocked, another
// WorkloadApp, the apps in its dependsOn, and a turn under maxConcurrent.

var haltedElsewhere = forStage("halted by a failure on another cluster")

func forStage(format string, args ...any) *plan.Cause {
	return plan.Causef(v1alpha1.ReasonWaitingForStage, format, args...)
}

// blockClusters finds what keeps its stage's rollout from each whole cluster.
func (f *Fleet) blockClusters() {
	limited := f.Workload.Spec.Rollout.MaxConcurrent > 0
	for _, stage := range f.History.Stages {
		failing, apps := f.failuresIn(stage)
		for _, selected := range stage.Clusters {
			c := f.byKey[selected.NamespacedName]
			c.failing = apps
			switch {
			case c.rests:
			case stage.Target == nil:
				c.blocked = stage.Behind
			case f.History.SkipsOrder(stage):
			case stage.Blocked != nil:
				c.blocked = stage.Blocked
			case stage.Paused != nil && !f.History.Midway(stage, selected):
				c.blocked = stage.Paused
			// Without a limit all of a stage starts at once, and one cluster's failure delays no other.
			case limited && len(apps) > 0 && !failing[c] && !f.History.Returning(stage):
				c.blocked = haltedElsewhere
			case c.any(func(t *target) bool { return f.ahead(t, stage.Target) }):
				c.blocked = forStage("it has a later rollout than stage %s, and keeps that", stage.Name)
			case stage.Target != stage.Passed && c.any(f.installing):
				c.blocked = forStage("waiting for the cluster to be ready with %s first", stage.Passed)
			}
		}
	}
}

// failuresIn returns nothing unless more clusters have failed than the stage allows. A dead one says nothing
// about a rollout. The clusters are those that may go on, in case the rest of the rollout mends them.
func (f *Fleet) failuresIn(stage *rollout.Stage) (clusters map[*cluster]bool, apps map[string]bool) {
	clusters, apps = map[*cluster]bool{}, map[string]bool{}
	broken := map[*cluster]bool{}
	for _, selected := range stage.Clusters {
		if stage.Target == nil || !selected.Registered() || selected.Unreachable {
			continue
		}
		for _, failure := range f.Failures(selected, stage.Target) {
			c := f.byKey[selected.NamespacedName]
			clusters[c], apps[failure.App] = true, true
			if f.History.Changes(stage, selected, failure.App) {
				broken[c] = true
			}
		}
	}
	if len(clusters) <= int(stage.MaxUnavailable) {
		return nil, nil
	}
	if len(broken) > 0 {
		return broken, apps
	}
	return clusters, apps
}

// ahead is true of a target that has a later rollout than one, from another stage or from before a loss.
func (f *Fleet) ahead(t *target, r *rollout.Rollout) bool {
	placement := t.cluster.placed[t.app]
	has := placement.Rollout
	moved := has.Number() > r.Number() && !has.Withdrawn && !has.Begun(t.cluster.stage)
	return moved && !f.History.Same(has, r, t.cluster.Cluster, t.app)
}

// keeps returns why a target stays as it is, though its stage has a rollout for it.
func (f *Fleet) keeps(t *target, r *rollout.Rollout) *plan.Cause {
	if f.ahead(t, r) || t.cluster.placed[t.app].Until > r.Number() {
		return forStage("it keeps what it runs until stage %s has something at least as new", t.cluster.stage.Name)
	}
	return f.rejects(t, r)
}

// lacks is true of a target on a new cluster, which first gets what its stage has passed.
func (f *Fleet) lacks(t *target) bool {
	stage := t.cluster.stage
	if _, placed := t.cluster.placed[t.app]; placed || t.live != nil || !f.wants(t, stage.Target) || f.skipsOrder(t) {
		return false
	}
	passed := f.desired(t, stage.Passed)
	isAhead := func(other *target) bool { return f.ahead(other, stage.Target) }
	return passed.Usable() && f.problem(t, &passed) == nil && !t.cluster.any(isAhead)
}

// installing is true while a target gets that, or is about to. One that fails there must not keep a fix away.
func (f *Fleet) installing(t *target) bool {
	return (t.cluster.placed[t.app].Installing && t.Changing()) || (f.lacks(t) && f.awaitsInstall(t) == nil)
}

// awaitsInstall returns what a target that is lacking waits for.
func (f *Fleet) awaitsInstall(t *target) *plan.Cause {
	c, passed := t.cluster, t.cluster.stage.Passed
	if awaited := f.Awaits(c.Cluster, nil); awaited != nil {
		return awaited
	}
	for _, app := range f.History.Apps(passed).Needs(t.app) {
		dependency := c.byApp[app]
		if dependency == nil || !f.wants(dependency, passed) || !f.wants(dependency, c.stage.Target) {
			continue
		}
		// This very pass may have given it its rollout, and its health is then that of the one before.
		has := c.placed[app].Rollout
		behind := has.Number() < passed.Number() || has.Withdrawn || !f.hasRollout(dependency, has)
		if !dependency.healthy() || (behind && !f.hasRollout(dependency, passed)) {
			return plan.Causef(v1alpha1.ReasonWaitingForDependency, "waiting for app %s", app)
		}
	}
	return nil
}

// skipsOrder is true under a Promote. A cluster that comes after it is installed in order.
func (f *Fleet) skipsOrder(t *target) bool {
	stage := t.cluster.stage
	return f.History.SkipsOrder(stage) && (t.live != nil || stage.Target.Decided)
}

// blocker returns what keeps a target from its stage's rollout, apart from its cluster's turn.
func (f *Fleet) blocker(t *target, d *rollout.Desired) *plan.Cause {
	c, r := t.cluster, d.Rollout
	if problem := f.problem(t, d); problem != nil {
		return problem
	}
	if kept := f.keeps(t, r); kept != nil || f.skipsOrder(t) {
		return kept
	}
	if waits := f.clusterWaits(c); waits != nil {
		return waits
	}
	if c.placed[t.app].Installing && c.failing[t.app] && !t.Failed {
		return haltedElsewhere
	}
	// A dependency counts only once it is ready with this very rollout. One that is not for this cluster is skipped.
	for _, app := range f.History.Apps(r).Needs(t.app) {
		dependency := c.byApp[app]
		if dependency != nil && f.wants(dependency, r) && (!dependency.healthy() || !f.hasRollout(dependency, r)) {
			return plan.Causef(v1alpha1.ReasonWaitingForDependency, "waiting for app %s", app)
		}
	}
	return nil
}

// clusterWaits returns what keeps its stage's rollout from a whole cluster. A way back waits for no other WorkloadApp.
func (f *Fleet) clusterWaits(c *cluster) *plan.Cause {
	if c.blocked != nil || f.History.SkipsOrder(c.stage) || f.History.Returning(c.stage) {
		return c.blocked
	}
	return f.Awaits(c.Cluster, c.stage.Target)
}

// giveTurns lets a few clusters change: those that are under way, then those that need mending, then the rest in order.
func (f *Fleet) giveTurns() {
	limit := int(f.Workload.Spec.Rollout.MaxConcurrent)
	if limit == 0 {
		return
	}
	var underWay, unwell, others []*cluster
	for _, c := range f.clusters {
		switch {
		case c.rests, f.History.SkipsOrder(c.stage):
		case c.Unreachable:
			c.turn = plan.Causef(v1alpha1.ReasonWaitingForTurn,
				"waiting for the cluster to answer before it gets a turn")
		case c.any((*target).busy) || (c.any((*target).justProved) && c.any(f.wantsTurn)):
			underWay = append(underWay, c)
		case !c.any(f.wantsTurn):
		case c.any(func(t *target) bool { return t.Failed }):
			unwell = append(unwell, c)
		default:
			others = append(others, c)
		}
	}
	queue := slices.Concat(underWay, unwell, others)
	for _, c := range queue[min(limit, len(queue)):] {
		c.turn = plan.Causef(v1alpha1.ReasonWaitingForTurn,
			"waiting for a turn, since rollout.maxConcurrent is %d", limit)
	}
}

// busy is true of a target that is changing or being deleted. One that has failed gives its cluster's turn up.
func (t *target) busy() bool {
	if t.orphan != nil && t.live.DeletionTimestamp != nil {
		return !t.orphan.Failed
	}
	return t.Changing()
}

// justProved is true between one app becoming ready and the next being started.
func (t *target) justProved() bool { return t.healthy() && t.begun }

// wantsTurn is true of a target that would be changed or removed now, if its cluster had a turn.
func (f *Fleet) wantsTurn(t *target) bool {
	c := t.cluster
	if c.stage.Target == nil || t.held || !c.Registered() {
		return false
	}
	if o := t.orphan; o != nil && !o.Early {
		due := o.Live.DeletionTimestamp == nil && !o.Braked
		return due && f.clusterWaits(c) == nil && f.pruner.AwaitsDependents(o) == nil
	}
	d := f.desired(t, c.stage.Target)
	return d.Wanted() && !f.has(t, &d) && !f.lacks(t) && f.blocker(t, &d) == nil
}
