package rollout

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/manifest"
	"github.com/argofleet/argofleet/internal/names"
)

// maxPendingClusters is how many names status.pendingRemoval holds.
const maxPendingClusters = 1000

// leftover is an Application that the candidate does not call for.
type leftover struct {
	live *argocd.Application
	app  string
	key  types.NamespacedName
	// cluster is nil if its ManagedCluster is missing, and site unless that is selected.
	cluster *Cluster
	site    *site
	// neighbours are the leftovers on the same cluster, itself among them.
	neighbours *[]*leftover
	// needs are the apps that must outlast it.
	needs []string

	policy v1alpha1.WorkloadDeletionPolicy
	// cascade is true when its workloads go with it.
	cascade bool
	// stranded is true when it stays, because its ManagedCluster may only not have been restored yet.
	stranded bool
	// braked is true when its deletion waits for approval.
	braked bool
	held   string
	standing
}

// findLeftoversAnyhow takes every Application as a leftover, and makes what use it can of a spec that may be wrong.
func (p *planner) findLeftoversAnyhow() {
	p.blueprint, _ = p.newBlueprint(p.state.Workload.Spec.Apps)
	p.stages, _ = newStages(&p.state.Workload.Spec.Rollout)
	p.findLeftovers()
}

func (p *planner) findLeftovers() {
	if len(p.unclaimed) == 0 {
		return
	}
	clusters, sites := map[types.NamespacedName]*Cluster{}, map[types.NamespacedName]*site{}
	for i := range p.state.Clusters {
		clusters[p.state.Clusters[i].NamespacedName] = &p.state.Clusters[i]
	}
	for _, site := range p.sites {
		sites[site.NamespacedName] = site
	}
	byCluster := map[types.NamespacedName]*[]*leftover{}
	for _, live := range p.sortedUnclaimed() {
		left := &leftover{live: live, app: live.Labels[v1alpha1.LabelApp], needs: neededBy(live), standing: p.judge(live)}
		left.key, _ = manifest.ClusterOwner.Of(live)
		left.cluster, left.site = clusters[left.key], sites[left.key]
		if byCluster[left.key] == nil {
			byCluster[left.key] = new([]*leftover)
		}
		left.neighbours = byCluster[left.key]
		*left.neighbours, p.leftovers = append(*left.neighbours, left), append(p.leftovers, left)
		if left.site != nil {
			left.site.leftovers = *left.neighbours
		}
		p.classify(left)
	}
}

func (p *planner) classify(left *leftover) {
	left.held, left.policy = p.holder(left.cluster, left.live), p.policyOf(left)
	if p.blueprint != nil && p.blueprint.byName[left.app] != nil {
		left.needs = append(left.needs, p.blueprint.byName[left.app].needs...)
	}
	deletes := left.policy == v1alpha1.WorkloadDelete
	switch {
	case left.cluster == nil:
		left.stranded = !p.deleting() && p.inSpec(left.app) != nil && p.selection.mightMatch(left.key)
	case left.cluster.Draining:
		left.cascade = true
	case left.cluster.Leaving && !p.deleting():
		// Unregistering leaves workloads running, but does not stop a deletion half way.
		left.cascade = deletes && left.live.DeletionTimestamp != nil
	default:
		left.cascade = deletes
	}
	if left.live.DeletionTimestamp != nil {
		left.since = left.live.DeletionTimestamp.Time
		left.failed = left.verdict.State == argocd.Failed || p.reached(left.since.Add(defaultTimeout))
	}
}

func (p *planner) deleting() bool { return p.state.Workload.DeletionTimestamp != nil }

func (p *planner) inSpec(app string) *v1alpha1.App {
	apps := p.state.Workload.Spec.Apps
	if i := slices.IndexFunc(apps, func(candidate v1alpha1.App) bool { return candidate.Name == app }); i >= 0 {
		return &apps[i]
	}
	return nil
}

// policyOf goes by the spec where that says how the app is on this cluster, and otherwise by what the Application
// recorded. The labels that made it stop matching may also be the ones for which an override said Orphan.
func (p *planner) policyOf(left *leftover) v1alpha1.WorkloadDeletionPolicy {
	policy := v1alpha1.WorkloadDeletionPolicy(left.live.Annotations[v1alpha1.AnnotationDeletionPolicy])
	if app := p.inSpec(left.app); app != nil && len(app.Overrides) == 0 {
		policy = app.DeletionPolicy
	} else if app != nil && left.cluster != nil && policy != v1alpha1.WorkloadOrphan {
		if entry := p.blueprint.render(left.app, left.cluster); entry != nil {
			policy = entry.deletionPolicy
		} else if app.DeletionPolicy == v1alpha1.WorkloadOrphan {
			policy = app.DeletionPolicy
		}
	}
	return cmp.Or(policy, p.state.Workload.Spec.DeletionPolicy, v1alpha1.WorkloadOrphan)
}

// applyBrake stops the deletions that come only of a cluster no longer matching, if there are too many of those.
// An approval is for the very Applications that it was given for, so an annotation left in place approves no others.
func (p *planner) applyBrake() {
	approved, clusters := sets.New(p.ledger.Approved...), sets.New[string]()
	var pending []*leftover
	p.ledger.Approved = nil
	for _, left := range p.leftovers {
		switch unmatched := left.cascade && !left.cluster.departing() && (left.site == nil || p.inSpec(left.app) != nil); {
		case !unmatched:
		case approved.Has(identify(left.live)):
			p.ledger.Approved = append(p.ledger.Approved, identify(left.live))
		default:
			// One that is being deleted already still counts, so that a typo cannot get through a few clusters at a time.
			pending = append(pending, left)
			clusters.Insert(p.describe(left.key))
		}
	}
	if clusters.Len() <= int(p.state.Workload.Spec.MaxClusterRemovals) {
		return
	}
	identities := make([]string, len(pending))
	for i, left := range pending {
		identities[i] = identify(left.live)
	}
	id, listed := names.Hash(append([]string{strconv.Itoa(p.ledger.Approvals)}, identities...)...), sets.List(clusters)
	if strings.EqualFold(strings.TrimSpace(p.state.Workload.Annotations[v1alpha1.AnnotationApproveRemoval]), id) {
		p.ledger.Approved, p.ledger.Approvals = append(p.ledger.Approved, identities...), p.ledger.Approvals+1
		return
	}
	for _, left := range pending {
		left.braked = true
	}
	p.PendingRemoval = &v1alpha1.PendingRemoval{ID: id, Clusters: listed[:min(len(listed), maxPendingClusters)]}
	p.block("", "", obstaclef(v1alpha1.ReasonRemovalPending,
		"%s would be deleted with their workloads from %s no longer matched (%s); mend the selection, or approve with the annotation %s=%s",
		names.Count(len(pending), "Application"), names.Count(len(listed), "cluster"), names.List(listed, 5), v1alpha1.AnnotationApproveRemoval, id))
}
