package e2e

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/test/awsfake"
	"github.com/argofleet/argofleet/test/azurefake"
	"github.com/argofleet/argofleet/test/gcpfake"
	"github.com/argofleet/argofleet/test/rig"
)

// One API server stands for the three clusters, with an address and a namespace for each.
func TestScenarioThreeClouds(t *testing.T) {
	t.Parallel()
	home := shared.TrustedNamespace(t)
	d := newDelivery(t, &shared, home.Name, "shop")
	d.Cleanup(d.logRollouts)
	e := newExample(t, "three-clouds", shared.Management, "https://git.example.com/shop.git", shared.Git.URL(d.repository),
		"namespace: argocd", "namespace: "+home.Name, "namespace: shop", "namespace: "+d.repository+"-${cluster.name}",
		"00000000-0000-0000-0000-000000000000", azurefake.Subscription)
	servers := createInThreeClouds(t, home)
	e.kubectl("clusters.yaml", "apply")
	home.AwaitInstalled()
	startArgoCD(t, home)

	histories := map[string]*rig.History{}
	for name, server := range servers {
		home.AwaitReady(rig.ClusterKind, name)
		rig.Equal(t, name+"'s address", d.registered(name).Server, server)
		rig.Equal(t, name+"'s token being a ServiceAccount's", strings.HasPrefix(d.registered(name).Config.BearerToken, "eyJ"), true)
		histories[name] = d.on(name).WatchHistory(&corev1.ConfigMapList{}, "web")
	}
	ran := func(canary, prod string) {
		for name, want := range map[string]string{"gke": canary, "eks": prod, "aks": prod} {
			histories[name].Await(d, name, want)
		}
	}
	files := e.repository()
	d.commit(files)
	e.kubectl("shop.yaml", "apply")
	d.mustDecide(v1alpha1.ActionApprove, d.awaitRollout(1, v1alpha1.RolloutWaiting), "prod")
	d.awaitReady()
	ran("1", "1")

	// The next change travels with a token that the operator has replaced.
	old := d.registered("aks").Config.BearerToken
	home.Patch(rig.ClusterKind, "aks", "metadata: {annotations: {argofleet.io/rotate: now}}")
	rig.Becomes(t, "the token being the old one", false, func() bool { return d.registered("aks").Config.BearerToken == old })
	d.commit(map[string]string{"web/web.yaml": strings.Replace(files["web/web.yaml"], `version: "1"`, `version: "2"`, 1)})
	d.await(v1alpha1.ReasonWaitingForApproval)
	ran("1 2", "1")
	d.mustRun("status")
	d.mustRun("rollout", "approve", "shop", "--stage", "prod")
	d.awaitRollout(2, v1alpha1.RolloutComplete)
	ran("1 2", "1 2")
}

// createInThreeClouds does what Terraform would, and returns each cluster's address.
func createInThreeClouds(t *testing.T, home *rig.Namespace) map[string]string {
	const principal, password = "dddddddd-0000-0000-0000-000000000000", "hunter2"
	target := shared.Target
	gke, aks := target.Provision(t, home.Name).Server, target.Provision(t, home.Name).Server
	shared.AWS.SetCluster(awsfake.Cluster{Name: rig.EKSName, Endpoint: target.Server, CA: target.CA})
	shared.Google.SetCluster(gcpfake.Cluster{
		Name: rig.GKEName, Public: strings.TrimPrefix(gke, "https://"), CA: target.CA, Admins: []string{gcpfake.Operator},
	})
	shared.Azure.SetCluster(azurefake.Cluster{
		Name: rig.AKSName, Endpoint: aks, CA: target.CA, Users: []string{principal}, Admins: []string{principal},
	})
	shared.Azure.SetApplication(principal, azurefake.Application{Secret: password})
	home.Apply(rig.Secret("azure", "sp.json", fmt.Sprintf(`{"appId": %q, "password": %q, "tenant": %q}`, principal, password, azurefake.Tenant)))
	return map[string]string{"eks": target.Server, "gke": gke, "aks": aks}
}

// registered returns a cluster as Argo CD knows it.
func (d *delivery) registered(name string) argocd.Cluster {
	cluster, _ := argocd.ReadCluster(rig.Find[corev1.Secret](d.home, rig.Find[v1alpha1.ManagedCluster](d.home, name).Status.SecretName))
	return cluster
}
