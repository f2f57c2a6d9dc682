package converge

import (
	"slices"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery/plan"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/delivery/rollout"
)

// noticeRollback looks at an Application whose hold has just ended. If a person has synced it back
// to an earlier rollout, that becomes what it has: auto-sync would otherwise bring the bad version again.
func (f *Fleet) noticeRollback(t *target) {
	state := t.live.Status.OperationState
	if t.held || t.live.Automated() || state == nil || state.SyncResult == nil ||
		!state.Operation.ByPerson() || state.Operation.Sync.DryRun {
		return
	}
	if before := t.live.Annotations[v1alpha1.AnnotationBeforeHold]; before != "" && before == t.live.SyncEnded() {
		return
	}
	placement := t.cluster.placed[t.app]
	from := f.desiredAtRevisions(t, placement.Rollout)
	if from.App == nil || from.App.Spec.SyncPolicy == nil || from.App.Spec.SyncPolicy.Automated == nil {
		return
	}
	sources, revisions := state.SyncResult.All()
	exactly := func(d *rollout.Desired) bool {
		spec := d.Spec()
		return atRevisions(d, revisions) && argocd.SameButForRevisions(sources, spec.AllSources())
	}
	if exactly(&from) {
		return
	}
	back := f.earlier(t, placement.Rollout, exactly)
	// A sync to another revision keeps the sources that the Application has now.
	if back == nil && !atRevisions(&from, revisions) {
		back = f.earlier(t, placement.Rollout, func(d *rollout.Desired) bool { return atRevisions(d, revisions) })
	}
	if back != nil {
		from := max(placement.RolledBackFrom, placement.Rollout.Number())
		t.cluster.placed[t.app] = rollout.Placement{Rollout: back, Label: back.Number(), RolledBackFrom: from}
	}
}

// desiredAtRevisions is what a rollout has for a target, at its revisions even if it follows refs.
func (f *Fleet) desiredAtRevisions(t *target, r *rollout.Rollout) rollout.Desired {
	d := f.desired(t, r)
	d.Follows = false
	return d
}

// earlier returns the newest rollout before one that has a target in some way.
func (f *Fleet) earlier(t *target, limit *rollout.Rollout, holds func(*rollout.Desired) bool) *rollout.Rollout {
	return f.History.Last(func(r *rollout.Rollout) bool {
		d := f.desiredAtRevisions(t, r)
		return r.Number() < limit.Number() && d.Usable() && holds(&d)
	})
}

// atRevisions reports whether a sync's revisions are a rollout's, or later ones that changed nothing.
func atRevisions(d *rollout.Desired, revisions []string) bool {
	spec := d.Spec()
	sources := spec.AllSources()
	if len(sources) != len(revisions) {
		return false
	}
	for i, revision := range revisions {
		if revision != sources[i].TargetRevision && !d.Rollout.StandsFor(d.App.Refs[i], revision) {
			return false
		}
	}
	return true
}

// rejects returns why a target that was rolled back by hand does not take a rollout, if it does not.
// Other values for the same entry and revisions are no fix, unless it was values that the person took back.
func (f *Fleet) rejects(t *target, r *rollout.Rollout) *plan.Cause {
	placement := t.cluster.placed[t.app]
	if placement.RolledBackFrom == 0 {
		return nil
	}
	if _, retried := f.History.Retry(t.cluster.stage); retried {
		return nil
	}
	bad := f.desiredAtRevisions(t, f.History.Find(placement.RolledBackFrom))
	next, good := f.desiredAtRevisions(t, r), f.desiredAtRevisions(t, placement.Rollout)
	likeBad := func(d *rollout.Desired) bool {
		return d.App.SameEntry(bad.App) && slices.Equal(d.Revisions, bad.Revisions)
	}
	if bad.App == nil || (!next.SameButForSecrets(&bad) && (!likeBad(&next) || likeBad(&good))) || next.Same(&good) {
		return nil
	}
	return plan.Causef(v1alpha1.ReasonRolledBack,
		"someone synced it back from %s to %s, where it stays until a newer rollout changes it; "+
			"rollout retry ends that", bad.Rollout, placement.Rollout)
}

// RolledBack reports whether an Application, which may be nil, stays where a person has put it.
func (f *Fleet) RolledBack(live *argocd.Application) bool {
	if live == nil {
		return false
	}
	c := f.byKey[render.ClusterKey(live)]
	return c != nil && c.placed[live.Labels[v1alpha1.LabelApp]].RolledBackFrom != 0
}
