package rollout

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/argofleet/argofleet/internal/delivery/adoption"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/kube/names"
)

// maxNoted is how much of an annotation's 256 KiB may go to naming clusters and to adoptions. Of the rest,
// placements take up to 70 KiB when no two neighbours agree.
const maxNoted = 160 << 10

// adoptions holds what adopted targets keep. Unlike a placement, that outlasts a target's
// removal and its cluster's rebuilding, for as long as a rollout could bring it back.
type adoptions struct {
	// byID goes by a digest of the cluster's name, and then by app. ids remembers those digests.
	byID map[string]map[string]*adopted
	ids  map[types.NamespacedName]string
	// unsaved is true if the newest record lacks some of it.
	unsaved bool
}

// adopted is one target that has adopted an Application, or is about to.
type adopted struct {
	kept *adoption.Kept
	// pending is true until the Application is taken over. Nothing is stored of it before.
	pending bool
}

type keptApp struct {
	target *adopted
	app    *render.App
}

// storedAdoptions is Progress.Kept. Projects mostly go by cluster and all else by app, so each has those for its rows.
type storedAdoptions struct {
	Projects grid[string] `json:"projects"`
	Settings grid[string] `json:"settings"`
}

// adopted reads them on first use.
func (h *History) adopted() *adoptions {
	if h.derived.adoptions == nil {
		h.derived.adoptions = &adoptions{}
		h.readAdoptions()
	}
	return h.derived.adoptions
}

// readAdoptions goes through all records, since a restore may bring an earlier one back after a later was made.
func (h *History) readAdoptions() {
	var last json.RawMessage
	for _, r := range slices.Backward(h.All) {
		var stored storedAdoptions
		if r.Kept == nil || bytes.Equal(r.Kept, last) || json.Unmarshal(r.Kept, &stored) != nil {
			continue
		}
		last = r.Kept
		projects, parsed := map[[2]string]string{}, map[string]adoption.Kept{}
		stored.Projects.each(func(id, app, project string) { projects[[2]string{id, app}] = project })
		stored.Settings.each(func(app, id, settings string) {
			kept, known := parsed[settings]
			if h.adopted().byID[id][app] != nil || (!known && json.Unmarshal([]byte(settings), &kept) != nil) {
				return
			}
			parsed[settings], kept.Project = kept, projects[[2]string{id, app}]
			putCell(&h.adopted().byID, id, app, &adopted{kept: &kept})
			h.adopted().unsaved = h.adopted().unsaved || r != h.Newest()
		})
	}
}

func (h *History) idOf(cluster types.NamespacedName) string {
	if h.adopted().ids[cluster] == "" {
		put(&h.adopted().ids, cluster, names.Hash(render.Describe(cluster, h.workload.Namespace)))
	}
	return h.adopted().ids[cluster]
}

func (h *History) adoptedAs(cluster types.NamespacedName, app string) *adopted {
	if len(h.adopted().byID) == 0 {
		return nil
	}
	return h.adopted().byID[h.idOf(cluster)][app]
}

// Kept returns what a target keeps of the Application that it adopted, or nil if it adopted none.
func (h *History) Kept(cluster types.NamespacedName, app string) *adoption.Kept {
	if target := h.adoptedAs(cluster, app); target != nil {
		return target.kept
	}
	return nil
}

// Keep has every rollout give a target what it keeps. That is stored unless its adoption is only pending.
func (h *History) Keep(cluster types.NamespacedName, app string, kept *adoption.Kept, pending bool) {
	h.revise()
	putCell(&h.adopted().byID, h.idOf(cluster), app, &adopted{kept: kept, pending: pending})
	h.adopted().unsaved = h.adopted().unsaved || !pending
}

// withKept returns the very same App each time, as rendering does.
func (h *History) withKept(cluster *render.Cluster, name string, app *render.App) *render.App {
	target := h.adoptedAs(cluster.NamespacedName, name)
	if target == nil {
		return app
	}
	return once(&h.keptApps, keptApp{target, app}, func() *render.App { return target.kept.Apply(app) })
}

// writeAdoptions hands them to the newest rollout. It forgets a cluster or an app that no rollout has any more.
func (h *History) writeAdoptions() {
	newest := h.Newest()
	if newest == nil || len(h.adopted().byID) == 0 || (!h.adopted().unsaved && newest.stored != nil) {
		return
	}
	ids, apps := sets.New[string](), sets.New[string]()
	for _, id := range h.adopted().ids {
		ids.Insert(id) // It may be newer than the rollouts.
	}
	for _, r := range h.All {
		for _, cluster := range r.Spec.Clusters {
			ids.Insert(names.Hash(cluster.Name))
		}
		for i := range r.Spec.Apps {
			apps.Insert(r.Spec.Apps[i].Name)
		}
	}
	newest.Kept = h.encodeAdoptions(func(id, app string, target *adopted) bool {
		return !target.pending && ids.Has(id) && apps.Has(app)
	})
}

// encodeAdoptions returns some of them as Progress.Kept, which is nil for none.
func (h *History) encodeAdoptions(counts func(id, app string, target *adopted) bool) json.RawMessage {
	var projects, settings map[string]map[string]string
	for id, targets := range h.adopted().byID {
		for app, target := range targets {
			if rest := *target.kept; counts(id, app, target) {
				putCell(&projects, id, app, rest.Project)
				rest.Project = ""
				putCell(&settings, app, id, rest.String())
			}
		}
	}
	if projects == nil {
		return nil
	}
	// It has only texts and numbers, so this cannot fail.
	text, _ := json.Marshal(storedAdoptions{gridOf(projects), gridOf(settings)})
	return text
}

// CheckRoomForAdoptions refuses the pending ones if they could take a record's progress past what an annotation holds.
// It could then not be written at all, not even for an Undo.
func (h *History) CheckRoomForAdoptions() error {
	const rowSize = names.HashLength + uidDigestLength + len(" ")
	all := func(string, string, *adopted) bool { return true }
	size := len(h.Stages.clusters())*rowSize + len(h.encodeAdoptions(all))
	if size > maxNoted {
		return fmt.Errorf("noting the clusters, and the projects and sync policies that Applications keep, "+
			"takes %d KiB of a record, and the limit is %d KiB; split this WorkloadApp", size>>10+1, maxNoted>>10)
	}
	return nil
}
