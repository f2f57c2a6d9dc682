package rollout

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/manifest"
)

// site is a selected cluster.
type site struct {
	*Cluster
	stage     *stage
	slots     []*slot
	byApp     map[string]*slot
	leftovers []*leftover
	placed    Placement
	// awaited is the WorkloadApp that it waits for, if any.
	awaited *obstacle
	// gate keeps the candidate from it, and turn keeps it from any change in this pass. Either may be nil.
	gate, turn *obstacle
}

// slot is one app on one site.
type slot struct {
	site     *site
	template *template
	// entry is nil if the app cannot be rendered for the site.
	entry *entry
	name  string
	// live is its Application, if there is one. It is someone else's while adopting is true.
	live     *argocd.Application
	adopting bool
	// problem keeps it from taking the candidate until a person changes something.
	problem *obstacle
	// held names what carries the hold annotation, if anything does.
	held string
	// roles says, for each source, what it does about its ref.
	roles []role

	// current is true when live has the candidate.
	current bool
	// halts is true when it has failed with the candidate.
	halts bool
	standing
}

// obstacle is a reason and a message for status.blocked.
type obstacle struct{ reason, message string }

func obstaclef(reason, format string, args ...any) *obstacle {
	return &obstacle{reason, fmt.Sprintf(format, args...)}
}

func (s *slot) app() string { return s.template.app.Name }

func (s *slot) ready() bool {
	return s.current && s.held == "" && s.verdict.State == argocd.Ready
}

func (p *planner) slots(yield func(*slot) bool) {
	for _, site := range p.sites {
		for _, slot := range site.slots {
			if !yield(slot) {
				return
			}
		}
	}
}

// layOutSites makes the sites, in the order of the stages, and finds each slot's Application.
func (p *planner) layOutSites() {
	for _, cluster := range p.selection.matched {
		site := &site{Cluster: cluster, stage: p.stages[p.stageOf(cluster)], byApp: map[string]*slot{}, placed: p.ledger.placed(cluster)}
		site.stage.sites = append(site.stage.sites, site)
		for _, template := range p.blueprint.templates {
			if template.goesTo.matches(cluster) {
				slot := newSlot(site, template)
				site.slots, site.byApp[slot.app()] = append(site.slots, slot), slot
			}
		}
	}
	for _, stage := range p.stages {
		p.sites = append(p.sites, stage.sites...)
	}
	p.refuseSharedNames()
	for slot := range p.slots {
		p.claimByName(slot)
	}
	p.claimByLabels()
	for slot := range p.slots {
		if slot.live == nil && slot.problem == nil {
			p.considerStranger(slot)
		}
		slot.held = p.holder(slot.site.Cluster, slot.live)
	}
}

func newSlot(site *site, template *template) *slot {
	s := &slot{site: site, template: template}
	var err error
	if s.entry, err = template.entryFor(site.Cluster); err != nil {
		s.problem = &obstacle{v1alpha1.ReasonInvalidSpec, err.Error()}
	}
	s.name = template.applicationName(s.entry, site.Cluster)
	return s
}

func (p *planner) refuseSharedNames() {
	first := map[string]*slot{}
	for slot := range p.slots {
		if other, taken := first[slot.name]; taken {
			slot.problem = obstaclef(v1alpha1.ReasonInvalidSpec,
				"applicationName gives %s more than once; make it differ for each app, and put ${cluster.name} in it", slot.name)
			other.problem = slot.problem
		}
		first[slot.name] = slot
	}
}

// claimByName disregards labels, which may have been edited. But a name that the user chose may have been meant for another cluster.
func (p *planner) claimByName(s *slot) {
	live := p.unclaimed[s.name]
	if live == nil {
		return
	}
	if s.entry != nil && s.entry.name != "" {
		labelled := manifest.ClusterOwner.Owns(s.site.NamespacedName, live)
		if s.problem != nil || (!labelled && !s.site.isDestinationOf(live)) {
			return
		}
	}
	s.live = live
	delete(p.unclaimed, s.name)
}

// claimByLabels finds the Applications whose names are not the ones that the spec now gives.
func (p *planner) claimByLabels() {
	byPlace := map[place]*argocd.Application{}
	for _, live := range p.sortedUnclaimed() {
		byPlace[placeOf(live)] = live
	}
	for slot := range p.slots {
		live := byPlace[place{slot.site.NamespacedName, slot.app()}]
		if slot.live != nil || live == nil {
			continue
		}
		slot.live = live
		delete(p.unclaimed, live.Name)
		if slot.problem == nil {
			slot.problem = obstaclef(v1alpha1.ReasonConflict, "its Application is named %s, and cannot be renamed to %s; "+
				"set applicationName so that it gives the name that it has", live.Name, slot.name)
		}
	}
}

func (p *planner) sortedUnclaimed() []*argocd.Application {
	unclaimed := make([]*argocd.Application, 0, len(p.unclaimed))
	for _, live := range p.unclaimed {
		unclaimed = append(unclaimed, live)
	}
	slices.SortFunc(unclaimed, byName)
	return unclaimed
}

// IsHeld reports whether an object carries the hold annotation.
func IsHeld(object metav1.Object) bool {
	value, annotated := object.GetAnnotations()[v1alpha1.AnnotationHold]
	return annotated && !strings.EqualFold(strings.TrimSpace(value), "false")
}

func (p *planner) holder(cluster *Cluster, live *argocd.Application) string {
	switch {
	case IsHeld(p.state.Workload):
		return "this WorkloadApp"
	case cluster != nil && cluster.Held:
		return "its ManagedCluster"
	case live != nil && IsHeld(live):
		return "Application " + live.Name
	default:
		return ""
	}
}

func holdObstacle(holder string) *obstacle {
	return obstaclef(v1alpha1.ReasonHeld, "held, with auto-sync off; remove the annotation %s from %s to go on", v1alpha1.AnnotationHold, holder)
}

func (s *site) any(holds func(*slot) bool) bool { return slices.ContainsFunc(s.slots, holds) }

// appsReady reports whether every app has the candidate, and is ready with it.
func (s *site) appsReady() bool {
	return s.Server != "" && !s.any(func(slot *slot) bool { return !slot.ready() })
}

// ready also needs what the candidate deletes to be gone.
func (s *site) ready() bool {
	return s.appsReady() && !slices.ContainsFunc(s.leftovers, func(left *leftover) bool { return left.cascade })
}

// proves is true of a ready site that answers. Argo CD is slow to notice that a cluster has died.
func (s *site) proves() bool { return s.ready() && !s.Unreachable }

// failing reports whether the candidate has failed here, and has not recovered.
func (s *site) failing() bool {
	return s.any(func(slot *slot) bool { return slot.halts })
}

// outOfReach is true of a site that no change can get to for now.
func (s *site) outOfReach() bool {
	return s.Server == "" || s.Unreachable || s.Held
}

// stuck is true of a site that time alone may never make ready.
func (s *site) stuck() bool {
	return !s.proves() && (s.outOfReach() || s.failing() || s.awaited != nil ||
		s.any(func(slot *slot) bool {
			return slot.problem != nil || slot.held != "" || (slot.current && slot.verdict.Manual) || (!slot.current && slot.renamesRelease() != nil)
		}) ||
		slices.ContainsFunc(s.leftovers, func(left *leftover) bool { return left.braked || left.held != "" || left.failed }))
}
