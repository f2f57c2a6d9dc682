package e2e

import (
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/test/rig"
)

func TestANamespaceScopedInstanceSyncsOnlyIntoItsOwnNamespace(t *testing.T) {
	t.Parallel()
	home, other := shared.Namespace(t), shared.Namespace(t)
	home.Apply(rig.Instance(), rig.InCluster(), rig.Workload("names: [local]", publishApp(t, shared.Git, home.Name)))
	home.AwaitInstalled()
	startArgoCD(t, home)
	home.AwaitReady(rig.WorkloadKind, "platform")
	rig.Equal(t, "available replicas", rig.Find[appsv1.Deployment](home, "web").Status.AvailableReplicas, 1)

	home.Apply(rig.Workload("names: [local]", publishApp(t, shared.Git, other.Name)))
	home.AwaitNotReady(rig.WorkloadKind, "platform", v1alpha1.ReasonApplicationFailed, other.Name, "not managed")
	rig.Equal(t, "the other namespace's Deployment", rig.Find[appsv1.Deployment](other, "web").Name, "")
}

const greetingChart = `apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}}
data:
  greeting: {{ .Values.greeting | quote }}
  audience: {{ .Values.audience | quote }}
  dropped: {{ .Values.dropped | default "gone" | quote }}
`

func TestSourcesAndValuesReachTheClusterAndStayStill(t *testing.T) {
	t.Parallel()
	home := shared.TrustedNamespace(t)
	_, err := shared.Git.Commit(t.Context(), home.Name, map[string]string{
		"chart/Chart.yaml": "{apiVersion: v2, name: greeting, version: 1.0.0}", "chart/values.yaml": "dropped: kept",
		"chart/templates/greeting.yaml": greetingChart, "settings/values.yaml": "audience: world",
	})
	rig.Must(t, err)
	workload := func(path, greeting string) string {
		return rig.Workload("selector: {}", fmt.Sprintf(`name: greeter, namespace: %s-apps, sources: [{repoURL: %q, ref: settings},
  {repoURL: %[2]q, path: %s, helm: {valueFiles: [$settings/settings/values.yaml], valuesObject: {greeting: %q, dropped: null}}}]`,
			home.Name, shared.Git.URL(home.Name), path, greeting))
	}
	home.Apply(rig.Instance("scope: Cluster"), rig.InCluster(), workload("no-such-folder", "hello"))
	home.AwaitInstalled()
	startArgoCD(t, home)
	home.AwaitNotReady(rig.WorkloadKind, "platform", v1alpha1.ReasonApplicationFailed, "no-such-folder")

	apps := shared.Management.In(t, home.Name+"-apps")
	// Ready must never be left over from the spec before: by the time it is true, the new value is there.
	for _, greeting := range []string{"hello", "yes: {{ text }} # too"} {
		home.Apply(workload("chart", greeting))
		home.AwaitReady(rig.WorkloadKind, "platform")
		rig.Equal(t, "the greeting", apps.Setting("greeter", "greeting"), greeting)
	}
	rig.Equal(t, "the value from the other source", apps.Setting("greeter", "audience"), "world")
	rig.Equal(t, "the value set to null", apps.Setting("greeter", "dropped"), "gone")

	application := home.List(argocd.ApplicationKind, nil)[0]
	home.Delete(argocd.ApplicationKind, application.GetName())
	home.AwaitField(argocd.ApplicationKind, application.GetName(), `"Synced"`, "status", "sync", "status")
	home.AwaitReady(rig.WorkloadKind, "platform")
	home.AwaitSilence()
}

func TestAddingHelmOptionsDoesNotRenameAReleaseByAccident(t *testing.T) {
	t.Parallel()
	home := shared.Namespace(t)
	_, err := shared.Git.Commit(t.Context(), home.Name, map[string]string{
		"chart/Chart.yaml": "{apiVersion: v2, name: greeting, version: 1.0.0}", "chart/templates/greeting.yaml": greetingChart,
		"chart/values.yaml": "{greeting: hello, audience: world}",
	})
	rig.Must(t, err)
	workload := func(helm string) string {
		return rig.Workload("selector: {}", fmt.Sprintf("name: greeter, namespace: %s, source: {repoURL: %q, path: chart, %s}", home.Name, shared.Git.URL(home.Name), helm))
	}
	home.Apply(rig.Instance(), rig.InCluster(), workload(""))
	home.AwaitInstalled()
	startArgoCD(t, home)
	home.AwaitReady(rig.WorkloadKind, "platform")
	release := home.List(argocd.ApplicationKind, nil)[0].GetName()

	home.Apply(workload("helm: {values: 'greeting: hi'}"))
	home.AwaitNotReady(rig.WorkloadKind, "platform", v1alpha1.ReasonReleaseRenamed, release+" to greeter")
	home.Apply(workload("helm: {values: 'greeting: hi', releaseName: " + release + "}"))
	home.AwaitReady(rig.WorkloadKind, "platform")
	rig.Equal(t, "the first release's greeting", home.Setting(release, "greeting"), "hi")

	home.Apply(workload(""))
	home.AwaitReady(rig.WorkloadKind, "platform")
}
