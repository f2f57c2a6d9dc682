package workload

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/apply"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/manifest"
	"github.com/argofleet/argofleet/internal/names"
	"github.com/argofleet/argofleet/internal/rollout"
	"github.com/argofleet/argofleet/internal/status"
)

// raceDelay lets a cache catch up with the write that came first.
const raceDelay = 200 * time.Millisecond

// maxClusterReads is how many ManagedClusters a pass asks for one by one.
const maxClusterReads = 10

// act carries out a plan. One Application's failure holds up no other.
func (p *pass) act(ctx context.Context, plan *rollout.Plan) error {
	if err := p.checkRemovals(ctx, len(plan.Orphan)+len(plan.Delete)); err != nil {
		return err
	}
	// A hold is for an incident, and must not depend on anything else working.
	var holds, updates []rollout.Update
	for _, update := range plan.Update {
		if update.StopAutoSync {
			holds = append(holds, update)
		} else {
			updates = append(updates, update)
		}
	}
	held := each(ctx, p, holds, p.hold)
	if err := p.store(ctx, plan.Ledger); err != nil {
		return err
	}
	orphaned := each(ctx, p, plan.Orphan, func(ctx context.Context, live *argocd.Application) error { return p.orphan(ctx, live) })
	if len(plan.Abandoned) > 0 && orphaned == nil {
		p.journal.Warn(v1alpha1.EventLeftBehind, "not deleted within deletionTimeout, and left running: "+names.List(plan.Abandoned, 10))
	}
	if err := p.applyProject(ctx, plan); err != nil {
		return err
	}
	return cmp.Or(held, orphaned,
		each(ctx, p, updates, p.update),
		p.createAll(ctx, plan.Create),
		each(ctx, p, plan.Terminate, p.terminate),
		each(ctx, p, plan.Retry, p.retry),
		each(ctx, p, plan.Refresh, p.refresh),
		each(ctx, p, plan.Delete, p.cascade),
		p.tidy(ctx),
	)
}

// each takes a lost race as a reason to look again, not as a failure: Argo CD writes to its Applications all the time.
func each[T any](ctx context.Context, p *pass, items []T, do func(context.Context, T) error) error {
	return apply.Each(items, func(item T) error {
		err := do(ctx, item)
		if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
			p.outrun.Store(true)
			return nil
		}
		return err
	})
}

func (p *pass) applyProject(ctx context.Context, plan *rollout.Plan) error {
	if plan.DropProject {
		owned, err := p.applier.Owned(ctx, p.home.Cache, p.home.Namespace, argocd.ProjectKind)
		if err != nil {
			return err
		}
		return p.applier.Prune(ctx, owned, nil)
	}
	if plan.Project == nil {
		return nil
	}
	err := p.applier.Apply(ctx, plan.Project)
	if foreign, ok := errors.AsType[*apply.ForeignError](err); ok {
		return status.Stalled(v1alpha1.ReasonConflict, "%v; remove it", foreign)
	}
	return err
}

// createAll asks the API server about the clusters, before and after. One that began to leave
// in between may have found no Applications to wait for, and would leave the new ones stranded.
func (p *pass) createAll(ctx context.Context, applications []*argocd.Application) error {
	staying, err := p.stayingClusters(ctx, applications)
	if err != nil {
		return err
	}
	leaves := func(application *argocd.Application) bool { return !staying[clusterOf(application)] }
	wanted := slices.DeleteFunc(slices.Clone(applications), leaves)
	created := each(ctx, p, wanted, p.create)
	if staying, err = p.stayingClusters(ctx, wanted); err != nil {
		return cmp.Or(created, err)
	}
	late := slices.DeleteFunc(wanted, func(application *argocd.Application) bool { return !leaves(application) })
	if err = p.checkRemovals(ctx, len(late)); err == nil {
		err = apply.Each(late, func(application *argocd.Application) error { return p.orphan(ctx, application) })
	}
	return cmp.Or(created, err)
}

func clusterOf(application *argocd.Application) types.NamespacedName {
	key, _ := manifest.ClusterOwner.Of(application)
	return key
}

func (p *pass) stayingClusters(ctx context.Context, applications []*argocd.Application) (map[types.NamespacedName]bool, error) {
	keys := sets.New[types.NamespacedName]()
	for _, application := range applications {
		keys.Insert(clusterOf(application))
	}
	resources, err := p.readClusters(ctx, keys)
	staying := map[types.NamespacedName]bool{}
	for i := range resources {
		cluster := summarise(&resources[i])
		staying[cluster.NamespacedName] = !cluster.Leaving && !cluster.Draining
	}
	return staying, err
}

// readClusters returns at least those of the keys that exist. For many, one list costs less than a request for each.
func (p *pass) readClusters(ctx context.Context, keys sets.Set[types.NamespacedName]) ([]v1alpha1.ManagedCluster, error) {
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
