package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Scope is how far an Argo CD may reach in the cluster that it runs in.
//
// +kubebuilder:validation:Enum=Namespace;Cluster
type Scope string

const (
	// ScopeNamespace confines Argo CD to its own namespace.
	ScopeNamespace Scope = "Namespace"
	// ScopeCluster makes Argo CD an administrator of the cluster.
	ScopeCluster Scope = "Cluster"
)

// ArgoCDInstanceSpec describes one installation of Argo CD.
type ArgoCDInstanceSpec struct {
	// Version of Argo CD, such as v3.2.11. A minor alone, such as v3.2, means
	// the patch that this operator embeds.
	// +required
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[vV]?[0-9]+[.][0-9]+([.][0-9]+(-[0-9A-Za-z.]+)?)?$')`,message="must be a release of Argo CD, such as v3.2.11 or v3.2"
	Version string `json:"version"`

	// Scope is Namespace (the default), under which Argo CD has the edit role in
	// its own namespace only, or Cluster, which needs a trusted namespace.
	// +optional
	Scope Scope `json:"scope,omitempty"`

	// Server says how Argo CD's API and web UI are reached.
	// +optional
	Server Server `json:"server,omitzero"`

	// Config holds keys of argocd-cm, merged over upstream's and the operator's defaults.
	// +optional
	// +kubebuilder:validation:MaxProperties=256
	Config map[string]string `json:"config,omitempty"`

	// Suspend stops the operator from changing anything for this resource.
	// +optional
	Suspend bool `json:"suspend,omitempty"`
}

// Server says how Argo CD's API and web UI are reached.
type Server struct {
	// Service shapes the Service argocd-server.
	// +optional
	Service ServerService `json:"service,omitzero"`
}

// ServerService shapes the Service argocd-server.
type ServerService struct {
	// Type of the Service. Default: ClusterIP.
	// +optional
	// +kubebuilder:validation:Enum=ClusterIP;NodePort;LoadBalancer
	Type corev1.ServiceType `json:"type,omitempty"`

	// Annotations of the Service.
	// +optional
	// +kubebuilder:validation:MaxProperties=64
	Annotations map[string]string `json:"annotations,omitempty"`
}

// ArgoCDInstanceStatus reports on an installation of Argo CD.
type ArgoCDInstanceStatus struct {
	CommonStatus `json:",inline"`

	// Version is the release of Argo CD that is installed.
	// +optional
	Version ShortText `json:"version,omitempty"`

	// AdminSecretName is the Secret that holds the admin password.
	// +optional
	AdminSecretName ShortText `json:"adminSecretName,omitempty"`
}

// ArgoCDInstance installs Argo CD into its own namespace, and keeps it as described.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=aci,categories=argofleet
// +kubebuilder:validation:XValidation:rule="self.metadata.name.size() <= 63",message="the name must be at most 63 characters, because it becomes a label"
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.status.version`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type ArgoCDInstance struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// Spec describes the installation.
	// +required
	Spec ArgoCDInstanceSpec `json:"spec"`

	// Status reports on it.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status ArgoCDInstanceStatus `json:"status,omitzero"`
}

// ArgoCDInstanceList is a list of ArgoCDInstances.
//
// +kubebuilder:object:root=true
type ArgoCDInstanceList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []ArgoCDInstance `json:"items"`
}
