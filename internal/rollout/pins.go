package rollout

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/argofleet/argofleet/internal/argocd"
)

// MaxPins is the most refs that one WorkloadApp may pin. Each version in the ledger holds them all.
const MaxPins = 400

func (p *planner) pinning() bool {
	rollout := &p.state.Workload.Spec.Rollout
	return ptr.Deref(rollout.PinRevisions, len(rollout.Stages) > 0)
}

// choosePins sets the candidate: the current spec, with the newest revision that a leader has proven for each ref.
func (p *planner) choosePins() error {
	p.candidate = Version{Spec: SpecDigest(p.state.Workload.Spec.Apps), Pins: map[string]string{}}
	if p.pinning() {
		refs := p.assignRoles()
		if len(refs) > MaxPins {
			return fmt.Errorf("the apps follow %d branches, tags and version ranges, and at most %d can be pinned; "+
				"split this WorkloadApp, or set rollout.pinRevisions to false", len(refs), MaxPins)
		}
		if versions := p.ledger.Versions; len(versions) > 0 {
			for ref, revision := range versions[len(versions)-1].Pins {
				if refs.Has(ref) {
					p.candidate.Pins[ref] = revision
				}
			}
		}
		p.takeReports()
	}
	p.candidate.ID = digest(p.candidate)
	return nil
}

// takeReports pins each ref to the latest revision at which a leader is ready.
// Argo CD looks at each Application in its own time, so one may still be ready at an older revision.
func (p *planner) takeReports() {
	type report struct {
		revision string
		at       time.Time
	}
	newest := map[string]report{}
	for slot := range p.slots {
		if slot.entry == nil || slot.live == nil || slot.held != "" || slot.live.Status.ReconciledAt == nil {
			continue
		}
		at := slot.live.Status.ReconciledAt.UTC()
		for i, ref := range slot.entry.refs {
			revision, pin := slot.followed(i), p.candidate.Pins[ref]
			if ref == "" || revision == "" || revision == pin || !p.leads(slot, i) || (pin != "" && !at.After(p.ledger.ReportedAt)) {
				continue
			}
			if at.After(newest[ref].at) && p.hasCandidate(slot) && p.judge(slot.live).verdict.State == argocd.Ready {
				newest[ref] = report{revision, at}
			}
		}
	}
	for ref, report := range newest {
		p.candidate.Pins[ref], p.ledger.Finishing = report.revision, true
		if report.at.After(p.ledger.ReportedAt) {
			p.ledger.ReportedAt = report.at
		}
	}
}

// liveTarget returns the targetRevision that a slot's Application has for a source, and whether it has that source.
func (s *slot) liveTarget(source int) (string, bool) {
	if s.live == nil || source >= len(s.live.Spec.AllSources()) {
		return "", false
	}
	return s.live.Spec.AllSources()[source].TargetRevision, true
}

// follows reports whether a slot's Application names the ref itself.
func (s *slot) follows(source int) bool {
	target, has := s.liveTarget(source)
	return has && target == s.entry.spec.AllSources()[source].TargetRevision
}

// followed returns the revision that Argo CD found at a ref, or "" if the ref is not followed or not looked up yet.
func (s *slot) followed(source int) string {
	if revisions := s.live.Status.Sync.AllRevisions(); s.follows(source) && source < len(revisions) && s.live.Compared() {
		return revisions[source]
	}
	return ""
}

// hasCandidate reports whether a slot's Application differs from the candidate only in what needs no gate.
func (p *planner) hasCandidate(s *slot) bool {
	if s.entry == nil || s.live == nil || s.adopting || s.site.Server == "" || s.site.rebuiltSince(s.live) {
		return false
	}
	sameRevisions := true
	expected := s.entry.withRevisions(func(i int) string {
		pin := p.candidate.Pins[s.entry.refs[i]]
		if !s.follows(i) {
			return pin
		}
		sameRevisions = sameRevisions && (pin == "" || p.leads(s, i) || s.followed(i) == pin)
		return ""
	})
	return sameRevisions && argocd.Same(content(expected), content(s.live.Spec))
}

// wantedRevisions returns the candidate's spec for a slot. A leader that has moved on from the pin is never taken back to it.
func (p *planner) wantedRevisions(s *slot) argocd.ApplicationSpec {
	return s.entry.withRevisions(func(i int) string {
		pin := p.candidate.Pins[s.entry.refs[i]]
		if p.leads(s, i) && (!p.ledger.Finishing || (s.follows(i) && s.followed(i) != pin)) {
			return ""
		}
		return pin
	})
}

// frozen returns a waiting slot's spec with the refs that it may not follow pinned where they are, or nil if it has none.
func (p *planner) frozen(s *slot) *argocd.ApplicationSpec {
	if s.entry == nil || !p.pinning() {
		return nil
	}
	var spec *argocd.ApplicationSpec
	for i, ref := range s.entry.refs {
		if ref == "" || p.leads(s, i) || s.followed(i) == "" || s.followed(i) == s.live.Spec.AllSources()[i].TargetRevision {
			continue
		}
		if spec == nil {
			spec = s.live.Spec.DeepCopy()
		}
		if len(spec.Sources) == 0 {
			spec.Source.TargetRevision = s.followed(i)
		} else {
			spec.Sources[i].TargetRevision = s.followed(i)
		}
	}
	return spec
}

// strays reports whether a leader is at another revision than the pinned one.
func (p *planner) strays(s *slot) bool {
	for i, ref := range s.entry.refs {
		if pin := p.candidate.Pins[ref]; pin != "" && s.follows(i) && s.followed(i) != pin {
			return true
		}
	}
	return false
}

// lacksPin returns the repository of a source whose revision no leader has proven yet.
func (p *planner) lacksPin(s *slot) string {
	for i, ref := range s.entry.refs {
		if ref != "" && p.pinning() && p.candidate.Pins[ref] == "" && !p.leads(s, i) {
			return s.entry.spec.AllSources()[i].RepoURL
		}
	}
	return ""
}

// withRevisions returns the entry's spec with some refs replaced. An empty revision leaves the ref.
func (e *entry) withRevisions(revision func(source int) string) argocd.ApplicationSpec {
	spec := e.spec
	for i, ref := range e.refs {
		if ref == "" {
			continue
		}
		switch pin := revision(i); {
		case pin == "":
		case len(spec.Sources) == 0:
			spec.Source.TargetRevision = pin
		default:
			spec.Sources = slices.Clone(spec.Sources)
			spec.Sources[i].TargetRevision = pin
		}
	}
	return spec
}

// at returns the entry's spec as a version has it.
func (e *entry) at(version Version) argocd.ApplicationSpec {
	return e.withRevisions(func(i int) string { return version.Pins[e.refs[i]] })
}
