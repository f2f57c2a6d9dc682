package e2e

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/manifest"
	"github.com/argofleet/argofleet/test/awsfake"
	"github.com/argofleet/argofleet/test/rig"
)

// crossplane is a management cluster in which nothing about the new cluster is written by hand.
type crossplane struct {
	*rig.Rig
	home, eks *rig.Namespace
	commits   int
}

func TestAConnectionSecretAloneRegistersAClusterThatStaysRegistered(t *testing.T) {
	t.Parallel()
	c := &crossplane{Rig: rig.New(t, rig.Options{})}
	c.AWS.SetCluster(awsfake.Cluster{Name: rig.EKSName, Endpoint: c.Target.Server, CA: c.Target.CA})
	c.home, c.eks = c.Management.In(t, "argocd").Create(), c.Management.In(t, "eks").Create()
	c.home.Apply(rig.Instance("tenants: [{namespace: eks, registerClusters: true}]",
		`discovery: [{namespace: eks, secretType: connection.crossplane.io/v1alpha1, namePattern: "crossplane-(.*)-cluster-connection"}]`))
	c.home.AwaitInstalled()
	startArgoCD(t, c.home)

	source := c.AWS.Token(rig.EKSName, awsfake.OperatorARN)
	c.eks.Apply(fmt.Sprintf(`{apiVersion: v1, kind: Secret, type: connection.crossplane.io/v1alpha1, metadata: {name: crossplane-prod-cluster-connection},
  stringData: {apiserver-endpoint: %q, cluster-ca: %q, value: %q}}`, c.Target.Server, c.Target.CA, c.Target.Kubeconfig(source)))
	rig.Becomes(t, "ManagedCluster prod existing", true, func() bool { return c.eks.Exists(rig.ClusterKind, "prod") })
	c.eks.AwaitReady(rig.ClusterKind, "prod")
	c.awaitSync(t)

	c.AWS.ExpireToken(source)
	c.Target.AwaitTry(t, source, "web", rig.Unauthorized)
	old := c.token()
	c.eks.Patch(rig.ClusterKind, "prod", "metadata: {annotations: {argofleet.io/rotate: now}}")
	rig.Becomes(t, "the token being the old one", false, func() bool { return c.token() == old })
	c.awaitSync(t)
	c.Target.AwaitTry(t, old, "web", rig.Unauthorized)
	c.eks.Await(rig.ClusterKind, "prod", v1alpha1.ConditionSourceValid, v1alpha1.ReasonCredentialRefused, "401")
	c.eks.AwaitReady(rig.ClusterKind, "prod")

	rig.Must(t, c.Operator.Stop())
	c.awaitSync(t)
}

func (c *crossplane) token() string {
	cluster, _ := argocd.ReadCluster(rig.Find[corev1.Secret](c.home, rig.Find[v1alpha1.ManagedCluster](c.eks, "prod").Status.SecretName))
	return cluster.Config.BearerToken
}

// awaitSync commits something new, and waits until Argo CD has put it on the cluster that it knows as prod.
func (c *crossplane) awaitSync(t *testing.T) {
	t.Helper()
	c.commits++
	revision, err := c.Git.Commit(t.Context(), "apps", map[string]string{
		"web/count.yaml": fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: count}\ndata: {commits: '%d'}", c.commits),
	})
	rig.Must(t, err)
	c.home.Apply(fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: web}, spec: {project: default,
  source: {repoURL: %q, path: web, targetRevision: %q}, destination: {name: prod, namespace: default}, syncPolicy: {automated: {}}}}`, c.Git.URL("apps"), revision))
	c.Target.In(t, "default").AwaitField(manifest.ConfigMap, "count", fmt.Sprintf(`"%d"`, c.commits), "data", "commits")
}
