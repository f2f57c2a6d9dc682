package install

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/argofleet/argofleet/internal/manifest"
)

func (r *rendering) exposeServer() error {
	service := find[*corev1.Service](r.objects, ServerName)
	service.Spec.Type = r.spec.Server.Service.Type
	service.Annotations = manifest.Merge(service.Annotations, r.spec.Server.Service.Annotations)
	return nil
}
