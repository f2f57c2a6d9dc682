package source

import (
	"cmp"
	"fmt"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery/render"
)

// MaxRefs is the most refs that one WorkloadApp may have resolved. Each rollout holds them all.
const MaxRefs = 400

// Refs holds those that a WorkloadApp's apps follow, by render.RefID.
type Refs map[string]*Ref

// Ref is a branch, a tag or a range of versions.
type Ref struct {
	// Source is the first that names it.
	Source *v1alpha1.Source
	// Destinations are those of its apps, on clusters that answer. Argo CD resolves nothing without
	// a destination that it can reach and that the project permits, though it never deploys there.
	Destinations []Destination
}

// Destination is an Application's, with its project. A resolver that has the same one has its rights
// and its credentials, and no more.
type Destination struct {
	Project     string
	Destination argocd.Destination
}

func (r Refs) add(app *render.App, visit func(source int, ref *Ref)) {
	for i, id := range app.Refs {
		if id == "" {
			continue
		}
		if r[id] == nil {
			r[id] = &Ref{Source: &app.Spec.AllSources()[i]}
		}
		visit(i, r[id])
	}
}

// AddPinned notes the refs that have to be resolved for an app on a cluster.
func (r Refs) AddPinned(app *render.App, cluster *render.Cluster, destination Destination) {
	r.add(app, func(_ int, ref *Ref) {
		if !cluster.Unreachable {
			ref.Destinations = append(ref.Destinations, destination)
		}
	})
}

// AddFollowed notes the refs that an app follows by itself.
func (r Refs) AddFollowed(app *render.App) { r.add(app, func(int, *Ref) {}) }

// Report is what an Application has found at a ref that it follows.
type Report struct{ Ref, Revision string }

// ReportsOf returns those of an app's Application.
func ReportsOf(app *render.App, live *argocd.Application) (reports []Report) {
	for i, revision := range render.Reported(live) {
		// The Application may still follow the ref of an earlier spec.
		if revision != "" && i < len(app.Refs) && render.RefOf(&live.Spec.AllSources()[i]) == app.Refs[i] {
			reports = append(reports, Report{app.Refs[i], revision})
		}
	}
	return reports
}

// Agreed returns the revisions on which all Applications agree. Argo CD looks at each in its own time.
func (r Refs) Agreed(reports []Report) map[string]string {
	revisions := map[string]string{}
	if len(r) > MaxRefs {
		return revisions
	}
	for _, report := range reports {
		revisions[report.Ref] = report.Revision
	}
	for _, report := range reports {
		if revisions[report.Ref] != report.Revision || r[report.Ref] == nil {
			delete(revisions, report.Ref)
		}
	}
	return revisions
}

// CheckPinnable refuses more refs than a rollout can hold.
func (r Refs) CheckPinnable() error {
	if len(r) > MaxRefs {
		return fmt.Errorf("the apps follow %d branches, tags and version ranges, and at most %d can be pinned; "+
			"split this WorkloadApp, or set rollout.pinRevisions to false", len(r), MaxRefs)
	}
	return nil
}

// Describe names a ref for a message.
func Describe(source *v1alpha1.Source) string {
	ref := source.TagPrefix + cmp.Or(source.TargetRevision, "HEAD")
	if source.Chart != "" {
		ref = source.Chart + " " + ref
	}
	return ref + " of " + source.RepoURL
}
