package e2e

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/test/rig"
)

// sized returns values that take the size from a var. The clusters are shared, so it is named after the test.
func (d *delivery) sized() string { return `size: "${cluster.vars.` + d.name + `}"` }

// resize returns once the operator has seen the var.
func (d *delivery) resize(size string, clusters ...string) {
	d.Helper()
	for _, cluster := range clusters {
		d.home.Patch(rig.ClusterKind, cluster, fmt.Sprintf("spec: {vars: {%s: %s}}", d.name, size))
	}
	for _, cluster := range clusters {
		d.home.AwaitReady(rig.ClusterKind, cluster)
	}
}

func (d *delivery) relabel(value string, clusters ...string) {
	d.Helper()
	for _, cluster := range clusters {
		d.home.Patch(rig.ClusterKind, cluster, fmt.Sprintf("metadata: {labels: {%s: %q}}", d.name, value))
	}
}

func aNewOrRebuiltClusterGetsWhatItsNeighboursHave(d *delivery) {
	base, top := d.staged(), d.sibling("top")
	top.Cleanup(top.logRollouts)
	d.relabel("member", "canary", "prod")
	d.commit(d.chartFiles("top", "1"))
	d.push("1")
	// Argo CD may write an error about the old address onto an Application that was made again under the same name.
	// That fails its first sync, so the joiner keeps the default retries.
	app := func(name string) string {
		return strings.TrimSuffix(d.chart(name, ""), "}") +
			", overrides: [{clusters: {names: [joiner]}, patch: {syncPolicy: null}}]}"
	}
	for workload, fields := range map[*delivery]string{
		d:   "apps: [" + app("web") + "], rollout: {" + stages("") + "}",
		top: "apps: [" + app("top") + "], dependsOn: [{name: " + d.name + "}]",
	} {
		d.home.Apply(rig.Resource(rig.WorkloadKind.Kind, "name: "+workload.name,
			"instanceRef: {name: main}, clusters: {selector: {matchLabels: {"+d.name+": member}}}, "+fields))
	}
	top.awaitReady()
	join := func(cluster *rig.Cluster) {
		d.Helper()
		there := cluster.In(d, d.on("joiner").Name)
		web := there.WatchHistory(&corev1.ConfigMapList{}, "web")
		dependent := there.WatchHistory(&corev1.ConfigMapList{}, "top")
		d.home.Apply(rig.Connection("joiner", cluster.Provision(d, d.repository).Kubeconfig),
			rig.Remote("joiner", d.name+": member"))
		dependent.Await(d, "the new cluster's dependent app", "1")
		web.Await(d, "the new cluster", "1")
	}

	d.push("bad")
	d.awaitStalled("is halted in stage canary")
	join(d.Target)

	d.soakFor("1h")
	d.push("3")
	d.await(v1alpha1.ReasonSoaking)
	// Another API server has another kube-system, as a rebuilt cluster does. Consent saves waiting for silence.
	d.home.Patch(rig.ClusterKind, "joiner", fmt.Sprintf("metadata: {annotations: {%s: %s}}", v1alpha1.AnnotationReplace,
		d.Management.In(d, "").Field(manifest.Namespace, "kube-system", "metadata", "uid")))
	join(d.Management)
	base.ran("1 bad 3", "1")
}
