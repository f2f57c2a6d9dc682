package argocd

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/kube/manifest"
)

// NormalSource returns a source in the form that Argo CD stores and reports it.
// In any other form, the two would rewrite the spec in turn for ever.
func NormalSource(source *v1alpha1.Source) (v1alpha1.Source, error) {
	normal := WithoutFalse(*source.DeepCopy())
	if helm := normal.Helm; helm != nil && helm.ValuesObject != nil {
		if err := manifest.CheckExpansion(string(helm.ValuesObject.Raw)); err != nil {
			return normal, fmt.Errorf("helm.valuesObject: %w", err)
		}
		// Argo CD saves status by merge patch, which loses nulls, so an object
		// holding one would never equal what was compared. Text has no such trouble.
		values, err := manifest.YAML(json.RawMessage(helm.ValuesObject.Raw))
		if err != nil {
			return normal, fmt.Errorf("helm.valuesObject: %w", err)
		}
		helm.Values, helm.ValuesObject = values, nil
	}
	terse := withoutZeros(normal)
	if normal.Directory != nil && Same(*terse.Directory, v1alpha1.DirectorySource{}) {
		normal.Directory = nil
	}
	if normal.Kustomize != nil && editsNothing(*terse.Kustomize) {
		normal.Kustomize = nil
	}
	return normal, checkLasting(&normal)
}

// checkLasting refuses a field that the types lack, in options that Argo CD would otherwise take for empty.
// Unless it counts that field too, it removes it, and the operator would put it back for ever.
func checkLasting(source *v1alpha1.Source) error {
	const mayDrop = "%s: Argo CD may drop a field that the operator does not know, if it stands alone; also set %s"
	known := editUntyped(*source, func(untyped *v1alpha1.Untyped) { *untyped = v1alpha1.Untyped{} })
	if known.Kustomize != nil && editsNothing(*known.Kustomize) && !holdsKnownField(source.Kustomize) {
		return fmt.Errorf(mayDrop, "kustomize", "a field that edits something, such as namespace")
	}
	if directory := source.Directory; directory != nil && directory.Untyped.Rest != "" &&
		!directory.Recurse && Same(directory.Jsonnet, v1alpha1.DirectorySource{}.Jsonnet) {
		return fmt.Errorf(mayDrop, "directory", "recurse or jsonnet")
	}
	return nil
}

// holdsKnownField is true if a field such as patches is untyped only because of something in it.
func holdsKnownField(options *v1alpha1.KustomizeSource) bool {
	var rest map[string]json.RawMessage
	_ = json.Unmarshal([]byte(options.Untyped.Rest), &rest) // It is an object, or empty.
	isKnown := func(name string) bool { return Known.Child("source").Child("kustomize").Child(name) != nil }
	return slices.ContainsFunc(slices.Collect(maps.Keys(rest)), isKnown)
}

// editsNothing disregards the flags that only modify other fields, as Argo CD does.
func editsNothing(options v1alpha1.KustomizeSource) bool {
	options.ForceCommonLabels, options.ForceCommonAnnotations = false, false
	options.CommonAnnotationsEnvsubst, options.LabelWithoutSelector, options.LabelIncludeTemplates = false, false, false
	return Same(options, v1alpha1.KustomizeSource{})
}

// sameSources allows for what Argo CD's status loses: zeros, and the nulls of a valuesObject.
// Only an Application that the operator did not write has one of those.
func sameSources(a, b []v1alpha1.Source) bool {
	return slices.EqualFunc(a, b, func(a, b v1alpha1.Source) bool {
		if a.TargetRevision != b.TargetRevision {
			return false // This is the usual difference, and far quicker to find.
		}
		if Same(a, b) {
			return true
		}
		a, b = withoutZeros(a), withoutZeros(b)
		return Same(takeValues(a.Helm), takeValues(b.Helm)) && Same(a, b)
	})
}

// takeValues removes valuesObject, and returns it parsed and without its nulls.
func takeValues(helm *v1alpha1.HelmSource) (values map[string]any) {
	if helm == nil {
		return nil
	}
	if helm.ValuesObject != nil && json.Unmarshal(helm.ValuesObject.Raw, &values) == nil {
		dropNulls(values)
	}
	helm.ValuesObject = nil
	return values
}

func dropNulls(values map[string]any) {
	maps.DeleteFunc(values, func(_ string, value any) bool {
		nested, isObject := value.(map[string]any)
		dropNulls(nested)
		return value == nil || (isObject && len(nested) == 0)
	})
}

var (
	commitOrDigest = regexp.MustCompile(`^([0-9a-fA-F]{40}|(sha256:)?[0-9a-f]{64})$`)
	commit         = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
	exactVersion   = regexp.MustCompile(`^v?\d+\.\d+\.\d+([-+_][-+_.0-9A-Za-z]+)?$`)
)

// IsCommit reports whether a revision is a whole commit of Git's, as Argo CD writes one.
func IsCommit(revision string) bool { return commit.MatchString(revision) }

// Moves reports whether a source's targetRevision can come to mean something else:
// a branch, a tag or a range of versions.
func Moves(source *v1alpha1.Source) bool {
	if source.Chart != "" {
		return !exactVersion.MatchString(source.TargetRevision)
	}
	return !commitOrDigest.MatchString(source.TargetRevision)
}
