package rollout

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/manifest"
)

// MaxApplications is the most that one WorkloadApp may render.
const MaxApplications = 10_000

// planner holds one plan in the making.
type planner struct {
	Plan
	state      *State
	key        types.NamespacedName
	ownProject string
	// ledger starts as a copy of the state's, and ends as the next one.
	ledger Ledger

	blueprint *blueprint
	// earlier holds the blueprints of other versions, once they are needed.
	earlier   map[string]*blueprint
	candidate Version
	selection selection
	stages    []*stage
	sites     []*site
	leftovers []*leftover
	suspected []suspected
	// unclaimed holds the Applications that no slot has accounted for yet.
	unclaimed map[string]*argocd.Application
}

func plannerOf(state *State) *planner {
	key := manifest.Key(state.Workload)
	return &planner{state: state, key: key, ownProject: ProjectName(key), ledger: state.Ledger, earlier: map[string]*blueprint{}}
}

func newPlanner(state *State) *planner {
	p := plannerOf(state)
	p.unclaimed = make(map[string]*argocd.Application, len(state.Applications))
	for i := range state.Applications {
		p.unclaimed[state.Applications[i].Name] = &state.Applications[i]
	}
	return p
}

// Next plans one pass. An error means that the spec is wrong, and that Standstill is all that can be done.
func Next(state State) (*Plan, error) {
	p := newPlanner(&state)
	if err := p.survey(); err != nil {
		return nil, err
	}
	if err := p.awaitPeers(); err != nil {
		return nil, err
	}
	p.readPromotion()
	p.findLeftovers()
	p.applyBrake()
	p.advanceStages()
	p.planSites()
	p.planRemovals()
	p.planProject()
	p.planLedger()
	p.reportClusters()
	return p.finish(), nil
}

// survey works out where each slot stands with the candidate.
func (p *planner) survey() (err error) {
	if p.selection, err = selectClusters(p.state.Workload, p.state.Clusters); err != nil {
		return err
	}
	if p.blueprint, err = p.newBlueprint(p.state.Workload.Spec.Apps); err != nil {
		return err
	}
	if p.stages, err = newStages(&p.state.Workload.Spec.Rollout); err != nil {
		return err
	}
	total := p.blueprint.countApplications(p.selection.matched)
	if total > MaxApplications {
		return fmt.Errorf("%d apps on %d clusters make %d Applications, and the limit is %d; split this WorkloadApp",
			len(p.blueprint.templates), len(p.selection.matched), total, MaxApplications)
	}
	p.Summary.Clusters, p.Summary.Applications = int32(len(p.selection.matched)), int32(total)
	p.layOutSites()
	if err := p.choosePins(); err != nil {
		return err
	}
	for slot := range p.slots {
		p.assess(slot)
	}
	return nil
}

// Standstill plans what must work even while the spec is wrong: holds, and the departure of clusters.
func Standstill(state State) *Plan {
	p := newPlanner(&state)
	p.findLeftoversAnyhow()
	p.leftovers = slices.DeleteFunc(p.leftovers, func(left *leftover) bool {
		staying := left.cluster == nil || !left.cluster.departing()
		if staying && left.held != "" {
			p.stopAutoSync(left.live)
		}
		return staying
	})
	p.planOnlyRemovals()
	p.ledger.Placements = maps.Clone(p.ledger.Placements)
	for _, left := range p.leftovers {
		delete(p.ledger.Placements, clusterID(left.key))
	}
	p.keepLedgerIfChanged()
	return p.finish()
}

// Teardown plans one pass of a WorkloadApp that is being deleted.
func Teardown(state State) *Plan {
	p := newPlanner(&state)
	p.findLeftoversAnyhow()
	p.planOnlyRemovals()
	return p.finish()
}

// planOnlyRemovals leaves the project alone, unless Argo CD needs it to delete something.
func (p *planner) planOnlyRemovals() {
	p.planRemovals()
	if slices.ContainsFunc(p.leftovers, func(left *leftover) bool { return left.cascade }) {
		p.planProject()
	}
}

func (p *planner) finish() *Plan {
	slices.SortFunc(p.Orphan, byName)
	p.sortReport()
	return &p.Plan
}

// byName undoes a cache's random order, which would decide whose error reaches status.
func byName(a, b *argocd.Application) int { return strings.Compare(a.Name, b.Name) }

// reached reports whether a time has come, and otherwise asks for another pass then.
func (p *planner) reached(deadline time.Time) bool {
	wait := deadline.Sub(p.state.Now)
	if wait > 0 && (p.RecheckAfter == 0 || wait < p.RecheckAfter) {
		p.RecheckAfter = wait
	}
	return wait <= 0
}
