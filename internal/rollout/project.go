package rollout

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/manifest"
	"github.com/argofleet/argofleet/internal/names"
)

// ProjectName names a WorkloadApp's own AppProject.
func ProjectName(workload types.NamespacedName) string {
	return names.Join(maxNameLength, names.Hash(workload.Namespace, workload.Name), workload.Name)
}

func (p *planner) projectName() string {
	return cmp.Or(p.state.Workload.Spec.Project, p.ownProject)
}

// planProject drops the workload's own project only after the last Application has left it. Argo CD cannot even delete one without its project.
func (p *planner) planProject() {
	inUse := slices.ContainsFunc(p.state.Applications, func(live argocd.Application) bool { return live.Spec.Project == p.ownProject })
	rescuing := p.state.ProjectGone && slices.ContainsFunc(p.leftovers, func(left *leftover) bool { return left.cascade })
	if p.state.Workload.Spec.Project == "" || rescuing {
		p.Project = p.project()
	} else {
		p.DropProject = !inUse && p.projectName() != p.ownProject
	}
}

// project permits what the spec asks for, and what the Applications will have after this pass: Argo CD
// stops managing one that its project no longer allows. A hand edit that is being undone does not count.
func (p *planner) project() *argocd.Project {
	repositories, servers, hasParents := sets.New[string](), sets.New[string](), false
	permit := func(spec *argocd.ApplicationSpec) {
		for _, source := range spec.AllSources() {
			repositories.Insert(source.RepoURL)
		}
		if spec.Destination.Server == argocd.InClusterServer && spec.Destination.Namespace == p.state.Home {
			hasParents = true
		} else {
			servers.Insert(spec.Destination.Server)
		}
	}
	p.eachSpec(permit)
	for _, site := range p.sites {
		servers.Insert(site.Server)
	}

	spec := argocd.ProjectSpec{
		Description: "Applications of WorkloadApp " + p.key.String(),
		// Add-on charts bring CRDs and roles, and write to namespaces besides their own.
		ClusterResourceWhitelist: []metav1.GroupKind{{Group: "*", Kind: "*"}},
	}
	for _, repository := range sets.List(repositories.Delete("")) {
		spec.SourceRepos = append(spec.SourceRepos, argocd.RepositoryPattern(repository))
	}
	// An app in Argo CD's own namespace is a parent, unless its cluster is that very one.
	if slices.ContainsFunc(p.leftovers, func(left *leftover) bool { return left.cluster != nil && left.cluster.Server == argocd.InClusterServer }) {
		servers.Insert(argocd.InClusterServer)
	}
	for _, server := range sets.List(servers.Delete("")) {
		spec.Destinations = append(spec.Destinations, argocd.Destination{Server: argocd.ServerPattern(server), Namespace: "*"})
	}
	if hasParents && !servers.Has(argocd.InClusterServer) {
		spec.Destinations = append(spec.Destinations, argocd.Destination{Server: argocd.InClusterServer, Namespace: p.state.Home})
	}
	return &argocd.Project{
		TypeMeta:   manifest.TypeMeta(argocd.ProjectKind),
		ObjectMeta: metav1.ObjectMeta{Namespace: p.state.Home, Name: p.ownProject},
		Spec:       spec,
	}
}

func (p *planner) eachSpec(visit func(*argocd.ApplicationSpec)) {
	for slot := range p.slots {
		if slot.entry != nil {
			visit(new(p.enclose(slot.entry.spec, slot.entry, slot.site.Cluster)))
		}
	}
	for _, created := range p.Create {
		visit(&created.Spec)
	}
	rewritten := sets.New[string]()
	for _, update := range p.Update {
		if update.Spec != nil {
			visit(update.Spec)
			rewritten.Insert(update.Live.Name)
		}
	}
	for i := range p.state.Applications {
		if live := &p.state.Applications[i]; !rewritten.Has(live.Name) {
			visit(&live.Spec)
		}
	}
}
