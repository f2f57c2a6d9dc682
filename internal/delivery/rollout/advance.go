package rollout

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery/check"
	"github.com/argofleet/argofleet/internal/delivery/plan"
	"github.com/argofleet/argofleet/internal/delivery/render"
)

// Fleet says what the clusters really run. It is converge.Fleet, which imports this package.
type Fleet interface {
	// Live returns a target's Application, or nil.
	Live(cluster *render.Cluster, app string) *argocd.Application
	// Observe says how a cluster is doing with a rollout.
	Observe(cluster *render.Cluster, r *Rollout) Observation
	// Ready is the same as that Observation's, and may be quicker.
	Ready(cluster *render.Cluster, r *Rollout) bool
	// Failures lists the apps that have failed on a cluster with what a rollout has for them.
	Failures(cluster *render.Cluster, r *Rollout) []Failure
	// Untouched reports whether a target is ready with a rollout, though Argo CD has not synced it since a time.
	Untouched(cluster *render.Cluster, app string, r *Rollout, since time.Time) bool
}

// Observation is how one cluster is doing with one rollout.
type Observation struct {
	// Has is true once all its Applications have the rollout, and Ready once they are ready with it.
	Has, Ready bool
	// Stuck is true when time alone may never make it ready.
	Stuck bool
}

// Failure is an app that has failed.
type Failure struct {
	App, Message string
	// Blames is true if what it deploys is at fault, and not Git, Argo CD, its cluster or a person.
	Blames bool
}

// Advancer moves rollouts through the stages. The package's comment has an example.
type Advancer struct {
	*History
	Fleet Fleet
	// LookedUpAt is a time since which all refs have been looked up.
	LookedUpAt time.Time
	// ClustersMayReturn is true while a stage may be empty only because of a typo, or of a restore under way.
	ClustersMayReturn bool
	// Findings holds those of the Rounds that have been measured, by Key.
	Findings map[string]check.Findings
	// Delivered holds the ID of the notice that each webhook has just got, by the webhook's ID.
	Delivered map[string]string

	// Rounds are the checks that are due.
	Rounds []*check.Round
	// LookUpFrom, once set, asks for the refs to be looked up, unless that has been done since then.
	LookUpFrom time.Time
}

// Advance gives each stage its target. It takes them in order, so a stage can begin in the same pass
// what the one before it has just passed.
func (a *Advancer) Advance() {
	a.admitRecovered()
	for undone := true; undone; {
		undone = a.advanceStages()
	}
	a.NoteCompleted()
	for _, stage := range a.Stages {
		stage.Behind = a.behind(stage)
		a.recheckOpening(stage)
		a.planRound(stage)
	}
}

// advanceStages stops at an automatic Undo, which may have changed the target of any stage. That comes
// before a newer rollout is begun, or on a busy branch a broken stage would never go back.
func (a *Advancer) advanceStages() (undone bool) {
	a.locate()
	for _, stage := range a.Stages {
		a.evaluate(stage)
		if a.undoFailed(stage) {
			return true
		}
		if next := a.nextFor(stage); next != nil {
			a.begin(stage, next)
		} else if before := a.wayBack(stage); before != nil {
			a.goBack(stage, before)
		}
		// What it has just begun may hold the very failure that it had.
		if a.undoFailed(stage) {
			return true
		}
	}
	return false
}

// admitRecovered spares a rollout that follows a loss its approval, if it cannot hold anything that was undone:
// every cluster has it, or the first stage has it from the very last rollout before the loss.
func (a *Advancer) admitRecovered() {
	r := a.Newest()
	stage := first(a.Stages, (*Stage).hasClusters)
	if r == nil || len(r.Lost) == 0 || len(r.Stages) > 0 || r.Approved || r.Withdrawn || stage == nil {
		return
	}
	inFlight := false
	for cluster, app := range a.eachTarget(stage.Clusters, r, nil) {
		live := a.Fleet.Live(cluster, app)
		inFlight = inFlight || (live != nil && live.Rollout() == r.Number()-1)
	}
	r.Approved = a.allHave(a.Stages.clusters(), r) || (inFlight && a.allHave(stage.Clusters, r))
}

func (a *Advancer) allHave(clusters []*render.Cluster, r *Rollout) bool {
	return first(clusters, func(cluster *render.Cluster) bool { return !a.Fleet.Observe(cluster, r).Has }) == nil
}

// nextFor returns the newest rollout that a stage may begin now, if it is free to.
func (a *Advancer) nextFor(stage *Stage) *Rollout {
	// What is about to be recorded may take a waiting change back.
	free := !a.unrecorded && !a.finishing(stage)
	return a.Last(func(r *Rollout) bool {
		if !a.mayBegin(stage, r) {
			return false
		}
		return r.promotedIn(stage) || (free && a.takenBackBy(r) == nil && firstUnpassed(a.askOpening(stage, r)) == nil)
	})
}

// mayBegin leaves the gates aside. A stage never begins a rollout that is older than one that it has begun.
func (h *History) mayBegin(stage *Stage, r *Rollout) bool {
	return r.Number() > h.lastBegun(stage).Number() && r.Number() >= h.oldestUsable() && h.admitted(r)
}

// finishing is true while a stage has begun a rollout that time alone will get it through, so that a busy branch
// starves nobody. With neither stages nor pinRevisions there is nothing to finish for, so a change goes out at once.
func (a *Advancer) finishing(stage *Stage) bool {
	r := stage.Target
	ordered := len(a.Stages) > 1 || a.PinRevisions
	return r != nil && ordered && !r.Passed(stage) && stage.Blocked == nil && !stage.state.stuck
}

// begin makes a rollout a stage's target, and asks the gates about it.
func (a *Advancer) begin(stage *Stage, next *Rollout) {
	progress := &StageProgress{StartedAt: a.now()}
	// A soak and its checks go on if the new rollout is no different for this stage.
	if last := stage.Target; last != nil && !last.Passed(stage) && a.SameOn(last, next, stage.Clusters...) {
		sofar := last.Stages[stage.Name]
		progress.SoakStart, progress.LapsedAt = sofar.SoakStart, sofar.LapsedAt
		progress.Checks = maps.Clone(sofar.Checks)
	} else if last != nil && last.checksFail(stage) {
		progress.Checks = a.unmended(stage, next)
	}
	// The rollout whose approval it has may be pruned from now on.
	if a.approved(stage, next) && !slices.Contains(next.ApprovedIn, stage.Name) {
		next.ApprovedIn = append(next.ApprovedIn, stage.Name)
	}
	a.noteFailures(stage)
	progress.Changed, progress.ChangedClusters = a.summarise(a.changesIn(stage, next))
	put(&next.Stages, stage.Name, progress)
	stage.Target = next
	if progress.Changed > 0 {
		a.announce(v1alpha1.EventStageStarted, "%s has started%s", next, a.inStage(stage.Name))
	}
	a.evaluate(stage)
}

// noteFailures keeps a failure with the rollouts that a stage had passed. The stage is about
// to get a fix, and they are not.
func (a *Advancer) noteFailures(stage *Stage) {
	for _, r := range a.All {
		if !r.Passed(stage) || r.Completed || r.Withdrawn || a.overtaken(r) {
			continue
		}
		if apps, clusters := a.failedApps(stage, r, anyApp); clusters > stage.MaxUnavailable {
			progress := r.Stages[stage.Name]
			progress.Failed = sets.List(sets.New(progress.Failed...).Insert(apps...))
		}
	}
}

// failedApps returns those of some apps that have failed in a stage with a rollout, and on how many clusters.
func (a *Advancer) failedApps(stage *Stage, r *Rollout, counts func(app string) bool) (apps []string, clusters int32) {
	failed, where := sets.New[string](), sets.New[*render.Cluster]()
	for _, cluster := range stage.Clusters {
		for _, failure := range a.Fleet.Failures(cluster, r) {
			if counts(failure.App) {
				failed.Insert(failure.App)
				where.Insert(cluster)
			}
		}
	}
	return sets.List(failed), int32(where.Len())
}

func anyApp(string) bool { return true }

// wayBack returns what a stage had passed before its target, if that target has broken it and a later rollout
// reverts that. The repair then need not wait for the earlier stages. Otherwise it returns nil.
func (a *Advancer) wayBack(stage *Stage) *Rollout {
	broken, goal := stage.Target, a.Goal()
	if broken == nil || goal.Number() <= broken.Number() || (stage.state.failing == 0 && !stage.state.blamed()) {
		return nil
	}
	before := a.passedBefore(stage, broken)
	toBlame := func(changed target) bool {
		isIt := func(failure Failure) bool { return failure.App == changed.app }
		return stage.state.blamed() || slices.ContainsFunc(a.Fleet.Failures(changed.cluster, broken), isIt)
	}
	if before == nil || !slices.ContainsFunc(a.changesIn(stage, broken), toBlame) ||
		!a.revertedBy(goal, stage, before) {
		return nil
	}
	return before
}

// goBack makes what wayBack has returned the stage's target.
func (a *Advancer) goBack(stage *Stage, before *Rollout) {
	a.announce(v1alpha1.EventStageStarted,
		"%s reverts %s, which has failed in stage %s, so that goes back to %s at once",
		a.Goal(), stage.Target, stage.Name, before)
	stage.Target.Stages[stage.Name].Left = true
	stage.Target, stage.Passed = before, before
	a.evaluate(stage)
}

// behind says what keeps the fleet's goal from a stage. It is nil if the stage has that.
func (a *Advancer) behind(stage *Stage) *plan.Cause {
	goal := a.Goal()
	if goal != nil && goal == stage.Target {
		return nil
	}
	message := cmp.Or(a.whyNotBegun(stage, goal), "waiting for a rollout to be admitted")
	return &plan.Cause{Reason: v1alpha1.ReasonWaitingForStage, Message: message}
}

// whyNotBegun names the gate or the earlier rollout that keeps a rollout from a stage, if any. The rollout may be nil.
func (a *Advancer) whyNotBegun(stage *Stage, r *Rollout) string {
	if r == nil {
		return ""
	}
	if unpassed := firstUnpassed(a.askOpening(stage, r)); unpassed != nil {
		return unpassed.Message
	}
	if stage.Target != nil && stage.Target != r && !stage.Target.Passed(stage) {
		return "waiting for stage " + stage.Name + " to finish " + stage.Target.String()
	}
	return ""
}

// now is in whole seconds, as stored times are.
func (h *History) now() time.Time { return h.plan.Now.UTC().Truncate(time.Second) }

// inStage is empty for a WorkloadApp without stages.
func (h *History) inStage(name string) string {
	if len(h.Stages) == 1 {
		return ""
	}
	return " in stage " + name
}
