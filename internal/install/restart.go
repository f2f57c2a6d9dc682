package install

import (
	"slices"

	"github.com/argoproj/argo-cd/v2/common"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/manifest"
	"github.com/argofleet/argofleet/internal/names"
)

// stampPods puts on each pod template a digest of the settings that its
// environment refers to, so that a change restarts exactly the pods that read it.
func (r *rendering) stampPods() error {
	for _, object := range r.objects {
		template := podTemplate(object)
		if template == nil {
			continue
		}
		var settings []string
		for _, container := range containers(&template.Spec) {
			for _, variable := range container.Env {
				if value, set := r.referencedValue(variable.ValueFrom); set {
					settings = append(settings, variable.Name+"="+value)
				}
			}
		}
		slices.Sort(settings)
		metav1.SetMetaDataAnnotation(&template.ObjectMeta, v1alpha1.AnnotationConfigHash, names.Hash(settings...))
		// The label lets the operator watch these pods and no others.
		template.Labels = manifest.Merge(template.Labels, manifest.InstanceOwner.Labels(manifest.Key(r.Instance)))
	}
	return nil
}

// referencedValue follows a reference to the objects being rendered. Of Secrets
// it reads only Redis's, whose password is too long to be guessed from a digest.
func (r *rendering) referencedValue(source *corev1.EnvVarSource) (value string, set bool) {
	if source == nil {
		return "", false
	}
	if ref := source.ConfigMapKeyRef; ref != nil {
		if configMap := find[*corev1.ConfigMap](r.objects, ref.Name); configMap != nil {
			value, set = configMap.Data[ref.Key]
		}
	}
	if ref := source.SecretKeyRef; ref != nil && ref.Name == common.RedisInitialCredentials {
		password, found := r.Credentials.Redis.Keys[ref.Key]
		value, set = string(password), found
	}
	return value, set
}
