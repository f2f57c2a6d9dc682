package v1alpha1

// Finalizer is the operator's finalizer. It is only ever put on the three argofleet kinds.
const Finalizer = "argofleet.io/finalizer"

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

	// LabelRegistration marks the account on a managed cluster. It tells apart
	// same-named ManagedClusters of different management clusters.
	LabelRegistration = "argofleet.io/registration"
)

// Annotations in which the operator keeps its state.
const (
	// AnnotationInstanceHash, AnnotationClusterHash and AnnotationWorkloadHash
	// hold a digest of what that kind's controller last applied to the object.
	// The values of a Secret are not part of it.
	AnnotationInstanceHash = "argofleet.io/instance-hash"
	AnnotationClusterHash  = "argofleet.io/cluster-hash"
	AnnotationWorkloadHash = "argofleet.io/workload-hash"

	// AnnotationArgoCDVersion, on argocd-cm and on Argo CD's CRDs, is the release that was installed.
	AnnotationArgoCDVersion = "argofleet.io/argocd-version"
	// AnnotationScope, on argocd-cm, is the scope that was installed.
	AnnotationScope = "argofleet.io/scope"
	// AnnotationAdopted, on argocd-cm and argocd-secret, records as JSON what an adopted Argo CD keeps of its own.
	AnnotationAdopted = "argofleet.io/adopted"
	// AnnotationKnownHosts, on argocd-ssh-known-hosts-cm, holds a digest of each line that is the operator's.
	AnnotationKnownHosts = "argofleet.io/known-hosts"
	// AnnotationConfigHash, on a pod template, is a digest of the settings that it reads at start-up.
	AnnotationConfigHash = "argofleet.io/config-hash"

	// AnnotationServer, on a cluster Secret, repeats its address for readers of metadata.
	AnnotationServer = "argofleet.io/server"
	// AnnotationRegistration, on a cluster Secret, is the value of LabelRegistration on its account.
	AnnotationRegistration = "argofleet.io/registration"
	// AnnotationServiceAccount, on a cluster Secret, is the account in kube-system that its token belongs to.
	AnnotationServiceAccount = "argofleet.io/service-account"
	// AnnotationClusterUID, on a cluster Secret, is the UID of that cluster's kube-system namespace.
	AnnotationClusterUID = "argofleet.io/cluster-uid"
	// AnnotationIssuedAt, on a cluster Secret, is when its token was made, in RFC 3339.
	AnnotationIssuedAt = "argofleet.io/issued-at"
)
