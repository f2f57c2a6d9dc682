package rollout

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/delivery/check"
)

// Record is a WorkloadRollout as it is stored, with its content in its spec. It is read-only.
type Record struct {
	Name string
	Spec *v1alpha1.WorkloadRolloutSpec
	// Progress is the value of AnnotationProgress.
	Progress string
	Status   v1alpha1.WorkloadRolloutStatus
}

// Rollout is a record during one pass.
type Rollout struct {
	Name string
	Spec *v1alpha1.WorkloadRolloutSpec
	Progress

	// stored is nil for one that this pass has made.
	stored  *Record
	content *content
	// Decided is true in the pass in which a decision acts on it, and retried if that is a Retry.
	Decided, retried bool
	// imported is true in the first pass after a migration made it. What that pass finds out is not new.
	imported bool
}

// Progress is how far a rollout has got. It is stored as JSON, so its fields are a format.
type Progress struct {
	RecordedAt time.Time `json:"recordedAt,omitzero"`
	// Phase is the one that was last announced.
	Phase v1alpha1.RolloutPhase `json:"phase,omitempty"`
	// Announced holds each phase and wait that has been, with its stage, since it was recorded or retried.
	Announced []string `json:"announced,omitempty"`
	// Notices are those about it that are still to be delivered.
	Notices []*Owed `json:"notices,omitempty"`
	// Stages has an entry for each stage that has begun it.
	Stages map[string]*StageProgress `json:"stages,omitempty"`
	// Completed is true once every stage has passed it, whatever stages are added later.
	Completed bool `json:"completed,omitempty"`
	// Targets says which apps on which clusters have it.
	Targets Placements `json:"targets,omitzero"`
	// Kept holds what adopted targets keep of their own. Only that of the newest rollout is kept current.
	Kept json.RawMessage `json:"kept,omitempty"`

	// Brief names its revisions for a message.
	Brief string `json:"brief,omitempty"`
	// Subject is that of a commit that it brought.
	Subject string `json:"subject,omitempty"`
	// Later holds the revisions that came after it and changed nothing, oldest first.
	Later []v1alpha1.ResolvedRevision `json:"later,omitempty"`
	// Quiet is true while it is not known to change anything that ran before it.
	Quiet bool `json:"quiet,omitempty"`
	// Uncompared says why it could not be told what its revisions change.
	Uncompared string `json:"uncompared,omitempty"`
	// TakesBack holds the rollouts of which it reverts some change, and MayTakeBack those for
	// which that could not be told.
	TakesBack   []int64 `json:"takesBack,omitempty"`
	MayTakeBack []int64 `json:"mayTakeBack,omitempty"`
	// After holds, for each WorkloadApp in dependsOn, the rollout of that one which it must not overtake.
	After map[string]int64 `json:"after,omitempty"`
	// Lost holds the rollouts that were in use and missing when it was recorded. Zero stands for unknown ones.
	Lost []int64 `json:"lost,omitempty"`

	// HoldsUndone is true if it still has a change that an Undo has withdrawn.
	HoldsUndone bool `json:"holdsUndone,omitempty"`
	// Approved lets it begin although it may hold such a change.
	Approved bool `json:"approved,omitempty"`
	// Withdrawn is true after an Undo. Until it is Settled, by the approval of a later rollout, all changes need one.
	Withdrawn bool `json:"withdrawn,omitempty"`
	Settled   bool `json:"settled,omitempty"`
	// Automatic is true if onFailure withdrew it. Only changes that may hold its own need approval then.
	Automatic bool `json:"automatic,omitempty"`
	// ApprovedIn holds the stages that a person has let it into.
	ApprovedIn []string `json:"approvedIn,omitempty"`
	// Promoted skips every gate, and PromotedIn those of some stages.
	Promoted   bool     `json:"promoted,omitempty"`
	PromotedIn []string `json:"promotedIn,omitempty"`
	// RetriedAt is when a Retry last acted on it. A failure from before then no longer counts.
	RetriedAt time.Time `json:"retriedAt,omitzero"`
	// Decisions are those that have acted on it, and so never will again.
	Decisions []v1alpha1.AcceptedDecision `json:"decisions,omitempty"`

	// Spent counts only in the newest rollout, which takes it over from the one before.
	Spent Spent `json:"spent,omitzero"`
}

// StageProgress is how far a rollout has got in one stage.
type StageProgress struct {
	StartedAt time.Time `json:"startedAt"`
	// SoakStart is when the stage became ready with it. It is zero before that, and once the stage has passed it.
	SoakStart time.Time `json:"soakStart,omitzero"`
	// LapsedAt is when, during the soak, the stage stopped being ready.
	LapsedAt time.Time `json:"lapsedAt,omitzero"`
	PassedAt time.Time `json:"passedAt,omitzero"`
	// Unchanged is true if it passed for that reason.
	Unchanged bool `json:"unchanged,omitempty"`
	// Gates holds those that the stage had when it passed, and Skipped the ones that a Promote took it past.
	Gates   []v1alpha1.GateType `json:"gates,omitempty"`
	Skipped []v1alpha1.GateType `json:"skipped,omitempty"`
	// Checks holds those that have been measured, by name.
	Checks map[string]*check.Progress `json:"checks,omitempty"`
	// Failed holds the apps that were failing with it when the stage went on to a later rollout.
	Failed []string `json:"failed,omitempty"`
	// Excused holds those that were failing when a Promote took it past them.
	Excused []string `json:"excused,omitempty"`
	// Left is true once the stage has gone back from it, because it was broken and a later rollout reverts it.
	Left bool `json:"left,omitempty"`

	// Changed counts the clusters that it changes, and ChangedClusters names a few.
	Changed         int32    `json:"changed,omitempty"`
	ChangedClusters []string `json:"changedClusters,omitempty"`
}

// Spent is what has been made of a WorkloadApp's annotations, each of which acts once.
type Spent struct {
	// Promote is the value of AnnotationPromote.
	Promote int64 `json:"promote,omitempty"`
	// Removals identifies the Applications that a person has agreed to delete, with spaces between.
	Removals string `json:"removals,omitempty"`
	// Approvals counts those agreements, so that none can be used twice.
	Approvals int `json:"approvals,omitempty"`
}

// Number is its place in the history. That of no rollout is zero.
func (r *Rollout) Number() int64 {
	if r == nil {
		return 0
	}
	return r.Spec.Number
}

// String names it for a message.
func (r *Rollout) String() string {
	if r.Brief == "" {
		return fmt.Sprint("rollout ", r.Number())
	}
	return fmt.Sprintf("rollout %d (%s)", r.Number(), r.Brief)
}

// Begun reports whether a stage has ever had it as its target.
func (r *Rollout) Begun(stage *Stage) bool { return r.Stages[stage.Name] != nil }

// BegunBy is Begun as of some time.
func (r *Rollout) BegunBy(stage *Stage, moment time.Time) bool {
	return r.Begun(stage) && !r.Stages[stage.Name].StartedAt.After(moment)
}

// Passed reports whether a stage has passed it, and has not gone back from it as broken.
func (r *Rollout) Passed(stage *Stage) bool {
	progress := r.Stages[stage.Name]
	return progress != nil && !progress.PassedAt.IsZero() && !progress.Left
}

// revisions returns those of its spec, and then the later ones that changed nothing.
func (r *Rollout) revisions() []v1alpha1.ResolvedRevision {
	return slices.Concat(r.Spec.Revisions, r.Later)
}

func (r *Rollout) hasAnnounced(event, stage string) bool {
	return slices.Contains(r.Announced, event+" "+stage)
}

func (r *Rollout) noteAnnounced(event, stage string) {
	if !r.hasAnnounced(event, stage) {
		r.Announced = append(r.Announced, event+" "+stage)
	}
}

func (r *Rollout) promotedIn(stage *Stage) bool {
	return r.Promoted || slices.Contains(r.PromotedIn, stage.Name)
}
