package fleet

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
)

// Rollout is what a WorkloadRollout makes public, without its apps and clusters.
type Rollout struct {
	Name      string                      `json:"name"`
	Number    int64                       `json:"number"`
	Cause     v1alpha1.RolloutCause       `json:"cause"`
	BasedOn   int64                       `json:"basedOn,omitempty"`
	Pinned    bool                        `json:"pinned,omitempty"`
	Revisions []v1alpha1.ResolvedRevision `json:"revisions,omitempty"`

	v1alpha1.WorkloadRolloutStatus `json:",inline"`

	// apps is absent when the record is too large to hold them.
	apps []v1alpha1.App
}

// History is a WorkloadApp, and the rollouts that are kept of it.
type History struct {
	Workload *v1alpha1.WorkloadApp
	// Rollouts are oldest first.
	Rollouts []*Rollout
}

// ReadHistory reads the rollouts after the WorkloadApp was, so it has every one that the status speaks of.
func ReadHistory(ctx context.Context, from client.Reader, workload *v1alpha1.WorkloadApp) (*History, error) {
	records, err := listRecords(ctx, from, workload)
	if err != nil {
		return nil, err
	}
	return NewHistory(workload, records), nil
}

func listRecords(
	ctx context.Context, from client.Reader, workload *v1alpha1.WorkloadApp,
) ([]v1alpha1.WorkloadRollout, error) {
	var records v1alpha1.WorkloadRolloutList
	its := client.MatchingLabels{v1alpha1.LabelWorkload: workload.Name}
	if err := from.List(ctx, &records, client.InNamespace(workload.Namespace), its); err != nil {
		return nil, fmt.Errorf("listing the rollouts of WorkloadApp %s: %w", workload.Name, err)
	}
	return records.Items, nil
}

// NewHistory takes records in any order.
func NewHistory(workload *v1alpha1.WorkloadApp, records []v1alpha1.WorkloadRollout) *History {
	history := &History{Workload: workload, Rollouts: []*Rollout{}}
	for _, record := range records {
		rollout := &Rollout{
			Name: record.Name, Number: record.Spec.Number, Cause: record.Spec.Cause, BasedOn: record.Spec.BasedOn,
			Pinned: record.Spec.Pinned, Revisions: record.Spec.Revisions, apps: record.Spec.Apps,
			WorkloadRolloutStatus: record.Status,
		}
		rollout.RecordedAt = cmp.Or(rollout.RecordedAt, &record.CreationTimestamp)
		history.Rollouts = append(history.Rollouts, rollout)
	}
	slices.SortStableFunc(history.Rollouts, func(a, b *Rollout) int { return cmp.Compare(a.Number, b.Number) })
	return history
}

// Newest returns the newest rollout that is in one of the phases, or given none, in any. It may be nil.
func (h *History) Newest(phases ...v1alpha1.RolloutPhase) *Rollout {
	return h.Last(func(rollout *Rollout) bool { return len(phases) == 0 || slices.Contains(phases, rollout.Phase) })
}

// Asked returns the rollout that the spec and its refs ask for. Only changes to clusters after an Undo follow it.
func (h *History) Asked() *Rollout {
	return h.Last(func(rollout *Rollout) bool { return rollout.BasedOn == 0 })
}

// Numbered returns nil for a rollout that is not kept.
func (h *History) Numbered(number int64) *Rollout {
	return h.Last(func(rollout *Rollout) bool { return rollout.Number == number })
}

// Last returns the newest rollout that passes a test, or nil.
func (h *History) Last(test func(*Rollout) bool) *Rollout {
	for _, rollout := range slices.Backward(h.Rollouts) {
		if test(rollout) {
			return rollout
		}
	}
	return nil
}

// Where returns the rollouts that pass a test, oldest first.
func (h *History) Where(test func(*Rollout) bool) []*Rollout {
	return slices.DeleteFunc(slices.Clone(h.Rollouts), func(rollout *Rollout) bool { return !test(rollout) })
}

// String names it as the operator's messages do.
func (r *Rollout) String() string {
	if r.Revision == "" {
		return fmt.Sprintf("rollout %d", r.Number)
	}
	return fmt.Sprintf("rollout %d (%s)", r.Number, r.Revision)
}

// Describe is a sentence on its phase, and the cause of that.
func (r *Rollout) Describe() string {
	switch phase := strings.ToLower(cmp.Or(string(r.Phase), "just recorded")); {
	case r.Message == "":
		return fmt.Sprintf("%s is %s", r, phase)
	case strings.HasPrefix(r.Message, phase):
		return fmt.Sprintf("%s is %s", r, r.Message)
	default:
		return fmt.Sprintf("%s is %s: %s", r, phase, r.Message)
	}
}

// Undone reports whether an Undo has withdrawn it.
func (r *Rollout) Undone() bool { return r.Phase == v1alpha1.RolloutUndone }

// InFlight is true until it is complete, superseded or undone. That includes one with no status yet.
func (r *Rollout) InFlight() bool {
	return r.Phase != v1alpha1.RolloutComplete && r.Phase != v1alpha1.RolloutSuperseded && !r.Undone()
}

// TakenBack reports whether the rollout that superseded it has reverted its change.
func (r *Rollout) TakenBack() bool {
	return r.Phase == v1alpha1.RolloutSuperseded && strings.HasPrefix(r.Message, "taken back by")
}

// Followed is true of a commit that Applications took from their refs themselves, which no Undo can take back.
func (r *Rollout) Followed() bool { return r.Cause == v1alpha1.CauseSourceChange && !r.Pinned }

// Stage returns its report on one stage, which is blank if it has none.
func (r *Rollout) Stage(name string) v1alpha1.RolloutStageStatus {
	for _, stage := range r.Stages {
		if stage.Name == name {
			return stage
		}
	}
	return v1alpha1.RolloutStageStatus{}
}

// HasChangedClusters reports whether a stage has begun it, and it made a difference there.
func (r *Rollout) HasChangedClusters() bool {
	return slices.ContainsFunc(r.Stages, func(stage v1alpha1.RolloutStageStatus) bool {
		return HasBegun(stage) && stage.Changed > 0
	})
}

// HasBegun reports whether a stage has taken a rollout, or is taking it.
func HasBegun(stage v1alpha1.RolloutStageStatus) bool {
	running := []v1alpha1.RolloutStagePhase{
		v1alpha1.RolloutStageProgressing, v1alpha1.RolloutStageSoaking, v1alpha1.RolloutStageHalted,
	}
	return stage.StartedAt != nil || HasPassed(stage) || slices.Contains(running, stage.Phase)
}

// HasPassed reports whether a stage has passed a rollout.
func HasPassed(stage v1alpha1.RolloutStageStatus) bool {
	return stage.PassedAt != nil || stage.Phase == v1alpha1.RolloutStagePassed
}
