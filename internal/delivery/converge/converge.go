package converge

import (
	"cmp"

	"k8s.io/apimachinery/pkg/types"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery/plan"
	"github.com/argofleet/argofleet/internal/delivery/prune"
	"github.com/argofleet/argofleet/internal/delivery/rollout"
)

// notCompared is reported for an Application that this pass writes, since its status is about the spec before.
var notCompared = &plan.Cause{Reason: v1alpha1.ReasonProgressing, Message: argocd.NotComparedMessage}

// Converge decides, for each target, whether it takes its stage's rollout, is restored, stays as it is, or goes.
func (f *Fleet) Converge() {
	f.goal = f.History.Goal()
	f.wakeUnless(func(c *cluster) bool { return c.settled.target == c.stage.Target && c.settled.goal == f.goal })
	for _, c := range f.clusters {
		if c.rests {
			continue
		}
		// A stage's rollout may have apps that the spec no longer does.
		f.addTargets(c, c.stage.Target)
		f.addTargets(c, f.goal)
		for _, t := range c.targets {
			f.notePlacement(t)
		}
		f.timeOrphans(c)
	}
	f.blockClusters()
	f.giveTurns()
	for _, c := range f.clusters {
		f.convergeCluster(c)
	}
	f.pruner.Remove()
	f.forgetRemoved()
	f.report()
	f.Holds.WarnOfIdle()
}

func (f *Fleet) convergeCluster(c *cluster) {
	if c.rests {
		f.repeat(c)
		return
	}
	ready, updates := f.Summary.Ready, len(f.Plan.Update)
	for _, t := range c.targets {
		f.converge(t)
	}
	if f.Settles && !f.History.Revised() && len(f.Plan.Update) == updates {
		f.settle(c, f.Summary.Ready-ready)
	}
}

// notePlacement keeps what the history knows of a target in step with its Application.
func (f *Fleet) notePlacement(t *target) {
	if !t.ours() || t.live.DeletionTimestamp != nil || !t.cluster.Registered() {
		return
	}
	placement, current, label := t.cluster.placed[t.app], t.cluster.stage.Target, t.live.Rollout()
	if _, retried := f.History.Retry(t.cluster.stage); retried {
		placement.RolledBackFrom = 0
	}
	switch labelled := f.History.Find(label); {
	// The Application itself is the best evidence, then the note, then the Application's label.
	case f.hasRollout(t, current):
		placement = rollout.Placement{Rollout: current, Label: placement.Label, Installing: placement.Installing}
	case placement.RolledBackFrom != 0 || f.hasRollout(t, placement.Rollout):
	case f.hasRollout(t, labelled) && !t.damaged():
		// The write that was noted has not happened, or the note is lost.
		placement.Rollout = labelled
	case placement.Rollout == nil && labelled == nil:
		// It runs a rollout that is lost, so nothing older than that may reach it.
		placement.Until = label
	}
	if placement.RolledBackFrom == 0 {
		placement.Label = cmp.Or(label, placement.Label, placement.Rollout.Number())
	}
	placement.Proving, placement.Failed, placement.NeedsSync = t.Proving(), t.Failed, t.NeedsSync(t.live)
	placement.Installing = placement.Installing && placement.Rollout != current
	t.cluster.placed[t.app] = placement
}

// timeOrphans tells the pruner which of a cluster's orphans its stage still has, and which another app still needs.
func (f *Fleet) timeOrphans(c *cluster) {
	r := c.stage.Target
	for _, t := range c.targets {
		if t.orphan != nil {
			t.orphan.Early = t.live.DeletionTimestamp == nil && (r == nil || f.wants(t, r) || f.keeps(t, r) != nil)
		}
	}
	for _, t := range c.targets {
		if t.live == nil || (t.orphan != nil && !t.orphan.Early) || (t.healthy() && f.hasRollout(t, r)) {
			continue
		}
		for _, app := range prune.NeededBy(t.live) {
			if needed := c.byApp[app]; needed != nil && needed.orphan != nil {
				needed.orphan.NeededBy = t.app
			}
		}
	}
}

// converge makes the one choice for a target. The first case that holds wins, so a removal and a hold come before
// all else, and a change of content last.
func (f *Fleet) converge(t *target) {
	c := t.cluster
	d := f.desired(t, c.stage.Target)
	_, placed := c.placed[t.app]
	switch {
	case t.orphan != nil && !t.orphan.Early:
		f.awaitRemoval(t)
	case t.live == nil && !placed && !d.Wanted():
		// Only a rollout that has not reached its stage has it.
		f.reportBehind(t)
	case t.held:
		// An Application that has not been adopted yet is someone else's, even under a hold.
		if !t.adopting {
			f.Plan.StopAutoSync(t.live)
		}
		f.notePolicy(t)
		f.reportHeld(t)
	case !c.Registered():
		f.notePolicy(t)
	case t.live != nil && t.live.DeletionTimestamp != nil:
		f.Plan.AwaitDeletion(t.live, t.held)
		f.reportHealth(t)
	case t.live != nil && !t.adopting && c.RebuiltSince(t.live):
		// Argo CD would sync them all at once, and their green status is that of the cluster before.
		f.Plan.Orphan = append(f.Plan.Orphan, t.live)
		f.block(t, plan.Causef(v1alpha1.ReasonProgressing,
			"the cluster was rebuilt, so its apps are installed in order again"))
	case !d.Wanted():
		f.keepUnwanted(t)
	case f.has(t, &d) && f.problem(t, &d) == nil:
		f.reportCurrent(t, f.maintain(t, &d))
	case f.lacks(t):
		f.install(t)
	default:
		f.change(t, &d)
	}
}

// install gives a new cluster what its stage has passed. That needs no turn, and no gate but the order of apps.
func (f *Fleet) install(t *target) {
	if awaited := f.awaitsInstall(t); awaited != nil {
		f.block(t, awaited)
		return
	}
	passed := f.desired(t, t.cluster.stage.Passed)
	f.write(t, &passed)
	placement := t.cluster.placed[t.app]
	placement.Installing = passed.Rollout != t.cluster.stage.Target
	t.cluster.placed[t.app] = placement
	f.block(t, notCompared)
}

// change gives a target its stage's rollout, unless something blocks that. It then keeps what it has.
func (f *Fleet) change(t *target, d *rollout.Desired) {
	c := t.cluster
	blocker := cmp.Or(f.blocker(t, d), c.turn)
	// What a target has been given is restored at once, whatever has blocked its stage since.
	given := c.placed[t.app].RolledBackFrom == 0 && f.wasGiven(t, d.Rollout)
	restored := given && t.damaged() && f.tryRestore(t)
	switch {
	case restored:
		blocker = notCompared
	case blocker == nil:
		f.write(t, d)
		blocker = notCompared
	default:
		f.keep(t)
		if t.Failed && blocker.Reason != v1alpha1.ReasonRolledBack {
			f.reportHealth(t)
		}
	}
	f.block(t, blocker)
}

// keep leaves a target with the rollout that it has.
func (f *Fleet) keep(t *target) {
	restored := t.damaged() && f.tryRestore(t)
	if !restored && t.ours() {
		f.maintain(t, nil)
	}
}

// keepUnwanted looks after a target that its stage's rollout lacks, and that is not to be removed yet.
func (f *Fleet) keepUnwanted(t *target) {
	c, r := t.cluster, t.cluster.stage.Target
	staying := r == nil || f.wants(t, f.inForce) || f.keeps(t, r) != nil
	if t.live == nil && !staying && cmp.Or(f.clusterWaits(c), c.turn) == nil {
		delete(c.placed, t.app)
		return
	}
	f.keep(t)
	if t.ours() && !t.healthy() {
		f.reportHealth(t)
	}
	f.reportBehind(t)
}

// awaitRemoval tells the pruner what an orphan waits for. Until it goes, a hand edit to it is still undone.
func (f *Fleet) awaitRemoval(t *target) {
	c := t.cluster
	if c.stage.Target == nil {
		return // It is being deleted already.
	}
	t.orphan.Waits = cmp.Or(f.clusterWaits(c), c.turn)
	stays := t.orphan.Waits != nil || t.orphan.Braked
	if stays && !t.held && c.Registered() && t.live.DeletionTimestamp == nil && t.damaged() {
		f.tryRestore(t)
	}
}

// forgetRemoved keeps the placements of a cluster that is only away, or whose removal has not been approved.
func (f *Fleet) forgetRemoved() {
	kept := make([]types.NamespacedName, 0, len(f.clusters))
	for _, c := range f.clusters {
		kept = append(kept, c.NamespacedName)
		for _, t := range c.targets {
			if t.orphan != nil && t.orphan.Removed {
				delete(c.placed, t.app)
			}
		}
	}
	for _, o := range f.pruner.Orphans {
		if (o.Stranded || o.Braked) && !o.Selected {
			kept = append(kept, o.Key)
		}
	}
	f.History.KeepPlacements(kept)
}
