package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Tenant is another namespace that may refer to an instance.
type Tenant struct {
	// Namespace of the tenant.
	// +required
	Namespace NamespaceName `json:"namespace"`

	// RegisterClusters lets it hold ManagedClusters. Their labels attract workloads, so this is a privilege.
	// +optional
	RegisterClusters bool `json:"registerClusters,omitempty"`
}

// DiscoveryRule picks connection Secrets, and says what ManagedCluster to write beside each.
//
// +kubebuilder:validation:XValidation:rule="has(self.secretType) || has(self.selector) || has(self.namePattern)",message="set at least one of secretType, selector and namePattern; selector: {} matches every Secret"
type DiscoveryRule struct {
	// Namespace to look in. Default: the instance's own. Any other must be a
	// tenant with registerClusters, and the instance must be in a trusted namespace.
	// +optional
	Namespace NamespaceName `json:"namespace,omitempty"`

	// SecretType matches a Secret's type, such as connection.crossplane.io/v1alpha1.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	SecretType string `json:"secretType,omitempty"`

	// Selector matches its labels.
	// +optional
	Selector *metav1.LabelSelector `json:"selector,omitempty"`

	// NamePattern is a regular expression for its whole name. Its first group, if it has one, names the cluster.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=512
	NamePattern string `json:"namePattern,omitempty"`

	// Template fills in the ManagedCluster. In its strings, ${1} to ${9} stand for the pattern's groups.
	// +optional
	Template ClusterTemplate `json:"template,omitzero"`
}

// ClusterTemplate fills in a discovered ManagedCluster.
type ClusterTemplate struct {
	// Labels are laid over the Secret's own.
	// +optional
	// +kubebuilder:validation:MaxProperties=64
	Labels map[string]string `json:"labels,omitempty"`

	// Spec is a ManagedCluster's spec, without instanceRef and the Secret's name.
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	Spec *runtime.RawExtension `json:"spec,omitempty"`
}
