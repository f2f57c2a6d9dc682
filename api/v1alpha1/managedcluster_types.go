package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ClusterDeletionPolicy says what deleting a ManagedCluster does.
//
// +kubebuilder:validation:Enum=Unregister
type ClusterDeletionPolicy string

// ClusterUnregister removes the cluster's Applications, its cluster Secret and
// its account, and leaves its workloads running.
const ClusterUnregister ClusterDeletionPolicy = "Unregister"

// ManagedClusterSpec describes a cluster to register with Argo CD.
type ManagedClusterSpec struct {
	// InstanceRef names the Argo CD to register with. It cannot be changed.
	// +required
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="instanceRef cannot be changed; create a new resource instead"
	InstanceRef InstanceReference `json:"instanceRef"`

	// Connection says how to reach the cluster.
	// +required
	Connection Connection `json:"connection"`

	// DeletionPolicy is Unregister (the default): the cluster's Applications, its
	// cluster Secret and its account are removed, and its workloads keep running.
	// +optional
	DeletionPolicy ClusterDeletionPolicy `json:"deletionPolicy,omitempty"`

	// DeletionTimeout is how long deletion waits for a cluster that does not answer. Default: 10m.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=24
	// +kubebuilder:validation:XValidation:rule=`self.matches('^([0-9]{1,5}([.][0-9]{1,9})?(ms|s|m|h))+$')`,message="must be a duration in h, m, s or ms, such as 10m or 720h"
	DeletionTimeout *metav1.Duration `json:"deletionTimeout,omitempty"`

	// Suspend stops the operator from changing anything for this resource.
	// +optional
	Suspend bool `json:"suspend,omitempty"`
}

// Connection says how to reach a cluster.
//
// +kubebuilder:validation:XValidation:rule="has(self.secretRef) != has(self.inCluster)",message="set exactly one of secretRef and inCluster"
// +kubebuilder:validation:XValidation:rule="has(self.inCluster) == has(oldSelf.inCluster)",message="inCluster cannot be added or removed; create a new ManagedCluster instead"
type Connection struct {
	// SecretRef names a Secret in this namespace that holds a kubeconfig. Its
	// credential only makes Argo CD's own account, and never reaches Argo CD.
	// +optional
	SecretRef *ConnectionSecretReference `json:"secretRef,omitempty"`

	// InCluster means the cluster that the instance's Argo CD runs in.
	// +optional
	InCluster *InCluster `json:"inCluster,omitempty"`
}

// ConnectionSecretReference names a kubeconfig inside a Secret.
type ConnectionSecretReference struct {
	// Name of the Secret.
	// +required
	Name ObjectName `json:"name"`

	// Key that holds the kubeconfig. Default: the first of kubeconfig, value,
	// config, admin.conf and value.yaml that is not empty.
	// +optional
	Key DataKey `json:"key,omitempty"`

	// Context of the kubeconfig to use. Default: its current context, or its only one.
	// +optional
	Context Text `json:"context,omitempty"`
}

// InCluster selects the cluster that Argo CD runs in. It has no fields.
type InCluster struct{}

// ManagedClusterStatus reports on a cluster's registration.
type ManagedClusterStatus struct {
	CommonStatus `json:",inline"`

	// Server is the address at which Argo CD reaches the cluster.
	// +optional
	Server Text `json:"server,omitempty"`

	// SecretName is the cluster Secret in Argo CD's namespace.
	// +optional
	SecretName ShortText `json:"secretName,omitempty"`

	// ServiceAccount is Argo CD's account on the cluster, as namespace/name.
	// +optional
	ServiceAccount ShortText `json:"serviceAccount,omitempty"`

	// KubernetesVersion is the version that the cluster reports.
	// +optional
	KubernetesVersion ShortText `json:"kubernetesVersion,omitempty"`

	// Credential describes the token that Argo CD uses.
	// +optional
	Credential *CredentialStatus `json:"credential,omitempty"`
}

// CredentialStatus describes a published token.
type CredentialStatus struct {
	// IssuedAt is when the token was made.
	// +required
	IssuedAt metav1.Time `json:"issuedAt"`
}

// ManagedCluster registers a cluster with Argo CD, under an account of its own.
// Its labels reach the cluster Secret, and WorkloadApps select it by them.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=amc,categories=argofleet
// +kubebuilder:validation:XValidation:rule="self.metadata.name.size() <= 63",message="the name must be at most 63 characters, because it becomes a label"
// +kubebuilder:printcolumn:name="Server",type=string,JSONPath=`.status.server`,priority=1
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type ManagedCluster struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// Spec describes the cluster.
	// +required
	Spec ManagedClusterSpec `json:"spec"`

	// Status reports on its registration.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status ManagedClusterStatus `json:"status,omitzero"`
}

// ManagedClusterList is a list of ManagedClusters.
//
// +kubebuilder:object:root=true
type ManagedClusterList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []ManagedCluster `json:"items"`
}
