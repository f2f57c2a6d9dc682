package rollout

import (
	"time"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/delivery/source"
)

// Import adds a rollout of which only the apps and the revisions are known, by render.RefID.
// Clusters count as they are now. It and Mark are for package migrate.
func (h *History) Import(apps []v1alpha1.App, specDigest string, revisions map[string]string) *Rollout {
	spec := &v1alpha1.WorkloadRolloutSpec{
		Number: h.highest + 1, Cause: v1alpha1.CauseSpecChange, SpecDigest: specDigest,
		RolloutContent: v1alpha1.RolloutContent{Apps: apps},
	}
	earlier, bare := h.Newest(), &Rollout{Spec: spec}
	if earlier != nil && earlier.Spec.SpecDigest == specDigest {
		spec.Cause = v1alpha1.CauseSourceChange
	}
	r := &Recorder{History: h, Refs: source.Refs{}}
	for cluster, app := range h.eachTarget(h.Stages.clusters(), bare, nil) {
		if d := h.Desired(bare, cluster, app); d.App != nil {
			r.Refs.AddFollowed(d.App)
		}
	}
	spec.Revisions = r.list(revisions)
	spec.Pinned = h.PinRevisions && (len(revisions) > 0 || len(r.Refs) == 0)
	next := r.draft(spec, earlier, func(cluster *render.Cluster) *member {
		return &member{values: h.viewOf(bare, cluster).values}
	})
	h.append(next)
	return next
}

// Mark notes that a stage has begun an imported rollout, and has been soaking it since some time, or has passed it.
func (h *History) Mark(stage *Stage, r *Rollout, soakStart time.Time, passed bool) {
	progress := &StageProgress{StartedAt: h.now(), SoakStart: soakStart}
	if passed {
		progress.PassedAt = h.now()
	}
	progress.Changed, progress.ChangedClusters = h.summarise(h.changesIn(stage, r))
	put(&r.Stages, stage.Name, progress)
}
