// Package source learns what refs come to, and what a new revision changes. Git stays Argo CD's job:
// a resolver is an Application that is compared and never synced, and argocd-server does the rendering.
//
// Refs collects what the apps follow, and Resolvers keeps one resolver for each. A Question compares two revisions of
// an app. The controller answers it between passes, since that takes requests to argocd-server.
//
// It may import api, argocd, plan, render, kube/manifest and kube/names.
package source

import (
	"cmp"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery/plan"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/internal/kube/names"
)

const (
	// maxNameLength is that of every generated Application.
	maxNameLength = 53
	// noFile is a pattern that keeps Argo CD from rendering a chart, which would give the resolver its delete hooks.
	noFile = "argofleet-resolves-only"
)

// Resolvers are those of one WorkloadApp in one pass.
type Resolvers struct {
	Plan     *plan.Plan
	Workload types.NamespacedName
	// Home is the namespace that Argo CD runs in.
	Home string
	// Request changes whenever the refs have to be looked up again before anything else happens.
	Request string
	// Refs holds what is to be resolved.
	Refs Refs
	// Known holds the revisions that are on record.
	Known map[string]string
	// Live holds the resolvers that exist.
	Live []*argocd.Application

	lookUps map[string]*lookUp
}

// Resolved is what the resolvers say.
type Resolved struct {
	// Revisions lacks the refs that could not be resolved.
	Revisions map[string]string
	// Pending is true until each ref has been looked up for the current request, or has failed to be.
	Pending bool
	// LookedUpAt is a time since which all have been looked up with success.
	LookedUpAt time.Time
}

// Read returns what the resolvers have found, and reports each ref that is not resolved. It writes nothing.
func (r *Resolvers) Read() Resolved {
	resolved := Resolved{Revisions: map[string]string{}, LookedUpAt: r.Plan.Now}

	byName := map[string]*argocd.Application{}
	for i := range r.Live {
		byName[r.Live[i].Name] = r.Live[i]
	}
	r.lookUps = map[string]*lookUp{}
	for _, id := range slices.Sorted(maps.Keys(r.Refs)) {
		l := r.observe(r.Refs[id], byName[r.name(id)])
		r.lookUps[id] = l
		switch ref := Describe(r.Refs[id].Source); {
		case l.pending:
			resolved.Pending, resolved.LookedUpAt = true, time.Time{}
			r.Plan.Blockf(v1alpha1.ReasonResolving, "waiting for Argo CD to look up %s", ref)
		case l.revision == "":
			// A ref that only dead clusters use holds up no other. Nor does one that has never had a
			// revision to revert.
			if len(r.Refs[id].Destinations) > 0 && r.Known[id] != "" {
				resolved.LookedUpAt = time.Time{}
			}
			r.Plan.Blockf(v1alpha1.ReasonSourceUnavailable,
				"Argo CD cannot look up %s, so what runs stays as it is: %s", ref, l.failure)
		default:
			resolved.Revisions[id] = l.revision
			if l.note.since.Before(resolved.LookedUpAt) {
				resolved.LookedUpAt = l.note.since
			}
		}
	}
	return resolved
}

// Write keeps one resolver for each ref, and has each looked up again unless it has been since a time. It follows Read.
func (r *Resolvers) Write(since time.Time) {
	for _, id := range slices.Sorted(maps.Keys(r.lookUps)) {
		l := r.lookUps[id]
		if l.note.since.Before(since) && len(r.Refs[id].Destinations) > 0 {
			r.ask(l, r.Refs[id])
		}
		r.write(r.name(id), l)
	}
}

// DropUnused removes the resolvers of refs that no app follows any more.
func (r *Resolvers) DropUnused() {
	wanted := map[string]bool{}
	for id := range r.Refs {
		wanted[r.name(id)] = true
	}
	for i := range r.Live {
		if !wanted[r.Live[i].Name] {
			r.Plan.Orphan = append(r.Plan.Orphan, r.Live[i])
		}
	}
}

// write creates a resolver, or stores its note. A refresh goes in the same write, so neither is seen without the other.
func (r *Resolvers) write(name string, l *lookUp) {
	annotations := map[string]string{v1alpha1.AnnotationLookUp: l.note.String()}
	if l.refresh {
		annotations[argocd.AnnotationRefresh] = argocd.RefreshNormal
	}
	switch {
	case l.live == nil && l.spec != nil:
		r.Plan.CreateResolvers = append(r.Plan.CreateResolvers, &argocd.Application{
			TypeMeta: manifest.TypeMeta(argocd.ApplicationKind),
			ObjectMeta: metav1.ObjectMeta{
				Namespace: r.Home, Name: name, Annotations: annotations,
				// It lacks the WorkloadApp's own labels, so that a list of its Applications has no resolver in it.
				Labels: manifest.ResolverOwner.Labels(r.Workload),
			},
			Spec: *l.spec,
		})
	case l.live != nil:
		r.Plan.Change(plan.Update{Live: l.live, Spec: l.spec, Annotations: annotations})
		if l.pending && !l.refresh && l.live.Refreshing() {
			// A webhook's refresh can be lost too, and has no time of its own.
			r.Plan.Remind(l.live, cmp.Or(l.note.tried, l.note.since))
		}
	}
}

func (r *Resolvers) name(ref string) string {
	hash := names.Hash("resolver", r.Workload.Namespace, r.Workload.Name, ref)
	return names.Join(maxNameLength, hash, r.Workload.Name, "resolver")
}

// specFor has Argo CD do the least that makes it report a revision: list a repository's refs, or pull a chart.
func specFor(ref *Ref, destination Destination) *argocd.ApplicationSpec {
	source := v1alpha1.Source{
		RepoURL: ref.Source.RepoURL, Chart: ref.Source.Chart, TargetRevision: ref.Source.TargetRevision,
		TagPrefix: ref.Source.TagPrefix,
	}
	switch {
	case source.Chart != "":
		source.Directory = &v1alpha1.DirectorySource{Include: noFile}
	case source.TagPrefix != "":
		// Argo CD heeds the prefix only of a source that it renders.
		source.Path, source.Directory = ".", &v1alpha1.DirectorySource{Include: noFile}
	default:
		// A source that is only a ref is resolved, and not rendered.
		source.Ref = "resolver"
	}
	return &argocd.ApplicationSpec{
		Project:  destination.Project,
		Compared: argocd.Compared{Sources: []v1alpha1.Source{source}, Destination: destination.Destination},
	}
}
