package rollout

import (
	"slices"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/delivery/gate"
	"github.com/argofleet/argofleet/internal/delivery/plan"
	"github.com/argofleet/argofleet/internal/delivery/render"
)

// This file gathers the facts on a rollout that stands before a stage, and asks the opening gates.

// askOpening asks whether a stage may have a rollout.
func (a *Advancer) askOpening(stage *Stage, r *Rollout) []gateResult {
	return ask(gate.Opening, a.openingFacts(stage, r))
}

func (a *Advancer) openingFacts(stage *Stage, r *Rollout) *gate.Facts {
	facts := &gate.Facts{
		Stage: &stage.Stage, Now: a.plan.Now, Approved: a.approved(stage, r), Unchanged: a.writesNothing(stage, r),
	}
	for _, earlier := range a.Stages.before(stage) {
		facts.Earlier = append(facts.Earlier, gate.Earlier{
			Name: earlier.Name, Passed: r.Passed(earlier), Empty: earlier.missing(),
			Failing: a.failsIn(earlier, stage, r),
		})
	}
	return facts
}

// approved lets an approval stand for a later rollout that is no different for the stage, until the stage
// has gone on to another. To return to what it once ran is a change like any other.
func (h *History) approved(stage *Stage, r *Rollout) bool {
	begun := h.lastBegun(stage).Number()
	return slices.ContainsFunc(h.All, func(earlier *Rollout) bool {
		if !slices.Contains(earlier.ApprovedIn, stage.Name) {
			return false
		}
		stands := earlier.Number() >= begun && !earlier.Withdrawn && !h.overtakenIn(stage, earlier)
		// With its clusters away, as after a typo in a selector, any two rollouts would look the same.
		canTell := earlier.Number() < r.Number() && len(stage.Clusters) > 0
		return earlier == r || (stands && canTell && h.SameOn(earlier, r, stage.Clusters...))
	})
}

// writesNothing is true of a rollout that gives a stage just what it last passed, or after a loss of
// records what all clusters run. An app that holds a Secret gets each commit, so that counts as a change here.
func (a *Advancer) writesNothing(stage *Stage, r *Rollout) bool {
	return len(a.changesIn(stage, r)) == 0 || (len(r.Lost) > 0 && a.allHave(a.Stages.clusters(), r))
}

// askOpeningAgain asks about a stage's target. A gate that goes by cluster is passed once no cluster waits for it.
func (a *Advancer) askOpeningAgain(stage *Stage) []gateResult {
	results := a.askOpening(stage, stage.Target)
	for i, one := range results {
		if one.PerCluster && (stage.state.lacking == 0 || stage.state.healthy()) {
			results[i].Result = gate.Result{State: v1alpha1.GatePassed, Message: "no cluster waits for it"}
		}
	}
	return results
}

// block finds what keeps a stage's target from the clusters that lack it. That holds for
// one that lags behind a stage that has passed, too.
func (a *Advancer) block(stage *Stage) {
	r := stage.Target
	if r.promotedIn(stage) || a.Returning(stage) || (r.Passed(stage) && stage.state.lacking == 0) {
		return
	}
	if by := a.takenBackBy(r); by != nil {
		stage.Blocked = plan.Causef(v1alpha1.ReasonWaitingForStage, "%s goes no further; waiting for %s", r, by)
		return
	}
	facts := a.openingFacts(stage, r)
	for _, one := range ask(gate.Opening, facts) {
		// A stage that was added in front of one that has passed blocks nothing.
		stops := one.State == v1alpha1.GateFailed || (one.State == v1alpha1.GateWaiting && !r.Passed(stage))
		if stops && !one.PerCluster {
			stage.Blocked = &plan.Cause{Reason: v1alpha1.ReasonWaitingForStage, Message: one.Message}
			return
		}
	}
	// What is no change to the stage is one to a cluster that has lagged behind it.
	facts.Unchanged = false
	for _, one := range ask(gate.Opening, facts) {
		if one.PerCluster && one.State != v1alpha1.GatePassed && stage.state.lacking > 0 {
			stage.Paused = &plan.Cause{Reason: v1alpha1.ReasonWaitingForStage, Message: one.Message}
			a.plan.RecheckAt(one.Until)
			if a.anyWaits(stage) {
				stage.state.paused = &one
			}
			return
		}
	}
}

// anyWaits reports whether some cluster that could get a stage's target would be kept from it by a pause.
func (a *Advancer) anyWaits(stage *Stage) bool {
	return slices.ContainsFunc(stage.Clusters, func(cluster *render.Cluster) bool {
		isNew := len(a.Placed(cluster)) == 0 && stage.Passed == stage.Target
		return !cluster.OutOfReach() && !isNew && !a.Midway(stage, cluster) &&
			!a.Fleet.Observe(cluster, stage.Target).Has
	})
}

// recheckOpening asks for a pass at each time that the opening gates name, while they keep the goal from a stage.
// Nothing else would bring one, since nothing in the cluster changes then.
func (a *Advancer) recheckOpening(stage *Stage) {
	if goal := a.Goal(); goal != nil && goal != stage.Target {
		for _, one := range a.askOpening(stage, goal) {
			a.plan.RecheckAt(one.Until)
		}
	}
}

// failsIn reports whether an earlier stage has failed with a rollout. Once that stage has
// passed it, only the apps that it changes in the later one count: others may be scaled meanwhile.
func (a *Advancer) failsIn(earlier, later *Stage, r *Rollout) bool {
	progress := r.Stages[earlier.Name]
	if progress == nil {
		return false
	}
	counts := func(app string) bool {
		isIt := func(changed target) bool { return changed.app == app }
		return !slices.Contains(progress.Excused, app) &&
			(!r.Passed(earlier) || slices.ContainsFunc(a.changesIn(later, r), isIt))
	}
	_, clusters := a.failedApps(earlier, r, counts)
	return slices.ContainsFunc(progress.Failed, counts) || clusters > earlier.MaxUnavailable || r.checksFail(earlier)
}
