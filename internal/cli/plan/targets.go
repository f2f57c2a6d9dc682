package plan

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/cli/preview"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/delivery/rollout"
	"github.com/argofleet/argofleet/internal/kube/status"
)

// target is one app on one cluster.
type target struct {
	stage, cluster, app string
	// version is the cluster's Kubernetes, which a chart may ask for.
	version string
	// live is its Application. before and after are what is compared. Any of them may be nil.
	live          *argocd.Application
	before, after *argocd.ApplicationSpec
	// base is what it had before the rollouts that are under way. Its stage tests all that has come since.
	base *argocd.ApplicationSpec
	// name is that of its Application, which may be yet to come.
	name string
	// orphaned is true if its Application goes, and its workloads stay.
	orphaned bool
	// delivered is true if it has the change already.
	delivered bool
	// unknown says why it cannot be compared.
	unknown string
}

// byApp holds one cluster's Applications.
type byApp map[string]*argocd.Application

// layout is a WorkloadApp's clusters in their stages, with the Applications that they have and that the spec asks for.
type layout struct {
	*preview.Delivery
	stages      rollout.Stages
	picked      []*render.Cluster
	live, asked map[types.NamespacedName]byApp
	// deletes holds the Applications that go, and is true of those whose workloads go too.
	deletes map[string]bool
}

func newLayout(delivery *preview.Delivery) (*layout, error) {
	state := &delivery.State
	l := &layout{
		Delivery: delivery, deletes: map[string]bool{},
		live: map[types.NamespacedName]byApp{}, asked: map[types.NamespacedName]byApp{},
	}
	for i := range state.Applications {
		index(l.live, state.Applications[i], state.Applications[i])
	}
	for _, asked := range delivery.Plan.Create {
		index(l.asked, asked, asked)
		// One that is to be adopted has no labels yet, and its objects are there already.
		if running := delivery.Live[asked.Name]; running != nil && state.Workload.Spec.Adopt {
			index(l.live, asked, running)
		}
	}
	for _, application := range delivery.Plan.Orphan {
		l.deletes[application.Name] = false
	}
	for _, deletion := range delivery.Plan.Delete {
		l.deletes[deletion.Live.Name] = true
	}
	selection, err := render.Select(state.Workload, state.Clusters)
	if err != nil {
		return nil, err
	}
	l.picked = selection.Matched
	clusters := slices.Clone(l.picked)
	// A cluster that is no longer picked loses its apps, which is a change too.
	for i := range state.Clusters {
		if cluster := &state.Clusters[i]; l.live[cluster.NamespacedName] != nil && !slices.Contains(clusters, cluster) {
			clusters = append(clusters, cluster)
		}
	}
	l.stages, err = rollout.NewStages(&state.Workload.Spec.Rollout, clusters)
	return l, err
}

// index files an Application under the cluster and the app that some labels name.
func index(into map[types.NamespacedName]byApp, labelled, application *argocd.Application) {
	cluster := render.ClusterKey(labelled)
	if into[cluster] == nil {
		into[cluster] = byApp{}
	}
	into[cluster][labelled.Labels[v1alpha1.LabelApp]] = application
}

// ofSpec returns the targets as the spec has them, once every rollout has ended.
func (l *layout) ofSpec() []*target {
	return l.targets(nil, func(t *target, cluster *render.Cluster) {
		if asked := l.asked[cluster.NamespacedName][t.app]; asked != nil {
			t.name, t.after = asked.Name, &asked.Spec
		}
	})
}

// ofRollout returns the targets as a rollout has them.
func (l *layout) ofRollout(history *rollout.History, chosen *rollout.Rollout) []*target {
	base := history.Last(func(r *rollout.Rollout) bool {
		return r.Completed && !r.Withdrawn && r.Number() <= chosen.Number()
	})
	return l.targets(history.Apps(chosen).Names, func(t *target, cluster *render.Cluster) {
		desired := history.Desired(chosen, cluster, t.app)
		switch {
		case desired.Err != nil:
			t.unknown = desired.Err.Error()
		case desired.Wanted() && !desired.Usable():
			t.unknown = "the rollout has no revision for one of its sources"
		case desired.Wanted():
			t.name, t.after = cmp.Or(t.name, desired.App.NameOn(cluster)), l.specOf(t, &desired, cluster)
		}
		latest := history.Last(func(r *rollout.Rollout) bool { return !r.Withdrawn && r.Stages[t.stage] != nil })
		t.delivered, t.base = latest.Number() > chosen.Number() || sameInput(t.before, t.after), nil
		if earlier := history.Desired(base, cluster, t.app); earlier.Usable() {
			t.name, t.base = cmp.Or(t.name, earlier.App.NameOn(cluster)), l.specOf(t, &earlier, cluster)
		}
	})
}

// specOf adds what a rollout does not hold: the cluster's address, and the project.
func (l *layout) specOf(t *target, desired *rollout.Desired, cluster *render.Cluster) *argocd.ApplicationSpec {
	spec := desired.Spec()
	spec.Destination = desired.App.DestinationOn(cluster)
	spec.Project = cmp.Or(spec.Project, render.ProjectOf(l.State.Workload))
	if known := cmp.Or(l.asked[cluster.NamespacedName][t.app], t.live); known != nil {
		spec.Project = known.Spec.Project
	}
	return &spec
}

// targets goes through the stages in order, and has want say what each app of each cluster is to be.
func (l *layout) targets(apps []string, want func(*target, *render.Cluster)) (targets []*target) {
	for _, stage := range l.stages {
		for _, cluster := range stage.Clusters {
			key := cluster.NamespacedName
			names := slices.AppendSeq(slices.Clone(apps), maps.Keys(l.live[key]))
			names = slices.AppendSeq(names, maps.Keys(l.asked[key]))
			slices.Sort(names)
			blank := target{stage: stage.Name, cluster: render.Describe(key, l.State.Workload.Namespace)}
			if blank.version, blank.unknown = l.reach(cluster); blank.unknown != "" {
				targets = append(targets, &blank)
				continue
			}
			if l.Unlisted {
				folders := blank
				folders.app, folders.unknown = "spec.appsFrom", "its folders cannot be listed"
				targets = append(targets, &folders)
			}
			for _, app := range slices.Compact(names) {
				t := blank
				if t.app, t.live = app, l.live[key][app]; t.live != nil {
					t.name, t.before, t.base = t.live.Name, &t.live.Spec, &t.live.Spec
				}
				if slices.Contains(l.picked, cluster) {
					want(&t, cluster)
				}
				l.settleRemoval(&t)
				if cmp.Or(t.base, t.before, t.after) != nil || t.unknown != "" {
					targets = append(targets, &t)
				}
			}
		}
	}
	return targets
}

// reach returns a cluster's version, or why Argo CD cannot render for it.
func (l *layout) reach(cluster *render.Cluster) (version, problem string) {
	resource := l.Clusters[cluster.NamespacedName]
	if resource == nil || !cluster.Registered() {
		return "", "the cluster is not registered with Argo CD yet"
	}
	if _, unreachable := status.UnreachableSince(resource); unreachable {
		return "", "the cluster is unreachable"
	}
	return resource.Status.KubernetesVersion, ""
}

// settleRemoval says what becomes of the workloads of an Application that is not wanted.
func (l *layout) settleRemoval(t *target) {
	if t.live == nil || t.after != nil || t.delivered || t.unknown != "" {
		return
	}
	deletes, goes := l.deletes[t.live.Name]
	if t.orphaned = !deletes; !goes {
		t.unknown = "its Application is not wanted, and is not removed for now; see kubectl argofleet status"
	}
}
