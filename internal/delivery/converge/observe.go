package converge

import (
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/delivery/rollout"
)

// This file answers the questions of rollout.Fleet, and those of WorkloadApps that depend on this one.

// Live returns a target's own Application, or nil.
func (f *Fleet) Live(selected *render.Cluster, app string) *argocd.Application {
	if t := f.awake(selected).byApp[app]; t != nil && t.ours() {
		return t.live
	}
	return nil
}

// Has reports whether a target's Application is what a rollout makes of it.
func (f *Fleet) Has(selected *render.Cluster, app string, r *rollout.Rollout) bool {
	t := f.awake(selected).byApp[app]
	return t != nil && f.hasRollout(t, r)
}

// Observe says how a cluster is doing with a rollout.
func (f *Fleet) Observe(selected *render.Cluster, r *rollout.Rollout) rollout.Observation {
	c := f.byKey[selected.NamespacedName]
	if c.rests && c.settled.target == r {
		return rollout.Observation{Has: true, Ready: true}
	}
	f.wake(c)
	seen := rollout.Observation{Has: c.Registered(), Ready: c.Registered()}
	f.addTargets(c, r)
	for _, t := range c.targets {
		switch d := f.desired(t, r); {
		case !d.Wanted():
			// What the rollout deletes has to be gone. A later one does not wait for a folder's approval.
			if o := t.orphan; o != nil && o.Cascade && !f.leavesBehind(t, r) {
				seen.Has, seen.Ready = false, false
				seen.Stuck = seen.Stuck || o.Braked || o.Held || o.Failed
			}
		case !f.has(t, &d):
			seen.Has, seen.Ready = false, false
			seen.Stuck = seen.Stuck || t.held || f.problem(t, &d) != nil ||
				f.keeps(t, r) != nil || f.Awaits(selected, r) != nil
		case !t.healthy():
			seen.Ready = false
			waitsForOthers := t.held || t.Verdict.Manual || t.WindowClosed
			seen.Stuck = seen.Stuck || waitsForOthers || t.Struggling() || f.diagnosed(t)
		}
	}
	return seen
}

// Ready reports whether a cluster is ready with a rollout.
func (f *Fleet) Ready(selected *render.Cluster, r *rollout.Rollout) bool {
	if c := f.byKey[selected.NamespacedName]; c.rests && c.settled.goal == r {
		return c.settled.readyWithGoal
	}
	return f.Observe(selected, r).Ready
}

func (f *Fleet) leavesBehind(t *target, r *rollout.Rollout) bool {
	return t.orphan.Braked && t.orphan.Folderless && f.History.Overtakes(r, t.cluster.stage, t.app)
}

// addTargets makes those that only an earlier rollout has.
func (f *Fleet) addTargets(c *cluster, r *rollout.Rollout) {
	if r == nil {
		return
	}
	for _, app := range f.History.Apps(r).Names {
		if c.byApp[app] == nil && f.History.Wants(r, c.Cluster, app) {
			f.assess(c.target(app))
		}
	}
}

// Failures lists the apps that have failed on a cluster with what a rollout has for them.
// Neither a hold, nor a hand edit, nor deleting the Application ends a failure. A resting cluster has none.
func (f *Fleet) Failures(selected *render.Cluster, r *rollout.Rollout) (failures []rollout.Failure) {
	c := f.byKey[selected.NamespacedName]
	for _, t := range c.targets {
		failure := rollout.Failure{App: t.app}
		switch rejected := f.rejects(t, r); {
		case rejected != nil:
			failure.Message = rejected.Message
		case t.live == nil && c.placed[t.app].Failed && f.wasGiven(t, r):
			failure.Message = "it had failed when its Application was deleted"
		case t.Failed && !f.retryDue(t) && (f.hasRollout(t, r) || (t.damaged() && f.wasGiven(t, r))):
			failure.Message, failure.Blames = t.Cause().Message, t.AtFault && t.ours() && !t.damaged()
		default:
			continue
		}
		failures = append(failures, failure)
	}
	return failures
}

// wasGiven reports whether a target was last given what a rollout has for it, whatever has become of its Application.
func (f *Fleet) wasGiven(t *target, r *rollout.Rollout) bool {
	given := t.cluster.placed[t.app].Rollout
	return given != nil && f.History.Same(given, r, t.cluster.Cluster, t.app)
}

// Untouched reports whether a target is ready with a rollout, though Argo CD has not synced it since a time.
func (f *Fleet) Untouched(selected *render.Cluster, app string, r *rollout.Rollout, since time.Time) bool {
	t := f.awake(selected).byApp[app]
	if t == nil || !t.healthy() || !f.hasRollout(t, r) || t.live.CreationTimestamp.After(since) {
		return false
	}
	// The times are whole seconds, by two clocks, so they do not decide alone.
	state := t.live.Status.OperationState
	return state == nil || (state.FinishedAt != nil && !state.FinishedAt.After(since) && !t.live.LastSyncIsCurrent())
}

// Selects reports whether the WorkloadApp goes to a cluster.
func (f *Fleet) Selects(key types.NamespacedName) bool { return f.byKey[key] != nil }

// Installed reports whether a selected cluster is ready with its apps, in whichever version it has them.
func (f *Fleet) Installed(key types.NamespacedName) bool {
	c := f.byKey[key]
	stage := c.stage
	f.addTargets(c, stage.Target)
	return stage.Target != nil && c.Registered() && !c.any(func(t *target) bool {
		return f.wants(t, stage.Target) && (stage.Passed == nil || f.wants(t, stage.Passed)) && !t.healthy()
	})
}

// ReadySince reports whether a selected cluster is ready with its stage's
// rollout, and has with that whatever the rollouts up to some number bring it.
func (f *Fleet) ReadySince(key types.NamespacedName, number int64) bool {
	c, history := f.byKey[key], f.History
	current, needed := c.stage.Target, history.Goal()
	unrecorded := history.Edited() || history.Refused != nil
	if current == nil || (number > history.Newest().Number() && unrecorded) || !f.Observe(c.Cluster, current).Ready {
		return false
	}
	if r := history.Find(number); r != nil && !r.Withdrawn && (number < needed.Number() || len(r.Stages) == 0) {
		needed = r
	}
	return current.Number() >= min(number, needed.Number()) || history.SameOn(current, needed, c.Cluster)
}
