package workload

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"weak"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/argocd/home"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/fleet"
	"github.com/argofleet/argofleet/internal/kube/index"
	"github.com/argofleet/argofleet/internal/kube/lifecycle"
	"github.com/argofleet/argofleet/internal/kube/manifest"
)

// clusterLists shares each instance's list of clusters among passes, until a watch tells of a change. It is
// then no further behind than a cache may be, and that watch wakes all that have used it.
type clusterLists struct {
	// watched is false for a Controller without watches, which keeps none.
	watched bool
	// byInstance holds a *clusterList for each.
	byInstance sync.Map
}

type clusterList = atomic.Pointer[clustersIn]

// clustersIn holds for one home only. A pass may still be reading one that has closed, of which no watch tells.
type clustersIn struct {
	home     weak.Pointer[home.Home]
	clusters []render.Cluster
}

// cachedClusters returns the very same slice while nothing changes, which tells delivery so at a glance.
func (p *pass) cachedClusters(ctx context.Context) ([]render.Cluster, error) {
	// This comes before the caches are read, so a change meanwhile drops it.
	entry, _ := p.clusterLists.byInstance.LoadOrStore(p.home.Instance, &clusterList{})
	list, _ := entry.(*clusterList)
	if known := list.Load(); known != nil && known.home.Value() == p.home {
		return known.clusters, nil
	}
	clusters, err := p.observeClusters(ctx, p.Cache, index.ByInstance.Is(p.home.Instance), client.UnsafeDisableDeepCopy)
	// No watch tells of the cause of a deletion.
	leaving := func(cluster render.Cluster) bool { return cluster.Leaving && cluster.DrainsOnDeletion }
	if err == nil && p.clusterLists.watched && !slices.ContainsFunc(clusters, leaving) {
		list.Store(&clustersIn{weak.Make(p.home), clusters})
	}
	return clusters, err
}

// observeClusters returns the instance's ManagedClusters, each with what its cluster Secret says.
func (p *pass) observeClusters(
	ctx context.Context, from client.Reader, options ...client.ListOption,
) ([]render.Cluster, error) {
	secrets, err := p.clusterSecrets(ctx)
	if err != nil {
		return nil, err
	}
	var managed v1alpha1.ManagedClusterList
	if err := from.List(ctx, &managed, options...); err != nil {
		return nil, fmt.Errorf("listing ManagedClusters: %w", err)
	}
	clusters := make([]render.Cluster, 0, len(managed.Items))
	for i := range managed.Items {
		resource := &managed.Items[i]
		// A live list cannot use the index, and so has every instance's.
		if resource.Instance() != p.home.Instance {
			continue
		}
		cluster := fleet.Summarise(resource)
		if secret := secrets[cluster.NamespacedName]; secret != nil {
			cluster.Secret, cluster.Server = secret.Name, secret.Annotations[v1alpha1.AnnotationServer]
			cluster.UID = secret.Annotations[v1alpha1.AnnotationClusterUID]
			// The one in the spec may have been refused, as another cluster's.
			cluster.DisplayName = cmp.Or(secret.Annotations[v1alpha1.AnnotationDisplayName], cluster.DisplayName)
		}
		// The policy Drain acts only if someone deleted this very cluster, and not its namespace or the CRDs.
		if cluster.Leaving && cluster.Draining && !resource.Spec.Drain {
			cause, err := lifecycle.CauseOfDeletion(ctx, p.Live, resource)
			if err != nil {
				return nil, err
			}
			cluster.Draining = cause == lifecycle.Requested
		}
		clusters = append(clusters, cluster)
	}
	// A cache lists them in another order each time.
	slices.SortFunc(clusters, func(a, b render.Cluster) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Namespace, b.Namespace))
	})
	return clusters, nil
}

// clusterSecrets are what Argo CD goes by. A ManagedCluster's status is only a report.
func (p *pass) clusterSecrets(ctx context.Context) (map[types.NamespacedName]*metav1.PartialObjectMetadata, error) {
	list := manifest.StubList(manifest.Secret)
	inHome, ofClusters := client.InNamespace(p.home.Namespace), client.MatchingLabels(argocd.ClusterSecretLabels())
	if err := p.home.Cache.List(ctx, list, inHome, ofClusters, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("listing cluster Secrets: %w", err)
	}
	secrets := map[types.NamespacedName]*metav1.PartialObjectMetadata{}
	for i := range list.Items {
		if owner, labelled := manifest.ClusterOwner.Of(&list.Items[i]); labelled {
			secrets[owner] = &list.Items[i]
		}
	}
	return secrets, nil
}
