package rollout

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/manifest"
)

// Workloads are those of one instance.
type Workloads map[types.NamespacedName]*v1alpha1.WorkloadApp

// Needs returns the WorkloadApps that one depends on, directly or not, whether or not they exist.
func (w Workloads) Needs(key types.NamespacedName) []types.NamespacedName {
	needs, _ := reach(key, w.dependencies)
	return needs
}

// NeededBy returns the WorkloadApps that depend on one, directly or not.
func (w Workloads) NeededBy(key types.NamespacedName) []types.NamespacedName {
	dependents := map[types.NamespacedName][]types.NamespacedName{}
	for other, workload := range w {
		for _, dependency := range workload.Dependencies() {
			dependents[dependency] = append(dependents[dependency], other)
		}
	}
	all, _ := reach(key, func(key types.NamespacedName) []types.NamespacedName { return dependents[key] })
	slices.SortFunc(all, func(a, b types.NamespacedName) int { return strings.Compare(a.String(), b.String()) })
	return all
}

func (w Workloads) dependencies(key types.NamespacedName) []types.NamespacedName {
	if workload := w[key]; workload != nil {
		return workload.Dependencies()
	}
	return nil
}

func (p *planner) workloads() Workloads {
	workloads := Workloads{}
	for key, peer := range p.state.Peers {
		workloads[key] = peer.Workload
	}
	workloads[p.key] = p.state.Workload
	return workloads
}

// awaitPeers finds, for each site, a WorkloadApp that has to be ready there first. It judges
// their Applications itself, because their status may be from before their last change.
func (p *planner) awaitPeers() error {
	needs, cycle := reach(p.key, p.workloads().dependencies)
	if cycle != nil {
		path := make([]string, len(cycle))
		for i, key := range cycle {
			path[i] = p.describe(key)
		}
		return fmt.Errorf("spec.dependsOn forms a cycle: %s; remove one of its steps", strings.Join(path, " -> "))
	}
	for _, key := range slices.Backward(needs) {
		awaited := obstaclef(v1alpha1.ReasonWaitingForDependency, "waiting for WorkloadApp %s", p.describe(key))
		unready, everywhere := p.unreadyClusters(key)
		if everywhere != nil {
			p.block("", "", everywhere)
		}
		for _, site := range p.sites {
			if everywhere != nil || unready.Has(site.NamespacedName) {
				site.awaited = awaited
			}
		}
	}
	return nil
}

// unreadyClusters returns where a peer is not ready, or why it is ready nowhere. A cluster that it does not select needs nothing of it.
func (p *planner) unreadyClusters(key types.NamespacedName) (sets.Set[types.NamespacedName], *obstacle) {
	peer, exists := p.state.Peers[key]
	if !exists || peer.Workload.DeletionTimestamp != nil {
		return nil, obstaclef(v1alpha1.ReasonDependencyNotFound,
			"it depends on WorkloadApp %s, which this instance does not have, or which is being deleted; create that, or take it out of dependsOn", p.describe(key))
	}
	other := p.plannerOf(peer)
	if err := other.survey(); err != nil || len(other.sites) == 0 {
		return nil, obstaclef(v1alpha1.ReasonDependencyNotFound, "it depends on WorkloadApp %s, which is invalid or matches no cluster; its own status says more", p.describe(key))
	}
	unready := sets.New[types.NamespacedName]()
	for _, site := range other.sites {
		if !site.appsReady() {
			unready.Insert(site.NamespacedName)
		}
	}
	return unready, nil
}

func (p *planner) plannerOf(peer Peer) *planner {
	return newPlanner(&State{
		Workload: peer.Workload, Applications: peer.Applications, Ledger: peer.Ledger,
		Home: p.state.Home, Clusters: p.state.Clusters, Find: p.state.Find, Now: p.state.Now,
	})
}

// dependent is a WorkloadApp that depends on this one, and has Applications on a cluster.
type dependent struct {
	name string
	// going is true when those are to be removed too.
	going bool
}

// dependentsByCluster leaves out those that this one depends on in turn, or neither could ever be deleted.
func (p *planner) dependentsByCluster() map[types.NamespacedName][]dependent {
	workloads, dependents := p.workloads(), map[types.NamespacedName][]dependent{}
	needs := workloads.Needs(p.key)
	for _, key := range workloads.NeededBy(p.key) {
		if slices.Contains(needs, key) {
			continue
		}
		peer, used, staying := p.state.Peers[key], sets.New[types.NamespacedName](), sets.New[types.NamespacedName]()
		for i := range peer.Applications {
			cluster, _ := manifest.ClusterOwner.Of(&peer.Applications[i])
			used.Insert(cluster)
		}
		if selection, err := selectClusters(peer.Workload, p.state.Clusters); err == nil && peer.Workload.DeletionTimestamp == nil {
			for _, cluster := range selection.matched {
				staying.Insert(cluster.NamespacedName)
			}
		}
		for cluster := range used {
			dependents[cluster] = append(dependents[cluster], dependent{name: p.describe(key), going: !staying.Has(cluster)})
		}
	}
	return dependents
}
