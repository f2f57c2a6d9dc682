package rollout

import (
	"fmt"
	"slices"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/delivery/gate"
	"github.com/argofleet/argofleet/internal/delivery/plan"
)

// Report says, for the WorkloadApp's status, how the stages are doing, and what waits for a person.
// It follows Advance.
func (a *Advancer) Report() (stages []v1alpha1.StageStatus) {
	for _, stage := range a.Stages.shown() {
		status := a.reportStage(stage)
		a.reportClosing(stage)
		a.reportOpening(stage, &status)
		if len(a.Stages) > 1 {
			stages = append(stages, status)
		}
	}
	a.ReportPolicy()
	head, name := a.head(), a.workload.Name
	if head == nil {
		return stages
	}
	pending := a.Last(func(r *Rollout) bool { return a.awaitsApproval(r) != "" && a.supersededBy(r) == nil })
	switch {
	case pending != nil:
		a.plan.Blockf(v1alpha1.ReasonWaitingForApproval,
			"%s waits for approval, since %s; run kubectl argofleet rollout approve %s",
			pending, a.awaitsApproval(pending), name)
	case head.Withdrawn && !a.undoneValuesGone():
		a.plan.Blockf(v1alpha1.ReasonUndone, "%s has been undone, and is still what the spec and its refs ask for; "+
			"push a fix, or run kubectl argofleet rollout retry %s%s", head, name, a.whyUndoneByItself())
	}
	if head.Uncompared != "" {
		a.plan.Warn("", "", plan.Causef(v1alpha1.ReasonComparisonFailed,
			"%s was taken as a change to each app that Argo CD could not render then: %s", head, head.Uncompared))
	}
	return stages
}

// whyUndoneByItself ends a message with the failure behind the last Undo, if that was automatic.
func (h *History) whyUndoneByItself() string {
	for _, r := range slices.Backward(h.All) {
		if message, stage := h.undoneBecause(r); r.Withdrawn && !r.Settled && stage != "" {
			return fmt.Sprintf("; rollout %d was %s", r.Number(), message)
		}
	}
	return ""
}

// reportStage calls a stage Proven only if it has passed its target, and that is where the fleet is heading.
func (a *Advancer) reportStage(stage *Stage) v1alpha1.StageStatus {
	r, state := stage.Target, &stage.state
	status := v1alpha1.StageStatus{
		Name: stage.Name, Rollout: r.Number(), Clusters: int32(len(stage.Clusters)), Ready: state.facts.Ready,
	}
	switch {
	case len(stage.Clusters) == 0:
		status.Phase = v1alpha1.StageEmpty
	case state.halted():
		status.Phase = v1alpha1.StageHalted
	case r == nil || stage.Blocked != nil:
		status.Phase, status.Ready = v1alpha1.StageWaiting, a.readyWithGoal(stage)
	case !r.Passed(stage) && !r.Stages[stage.Name].SoakStart.IsZero():
		status.Phase = v1alpha1.StageSoaking
		end, _ := gate.SoakEnd(&state.facts)
		status.SoakUntil = timeOf(end)
	case !r.Passed(stage) || state.arriving > 0 || (!state.healthy() && a.unseen(stage)):
		status.Phase = v1alpha1.StageProgressing
	case stage.Behind != nil:
		status.Phase, status.Ready = v1alpha1.StageWaiting, a.readyWithGoal(stage)
	default:
		status.Phase = v1alpha1.StageProven
	}
	return status
}

// unseen is true of a stage that has its target by an Undo or a Promote, and so has not been
// seen ready with it this time.
func (a *Advancer) unseen(stage *Stage) bool {
	return a.Returning(stage) || stage.Target.promotedIn(stage)
}

func (a *Advancer) readyWithGoal(stage *Stage) (count int32) {
	goal := a.Goal()
	for _, cluster := range stage.Clusters {
		if goal != nil && !cluster.Unreachable && a.Fleet.Ready(cluster, goal) {
			count++
		}
	}
	return count
}

// Summary names the newest rollout. It follows Close.
func (h *History) Summary() *v1alpha1.RolloutSummary {
	r := h.Newest()
	if r == nil {
		return nil
	}
	return &v1alpha1.RolloutSummary{Name: r.Name, Number: r.Number(), Phase: r.Phase, Revision: r.Brief}
}
