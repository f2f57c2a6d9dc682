package rollout

import (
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

// planProject drops the workload's own project only after the last Application has left it. Argo CD cannot even delete one without its project.
func (p *planner) planProject(templates []template, clusters []Cluster) {
	if p.state.Workload.Spec.Project == "" {
		p.Project = project(p.state, templates, clusters, slices.Concat(p.tailored, p.kept, p.Orphan))
		return
	}
	own := ProjectName(manifest.Key(p.state.Workload))
	p.DropProject = p.state.Workload.Spec.Project != own &&
		!slices.ContainsFunc(p.state.Applications, func(live argocd.Application) bool { return live.Spec.Project == own })
}

// project permits what the spec asks for, and what the other Applications given
// use: Argo CD stops managing an Application that its project no longer allows.
// One that is about to be updated does not count, or a hand edit could widen it.
func project(state State, templates []template, clusters []Cluster, others []*argocd.Application) *argocd.Project {
	repositories, servers := sets.New[string](), sets.New[string]()
	permit := func(spec *argocd.ApplicationSpec) {
		for _, source := range spec.AllSources() {
			repositories.Insert(argocd.RepositoryPattern(source.RepoURL))
		}
		servers.Insert(spec.Destination.Server)
	}
	for i := range templates {
		if plain := templates[i].plain; plain != nil {
			permit(&plain.spec)
		}
	}
	for _, application := range others {
		permit(&application.Spec)
	}
	for _, cluster := range clusters {
		servers.Insert(cluster.Server)
	}

	key := manifest.Key(state.Workload)
	spec := argocd.ProjectSpec{
		Description: "Applications of WorkloadApp " + key.String(),
		SourceRepos: sets.List(repositories.Delete("")),
		// Add-on charts bring CRDs and roles, and write to namespaces besides their own.
		ClusterResourceWhitelist: []metav1.GroupKind{{Group: "*", Kind: "*"}},
	}
	for _, server := range sets.List(servers.Delete("")) {
		spec.Destinations = append(spec.Destinations, argocd.Destination{Server: argocd.ServerPattern(server), Namespace: "*"})
	}
	return &argocd.Project{
		TypeMeta:   manifest.TypeMeta(argocd.ProjectKind),
		ObjectMeta: metav1.ObjectMeta{Namespace: state.Home, Name: ProjectName(key)},
		Spec:       spec,
	}
}
