package e2e

import (
	"fmt"
	"testing"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/test/rig"
)

func TestEachClusterGetsItsOwnRenderingAndNobodyRewritesIt(t *testing.T) {
	t.Parallel()
	home, tenant := shared.Namespace(t), shared.Namespace(t)
	_, err := shared.Git.Commit(t.Context(), home.Name, map[string]string{
		"chart/Chart.yaml": "{apiVersion: v2, name: greeting, version: 1.0.0}", "chart/templates/greeting.yaml": greetingChart, "chart/values.yaml": "dropped: kept",
	})
	rig.Must(t, err)
	home.Apply(rig.Instance("tenants: [{namespace: "+tenant.Name+", registerClusters: true}]", "projects: [{name: shared, spec: "+
		"{sourceRepos: ['*'], destinations: [{server: '*', namespace: '*'}], clusterResourceWhitelist: [{group: '*', kind: '*'}]}}]"))
	cluster := func(name, vars string) string {
		return rig.Resource(rig.ClusterKind.Kind, "name: "+name,
			fmt.Sprintf("instanceRef: {name: main, namespace: %s}, connection: {secretRef: {name: %s-connection}}, vars: {%s}", home.Name, name, vars))
	}
	for name, vars := range map[string]string{"eu": `audience: "yes: # all"`, "us": ""} {
		tenant.Apply(rig.Connection(name, shared.Target.Provision(t, tenant.Name).Kubeconfig), cluster(name, vars))
	}
	const dashboard = "{{ $labels.pod }} ${datasource}"
	workload := func(project, sync string) string {
		return rig.Resource(rig.WorkloadKind.Kind, "name: platform", fmt.Sprintf(`instanceRef: {name: main}, project: %q, clusters: {selector: {}, fromNamespaces: [%s]},
  apps: [{name: greeter, namespace: "%s-${cluster.name}", syncPolicy: {automated: {prune: false}, managedNamespaceMetadata: {labels: {a: b}}, retry: {limit: 0}},
    ignoreDifferences: [{kind: ConfigMap, jsonPointers: [/data/other], jqPathExpressions: []}],
    source: {repoURL: %q, path: chart, helm: {parameters: [], valuesObject: {greeting: %q, audience: "${cluster.vars.audience}", dropped: null}}},
    overrides: [{clusters: {names: [us]}, patch: {sync: %s, source: {helm: {valuesObject: {greeting: howdy}}}}}]}]`,
			project, tenant.Name, home.Name, shared.Git.URL(home.Name), dashboard, sync))
	}
	home.Apply(workload("", "Manual"))
	home.AwaitInstalled()
	startArgoCD(t, home)
	home.AwaitNotReady(rig.WorkloadKind, "platform", v1alpha1.ReasonInvalidSpec, "1 of 2", tenant.Name+"/us: ${cluster.vars.audience} is unknown")
	seen := func(name string) string {
		apps := shared.Target.In(t, home.Name+"-"+name)
		return apps.Setting("greeter", "greeting") + "|" + apps.Setting("greeter", "audience") + "|" + apps.Setting("greeter", "dropped")
	}
	rig.Equal(t, "eu's values", seen("eu"), dashboard+"|yes: # all|gone")

	tenant.Apply(cluster("us", "audience: folks"))
	home.AwaitNotReady(rig.WorkloadKind, "platform", v1alpha1.ReasonProgressing, "waiting for someone to sync it")
	rig.Equal(t, "us's values before a sync", seen("us"), "||")

	home.Apply(workload("shared", "Automatic"))
	home.AwaitReady(rig.WorkloadKind, "platform")
	rig.Equal(t, "us's values", seen("us"), "howdy|folks|gone")
	rig.Equal(t, "its own projects", len(home.List(argocd.ProjectKind, map[string]string{v1alpha1.LabelWorkload: "platform"})), 0)
	home.AwaitSilence()
}
