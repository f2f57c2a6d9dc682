package converge

import (
	"k8s.io/apimachinery/pkg/types"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/kube/manifest"
)

// maxRestorations tells a deletion by hand from a first install that was interrupted.
const maxRestorations = 8

// Restore plans the deleted Applications that had the newest rollout, in place of all else that a Fleet does.
// Converge would create each of them too, but only after rendering and judging all the others.
func (f *Fleet) Restore(clusters []*render.Cluster, applications []*argocd.Application) {
	f.key = manifest.Key(f.Workload)
	newest := f.History.Newest()
	if newest == nil || newest.Withdrawn || f.History.Edited() {
		return
	}
	for _, t := range f.findGaps(clusters, applications) {
		// A name that the user chose may be another target's too.
		asked := f.desired(t, f.History.Asked)
		if t.cluster.placed[t.app].Rollout == newest && asked.App != nil && asked.App.ChosenName == "" {
			f.tryRestore(t)
		}
	}
}

// findGaps returns none if there are too many.
func (f *Fleet) findGaps(clusters []*render.Cluster, applications []*argocd.Application) (gaps []*target) {
	type place struct {
		cluster types.NamespacedName
		app     string
	}
	present := make(map[place]bool, len(applications))
	for i := range applications {
		present[place{render.ClusterKey(applications[i]), applications[i].Labels[v1alpha1.LabelApp]}] = true
	}
	for _, selected := range clusters {
		for app := range f.History.Placed(selected) {
			missing := selected.Registered() && !present[place{selected.NamespacedName, app}]
			if missing && !f.Holds.Cover(app, selected, nil) {
				gaps = append(gaps, f.open(&cluster{Cluster: selected}).target(app))
			}
		}
		if len(gaps) > maxRestorations {
			return nil
		}
	}
	return gaps
}
