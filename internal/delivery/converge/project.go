package converge

import (
	"cmp"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery/adoption"
	"github.com/argofleet/argofleet/internal/delivery/plan"
	"github.com/argofleet/argofleet/internal/delivery/prune"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/kube/manifest"
)

// ProjectFor names the project that a target belongs in. Its Application, and what that keeps, may be nil.
// One that runs stays where it is while its app names a project that is not there.
func (f *Fleet) ProjectFor(cluster *render.Cluster, app string, live *argocd.Application, kept *adoption.Kept) string {
	chosen := f.History.ChosenProject(cluster, app)
	if live != nil && f.missing(chosen) {
		return live.Spec.Project
	}
	return cmp.Or(chosen, kept.ProjectIn(f.Workload))
}

func (f *Fleet) missing(project string) bool {
	return project != "" && f.LacksProject != nil && f.LacksProject(project)
}

// CheckProject refuses to move running Applications into a project that is not there, where Argo CD would drop them.
func (f *Fleet) CheckProject(gone bool) error {
	if !gone {
		return nil
	}
	project := f.Workload.Spec.Project
	for t := range f.targets {
		moves := t.live != nil && t.live.Spec.Project != project && f.wants(t, f.History.Asked)
		if moves && f.History.ChosenProject(t.cluster.Cluster, t.app) == "" {
			return fmt.Errorf("spec.project names AppProject %s, which does not exist; create it, or mend the name",
				project)
		}
	}
	return nil
}

// PlanProject drops the workload's own project only after the last Application or resolver
// has left it. Argo CD cannot even delete one without its project. It follows all other planning.
func (f *Fleet) PlanProject(pruner *prune.Pruner, existing ...[]*argocd.Application) {
	own := render.OwnProject(f.Workload)
	rescuing := pruner.ProjectGone && pruner.Any(func(o *prune.Orphan) bool { return o.Cascade })
	intoOwn := func(update plan.Update) bool { return update.Spec != nil && update.Spec.Project == own }
	// An app's own project may be gone as well.
	rescuing = rescuing || (f.Workload.Spec.Project != own && slices.ContainsFunc(f.Plan.Update, intoOwn))
	if f.Workload.Spec.Project == "" || rescuing {
		f.Plan.Project = f.ownProject(pruner, existing)
		return
	}
	inOwn := func(live *argocd.Application) bool { return live.Spec.Project == own }
	usesOwn := func(list []*argocd.Application) bool { return slices.ContainsFunc(list, inOwn) }
	restsInOwn := func(c *cluster) bool { return c.rests && c.settled.inOwn }
	f.Plan.DropProject = f.Workload.Spec.Project != own && !slices.ContainsFunc(existing, usesOwn) &&
		!slices.ContainsFunc(f.clusters, restsInOwn)
}

// LaidOut returns the Applications that LayOut was given, but for those on resting clusters. PlanProject knows those.
func (f *Fleet) LaidOut() []*argocd.Application { return f.laidOut }

// builtProject is the workload's own project, and what it was made of besides the selected clusters.
type builtProject struct {
	*argocd.Project
	repositories, servers sets.Set[string]
	hasParents            bool
	// selected holds the addresses of those clusters.
	selected sets.Set[string]
}

// ownProject permits what the spec asks for, and what the Applications will have after this pass: Argo CD
// stops managing one that its project no longer allows. A hand edit that is being undone does not count.
func (f *Fleet) ownProject(pruner *prune.Pruner, existing [][]*argocd.Application) *argocd.Project {
	home := f.Assessor.Home
	repositories, servers, hasParents := sets.New[string](), sets.New[string](), false
	f.eachSpec(existing, func(spec *argocd.ApplicationSpec, destination argocd.Destination) {
		for _, source := range spec.AllSources() {
			repositories.Insert(source.RepoURL)
		}
		if destination.Server == argocd.InClusterServer && destination.Namespace == home {
			hasParents = true
		} else {
			servers.Insert(destination.Server)
		}
	})
	var last []string
	for _, c := range f.clusters {
		if c.rests && !slices.Equal(c.settled.repositories, last) {
			last = c.settled.repositories
			repositories.Insert(last...)
		}
	}
	// An app in Argo CD's own namespace is a parent, unless its cluster is that very one.
	atHome := func(o *prune.Orphan) bool { return o.Cluster != nil && o.Cluster.Server == argocd.InClusterServer }
	if pruner.Any(atHome) {
		servers.Insert(argocd.InClusterServer)
	}

	// Which of them a chart depends on is known only to Argo CD.
	repositories.Insert(argocd.ChartRepositories(f.Repositories)...)

	next := &builtProject{repositories: repositories.Delete(""), hasParents: hasParents, selected: f.selectedServers()}
	next.servers = servers.Delete("").Difference(next.selected)
	if last := f.project; last == nil || last.hasParents != hasParents ||
		!last.repositories.Equal(next.repositories) || !last.servers.Equal(next.servers) {
		next.Project, f.project = f.buildProject(next), next
	}
	return f.project.Project
}

func (f *Fleet) selectedServers() sets.Set[string] {
	if f.project != nil {
		return f.project.selected
	}
	servers := sets.New[string]()
	for _, c := range f.clusters {
		servers.Insert(c.Server)
	}
	return servers.Delete("")
}

func (f *Fleet) buildProject(from *builtProject) *argocd.Project {
	home, servers := f.Assessor.Home, from.servers.Union(from.selected)
	spec := argocd.ProjectSpec{
		Description: "Applications of WorkloadApp " + manifest.Key(f.Workload).String(),
		// Add-on charts bring CRDs and roles, and write to namespaces besides their own.
		ClusterResourceWhitelist: []metav1.GroupKind{{Group: "*", Kind: "*"}},
	}
	for _, repository := range sets.List(from.repositories) {
		spec.SourceRepos = append(spec.SourceRepos, argocd.RepositoryPattern(repository))
	}
	for _, server := range sets.List(servers) {
		spec.Destinations = append(spec.Destinations,
			argocd.Destination{Server: argocd.ServerPattern(server), Namespace: "*"})
	}
	if from.hasParents && !servers.Has(argocd.InClusterServer) {
		spec.Destinations = append(spec.Destinations,
			argocd.Destination{Server: argocd.InClusterServer, Namespace: home})
	}
	return &argocd.Project{
		TypeMeta:   manifest.TypeMeta(argocd.ProjectKind),
		ObjectMeta: metav1.ObjectMeta{Namespace: home, Name: render.OwnProject(f.Workload)},
		Spec:       spec,
	}
}

// eachSpec visits the specs that are asked for, those that this pass writes, and those that it leaves as they are.
func (f *Fleet) eachSpec(existing [][]*argocd.Application, visit func(*argocd.ApplicationSpec, argocd.Destination)) {
	for t := range f.targets {
		if asked := f.desired(t, f.History.Asked); asked.App != nil {
			visit(&asked.App.Spec, asked.App.DestinationOn(t.cluster.Cluster))
		}
	}
	for _, created := range slices.Concat(f.Plan.Create, f.Plan.CreateResolvers) {
		visit(&created.Spec, created.Spec.Destination)
	}
	rewritten := sets.New[string]()
	for _, update := range f.Plan.Update {
		if update.Spec != nil {
			visit(update.Spec, update.Spec.Destination)
			rewritten.Insert(update.Live.Name)
		}
	}
	for _, list := range existing {
		for i := range list {
			if live := list[i]; !rewritten.Has(live.Name) {
				visit(&live.Spec, live.Spec.Destination)
			}
		}
	}
}
