package rollout

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/delivery/render"
)

// content is a rollout's spec, ready to use.
type content struct {
	apps *render.Apps
	// err says why the apps cannot be rendered. They could when they were recorded.
	err error
	// members holds the recorded clusters, by the name that they have there.
	members map[string]*member
	// revisions holds those of the spec, and latest the last ones known to render the same. Both go by render.RefID.
	revisions, latest map[string]string
	views             map[*render.Cluster]*view
	// newRevisions holds what the method of that name has found for each later rollout.
	newRevisions map[*Rollout]map[string]string
}

// member is one cluster as a rollout has recorded it.
type member struct {
	uid string
	// values are those that its apps are rendered with. After an Undo, observed are those that it really had.
	values, observed render.Values
	// compared holds, by app, earlier revisions that render the same.
	compared map[string]*v1alpha1.RecordedComparison
}

// contentOf prepares a rollout on first use, since a pass needs few of those that are kept.
func (h *History) contentOf(r *Rollout) *content {
	if r.content != nil {
		return r.content
	}
	c := &content{members: readMembers(&r.Spec.RolloutContent), views: map[*render.Cluster]*view{}}
	c.apps, c.err = h.Renderer.Prepare(r.Spec.Apps)
	if c.err != nil {
		c.apps = &render.Apps{}
	}
	c.revisions, c.latest = ByRef(r.Spec.Revisions), ByRef(r.revisions())
	r.content = c
	return c
}

// refs returns those of all recorded clusters, some of which may be gone. Their names are relative to a namespace.
func (c *content) refs(namespace string) sets.Set[string] {
	refs := sets.New[string]()
	for name, m := range c.members {
		cluster := &render.Cluster{NamespacedName: types.NamespacedName{Namespace: namespace, Name: name}}
		if other, base, qualified := strings.Cut(name, "/"); qualified {
			cluster.Namespace, cluster.Name = other, base
		}
		for _, app := range c.apps.Names {
			if rendered, _ := c.apps.Render(app, cluster, m.values); rendered != nil {
				refs.Insert(rendered.Refs...)
			}
		}
	}
	return refs
}

// Apps returns a rollout's apps.
func (h *History) Apps(r *Rollout) *render.Apps { return h.contentOf(r).apps }

func refOf(resolved v1alpha1.ResolvedRevision) string {
	return render.RefOf(&v1alpha1.Source{
		RepoURL: resolved.RepoURL, Chart: resolved.Chart, TargetRevision: resolved.TargetRevision,
		TagPrefix: resolved.TagPrefix,
	})
}

// ByRef returns revisions by render.RefID. The last one of each ref wins.
func ByRef(revisions []v1alpha1.ResolvedRevision) map[string]string {
	result := map[string]string{}
	for _, resolved := range revisions {
		result[refOf(resolved)] = resolved.Revision
	}
	return result
}

// readMembers spells out a record's clusters. An entry that names no cluster is for all of them.
func readMembers(recorded *v1alpha1.RolloutContent) map[string]*member {
	members := make(map[string]*member, len(recorded.Clusters))
	for _, cluster := range recorded.Clusters {
		members[cluster.Name] = &member{uid: cluster.UID}
	}
	each := func(names []string, visit func(*member)) {
		if len(names) == 0 {
			names = slices.Collect(maps.Keys(members))
		}
		for _, name := range names {
			if members[name] != nil {
				visit(members[name])
			}
		}
	}
	for _, value := range recorded.Values {
		each(value.Clusters, func(m *member) { put(&m.values, value.Key, value.Value) })
	}
	for _, value := range recorded.ObservedValues {
		each(value.Clusters, func(m *member) { put(&m.observed, value.Key, value.Value) })
	}
	for i, comparison := range recorded.Comparisons {
		each(comparison.Clusters, func(m *member) { put(&m.compared, comparison.App, &recorded.Comparisons[i]) })
	}
	return members
}

// put makes the map if it is nil.
func put[M ~map[K]V, K comparable, V any](into *M, key K, value V) {
	if *into == nil {
		*into = M{}
	}
	(*into)[key] = value
}

// writeMembers is the inverse of readMembers. It writes once what clusters share.
func writeMembers(members map[string]*member, into *v1alpha1.RolloutContent) {
	names := slices.Sorted(maps.Keys(members))
	into.Clusters = make([]v1alpha1.RecordedCluster, len(names))
	for i, name := range names {
		into.Clusters[i] = v1alpha1.RecordedCluster{Name: name, UID: members[name].uid}
	}
	into.Values = groupValues(names, func(name string) render.Values { return members[name].values })
	into.ObservedValues = groupValues(names, func(name string) render.Values { return members[name].observed })
	into.Comparisons = groupComparisons(names, members)
}

// groupValues lists each value once, with the clusters that have it, in an order that keeps the record's digest stable.
func groupValues(names []string, valuesOf func(string) render.Values) (recorded []v1alpha1.RecordedValue) {
	holders := map[[2]string][]string{}
	for _, name := range names {
		for key, value := range valuesOf(name) {
			holders[[2]string{key, value}] = append(holders[[2]string{key, value}], name)
		}
	}
	for pair, clusters := range holders {
		recorded = append(recorded,
			v1alpha1.RecordedValue{Key: pair[0], Value: pair[1], Clusters: unlessAll(clusters, names)})
	}
	slices.SortFunc(recorded, func(a, b v1alpha1.RecordedValue) int {
		return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Value, b.Value))
	})
	return recorded
}

// groupComparisons does the same for what was found of each app's revisions.
func groupComparisons(names []string, members map[string]*member) (recorded []v1alpha1.RecordedComparison) {
	for _, name := range names {
		for _, app := range slices.Sorted(maps.Keys(members[name].compared)) {
			one := members[name].compared[app]
			i := slices.IndexFunc(recorded, func(group v1alpha1.RecordedComparison) bool {
				return group.App == app && group.ButForSecrets == one.ButForSecrets &&
					slices.Equal(group.SameAs, one.SameAs)
			})
			if i < 0 {
				i = len(recorded)
				recorded = append(recorded,
					v1alpha1.RecordedComparison{App: app, SameAs: one.SameAs, ButForSecrets: one.ButForSecrets})
			}
			recorded[i].Clusters = append(recorded[i].Clusters, name)
		}
	}
	for i := range recorded {
		recorded[i].Clusters = unlessAll(recorded[i].Clusters, names)
	}
	return recorded
}

func unlessAll(some, all []string) []string {
	if len(some) == len(all) {
		return nil
	}
	return some
}
