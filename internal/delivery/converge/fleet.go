// Package converge brings each cluster to its stage's rollout: it finds each target's
// Application, says how that is doing, and plans the writes, in the order of dependsOn.
//
// A pass calls LayOut first (claim.go). Package rollout then asks how the clusters are doing (observe.go), and gives
// each stage its rollout. Converge (converge.go) makes one choice for each target. What a target may wait for is in
// order.go, and how its Application is written in writes.go. So no write here asks a gate: the stage has done that.
// A cluster that is as the last pass left it has no targets in all this (settled.go).
//
// It may import api, argocd, diagnose, kube/manifest, kube/names, and all packages of delivery but migrate.
package converge

import (
	"iter"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery/adoption"
	"github.com/argofleet/argofleet/internal/delivery/health"
	"github.com/argofleet/argofleet/internal/delivery/plan"
	"github.com/argofleet/argofleet/internal/delivery/prune"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/delivery/rollout"
	"github.com/argofleet/argofleet/internal/diagnose"
)

// Fleet is the selected clusters of one WorkloadApp in one pass.
type Fleet struct {
	// Plan, Assessor and History are those of the pass.
	Plan     *plan.Plan
	Assessor *health.Assessor
	History  *rollout.History
	Workload *v1alpha1.WorkloadApp
	Holds    *prune.Holds
	// Repositories are those that the instance declares.
	Repositories []v1alpha1.Repository
	// LacksProject reports whether a project that an app names does not exist. It may be nil.
	LacksProject func(name string) bool
	// Awaits returns the WorkloadApp that a cluster has to wait for before it gets a rollout, or
	// with nil before it gets anything.
	Awaits func(cluster *render.Cluster, r *rollout.Rollout) *plan.Cause
	// Causes holds what is known of each Suspect, by its Key. A nil one means that nothing was found.
	Causes map[string]*diagnose.Cause
	// Previewing is true when there are no records to go by, and nothing will be written.
	Previewing bool
	// Settles is true when the next pass may take over what this one finds.
	Settles bool

	// Summary and PendingAdoptions are complete after Converge.
	Summary          v1alpha1.WorkloadSummary
	PendingAdoptions adoption.Pending
	// Suspects are worth looking at on their clusters.
	Suspects []Suspect
	// Judged counts the targets that have been laid out.
	Judged int

	key       types.NamespacedName
	approvals adoption.Approvals
	// Settled has its clusters.
	Settled
	// unclaimed holds the Applications that belong to no target.
	unclaimed []*argocd.Application
	pruner    *prune.Pruner
	// inForce says which targets should exist in the end, and goal is the rollout that all stages are heading for.
	inForce, goal *rollout.Rollout
	// suspected holds all that could be Suspects, of which only a few are looked at.
	suspected []suspected
	// listedBehind counts the healthy targets in Blocked that only wait for their stage to begin the goal.
	listedBehind int

	// all holds the Applications, laidOut those that are not on a resting cluster, and byStamp all by their cluster.
	all, laidOut []*argocd.Application
	byStamp      map[uint64][]*argocd.Application
	lastSettled  *settled
}

// cluster is one that is selected.
type cluster struct {
	*render.Cluster
	// name is how status names it.
	name    string
	stage   *rollout.Stage
	targets []*target
	byApp   map[string]*target
	// placed is the history's own map, so what is put there is stored.
	placed map[string]rollout.Placement

	// blocked keeps the stage's rollout from it, and turn keeps it from any change in this pass. Either may be nil.
	blocked, turn *plan.Cause
	// failing holds the apps that have halted its stage.
	failing map[string]bool
	// behind holds the apps that only wait for its stage to begin the goal.
	behind []string

	// settled is for the next pass. While rests is true it is from an earlier one, and the cluster has no targets.
	settled *settled
	rests   bool
}

// target is one app on one cluster.
type target struct {
	cluster *cluster
	app     string
	// name is the one that the spec asks for, and conflict says why its Application cannot have that.
	name     string
	conflict *plan.Cause
	// generated is the same, unless the spec chooses one.
	generated string
	// live is its Application, if there is one. It is someone else's while adopting is true.
	live     *argocd.Application
	adopting bool
	// held is true under any hold.
	held bool
	// orphan is set if it has an Application, and should have none in the end.
	orphan *prune.Orphan
	// misaddressed is true while its Application lacks the cluster's address.
	misaddressed bool
	// begun is true if the last pass left it on its way, or was about to write it.
	begun bool
	health.Health

	// matched remembers the last comparison of live with a desired spec. Most rollouts have the same.
	matched struct {
		app       *render.App
		revisions []string
		has       bool
	}
	// compared is the same while it is adopting, for the differences that nobody has approved.
	compared struct {
		app         *render.App
		revisions   []string
		differences []adoption.Difference
	}
}

// target returns one for any app, so that no caller has to know which rollouts have it.
func (c *cluster) target(app string) *target {
	if c.byApp[app] == nil {
		c.byApp[app] = &target{cluster: c, app: app}
		c.targets = append(c.targets, c.byApp[app])
	}
	return c.byApp[app]
}

func (c *cluster) any(holds func(*target) bool) bool { return slices.ContainsFunc(c.targets, holds) }

// targets yields all of them, in the order of the stages.
func (f *Fleet) targets(yield func(*target) bool) { targetsOf(f.clusters)(yield) }

func targetsOf(clusters []*cluster) iter.Seq[*target] {
	return func(yield func(*target) bool) {
		for _, c := range clusters {
			for _, t := range c.targets {
				if !yield(t) {
					return
				}
			}
		}
	}
}

func (f *Fleet) desired(t *target, r *rollout.Rollout) rollout.Desired {
	return f.History.Desired(r, t.cluster.Cluster, t.app)
}

func (f *Fleet) wants(t *target, r *rollout.Rollout) bool {
	return f.History.Wants(r, t.cluster.Cluster, t.app)
}

// ours reports whether it has an Application that the operator has written, for the cluster as it is now.
func (t *target) ours() bool {
	return t.live != nil && !t.adopting && !t.cluster.RebuiltSince(t.live)
}

// damaged is true of one whose Application is missing, or has been edited.
func (t *target) damaged() bool { return t.live == nil || (!t.adopting && render.Edited(t.live)) }

// healthy reports whether its Application is proven for whichever rollout it has.
func (t *target) healthy() bool {
	return t.ours() && !t.held && t.Ready() && !t.misaddressed
}

// has reports whether a target's Application differs from what is desired only in what needs no gate.
func (f *Fleet) has(t *target, d *rollout.Desired) bool {
	if d.App == nil || !t.ours() || !t.cluster.Registered() {
		return false
	}
	revisions := d.TargetRevisions()
	given := t.cluster.placed[t.app].Rollout
	if !d.Follows && !d.Rollout.Spec.Pinned && (given == nil || !given.Spec.Pinned) {
		// It followed its refs until pinRevisions was set, so it has the rollout at whichever revision it has got to.
		revisions = d.App.Running(t.live)
	} else if d.Unresolved() >= 0 {
		return false
	}
	if m := &t.matched; m.app != d.App || !slices.Equal(m.revisions, revisions) {
		spec := t.live.Spec
		if render.EditedUnseen(t.live) {
			spec = argocd.WithoutNewerFields(&spec)
		}
		if revisions != nil {
			spec = render.At(spec, render.Reported(t.live))
		}
		m.app, m.revisions = d.App, revisions
		m.has = t.live.Name == t.nameFor(d.App) && render.Has(spec, d.App.Spec, revisions)
	}
	return t.matched.has
}

// hasRollout is has for a rollout, which may be nil.
func (f *Fleet) hasRollout(t *target, r *rollout.Rollout) bool {
	d := f.desired(t, r)
	return f.has(t, &d)
}

// nameFor saves working a generated name out again.
func (t *target) nameFor(app *render.App) string {
	if app.ChosenName == "" && t.generated != "" {
		return t.generated
	}
	return app.NameOn(t.cluster.Cluster)
}

// problem returns what keeps a target from what is desired, however its gates stand. Most of that needs a person.
func (f *Fleet) problem(t *target, d *rollout.Desired) *plan.Cause {
	switch {
	case d.Err != nil:
		return &plan.Cause{Reason: v1alpha1.ReasonInvalidSpec, Message: d.Err.Error()}
	case d.App == nil:
		return nil
	}
	name, project := t.nameFor(d.App), f.History.ChosenProject(t.cluster.Cluster, t.app)
	switch {
	case f.missing(project):
		return plan.Causef(v1alpha1.ReasonInvalidSpec,
			"its project is AppProject %s, which does not exist; create it, or mend the name", project)
	case t.conflict != nil && name == t.name:
		return t.conflict
	case t.live != nil && t.live.Name != name:
		return plan.Causef(v1alpha1.ReasonConflict, "its Application is named %s, and cannot be renamed to %s; "+
			"set applicationName so that it gives the name that it has", t.live.Name, name)
	case t.live == nil && name != t.name && f.Assessor.Find(name) != nil:
		return plan.Causef(v1alpha1.ReasonConflict, "Application %s exists, and is not this app's", name)
	case f.has(t, d):
		return nil
	case d.Unresolved() >= 0:
		repository := d.App.Spec.AllSources()[d.Unresolved()].RepoURL
		return plan.Causef(v1alpha1.ReasonWaitingForDependency, "waiting for a revision of %s", repository)
	case t.live == nil:
		return nil
	}
	if err := d.App.CheckReleaseNames(t.live, t.adopting); err != nil {
		return &plan.Cause{Reason: v1alpha1.ReasonReleaseRenamed, Message: err.Error()}
	}
	if t.adopting {
		return f.awaitsAdoption(t, d)
	}
	return nil
}

// retryDue is true of a failure from before a person's last Retry.
func (f *Fleet) retryDue(t *target) bool {
	if !t.Failed || t.held || t.live == nil {
		return false
	}
	at, _ := f.History.Retry(t.cluster.stage)
	return t.Since.Before(at)
}
