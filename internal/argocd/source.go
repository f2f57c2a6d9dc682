package argocd

import (
	"fmt"

	"sigs.k8s.io/yaml"

	"github.com/argofleet/argofleet/api/v1alpha1"
)

// NormalSource returns a source in the form that Argo CD stores and reports it.
// In any other form, the two would rewrite the spec in turn for ever.
func NormalSource(source *v1alpha1.Source) (v1alpha1.Source, error) {
	normal := *source.DeepCopy()
	if helm := normal.Helm; helm != nil && helm.ValuesObject != nil {
		// Argo CD saves status by merge patch, which loses nulls, so an object
		// holding one would never equal what was compared. Text has no such trouble.
		values, err := yaml.JSONToYAML(helm.ValuesObject.Raw)
		if err != nil {
			return normal, fmt.Errorf("helm.valuesObject: %w", err)
		}
		helm.Values, helm.ValuesObject = string(values), nil
	}
	if normal.Directory != nil && Same(*normal.Directory, v1alpha1.DirectorySource{}) {
		normal.Directory = nil
	}
	if normal.Kustomize != nil && editsNothing(*normal.Kustomize) {
		normal.Kustomize = nil
	}
	return normal, nil
}

// editsNothing disregards the flags that only modify other fields, as Argo CD does.
func editsNothing(options v1alpha1.KustomizeSource) bool {
	options.ForceCommonLabels, options.ForceCommonAnnotations = false, false
	options.CommonAnnotationsEnvsubst, options.LabelWithoutSelector = false, false
	return Same(options, v1alpha1.KustomizeSource{})
}
