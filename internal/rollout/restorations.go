package rollout

import (
	"k8s.io/apimachinery/pkg/types"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/manifest"
)

// maxRestorations tells a deletion by hand from a first install, whose Applications are not in the cache yet.
const maxRestorations = 8

// Restorations returns the deleted Applications that had the latest version. Next would create each
// of them too, but only after rendering and judging all the others, which in a large fleet takes a while.
// They also come back while Next refuses another part of the spec than the apps.
func Restorations(state State) []*argocd.Application {
	ledger, apps := &state.Ledger, state.Workload.Spec.Apps
	if len(ledger.Versions) == 0 || IsHeld(state.Workload) {
		return nil
	}
	latest := ledger.Versions[len(ledger.Versions)-1]
	selection, err := selectClusters(state.Workload, state.Clusters)
	gaps := findGaps(&state, selection.matched, latest.ID)
	if err != nil || len(gaps) == 0 || latest.Spec != SpecDigest(apps) {
		return nil
	}
	p := plannerOf(&state)
	if p.blueprint, err = p.newBlueprint(apps); err != nil {
		return nil
	}
	for _, gap := range gaps {
		// A name that the user chose may be another slot's too.
		if entry := p.blueprint.render(gap.app, gap.cluster); entry != nil && entry.name == "" && state.find(entry.template.applicationName(entry, gap.cluster)) == nil {
			p.write(&site{Cluster: gap.cluster}, entry, entry.at(latest), nil)
		}
	}
	return p.Create
}

// gap is a slot that was given a version, and has no Application.
type gap struct {
	cluster *Cluster
	app     string
}

// findGaps returns none if there are too many.
func findGaps(state *State, clusters []*Cluster, version string) (gaps []gap) {
	present := make(map[place]bool, len(state.Applications))
	for i := range state.Applications {
		present[placeOf(&state.Applications[i])] = true
	}
	for _, cluster := range clusters {
		for app, given := range state.Ledger.placed(cluster).Apps {
			if given == version && cluster.Server != "" && !cluster.Held && !present[place{cluster.NamespacedName, app}] {
				gaps = append(gaps, gap{cluster, app})
			}
		}
		if len(gaps) > maxRestorations {
			return nil
		}
	}
	return gaps
}

// place identifies a slot.
type place struct {
	cluster types.NamespacedName
	app     string
}

func placeOf(live *argocd.Application) place {
	cluster, _ := manifest.ClusterOwner.Of(live)
	return place{cluster, live.Labels[v1alpha1.LabelApp]}
}
