package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/delivery/gate"
	"github.com/argofleet/argofleet/internal/delivery/plan"
	"github.com/argofleet/argofleet/internal/kube/names"
)

// Transition is something that has happened to a rollout. Events and metrics are made from these.
type Transition struct {
	Event, Message string
	Warning        bool
	// The rest is set for a change of phase, and for a wait for an approval or a window.
	// Rollout is the one that it is about, and Stage where, if in any one.
	Rollout *Rollout
	Stage   string
	// Cause is the message without the name of the rollout.
	Cause string
	// Repeated is true if the same has happened to it before, since it was recorded or retried.
	Repeated bool
	// Took is the time since it was recorded. It is set when one that changes something first completes.
	Took time.Duration
}

// phaseEvents holds the phases that are worth an event.
var phaseEvents = map[v1alpha1.RolloutPhase]string{
	v1alpha1.RolloutPending:    v1alpha1.EventRolloutPending,
	v1alpha1.RolloutHalted:     v1alpha1.EventRolloutHalted,
	v1alpha1.RolloutComplete:   v1alpha1.EventRolloutComplete,
	v1alpha1.RolloutSuperseded: v1alpha1.EventRolloutSuperseded,
	v1alpha1.RolloutUndone:     v1alpha1.EventRolloutUndone,
}

func (h *History) announce(event, format string, args ...any) {
	h.Transitions = append(h.Transitions, Transition{Event: event, Message: fmt.Sprintf(format, args...)})
}

// supersededBy returns the rollout that has taken another's place for good, if there is one.
func (h *History) supersededBy(r *Rollout) *Rollout {
	next := first(h.All, func(later *Rollout) bool {
		return later.Number() > r.Number() && (len(later.Stages) > 0 || h.admitted(later))
	})
	atWork := func(stage *Stage) bool { return stage.Target == r && !r.Passed(stage) }
	switch {
	case r.Completed || r.Withdrawn:
		return nil
	case h.takenBackBy(r) != nil && !r.Promoted:
		return h.takenBackBy(r)
	case r.Number() < h.oldestUsable() && next != nil, h.overtaken(r) && !slices.ContainsFunc(h.Stages, atWork):
		return cmp.Or(next, h.Newest())
	case h.approvable(r):
		return nil
	case len(r.Stages) == 0 && next != nil && !next.Withdrawn && !r.Promoted && len(r.PromotedIn) == 0:
		return next
	default:
		return nil
	}
}

// Halt is a sentence on the first stage that has failed with its target. It is empty if none has.
func (h *History) Halt() string {
	stage := first(h.Stages, func(stage *Stage) bool { return stage.state.halted() })
	if stage == nil {
		return ""
	}
	return fmt.Sprintf("%s is halted%s", stage.Target, h.inStage(stage.Name))
}

// haltedIn returns the first stage that has failed with a rollout, or nil.
func (h *History) haltedIn(r *Rollout) *Stage {
	return first(h.Stages, func(stage *Stage) bool { return stage.Target == r && stage.state.halted() })
}

// phaseOf derives a rollout's phase and its message. Nothing is decided by it.
func (a *Advancer) phaseOf(r *Rollout) (v1alpha1.RolloutPhase, string) {
	halted := a.haltedIn(r)
	// A promoted rollout passes at once, and then still has to arrive.
	busy := first(a.Stages, func(stage *Stage) bool {
		arriving := r.Phase != v1alpha1.RolloutComplete && r.promotedIn(stage) && len(stage.Clusters) > 0
		return stage.Target == r && stage.Blocked == nil && (!r.Passed(stage) || (arriving && !stage.state.healthy()))
	})
	switch by := a.supersededBy(r); {
	case r.Withdrawn:
		message, _ := a.undoneBecause(r)
		return v1alpha1.RolloutUndone, message
	case halted != nil && halted.state.notUndone != "":
		return v1alpha1.RolloutHalted, fmt.Sprintf("halted%s: %s; it is not undone, since %s",
			a.inStage(halted.Name), names.Shorten(halted.state.failure(), plan.MaxMessage*3/4), halted.state.notUndone)
	case halted != nil:
		return v1alpha1.RolloutHalted, fmt.Sprintf("halted%s: %s", a.inStage(halted.Name), halted.state.failure())
	case by != nil && slices.Contains(by.TakesBack, r.Number()):
		return v1alpha1.RolloutSuperseded, "taken back by " + by.String()
	case by != nil:
		return v1alpha1.RolloutSuperseded, "superseded by " + by.String()
	case a.awaitsApproval(r) != "":
		return v1alpha1.RolloutPending, "waiting for approval, since " + a.awaitsApproval(r)
	case busy != nil:
		return v1alpha1.RolloutProgressing, a.progressOf(busy)
	case r.Completed:
		return v1alpha1.RolloutComplete, "every stage has passed it"
	default:
		next := first(a.Stages, func(stage *Stage) bool { return !r.Passed(stage) })
		return v1alpha1.RolloutWaiting, cmp.Or(a.whyNotBegun(next, r), "waiting for a newer change to be recorded")
	}
}

// progressOf says what a stage that has begun a rollout waits for.
func (a *Advancer) progressOf(stage *Stage) string {
	message := gate.Health{}.Evaluate(&stage.state.facts).Message
	if unpassed := firstUnpassed(stage.state.results); unpassed != nil {
		message = unpassed.Message
	}
	if len(a.Stages) == 1 {
		return message
	}
	return "stage " + stage.Name + ": " + message
}

// updatePhase notes a rollout's phase, announces it if it is new, and returns the status that tells of it.
func (a *Advancer) updatePhase(r *Rollout) v1alpha1.WorkloadRolloutStatus {
	phase, message := a.phaseOf(r)
	// One that a migration found complete has announced nothing, and must not seem to complete later.
	if r.Phase == v1alpha1.RolloutComplete && phase != r.Phase && r.Completed {
		r.noteAnnounced(v1alpha1.EventRolloutComplete, "")
	}
	if event := phaseEvents[phase]; event != "" && phase != r.Phase {
		a.announcePhase(r, event, message)
	}
	r.Phase = phase
	status := v1alpha1.WorkloadRolloutStatus{
		Phase: phase, Message: names.Shorten(message, plan.MaxMessage), RecordedAt: timeOf(r.RecordedAt),
		Revision: r.Brief, Subject: r.Subject, LaterRevisions: r.Later,
		Decisions: r.Decisions[max(len(r.Decisions)-maxDecisions, 0):],
	}
	for _, stage := range a.Stages.shown() {
		// One that was added later has nothing to say about it.
		if !r.Completed || r.Begun(stage) {
			status.Stages = append(status.Stages, a.stageStatusOf(r, stage))
		}
	}
	return status
}

// announcePhase adds all that metrics and notifications need to know of a new phase.
func (a *Advancer) announcePhase(r *Rollout, event, message string) {
	transition := Transition{Event: event, Message: r.String() + ": " + message, Rollout: r, Cause: message}
	kind := event
	switch event {
	case v1alpha1.EventRolloutHalted:
		stage := a.haltedIn(r)
		transition.Stage, transition.Warning = stage.Name, true
		// A halt for want of data must not make a later, real failure old news.
		if !stage.state.broken() && !stage.state.blamed() {
			kind = stage.state.failed.Reason
		}
	case v1alpha1.EventRolloutUndone:
		_, transition.Stage = a.undoneBecause(r)
		transition.Warning = transition.Stage != ""
	}
	transition.Repeated = r.hasAnnounced(kind, transition.Stage)
	r.noteAnnounced(kind, transition.Stage)
	if event == v1alpha1.EventRolloutComplete && !transition.Repeated && !r.Quiet {
		transition.Took = a.plan.Now.Sub(r.RecordedAt)
	}
	a.Transitions = append(a.Transitions, transition)
}

// stageStatusOf reports on one rollout in one stage. Where it still waits, it counts the clusters that it would change.
func (a *Advancer) stageStatusOf(r *Rollout, stage *Stage) v1alpha1.RolloutStageStatus {
	progress := cmp.Or(r.Stages[stage.Name], &StageProgress{})
	status := v1alpha1.RolloutStageStatus{
		Name: stage.Name, StartedAt: timeOf(progress.StartedAt), PassedAt: timeOf(progress.PassedAt),
		Changed: progress.Changed, ChangedClusters: progress.ChangedClusters, Checks: checksOf(r, stage, progress),
	}
	if !progress.PassedAt.IsZero() {
		status.Gates = gatesPassed(progress)
	} else if stage.Target == r {
		status.Gates = gatesOf(stage.state.results)
	}
	switch {
	case r.Withdrawn:
		status.Phase = v1alpha1.RolloutStageUndone
	case stage.Target == r && stage.state.halted():
		status.Phase = v1alpha1.RolloutStageHalted
	case r.Passed(stage):
		status.Phase = v1alpha1.RolloutStagePassed
	case r.Phase == v1alpha1.RolloutSuperseded || a.overtakenIn(stage, r):
		status.Phase = v1alpha1.RolloutStageSuperseded
	case stage.Target != r:
		status.Phase, status.Gates = v1alpha1.RolloutStageWaiting, gatesOf(a.askOpening(stage, r))
		status.Changed, status.ChangedClusters = a.summarise(a.changesIn(stage, r))
	case progress.SoakStart.IsZero():
		status.Phase = v1alpha1.RolloutStageProgressing
	default:
		status.Phase = v1alpha1.RolloutStageSoaking
	}
	return status
}

func timeOf(at time.Time) *metav1.Time {
	if at.IsZero() {
		return nil
	}
	return &metav1.Time{Time: at}
}
