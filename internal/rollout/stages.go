package rollout

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
)

// restStage has the clusters that no stage picks. No stage of a spec can have this name.
const restStage = "(rest)"

type stage struct {
	v1alpha1.Stage
	picks  matcher
	sites  []*site
	record StageRecord
	// closed is what keeps the candidate from it, if anything.
	closed *obstacle
}

func newStages(rollout *v1alpha1.Rollout) ([]*stage, error) {
	var stages []*stage
	for _, given := range rollout.Stages {
		picks, err := newMatcher(given.Clusters)
		if err != nil {
			return nil, fmt.Errorf("stage %s: %w", given.Name, err)
		}
		stages = append(stages, &stage{Stage: given, picks: picks})
	}
	return append(stages, &stage{Stage: v1alpha1.Stage{Name: restStage, Optional: true}}), nil
}

func (p *planner) stageOf(cluster *Cluster) int {
	return slices.IndexFunc(p.stages, func(s *stage) bool { return s.picks.matches(cluster) })
}

func hasSites(s *stage) bool { return len(s.sites) > 0 }

func (s *stage) missing() bool { return len(s.sites) == 0 && !s.Optional }

func (s *stage) count(holds func(*site) bool) (count int32) {
	for _, site := range s.sites {
		if holds(site) {
			count++
		}
	}
	return count
}

func (s *stage) tooMany(holds func(*site) bool) bool { return s.count(holds) > s.MaxUnavailable }

// stuck is true of a stage that time alone may never prove.
func (s *stage) stuck() bool {
	return s.tooMany((*site).stuck) || int(s.count((*site).stuck)) == len(s.sites)
}

// readPromotion takes each promotion once, or every later commit and cluster would skip its gates too.
// A value stays spent while it is there, because a restore counts generations from one again.
func (p *planner) readPromotion() {
	workload, versions := p.state.Workload, p.state.Ledger.Versions
	asked, _ := strconv.ParseInt(strings.TrimSpace(workload.Annotations[v1alpha1.AnnotationPromote]), 10, 64)
	switch {
	case len(versions) == 0 && len(p.state.Applications) > 0:
		// The ledger is lost, and the promotion may be an old one.
		p.ledger.Promoted, p.ledger.Rushing = asked, false
	case asked == p.ledger.Promoted:
		p.ledger.Rushing = p.ledger.Rushing && asked == workload.Generation && len(versions) > 0 && versions[len(versions)-1].ID == p.candidate.ID
	case asked > workload.Generation:
		p.ledger.Promoted, p.ledger.Rushing = 0, false
	default:
		p.ledger.Promoted, p.ledger.Rushing = asked, asked == workload.Generation
	}
}

// advanceStages lets each stage prove the candidate, and closes those after the first that has not.
func (p *planner) advanceStages() {
	var closed *obstacle
	rolling := false
	for i, stage := range p.stages {
		stage.record, stage.closed = p.ledger.Stages[stage.Name], closed
		phase := p.prove(stage, !slices.ContainsFunc(p.stages[i+1:], hasSites))
		p.reportStage(stage, phase)
		if closed != nil || p.ledger.Rushing {
			continue
		}
		if closed = closes(stage, phase); closed != nil {
			rolling = (phase == v1alpha1.StageProgressing || phase == v1alpha1.StageSoaking) && !stage.stuck()
		}
	}
	// A rollout that has ended, or cannot go on, lets the refs be followed again, so that a fix can arrive.
	p.ledger.Finishing = p.ledger.Finishing && rolling
}

func closes(stage *stage, phase v1alpha1.StagePhase) *obstacle {
	switch {
	case phase == v1alpha1.StageHalted:
		return obstaclef(v1alpha1.ReasonWaitingForStage, "halted by a failure in stage %s", stage.Name)
	case stage.missing():
		return obstaclef(v1alpha1.ReasonWaitingForStage, "waiting for stage %s, which has no cluster", stage.Name)
	case phase == v1alpha1.StageProgressing || phase == v1alpha1.StageSoaking:
		return obstaclef(v1alpha1.ReasonWaitingForStage, "waiting for stage %s", stage.Name)
	default:
		return nil
	}
}

func (p *planner) prove(stage *stage, last bool) v1alpha1.StagePhase {
	proven := StageRecord{Proven: p.candidate.ID}
	soaking := stage.record
	stage.record.Soaking, stage.record.SoakStart = "", time.Time{}
	if p.ledger.Rushing || (len(stage.sites) == 0 && stage.Optional && stage.closed == nil && !p.clustersMayReturn()) {
		stage.record = proven
	}
	// Nothing waits for the last stage, and a dead cluster must not keep its proven version for ever old.
	lagging := func(site *site) bool { return !site.proves() && (!last || !site.outOfReach()) }
	switch {
	case len(stage.sites) == 0:
		return v1alpha1.StageEmpty
	case stage.tooMany((*site).failing) && (!last || stage.tooMany(func(site *site) bool { return site.failing() && lagging(site) })):
		return v1alpha1.StageHalted
	case stage.record == proven:
		return v1alpha1.StageProven
	case stage.closed != nil:
		return v1alpha1.StageWaiting
	case stage.tooMany(lagging) || stage.count((*site).proves) == 0:
		return v1alpha1.StageProgressing
	}
	if soaking.Soaking != p.candidate.ID {
		soaking.Soaking, soaking.SoakStart = p.candidate.ID, p.state.Now.UTC().Truncate(time.Second).Add(time.Second)
		if stage.Soak == nil || stage.Soak.Duration == 0 || p.changesNothing(stage) {
			stage.record = proven
			return v1alpha1.StageProven
		}
	}
	if stage.record = soaking; !p.reached(stage.soakEnd()) {
		return v1alpha1.StageSoaking
	}
	stage.record = proven
	return v1alpha1.StageProven
}

// clustersMayReturn is true while a stage may be empty only because of a typo, or of a restore under way.
func (p *planner) clustersMayReturn() bool {
	return len(p.sites) == 0 || slices.ContainsFunc(p.leftovers, func(left *leftover) bool { return left.stranded || left.braked })
}

func (s *stage) soakEnd() time.Time {
	if s.Soak == nil {
		return s.record.SoakStart
	}
	return s.record.SoakStart.Add(s.Soak.Duration)
}

// changesNothing reports whether the candidate gives a stage just what it has proven already.
func (p *planner) changesNothing(stage *stage) bool {
	version, proven := p.recall(stage.record.Proven)
	if proven == nil {
		return false
	}
	for _, site := range stage.sites {
		if proven.countApplications([]*Cluster{site.Cluster}) != len(site.slots) {
			return false
		}
		for _, slot := range site.slots {
			before := proven.render(slot.app(), site.Cluster)
			if before == nil || slot.entry == nil || !argocd.Same(before.at(version), slot.entry.at(p.candidate)) {
				return false
			}
		}
	}
	return true
}

func (p *planner) reportStage(stage *stage, phase v1alpha1.StagePhase) {
	if stage.Name == restStage && (len(p.stages) == 1 || len(stage.sites) == 0) {
		return
	}
	report := v1alpha1.StageStatus{Name: stage.Name, Phase: phase, Clusters: int32(len(stage.sites)), Ready: stage.count((*site).proves)}
	switch {
	case phase == v1alpha1.StageSoaking:
		report.SoakUntil = &metav1.Time{Time: stage.soakEnd().Truncate(time.Second)}
		p.block("", "", obstaclef(v1alpha1.ReasonSoaking, "stage %s is soaking for %s", stage.Name, stage.Soak.Duration))
	case stage.missing() && len(p.sites) > 0:
		p.block("", "", obstaclef(v1alpha1.ReasonEmptyStage,
			"stage %s has no cluster, so nothing passes it; check its clusters, or set its optional to true", stage.Name))
	}
	p.Stages = append(p.Stages, report)
}
