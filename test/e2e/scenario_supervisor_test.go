package e2e

import (
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/manifest"
	"github.com/argofleet/argofleet/test/rig"
)

func TestScenarioSupervisorTenant(t *testing.T) {
	t.Parallel()
	home := shared.Management.In(t, "demo1").Create()
	tenant, user := home.As("edit")
	newExample(t, "supervisor", shared.Management).kubectl("instance.yaml", "apply", "--as="+user)
	tenant.Await(rig.InstanceKind, "demo1-argocd", v1alpha1.ConditionInstalled, v1alpha1.ReasonSucceeded)
	tenant.AwaitField(rig.InstanceKind, "demo1-argocd", `"https://argocd.demo1.example.com"`, "status", "url")
	rig.Equal(t, "the Service's type", tenant.Field(manifest.Service, "argocd-server", "spec", "type"), `"LoadBalancer"`)
	rig.Equal(t, "the node selector", rig.JSON(rig.Find[appsv1.Deployment](tenant, "argocd-server").Spec.Template.Spec.NodeSelector), `{"kubernetes.io/os":"CRX"}`)

	argoCD := startArgoCD(t, home)
	login(t, argoCD, tenant.Secret("demo1-argocd-cluster", "admin.password"))
	tenant.Patch(manifest.Secret, "demo1-argocd-cluster", "stringData: {admin.password: a new password}")
	login(t, argoCD, "a new password")

	home.Apply(fmt.Sprintf(`{apiVersion: v1, kind: Secret, type: cluster.x-k8s.io/secret, metadata: {name: guest-kubeconfig}, stringData: {value: %q}}`,
		shared.Target.Provision(t, "vks").Kubeconfig))
	rig.Becomes(t, "ManagedCluster guest existing", true, func() bool { return tenant.Exists(rig.ClusterKind, "guest") })
	tenant.AwaitReady(rig.ClusterKind, "guest")
}
