package rollout

import (
	"cmp"
	"slices"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
)

// setGates decides which sites may start a change in this pass.
func (p *planner) setGates() {
	limit := int(p.state.Workload.Spec.Rollout.MaxConcurrent)
	if p.ledger.Rushing {
		return
	}
	for _, stage := range p.stages {
		// Without a limit all of a stage starts at once, and one cluster's failure delays no other.
		halted := limit > 0 && stage.tooMany(func(site *site) bool { return site.failing() && site.Server != "" && !site.Unreachable })
		for _, site := range stage.sites {
			if site.gate = stage.closed; site.gate == nil && halted && !site.failing() {
				site.gate = &obstacle{v1alpha1.ReasonWaitingForStage, "halted by a failure on another cluster"}
			}
		}
	}
	if limit > 0 {
		p.giveTurns(limit)
	}
}

// giveTurns lets a few sites change: those that are under way, then those that need mending, then the rest in order.
func (p *planner) giveTurns(limit int) {
	var underWay, unwell, others []*site
	for _, site := range p.sites {
		switch {
		case site.Unreachable:
			site.turn = &obstacle{v1alpha1.ReasonWaitingForTurn, "waiting for the cluster to answer before it gets a turn"}
		case site.busy() || (site.justProved() && p.wantsTurn(site)):
			underWay = append(underWay, site)
		case !p.wantsTurn(site):
		case site.any(func(s *slot) bool { return s.failed }):
			unwell = append(unwell, site)
		default:
			others = append(others, site)
		}
	}
	queue := slices.Concat(underWay, unwell, others)
	for _, site := range queue[min(limit, len(queue)):] {
		site.turn = obstaclef(v1alpha1.ReasonWaitingForTurn, "waiting for a turn, since rollout.maxConcurrent is %d", limit)
	}
}

func (s *site) busy() bool {
	return s.any((*slot).changing) ||
		slices.ContainsFunc(s.leftovers, func(left *leftover) bool { return left.live.DeletionTimestamp != nil && left.changing() })
}

// justProved is true between one app becoming ready and the next being started.
func (s *site) justProved() bool {
	return s.any(func(slot *slot) bool { return slot.ready() && slot.live.Annotations[v1alpha1.AnnotationUnproven] != "" })
}

func (p *planner) wantsTurn(site *site) bool {
	if site.gate != nil {
		return len(p.catchUp(site)) > 0
	}
	return site.any(func(s *slot) bool { return !s.current && s.held == "" && site.Server != "" && p.firstGate(s) == nil }) ||
		slices.ContainsFunc(site.leftovers, func(left *leftover) bool {
			return site.awaited == nil && left.live.DeletionTimestamp == nil && !left.braked && left.held == "" && p.awaitsDependents(left) == nil
		})
}

// firstGate returns what keeps a slot from the candidate, apart from its site's turn.
func (p *planner) firstGate(s *slot) *obstacle {
	if s.problem != nil {
		return s.problem
	}
	if renamed := s.renamesRelease(); renamed != nil {
		return renamed
	}
	if closed := p.siteGate(s.site); closed != nil || p.ledger.Rushing {
		return closed
	}
	for _, app := range s.template.needs {
		if dependency := s.site.byApp[app]; dependency != nil && !dependency.ready() {
			return obstaclef(v1alpha1.ReasonWaitingForDependency, "waiting for app %s", app)
		}
	}
	if repository := p.lacksPin(s); repository != "" {
		return obstaclef(v1alpha1.ReasonWaitingForDependency, "waiting for an earlier app to prove a revision of %s", repository)
	}
	return nil
}

// siteGate returns what keeps the candidate from a whole site, apart from its turn.
func (p *planner) siteGate(site *site) *obstacle {
	if p.ledger.Rushing {
		return nil
	}
	return cmp.Or(site.gate, site.awaited)
}

func (s *slot) renamesRelease() *obstacle {
	if s.live == nil || s.entry == nil {
		return nil
	}
	if err := s.entry.checkReleaseNames(s.live, s.adopting); err != nil {
		return &obstacle{v1alpha1.ReasonReleaseRenamed, err.Error()}
	}
	return nil
}

// catchUp returns the apps of its stage's proven version that a site lacks, and may be given now.
// That is how a cluster that joins is served while the candidate cannot reach it.
func (p *planner) catchUp(site *site) (entries []*entry) {
	_, proven := p.recall(site.stage.record.Proven)
	if proven == nil || site.awaited != nil || site.Server == "" || p.holder(site.Cluster, nil) != "" {
		return nil
	}
	unready := func(app string) bool {
		live, standing := site.member(app)
		behind := p.state.Ledger.position(site.placed.Apps[app]) < p.state.Ledger.position(site.stage.record.Proven) && site.placed.Apps[app] != p.candidate.ID
		return proven.byName[app].goesTo.matches(site.Cluster) && (live == nil || behind || site.rebuiltSince(live) || standing.verdict.State != argocd.Ready)
	}
	for _, template := range proven.templates {
		app := template.app.Name
		_, given := site.placed.Apps[app]
		if live, _ := site.member(app); given || live != nil || slices.ContainsFunc(template.needs, unready) {
			continue
		}
		if _, entry := p.provenEntry(site, app); entry != nil && p.state.find(template.applicationName(entry, site.Cluster)) == nil {
			entries = append(entries, entry)
		}
	}
	return entries
}

// member returns an app's Application on a site, whether or not the candidate has that app.
func (s *site) member(app string) (*argocd.Application, standing) {
	if slot := s.byApp[app]; slot != nil {
		return slot.live, slot.standing
	}
	for _, left := range s.leftovers {
		if left.app == app {
			return left.live, left.standing
		}
	}
	return nil, standing{}
}
