package tenancy

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/manifest"
)

// CheckReference refuses a ManagedCluster or WorkloadApp that the instance does not take from its namespace.
func CheckReference(referrer metav1.Object, instance *v1alpha1.ArgoCDInstance) error {
	namespace := referrer.GetNamespace()
	if namespace == instance.Namespace {
		return nil
	}
	cluster, isCluster := referrer.(*v1alpha1.ManagedCluster)
	if !isCluster {
		return fmt.Errorf("ArgoCDInstance %s accepts no WorkloadApps from namespace %q; someone who may write to namespace %q can create this one there",
			manifest.Key(instance), namespace, instance.Namespace)
	}
	if !registersClusters(instance, namespace) {
		return fmt.Errorf("ArgoCDInstance %s accepts no clusters from namespace %q; its owner can add that to spec.tenants, with registerClusters: true",
			manifest.Key(instance), namespace)
	}
	if field := ownersField(&cluster.Spec); field != "" {
		return fmt.Errorf("%s is only for a ManagedCluster in the instance's own namespace, %q", field, instance.Namespace)
	}
	return nil
}

// ownersField returns the first field that uses what is Argo CD's own: its cluster, its Secrets, its AWS identity or its capacity.
func ownersField(spec *v1alpha1.ManagedClusterSpec) string {
	switch {
	case spec.Connection.InCluster != nil:
		return "inCluster"
	case spec.Adopt:
		return "adopt"
	case spec.Credential.Mode == v1alpha1.CredentialIAM:
		return "mode IAM"
	case spec.Shard != nil:
		return "shard"
	default:
		return ""
	}
}

func registersClusters(instance *v1alpha1.ArgoCDInstance, namespace string) bool {
	return slices.ContainsFunc(instance.Spec.Tenants, func(tenant v1alpha1.Tenant) bool {
		return tenant.Namespace == namespace && tenant.RegisterClusters
	})
}
