package converge

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/delivery/plan"
	"github.com/argofleet/argofleet/internal/delivery/prune"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/diagnose"
	"github.com/argofleet/argofleet/internal/kube/names"
)

// diagnoseAfter is how long an app may be unhealthy before its cluster is asked why.
const diagnoseAfter = 5 * time.Second

// Suspect is an Application that does not become healthy.
type Suspect struct {
	// Key changes with each new attempt, so that an old finding is not shown for it.
	Key         string
	Application string
	Cluster     *render.Cluster
}

// suspected is a target that its cluster could say more about, and its place in Blocked.
type suspected struct {
	*target
	position int
}

// block reports why a target is not ready, and whether it is well and only waits for its turn.
func (f *Fleet) block(t *target, cause *plan.Cause) {
	if !plan.IsTurn(cause.Reason) || !t.well() {
		f.Plan.Block(t.cluster.name, t.app, cause)
		return
	}
	f.blockHealthy(t.cluster, t.app, cause)
	if t.orphan == nil && f.wants(t, f.inForce) {
		f.Summary.Waiting++
	}
}

// blockHealthy lists only as many targets for being behind as status could show. Most of a fleet may be.
func (f *Fleet) blockHealthy(c *cluster, app string, cause *plan.Cause) {
	if cause == c.stage.Behind {
		if f.listedBehind == plan.MaxReported {
			return
		}
		f.listedBehind++
	}
	f.Plan.Block(c.name, app, cause)
	f.Plan.Blocked[len(f.Plan.Blocked)-1].Healthy = true
}

// well is true of a target that is synced and healthy as it is, on a cluster that answers.
func (t *target) well() bool {
	return t.ours() && t.Ready() && t.cluster.Registered() && !t.cluster.Unreachable
}

// reportHeld names a target's holds, and then the target itself only if something is wrong with it.
func (f *Fleet) reportHeld(t *target) {
	f.Holds.Report(t.app, t.cluster.Cluster, t.live)
	switch {
	case !t.cluster.Registered():
	case !t.ours():
		f.block(t, plan.Causef(v1alpha1.ReasonProgressing, "not installed or adopted until the hold ends"))
	case !t.Ready():
		f.reportHealth(t)
	case f.wants(t, f.inForce):
		f.Summary.Held++
	}
}

// reportCurrent counts a target that has its stage's rollout as ready, or says why it is not.
func (f *Fleet) reportCurrent(t *target, rewritten bool) {
	c := t.cluster
	switch {
	case rewritten:
		f.block(t, notCompared)
	case !t.Ready():
		f.reportHealth(t)
	case t.orphan != nil || !f.History.Same(c.stage.Target, f.goal, c.Cluster, t.app):
		f.reportBehind(t)
	case f.desired(t, c.stage.Target).App.SameAs(f.desired(t, f.inForce).App):
		f.Summary.Ready++
	}
}

// reportBehind speaks for a target that a later rollout adds, changes or removes.
func (f *Fleet) reportBehind(t *target) {
	next, behind := f.desired(t, f.goal), t.cluster.stage.Behind
	switch problem := f.problem(t, &next); {
	case !t.cluster.Registered():
	case problem != nil:
		f.block(t, problem)
	case behind == nil || f.goal == nil:
	case next.Wanted():
		f.block(t, behind)
		t.cluster.behind = append(t.cluster.behind, t.app)
	case t.live != nil:
		f.block(t, plan.Causef(behind.Reason, "to be removed; %s", behind.Message))
	}
}

// reportHealth says why a target is not ready, and notes it for diagnose if that has lasted.
func (f *Fleet) reportHealth(t *target) {
	if t.Subject == nil {
		f.block(t, notCompared)
		return
	}
	canTell := t.podsSuspect() && t.cluster.IsDestinationOf(t.Subject) && !t.cluster.Unreachable
	if canTell && f.Plan.ReachedOrRecheck(t.Since.Add(diagnoseAfter)) {
		f.suspected = append(f.suspected, suspected{t, len(f.Plan.Blocked)})
	}
	f.block(t, t.Cause())
}

// podsSuspect is true of an Application whose pods may be the trouble. One that waits for a hook
// or a wave can read Healthy or Missing.
func (t *target) podsSuspect() bool {
	health := t.Subject.Status.Health.Status
	waitsForPods := health == "Progressing" || health == "Degraded" || t.Subject.Syncing()
	return !t.Since.IsZero() && t.Subject.Compared() && waitsForPods
}

// suspectKey changes with the Application, the attempt, and what Argo CD has compared.
func (t *target) suspectKey() string {
	return names.Hash(prune.Identify(t.Subject), t.Since.UTC().String(), render.Digest(t.Subject.Status.Sync))
}

// diagnosed is true of a target whose cluster has said why its pods do not come.
func (f *Fleet) diagnosed(t *target) bool {
	return len(f.Causes) > 0 && t.podsSuspect() && f.Causes[t.suspectKey()] != nil
}

// report adds what no single target's choice has: counts, unregistered clusters, warnings and diagnoses.
func (f *Fleet) report() {
	f.Summary.Clusters = int32(len(f.clusters))
	for _, c := range f.clusters {
		if !c.Registered() {
			message := strings.TrimSuffix("not registered with Argo CD: "+c.Problem, ": ")
			f.Plan.Block(c.name, "", &plan.Cause{Reason: v1alpha1.ReasonClusterNotRegistered, Message: message})
		}
	}
	for _, c := range f.clusters {
		f.reportTargets(c)
	}
	f.pruner.ReportAbsent()
	f.diagnose()
}

func (f *Fleet) reportTargets(c *cluster) {
	if c.rests {
		f.Summary.Applications += c.settled.ready + int32(len(c.settled.behind))
		for _, one := range c.settled.warnings {
			f.Plan.Warn(c.name, one.app, one.Cause)
		}
	}
	for _, t := range c.targets {
		if f.wants(t, f.inForce) {
			f.Summary.Applications++
		}
		if t.adopting {
			f.reportAdoption(t)
		}
		if t.ours() {
			for _, warning := range f.Assessor.Warnings(t.live) {
				f.Plan.Warn(c.name, t.app, warning)
			}
		}
	}
}

// diagnose picks the targets that have waited longest, and reports what their clusters have said so far.
func (f *Fleet) diagnose() {
	slices.SortStableFunc(f.suspected, func(a, b suspected) int { return a.Since.Compare(b.Since) })
	for _, s := range f.suspected[:min(len(f.suspected), plan.MaxReported)] {
		key := s.suspectKey()
		f.Suspects = append(f.Suspects, Suspect{Key: key, Application: s.Subject.Name, Cluster: s.cluster.Cluster})
		blocked := &f.Plan.Blocked[s.position]
		cause, known := f.Causes[key]
		if !known {
			cause = f.lastFinding(blocked)
		}
		if cause != nil {
			blocked.Reason, blocked.Message = cause.Reason, names.Shorten(cause.Message, plan.MaxMessage)
		}
	}
}

// lastFinding lets a diagnosis stand until the next, so that a restart does not blank it.
func (f *Fleet) lastFinding(blocked *v1alpha1.Blocked) *diagnose.Cause {
	status := &f.Workload.Status
	for _, last := range status.Blocked {
		samePlace := last.Cluster == blocked.Cluster && last.App == blocked.App
		if samePlace && plan.IsDiagnosis(last.Reason) && status.ObservedGeneration == f.Workload.Generation {
			return &diagnose.Cause{Reason: last.Reason, Message: last.Message}
		}
	}
	return nil
}

// Preview plans every Application as the spec would have it in the end, past all gates and
// with its refs as they are written.
func (f *Fleet) Preview() {
	for t := range f.targets {
		d := f.desired(t, f.History.Asked)
		d.Follows = true
		if !d.Wanted() || !t.cluster.Registered() {
			continue
		}
		if problem := cmp.Or(f.problem(t, &d), t.conflict); problem != nil {
			f.block(t, problem)
		}
		if d.App != nil {
			f.Plan.Create = append(f.Plan.Create, f.application(t, d.App, f.specFor(t, &d), nil))
		}
	}
	f.report()
}
