package install

import (
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/argofleet/argofleet/internal/manifest"
)

// IsWorkload reports whether an object runs pods.
func IsWorkload(object manifest.Object) bool {
	return podTemplate(object) != nil
}

func podTemplate(object manifest.Object) *corev1.PodTemplateSpec {
	switch workload := object.(type) {
	case *appsv1.Deployment:
		return &workload.Spec.Template
	case *appsv1.StatefulSet:
		return &workload.Spec.Template
	default:
		return nil
	}
}

// containers returns a pod's containers, init containers too, for editing.
func containers(pod *corev1.PodSpec) []*corev1.Container {
	var all []*corev1.Container
	for _, list := range [][]corev1.Container{pod.InitContainers, pod.Containers} {
		for i := range list {
			all = append(all, &list[i])
		}
	}
	return all
}

func (r *rendering) dropUnusedComponents() error {
	if strings.TrimSpace(r.spec.Config["dex.config"]) == "" {
		r.drop(func(object manifest.Object) bool { return strings.HasPrefix(object.GetName(), "argocd-dex-server") })
	}
	return nil
}

func (r *rendering) shapeWorkloads() error {
	for _, object := range r.objects {
		template := podTemplate(object)
		if template == nil {
			continue
		}
		for _, container := range containers(&template.Spec) {
			if repository, found := strings.CutSuffix(container.Image, "/argocd:"+r.Release.Version); found {
				container.Image = repository + "/argocd:" + r.Version
			}
			// Upstream's Always makes every restart depend on a registry.
			container.ImagePullPolicy = corev1.PullIfNotPresent
		}
	}
	return nil
}
