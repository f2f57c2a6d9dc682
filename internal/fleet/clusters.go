package fleet

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/kube/lifecycle"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/internal/kube/status"
)

// Summarise returns all that delivery needs of a ManagedCluster, but for what its cluster Secret says.
// It takes a suspended cluster as neither leaving nor draining: both wait.
func Summarise(resource *v1alpha1.ManagedCluster) render.Cluster {
	spec := &resource.Spec
	cluster := render.Cluster{
		NamespacedName: manifest.Key(resource), Labels: resource.Labels, Vars: spec.Vars,
		DisplayName: argocd.DisplayName(resource), Held: v1alpha1.IsHeld(resource),
		Hold:             v1alpha1.HoldsOf(resource).String(),
		DrainsOnDeletion: spec.DeletionPolicy == v1alpha1.ClusterDrain,
		DeletionTimeout:  lifecycle.DeletionTimeout(spec.DeletionTimeout),
	}
	cluster.UnreachableSince, cluster.Unreachable = status.UnreachableSince(resource)
	cluster.ReachableSince = status.ReachableSince(resource)
	if ready := status.ReadyCondition(resource); ready.Status == metav1.ConditionFalse {
		cluster.Problem = ready.Message
	}
	if resource.DeletionTimestamp != nil && !spec.Suspend {
		cluster.Leaving, cluster.DeletedAt = true, resource.DeletionTimestamp.Time
	}
	cluster.Draining = !spec.Suspend && (spec.Drain || (cluster.Leaving && cluster.DrainsOnDeletion))
	return cluster
}

// asReported goes by status for what the cluster Secret says, since users cannot read that.
func asReported(resource *v1alpha1.ManagedCluster) render.Cluster {
	cluster := Summarise(resource)
	cluster.Server = resource.Status.Server
	if registered := resource.Status.Registered; registered != nil {
		cluster.UID = registered.UID
	}
	return cluster
}

func (r *Resources) clustersOf(instance types.NamespacedName) (clusters []render.Cluster) {
	for _, resource := range r.Clusters {
		if resource.Instance() == instance {
			clusters = append(clusters, asReported(resource))
		}
	}
	return clusters
}
