package delivery

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/delivery/converge"
	"github.com/argofleet/argofleet/internal/delivery/plan"
	"github.com/argofleet/argofleet/internal/delivery/prune"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/delivery/rollout"
	"github.com/argofleet/argofleet/internal/kube/manifest"
)

// Workloads are those of one instance. Their spec.dependsOn makes a graph, which watches and deletions follow too.
type Workloads map[types.NamespacedName]*v1alpha1.WorkloadApp

// Needs returns the WorkloadApps that one depends on, directly or not, whether or not they exist.
func (w Workloads) Needs(key types.NamespacedName) []types.NamespacedName {
	needs, _ := render.Reach(key, w.dependencies)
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
	all, _ := render.Reach(key, func(key types.NamespacedName) []types.NamespacedName { return dependents[key] })
	slices.SortFunc(all, func(a, b types.NamespacedName) int { return strings.Compare(a.String(), b.String()) })
	return all
}

func (w Workloads) dependencies(key types.NamespacedName) []types.NamespacedName {
	if workload := w[key]; workload != nil {
		return workload.Dependencies()
	}
	return nil
}

// workloads returns the peers, and this one as the pass has it.
func (p *pass) workloads() Workloads {
	workloads := Workloads{}
	for key, peer := range p.state.Peers {
		workloads[key] = peer.Workload
	}
	workloads[manifest.Key(p.state.Workload)] = p.state.Workload
	return workloads
}

func (p *pass) describe(key types.NamespacedName) string {
	return render.Describe(key, p.state.Workload.Namespace)
}

// dependency is a WorkloadApp that has to be ready on a cluster first.
type dependency struct {
	name    string
	awaited *plan.Cause
	// pass is nil if it is ready nowhere. Its Applications are judged here, because its status
	// may be from before its last change.
	*pass
	// fleet lays them out on first use. Only a cluster that is about to change asks.
	fleet func() *converge.Fleet
}

// findDependencies observes each WorkloadApp that this one waits for. A missing one is reported, and waited for.
func (p *pass) findDependencies() error {
	needs, cycle := render.Reach(manifest.Key(p.state.Workload), p.workloads().dependencies)
	if cycle != nil {
		path := make([]string, len(cycle))
		for i, key := range cycle {
			path[i] = p.describe(key)
		}
		return fmt.Errorf("spec.dependsOn forms a cycle: %s; remove one of its steps", strings.Join(path, " -> "))
	}
	for _, key := range needs {
		d := &dependency{name: p.describe(key)}
		d.awaited = plan.Causef(v1alpha1.ReasonWaitingForDependency, "waiting for WorkloadApp %s", d.name)
		var trouble string
		d.pass, trouble = p.observePeer(key)
		if d.pass == nil {
			p.Blockf(v1alpha1.ReasonDependencyNotFound, "it depends on WorkloadApp %s, %s", d.name, trouble)
		}
		d.fleet = sync.OnceValue(func() *converge.Fleet {
			d.pass.fleet.LayOut(d.state.Applications, nil)
			return d.pass.fleet
		})
		p.dependencies = append(p.dependencies, d)
	}
	return nil
}

// observePeer runs the first step of another WorkloadApp's pass, and throws away what that would write.
func (p *pass) observePeer(key types.NamespacedName) (other *pass, trouble string) {
	peer, exists := p.state.Peers[key]
	if !exists || peer.Workload.DeletionTimestamp != nil {
		return nil, "which this instance does not have, or which is being deleted; " +
			"create that, or take it out of dependsOn"
	}
	other, err := withinLimits(State{
		Workload: peer.Workload, Applications: peer.Applications, Records: peer.Records,
		Home: p.state.Home, Clusters: p.state.Clusters, Find: p.state.Find, Now: p.state.Now,
		Version: p.state.Version, Schema: p.state.Schema,
	}, func(other *pass) (*pass, error) { return other, other.readSpec() })
	if errors.Is(err, rollout.ErrUnlisted) {
		return nil, "which has not recorded its folders yet; its own status says more"
	} else if err != nil || len(other.selection.Matched) == 0 {
		return nil, "which is invalid or matches no cluster; its own status says more"
	}
	return other, ""
}

// awaits is converge.Fleet's Awaits. A dependency that does not select a cluster is skipped there.
func (p *pass) awaits(cluster *render.Cluster, r *rollout.Rollout) *plan.Cause {
	for _, d := range p.dependencies {
		switch key := cluster.NamespacedName; {
		case d.pass == nil, len(d.leftOut) > 0 && slices.Contains(d.leftOut, d.describe(key)):
			return d.awaited
		case !d.fleet().Selects(key):
		case r == nil && !d.fleet().Installed(key), r != nil && !d.fleet().ReadySince(key, r.After[d.name]):
			return d.awaited
		}
	}
	return nil
}

// after notes, for a new rollout, the changes that its dependencies have had so far. It
// keeps behind those on each cluster, and behind no later ones, or a busy one would starve it.
func (p *pass) after(cause v1alpha1.RolloutCause) map[string]int64 {
	after := map[string]int64{}
	for _, d := range p.dependencies {
		if d.pass == nil {
			continue
		}
		after[d.name] = d.history.Newest().Number()
		switch {
		case cause == v1alpha1.CauseClusterChange:
			// Scaling does not wait for somebody to approve another WorkloadApp's fix.
			after[d.name] = d.history.Goal().Number()
		case d.history.Edited() || d.history.Refused != nil:
			// An edit that it has not recorded yet will be its next rollout.
			after[d.name]++
		}
	}
	return after
}

// dependents is prune.Pruner's Dependents. It leaves out those that this one depends on in turn,
// or neither could ever be deleted.
func (p *pass) dependents() map[types.NamespacedName][]prune.Dependent {
	own, workloads := manifest.Key(p.state.Workload), p.workloads()
	needs, dependents := workloads.Needs(own), map[types.NamespacedName][]prune.Dependent{}
	for _, key := range workloads.NeededBy(own) {
		if slices.Contains(needs, key) {
			continue
		}
		peer, used := p.state.Peers[key], sets.New[types.NamespacedName]()
		for i := range peer.Applications {
			used.Insert(render.ClusterKey(peer.Applications[i]))
		}
		// A wrong selector matches nothing.
		selection, _ := render.Select(peer.Workload, p.state.Clusters)
		for cluster := range used {
			selected := func(matched *render.Cluster) bool { return matched.NamespacedName == cluster }
			going := peer.Workload.DeletionTimestamp != nil || !slices.ContainsFunc(selection.Matched, selected)
			dependents[cluster] = append(dependents[cluster], prune.Dependent{Name: p.describe(key), Going: going})
		}
	}
	return dependents
}
