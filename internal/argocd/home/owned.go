package home

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/kube/index"
	"github.com/argofleet/argofleet/internal/kube/manifest"
)

const (
	// byResolverOwner is a field index, which lists go by.
	byResolverOwner index.Field = "resolves-for"
	// byWorkload is an index of the informer's own store. A list would copy each Application's struct.
	byWorkload = "workload"
)

// Owned returns a WorkloadApp's Applications and its resolvers, with all writes through Applications in them.
// They are the cache's own, and read-only. It takes no longer for other WorkloadApps having many.
func (h *Home) Owned(
	ctx context.Context, workload types.NamespacedName,
) (applications, resolvers []*argocd.Application, err error) {
	if h.store == nil {
		return h.listOwned(ctx, workload)
	}
	// This list is also what waits until the store has the writes.
	if resolvers, err = h.list(ctx, byResolverOwner.Is(workload)); err != nil {
		return nil, nil, err
	}
	stored, err := h.store.ByIndex(byWorkload, workload.String())
	applications = make([]*argocd.Application, len(stored))
	for i := range stored {
		applications[i], _ = stored[i].(*argocd.Application)
	}
	return applications, resolvers, err
}

// listOwned is for a Home whose Applications are read from no informer.
func (h *Home) listOwned(
	ctx context.Context, workload types.NamespacedName,
) (applications, resolvers []*argocd.Application, err error) {
	if applications, err = h.list(ctx, client.MatchingLabels(manifest.WorkloadOwner.Labels(workload))); err == nil {
		resolvers, err = h.list(ctx, client.MatchingLabels(manifest.ResolverOwner.Labels(workload)))
	}
	return applications, resolvers, err
}

func (h *Home) list(ctx context.Context, which client.ListOption) (all []*argocd.Application, err error) {
	var list argocd.ApplicationList
	err = h.Applications.List(ctx, &list, client.InNamespace(h.Namespace), which, client.UnsafeDisableDeepCopy)
	if err != nil {
		return nil, fmt.Errorf("listing Applications: %w", err)
	}
	for i := range list.Items {
		all = append(all, &list.Items[i])
	}
	return all, nil
}

type newInformer = func(
	toolscache.ListerWatcher, runtime.Object, time.Duration, toolscache.Indexers,
) toolscache.SharedIndexInformer

// keepStore has the informer of Applications index them by WorkloadApp, and notes its store.
func (h *Home) keepStore(usual newInformer) newInformer {
	return func(
		source toolscache.ListerWatcher, blank runtime.Object, resync time.Duration, indexers toolscache.Indexers,
	) toolscache.SharedIndexInformer {
		if _, is := blank.(*argocd.Application); !is {
			return usual(source, blank, resync, indexers)
		}
		informer := usual(source, blank, resync, manifest.Merge(indexers, toolscache.Indexers{byWorkload: workloadOf}))
		h.store = informer.GetIndexer()
		return informer
	}
}

func workloadOf(stored any) ([]string, error) {
	if application, is := stored.(*argocd.Application); is {
		if owner, labelled := manifest.WorkloadOwner.Of(application); labelled {
			return []string{owner.String()}, nil
		}
	}
	return nil, nil
}

// indexResolvers follows the informer's start.
func (h *Home) indexResolvers(ctx context.Context) error {
	ownerOf := func(application *argocd.Application) []types.NamespacedName {
		if owner, labelled := manifest.ResolverOwner.Of(application); labelled {
			return []types.NamespacedName{owner}
		}
		return nil
	}
	return index.Add(ctx, h.cache, &argocd.Application{}, byResolverOwner, ownerOf)
}
