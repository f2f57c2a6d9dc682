package workload

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery"
	"github.com/argofleet/argofleet/internal/delivery/source"
	"github.com/argofleet/argofleet/internal/kube/apply"
	"github.com/argofleet/argofleet/internal/kube/index"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/internal/tenancy"
)

// observe reads caches without copying, so all that it returns is read-only.
func (p *pass) observe(ctx context.Context) (state delivery.State, err error) {
	// A tenant's project is the one that the instance grants it, whatever its spec says.
	granted := *p.workload
	granted.Spec.Project = tenancy.Project(p.workload, p.instance)
	state = delivery.State{
		Workload: &granted, Home: p.home.Namespace, Find: p.finder(ctx), Repositories: p.instance.Spec.Repositories,
		Cache: &p.cache, Memo: p.memo, Causes: p.diagnoses.Results(p.key), Answers: p.observeAnswers(),
		Findings: p.checks.Results(p.key), Found: p.searches.Results(p.key)[source.SearchKey(&granted.Spec)],
	}
	state.Delivered = p.observeDelivered()
	if state.Clusters, err = p.cachedClusters(ctx); err != nil {
		return state, err
	}
	if state.Applications, state.Resolvers, err = p.home.Owned(ctx, p.key); err != nil {
		return state, err
	}
	if state.Decisions, state.Verified, err = p.observeDecisions(ctx); err != nil {
		return state, err
	}
	if p.records, err = p.readRecords(ctx, p.workload); err != nil {
		return state, err
	}
	state.Records = p.records.list()
	if state.Peers, err = p.observePeers(ctx); err != nil {
		return state, err
	}
	if state.Version, err = p.home.Version(ctx); err != nil {
		return state, err
	}
	state.Schema = sync.OnceValues(func() (spec *argocd.Schema, _ error) {
		spec, p.unread = p.home.ApplicationSchema(ctx)
		return spec, p.unread
	})
	err = p.observeProjects(ctx, &state)
	// The time comes last, so that nothing observed lies in the future.
	state.Now = p.Clock.Now()
	return state, err
}

// readWhole reads an object of the home live, into a struct that names the fields that the cache leaves out.
func (p *pass) readWhole(ctx context.Context, kind schema.GroupVersionKind, name string, into any) error {
	live := &unstructured.Unstructured{}
	live.SetGroupVersionKind(kind)
	if err := p.home.Live.Get(ctx, types.NamespacedName{Namespace: p.home.Namespace, Name: name}, live); err != nil {
		return err
	}
	return runtime.DefaultUnstructuredConverter.FromUnstructured(live.Object, into)
}

// finder takes any error for absence. A cache that has just been listed fails only once the pass has ended.
func (p *pass) finder(ctx context.Context) func(string) *argocd.Application {
	return func(name string) *argocd.Application {
		key, found := types.NamespacedName{Namespace: p.home.Namespace, Name: name}, &argocd.Application{}
		if name == "" || p.home.Applications.Get(ctx, key, found) != nil {
			return nil
		}
		return found
	}
}

// observePeers reads dependencies live: a change that was applied to one just before this resource must count.
func (p *pass) observePeers(ctx context.Context) (map[types.NamespacedName]delivery.Peer, error) {
	peers := map[types.NamespacedName]delivery.Peer{}
	workloads, err := workloadsOf(ctx, p.Cache, p.home.Instance)
	if err != nil {
		return nil, err
	}
	workloads[p.key] = p.workload
	needs := workloads.Needs(p.key)
	for _, other := range slices.Concat(needs, workloads.NeededBy(p.key)) {
		peer := delivery.Peer{Workload: workloads[other]}
		if peer.Workload == nil {
			continue
		}
		if slices.Contains(needs, other) {
			peer.Workload = &v1alpha1.WorkloadApp{}
			if err := p.Live.Get(ctx, other, peer.Workload); apply.Absent(err) {
				continue
			} else if err != nil {
				return nil, fmt.Errorf("reading WorkloadApp %s: %w", other, err)
			}
			theirs, err := p.readRecords(ctx, peer.Workload)
			if err != nil {
				return nil, err
			}
			peer.Records = theirs.list()
		}
		if peer.Applications, _, err = p.home.Owned(ctx, other); err != nil {
			return nil, err
		}
		peers[other] = peer
	}
	return peers, nil
}

// workloadsOf returns an instance's WorkloadApps, from every namespace. They are the cache's own, and read-only.
func workloadsOf(ctx context.Context, cache client.Reader, instance types.NamespacedName) (delivery.Workloads, error) {
	var list v1alpha1.WorkloadAppList
	if err := cache.List(ctx, &list, index.ByInstance.Is(instance), client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("listing WorkloadApps: %w", err)
	}
	workloads := delivery.Workloads{}
	for i := range list.Items {
		workloads[manifest.Key(&list.Items[i])] = &list.Items[i]
	}
	return workloads, nil
}
