package delivery

import (
	"maps"
	"reflect"
	"slices"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery/converge"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/delivery/rollout"
	"github.com/argofleet/argofleet/internal/delivery/source"
	"github.com/argofleet/argofleet/internal/kube/manifest"
)

// Cache spares Next the work that it did in the last pass of the same WorkloadApp. Next gives the same
// Result with it as without: it compares the State with what each part was worked out from, and
// is told of no change. The zero value is empty. It serves one pass at a time.
type Cache struct {
	// Work is that of the last pass.
	Work Work

	// These hold for as long as the setting does.
	setting setting
	// clusters equal the setting's, and are the ones that all else points into.
	clusters  []render.Cluster
	renderer  *render.Renderer
	selection render.Selection
	stages    rollout.Stages

	// These hold for as long as the rollouts' content does too. History is nil once that has changed.
	history *rollout.Derived
	refs    source.Refs
	fleet   *converge.Settled
}

// Work counts what a pass has done for single targets.
type Work struct {
	// Rendered counts the apps that it has filled in, and Judged the targets that it has looked at.
	Rendered, Judged int
}

// setting is all of a State that decides what a rollout comes to on a cluster.
type setting struct {
	workload      string
	home, version string
	clusters      []render.Cluster
	repositories  []v1alpha1.Repository
	destinations  map[string][]argocd.Destination

	// A pass asks for these only if it needs them: the CRD's schema, and whether some projects exist.
	schema   *argocd.Schema
	projects []string
	// doubtful is true if one of those was missing.
	doubtful bool
}

func settingOf(state *State) setting {
	w := state.Workload
	annotations := maps.Clone(w.Annotations)
	delete(annotations, v1alpha1.AnnotationRollouts)
	return setting{
		workload: argocd.JSON([]any{manifest.Key(w), w.UID, w.Generation, &w.Spec, manifest.Merge(annotations)}),
		home:     state.Home, version: state.Version, clusters: state.Clusters,
		repositories: state.Repositories, destinations: state.Destinations, doubtful: state.ProjectGone,
	}
}

// holdsIn asks again what earlier passes have asked. The rest is quick to compare while it is the very same slices.
func (s *setting) holdsIn(state *State, now setting) bool {
	now.schema, now.projects = s.schema, s.projects
	if s.doubtful || !reflect.DeepEqual(s, &now) || slices.ContainsFunc(s.projects, state.LacksProject) {
		return false
	}
	if s.schema == nil {
		return true
	}
	schema, err := state.Schema()
	return err == nil && schema == s.schema
}

// take returns what holds in a state, and gives that the clusters which it refers to. It
// leaves the Cache empty, so that a pass that ends early leaves nothing half done in it.
func (c *Cache) take(state *State) *Cache {
	kept := *c
	*c = Cache{}
	now := settingOf(state)
	if kept.renderer == nil || !kept.setting.holdsIn(state, now) {
		kept = Cache{setting: now, clusters: now.clusters, renderer: &render.Renderer{
			Home: state.Home, Workload: manifest.Key(state.Workload), Installed: state.Installed(),
		}}
	}
	state.Clusters, kept.setting.clusters = kept.clusters, now.clusters
	kept.setting.listen(state)
	kept.renderer.Installed.Schema, kept.renderer.Filled = state.Schema, 0
	return &kept
}

// listen has a state note what passes ask of it.
func (s *setting) listen(state *State) {
	if read := state.Schema; read != nil {
		state.Schema = func() (schema *argocd.Schema, err error) {
			s.schema, err = read()
			s.doubtful = s.doubtful || s.schema == nil
			return s.schema, err
		}
	}
	if lacks := state.LacksProject; lacks != nil {
		state.LacksProject = func(name string) bool {
			if !slices.Contains(s.projects, name) {
				s.projects = append(s.projects, name)
			}
			s.doubtful = s.doubtful || lacks(name)
			return lacks(name)
		}
	}
}

// beginCached is begin for a pass that uses the state's Cache, if it has one.
func beginCached(state State) *pass {
	if state.Cache == nil {
		return begin(&state)
	}
	kept := state.Cache.take(&state)
	p := begin(&state)
	p.cache, p.history.Renderer, p.fleet.Settles = kept, kept.renderer, true
	return p
}

// leaveCache follows all planning.
func (p *pass) leaveCache() {
	if !p.fleet.Settles {
		return
	}
	c := p.cache
	c.history, c.fleet = p.history.Leave(), p.fleet.Leave()
	c.Work = Work{Rendered: c.renderer.Filled, Judged: p.fleet.Judged}
	// Renders take as much memory as Applications, and a settled cluster needs none until the next rollout.
	if c.history != nil && c.fleet.Busy() <= render.FewRenders/2 && len(p.Questions) == 0 {
		c.renderer.Trim()
	}
	c.renderer.Installed.Schema = nil
	*p.state.Cache = *c
}
