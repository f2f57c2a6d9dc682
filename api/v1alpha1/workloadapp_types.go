package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// WorkloadDeletionPolicy says what happens to workloads whose Application is removed.
//
// +kubebuilder:validation:Enum=Orphan
type WorkloadDeletionPolicy string

// WorkloadOrphan removes Applications and leaves what they deployed running.
const WorkloadOrphan WorkloadDeletionPolicy = "Orphan"

// WorkloadAppSpec describes apps, and the clusters that run them.
type WorkloadAppSpec struct {
	// InstanceRef names the Argo CD that delivers the apps. It cannot be changed.
	// +required
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="instanceRef cannot be changed; create a new resource instead"
	InstanceRef InstanceReference `json:"instanceRef"`

	// Clusters picks among the ManagedClusters that refer to the same instance.
	// +required
	Clusters WorkloadClusters `json:"clusters"`

	// Apps each become one Application on each cluster.
	// +required
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=200
	Apps []App `json:"apps"`

	// Project is an existing AppProject to use. Default: one of its own, limited to its sources and clusters.
	// +optional
	Project ShortText `json:"project,omitempty"`

	// DeletionPolicy is Orphan (the default): when an app, a cluster or this
	// resource goes, its Applications are removed and their workloads keep running.
	// +optional
	DeletionPolicy WorkloadDeletionPolicy `json:"deletionPolicy,omitempty"`

	// Suspend stops the operator from changing anything for this resource.
	// +optional
	Suspend bool `json:"suspend,omitempty"`
}

// WorkloadClusters picks a WorkloadApp's clusters.
//
// +kubebuilder:validation:XValidation:rule="(has(self.names) && self.names.size() > 0) != has(self.selector)",message="set exactly one of names and selector; selector: {} matches every cluster"
type WorkloadClusters struct {
	ClusterSelection `json:",inline"`

	// FromNamespaces are the namespaces to pick from. Default: this resource's own.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=256
	FromNamespaces []NamespaceName `json:"fromNamespaces,omitempty"`
}

// ClusterSelection picks ManagedClusters, by names or by selector. With neither, it picks all.
type ClusterSelection struct {
	// Names of ManagedClusters.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=1000
	Names []ResourceName `json:"names,omitempty"`

	// Selector matches the labels of ManagedClusters. An empty one matches all.
	// +optional
	Selector *metav1.LabelSelector `json:"selector,omitempty"`
}

// WorkloadAppStatus reports on a WorkloadApp's Applications.
type WorkloadAppStatus struct {
	CommonStatus `json:",inline"`

	// Summary counts clusters and Applications.
	// +optional
	Summary *WorkloadSummary `json:"summary,omitempty"`

	// Blocked lists up to 20 things that are not ready, failures first.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=20
	Blocked []Blocked `json:"blocked,omitempty"`
}

// WorkloadSummary counts a WorkloadApp's clusters and Applications.
type WorkloadSummary struct {
	// Clusters is the number of clusters selected.
	// +required
	Clusters int32 `json:"clusters"`

	// Applications is the number of Applications that there should be.
	// +required
	Applications int32 `json:"applications"`

	// Ready is how many of those are synced and healthy at the current spec.
	// +required
	Ready int32 `json:"ready"`
}

// Blocked says why an app, or a whole cluster, is not ready.
type Blocked struct {
	// Cluster is the ManagedCluster's name, after its namespace if that is not this resource's.
	// +required
	Cluster ShortText `json:"cluster"`

	// App is the app's name. It is absent when the whole cluster is held up.
	// +optional
	App ShortText `json:"app,omitempty"`

	// Reason is the cause in one word.
	// +required
	Reason ShortText `json:"reason"`

	// Message is the cause in full.
	// +required
	Message Text `json:"message"`
}

// WorkloadApp delivers apps to clusters, as one Argo CD Application per app and cluster.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=wapp,categories=argofleet
// +kubebuilder:validation:XValidation:rule="self.metadata.name.size() <= 63",message="the name must be at most 63 characters, because it becomes a label"
// +kubebuilder:printcolumn:name="Clusters",type=integer,JSONPath=`.status.summary.clusters`,priority=1
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type WorkloadApp struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// Spec describes the apps and their clusters.
	// +required
	Spec WorkloadAppSpec `json:"spec"`

	// Status reports on the Applications.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status WorkloadAppStatus `json:"status,omitzero"`
}

// WorkloadAppList is a list of WorkloadApps.
//
// +kubebuilder:object:root=true
type WorkloadAppList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []WorkloadApp `json:"items"`
}
