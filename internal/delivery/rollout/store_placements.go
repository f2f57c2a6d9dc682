package rollout

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/kube/names"
)

// uidDigestLength is how much of the digest of a cluster's UID is kept. It only tells a cluster from its predecessor.
const uidDigestLength = 4

// Placement is what the record knows of a target. It outlasts the Application, so that a deletion ends
// no failure, and skips no gate.
type Placement struct {
	// Rollout is the one that it has. It is nil if that is lost.
	Rollout *Rollout `json:"-"`
	// Label is the rollout that last changed it.
	Label int64 `json:"label,omitempty"`

	// Proving is true from a change until its clock stops, as it does once the Application is ready. One write
	// of the record ends it for many, where taking a note off each Application would double a rollout's writes.
	Proving bool `json:"proving,omitempty"`
	// Failed and NeedsSync repeat the Application's own notes, so that one that is made again gets them back.
	Failed    bool `json:"failed,omitempty"`
	NeedsSync bool `json:"needsSync,omitempty"`
	// Installing is true until a new cluster has become ready with what its stage had passed.
	Installing bool `json:"installing,omitempty"`
	// Until keeps every earlier rollout from it, because it may run something newer than those.
	Until int64 `json:"until,omitempty"`
	// RolledBackFrom is the rollout from which a person has synced it back.
	RolledBackFrom int64 `json:"rolledBackFrom,omitempty"`
}

// Placements is those of one rollout as they are stored: a grid of clusters by apps. A cluster is named
// by a digest of its name, and then of its UID.
type Placements struct {
	Clusters string        `json:"clusters"`
	Apps     string        `json:"apps"`
	Groups   []storedGroup `json:"groups"`
}

// storedGroup is the targets that have the same Placement.
type storedGroup struct {
	Placement
	Runs []int `json:"runs"`
}

// ClusterID is the digest of a cluster's name.
func ClusterID(cluster types.NamespacedName) string {
	return names.Hash(cluster.Namespace, cluster.Name)
}

func uidDigestOf(cluster *render.Cluster) string {
	if cluster.UID == "" {
		return ""
	}
	return names.Hash(cluster.UID)[:uidDigestLength]
}

// placements holds those of all rollouts, by cluster. A pass goes through only the clusters that it asks for.
type placements struct {
	byID map[string]*placed
	// opened are those that this pass has asked for, and kept the clusters that KeepPlacements was last given.
	opened []*placed
	kept   []types.NamespacedName
	// stale is true while the rollouts' Targets may say something else.
	stale bool
}

// placed is what one cluster has of each app.
type placed struct {
	// Its row is as it was last read or written. Most clusters have the same cells, and share them.
	row[Placement]
	// apps is the same for a pass to edit. It is nil until that asks for it.
	apps map[string]Placement
}

// placements reads them on first use. A crash can leave a target in two rollouts; the later one is
// then right, or withdrawn.
func (h *History) placements() *placements {
	if h.derived.placements != nil {
		return h.derived.placements
	}
	all := &placements{byID: map[string]*placed{}, stale: true}
	for _, r := range h.All {
		g := grid[Placement]{Rows: r.Targets.Clusters, Columns: r.Targets.Apps, Runs: map[Placement][]int{}}
		for _, group := range r.Targets.Groups {
			group.Rollout = r
			g.Runs[group.Placement] = append(g.Runs[group.Placement], group.Runs...)
		}
		g.each(func(key, app string, placement Placement) {
			id := key[:min(len(key), names.HashLength)]
			if known := all.byID[id]; known == nil || known.name != key {
				all.byID[id] = &placed{row: row[Placement]{name: key}, apps: map[string]Placement{}}
			}
			all.byID[id].apps[app] = placement
		})
	}
	all.opened = slices.Collect(maps.Values(all.byID))
	all.save()
	all.close()
	h.derived.placements = all
	return all
}

// Placed returns what a cluster has of each app, for the caller to keep current. A rebuilt cluster has nothing.
func (h *History) Placed(cluster *render.Cluster) map[string]Placement {
	all, id, uid := h.placements(), ClusterID(cluster.NamespacedName), uidDigestOf(cluster)
	known := once(&all.byID, id, func() *placed { return &placed{row: row[Placement]{name: id + uid}} })
	if known.apps == nil {
		known.apps, all.opened = make(map[string]Placement, len(known.cells)), append(all.opened, known)
		for _, one := range known.cells {
			known.apps[one.column] = one.value
		}
	}
	if uid != "" && known.name != id+uid {
		if known.name != id {
			clear(known.apps)
		}
		known.name, all.stale = id+uid, all.stale || len(known.cells) > 0
	}
	return known.apps
}

// Unmoved reports whether a cluster that Placed was asked about still has just what it had before this pass.
func (h *History) Unmoved(cluster *render.Cluster) bool {
	known := h.placements().byID[ClusterID(cluster.NamespacedName)]
	return known != nil && known.unmoved()
}

func (p *placed) unmoved() bool {
	moved := func(one cell[Placement]) bool { return p.apps[one.column] != one.value }
	return len(p.apps) == len(p.cells) && !slices.ContainsFunc(p.cells, moved)
}

// KeepPlacements forgets the clusters other than these.
func (h *History) KeepPlacements(clusters []types.NamespacedName) {
	all := h.placements()
	if all.kept != nil && slices.Equal(all.kept, clusters) {
		return
	}
	kept := make(map[string]*placed, len(clusters))
	for _, cluster := range clusters {
		if id := ClusterID(cluster); all.byID[id] != nil {
			kept[id] = all.byID[id]
		}
	}
	all.byID, all.kept, all.stale = kept, clusters, all.stale || len(kept) < len(all.byID)
}

// save puts what a pass has edited into the rows. Without its rollout, a placement lasts only for that pass.
func (all *placements) save() {
	var last []cell[Placement]
	for _, p := range all.opened {
		if p.unmoved() {
			continue
		}
		cells := slices.DeleteFunc(cellsOf(p.apps), func(one cell[Placement]) bool { return one.value.Rollout == nil })
		if !slices.Equal(cells, last) {
			last = cells
		}
		all.stale, p.cells = all.stale || !slices.Equal(cells, p.cells), last
	}
}

// close ends a pass's editing.
func (all *placements) close() {
	for _, p := range all.opened {
		// No record says which UID a cluster without placements had.
		if p.apps = nil; len(p.cells) == 0 {
			p.name = p.name[:min(len(p.name), names.HashLength)]
		}
	}
	all.opened = nil
}

// writePlacements hands each back to its rollout.
func (h *History) writePlacements() {
	all := h.placements()
	if all.save(); !all.stale {
		return
	}
	rows := map[*Rollout][]row[Placement]{}
	for _, p := range all.byID {
		for cells := p.cells; len(cells) > 0; {
			r, its := cells[0].value.Rollout, cells
			other := func(one cell[Placement]) bool { return one.value.Rollout != r }
			if cells = nil; slices.ContainsFunc(its, other) {
				cells = slices.DeleteFunc(slices.Clone(its), func(one cell[Placement]) bool { return !other(one) })
				its = slices.DeleteFunc(slices.Clone(its), other)
			}
			rows[r] = append(rows[r], row[Placement]{p.name, its})
		}
	}
	for _, r := range h.All {
		g := gridOfRows(rows[r])
		r.Targets = Placements{Clusters: g.Rows, Apps: g.Columns}
		for _, placement := range g.values {
			runs := g.Runs[placement]
			placement.Rollout = nil
			r.Targets.Groups = append(r.Targets.Groups, storedGroup{placement, runs})
		}
	}
	all.stale = false
}
