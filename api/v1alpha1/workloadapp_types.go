package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// WorkloadDeletionPolicy says what happens to workloads whose Application is removed.
//
// +kubebuilder:validation:Enum=Orphan;Delete
type WorkloadDeletionPolicy string

const (
	// WorkloadOrphan removes Applications and leaves what they deployed running.
	WorkloadOrphan WorkloadDeletionPolicy = "Orphan"
	// WorkloadDelete also deletes what they deployed, dependents first.
	WorkloadDelete WorkloadDeletionPolicy = "Delete"
)

// WorkloadAppSpec describes apps, and the clusters that run them.
//
// +kubebuilder:validation:XValidation:rule="has(self.apps) || has(self.appsFrom)",message="give apps, appsFrom or both"
// +kubebuilder:validation:XValidation:rule="has(self.defaults) || !has(self.apps) || self.apps.all(a, has(a.source) || (has(a.sources) && a.sources.size() > 0))",message="give each app exactly one of source and sources, or give spec.defaults one"
// +kubebuilder:validation:XValidation:rule="has(self.defaults) || !has(self.apps) || self.apps.all(a, (!has(a.source) || has(a.source.repoURL)) && (!has(a.sources) || a.sources.all(s, has(s.repoURL))))",message="in apps, each source needs repoURL, unless spec.defaults gives it"
// +kubebuilder:validation:XValidation:rule="has(self.defaults) || !has(self.apps) || self.apps.all(a, (!has(a.source) || !has(a.source.chart) || has(a.source.targetRevision)) && (!has(a.sources) || a.sources.all(s, !has(s.chart) || has(s.targetRevision))))",message="in apps, a chart needs targetRevision, its version"
type WorkloadAppSpec struct {
	// InstanceRef names the Argo CD that delivers the apps. It cannot be changed.
	// +required
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="instanceRef cannot be changed; create a new resource instead"
	InstanceRef InstanceReference `json:"instanceRef"`

	// Clusters picks among the ManagedClusters that refer to the same instance.
	// +required
	Clusters WorkloadClusters `json:"clusters"`

	// DependsOn names WorkloadApps that must be ready on a cluster before anything is installed or changed there.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	DependsOn []WorkloadReference `json:"dependsOn,omitempty"`

	// Defaults are merged under each app.
	// +optional
	Defaults *AppDefaults `json:"defaults,omitempty"`

	// Apps each become one Application on each cluster. With appsFrom, there may be none.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=200
	Apps []App `json:"apps,omitempty"`

	// AppsFrom makes more apps, of folders in Git. With those, the limit is still 200.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=16
	AppsFrom []AppsFrom `json:"appsFrom,omitempty"`

	// Rollout orders changes across clusters. Default: all at once.
	// +optional
	Rollout Rollout `json:"rollout,omitzero"`

	// Project is an existing AppProject to use. Default: one of its own, limited to its sources and clusters.
	// +optional
	// +kubebuilder:validation:XValidation:rule="!self.contains('${') && !self.contains('{{')",message="it is one project for all clusters, so it takes no variable; name an AppProject, or use spec.defaults.project"
	Project ShortText `json:"project,omitempty"`

	// Adopt takes over, in place, an existing Application that has an app's applicationName. It keeps its
	// project, sync options and retry unless this spec gives them. Any other difference waits for approval.
	// +optional
	Adopt bool `json:"adopt,omitempty"`

	// DeletionPolicy says what happens to the workloads when an app leaves the spec, a cluster
	// stops matching or this resource is deleted. Under Orphan (the default) they keep running.
	// +optional
	DeletionPolicy WorkloadDeletionPolicy `json:"deletionPolicy,omitempty"`

	// MaxClusterRemovals is how many clusters may stop matching, and have workloads deleted, without approval.
	// Default: 0.
	// +optional
	// +kubebuilder:validation:Minimum=0
	MaxClusterRemovals int32 `json:"maxClusterRemovals,omitempty"`

	// Suspend stops the operator from changing anything for this resource.
	// +optional
	Suspend bool `json:"suspend,omitempty"`
}

// WorkloadReference names a WorkloadApp of the same instance.
type WorkloadReference struct {
	// Name of the WorkloadApp.
	// +required
	Name ResourceName `json:"name"`

	// Namespace of the WorkloadApp. Default: this resource's own.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Namespace string `json:"namespace,omitempty"`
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

	// Rollout is the newest one.
	// +optional
	Rollout *RolloutSummary `json:"rollout,omitempty"`

	// LastHandledRefresh is the value of the annotation argofleet.io/refresh, once all
	// refs have been looked up since it was set, and what was found has been recorded.
	// +optional
	LastHandledRefresh ShortText `json:"lastHandledRefresh,omitempty"`

	// Stages says where each stage stands.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=21
	Stages []StageStatus `json:"stages,omitempty"`

	// Listings holds the folders that spec.appsFrom matched, as last recorded.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	Listings []Listing `json:"listings,omitempty"`

	// PendingRemoval is set while a deletion waits for approval.
	// +optional
	PendingRemoval *PendingRemoval `json:"pendingRemoval,omitempty"`

	// PendingAdoptions lists up to 50 ways in which Applications that are to be adopted differ from the spec.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=50
	PendingAdoptions []PendingAdoption `json:"pendingAdoptions,omitempty"`

	// Blocked lists up to 20 things that are not ready, failures first.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=20
	Blocked []Blocked `json:"blocked,omitempty"`

	// Warnings lists up to 20 things that hold nothing up, such as Argo CD's own warnings.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=20
	Warnings []Blocked `json:"warnings,omitempty"`
}

// PendingAdoption is what adopting would change of one app, on the clusters where that is the same.
type PendingAdoption struct {
	// ID is a digest of the whole difference, for the annotation argofleet.io/approve-adoption.
	// +required
	ID ShortText `json:"id"`

	// App is the app's name.
	// +required
	App ShortText `json:"app"`

	// Clusters are those whose Application is left as it is, up to 1,000.
	// +required
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=1000
	Clusters []ShortText `json:"clusters"`

	// Differences names up to 20 fields. Helm values and the like are named, and not shown.
	// +required
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=20
	Differences []ShortText `json:"differences"`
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

	// Waiting is how many more are synced and healthy with an earlier rollout, and only wait for their turn.
	// +optional
	Waiting int32 `json:"waiting,omitempty"`

	// Held is how many more are synced and healthy, and under a hold.
	// +optional
	Held int32 `json:"held,omitempty"`
}

// Blocked says why an app, or a whole cluster, is not ready.
type Blocked struct {
	// Cluster is the ManagedCluster's name, after its namespace if that is not this resource's.
	// It is absent when the cause is not one cluster's.
	// +optional
	Cluster ShortText `json:"cluster,omitempty"`

	// App is the app's name. It is absent when the whole cluster is held up.
	// +optional
	App ShortText `json:"app,omitempty"`

	// Reason is the cause in one word.
	// +required
	Reason ShortText `json:"reason"`

	// Message is the cause in full.
	// +required
	Message Text `json:"message"`

	// Healthy is true of an app that is synced and healthy with an earlier rollout, and only waits for its turn.
	// +optional
	Healthy bool `json:"healthy,omitempty"`
}

// WorkloadApp delivers apps to clusters, as one Argo CD Application per app and cluster.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=wapp,categories=argofleet
// +kubebuilder:validation:XValidation:rule="self.metadata.name.size() <= 63",message="the name must be at most 63 characters, because it becomes a label"
// +kubebuilder:printcolumn:name="Clusters",type=integer,JSONPath=`.status.summary.clusters`,priority=1
// +kubebuilder:printcolumn:name="Rollout",type=integer,JSONPath=`.status.rollout.number`,priority=1
// +kubebuilder:printcolumn:name="Revision",type=string,JSONPath=`.status.rollout.revision`,priority=1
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
