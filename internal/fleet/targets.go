package fleet

import (
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/delivery/rollout"
	"github.com/argofleet/argofleet/internal/kube/manifest"
)

// Target is one app of a WorkloadApp on one cluster.
type Target struct {
	Cluster types.NamespacedName `json:"-"`
	App     string               `json:"app"`
	// Stage is empty on a cluster that is drained or no longer selected, and while the WorkloadApp is being deleted.
	Stage string `json:"stage,omitempty"`
	// State is its health. One that is healthy is Ready, even while it waits for its turn.
	State   State  `json:"state"`
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
	// Rollout is the one that last changed it, and Revision names in brief what it runs.
	Rollout  int64  `json:"rollout,omitempty"`
	Revision string `json:"revision,omitempty"`
	// Behind says which change it lacks. LeftBehind is true if its stage has moved on without it.
	Behind     string `json:"behind,omitempty"`
	LeftBehind bool   `json:"leftBehind,omitempty"`
	// Held says who holds it and why, if anyone does.
	Held string `json:"held,omitempty"`
	// Application is its name in Argo CD. It is empty if there is none, or the user may not read it.
	Application string `json:"application,omitempty"`
}

// placedTarget is what is known of a target before it is judged.
type placedTarget struct {
	cluster *render.Cluster
	app     string
	stage   string
	// placement has no Rollout until the target is given one.
	placement rollout.Placement
	live      *argocd.Application
}

// Targets returns a WorkloadApp's apps on each of its clusters, by stage and then by cluster. It goes by Applications
// where those have been read, and otherwise by what the operator has recorded and reported of them.
func (r *Resources) Targets(workload *v1alpha1.WorkloadApp, now time.Time) []Target {
	clusters, records := r.clustersOf(workload.Instance()), r.recordsOf(workload)
	placed := r.place(workload, clusters, openRecords(workload, records))
	judge := newJudge(r, NewHistory(workload, records), clusters, now)
	judge.allReported = judge.accountsFor(placed)
	behind := newLag(judge.history, placed)
	targets := make([]Target, len(placed))
	for i := range placed {
		targets[i] = judge.target(&placed[i])
		targets[i].Behind, targets[i].LeftBehind = behind.of(&placed[i])
	}
	return targets
}

// place lists the targets that the spec asks for, that a rollout has given, or that have an Application.
func (r *Resources) place(
	workload *v1alpha1.WorkloadApp, clusters []render.Cluster, records *rollout.History,
) (placed []placedTarget) {
	live := r.applicationsOf(workload)
	// A selector that cannot be used picks nothing here, and the WorkloadApp's status says why.
	selection, _ := render.Select(workload, clusters)
	if workload.DeletionTimestamp != nil {
		selection.Matched = nil
	}
	stages, _ := rollout.NewStages(&workload.Spec.Rollout, selection.Matched)
	goingTo := appsGoingTo(workload)
	for _, stage := range stages {
		for _, cluster := range stage.Clusters {
			has, its := records.Placed(cluster), live[cluster.NamespacedName]
			delete(live, cluster.NamespacedName)
			apps := slices.AppendSeq(slices.AppendSeq(goingTo(cluster), maps.Keys(has)), maps.Keys(its))
			slices.Sort(apps)
			for _, app := range slices.Compact(apps) {
				placed = append(placed, placedTarget{cluster, app, stage.Name, has[app], its[app]})
			}
		}
	}
	for _, key := range slices.SortedFunc(maps.Keys(live), compareKeys) {
		cluster := &render.Cluster{NamespacedName: key}
		if resource := r.Clusters[key]; resource != nil {
			cluster = new(asReported(resource))
		}
		for _, app := range slices.Sorted(maps.Keys(live[key])) {
			placed = append(placed, placedTarget{cluster: cluster, app: app, live: live[key][app]})
		}
	}
	return placed
}

// appsGoingTo returns a function that names the apps which the spec has for a cluster.
func appsGoingTo(workload *v1alpha1.WorkloadApp) func(*render.Cluster) []string {
	matchers := map[string]render.Matcher{}
	for _, app := range AppsOf(workload) {
		if matcher, err := render.NewMatcher(app.Clusters); err == nil {
			matchers[app.Name] = matcher
		}
	}
	return func(cluster *render.Cluster) (apps []string) {
		for app, matcher := range matchers {
			if matcher.Matches(cluster) {
				apps = append(apps, app)
			}
		}
		return apps
	}
}

// applicationsOf returns a WorkloadApp's Applications, by cluster and then by app.
func (r *Resources) applicationsOf(
	workload *v1alpha1.WorkloadApp,
) map[types.NamespacedName]map[string]*argocd.Application {
	byCluster := map[types.NamespacedName]map[string]*argocd.Application{}
	for _, application := range r.Applications[r.Home(workload)] {
		if !manifest.WorkloadOwner.Owns(manifest.Key(workload), application) {
			continue
		}
		cluster := render.ClusterKey(application)
		if byCluster[cluster] == nil {
			byCluster[cluster] = map[string]*argocd.Application{}
		}
		byCluster[cluster][application.Labels[v1alpha1.LabelApp]] = application
	}
	return byCluster
}

// openRecords reads which target has which rollout, as the operator does.
func openRecords(workload *v1alpha1.WorkloadApp, stored []v1alpha1.WorkloadRollout) *rollout.History {
	var records []rollout.Record
	for _, record := range stored {
		records = append(records, rollout.Record{
			Name: record.Name, Spec: &record.Spec, Progress: record.Annotations[v1alpha1.AnnotationProgress],
		})
	}
	return rollout.Open(nil, workload, "", nil, records, nil)
}
