package workload

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/fleet"
	"github.com/argofleet/argofleet/internal/kube/apply"
)

// maxClusterReads is how many ManagedClusters a pass asks for one by one.
const maxClusterReads = 10

// create notes the new UID and version in desired, so that the rest of the pass can take it for live.
func (p *pass) create(ctx context.Context, desired *argocd.Application) error {
	p.dateChange(desired.Annotations)
	created := desired.DeepCopy()
	err := p.home.Applications.Create(ctx, created)
	desired.UID, desired.ResourceVersion = created.UID, created.ResourceVersion
	return p.note("created", desired, err)
}

// createAll asks the API server about the clusters, before and after. One that began to leave
// in between may have found no Applications to wait for, and would leave the new ones stranded.
func (p *pass) createAll(ctx context.Context, applications []*argocd.Application) error {
	staying, err := p.stayingClusters(ctx, applications)
	if err != nil {
		return err
	}
	leaves := func(application *argocd.Application) bool { return !staying[render.ClusterKey(application)] }
	wanted := slices.DeleteFunc(slices.Clone(applications), leaves)
	created := each(ctx, p, wanted, yielding(p, p.create))
	if staying, err = p.stayingClusters(ctx, wanted); err != nil {
		return cmp.Or(created, err)
	}
	late := slices.DeleteFunc(wanted, func(application *argocd.Application) bool { return !leaves(application) })
	err = p.checkRemovals(ctx, len(late))
	if err == nil {
		err = apply.Each(late, func(application *argocd.Application) error { return p.orphan(ctx, application) })
	}
	return cmp.Or(created, err)
}

// stayingClusters is true for those of the Applications' clusters that exist, and are neither leaving nor draining.
func (p *pass) stayingClusters(
	ctx context.Context, applications []*argocd.Application,
) (map[types.NamespacedName]bool, error) {
	keys := sets.New[types.NamespacedName]()
	for _, application := range applications {
		keys.Insert(render.ClusterKey(application))
	}
	resources, err := p.readClusters(ctx, keys)
	staying := map[types.NamespacedName]bool{}
	for i := range resources {
		cluster := fleet.Summarise(&resources[i])
		staying[cluster.NamespacedName] = !cluster.Leaving && !cluster.Draining
	}
	return staying, err
}

// readClusters returns at least those of the keys that exist. For many, one list costs less than a request for each.
func (p *pass) readClusters(
	ctx context.Context, keys sets.Set[types.NamespacedName],
) ([]v1alpha1.ManagedCluster, error) {
	var found v1alpha1.ManagedClusterList
	if len(keys) > maxClusterReads {
		if err := p.Live.List(ctx, &found); err != nil {
			return nil, fmt.Errorf("listing ManagedClusters: %w", err)
		}
		return found.Items, nil
	}
	for key := range keys {
		var resource v1alpha1.ManagedCluster
		if err := p.Live.Get(ctx, key, &resource); err == nil {
			found.Items = append(found.Items, resource)
		} else if client.IgnoreNotFound(err) != nil {
			return nil, fmt.Errorf("reading ManagedCluster %s: %w", key, err)
		}
	}
	return found.Items, nil
}
