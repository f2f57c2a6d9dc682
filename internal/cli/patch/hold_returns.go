package patch

import (
	"cmp"
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/cli/output"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/fleet"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/internal/kube/names"
)

// comesBack says which revision each app will have. It never fails, since a release needs no right to read that.
func (h *holder) comesBack(
	ctx context.Context, resource client.Object, ended v1alpha1.Hold, left v1alpha1.Holds,
) string {
	items, err := h.returning(ctx, resource, ended, left)
	if err != nil {
		return ".\nWhich revision comes back cannot be told: " + output.OneLine(err.Error())
	}
	return lines("What comes back", items)
}

func (h *holder) returning(
	ctx context.Context, resource client.Object, ended v1alpha1.Hold, left v1alpha1.Holds,
) (items []string, err error) {
	if h.resources == nil {
		if h.resources, err = fleet.ReadResources(ctx, h.Cluster, h.Namespace); err != nil {
			return nil, err
		}
	}
	var workloads []*v1alpha1.WorkloadApp
	var only types.NamespacedName
	switch typed := resource.(type) {
	case *v1alpha1.WorkloadApp:
		workloads = append(workloads, typed)
	case *v1alpha1.ManagedCluster:
		only = manifest.Key(typed)
		workloads = h.resources.Reaching(only)
	default:
		owner, _ := manifest.WorkloadOwner.Of(resource)
		if h.resources.Workloads[owner] == nil {
			return nil, fmt.Errorf("its WorkloadApp, %s, is not among those that you can read here", owner)
		}
		only, _ = manifest.ClusterOwner.Of(resource)
		workloads, ended.App = append(workloads, h.resources.Workloads[owner]), resource.GetLabels()[v1alpha1.LabelApp]
	}
	for _, workload := range workloads {
		if err := h.resources.ListTargets(ctx, h.Cluster, workload); err != nil {
			return nil, err
		}
		if only.Name != "" {
			ended.Cluster, left = render.Describe(only, workload.Namespace), v1alpha1.HoldsOf(workload)
		}
		items = append(items, h.returningOf(workload, ended, left)...)
	}
	if len(items) == 0 && only.Name == "" && workloads[0].DeletionTimestamp == nil {
		return returningByStage(h.resources.History(workloads[0]), ended.App), nil
	}
	return items, nil
}

// returningOf has one line for the clusters on which an app goes from the same revision to the same rollout.
func (h *holder) returningOf(
	workload *v1alpha1.WorkloadApp, ended v1alpha1.Hold, left v1alpha1.Holds,
) (items []string) {
	type group struct{ app, what string }
	var groups []group
	history, clusters := h.resources.History(workload), map[group][]string{}
	for _, target := range h.resources.Targets(workload, h.Clock.Now()) {
		cluster := render.Describe(target.Cluster, workload.Namespace)
		if !ended.Covers(target.App, cluster) || left.Covers(target.App, cluster) {
			continue
		}
		key := group{target.App, cmp.Or(describeRemoval(workload, h.resources.Clusters[target.Cluster], target),
			describeReturn(history, target))}
		if clusters[key] = append(clusters[key], cluster); len(clusters[key]) == 1 {
			groups = append(groups, key)
		}
	}
	name := render.Describe(manifest.Key(workload), h.Namespace)
	for _, key := range groups {
		items = append(items, fmt.Sprintf("%s/%s on %s: %s", name, key.app, names.List(clusters[key], 6), key.what))
	}
	return items
}

// returningByStage is for a tenant that may not read its clusters, and so cannot tell which stage each is in.
func returningByStage(history *fleet.History, app string) (items []string) {
	if newest := history.Newest(); newest != nil {
		for _, stage := range newest.Stages {
			what := describeReturn(history, fleet.Target{App: app, Stage: stage.Name})
			items = append(items, "in stage "+stage.Name+": "+what)
		}
	}
	return items
}

// describeRemoval is empty for a target that is in a stage. The cluster may be nil.
func describeRemoval(workload *v1alpha1.WorkloadApp, cluster *v1alpha1.ManagedCluster, target fleet.Target) string {
	switch {
	case target.Stage != "":
		return ""
	case cluster == nil:
		return "that cannot be told, since its ManagedCluster does not exist, or you may not read it"
	case cluster.Spec.Drain, cluster.DeletionTimestamp != nil && cluster.Spec.DeletionPolicy == v1alpha1.ClusterDrain:
		return "its cluster is drained, so it is DELETED, whatever its deletionPolicy"
	case cluster.DeletionTimestamp != nil:
		return "its ManagedCluster is being deleted, so its Application is removed"
	case workload.DeletionTimestamp != nil:
		return "its WorkloadApp is being deleted, so it is removed by its deletionPolicy"
	}
	return "its cluster is not selected, so it is removed by its deletionPolicy"
}

func describeReturn(history *fleet.History, target fleet.Target) string {
	given := history.Given(target.Stage)
	switch {
	case given == nil:
		return "nothing, until its stage admits a rollout"
	case (target.Application != "" || target.Rollout != 0) && given.Lacks(target.App):
		return given.String() + " has no such app, so it is removed by its deletionPolicy"
	}
	text, revision := given.String(), given.RevisionOf(target.App)
	switch {
	case revision != "":
		text = fmt.Sprintf("%s, of rollout %d", revision, given.Number)
	case !given.Pinned:
		text = "wherever its refs point now, last seen in " + text
	}
	if target.Revision != "" && target.Revision != revision {
		text += "; it runs " + target.Revision + " now"
	}
	if newest := history.Newest(); newest != given && newest.InFlight() {
		text += "; " + newest.String() + " follows through its gates"
	}
	return text
}
