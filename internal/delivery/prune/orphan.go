// Package prune removes the Applications that a WorkloadApp no longer calls for: by
// their deletion policies, in reverse order, and not past the brake on removing clusters and folders.
//
// converge hands each such Application to Add, which makes an Orphan of it. Brake stops the deletions that may be
// a typo in a selector or a slip in Git, and Remove plans the next step of each. Workloads go only under the policy
// Delete, or a drain.
//
// It may import api, argocd, adoption, health, plan, render, rollout, kube/manifest and kube/names.
package prune

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery/adoption"
	"github.com/argofleet/argofleet/internal/delivery/health"
	"github.com/argofleet/argofleet/internal/delivery/plan"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/delivery/rollout"
	"github.com/argofleet/argofleet/internal/kube/names"
)

// Pruner serves one pass.
type Pruner struct {
	Plan     *plan.Plan
	Assessor *health.Assessor
	Workload *v1alpha1.WorkloadApp
	Holds    *Holds
	// Clusters are all that the WorkloadApp may select from.
	Clusters []render.Cluster
	// Selection, Stages and Apps are those of its spec. Each is blank if that part is wrong.
	Selection render.Selection
	Stages    rollout.Stages
	Apps      *render.Apps
	// KnownApps returns the spec's apps with those of its folders. The first of a name counts.
	KnownApps func() []v1alpha1.App
	// ProjectGone is true when spec.project names one that does not exist.
	ProjectGone bool
	// KeptBy returns what an adopted Application keeps.
	KeptBy func(*argocd.Application) *adoption.Kept
	// ProjectFor names the project that an Application belongs in.
	ProjectFor func(cluster *render.Cluster, app string, live *argocd.Application, kept *adoption.Kept) string
	// KeptProjectsGone names those of their projects that do not exist.
	KeptProjectsGone []string
	// Dependents returns, for each cluster, the WorkloadApps that depend on this one there.
	Dependents func() map[types.NamespacedName][]Dependent

	// Orphans are in the order in which they were added.
	Orphans []*Orphan

	byKey      map[types.NamespacedName]*render.Cluster
	neighbours map[types.NamespacedName][]*Orphan
}

// Dependent is a WorkloadApp that depends on this one, and has Applications on a cluster.
type Dependent struct {
	Name string
	// Going is true when those are to be removed too.
	Going bool
}

// Orphan is an Application that the WorkloadApp no longer calls for.
type Orphan struct {
	Live *argocd.Application
	App  string
	Key  types.NamespacedName
	// Cluster is nil if its ManagedCluster is missing.
	Cluster *render.Cluster
	// Selected is true if its cluster still is, and Dropped if its app has left the spec altogether.
	Selected, Dropped bool
	// Folderless is true if its deletion comes of its app's folder being gone. Brake sets it.
	Folderless bool
	// Overtaken is true once its stage has gone on to later changes, and no longer waits for its removal.
	Overtaken bool
	// Undone is true if it came only with a rollout that the fleet has gone back from.
	Undone bool

	// Early is true while its stage's rollout still has it. Waits is what else its stage holds it back for.
	Early bool
	Waits *plan.Cause
	// NeededBy names an app that stays, and is not ready without this one yet.
	NeededBy string

	// Cascade is true when its workloads go with it.
	Cascade bool
	// Stranded is true when it stays, because its ManagedCluster may only not have been restored yet.
	Stranded bool
	// Braked is true when its deletion waits for approval.
	Braked bool
	// Held is true under any hold.
	Held bool
	// Failed is true of a deletion that does not end, and Removed once one is planned or under way.
	Failed, Removed bool

	policy v1alpha1.WorkloadDeletionPolicy
	// needs are the apps that must outlast it.
	needs   []string
	verdict argocd.Verdict
}

// ClusterOf returns the cluster that an Application is labelled for, or nil if it has no ManagedCluster.
func (p *Pruner) ClusterOf(live *argocd.Application) *render.Cluster {
	if p.byKey == nil {
		p.byKey, p.neighbours = map[types.NamespacedName]*render.Cluster{}, map[types.NamespacedName][]*Orphan{}
		for i := range p.Clusters {
			p.byKey[p.Clusters[i].NamespacedName] = &p.Clusters[i]
		}
	}
	return p.byKey[render.ClusterKey(live)]
}

// Add works out what is to become of an Application.
func (p *Pruner) Add(live *argocd.Application) *Orphan {
	o := &Orphan{
		Live: live, App: live.Labels[v1alpha1.LabelApp], Key: render.ClusterKey(live), Cluster: p.ClusterOf(live),
		needs: NeededBy(live), verdict: p.Assessor.Verdict(live).Verdict,
	}
	o.Held, o.policy = p.Holds.Cover(o.App, o.Cluster, live), p.policyOf(o)
	if p.Apps != nil {
		o.needs = append(o.needs, p.Apps.Needs(o.App)...)
	}
	deletes := o.policy == v1alpha1.WorkloadDelete
	switch {
	case o.Cluster == nil:
		o.Stranded = !p.deleting() && p.inSpec(o.App) != nil && p.Selection.MightMatch(o.Key)
	case o.Cluster.Draining:
		o.Cascade = true
	case o.Cluster.Leaving && !p.deleting():
		// Unregistering leaves workloads running, but does not stop a deletion half way.
		o.Cascade = deletes && live.DeletionTimestamp != nil
	default:
		o.Cascade = deletes
	}
	if since := live.DeletionTimestamp; since != nil {
		o.Failed = o.verdict.State == argocd.Failed || p.Plan.ReachedOrRecheck(since.Add(render.DefaultTimeout))
	}
	p.Orphans, p.neighbours[o.Key] = append(p.Orphans, o), append(p.neighbours[o.Key], o)
	return o
}

// Any reports whether something is true of any orphan.
func (p *Pruner) Any(holds func(*Orphan) bool) bool { return slices.ContainsFunc(p.Orphans, holds) }

func (p *Pruner) deleting() bool { return p.Workload.DeletionTimestamp != nil }

func (p *Pruner) describe(key types.NamespacedName) string {
	return render.Describe(key, p.Workload.Namespace)
}

func (p *Pruner) inSpec(app string) *v1alpha1.App {
	spec, named := &p.Workload.Spec, func(given v1alpha1.App) bool { return given.Name == app }
	if i := slices.IndexFunc(spec.Apps, named); i >= 0 {
		whole, _ := render.WholeApp(spec.Apps[i], spec.Defaults) // It has its overrides even so.
		return &whole
	}
	if len(spec.AppsFrom) == 0 {
		return nil
	}
	if i := slices.IndexFunc(p.KnownApps(), named); i >= 0 {
		return &p.KnownApps()[i]
	}
	return nil
}

// policyOf goes by the spec where that says how the app is on this cluster, and otherwise by what the Application
// recorded. The labels that made it stop matching may also be the ones for which an override said Orphan.
func (p *Pruner) policyOf(o *Orphan) v1alpha1.WorkloadDeletionPolicy {
	policy := v1alpha1.WorkloadDeletionPolicy(o.Live.Annotations[v1alpha1.AnnotationDeletionPolicy])
	if given := p.inSpec(o.App); given != nil && len(given.Overrides) == 0 {
		policy = given.DeletionPolicy
	} else if given != nil && o.Cluster != nil && policy != v1alpha1.WorkloadOrphan {
		if app := p.render(o); app != nil {
			policy = app.DeletionPolicy
		} else if given.DeletionPolicy == v1alpha1.WorkloadOrphan {
			policy = given.DeletionPolicy
		}
	}
	return cmp.Or(policy, p.Workload.Spec.DeletionPolicy, v1alpha1.WorkloadOrphan)
}

func (p *Pruner) render(o *Orphan) *render.App {
	if p.Apps == nil {
		return nil
	}
	// An app that cannot be rendered says nothing of its policy.
	app, _ := p.Apps.Render(o.App, o.Cluster, o.Cluster.Values(p.Apps.Keys))
	return app
}

// NeededBy returns the apps that an Application has noted as its dependencies. The spec may no longer have them.
func NeededBy(live *argocd.Application) []string {
	return strings.Fields(strings.ReplaceAll(live.Annotations[v1alpha1.AnnotationDependsOn], ",", " "))
}

// Identify names one incarnation of an Application.
func Identify(live *argocd.Application) string { return names.Hash(live.Name, string(live.UID)) }

// ReportAbsent names the clusters that are wanted, and have no ManagedCluster.
func (p *Pruner) ReportAbsent() {
	stranded := map[string]int{}
	for _, o := range p.Orphans {
		if o.Stranded {
			stranded[p.describe(o.Key)]++
		}
	}
	for _, name := range p.Selection.Absent(stranded) {
		message := "no ManagedCluster of this name refers to this instance; create it, or take it out of spec.clusters"
		if count := stranded[name]; count > 0 {
			message = "its ManagedCluster is gone, leaving " + names.Count(count, "Application") +
				"; create it again, or delete what it left"
		}
		p.Plan.Block(name, "", &plan.Cause{Reason: v1alpha1.ReasonClusterNotFound, Message: message})
	}
	for _, cluster := range p.Selection.Leaving {
		p.Plan.Block(p.describe(cluster.NamespacedName), "", plan.Causef(v1alpha1.ReasonClusterNotFound,
			"its ManagedCluster is being deleted; take it out of spec.clusters"))
	}
}
