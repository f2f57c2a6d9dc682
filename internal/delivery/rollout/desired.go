package rollout

import (
	"cmp"
	"maps"
	"slices"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery/render"
)

// Desired is one target, an app on a cluster, as one rollout has it.
type Desired struct {
	Rollout *Rollout
	// App is nil if the rollout has no such target, or if Err says why it cannot be rendered.
	App *render.App
	Err error
	// Revisions holds what each source's ref came to, where that is known.
	Revisions []string
	// Follows is true when the Application is to name the refs instead.
	Follows bool
	// origin holds the earliest revisions that are known to render the same, Secrets aside.
	origin []string
}

// Wanted reports whether the rollout has the target.
func (d *Desired) Wanted() bool { return d.App != nil || d.Err != nil }

// TargetRevisions returns the revisions that the Application is to name.
func (d *Desired) TargetRevisions() []string {
	if d.Follows {
		return nil
	}
	return d.Revisions
}

// Unresolved returns the position of a source that lacks the revision it needs, or -1.
func (d *Desired) Unresolved() int {
	for i, revision := range d.TargetRevisions() {
		if revision == "" && d.App.Refs[i] != "" {
			return i
		}
	}
	return -1
}

// Usable reports whether an Application can be written from it.
func (d *Desired) Usable() bool { return d.App != nil && d.Unresolved() < 0 }

// Spec returns the Application's spec, without its project and its cluster's address.
func (d *Desired) Spec() argocd.ApplicationSpec { return render.At(d.App.Spec, d.TargetRevisions()) }

// Same reports whether two make the same Application, or both make none. What cannot be rendered is like nothing else.
func (d *Desired) Same(other *Desired) bool {
	switch {
	case !d.Usable() || !other.Usable():
		return !d.Wanted() && !other.Wanted()
	case d.App == other.App:
		return slices.Equal(d.TargetRevisions(), other.TargetRevisions())
	default:
		sameKind := d.App.ChosenName == other.App.ChosenName && d.App.AppOfApps == other.App.AppOfApps
		return sameKind && argocd.Same(d.Spec(), other.Spec())
	}
}

// SameButForSecrets is also true when only the data of a Secret may differ.
func (d *Desired) SameButForSecrets(other *Desired) bool {
	return d.Same(other) || (d.Usable() && other.Usable() && !d.Follows && !other.Follows &&
		d.App.SameAs(other.App) && slices.Equal(d.origin, other.origin))
}

// view is one cluster as one rollout sees it.
type view struct {
	values render.Values
	// member is nil for a cluster that is newer than the rollout. Joined is then the first rollout that has it, if any.
	member *member
	joined *Rollout
}

// Desired returns a target as a rollout, which may be nil, has it.
func (h *History) Desired(r *Rollout, cluster *render.Cluster, app string) Desired {
	if r == nil {
		return Desired{}
	}
	c, v := h.contentOf(r), h.viewOf(r, cluster)
	d := Desired{Rollout: r, Follows: !r.Spec.Pinned && !h.PinRevisions}
	d.App, d.Err = c.apps.Render(app, cluster, v.values)
	if d.App == nil {
		d.Err = cmp.Or(d.Err, c.err)
		return d
	}
	d.App = h.withKept(cluster, app, d.App)
	switch {
	case v.member == nil || !r.Spec.Pinned:
		// A commit that changed nothing may be just what a newer cluster needs, such as its own file of values.
		d.Revisions = revisionsFor(d.App, c.latest, h.newRevisions(r, v.joined))
	default:
		d.Revisions = revisionsFor(d.App, c.revisions, nil)
	}
	d.origin = d.Revisions
	if v.member != nil {
		if compared := v.member.compared[app]; compared != nil && len(compared.SameAs) == len(d.Revisions) {
			d.origin = compared.SameAs
			if !compared.ButForSecrets {
				d.Revisions = compared.SameAs
			}
		}
	}
	return d
}

// ChosenProject returns the project that a target's app names, or "". That is never held back, and never rolled back.
// If the spec has no such target now, or it cannot be rendered, the last rollout that had it says.
func (h *History) ChosenProject(cluster *render.Cluster, app string) string {
	// A tenant is refused one, but its Applications are still removed while its spec is refused.
	if h.Asked == nil || h.workload.Namespace != h.workload.Instance().Namespace {
		return ""
	}
	if apps := h.Apps(h.Asked); apps.Has(app) && !apps.NamesProject(app) {
		return ""
	}
	d := h.Desired(h.Asked, cluster, app)
	for i := len(h.All) - 1; i >= 0 && d.App == nil; i-- {
		d = h.Desired(h.All[i], cluster, app)
	}
	if d.App == nil {
		return ""
	}
	return d.App.Project
}

// Wants reports whether a rollout, which may be nil, has a target. It renders nothing.
func (h *History) Wants(r *Rollout, cluster *render.Cluster, app string) bool {
	return r != nil && (h.contentOf(r).err != nil || h.Apps(r).GoesTo(app, cluster, h.viewOf(r, cluster).values))
}

// newRevisions returns those of the refs that have come with the clusters of a later rollout, which may be nil.
// A ref of its own clusters that a rollout could not look up is not among them: no revision of that has passed a gate.
func (h *History) newRevisions(r, later *Rollout) map[string]string {
	if later == nil {
		return nil
	}
	c := h.contentOf(r)
	return once(&c.newRevisions, later, func() map[string]string {
		revisions := maps.Clone(h.contentOf(later).revisions)
		maps.DeleteFunc(revisions, func(ref, _ string) bool { return c.latest[ref] != "" })
		if len(revisions) > 0 && r.Spec.Pinned {
			own := c.refs(h.workload.Namespace)
			maps.DeleteFunc(revisions, func(ref, _ string) bool { return own.Has(ref) })
		}
		return revisions
	})
}

// revisionsFor is nil for an app that has no ref.
func revisionsFor(app *render.App, known, fallback map[string]string) (revisions []string) {
	for i, ref := range app.Refs {
		if ref == "" {
			continue
		}
		if revisions == nil {
			revisions = make([]string, len(app.Refs))
		}
		revisions[i] = cmp.Or(known[ref], fallback[ref])
	}
	return revisions
}

// recordedCluster is nil unless a rollout has recorded this very cluster, and not one that it has replaced.
func (h *History) recordedCluster(r *Rollout, cluster *render.Cluster) *member {
	if m := h.contentOf(r).members[h.describe(cluster)]; m != nil && !cluster.Replaces(m.uid) {
		return m
	}
	return nil
}

// viewOf returns the values with which a rollout renders a cluster. They are those that it has recorded,
// so a change to a cluster's labels or vars has to pass the stages like any other.
func (h *History) viewOf(r *Rollout, cluster *render.Cluster) *view {
	c := h.contentOf(r)
	if known := c.views[cluster]; known != nil {
		return known
	}
	v := &view{member: h.recordedCluster(r, cluster)}
	c.views[cluster] = v
	if v.member != nil {
		v.values = v.member.values
		return v
	}
	// A newer cluster counts with the values that it came with. Later changes to them are rollouts like any other.
	v.values = cluster.Values(c.apps.Keys)
	for _, later := range slices.Backward(h.All) {
		if later.Number() <= r.Number() {
			break
		}
		if m := h.recordedCluster(later, cluster); m != nil {
			v.joined = later
			v.take(m, c.apps, h.Apps(later).Keys)
		}
	}
	return v
}

// take leaves a var that the cluster lacked then, unless it has a default. That only kept its app from being installed.
func (v *view) take(from *member, apps *render.Apps, recorded []string) {
	for _, key := range apps.Keys {
		if value, set := from.values[key]; set {
			put(&v.values, key, value)
		} else if slices.Contains(recorded, key) && apps.MayLack(key) {
			delete(v.values, key)
		}
	}
}

// eachTarget yields each app that either of two rollouts, which may be nil, has for any cluster.
func (h *History) eachTarget(clusters []*render.Cluster, a, b *Rollout) func(func(*render.Cluster, string) bool) {
	var apps []string
	for _, r := range []*Rollout{a, b} {
		if r != nil {
			added := func(app string) bool { return slices.Contains(apps, app) }
			apps = append(apps, slices.DeleteFunc(slices.Clone(h.Apps(r).Names), added)...)
		}
	}
	return func(yield func(*render.Cluster, string) bool) {
		for _, cluster := range clusters {
			for _, app := range apps {
				if !yield(cluster, app) {
					return
				}
			}
		}
	}
}

// Same reports whether two rollouts, which may be nil, agree about a target.
func (h *History) Same(a, b *Rollout, cluster *render.Cluster, app string) bool {
	if a == b {
		return true
	}
	one, other := h.Desired(a, cluster, app), h.Desired(b, cluster, app)
	return one.Same(&other)
}

// SameOn reports whether they agree about all the targets on some clusters.
func (h *History) SameOn(a, b *Rollout, clusters ...*render.Cluster) bool {
	for cluster, app := range h.eachTarget(clusters, a, b) {
		if !h.Same(a, b, cluster, app) {
			return false
		}
	}
	return true
}

// StandsFor reports whether a rollout has seen a revision at a ref, as its own or as one that changed nothing.
func (r *Rollout) StandsFor(ref, revision string) bool {
	return slices.ContainsFunc(r.revisions(), func(resolved v1alpha1.ResolvedRevision) bool {
		return resolved.Revision == revision && refOf(resolved) == ref
	})
}
