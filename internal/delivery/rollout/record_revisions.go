package rollout

import (
	"cmp"
	"maps"
	"slices"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/delivery/source"
)

// maxLater is how many commits that changed nothing a rollout remembers, besides the last of each ref.
const maxLater = 50

// revisions takes a ref that cannot be looked up as not having moved.
func (r *Recorder) revisions() map[string]string {
	revisions, known := map[string]string{}, r.History.Resolved()
	for id := range r.Refs {
		revision := cmp.Or(r.Resolved.Revisions[id], known[id])
		if revision != "" && len(revisions) < source.MaxRefs {
			revisions[id] = revision
		}
	}
	return revisions
}

// list returns revisions as a record holds them. They are sorted, since its name has a digest of them.
func (r *Recorder) list(revisions map[string]string) (listed []v1alpha1.ResolvedRevision) {
	for id, revision := range revisions {
		if ref := r.Refs[id]; ref != nil {
			listed = append(listed, resolvedAs(ref.Source, revision))
		}
	}
	slices.SortFunc(listed, func(a, b v1alpha1.ResolvedRevision) int {
		return cmp.Or(cmp.Compare(a.RepoURL, b.RepoURL), cmp.Compare(a.Chart, b.Chart),
			cmp.Compare(a.TargetRevision, b.TargetRevision), cmp.Compare(a.TagPrefix, b.TagPrefix))
	})
	return listed
}

// noteLater lets the head stand for revisions that need no rollout of their own.
func (r *Recorder) noteLater(revisions map[string]string) {
	head := r.head()
	latest := r.contentOf(head).latest
	fresh := slices.DeleteFunc(r.list(revisions), func(resolved v1alpha1.ResolvedRevision) bool {
		return latest[refOf(resolved)] == resolved.Revision
	})
	if len(fresh) == 0 {
		return
	}
	r.revise()
	head.Later = append(head.Later, fresh...)
	maps.Copy(latest, ByRef(fresh))
	old := max(len(head.Later)-maxLater, 0)
	kept := slices.DeleteFunc(slices.Clone(head.Later[:old]), func(resolved v1alpha1.ResolvedRevision) bool {
		return latest[refOf(resolved)] != resolved.Revision
	})
	head.Later, head.Brief = append(kept, head.Later[old:]...), cmp.Or(head.Brief, brief(fresh, nil))
}

func resolvedAs(ref *v1alpha1.Source, revision string) v1alpha1.ResolvedRevision {
	return v1alpha1.ResolvedRevision{
		RepoURL: ref.RepoURL, Chart: ref.Chart, TargetRevision: ref.TargetRevision, TagPrefix: ref.TagPrefix,
		Revision: revision,
	}
}
