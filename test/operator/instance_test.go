package operator

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/test/rig"
)

func version(written string) string {
	return rig.Resource(rig.InstanceKind.Kind, "name: main", "version: "+written)
}

func serverImage(home *rig.Namespace) string {
	return rig.Find[appsv1.Deployment](home, "argocd-server").Spec.Template.Spec.Containers[0].Image
}

// respecify gives the instance main another spec, and waits until that is installed.
func respecify(home *rig.Namespace, fields ...string) {
	home.Apply(rig.Instance(fields...))
	home.AwaitInstalled()
}

// instanceStep is a test that shares its instance with others.
type instanceStep struct {
	name string
	run  func(*testing.T, *rig.Namespace)
}

// onOneInstance installs an instance, and runs the steps on it in turn until one fails.
func onOneInstance(t *testing.T, steps []instanceStep) {
	home := installed(t)
	for _, step := range steps {
		if !t.Run(step.name, func(t *testing.T) { step.run(t, home.Cluster.In(t, home.Name)) }) {
			return
		}
	}
}

func TestEachEmbeddedReleaseInstallsAndSettles(t *testing.T) {
	for written, exact := range map[string]string{"v2.14.21": "v2.14.21", "v3.2": "v3.2.11"} {
		t.Run(written, func(t *testing.T) {
			t.Parallel()
			home := shared.Namespace(t)
			home.Apply(version(written))
			home.AwaitInstalled()
			home.AwaitNotReady(rig.InstanceKind, "main", v1alpha1.ReasonPodsNotReady)

			rig.Equal(t, "the image", serverImage(home), "quay.io/argoproj/argocd:"+exact)
			rig.Equal(t, "status.version", rig.Find[v1alpha1.ArgoCDInstance](home, "main").Status.Version, exact)
			rig.Equal(t, "tracking", home.Setting("argocd-cm", "application.resourceTrackingMethod"), "annotation")
			rig.Equal(t, "Dex existing", home.Exists(manifest.Deployment, "argocd-dex-server"), false)
			home.AwaitEvent("main", v1alpha1.EventChanged, "created")
			checkSecretsCameBeforeAnyWorkload(t, home)
			checkEachObjectWasWrittenOnce(t, home)

			stillSilent := home.Settle()
			home.Patch(rig.InstanceKind, "main", "metadata: {labels: {poke: once}}")
			stillSilent()
		})
	}
}

func checkEachObjectWasWrittenOnce(t *testing.T, home *rig.Namespace) {
	t.Helper()
	written := map[string]bool{}
	for _, write := range shared.Management.Writes(t, home.Name) {
		if object := write.Resource + "/" + write.Name; !write.DryRun && write.Verb == "patch" && write.Group != v1alpha1.GroupVersion.Group {
			rig.Equal(t, "a second write of "+object, written[object], false)
			written[object] = true
		}
	}
	rig.Equal(t, "over 40 objects being written", len(written) > 40, true)
}

func checkSecretsCameBeforeAnyWorkload(t *testing.T, home *rig.Namespace) {
	t.Helper()
	workloads := 0
	for _, write := range shared.Management.Writes(t, home.Name) {
		if write.DryRun {
			continue
		}
		if write.Group == "apps" {
			workloads++
		} else if write.Resource == "secrets" && workloads > 0 {
			t.Errorf("after a workload: %s", write)
		}
	}
	rig.Equal(t, "writes of workloads", workloads, 6)
}

func TestAnInstalledInstanceIsKeptAsDescribed(t *testing.T) {
	t.Parallel()
	onOneInstance(t, []instanceStep{
		{"a variable set by hand is restored", aVariableSetByHandIsRestored},
		{"drift is undone, and hand-added keys survive", driftIsUndoneAndHandAddedKeysSurvive},
		{"what does nothing is applied and named", whatDoesNothingIsAppliedAndNamed},
		{"it is not repaired while suspended", aSuspendedInstanceIsNotRepaired},
		{"its namespace holds no other", aNamespaceHoldsOneInstance},
	})
}

func driftIsUndoneAndHandAddedKeysSurvive(t *testing.T, home *rig.Namespace) {
	respecify(home, "config: {ui.bannercontent: ours, exec.enabled: 'true'}", "server: {service: {type: NodePort, annotations: {a: b}}}")
	image := serverImage(home)
	home.Patch(manifest.ConfigMap, "argocd-cm", "data: {ui.bannercontent: edited, exec.enabled: null, ui.bannerurl: by-hand}")
	home.Patch(manifest.Deployment, "argocd-server", "spec: {template: {spec: {containers: [{name: argocd-server, image: other}]}}}")
	home.Patch(manifest.Role, "argocd-server", "metadata: {labels: null}\nrules: []")
	home.Delete(manifest.Service, "argocd-server")

	home.AwaitField(manifest.ConfigMap, "argocd-cm", `"ours"`, "data", "ui.bannercontent")
	home.AwaitField(manifest.ConfigMap, "argocd-cm", `"true"`, "data", "exec.enabled")
	home.AwaitField(manifest.Service, "argocd-server", `"NodePort"`, "spec", "type")
	home.AwaitField(manifest.Role, "argocd-server", `"main"`, "metadata", "labels", v1alpha1.LabelInstance)
	rig.Becomes(t, "the image", image, func() string { return serverImage(home) })

	home.Apply(rig.Instance())
	home.AwaitInstalled()
	rig.Equal(t, "a key removed from the spec", home.Setting("argocd-cm", "ui.bannercontent"), "")
	rig.Equal(t, "a hand-added key", home.Setting("argocd-cm", "ui.bannerurl"), "by-hand")
	rig.Equal(t, "the Service's type", home.Field(manifest.Service, "argocd-server", "spec", "type"), `"ClusterIP"`)
	rig.Equal(t, "its annotation", home.Field(manifest.Service, "argocd-server", "metadata", "annotations", "a"), "null")
}

func aVariableSetByHandIsRestored(t *testing.T, home *rig.Namespace) {
	variables := func() string {
		env := rig.Find[appsv1.Deployment](home, "argocd-server").Spec.Template.Spec.Containers[0].Env
		return rig.JSON(slices.SortedFunc(slices.Values(env), func(a, b corev1.EnvVar) int { return strings.Compare(a.Name, b.Name) }))
	}
	before := variables()
	_, err := shared.Management.Kubectl(t.Context(), "", "-n", home.Name, "set", "env", "deployment/argocd-server", "ARGOCD_SERVER_LOG_LEVEL=debug")
	rig.Must(t, err)
	rig.Becomes(t, "the variables being as before", true, func() bool { return variables() == before })
	home.AwaitSilence()
}

func TestClusterScopeNeedsATrustedNamespace(t *testing.T) {
	t.Parallel()
	home, cluster := shared.Namespace(t), shared.Management.In(t, "")
	// As if the namespace had once been trusted.
	cluster.Apply(fmt.Sprintf("{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: %s, labels: %s}}",
		home.Name, rig.JSON(instanceLabels(home))))
	home.Apply(rig.Instance("scope: Cluster"))
	home.AwaitNotReady(rig.InstanceKind, "main", v1alpha1.ReasonNotPermitted, "scope: Cluster", "--trusted-namespaces")
	rig.Equal(t, "ClusterRoles", len(cluster.List(manifest.ClusterRole, instanceLabels(home))), 0)
	rig.Equal(t, "Deployments", len(home.List(manifest.Deployment, nil)), 0)
}

func TestChangingScopePrunesWhatTheOtherNeeded(t *testing.T) {
	t.Parallel()
	home, cluster := shared.TrustedNamespace(t), shared.Management.In(t, "")
	home.Apply(rig.InCluster())
	for _, want := range []struct {
		scope, namespaces string
		bindings          int
	}{{"Namespace", home.Name, 0}, {"Cluster", "", 3}, {"Namespace", home.Name, 0}} {
		home.Apply(rig.Instance("scope: " + want.scope))
		home.AwaitInstalled()
		home.AwaitReady(rig.ClusterKind, "local")
		rig.Becomes(t, "the in-cluster Secret", "in-cluster "+want.namespaces, func() string {
			return home.Secret(argocd.InClusterSecretName, "name") + " " + home.Secret(argocd.InClusterSecretName, "namespaces")
		})
		rig.Equal(t, "ClusterRoleBindings", len(cluster.List(manifest.ClusterRoleBinding, instanceLabels(home))), want.bindings)
		rig.Equal(t, "the binding to edit existing", home.Exists(manifest.RoleBinding, "argocd-edit"), want.bindings == 0)
	}
	home.Patch(rig.ClusterKind, "local", "spec: {displayName: hub}")
	name := func() string { return home.Secret(argocd.InClusterSecretName, "name") }
	rig.Becomes(t, "its name", "hub", name)
	home.AwaitSilence()
	rig.Equal(t, "its name once the instance has seen it", name(), "hub")

	home.Delete(rig.ClusterKind, "local")
	home.AwaitGone(rig.ClusterKind, "local")
	rig.Equal(t, "the instance's share of the in-cluster Secret", home.Secret(argocd.InClusterSecretName, "namespaces"), home.Name)
	rig.Becomes(t, "its name", argocd.InClusterName, name)
}

func aNamespaceHoldsOneInstance(_ *testing.T, home *rig.Namespace) {
	home.Apply(rig.Resource(rig.InstanceKind.Kind, "name: another", "version: v3.2"))
	home.AwaitNotReady(rig.InstanceKind, "another", v1alpha1.ReasonConflict, "ArgoCDInstance main already has namespace")

	home.Delete(rig.InstanceKind, "main")
	home.Await(rig.InstanceKind, "another", v1alpha1.ConditionInstalled, v1alpha1.ReasonSucceeded)
}

func TestSomeoneElsesArgoCDIsLeftAlone(t *testing.T) {
	t.Parallel()
	home := shared.Namespace(t)
	home.Apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm}, data: {url: theirs}}", rig.Instance())
	home.AwaitNotReady(rig.InstanceKind, "main", v1alpha1.ReasonConflict, "ConfigMap argocd-cm already exists")
	rig.Equal(t, "their settings", home.Field(manifest.ConfigMap, "argocd-cm", "data"), `{"url":"theirs"}`)
	rig.Equal(t, "Secrets written", len(home.List(manifest.Secret, nil)), 0)

	home.Delete(manifest.ConfigMap, "argocd-cm")
	home.AwaitInstalled()
}

func aSuspendedInstanceIsNotRepaired(t *testing.T, home *rig.Namespace) {
	home.Apply(rig.Instance("suspend: true"))
	home.AwaitNotReady(rig.InstanceKind, "main", v1alpha1.ReasonSuspended)
	stillSilent := home.Settle()
	home.Delete(manifest.Service, "argocd-server")
	stillSilent()

	home.Apply(rig.Instance())
	home.AwaitInstalled()
	rig.Equal(t, "the Service existing", home.Exists(manifest.Service, "argocd-server"), true)
}

func whatDoesNothingIsAppliedAndNamed(_ *testing.T, home *rig.Namespace) {
	respecify(home, "params: {server.insecur: 'true'}", "rbac: {policy: 'g, ops, role: admin'}")
	home.Await(rig.InstanceKind, "main", v1alpha1.ConditionEffective, v1alpha1.EventNoEffect, `"server.insecur"`, "spec.rbac.policy: line 1")
	home.AwaitEvent("main", v1alpha1.EventNoEffect, `"server.insecur"`)
	stillSilent := home.Settle()
	home.Patch(rig.InstanceKind, "main", "metadata: {labels: {poke: once}}")
	stillSilent()
}
