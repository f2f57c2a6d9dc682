package rollout

import (
	"fmt"
	"slices"
	"strings"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/kube/names"
)

func describeCause(spec *v1alpha1.WorkloadRolloutSpec) string {
	switch {
	case spec.BasedOn != 0:
		return fmt.Sprint("a change to clusters, on top of rollout ", spec.BasedOn)
	case spec.Cause == v1alpha1.CauseClusterChange:
		return "a change to clusters"
	case spec.Cause == v1alpha1.CauseSourceChange:
		return "a new revision"
	default:
		return "a new spec"
	}
}

// Brief names a few revisions, as a rollout's status does.
func Brief(revisions []v1alpha1.ResolvedRevision) string { return brief(revisions, nil) }

// brief names a few revisions, first those that differ from earlier ones.
func brief(revisions []v1alpha1.ResolvedRevision, earlier map[string]string) string {
	var moved, others []string
	for _, resolved := range revisions {
		short := strings.TrimPrefix(resolved.Revision, "sha256:")
		if resolved.Chart == "" {
			short = short[:min(len(short), 7)]
		}
		short = names.Shorten(short, 40)
		switch {
		case slices.Contains(moved, short) || slices.Contains(others, short):
		case earlier[refOf(resolved)] != resolved.Revision:
			moved = append(moved, short)
		default:
			others = append(others, short)
		}
	}
	return names.List(append(moved, others...), 3)
}

// exact returns the commits and versions that apps name themselves, and that need no resolving.
func exact(spec *v1alpha1.WorkloadRolloutSpec) (revisions []v1alpha1.ResolvedRevision) {
	for _, app := range spec.Apps {
		for _, source := range render.SourcesOf(app) {
			if !argocd.Moves(&source) {
				revisions = append(revisions, resolvedAs(&source, source.TargetRevision))
			}
		}
	}
	return revisions
}
