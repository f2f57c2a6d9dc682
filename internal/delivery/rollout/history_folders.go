package rollout

import (
	"cmp"
	"errors"
	"reflect"
	"slices"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/delivery/render"
)

// ErrUnlisted stands in for a refusal while the folders of spec.appsFrom are unknown. It is no fault of the spec's.
var ErrUnlisted = errors.New("the folders of spec.appsFrom have not been listed yet")

// chooseFolders goes by the last record, unless Found has something newer. So a restart needs no listing.
func (h *History) chooseFolders() error {
	spec := &h.workload.Spec
	if h.folders = h.Found; h.folders == nil {
		h.folders = render.FoldersIn(spec, h.Listings())
	}
	if h.Unlisted() {
		return cmp.Or(render.CheckAppsFrom(spec, h.Renderer.Installed), ErrUnlisted)
	}
	h.Asked.Spec.Listings = render.Listings(spec, h.folders)
	return nil
}

// Unlisted reports whether any entry of spec.appsFrom has no known folders. It follows Ask.
func (h *History) Unlisted() bool { return len(h.folders) < len(h.workload.Spec.AppsFrom) }

// Listings returns the folders that were recorded last.
func (h *History) Listings() []v1alpha1.Listing {
	if h.head() == nil {
		return nil
	}
	return h.head().Spec.Listings
}

// relisted reports whether the folders are others than were recorded last.
func (h *History) relisted() bool { return !reflect.DeepEqual(h.Listings(), h.Asked.Spec.Listings) }

// HasOnRecord reports whether the spec's entries, with these folders, are those that were recorded last.
func (h *History) HasOnRecord(folders render.Folders) bool {
	return reflect.DeepEqual(h.Listings(), render.Listings(&h.workload.Spec, folders))
}

// readFolders is read for a spec that is as recorded. Only a new folder's app is as this operator understands it.
func (h *History) readFolders(draft *Rollout) error {
	apps, err := h.wholeApps()
	head := h.head().Spec
	draft.Spec.Apps = render.WithDefaults(apps)
	for i, app := range draft.Spec.Apps {
		known := slices.IndexFunc(head.Apps, func(recorded v1alpha1.App) bool { return recorded.Name == app.Name })
		if known >= 0 && render.FolderOf(app.Name, head.Listings) == render.FolderOf(app.Name, draft.Spec.Listings) {
			draft.Spec.Apps[i] = head.Apps[known]
		} else {
			err = cmp.Or(err, render.CheckNew(draft.Spec.Apps[i:i+1]))
		}
	}
	return cmp.Or(err, h.contentOf(draft).err)
}

// KnownApps returns the apps as the spec has them, even if that is refused, and then those that are delivered.
func (h *History) KnownApps() []v1alpha1.App {
	apps, _ := h.wholeApps()
	return slices.Concat(apps, h.Asked.Spec.Apps)
}

// FromFolder reports whether an app was last made of a folder. With no record of it, any app may have been.
func (h *History) FromFolder(app string) bool {
	named := func(recorded v1alpha1.App) bool { return recorded.Name == app }
	last := h.Last(func(r *Rollout) bool { return slices.ContainsFunc(r.Spec.Apps, named) })
	if last == nil {
		return len(h.workload.Spec.AppsFrom) > 0
	}
	return render.FolderOf(app, last.Spec.Listings).Path != ""
}

// HasOvertaken is Overtakes for the last rollout that a stage has begun.
func (h *History) HasOvertaken(stage *Stage, app string) bool {
	return h.Overtakes(h.lastBegun(stage), stage, app)
}

// Overtakes reports whether a rollout, which may be nil, lacks an app and is beyond its removal: the stage
// has passed it, or it has changes that came after the rollout that dropped the app.
func (h *History) Overtakes(r *Rollout, stage *Stage, app string) bool {
	if r == nil || h.Apps(r).Has(app) {
		return false
	}
	if r.Passed(stage) {
		return true
	}
	had := h.Last(func(earlier *Rollout) bool { return earlier.Number() < r.Number() && h.Apps(earlier).Has(app) })
	removal := first(h.All, func(later *Rollout) bool { return later.Number() > had.Number() })
	if removal == nil || removal == r {
		return false
	}
	// Each of the app's Applications asks, and the answer takes all targets.
	differ := func() bool { return !h.SameOn(removal, r, h.Stages.clusters()...) }
	return once(&h.derived.differ, step{removal, r}, differ)
}

// Comparing returns the revisions that will be recorded next whatever the refs say, if there are any.
func (m *Memo) Comparing(request string) map[string]string {
	if m.request != request {
		return nil
	}
	return m.comparing
}
