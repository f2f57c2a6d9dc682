package render

import (
	"regexp"
	"slices"
	"strings"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
)

// refVariable matches Argo CD's variable for the targetRevision, and the $$ by which its users write a plain $.
var refVariable = regexp.MustCompile(
	`\$\$|\$ARGOCD_APP_SOURCE_TARGET_REVISION\b|\$\{ARGOCD_APP_SOURCE_TARGET_REVISION\}`)

// At returns a spec with a revision in place of each source's ref. An empty or missing one leaves the ref.
//
// Argo CD would then fill the revision in where a source asks for its targetRevision, so the ref is filled in first.
func At(spec argocd.ApplicationSpec, revisions []string) argocd.ApplicationSpec {
	return editSources(spec, revisions, func(source *v1alpha1.Source, revision string) {
		if source.Helm != nil || source.Kustomize != nil || source.Directory != nil || source.Plugin != nil {
			*source = *source.DeepCopy()
			fillInRef(source)
		}
		source.TargetRevision = revision
	})
}

// Has reports whether an Application's spec has the content of another at some revisions.
// One that format 1 pinned still asks for its targetRevision, and is left so until its app changes.
func Has(live, spec argocd.ApplicationSpec, revisions []string) bool {
	live = Content(live)
	// All through a rollout, this is the usual difference, and it is far quicker to find.
	for i, source := range live.AllSources() {
		if i < len(revisions) && revisions[i] != "" && source.TargetRevision != revisions[i] {
			return false
		}
	}
	plain := editSources(spec, revisions, func(source *v1alpha1.Source, revision string) {
		source.TargetRevision = revision
	})
	return argocd.Same(live, plain) || (len(revisions) > 0 && argocd.Same(live, At(spec, revisions)))
}

// editSources edits a copy of each source that has a revision.
func editSources(
	spec argocd.ApplicationSpec, revisions []string, edit func(*v1alpha1.Source, string),
) argocd.ApplicationSpec {
	if len(revisions) == 0 {
		return spec
	}
	sources := slices.Clone(spec.AllSources())
	for i := range min(len(sources), len(revisions)) {
		if revisions[i] != "" {
			edit(&sources[i], revisions[i])
		}
	}
	if len(spec.Sources) > 0 {
		spec.Sources = sources
	} else {
		spec.Source = sources[0]
	}
	return spec
}

// fillInRef visits the fields in which Argo CD expands its variables.
func fillInRef(source *v1alpha1.Source) {
	ref := strings.ReplaceAll(source.TargetRevision, "$", "$$")
	fill := func(text string) string {
		return refVariable.ReplaceAllStringFunc(text, func(match string) string {
			if match == "$$" {
				return match
			}
			return ref
		})
	}
	if helm := source.Helm; helm != nil {
		each(helm.ValueFiles, func(file *string) { *file = fill(*file) })
		each(helm.Parameters, func(parameter *v1alpha1.HelmParameter) { parameter.Value = fill(parameter.Value) })
		each(helm.FileParameters, func(parameter *v1alpha1.HelmFileParameter) { parameter.Path = fill(parameter.Path) })
	}
	if kustomize := source.Kustomize; kustomize != nil {
		each(kustomize.Images, func(image *string) { *image = fill(*image) })
		fillAll(kustomize.CommonLabels, fill)
		if kustomize.CommonAnnotationsEnvsubst {
			fillAll(kustomize.CommonAnnotations, fill)
		}
	}
	if directory := source.Directory; directory != nil {
		for _, variables := range [][]v1alpha1.JsonnetVariable{directory.Jsonnet.ExtVars, directory.Jsonnet.TLAs} {
			each(variables, func(variable *v1alpha1.JsonnetVariable) { variable.Value = fill(variable.Value) })
		}
	}
	if plugin := source.Plugin; plugin != nil {
		each(plugin.Env, func(variable *v1alpha1.PluginVariable) { variable.Value = fill(variable.Value) })
	}
}

func each[T any](items []T, edit func(*T)) {
	for i := range items {
		edit(&items[i])
	}
}

func fillAll(values map[string]string, fill func(string) string) {
	for key, value := range values {
		values[key] = fill(value)
	}
}

// Reported returns what Argo CD found at each ref that an Application follows. It is nil if it has found none.
func Reported(live *argocd.Application) (revisions []string) {
	sources, found := live.Spec.AllSources(), live.Status.Sync.AllRevisions()
	for i := range min(len(sources), len(found)) {
		// After a failed comparison, Argo CD reports the ref itself.
		if !argocd.Moves(&sources[i]) || found[i] == "" || found[i] == sources[i].TargetRevision {
			continue
		}
		if revisions == nil {
			revisions = make([]string, len(sources))
		}
		revisions[i] = found[i]
	}
	if revisions == nil || !live.Compared() {
		return nil
	}
	return revisions
}

// Running returns the revision that an Application has for each of an app's refs, whether it is pinned or follows.
// It is nil if one is unknown.
func (a *App) Running(live *argocd.Application) []string {
	frozen := At(live.Spec, Reported(live))
	sources := frozen.AllSources()
	if len(sources) != len(a.Refs) {
		return nil
	}
	revisions := make([]string, len(sources))
	for i, ref := range a.Refs {
		if ref == "" {
			continue
		}
		if argocd.Moves(&sources[i]) {
			return nil
		}
		revisions[i] = sources[i].TargetRevision
	}
	return revisions
}

// Tool returns what Argo CD last rendered an Application's source with, such as Helm. It is empty if that is unknown.
func Tool(live *argocd.Application, source int) string {
	tools := live.Status.SourceTypes
	if len(tools) == 0 {
		tools = []string{live.Status.SourceType}
	}
	if source >= len(tools) {
		return ""
	}
	return tools[source]
}
