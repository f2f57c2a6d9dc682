package rollout

import (
	"fmt"
	"maps"
	"slices"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/delivery/plan"
	"github.com/argofleet/argofleet/internal/delivery/render"
)

// RestStage has the clusters that no stage picks. No stage of a spec can have this name.
const RestStage = "(rest)"

// Stage is a group of clusters, and the rollout that they get.
type Stage struct {
	v1alpha1.Stage
	Clusters []*render.Cluster
	// Target is the rollout that its clusters get, and Passed the last that it has passed. Either may be nil.
	Target, Passed *Rollout
	// Blocked, when set, keeps the target from the clusters that do not have it yet.
	Blocked *plan.Cause
	// Paused, when set, keeps it only from the clusters that have not begun it.
	Paused *plan.Cause
	// Behind says why the target is not yet the rollout that the fleet is heading for.
	Behind *plan.Cause

	picks render.Matcher
	// state is how it is doing with its target.
	state stageState
}

// target is an app on a cluster.
type target struct {
	cluster *render.Cluster
	app     string
}

// Stages are in order. The last is RestStage.
type Stages []*Stage

// NewStages puts each cluster in the first stage that picks it.
func NewStages(policy *v1alpha1.Rollout, clusters []*render.Cluster) (stages Stages, err error) {
	for _, given := range policy.Stages {
		stage := &Stage{Stage: given}
		if stage.picks, err = render.NewMatcher(given.Clusters); err != nil {
			return nil, fmt.Errorf("stage %s: %w", given.Name, err)
		}
		stages = append(stages, stage)
	}
	stages = append(stages, &Stage{Stage: v1alpha1.Stage{Name: RestStage, Optional: true}})
	for _, cluster := range clusters {
		stage := stages[stages.Of(cluster)]
		stage.Clusters = append(stage.Clusters, cluster)
	}
	return stages, nil
}

// Blank returns the same stages with the same clusters, for another pass.
func (s Stages) Blank() (blank Stages) {
	for _, stage := range s {
		blank = append(blank, &Stage{Stage: stage.Stage, Clusters: stage.Clusters, picks: stage.picks})
	}
	return blank
}

// Of returns the position of the stage that picks a cluster. It is -1 if there are no stages.
func (s Stages) Of(cluster *render.Cluster) int {
	return slices.IndexFunc(s, func(stage *Stage) bool { return stage.picks.Matches(cluster) })
}

func (s Stages) named(name string) *Stage {
	return first(s, func(stage *Stage) bool { return stage.Name == name })
}

func (s Stages) clusters() (all []*render.Cluster) {
	for _, stage := range s {
		all = append(all, stage.Clusters...)
	}
	return all
}

func (s Stages) before(stage *Stage) Stages { return s[:slices.Index(s, stage)] }

// isLast is true of a stage that no cluster waits for.
func (s Stages) isLast(stage *Stage) bool {
	return first(s[slices.Index(s, stage)+1:], (*Stage).hasClusters) == nil
}

// shown leaves out a RestStage that has nothing to tell.
func (s Stages) shown() Stages {
	if len(s) > 1 && len(s[len(s)-1].Clusters) == 0 {
		return s[:len(s)-1]
	}
	return s
}

func (s *Stage) hasClusters() bool { return len(s.Clusters) > 0 }

// missing is true of a stage that nothing can pass. A typo in its selector must not open the way to production.
func (s *Stage) missing() bool { return !s.hasClusters() && !s.Optional }

// SetStages finds each stage's target. The stages are policy, not content, so an edit of them acts at once.
func (h *History) SetStages(stages Stages) {
	h.Stages = stages
	for _, r := range h.All {
		maps.DeleteFunc(r.Stages, func(name string, _ *StageProgress) bool { return stages.named(name) == nil })
	}
	// A new stage starts from what the whole fleet has passed.
	completed := h.Last(func(r *Rollout) bool { return r.Completed && !r.Withdrawn })
	for _, stage := range stages {
		if completed != nil && h.lastBegun(stage) == nil {
			put(&completed.Stages, stage.Name, &StageProgress{StartedAt: h.now(), PassedAt: h.now(), Unchanged: true})
		}
	}
	h.locate()
}

func (h *History) lastBegun(stage *Stage) *Rollout {
	return h.Last(func(r *Rollout) bool { return r.Begun(stage) })
}

// passedBefore returns the last rollout that a stage has passed and that was not undone, of
// those before one. Nil stands for all.
func (h *History) passedBefore(stage *Stage, limit *Rollout) *Rollout {
	oldestUsable := h.oldestUsable()
	return h.Last(func(r *Rollout) bool {
		inRange := r.Number() >= oldestUsable && (limit == nil || r.Number() < limit.Number())
		return inRange && r.Passed(stage) && !r.Withdrawn
	})
}

// locate derives each stage's target: the last rollout that it began, unless it has gone back from that.
func (h *History) locate() {
	for _, stage := range h.Stages {
		stage.Passed, stage.Target = h.passedBefore(stage, nil), h.lastBegun(stage)
		if r := stage.Target; r != nil && (r.Withdrawn || r.Stages[stage.Name].Left || r.Number() < h.oldestUsable()) {
			stage.Target = stage.Passed
		}
	}
}

// changesIn returns the targets in which a rollout differs from the last one before it that a stage has passed.
func (h *History) changesIn(stage *Stage, r *Rollout) []target {
	before := h.passedBefore(stage, r)
	return once(&h.derived.changes, stageStep{stage.Name, step{before, r}}, func() (changes []target) {
		for cluster, app := range h.eachTarget(stage.Clusters, r, before) {
			if !h.Same(r, before, cluster, app) {
				changes = append(changes, target{cluster, app})
			}
		}
		return changes
	})
}

// Returning reports whether a stage has gone back to its target from a later rollout.
func (h *History) Returning(stage *Stage) bool { return h.lastBegun(stage) != stage.Target }

// SkipsOrder reports whether a Promote takes a stage's target past the order of apps and
// clusters. The way back to it does not.
func (h *History) SkipsOrder(stage *Stage) bool {
	return stage.Target != nil && stage.Target.Promoted && !h.Returning(stage)
}

// NoteCompleted marks the rollouts that every stage has passed.
func (h *History) NoteCompleted() {
	for _, r := range h.All {
		r.Completed = r.Completed || !slices.ContainsFunc(h.Stages, func(stage *Stage) bool { return !r.Passed(stage) })
	}
}

// Midway reports whether a cluster has been given any of the change that its stage's target is, or takes back.
func (h *History) Midway(stage *Stage, cluster *render.Cluster) bool {
	before := h.passedBefore(stage, stage.Target)
	for app, placement := range h.Placed(cluster) {
		if has := placement.Rollout; has.Number() > before.Number() && !h.Same(has, before, cluster, app) {
			return true
		}
	}
	return false
}

// Changes reports whether a stage's target differs from what the stage passed before it, in one app on one cluster.
func (h *History) Changes(stage *Stage, cluster *render.Cluster, app string) bool {
	return !h.Same(stage.Target, h.passedBefore(stage, stage.Target), cluster, app)
}
