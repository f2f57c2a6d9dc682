package rollout

import (
	"cmp"
	"maps"
	"slices"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
)

// planSites decides, for each slot, whether it takes the candidate, is restored, or stays as it is.
func (p *planner) planSites() {
	p.setGates()
	started := false
	for _, site := range p.sites {
		for _, slot := range site.slots {
			started = p.planSlot(slot) || started
		}
		if site.Server == "" || p.holder(site.Cluster, nil) != "" {
			continue
		}
		p.planDroppedApps(site)
		if site.gate != nil && site.turn == nil {
			version, _ := p.recall(site.stage.record.Proven)
			for _, entry := range p.catchUp(site) {
				p.write(site, entry, entry.at(version), nil)
				site.placed.Apps[entry.template.app.Name] = version.ID
			}
		}
	}
	p.ledger.Rushing = p.ledger.Rushing && started
}

// planSlot reports whether it gave the slot the candidate.
func (p *planner) planSlot(s *slot) bool {
	site := s.site
	switch {
	case s.held != "":
		if !s.adopting {
			p.stopAutoSync(s.live)
		}
		p.notePolicy(s)
		p.blockSlot(s, holdObstacle(s.held))
	case site.Server == "":
		p.notePolicy(s)
	case s.live != nil && s.live.DeletionTimestamp != nil:
		p.endAnySync(s.live)
		p.report(s)
	case s.live != nil && s.problem == nil && site.rebuiltSince(s.live):
		// Argo CD would sync them all at once, and their green status is that of the cluster before.
		p.Orphan = append(p.Orphan, s.live)
		p.blockSlot(s, &obstacle{v1alpha1.ReasonProgressing, "the cluster was rebuilt, so its apps are installed in order again"})
	case s.current && s.problem == nil:
		site.placed.Apps[s.app()] = p.candidate.ID
		p.maintain(s)
	default:
		return p.planChange(s)
	}
	return false
}

func (p *planner) planChange(s *slot) bool {
	site, damaged := s.site, s.live == nil || (!s.adopting && edited(s.live))
	gate := cmp.Or(p.firstGate(s), site.turn)
	// What a slot has been given is restored at once, whatever has closed its gates since.
	given := damaged && s.problem == nil && site.placed.Apps[s.app()] == p.candidate.ID && (gate == nil || gate.reason != v1alpha1.ReasonReleaseRenamed)
	if gate == nil || given {
		p.write(site, s.entry, p.wantedRevisions(s), s.live)
		site.placed.Apps[s.app()] = p.candidate.ID
		p.blockSlot(s, &obstacle{v1alpha1.ReasonProgressing, argocd.NotComparedMessage})
		return true
	}
	if restored := damaged && p.restore(site, s.app(), s.live); !restored && s.live != nil && !s.adopting {
		p.touchUp(s)
	}
	p.blockSlot(s, gate)
	return false
}

// restore gives a deleted or edited Application the version that it had, or else the one that its stage has proven.
func (p *planner) restore(site *site, app string, live *argocd.Application) bool {
	version, blueprint := p.recall(site.placed.Apps[app])
	entry := blueprint.render(app, site.Cluster)
	if blueprint == nil && (site.placed.Apps[app] != "" || live != nil) {
		version, entry = p.provenEntry(site, app)
	}
	if entry == nil || (live == nil && p.state.find(entry.template.applicationName(entry, site.Cluster)) != nil) {
		return false
	}
	p.write(site, entry.withPolicy(site.latestPolicy(app, live)), entry.at(version), live)
	site.placed.Apps[app] = version.ID
	return true
}

// latestPolicy returns what the spec last said of an app's deletion, if that is known. It is never rolled back.
func (s *site) latestPolicy(app string, live *argocd.Application) v1alpha1.WorkloadDeletionPolicy {
	if slot := s.byApp[app]; slot != nil && slot.entry != nil {
		return slot.entry.deletionPolicy
	}
	if live == nil {
		return ""
	}
	return v1alpha1.WorkloadDeletionPolicy(live.Annotations[v1alpha1.AnnotationDeletionPolicy])
}

func (e entry) withPolicy(policy v1alpha1.WorkloadDeletionPolicy) *entry {
	e.deletionPolicy = cmp.Or(policy, e.deletionPolicy)
	return &e
}

// provenEntry returns an app as a site's stage has proven it, or nil. A version with no pin
// for one of its refs has proven nothing of it, and would let the site follow that ref.
func (p *planner) provenEntry(site *site, app string) (Version, *entry) {
	version, blueprint := p.recall(site.stage.record.Proven)
	entry := blueprint.render(app, site.Cluster)
	if entry != nil && p.pinning() && slices.ContainsFunc(entry.refs, func(ref string) bool { return ref != "" && version.Pins[ref] == "" }) {
		return version, nil
	}
	return version, entry
}

// planDroppedApps keeps the apps that the candidate does not have on a site, until the candidate gets there.
func (p *planner) planDroppedApps(site *site) {
	waiting := p.siteGate(site) != nil || site.turn != nil
	for _, app := range slices.Sorted(maps.Keys(site.placed.Apps)) {
		live, _ := site.member(app)
		switch removed := site.placed.Apps[app] == ""; {
		case site.byApp[app] != nil:
		case live == nil && site.stage.record.Proven == p.candidate.ID && p.siteGate(site) == nil:
			delete(site.placed.Apps, app)
		case live == nil && !waiting:
			site.placed.Apps[app] = ""
		case !removed && waiting && (live == nil || (edited(live) && !IsHeld(live) && live.DeletionTimestamp == nil)):
			p.restore(site, app, live)
		}
	}
}

// maintain looks after an Application that has the candidate.
func (p *planner) maintain(s *slot) {
	spec := p.enclose(p.wantedRevisions(s), s.entry, s.site.Cluster)
	if rewrites(s, &spec) {
		// The same revision under another name is no new attempt, so its clock and its failure stand.
		marks := p.marks(s.site, s.entry, s.live, &standing{since: cmp.Or(s.since, p.state.Now), failed: s.failed})
		p.update(Update{Live: s.live, Spec: &spec, Annotations: marks, Labels: p.labels(s.app(), s.site.Cluster), Exact: true})
		p.blockSlot(s, &obstacle{v1alpha1.ReasonProgressing, argocd.NotComparedMessage})
		return
	}
	p.update(Update{Live: s.live, Annotations: p.marks(s.site, s.entry, s.live, &s.standing), Labels: p.labels(s.app(), s.site.Cluster)})
	p.tend(s.live, &s.standing)
	p.report(s)
}

// rewrites compares only what hasCandidate left open.
func rewrites(s *slot, spec *argocd.ApplicationSpec) bool {
	sameTarget := func(a, b v1alpha1.Source) bool { return a.TargetRevision == b.TargetRevision }
	return spec.Project != s.live.Spec.Project || spec.Destination != s.live.Spec.Destination ||
		!slices.EqualFunc(spec.AllSources(), s.live.Spec.AllSources(), sameTarget)
}
