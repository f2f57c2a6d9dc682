package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// RolloutCause says what made a rollout.
//
// +kubebuilder:validation:Enum=SpecChange;SourceChange;ClusterChange
type RolloutCause string

const (
	// CauseSpecChange is an edit of spec.apps.
	CauseSpecChange RolloutCause = "SpecChange"
	// CauseSourceChange is a new commit, chart version or digest at a ref.
	CauseSourceChange RolloutCause = "SourceChange"
	// CauseClusterChange is a new cluster, or a new value of a label or var that an app uses.
	CauseClusterChange RolloutCause = "ClusterChange"
)

// WorkloadRolloutSpec is all that one version of a WorkloadApp deploys.
type WorkloadRolloutSpec struct {
	// Number counts the rollouts of one WorkloadApp.
	// +required
	// +kubebuilder:validation:Minimum=1
	Number int64 `json:"number"`

	// Cause is what changed.
	// +required
	Cause RolloutCause `json:"cause"`

	// Revisions holds what each branch, tag and version range came to.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=400
	Revisions []ResolvedRevision `json:"revisions,omitempty"`

	// Pinned is true when Applications get those revisions, and false when they follow the refs.
	// +optional
	Pinned bool `json:"pinned,omitempty"`

	// SpecDigest identifies spec.apps as it was written, so that only an edit of it brings other apps.
	// +required
	SpecDigest ShortText `json:"specDigest"`

	// Listings holds the folders that spec.appsFrom matched.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	Listings []Listing `json:"listings,omitempty"`

	// BasedOn is set on a change to clusters that was made after an Undo. It is the rollout
	// whose apps and revisions this one keeps, in place of those that the spec asks for.
	// +optional
	BasedOn int64 `json:"basedOn,omitempty"`

	RolloutContent `json:",inline"`

	// Parts names the ControllerRevisions beside it that hold the content, compressed, when one object cannot.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=4096
	Parts []ObjectName `json:"parts,omitempty"`
}

// RolloutContent is the part of a rollout that grows with the apps and the fleet.
type RolloutContent struct {
	// Apps are those of the WorkloadApp, with their defaults written out.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=200
	Apps []App `json:"apps,omitempty"`

	// Clusters are the ones that were selected and registered.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100000
	Clusters []RecordedCluster `json:"clusters,omitempty"`

	// Values holds the labels and vars that the apps use.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100000
	Values []RecordedValue `json:"values,omitempty"`

	// ObservedValues, with basedOn, holds what the clusters really had, undone values included.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100000
	ObservedValues []RecordedValue `json:"observedValues,omitempty"`

	// Comparisons holds what was learned by rendering apps at the new revisions and at earlier ones.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=10000
	Comparisons []RecordedComparison `json:"comparisons,omitempty"`
}

// ResolvedRevision is what a ref came to.
type ResolvedRevision struct {
	// RepoURL is the repository.
	// +required
	RepoURL Text `json:"repoURL"`

	// Chart is the chart, in a Helm repository.
	// +optional
	Chart Text `json:"chart,omitempty"`

	// TargetRevision is the branch, tag or range, as an app gives it.
	// +optional
	TargetRevision Text `json:"targetRevision,omitempty"`

	// TagPrefix is the app's, if it gives one.
	// +optional
	TagPrefix Text `json:"tagPrefix,omitempty"`

	// Revision is the commit, version or digest.
	// +required
	Revision ShortText `json:"revision"`
}

// RecordedCluster is a ManagedCluster.
type RecordedCluster struct {
	// Name is its name, after its namespace if that is not the rollout's.
	// +required
	Name ShortText `json:"name"`

	// UID is that of its kube-system namespace. With another, it has been rebuilt.
	// +optional
	UID ShortText `json:"uid,omitempty"`
}

// RecordedValue is one value of a label or a var, and the clusters that have it.
type RecordedValue struct {
	// Key is labels.KEY, vars.KEY or displayName.
	// +required
	Key Text `json:"key"`

	// Value is what it holds.
	// +optional
	Value Document `json:"value,omitempty"`

	// Clusters have this value. Default: all of the rollout's.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100000
	Clusters []ShortText `json:"clusters,omitempty"`
}

// RecordedComparison says that the rollout's revisions render an app as earlier ones did.
type RecordedComparison struct {
	// App is the app's name.
	// +required
	App ShortText `json:"app"`

	// Clusters are where that holds. Default: all of the rollout's.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100000
	Clusters []ShortText `json:"clusters,omitempty"`

	// SameAs holds the earlier revision of each source. The app stays at those.
	// +required
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	SameAs []ShortText `json:"sameAs"`

	// ButForSecrets is true of an app that holds a Secret, whose data Argo CD does not show.
	// It gets the rollout's revisions, and needs a soak only if Argo CD then finds something to sync.
	// +optional
	ButForSecrets bool `json:"butForSecrets,omitempty"`
}

// RolloutPhase is where a rollout stands.
//
// +kubebuilder:validation:Enum=Pending;Waiting;Progressing;Halted;Complete;Superseded;Undone
type RolloutPhase string

const (
	// RolloutPending means that no stage gets it until a person approves it.
	RolloutPending RolloutPhase = "Pending"
	// RolloutWaiting means that its next stage is busy with an earlier rollout, or does not admit it yet.
	RolloutWaiting RolloutPhase = "Waiting"
	// RolloutProgressing means that a stage is taking it, or soaking it.
	RolloutProgressing RolloutPhase = "Progressing"
	// RolloutHalted means that it has failed in a stage that runs it.
	RolloutHalted RolloutPhase = "Halted"
	// RolloutComplete means that every stage has passed it.
	RolloutComplete RolloutPhase = "Complete"
	// RolloutSuperseded means that a later rollout has taken its place before it reached every stage.
	RolloutSuperseded RolloutPhase = "Superseded"
	// RolloutUndone means that an Undo has withdrawn it.
	RolloutUndone RolloutPhase = "Undone"
)

// WorkloadRolloutStatus reports on a rollout's way through the stages.
type WorkloadRolloutStatus struct {
	// Phase is where it stands.
	// +optional
	Phase RolloutPhase `json:"phase,omitempty"`

	// Message says why, and what a person can do about it.
	// +optional
	Message Text `json:"message,omitempty"`

	// RecordedAt is when it was made. Unlike the creation time, it outlasts a restore.
	// +optional
	RecordedAt *metav1.Time `json:"recordedAt,omitempty"`

	// Revision names its revisions in brief, those that it brought first.
	// +optional
	Revision ShortText `json:"revision,omitempty"`

	// Subject is the first line of the message of a commit that it brought. It is read when
	// the commit is compared with an earlier one, so a first rollout has none, nor one without pinRevisions.
	// +optional
	Subject Text `json:"subject,omitempty"`

	// LaterRevisions came after it, oldest first, and changed nothing. It stands for them too.
	// Without pinRevisions, these are also the first revisions that Argo CD reported.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=500
	LaterRevisions []ResolvedRevision `json:"laterRevisions,omitempty"`

	// Stages are in the order of the WorkloadApp's.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=21
	Stages []RolloutStageStatus `json:"stages,omitempty"`

	// Decisions are those that were accepted for it, oldest first.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=50
	Decisions []AcceptedDecision `json:"decisions,omitempty"`
}

// RolloutStagePhase is where one stage stands with one rollout.
//
// +kubebuilder:validation:Enum=Waiting;Progressing;Soaking;Halted;Passed;Superseded;Undone
type RolloutStagePhase string

// The phases of a rollout in one stage.
const (
	RolloutStageWaiting     RolloutStagePhase = "Waiting"
	RolloutStageProgressing RolloutStagePhase = "Progressing"
	RolloutStageSoaking     RolloutStagePhase = "Soaking"
	RolloutStageHalted      RolloutStagePhase = "Halted"
	RolloutStagePassed      RolloutStagePhase = "Passed"
	RolloutStageSuperseded  RolloutStagePhase = "Superseded"
	RolloutStageUndone      RolloutStagePhase = "Undone"
)

// RolloutStageStatus reports on one rollout in one stage.
type RolloutStageStatus struct {
	// Name of the stage. The clusters that no stage picks are under "(rest)".
	// +required
	Name ShortText `json:"name"`

	// Phase is where it stands.
	// +required
	Phase RolloutStagePhase `json:"phase"`

	// StartedAt is when the stage began to take it.
	// +optional
	StartedAt *metav1.Time `json:"startedAt,omitempty"`

	// PassedAt is when the stage passed it.
	// +optional
	PassedAt *metav1.Time `json:"passedAt,omitempty"`

	// Changed counts the clusters on which it differs from what the stage had passed before.
	// +optional
	Changed int32 `json:"changed,omitempty"`

	// ChangedClusters names up to 20 of those.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=20
	ChangedClusters []ShortText `json:"changedClusters,omitempty"`

	// Gates are those that open the stage, and then those that close it.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	Gates []GateStatus `json:"gates,omitempty"`

	// Checks are those that have been measured.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=10
	Checks []CheckStatus `json:"checks,omitempty"`
}

// AcceptedDecision is a decision that has acted.
type AcceptedDecision struct {
	// Name of the RolloutDecision. It is absent for the annotation argofleet.io/promote, and if it is automatic.
	// +optional
	Name ShortText `json:"name,omitempty"`

	// Automatic is true of an Undo that rollout.onFailure has brought about.
	// +optional
	Automatic bool `json:"automatic,omitempty"`

	// Action is what it did.
	// +required
	Action DecisionAction `json:"action"`

	// Stage is the one that it was for, if any. For an automatic Undo, it is the one that failed.
	// +optional
	Stage ShortText `json:"stage,omitempty"`

	// By is who it says decided.
	// +optional
	By ShortText `json:"by,omitempty"`

	// Verified is true when the admission policy that holds by to the requester's name was installed.
	// +optional
	Verified bool `json:"verified,omitempty"`

	// Reason is why they did.
	// +optional
	Reason Text `json:"reason,omitempty"`

	// At is when it acted.
	// +required
	At metav1.Time `json:"at"`

	// Effect says what it brought about.
	// +optional
	Effect Text `json:"effect,omitempty"`
}

// WorkloadRollout is the record of one change to what a WorkloadApp deploys. Only the operator writes it.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=wro
// +kubebuilder:printcolumn:name="Workload",type=string,JSONPath=`.metadata.labels.argofleet\.io/workload`,priority=1
// +kubebuilder:printcolumn:name="Number",type=integer,JSONPath=`.spec.number`
// +kubebuilder:printcolumn:name="Cause",type=string,JSONPath=`.spec.cause`
// +kubebuilder:printcolumn:name="Revision",type=string,JSONPath=`.status.revision`
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.message`,priority=1
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type WorkloadRollout struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// Spec is what it deploys. It cannot be changed.
	// +required
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="a rollout cannot be changed; edit its WorkloadApp, or create a RolloutDecision"
	Spec WorkloadRolloutSpec `json:"spec"`

	// Status reports on its way through the stages.
	// +optional
	Status WorkloadRolloutStatus `json:"status,omitzero"`
}

// WorkloadRolloutList is a list of WorkloadRollouts.
//
// +kubebuilder:object:root=true
type WorkloadRolloutList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []WorkloadRollout `json:"items"`
}
