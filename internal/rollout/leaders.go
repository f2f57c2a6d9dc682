package rollout

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
)

// role is what one source of a slot does about its ref. With none, it takes the revision that a leader has proven.
type role int

const (
	// standby follows the ref only while no revision is known.
	standby role = iota + 1
	// leader follows the ref, except while a revision is rolling out.
	leader
)

type sites = sets.Set[*site]

// assignRoles lets a ref be followed by those of its users that nothing comes before:
// in the first stage that has it, and with no dependency that has it. It returns all the refs.
func (p *planner) assignRoles() sets.Set[string] {
	firstStage, leading := map[string]*stage{}, map[string]sites{}
	limit := int(p.state.Workload.Spec.Rollout.MaxConcurrent)
	// What an earlier stage cannot prove for now is not left to a later one.
	unproven, stageMissing := map[string]*stage{}, false
	for _, stage := range p.stages {
		for _, site := range followersFirst(stage.sites) {
			for _, slot := range site.slots {
				if slot.entry == nil {
					if unproven[slot.app()] == nil {
						unproven[slot.app()] = stage
					}
					continue
				}
				shielded := stageMissing || (unproven[slot.app()] != nil && unproven[slot.app()] != stage)
				slot.roles = make([]role, len(slot.entry.refs))
				for i, ref := range slot.entry.refs {
					if firstStage[ref] == nil {
						firstStage[ref], leading[ref] = stage, sites{}
					}
					if firstStage[ref] != stage || slot.dependsOnUserOf(ref) {
						continue
					}
					slot.roles[i] = standby
					// A leader that has failed keeps its place, or the next one would take the same commit.
					able := !site.outOfReach() || (slot.follows(i) && markedFailed(slot.live))
					if !shielded && (limit == 0 || (able && (leading[ref].Has(site) || leading[ref].Len() < limit))) {
						slot.roles[i] = leader
						leading[ref].Insert(site)
					}
				}
			}
		}
		stageMissing = stageMissing || stage.missing()
	}
	return sets.KeySet(firstStage).Delete("")
}

// followersFirst lets leaders stay leaders when other clusters join or come back.
func followersFirst(all []*site) []*site {
	var following, others []*site
	for _, site := range all {
		if site.any((*slot).followsAny) {
			following = append(following, site)
		} else {
			others = append(others, site)
		}
	}
	return append(following, others...)
}

func (s *slot) followsAny() bool {
	if s.entry == nil {
		return false
	}
	for i, ref := range s.entry.refs {
		if ref != "" && s.follows(i) {
			return true
		}
	}
	return false
}

func (s *slot) dependsOnUserOf(ref string) bool {
	return slices.ContainsFunc(s.template.needs, func(app string) bool {
		dependency := s.site.byApp[app]
		return dependency != nil && (dependency.entry == nil || slices.Contains(dependency.entry.refs, ref))
	})
}

// leads reports whether a source may follow its ref.
func (p *planner) leads(s *slot, source int) bool {
	return s.roles != nil && (s.roles[source] == leader || (s.roles[source] == standby && p.candidate.Pins[s.entry.refs[source]] == ""))
}
