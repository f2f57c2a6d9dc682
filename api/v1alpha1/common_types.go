package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ResourceName is the name of an argofleet resource.
//
// +kubebuilder:validation:MinLength=1
// +kubebuilder:validation:MaxLength=63
// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`
type ResourceName = string

// NamespaceName is the name of a namespace.
//
// +kubebuilder:validation:MinLength=1
// +kubebuilder:validation:MaxLength=63
// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
type NamespaceName = string

// ObjectName is the name of a Kubernetes object, such as a Secret.
//
// +kubebuilder:validation:MinLength=1
// +kubebuilder:validation:MaxLength=253
// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
type ObjectName = string

// DataKey is a key of a Secret or a ConfigMap. Empty means the default.
//
// +kubebuilder:validation:MaxLength=253
// +kubebuilder:validation:Pattern=`^[-._a-zA-Z0-9]*$`
type DataKey = string

// ShortText is a string of at most 253 characters.
//
// +kubebuilder:validation:MaxLength=253
type ShortText = string

// Text is a string of at most 4,096 characters.
//
// +kubebuilder:validation:MaxLength=4096
type Text = string

// Document is a string of at most 262,144 characters.
//
// +kubebuilder:validation:MaxLength=262144
type Document = string

// InstanceReference names the ArgoCDInstance that a resource works through.
type InstanceReference struct {
	// Name of the ArgoCDInstance.
	// +required
	Name ResourceName `json:"name"`

	// Namespace of the ArgoCDInstance. Default: this resource's own.
	// +optional
	Namespace NamespaceName `json:"namespace,omitempty"`
}

// SecretReference names a Secret in the resource's own namespace.
type SecretReference struct {
	// Name of the Secret.
	// +required
	Name ObjectName `json:"name"`
}

// CommonStatus is the part of the status that all three kinds share.
type CommonStatus struct {
	// ObservedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions holds Ready, Reconciling and Stalled, and the kind's own.
	// +optional
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=16
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
