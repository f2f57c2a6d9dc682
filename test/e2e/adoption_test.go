package e2e

import (
	"encoding/base64"
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/cluster/remote"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/test/lab"
	"github.com/argofleet/argofleet/test/rig"
)

const applicationSets = "applicationsets.argoproj.io"

// ownSettings has one key that the operator knows nothing of, and others that it or upstream has a default for.
var ownSettings = map[string]string{
	"accounts.ci":                        "apiKey",
	"application.resourceTrackingMethod": "label",
	"resource.compareoptions":            "ignoreResourceStatusField: all\n",
	"resource.exclusions":                "- {apiGroups: [example.com], kinds: [Noise]}\n",
}

// adoption is an Argo CD that was installed and used before the operator came to it.
type adoption struct {
	*rig.Rig
	home, apps *rig.Namespace
	password   string
	admin, ci  caller
	// before is what adopting must not change.
	before map[string]string
}

func TestAdoptingAnArgoCDLosesNothingAndSyncsNothing(t *testing.T) {
	t.Parallel()
	a := &adoption{Rig: rig.New(t, rig.Options{NoPods: true, StubApplicationSets: true})}
	a.home, a.apps = a.Management.In(t, "argocd").Create(), a.Target.In(t, "apps").Create()
	for _, step := range []func(*testing.T){
		a.installByHand, a.useByHand, a.refusalsWriteNothing, a.adoptingKeepsEverything, a.theOperatorsAccountWorks,
		a.removingAdoptChangesNothing, a.narrowingWaitsForTheOldBindingsToGo,
	} {
		step(t)
	}
}

func (a *adoption) installByHand(t *testing.T) {
	_, err := a.Management.Kubectl(t.Context(), rig.UpstreamInstall(t, "\n  name: "+applicationSets+"\n"), "apply", "-n", a.home.Name, "-f", "-")
	rig.Must(t, err)
	_, err = a.Management.Kubectl(t.Context(), "", "wait", "--for=condition=Established", "crd", "--all")
	rig.Must(t, err)
	a.Management.In(t, "").Patch(manifest.CRD, applicationSets, "metadata: {labels: {app.kubernetes.io/managed-by: Helm}}")
	// In a pod, Redis's init container makes this.
	a.home.Apply(rig.Secret("argocd-redis", "auth", "madeByTheInitContainer"))
	a.home.Patch(manifest.ConfigMap, "argocd-cm", "data: "+rig.JSON(ownSettings))
	a.home.Patch(manifest.ConfigMap, "argocd-rbac-cm", `data: {policy.csv: "g, ci, role:readonly"}`)
	a.home.Patch(manifest.ConfigMap, "argocd-cmd-params-cm", "data: {server.log.level: warn}")

	argoCD := startArgoCD(t, a.home)
	a.password = a.home.Secret("argocd-initial-admin-secret", "password")
	a.admin = loginAsAdmin(t, argoCD, a.password)
}

// useByHand leaves an Application that is Synced only while the repository, its CA and the cluster all work.
func (a *adoption) useByHand(t *testing.T) {
	https, err := a.Git.StartHTTPS(t.Context())
	rig.Must(t, err)
	commitGreeting(t, a.Git, "greeter")
	a.admin.post("certificates", fmt.Sprintf("items: [{serverName: %q, certType: https, certData: %q}]",
		https.Host, base64.StdEncoding.EncodeToString([]byte(https.CA))))
	a.admin.post("repositories", fmt.Sprintf("{repo: %q, username: %q, password: %q}", https.URL("greeter"), https.Username, https.Password))
	a.ci = a.admin.makeToken("account/ci")

	target := a.Target.Provision(t, "by-hand")
	config := rig.JSON(map[string]any{"bearerToken": target.Token, "tlsClientConfig": map[string]any{"caData": a.Target.CA}})
	a.home.Apply(fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: prod, labels: %s}, stringData: {name: prod, server: %q, config: %q}}",
		rig.JSON(argocd.ClusterSecretLabels()), target.Server, config))
	a.admin.awaitListed("clusters", target.Server)
	a.home.Apply(plainApplication("greeter", https.URL("greeter"), target.Server, a.apps.Name))
	a.admin.awaitSynced("greeter")
	a.home.AwaitField(argocd.ApplicationKind, "greeter", `"Succeeded"`, "status", "operationState", "phase")
	rig.Equal(t, "the tracking label", rig.Find[corev1.ConfigMap](a.apps, "greeter").Labels["app.kubernetes.io/instance"], "greeter")
	a.before = a.snapshot()
}

func (a *adoption) snapshot() map[string]string {
	values := map[string]string{
		"the synced ConfigMap":  a.apps.Field(manifest.ConfigMap, "greeter"),
		"the last operation":    a.home.Field(argocd.ApplicationKind, "greeter", "status", "operationState"),
		"the pending operation": a.home.Field(argocd.ApplicationKind, "greeter", "operation"),
		"the default project":   a.home.Field(argocd.ProjectKind, "default", "spec"),
		"installationID":        a.home.Field(manifest.ConfigMap, "argocd-cm", "data", "installationID"),
		"policy.csv":            a.home.Setting("argocd-rbac-cm", "policy.csv"),
		"server.log.level":      a.home.Setting("argocd-cmd-params-cm", "server.log.level"),
	}
	for key := range ownSettings {
		values[key] = a.home.Setting("argocd-cm", key)
	}
	for _, secret := range a.home.List(manifest.Secret, nil) {
		// This is the one key that adopting adds.
		unstructured.RemoveNestedField(secret.Object, "data", argocd.TokensKey(argocd.OperatorAccount))
		values["Secret "+secret.GetName()] = rig.JSON(secret.Object["data"])
	}
	return values
}

func (a *adoption) checkUnchanged(t *testing.T) {
	t.Helper()
	rig.Equal(t, "the Application after a hard refresh", a.admin.verdict("greeter"), "Synced")
	now := a.snapshot()
	for what, want := range a.before {
		rig.Equal(t, what, now[what], want)
	}
	a.admin.checkAccepted("the old session")
	a.ci.awaitListed("applications", `"name":"greeter"`)
	loginAsAdmin(t, a.admin.argoCD, a.password)
}

func (a *adoption) refusalsWriteNothing(t *testing.T) {
	a.home.Apply(rig.Instance("scope: Cluster"))
	a.home.AwaitNotReady(rig.InstanceKind, "main", v1alpha1.ReasonConflict, "already exists", "adopt: true")
	a.home.Apply(rig.Instance("adopt: true"))
	a.home.AwaitNotReady(rig.InstanceKind, "main", v1alpha1.ReasonAdoptionRefused, "set scope: Cluster")
	setFlags := func(flags string) {
		_, err := a.Management.Kubectl(t.Context(), "", "patch", "-n", a.home.Name, "deployment", "argocd-server", "--patch",
			"spec: {template: {spec: {containers: [{name: argocd-server, args: [/usr/local/bin/argocd-server"+flags+"]}]}}}")
		rig.Must(t, err)
	}
	setFlags(", --insecure")
	a.home.Apply(rig.Instance("adopt: true", "scope: Cluster"))
	a.home.AwaitNotReady(rig.InstanceKind, "main", v1alpha1.ReasonAdoptionRefused, "would lose its flag --insecure")
	a.home.Apply(rig.Instance("adopt: true"))
	a.home.AwaitNotReady(rig.InstanceKind, "main", v1alpha1.ReasonAdoptionRefused, "set scope: Cluster")
	setFlags("")
	a.checkOnlyReported(t, 0)
}

// checkOnlyReported fails if the operator's writes, from this one on, changed more than its own resource.
func (a *adoption) checkOnlyReported(t *testing.T, from int) {
	t.Helper()
	for _, write := range a.Management.Writes(t, "")[from:] {
		if !write.DryRun && write.Resource != "argocdinstances" && write.Resource != "events" {
			t.Errorf("the operator changed something: %s", write)
		}
	}
}

func (a *adoption) adoptingKeepsEverything(t *testing.T) {
	applyInstance(a.home, "scope: Cluster", "adopt: true")
	rig.Equal(t, "the server's owner", a.home.Field(manifest.Deployment, "argocd-server", "metadata", "labels", v1alpha1.LabelInstance), `"main"`)
	a.home.AwaitEvent("main", v1alpha1.EventLeftBehind, "CRD "+applicationSets+" is not adopted")
	a.Management.In(t, "").AwaitField(manifest.CRD, "applications.argoproj.io", rig.JSON(lab.ArgoCDVersion()),
		"metadata", "annotations", v1alpha1.AnnotationArgoCDVersion)
	checkBothGoQuiet(t, a.home)
	a.checkUnchanged(t)

	// Adopting changes the pods, and new ones start from what the operator wrote.
	rig.Must(t, a.admin.argoCD.Stop())
	a.admin.argoCD = startArgoCD(t, a.home)
	a.ci.argoCD = a.admin.argoCD
	a.checkUnchanged(t)
}

func (a *adoption) theOperatorsAccountWorks(t *testing.T) {
	opened := rig.OpenHome(t, a.Management.Cluster, a.home.Name, remote.Guard{AllowLoopback: true})
	(&renderer{T: t, home: opened}).expect(rig.Find[argocd.Application](a.home, "greeter"), "greeter=", "main")
}

func (a *adoption) removingAdoptChangesNothing(t *testing.T) {
	written := len(a.Management.Writes(t, ""))
	applyInstance(a.home, "scope: Cluster")
	a.home.AwaitSilence()
	a.checkOnlyReported(t, written)
	a.checkUnchanged(t)
}

// Argo CD would otherwise keep its rights to the whole cluster, under a spec that says it has none.
func (a *adoption) narrowingWaitsForTheOldBindingsToGo(t *testing.T) {
	a.home.Apply(rig.Instance())
	a.home.AwaitNotReady(rig.InstanceKind, "main", v1alpha1.ReasonAdoptionRefused, "ClusterRoleBinding", "argocd-application-controller", "argocd-server")
	_, err := a.Management.Kubectl(t.Context(), "", "delete", "clusterrolebinding",
		"argocd-application-controller", "argocd-applicationset-controller", "argocd-server")
	rig.Must(t, err)
	a.home.AwaitInstalled()
}
