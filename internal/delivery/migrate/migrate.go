package migrate

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery/converge"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/delivery/rollout"
	"github.com/argofleet/argofleet/internal/kube/names"
)

// migration is one WorkloadApp's. Each version in the ledger becomes a rollout.
type migration struct {
	ledger
	history *rollout.History
	fleet   *converge.Fleet
	// byID holds the rollout of each version whose spec is still there.
	byID map[string]*rollout.Rollout
}

// Run fills an empty history, whose stages are set. It leaves each cluster with what it
// runs, and each stage as far as it has got.
func Run(fleet *converge.Fleet, applications []*argocd.Application, revisions []appsv1.ControllerRevision) {
	stored, specs := read(revisions)
	m := &migration{ledger: stored, history: fleet.History, fleet: fleet, byID: map[string]*rollout.Rollout{}}
	for _, version := range m.Versions {
		if apps := specs[version.Spec]; len(apps) > 0 {
			digest := digestNow(version.Spec, fleet.Workload.Spec.Apps)
			m.byID[version.ID] = m.history.Import(explicit(apps), digest, version.Revisions)
		}
	}
	current := m.history.Newest()
	if current == nil || m.history.Ask() != nil {
		return
	}
	current.Promoted = m.SkipsOrder
	fleet.LayOut(applications, nil)
	m.importFollowed(current)
	m.placeTargets()
	m.markStages(m.keepDiffering())

	newest := m.history.Newest()
	newest.Spent = rollout.Spent{Promote: m.Promoted, Removals: strings.Join(m.Approved, " "), Approvals: m.Approvals}
	// Only the current version ever went on to another cluster.
	for _, r := range m.history.All {
		if r != newest && !r.Completed {
			newest.MayTakeBack = append(newest.MayTakeBack, r.Number())
		}
	}
}

// importFollowed records the commits that the first stage has taken by itself. Format 1
// noted one only once it was ready.
func (m *migration) importFollowed(current *rollout.Rollout) {
	recorded := rollout.ByRef(current.Spec.Revisions)
	followed, seen := maps.Clone(recorded), map[string]time.Time{}
	m.fleet.EachAsked(func(_ *render.App, _ *render.Cluster, live *argocd.Application) {
		if live == nil || live.Status.ReconciledAt == nil || !live.Automated() {
			return
		}
		for i, revision := range render.Reported(live) {
			ref, at := render.RefOf(&live.Spec.AllSources()[i]), live.Status.ReconciledAt.Time
			if revision != "" && revision != recorded[ref] && at.After(m.ReportedAt) && at.After(seen[ref]) {
				followed[ref], seen[ref] = revision, at
			}
		}
	})
	if m.history.PinRevisions && !maps.Equal(followed, recorded) {
		m.history.Import(current.Spec.Apps, current.Spec.SpecDigest, followed)
	}
}

func (m *migration) eachCluster(visit func(stage *rollout.Stage, cluster *render.Cluster)) {
	for _, stage := range m.history.Stages {
		for _, cluster := range stage.Clusters {
			visit(stage, cluster)
		}
	}
}

// placeTargets notes which rollout each target was given, unless its cluster has been rebuilt since.
func (m *migration) placeTargets() {
	m.eachCluster(func(_ *rollout.Stage, cluster *render.Cluster) {
		for _, group := range m.Placements {
			build, listed := group.Clusters[rollout.ClusterID(cluster.NamespacedName)]
			if !listed || (cluster.UID != "" && build != "" && build != names.Hash(cluster.UID)) {
				continue
			}
			for app, id := range group.Apps {
				if r := m.byID[id]; r != nil {
					m.history.Placed(cluster)[app] = rollout.Placement{Rollout: r, Label: r.Number()}
				}
			}
		}
	})
}

// keepDiffering finds the Applications that differ from their version. Format 1 kept no values, so
// a cluster may have vars that they have not been given. They wait for the newest rollout, as they did.
// It returns the stages in which that is the very one that they were given.
func (m *migration) keepDiffering() (unfinished map[*rollout.Stage]bool) {
	newest := m.history.Newest()
	unfinished = map[*rollout.Stage]bool{}
	m.eachCluster(func(stage *rollout.Stage, cluster *render.Cluster) {
		placed := m.history.Placed(cluster)
		for app, placement := range placed {
			switch live := m.fleet.Live(cluster, app); {
			case live == nil || !cluster.Registered() || render.Edited(live):
			case m.fleet.Has(cluster, app, placement.Rollout):
			case m.fleet.Has(cluster, app, newest):
				placed[app] = rollout.Placement{Rollout: newest, Label: newest.Number()}
			default:
				placement.Until, unfinished[stage] = newest.Number(), unfinished[stage] || placement.Rollout == newest
				placed[app] = placement
			}
		}
	})
	return unfinished
}

// markStages lets a stage have passed what any later one has: the ledger has only the last for each.
func (m *migration) markStages(unfinished map[*rollout.Stage]bool) {
	var proven []*rollout.Rollout
	for _, stage := range slices.Backward(m.history.Stages) {
		noted := m.Stages[stage.Name]
		if r := m.byID[noted.Proven]; r != nil && !slices.Contains(proven, r) {
			proven = append(proven, r)
			slices.SortFunc(proven, func(a, b *rollout.Rollout) int { return cmp.Compare(a.Number(), b.Number()) })
		}
		for _, r := range proven {
			if r.Number() <= m.byID[noted.Proven].Number() && (r != m.history.Newest() || !unfinished[stage]) {
				m.history.Mark(stage, r, time.Time{}, true)
			}
		}
		if r := m.byID[noted.Soaking]; r != nil {
			m.history.Mark(stage, r, noted.SoakStart, false)
		}
	}
	m.history.NoteCompleted()
	for _, r := range m.history.All {
		if r.Completed {
			r.Phase = v1alpha1.RolloutComplete
		}
	}
}
