package operator

import (
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/argocd/home"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/test/rig"
)

func TestAnInstanceOutlivesWhatNeedsItAndLeavesOnlyTheCRDs(t *testing.T) {
	t.Parallel()
	leaving, staying, cluster := shared.TrustedNamespace(t), shared.TrustedNamespace(t), shared.Management.In(t, "")
	leaving.Apply(rig.Instance("scope: Cluster", "server: {service: {type: LoadBalancer}}", "deletionTimeout: 1ms"), rig.InCluster())
	staying.Apply(rig.Instance("scope: Cluster"), rig.InCluster())
	leaving.AwaitInstalled()
	staying.AwaitInstalled()
	inTurn(t, leaving, deletionWaitsForReferrersThenForApplicationsWithFinalizersThenForTheLoadBalancer)

	for _, kind := range home.Kinds() {
		rig.Equal(t, kind.Kind+"s left", len(cluster.List(kind, instanceLabels(leaving))), 0)
	}
	rig.Equal(t, "the other instance's ClusterRoles", len(cluster.List(manifest.ClusterRole, instanceLabels(staying))), 3)
	rig.Equal(t, "the CRD's deletion time", cluster.Field(manifest.CRD, "applications.argoproj.io", "metadata", "deletionTimestamp"), "null")
	rig.Equal(t, "the CRD existing", cluster.Exists(manifest.CRD, "applications.argoproj.io"), true)

	inTurn(t, staying, deletingTheNamespaceFinishesAndLeavesNoClusterRole)
}

func deletionWaitsForReferrersThenForApplicationsWithFinalizersThenForTheLoadBalancer(t *testing.T, namespace *rig.Namespace) {
	namespace.Patch(manifest.Service, "argocd-server", "metadata: {finalizers: [service.kubernetes.io/load-balancer-cleanup]}")
	_, err := shared.Management.Kubectl(t.Context(), "", "-n", namespace.Name, "patch", "service/argocd-server", "--subresource=status",
		"--patch", `{"status":{"loadBalancer":{"ingress":[{"hostname":"lb.example.com"}]}}}`)
	rig.Must(t, err)
	namespace.AwaitField(rig.InstanceKind, "main", `"https://lb.example.com"`, "status", "url")

	namespace.Delete(rig.InstanceKind, "main")
	namespace.AwaitNotReady(rig.InstanceKind, "main", v1alpha1.ReasonDeleting, "ManagedCluster local")
	namespace.Delete(manifest.ConfigMap, "argocd-cm")
	namespace.AwaitSilence()
	rig.Equal(t, "the server existing", namespace.Exists(manifest.Deployment, "argocd-server"), true)

	namespace.Apply(`{apiVersion: argoproj.io/v1alpha1, kind: Application,
  metadata: {name: by-hand, finalizers: [resources-finalizer.argocd.argoproj.io]}, spec: {project: default, destination: {}}}`)
	namespace.Delete(rig.ClusterKind, "local")
	namespace.AwaitNotReady(rig.InstanceKind, "main", v1alpha1.ReasonDeleting, "by-hand")
	namespace.Delete(argocd.ApplicationKind, "by-hand")
	namespace.Patch(argocd.ApplicationKind, "by-hand", "status: {conditions: [{type: DeletionError, message: denied}]}")
	namespace.AwaitNotReady(rig.InstanceKind, "main", v1alpha1.ReasonDeleting, "by-hand cannot be deleted: denied")
	rig.Equal(t, "the controller existing", namespace.Exists(manifest.StatefulSet, "argocd-application-controller"), true)
	namespace.Patch(argocd.ApplicationKind, "by-hand", "metadata: {finalizers: null}")
	namespace.AwaitNotReady(rig.InstanceKind, "main", v1alpha1.ReasonDeleting, "load balancer of Service argocd-server")

	namespace.Patch(manifest.Service, "argocd-server", "metadata: {finalizers: null}")
	namespace.AwaitGone(rig.InstanceKind, "main")
}

func deletingTheNamespaceFinishesAndLeavesNoClusterRole(t *testing.T, doomed *rig.Namespace) {
	doomed.Apply(rig.Workload("names: [prod]", app("web")))
	register(t, doomed, "prod", "").Cut()
	awaitApplications(t, doomed, "web@prod")

	doomed.Terminate()
	cluster := shared.Management.In(t, "")
	cluster.AwaitGone(manifest.Namespace, doomed.Name)
	rig.Equal(t, "ClusterRoleBindings", len(cluster.List(manifest.ClusterRoleBinding, instanceLabels(doomed))), 0)
}

func TestAnOrphanedArgoCDKeepsRunningCanBeTakenBackAndHoldsNoNamespace(t *testing.T) {
	t.Parallel()
	namespace := installed(t, "deletionPolicy: Orphan")
	secrets := rig.JSON(namespace.List(manifest.Secret, nil))
	deleteAndAwait(namespace, rig.InstanceKind, "main")
	rig.Equal(t, "Deployments", len(namespace.List(manifest.Deployment, nil)), 5)

	namespace.Apply(rig.Instance("deletionPolicy: Orphan"))
	namespace.AwaitInstalled()
	rig.Equal(t, "the Secrets being as they were", rig.JSON(namespace.List(manifest.Secret, nil)) == secrets, true)

	// The worst order for a namespace's deletion: the instance is gone before the WorkloadApp cleans up.
	namespace.Patch(argocd.ApplicationKind, localApplication(t, namespace),
		"metadata: {finalizers: [post-delete-finalizer.argocd.argoproj.io]}")
	deleteAndAwait(namespace, rig.InstanceKind, "main")
	namespace.Terminate()
	shared.Management.In(t, "").AwaitGone(manifest.Namespace, namespace.Name)
}

// TestWhatTakesAnOperatorOfItsOwn shares one among the tests that stop it, or start it with other flags.
func TestWhatTakesAnOperatorOfItsOwn(t *testing.T) {
	t.Parallel()
	own := rig.New(t, rig.Options{Target: shared.Target, NoPods: true, StubApplicationSets: true, Args: []string{
		"--watch-namespaces=argocd, watched, team, argofleet-system", "--trusted-namespaces=argocd, argofleet-system",
	}})
	// The uninstall comes first, while there is nothing else for it to take away.
	uninstallingRemovesNothingAndReinstallingTakesItAllBack(t, own)
	onlyWatchedNamespacesAreServedAndWithdrawnTrustTakesRightsAway(t, own)
}

func uninstallingRemovesNothingAndReinstallingTakesItAllBack(t *testing.T, own *rig.Rig) {
	namespace := own.Management.In(t, "team").Create()
	resources := []string{
		rig.Instance(), rig.Connection("prod", own.Target.Provision(t, "provisioner").Kubeconfig),
		rig.Remote("prod", "", "deletionPolicy: Drain"), rig.Workload("selector: {}", app("web")+", deletionPolicy: Delete"),
	}
	namespace.Apply(resources...)
	namespace.AwaitInstalled()
	awaitApplications(t, namespace, "web@prod")
	// Other tests share the target.
	tokens := func() []unstructured.Unstructured {
		return own.Target.In(t, "kube-system").List(manifest.Secret, map[string]string{v1alpha1.LabelClusterNamespace: namespace.Name})
	}
	rig.Equal(t, "it having a token", len(tokens()) > 0, true)
	made := func() string {
		// The records go with their CRD, so an Application that is still on its way gets a note of its clock.
		applications := namespace.List(argocd.ApplicationKind, nil)
		for _, application := range applications {
			unstructured.RemoveNestedField(application.Object, "metadata", "annotations", v1alpha1.AnnotationUnproven)
			application.SetResourceVersion("")
			application.SetManagedFields(nil)
		}
		return rig.JSON([]any{
			applications, namespace.List(argocd.ProjectKind, nil), namespace.List(manifest.Secret, nil),
			namespace.List(manifest.Service, nil), tokens(),
		})
	}
	before := made()

	_, err := own.Management.Kubectl(t.Context(), "", "delete", "-k", "../../config/crd", "--timeout=2m")
	rig.Must(t, err)
	rig.Equal(t, "all being as before the uninstall", made() == before, true)

	rig.Must(t, own.Operator.Stop())
	rig.Must(t, own.Management.InstallOperator(t.Context()))
	namespace.Apply(resources...)
	rig.Must(t, own.Operator.Start(t.Context()))
	namespace.AwaitInstalled()
	namespace.AwaitReady(rig.ClusterKind, "prod")
	namespace.AwaitNotReady(rig.WorkloadKind, "platform", v1alpha1.ReasonProgressing, "waiting for Argo CD")
	rig.Equal(t, "all being as before, under resources with new UIDs", made() == before, true)
}
