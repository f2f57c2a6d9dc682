package v1alpha1

import "k8s.io/apimachinery/pkg/runtime"

// Chart is Argo CD's Helm chart. It is only rendered: no Helm release is stored.
//
// +structType=atomic
type Chart struct {
	// Repo is a Helm repository at https://, or a registry's folder of charts at oci://.
	// +required
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:XValidation:rule=`self.matches('^(?i)(https|oci)://[^/@?#[:space:]]+(/[^?#[:space:]]*)?$')`,message="must start with https:// or oci://, and hold no credential or query; put credentials in secretRef"
	Repo string `json:"repo"`

	// Name of the chart. Default: argo-cd.
	// +optional
	Name DataKey `json:"name,omitempty"`

	// Version of the chart, not of Argo CD. It is exact, so that nothing upgrades by itself.
	// +required
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[vV]?[0-9]+[.][0-9]+[.][0-9]+([-+][-+.0-9A-Za-z]+)?$')`,message="must be an exact version of the chart, such as 9.1.7"
	Version string `json:"version"`

	// ReleaseName is what the chart names its objects after. Default: this resource's name.
	// +optional
	// +kubebuilder:validation:MaxLength=53
	ReleaseName string `json:"releaseName,omitempty"`

	// SecretRef holds username and password, or .dockerconfigjson, and may hold ca.crt.
	// +optional
	SecretRef *SecretReference `json:"secretRef,omitempty"`

	// Values are the chart's.
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	Values *runtime.RawExtension `json:"values,omitempty"`
}
