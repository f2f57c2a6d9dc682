package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/delivery/gate"
	"github.com/argofleet/argofleet/internal/delivery/plan"
	"github.com/argofleet/argofleet/internal/delivery/render"
)

// This file gathers the facts on the rollout that a stage has, asks its gates, and acts on their results.

// maxLapse is how long a stage may be unready, as while a pod moves, before its soak starts again.
const maxLapse = 90 * time.Second

// stageState is how a stage is doing with its target, in this pass.
type stageState struct {
	facts gate.Facts
	// results holds those of all gates, until the stage has passed it.
	results []gateResult
	// failed is the first closing gate that has, and paused the opening gate that stops its clusters one by one.
	failed, paused *gateResult
	// notUndone says why onFailure has left a failure as it is.
	notUndone string
	// failing counts the clusters with a failed app, lacking those without the target, and
	// arriving those of them that can get it.
	failing, lacking, arriving int32
	// stuck is true when time alone may never get the stage through.
	stuck bool
}

// gateResult is one gate's answer.
type gateResult struct {
	kind   v1alpha1.GateType
	closes bool
	gate.Result
}

// broken is true of a stage whose apps have failed, even after it has passed its target.
func (state *stageState) broken() bool { return state.facts.Broken() }

// halted is also true when a closing gate has failed.
func (state *stageState) halted() bool { return state.broken() || state.failed != nil }

// blamed is true when a gate has found the target itself at fault.
func (state *stageState) blamed() bool { return state.failed != nil && state.failed.Blames }

// failure says why it is halted.
func (state *stageState) failure() string {
	if state.broken() {
		return state.facts.Failure
	}
	return state.failed.Message
}

// healthy asks the health gate about the clusters themselves, even if the target changes nothing there.
func (state *stageState) healthy() bool {
	facts := state.facts
	facts.Unchanged = false
	return gate.Health{}.Evaluate(&facts).State == v1alpha1.GatePassed
}

// evaluate asks the gates about a stage's target, and lets the stage pass it if they all agree.
func (a *Advancer) evaluate(stage *Stage) {
	r := stage.Target
	stage.state, stage.Blocked, stage.Paused = stageState{}, nil, nil
	if r == nil {
		return
	}
	state, progress := &stage.state, r.Stages[stage.Name]
	a.countClusters(stage)
	a.block(stage)
	if r.Passed(stage) {
		return
	}
	state.results = slices.Concat(a.askOpeningAgain(stage), a.askClosing(stage, progress))
	unpassed := firstUnpassed(state.results)
	// A change that is about to be recorded may take this one back, so nothing passes meanwhile.
	if r.promotedIn(stage) || (unpassed == nil && stage.Blocked == nil && !a.unrecorded) {
		a.pass(stage, progress)
		return
	}
	for i, one := range state.results {
		a.plan.RecheckAt(one.Until)
		if one.closes && one.State == v1alpha1.GateFailed && (state.failed == nil || one.Blames) {
			state.failed, state.stuck = &state.results[i], true
		}
	}
	if unpassed != nil && unpassed.LookUpFrom.After(a.LookUpFrom) {
		a.LookUpFrom = unpassed.LookUpFrom
	}
	// Package converge sees to failed apps itself, since the rest of a rollout may mend those.
	if state.halted() && !state.broken() {
		stage.Paused = plan.Causef(v1alpha1.ReasonWaitingForStage, "halted by a failure in stage %s", stage.Name)
	}
}

// askClosing brings the soak and the checks up to date, and asks the gates that stand after a stage.
func (a *Advancer) askClosing(stage *Stage, progress *StageProgress) []gateResult {
	state := &stage.state
	state.facts.Unchanged = a.unchanged(stage)
	state.facts.Changed, _ = a.summarise(a.changesIn(stage, stage.Target))
	a.runSoak(stage, progress)
	a.takeFindings(stage, progress)
	state.facts.SoakStart, state.facts.LookedUpAt = progress.SoakStart, a.LookedUpAt
	state.facts.Checks = progress.Checks
	// A blip in a soak is no reason to give the rollout up for a newer one.
	state.stuck = state.stuck && progress.SoakStart.IsZero()
	results := ask(gate.Closing, &state.facts)
	for i := range results {
		results[i].closes = true
	}
	return results
}

func ask(gates []gate.Gate, facts *gate.Facts) (results []gateResult) {
	for _, g := range gates {
		if g.Applies(facts) {
			results = append(results, gateResult{kind: g.Type(), Result: g.Evaluate(facts)})
		}
	}
	return results
}

// firstUnpassed is nil if all have passed.
func firstUnpassed(results []gateResult) *gateResult {
	if i := slices.IndexFunc(results, func(one gateResult) bool { return one.State != v1alpha1.GatePassed }); i >= 0 {
		return &results[i]
	}
	return nil
}

// countClusters gathers the facts on a stage's clusters. Argo CD is slow to notice that one has died,
// so one that does not answer proves nothing.
func (a *Advancer) countClusters(stage *Stage) {
	state, stuck := &stage.state, int32(0)
	state.facts = gate.Facts{Stage: &stage.Stage, Now: a.plan.Now, Clusters: int32(len(stage.Clusters))}
	last := a.Stages.isLast(stage)
	for _, cluster := range stage.Clusters {
		seen, failures := a.Fleet.Observe(cluster, stage.Target), a.Fleet.Failures(cluster, stage.Target)
		state.failing += int32(min(len(failures), 1))
		if !seen.Has {
			state.lacking++
		}
		switch {
		case seen.Ready && !cluster.Unreachable:
			state.facts.Ready++
			continue
		case last && cluster.OutOfReach() && (len(failures) == 0 || !cluster.Held || cluster.Unreachable):
			// Nothing waits for the last stage, and a dead cluster must not keep new ones on an old rollout.
			continue
		case len(failures) > 0:
			state.facts.Failed++
			if state.facts.Failure == "" {
				state.facts.Failure = a.describeFailure(cluster, failures[0])
			}
		}
		state.facts.Lagging++
		if seen.Stuck || len(failures) > 0 || cluster.OutOfReach() {
			stuck++
		} else if !seen.Has {
			state.arriving++
		}
	}
	state.stuck = stuck > stage.MaxUnavailable || (state.facts.Ready == 0 && stuck == state.facts.Lagging)
}

func (h *History) describeFailure(cluster *render.Cluster, failure Failure) string {
	return fmt.Sprintf("%s on cluster %s: %s", failure.App, h.describe(cluster), failure.Message)
}

// unchanged reports whether a stage has nothing to prove about its target.
func (a *Advancer) unchanged(stage *Stage) bool {
	r := stage.Target
	if len(stage.Clusters) == 0 {
		return stage.Name == RestStage || (stage.Optional && !a.ClustersMayReturn)
	}
	// After a loss of records, what every cluster runs already needs no second soak.
	if len(r.Lost) > 0 && stage.state.healthy() && a.allHave(a.Stages.clusters(), r) {
		return true
	}
	before := a.passedBefore(stage, r)
	if before == nil || len(before.Stages[stage.Name].Failed) > 0 {
		return false
	}
	// Argo CD's own comparison sees the data of Secrets. If it found nothing to sync, nothing has changed.
	return !slices.ContainsFunc(a.changesIn(stage, r), func(changed target) bool {
		then, now := a.Desired(before, changed.cluster, changed.app), a.Desired(r, changed.cluster, changed.app)
		return !then.SameButForSecrets(&now) ||
			!a.Fleet.Untouched(changed.cluster, changed.app, r, before.Stages[stage.Name].PassedAt)
	})
}

// runSoak keeps the clock. A failure starts it again, and so does a lapse that is more than a blip.
func (a *Advancer) runSoak(stage *Stage, progress *StageProgress) {
	if !(gate.Soak{}).Applies(&stage.state.facts) {
		progress.SoakStart, progress.LapsedAt = time.Time{}, time.Time{}
		return
	}
	healthy := stage.state.healthy()
	if !healthy && !progress.SoakStart.IsZero() && progress.LapsedAt.IsZero() {
		progress.LapsedAt = a.now()
	}
	lapsed := !progress.LapsedAt.IsZero()
	if stage.state.broken() || (lapsed && a.plan.ReachedOrRecheck(progress.LapsedAt.Add(maxLapse))) {
		progress.SoakStart, progress.LapsedAt = time.Time{}, time.Time{}
	}
	if healthy {
		// The start is rounded up, so that no soak is shorter than it should be.
		progress.LapsedAt, progress.SoakStart = time.Time{}, cmp.Or(progress.SoakStart, a.now().Add(time.Second))
	}
}

// pass notes that a stage has passed its target, and which gates and failures a Promote has taken it past.
func (a *Advancer) pass(stage *Stage, progress *StageProgress) {
	r := stage.Target
	progress.PassedAt, progress.Unchanged = a.now(), stage.state.facts.Unchanged
	progress.SoakStart, progress.LapsedAt = time.Time{}, time.Time{}
	progress.Gates = nil
	for _, one := range stage.state.results {
		progress.Gates = append(progress.Gates, one.kind)
		if one.State != v1alpha1.GatePassed {
			progress.Skipped = append(progress.Skipped, one.kind)
		}
	}
	if r.promotedIn(stage) {
		progress.Excused, _ = a.failedApps(stage, r, anyApp)
	}
	stage.Passed, stage.state.results = r, nil
	if progress.Unchanged {
		progress.Changed, progress.ChangedClusters = 0, nil
		return
	}
	r.Quiet = false
	if len(a.Stages) > 1 {
		a.announce(v1alpha1.EventStagePassed, "%s has passed stage %s", r, stage.Name)
	}
}

// summarise counts the clusters of some targets, which come cluster by cluster, and names the first.
func (h *History) summarise(targets []target) (count int32, some []string) {
	var last *render.Cluster
	for _, t := range targets {
		if t.cluster == last {
			continue
		}
		last, count = t.cluster, count+1
		if len(some) < plan.MaxReported {
			some = append(some, h.describe(t.cluster))
		}
	}
	return count, some
}
