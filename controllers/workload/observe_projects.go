package workload

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/kube/apply"
	"github.com/argofleet/argofleet/internal/kube/manifest"
)

// projectRules are those of one version of an AppProject.
type projectRules struct {
	version      string
	windows      argocd.SyncWindows
	destinations []argocd.Destination
}

// observeProjects reads spec.project, and the others that Applications are in or folders are listed in. The cache has
// only their metadata, so their rules are read when that changes.
func (p *pass) observeProjects(ctx context.Context, state *delivery.State) error {
	state.LacksProject = p.projectChecker(ctx)
	given, projects := state.Workload.Spec.Project, sets.New[string]()
	var last uint64
	for _, live := range state.Applications {
		// Most are in the same one.
		if stamp := live.Stamped(); stamp.Project != last {
			last = stamp.Project
			projects.Insert(live.Spec.Project)
		}
	}
	for i := range state.Workload.Spec.AppsFrom {
		projects.Insert(render.ListingProject(&state.Workload.Spec, i))
	}
	// The project that the operator makes has no windows, and comes back by itself.
	projects.Delete(render.OwnProject(p.workload)).Insert(given).Delete("")
	if projects.Len() == 0 {
		return nil
	}
	known := map[string]projectRules{}
	state.Windows, state.Destinations = map[string]argocd.SyncWindows{}, map[string][]argocd.Destination{}
	for _, name := range sets.List(projects) {
		project := manifest.Stub(argocd.ProjectKind, p.home.Namespace, name)
		switch err := p.home.Cache.Get(ctx, manifest.Key(project), project); {
		case apply.Absent(err) && name == given:
			// A tenant stays in its project even when that is gone.
			state.ProjectGone = p.key.Namespace == p.instance.Namespace
		case apply.Absent(err):
			state.KeptProjectsGone = append(state.KeptProjectsGone, name)
		case p.projects[name].version == project.ResourceVersion:
			known[name] = p.projects[name]
		default:
			if known[name], err = p.readRules(ctx, name, project.ResourceVersion); err != nil {
				return err
			}
		}
		state.Windows[name], state.Destinations[name] = known[name].windows, known[name].destinations
	}
	p.projects = known
	return nil
}

// projectChecker takes any error for absence, which moves no Application. Apps name few projects, and ask often.
func (p *pass) projectChecker(ctx context.Context) func(string) bool {
	lacks := map[string]bool{}
	return func(name string) bool {
		if _, known := lacks[name]; !known {
			project := manifest.Stub(argocd.ProjectKind, p.home.Namespace, name)
			lacks[name] = p.home.Cache.Get(ctx, manifest.Key(project), project) != nil
		}
		return lacks[name]
	}
}

// readRules returns none for a project that has just been deleted. The next pass sees that it is gone.
func (p *pass) readRules(ctx context.Context, name, version string) (projectRules, error) {
	var project struct {
		Spec struct {
			SyncWindows  argocd.SyncWindows   `json:"syncWindows"`
			Destinations []argocd.Destination `json:"destinations"`
		} `json:"spec"`
	}
	if err := p.readWhole(ctx, argocd.ProjectKind, name, &project); client.IgnoreNotFound(err) != nil {
		return projectRules{}, fmt.Errorf("reading AppProject %s: %w", name, err)
	}
	return projectRules{version, project.Spec.SyncWindows, project.Spec.Destinations}, nil
}
