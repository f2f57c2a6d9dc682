package workload

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/index"
	"github.com/argofleet/argofleet/internal/manifest"
	"github.com/argofleet/argofleet/internal/rollout"
	"github.com/argofleet/argofleet/internal/status"
)

// observe reads caches without copying, so all that it returns is read-only.
func (p *pass) observe(ctx context.Context) (rollout.State, error) {
	clusters, err := p.observeClusters(ctx)
	if err != nil {
		return rollout.State{}, err
	}
	var applications argocd.ApplicationList
	ours := client.MatchingLabels(manifest.WorkloadOwner.Labels(manifest.Key(p.workload)))
	if err := p.home.Applications.List(ctx, &applications, client.InNamespace(p.home.Namespace), ours, client.UnsafeDisableDeepCopy); err != nil {
		return rollout.State{}, fmt.Errorf("listing Applications: %w", err)
	}
	return rollout.State{Workload: p.workload, Home: p.home.Namespace, Clusters: clusters, Applications: applications.Items, Now: time.Now()}, nil
}

func (p *pass) observeClusters(ctx context.Context) ([]rollout.Cluster, error) {
	servers, err := p.registeredServers(ctx)
	if err != nil {
		return nil, err
	}
	var managed v1alpha1.ManagedClusterList
	err = p.Cache.List(ctx, &managed, index.ByInstance.Is(p.home.Instance), client.UnsafeDisableDeepCopy)
	if err != nil {
		return nil, fmt.Errorf("listing ManagedClusters: %w", err)
	}
	clusters := make([]rollout.Cluster, len(managed.Items))
	for i := range managed.Items {
		cluster := &managed.Items[i]
		key := manifest.Key(cluster)
		clusters[i] = rollout.Cluster{
			NamespacedName: key, Labels: cluster.Labels, Vars: cluster.Spec.Vars, Server: servers[key],
			Problem: problem(cluster), Leaving: isLeaving(cluster),
		}
	}
	return clusters, nil
}

// registeredServers goes by the cluster Secrets, which Argo CD goes by too. A ManagedCluster's status is only a report.
func (p *pass) registeredServers(ctx context.Context) (map[types.NamespacedName]string, error) {
	secrets := manifest.StubList(manifest.Secret)
	err := p.home.Cache.List(ctx, secrets, client.InNamespace(p.home.Namespace), client.MatchingLabels(argocd.ClusterSecretLabels()))
	if err != nil {
		return nil, fmt.Errorf("listing cluster Secrets: %w", err)
	}
	servers := map[types.NamespacedName]string{}
	for i := range secrets.Items {
		if owner, labelled := manifest.ClusterOwner.Of(&secrets.Items[i]); labelled {
			servers[owner] = secrets.Items[i].Annotations[v1alpha1.AnnotationServer]
		}
	}
	return servers, nil
}

// isLeaving is false of a suspended cluster, whose deletion waits.
func isLeaving(cluster *v1alpha1.ManagedCluster) bool {
	return cluster.DeletionTimestamp != nil && !cluster.Suspended()
}

func problem(cluster *v1alpha1.ManagedCluster) string {
	if ready := status.ReadyCondition(cluster); ready.Status == metav1.ConditionFalse {
		return ready.Message
	}
	return ""
}
