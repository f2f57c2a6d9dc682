package v1alpha1

// Finalizer is the operator's finalizer. It is only ever put on the three argofleet kinds.
const Finalizer = "argofleet.io/finalizer"

// What the plugin writes when it hands an ApplicationSet's Applications over.
const (
	// FinalizerHandover keeps a deleted ApplicationSet until no Application names it as its owner.
	FinalizerHandover = "argofleet.io/handover"
	// AnnotationImportedFrom names the ApplicationSet that a WorkloadApp has taken the place of.
	AnnotationImportedFrom = "argofleet.io/imported-from"
)

// Labels that say which resource an object belongs to. They hold names, never
// UIDs, so that ownership survives a restore from backup.
const (
	LabelInstance          = "argofleet.io/instance"
	LabelInstanceNamespace = "argofleet.io/instance-namespace"
	LabelCluster           = "argofleet.io/cluster"
	LabelClusterNamespace  = "argofleet.io/cluster-namespace"
	LabelWorkload          = "argofleet.io/workload"
	LabelWorkloadNamespace = "argofleet.io/workload-namespace"

	// LabelApp is the entry of a WorkloadApp's spec.apps that an Application was made from.
	LabelApp = "argofleet.io/app"
	// LabelRollout is the number of the rollout that last changed an Application.
	LabelRollout = "argofleet.io/rollout"
	// LabelResolvesFor and LabelResolvesForNamespace name the WorkloadApp for which an Application only looks up a ref.
	LabelResolvesFor          = "argofleet.io/resolves-for"
	LabelResolvesForNamespace = "argofleet.io/resolves-for-namespace"
	// LabelPartOf names the WorkloadApp whose large rollouts a ControllerRevision holds a part of.
	LabelPartOf = "argofleet.io/rollouts-of"

	// LabelKeptFor names the ArgoCDInstance for which a ControllerRevision holds a part of a file.
	LabelKeptFor = "argofleet.io/kept-for"
	// LabelKeptFile is a digest of that file's name.
	LabelKeptFile = "argofleet.io/kept-file"

	// LabelDiscoveredBy and LabelDiscoveredByNamespace name the instance whose rule wrote a ManagedCluster.
	LabelDiscoveredBy          = "argofleet.io/discovered-by"
	LabelDiscoveredByNamespace = "argofleet.io/discovered-by-namespace"

	// LabelHome and LabelHomeNamespace name the instance whose remote home an account, or its token's Secret, is for.
	LabelHome          = "argofleet.io/home"
	LabelHomeNamespace = "argofleet.io/home-namespace"

	// LabelOutput marks a Secret that is written for a resource's author, and says what it holds.
	LabelOutput = "argofleet.io/output"

	// LabelNeedsTrust marks a Role or RoleBinding that was patched, or came from a chart.
	// It goes when trust is withdrawn.
	LabelNeedsTrust = "argofleet.io/needs-trust"

	// LabelRegistration marks the account on a managed cluster. It tells apart
	// same-named ManagedClusters of different management clusters.
	LabelRegistration = "argofleet.io/registration"
)

// Annotations that people set.
const (
	// AnnotationRotate rotates a ManagedCluster's token each time that it gets a new value.
	AnnotationRotate = "argofleet.io/rotate"
	// AnnotationReplace lets a ManagedCluster, or a remote home, move to the live cluster whose UID it equals.
	AnnotationReplace = "argofleet.io/replace"
	// AnnotationHold, on an Application, a ManagedCluster or a WorkloadApp, turns
	// auto-sync off and keeps hand edits. Any value but "false" holds. HoldsOf reads it.
	AnnotationHold = "argofleet.io/hold"
	// AnnotationPromote lets a WorkloadApp's newest rollout skip its gates, once, when it equals the generation.
	AnnotationPromote = "argofleet.io/promote"
	// AnnotationRefresh has a WorkloadApp's refs looked up at once, each time that it gets a new value.
	AnnotationRefresh = "argofleet.io/refresh"
	// AnnotationApproveRemoval approves the deletion whose status.pendingRemoval.id it equals.
	AnnotationApproveRemoval = "argofleet.io/approve-removal"
	// AnnotationApproveAdoption accepts entries of status.pendingAdoptions, each as ID=CLUSTER,CLUSTER,
	// with spaces between.
	AnnotationApproveAdoption = "argofleet.io/approve-adoption"
)

// Annotations in which the operator keeps its state.
const (
	// AnnotationInstanceHash, AnnotationClusterHash and AnnotationWorkloadHash
	// hold a digest of what that kind's controller last applied to the object.
	// The values of a Secret are not part of it.
	AnnotationInstanceHash = "argofleet.io/instance-hash"
	AnnotationClusterHash  = "argofleet.io/cluster-hash"
	AnnotationWorkloadHash = "argofleet.io/workload-hash"
	// AnnotationDiscoveryHash is the same, for a discovered ManagedCluster.
	AnnotationDiscoveryHash = "argofleet.io/discovery-hash"
	// AnnotationHomeHash is the same, for the operator's account in a remote home.
	AnnotationHomeHash = "argofleet.io/home-hash"

	// AnnotationArgoCDVersion, on argocd-cm and on Argo CD's CRDs, is the release that was installed.
	AnnotationArgoCDVersion = "argofleet.io/argocd-version"
	// AnnotationInstalled, on an ArgoCDInstance with a remote home, is "true" from the first write there,
	// and "false" once its deletion has removed Argo CD.
	AnnotationInstalled = "argofleet.io/installed"
	// AnnotationExternal marks an object that a chart's values leave to someone else. The operator never deletes it.
	AnnotationExternal = "argofleet.io/external"
	// AnnotationChart, on argocd-cm, is the version of the chart that was installed, if one was.
	AnnotationChart = "argofleet.io/chart"
	// AnnotationHomeID, on argocd-cm in a remote home, tells apart same-named instances of different clusters.
	AnnotationHomeID = "argofleet.io/home-id"
	// AnnotationImages, on argocd-cm, holds as JSON where the operator's package has Argo CD's images,
	// for previews to go by.
	AnnotationImages = "argofleet.io/images"
	// AnnotationOpenShift, on argocd-cm, is "true" when the pods were shaped for OpenShift.
	AnnotationOpenShift = "argofleet.io/openshift"
	// AnnotationRoute, on argocd-cm, is the host that spec.server.route asked for, or "(generated)".
	AnnotationRoute = "argofleet.io/route"
	// AnnotationScope, on argocd-cm, is the scope that was installed.
	AnnotationScope = "argofleet.io/scope"
	// AnnotationAdopted, on argocd-cm and argocd-secret, records as JSON what an adopted Argo CD keeps of its own.
	AnnotationAdopted = "argofleet.io/adopted"
	// AnnotationKnownHosts, on argocd-ssh-known-hosts-cm, holds a digest of each line that is the operator's.
	AnnotationKnownHosts = "argofleet.io/known-hosts"
	// AnnotationConfigHash, on a pod template, is a digest of the settings that it reads at start-up.
	AnnotationConfigHash = "argofleet.io/config-hash"

	// AnnotationClusterProfile, on a discovered ManagedCluster, names the ClusterProfile that it is for.
	AnnotationClusterProfile = "argofleet.io/cluster-profile"
	// AnnotationInheritedLabels, on one, holds as JSON the labels that it took from Cluster API's Cluster.
	AnnotationInheritedLabels = "argofleet.io/inherited-labels"

	// AnnotationServer, on a cluster Secret, repeats its address for readers of metadata.
	AnnotationServer = "argofleet.io/server"
	// AnnotationDisplayName does the same for its name.
	AnnotationDisplayName = "argofleet.io/display-name"
	// AnnotationRegistration, on a cluster Secret, holds as JSON the state of its account and token.
	AnnotationRegistration = "argofleet.io/registration"
	// AnnotationClusterUID, on a cluster Secret, is the UID of that cluster's kube-system namespace.
	// On an Application, it is that of the cluster that the app was installed on.
	AnnotationClusterUID = "argofleet.io/cluster-uid"
	// AnnotationToken, on a kubeconfig Secret, says which of the account's tokens it holds.
	AnnotationToken = "argofleet.io/token"
	// AnnotationLogin, on an ECR repository's Secret, says when its login is renewed, and for which role it is.
	AnnotationLogin = "argofleet.io/login"

	// AnnotationSpecHash, on an Application, is a digest of the spec that the operator wrote. It shows a hand edit.
	AnnotationSpecHash = "argofleet.io/spec-hash"
	// AnnotationLabels and AnnotationAnnotations, on an Application, list the keys of those that its app gave it.
	AnnotationLabels      = "argofleet.io/labels"
	AnnotationAnnotations = "argofleet.io/annotations"
	// AnnotationKept, on an adopted Application, repeats as JSON what it keeps of its own,
	// in case the rollouts are lost.
	AnnotationKept = "argofleet.io/kept"
	// AnnotationChangedAt, on an Application, is when a rollout last changed it. Its timeout runs from then.
	AnnotationChangedAt = "argofleet.io/changed-at"
	// AnnotationUnproven, on an Application that is not ready, says since when, and whether it has failed since.
	// One that is merely on its way after a change has none.
	AnnotationUnproven = "argofleet.io/unproven"
	// AnnotationReminded, on an Application, is the time of the last request that Argo CD had to be reminded of.
	AnnotationReminded = "argofleet.io/reminded"
	// AnnotationNeedsSync, on an Application, says that a sync has failed, and that no whole one has succeeded since.
	AnnotationNeedsSync = "argofleet.io/needs-sync"
	// AnnotationBeforeHold, on an Application, is when the last sync before its hold ended. That one was no rollback.
	AnnotationBeforeHold = "argofleet.io/synced-before-hold"
	// AnnotationLookUp, on a resolver, says what it was last refreshed for, and when.
	AnnotationLookUp = "argofleet.io/look-up"
	// AnnotationProgress, on a WorkloadRollout, holds as JSON how far it has got. A restore drops status, but not this.
	AnnotationProgress = "argofleet.io/progress"
	// AnnotationRollouts, on a WorkloadApp, lists the numbers of the rollouts in use, so that a lost one is missed.
	AnnotationRollouts = "argofleet.io/rollouts"
	// AnnotationRefused, on a RolloutDecision, keeps why it was not accepted, so that it cannot act later.
	AnnotationRefused = "argofleet.io/refused"
	// AnnotationDependsOn and AnnotationDeletionPolicy, on an Application, keep what
	// its removal needs once its app has left the spec.
	AnnotationDependsOn      = "argofleet.io/depends-on"
	AnnotationDeletionPolicy = "argofleet.io/deletion-policy"
)
