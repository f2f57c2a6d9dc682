package converge

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery/adoption"
	"github.com/argofleet/argofleet/internal/delivery/health"
	"github.com/argofleet/argofleet/internal/delivery/plan"
	"github.com/argofleet/argofleet/internal/delivery/prune"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/delivery/source"
	"github.com/argofleet/argofleet/internal/kube/manifest"
)

// LayOut finds each target's Application among those that are labelled as the workload's, and assesses it.
// It passes over the clusters that are still as the last pass left them. What that has left may be nil.
func (f *Fleet) LayOut(applications []*argocd.Application, last *Settled) {
	f.key, f.approvals = manifest.Key(f.Workload), adoption.ApprovalsOf(f.Workload)
	f.listClusters(last)
	awake, others := f.clusters, applications
	if last != nil {
		awake, others = f.rest(applications)
	}
	f.History.BeforeRevising = func() { f.wakeUnless(func(*cluster) bool { return false }) }
	f.layOut(awake, others)
	f.refuseTooManyAdoptions()
}

// listClusters puts them in the order of the stages, unless the last pass has done so.
func (f *Fleet) listClusters(last *Settled) {
	if last != nil {
		f.Settled = *last
	} else {
		f.byKey = map[types.NamespacedName]*cluster{}
	}
	position := 0
	for _, stage := range f.History.Stages {
		for _, selected := range stage.Clusters {
			if last == nil {
				c := &cluster{Cluster: selected, name: render.Describe(selected.NamespacedName, f.key.Namespace)}
				f.clusters, f.byKey[c.NamespacedName] = append(f.clusters, c), c
			}
			f.clusters[position].stage = stage
			position++
		}
	}
}

// layOut takes some clusters, and the Applications that may be theirs.
func (f *Fleet) layOut(clusters []*cluster, applications []*argocd.Application) {
	f.laidOut = append(f.laidOut, applications...)
	for _, c := range clusters {
		f.open(c)
		f.addAsked(c)
	}
	// Names count before labels, which people can edit.
	unclaimed := make(map[string]*argocd.Application, len(applications))
	for _, live := range applications {
		unclaimed[live.Name] = live
	}
	refuseSharedNames(clusters)
	for t := range targetsOf(clusters) {
		t.claimByName(unclaimed)
	}
	for _, live := range slices.SortedFunc(maps.Values(unclaimed), plan.ByName) {
		f.claimByLabels(live)
	}
	// A target whose Application was deleted, and that the spec no longer has, is known only to the history.
	for _, c := range clusters {
		for _, app := range slices.Sorted(maps.Keys(c.placed)) {
			c.target(app)
		}
	}
	for t := range targetsOf(clusters) {
		if t.live == nil && t.conflict == nil && t.name != "" {
			f.considerUnlabelled(t)
		}
		f.recoverKept(t)
		f.assess(t)
		f.Judged++
	}
}

// open makes a cluster ready to have targets.
func (f *Fleet) open(c *cluster) *cluster {
	c.byApp, c.placed = map[string]*target{}, f.History.Placed(c.Cluster)
	return c
}

// addAsked makes a target of each app that the spec has for a cluster, and names its Application.
func (f *Fleet) addAsked(c *cluster) {
	for _, app := range f.History.Apps(f.History.Asked).Names {
		asked := f.History.Desired(f.History.Asked, c.Cluster, app)
		if !asked.Wanted() {
			continue
		}
		t := c.target(app)
		if asked.App != nil && asked.App.ChosenName != "" {
			t.name = asked.App.ChosenName
		} else {
			t.generated = render.ApplicationName(f.key, app, c.NamespacedName)
			t.name = t.generated
		}
	}
}

// refuseSharedNames blocks both targets. Letting the first have the name would make that depend on their order.
func refuseSharedNames(clusters []*cluster) {
	first := map[string]*target{}
	for t := range targetsOf(clusters) {
		if other, taken := first[t.name]; taken {
			t.conflict = plan.Causef(v1alpha1.ReasonInvalidSpec,
				"applicationName gives %s more than once; make it differ for each app, and put ${cluster.name} in it",
				t.name)
			other.conflict = t.conflict
		}
		first[t.name] = t
	}
}

// claimByName disregards labels, which may have been edited. But a name that the user chose
// may have been meant for another cluster.
func (t *target) claimByName(unclaimed map[string]*argocd.Application) {
	live := unclaimed[t.name]
	if live == nil {
		return
	}
	if t.generated == "" {
		labelled := manifest.ClusterOwner.Owns(t.cluster.NamespacedName, live)
		if t.conflict != nil || (!labelled && !t.cluster.IsDestinationOf(live)) {
			return
		}
	}
	t.live = live
	delete(unclaimed, t.name)
}

// claimByLabels places an Application whose name is not one that the spec now gives.
func (f *Fleet) claimByLabels(live *argocd.Application) {
	if c := f.byKey[render.ClusterKey(live)]; c != nil && c.target(live.Labels[v1alpha1.LabelApp]).live == nil {
		c.target(live.Labels[v1alpha1.LabelApp]).live = live
	} else {
		f.unclaimed = append(f.unclaimed, live)
	}
}

// assess takes the timeout from the spec as it is now. Like the deletion policy, it is not held back.
func (f *Fleet) assess(t *target) {
	t.held = f.Holds.Cover(t.app, t.cluster.Cluster, t.live)
	if !t.ours() {
		return
	}
	t.misaddressed = f.kept(t).Readdressed(t.live, t.cluster.Cluster, t.live.Spec.Project) != nil
	placement := t.cluster.placed[t.app]
	t.begun = placement.Proving || t.live.Annotations[v1alpha1.AnnotationUnproven] != ""
	// With another label, the write that was noted has not happened, and the time on it is of an earlier change.
	clock := health.Clock{
		Timeout: render.DefaultTimeout, Held: t.held, Proving: placement.Proving && placement.Label == t.live.Rollout(),
	}
	if asked := f.desired(t, f.History.Asked); asked.App != nil {
		clock.Timeout = asked.App.Timeout
	}
	t.Health = f.Assessor.Assess(t.live, t.cluster.Cluster, clock)
	f.noticeRollback(t)
}

// Absent lists the clusters that have Applications and are not selected.
func (f *Fleet) Absent() []types.NamespacedName {
	keys := sets.New[types.NamespacedName]()
	for _, live := range f.unclaimed {
		if key, labelled := manifest.ClusterOwner.Of(live); labelled && f.byKey[key] == nil {
			keys.Insert(key)
		}
	}
	return keys.UnsortedList()
}

// FindOrphans hands the pruner each Application that should not exist in the end. It follows decisions and recording.
func (f *Fleet) FindOrphans(pruner *prune.Pruner) {
	f.pruner, f.inForce = pruner, f.History.InForce()
	f.wakeUnless(func(c *cluster) bool { return c.settled.inForce == f.inForce })
	apps, spared := f.History.Apps(f.inForce), f.History.Spared()
	for t := range f.targets {
		if t.live != nil && !t.adopting && !f.wants(t, f.inForce) && !f.wants(t, spared) {
			t.orphan = pruner.Add(t.live)
			t.orphan.Selected, t.orphan.Dropped = true, !apps.Has(t.app)
			t.orphan.Overtaken = f.History.HasOvertaken(t.cluster.stage, t.app)
			t.orphan.Undone = f.inForce.BegunBy(t.cluster.stage, t.live.CreationTimestamp.Time)
		}
	}
	for _, live := range f.unclaimed {
		o := pruner.Add(live)
		o.Selected, o.Dropped = f.byKey[o.Key] != nil, !apps.Has(o.App)
	}
}

// DestinationOf returns the project and the destination that an app's Application has on a cluster.
func (f *Fleet) DestinationOf(app *render.App, cluster *render.Cluster) source.Destination {
	kept := f.History.Kept(cluster.NamespacedName, app.Name())
	var live *argocd.Application
	// Restore lays no clusters out.
	if f.byKey[cluster.NamespacedName] != nil {
		live = f.Live(cluster, app.Name())
	}
	return source.Destination{
		Project:     f.ProjectFor(cluster, app.Name(), live, kept),
		Destination: kept.Address(app.DestinationOn(cluster), cluster),
	}
}

// EachAsked yields each target that the spec calls for, with its Application if it has one. Resting clusters have none.
func (f *Fleet) EachAsked(visit func(app *render.App, cluster *render.Cluster, live *argocd.Application)) {
	for t := range f.targets {
		if asked := f.desired(t, f.History.Asked); asked.App != nil && t.cluster.Registered() {
			visit(asked.App, t.cluster.Cluster, f.Live(t.cluster.Cluster, t.app))
		}
	}
}

// Reports returns what Applications have found at the refs that they follow. Some may be repeated.
func (f *Fleet) Reports() (all []source.Report) {
	var last []source.Report
	for _, c := range f.clusters {
		if reports := f.reportsOn(c); !slices.Equal(reports, last) {
			all, last = append(all, reports...), reports
		}
	}
	return all
}

func (f *Fleet) reportsOn(c *cluster) (reports []source.Report) {
	if c.rests {
		return c.settled.reports
	}
	if f.History.PinRevisions || !c.Registered() {
		return nil
	}
	for _, t := range c.targets {
		if asked := f.desired(t, f.History.Asked); asked.App != nil && t.ours() {
			reports = append(reports, source.ReportsOf(asked.App, t.live)...)
		}
	}
	return reports
}
