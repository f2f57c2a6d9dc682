package converge

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery/plan"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/delivery/rollout"
	"github.com/argofleet/argofleet/internal/delivery/source"
)

// This file lets a pass skip the clusters that nothing has happened to.
//
// A cluster is settled when all its targets are ready with its stage's rollout, and a pass has had nothing to write
// for it. Judging it again would give the same, whatever the time and however other clusters do, until its Applications
// change or other rollouts concern it. So it rests: it has no targets, and what was found of it is repeated.
// Any question that this does not answer wakes it first, which lays it out like the others.

// Settled is what a Fleet leaves to that of the next pass. It holds only if that pass's History has resumed.
type Settled struct {
	// clusters are in the order of the stages.
	clusters []*cluster
	byKey    map[types.NamespacedName]*cluster
	project  *builtProject
	// stamps are those of all Applications, in the order in which the pass got them.
	stamps []argocd.Stamp
}

// settled is what a pass has found of one cluster.
type settled struct {
	// stamp is the Cluster of its Applications' stamps, and content the sum of their Content.
	stamp, content uint64
	// target is its stage's rollout. The others are the Fleet's.
	target, goal, inForce *rollout.Rollout

	// ready counts its targets, but for those in behind, which the goal changes.
	ready         int32
	behind        []string
	readyWithGoal bool
	warnings      []warning
	// reports are those of its Applications that follow refs.
	reports []source.Report
	// repositories are those that its project has to permit, and inOwn is true if any is in the WorkloadApp's own.
	repositories []string
	inOwn        bool
}

type warning struct {
	app string
	*plan.Cause
}

// Busy counts the clusters that are not settled, or that have a rollout coming.
func (s *Settled) Busy() (count int) {
	for _, c := range s.clusters {
		if c.settled == nil || len(c.settled.behind) > 0 {
			count++
		}
	}
	return count
}

// Leave follows all planning. It lets go of the targets, and with them of the Applications.
func (f *Fleet) Leave() *Settled {
	for _, c := range f.clusters {
		*c = cluster{Cluster: c.Cluster, name: c.name, settled: c.settled}
	}
	return new(f.Settled)
}

// rest lets the clusters rest that were settled, and have the same Applications. It returns all others of both.
func (f *Fleet) rest(applications []*argocd.Application) (awake []*cluster, others []*argocd.Application) {
	// Fetching them from memory is most of a pass over a large fleet, and quickest in a loop that does nothing else.
	f.all, f.stamps = applications, slices.Grow(f.stamps[:0], len(applications))
	for _, live := range applications {
		f.stamps = append(f.stamps, live.Stamped())
	}
	unexplained := make(map[uint64]uint64, len(f.clusters))
	for _, stamp := range f.stamps {
		unexplained[stamp.Cluster] += stamp.Content
	}
	for _, c := range f.clusters {
		if c.rests = c.settled != nil && unexplained[c.settled.stamp] == c.settled.content; c.rests {
			delete(unexplained, c.settled.stamp)
		} else {
			c.settled, awake = nil, append(awake, c)
		}
	}
	for i, stamp := range f.stamps {
		if _, differs := unexplained[stamp.Cluster]; differs {
			others = append(others, applications[i])
		}
	}
	return awake, others
}

// awake returns a selected cluster with its targets.
func (f *Fleet) awake(selected *render.Cluster) *cluster {
	c := f.byKey[selected.NamespacedName]
	f.wake(c)
	return c
}

func (f *Fleet) wake(c *cluster) {
	if !c.rests {
		return
	}
	if f.byStamp == nil {
		f.byStamp = make(map[uint64][]*argocd.Application, len(f.clusters))
		for i, stamp := range f.stamps {
			f.byStamp[stamp.Cluster] = append(f.byStamp[stamp.Cluster], f.all[i])
		}
	}
	its := f.byStamp[c.settled.stamp]
	c.settled, c.rests = nil, false
	f.layOut([]*cluster{c}, its)
}

// wakeUnless wakes each cluster for which something does not hold of what was found.
func (f *Fleet) wakeUnless(holds func(*cluster) bool) {
	for _, c := range f.clusters {
		if c.rests && !holds(c) {
			f.wake(c)
		}
	}
}

// settle notes what has been found of a cluster that has just been converged, if that will last.
// All its targets have been counted as ready, or reported as behind, and none has been written.
func (f *Fleet) settle(c *cluster, ready int32) {
	whole := len(c.targets) > 0 && int(ready)+len(c.behind) == len(c.targets)
	if !whole || c.Unreachable || !f.History.Unmoved(c.Cluster) || c.any(f.restless) {
		return
	}
	s := &settled{
		stamp: c.targets[0].live.Stamped().Cluster, target: c.stage.Target, goal: f.goal, inForce: f.inForce,
		ready: ready, behind: c.behind, readyWithGoal: true, reports: f.reportsOn(c),
	}
	own := render.OwnProject(f.Workload)
	for _, t := range c.targets {
		s.content += t.live.Stamped().Content
		s.readyWithGoal = s.readyWithGoal && (!f.wants(t, f.goal) || f.hasRollout(t, f.goal))
		s.inOwn = s.inOwn || t.live.Spec.Project == own
		for _, cause := range f.Assessor.Warnings(t.live) {
			s.warnings = append(s.warnings, warning{t.app, cause})
		}
		asked := f.desired(t, f.History.Asked).App
		for _, one := range slices.Concat(t.live.Spec.AllSources(), asked.Spec.AllSources()) {
			if !slices.Contains(s.repositories, one.RepoURL) {
				s.repositories = append(s.repositories, one.RepoURL)
			}
		}
	}
	// Most clusters have the same, and one list is quicker to compare with itself.
	if last := f.lastSettled; last != nil {
		share(&s.repositories, last.repositories)
		share(&s.reports, last.reports)
		share(&s.behind, last.behind)
	}
	c.settled, f.lastSettled = s, s
}

func share[T comparable](list *[]T, other []T) {
	if slices.Equal(*list, other) {
		*list = other
	}
}

// restless is true of a target that is not simply well, or that depends on more than its own Application.
func (f *Fleet) restless(t *target) bool {
	asked := f.desired(t, f.History.Asked).App
	if !t.healthy() || !f.hasRollout(t, t.cluster.stage.Target) || asked == nil || !f.wants(t, f.inForce) {
		return true
	}
	isParent := asked.AppOfApps || len(t.live.Status.Children) > 0 || !t.cluster.IsDestinationOf(t.live)
	return isParent || t.conflict != nil || t.live.Name != t.name || t.cluster.placed[t.app].RolledBackFrom != 0
}

// repeat reports a resting cluster as converging it would.
func (f *Fleet) repeat(c *cluster) {
	s := c.settled
	f.Summary.Ready += s.ready
	f.Summary.Waiting += int32(len(s.behind))
	for _, app := range s.behind[:min(len(s.behind), plan.MaxReported-f.listedBehind)] {
		f.blockHealthy(c, app, c.stage.Behind)
	}
}
