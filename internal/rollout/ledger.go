package rollout

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/names"
)

// maxLaggingVersions bounds the versions that are kept only because some slot has not moved on from them.
const maxLaggingVersions = 10

// Ledger is what a rollout remembers, apart from any Application. It is stored as JSON, so its fields are a format.
// Losing it changes no workload: the stages prove the current spec again.
type Ledger struct {
	// Versions are in the order in which they were the candidate, which is last.
	Versions []Version              `json:"versions,omitempty"`
	Stages   map[string]StageRecord `json:"stages,omitempty"`
	// Placements says which version each slot was last given.
	Placements Placements `json:"placements,omitempty"`

	// ReportedAt is when, by Argo CD's clock, the newest pin was seen. Older news of a ref is out of date.
	ReportedAt time.Time `json:"reportedAt,omitzero"`
	// Finishing is true while new revisions roll out. No ref is followed meanwhile.
	Finishing bool `json:"finishing,omitempty"`

	// Promoted is the value of a promotion that is spent, and Rushing is true until that has reached every slot.
	Promoted int64 `json:"promoted,omitempty"`
	Rushing  bool  `json:"rushing,omitempty"`
	// Approved identifies the Applications that a person has agreed to delete.
	Approved []string `json:"approved,omitempty"`
	// Approvals counts them, so that none can be used twice.
	Approvals int `json:"approvals,omitempty"`
}

// Version is a spec, and the revisions that its refs are pinned to.
type Version struct {
	ID string `json:"id"`
	// Spec is a SpecDigest.
	Spec string `json:"spec"`
	// Pins holds revisions, by a digest of the repository, the chart and the ref.
	Pins map[string]string `json:"pins,omitempty"`
}

// StageRecord holds the IDs of the version that a stage has proven, and of the one that it is soaking.
type StageRecord struct {
	Proven    string    `json:"proven,omitempty"`
	Soaking   string    `json:"soaking,omitempty"`
	SoakStart time.Time `json:"soakStart,omitzero"`
}

// Placements holds a Placement for each cluster, by a digest of its namespace and name.
type Placements map[string]Placement

// Placement is what one cluster was given.
type Placement struct {
	// Build is a digest of the cluster's UID. A rebuilt cluster has been given nothing.
	Build string
	// Apps holds the ID of a version for each app. An empty one marks an app that was removed.
	Apps map[string]string
}

// placementGroup is the stored form of the clusters that have the same apps, which in a fleet is most.
type placementGroup struct {
	Apps   map[string]string `json:"apps"`
	Builds map[string]string `json:"clusters"`
}

// MarshalJSON groups clusters.
func (p Placements) MarshalJSON() ([]byte, error) {
	var groups []placementGroup
	positions := map[string]int{}
	for _, cluster := range slices.Sorted(maps.Keys(p)) {
		apps, err := json.Marshal(p[cluster].Apps)
		if err != nil {
			return nil, err
		}
		position, known := positions[string(apps)]
		if !known {
			position, positions[string(apps)] = len(groups), len(groups)
			groups = append(groups, placementGroup{Apps: p[cluster].Apps, Builds: map[string]string{}})
		}
		groups[position].Builds[cluster] = p[cluster].Build
	}
	return json.Marshal(groups)
}

// UnmarshalJSON undoes the grouping. The clusters of a group share one map.
func (p *Placements) UnmarshalJSON(text []byte) error {
	var groups []placementGroup
	err := json.Unmarshal(text, &groups)
	*p = Placements{}
	for _, group := range groups {
		for cluster, build := range group.Builds {
			(*p)[cluster] = Placement{Build: build, Apps: group.Apps}
		}
	}
	return err
}

// SpecDigest identifies a list of apps.
func SpecDigest(apps []v1alpha1.App) string { return digest(apps) }

func digest(value any) string {
	// All that is digested came out of JSON.
	text, _ := json.Marshal(value)
	return names.Hash(string(text))
}

func clusterID(cluster types.NamespacedName) string {
	return names.Hash(cluster.Namespace, cluster.Name)
}

// Specs returns the digests of the specs that the ledger needs.
func (l *Ledger) Specs() sets.Set[string] {
	specs := sets.New[string]()
	for _, version := range l.Versions {
		specs.Insert(version.Spec)
	}
	return specs
}

// placed returns a copy of what a cluster was given.
func (l *Ledger) placed(cluster *Cluster) Placement {
	placement := l.Placements[clusterID(cluster.NamespacedName)]
	if cluster.UID != "" {
		if build := names.Hash(cluster.UID); build != placement.Build {
			placement = Placement{Build: build}
		}
	}
	placement.Apps = maps.Clone(placement.Apps)
	if placement.Apps == nil {
		placement.Apps = map[string]string{}
	}
	return placement
}

// position orders versions by age. It is negative for one that is lost.
func (l *Ledger) position(id string) int {
	return slices.IndexFunc(l.Versions, func(version Version) bool { return version.ID == id })
}

// recall returns a version and its apps. The blueprint is nil if either is lost.
func (p *planner) recall(id string) (Version, *blueprint) {
	position := p.state.Ledger.position(id)
	if position < 0 {
		return Version{}, nil
	}
	version := p.state.Ledger.Versions[position]
	if version.Spec == p.candidate.Spec {
		return version, p.blueprint
	}
	if _, tried := p.earlier[version.Spec]; !tried && p.state.Specs[version.Spec] != nil {
		// It was valid when it was stored. If it no longer is, it is as good as lost.
		p.earlier[version.Spec], _ = p.newBlueprint(p.state.Specs[version.Spec])
	}
	return version, p.earlier[version.Spec]
}

func (p *planner) planLedger() {
	p.ledger.Placements, p.ledger.Stages = Placements{}, map[string]StageRecord{}
	for _, left := range p.leftovers {
		if placement, known := p.state.Ledger.Placements[clusterID(left.key)]; known && left.stranded {
			p.ledger.Placements[clusterID(left.key)] = placement
		}
	}
	for _, site := range p.sites {
		if len(site.placed.Apps) > 0 {
			p.ledger.Placements[clusterID(site.NamespacedName)] = site.placed
		}
	}
	for _, stage := range p.stages {
		if stage.record != (StageRecord{}) {
			p.ledger.Stages[stage.Name] = stage.record
		}
	}
	p.ledger.Versions = p.versionsInUse()
	p.keepLedgerIfChanged()
}

func (p *planner) versionsInUse() []Version {
	proven, placed := sets.New[string](), sets.New[string]()
	for _, record := range p.ledger.Stages {
		proven.Insert(record.Proven)
	}
	for _, placement := range p.ledger.Placements {
		for _, id := range placement.Apps {
			placed.Insert(id)
		}
	}
	versions, lagging := []Version{p.candidate}, 0
	for _, version := range slices.Backward(p.state.Ledger.Versions) {
		switch {
		case version.ID == p.candidate.ID:
		case proven.Has(version.ID):
			versions = append(versions, version)
		case placed.Has(version.ID) && lagging < maxLaggingVersions:
			versions, lagging = append(versions, version), lagging+1
		}
	}
	slices.Reverse(versions)
	return versions
}

func (p *planner) keepLedgerIfChanged() {
	if digest(p.ledger) != digest(p.state.Ledger) {
		p.Ledger = &p.ledger
	}
}

// identify names one incarnation of an Application.
func identify(live *argocd.Application) string {
	return names.Hash(live.Name, string(live.UID))
}
