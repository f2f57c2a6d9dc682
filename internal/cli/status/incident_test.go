package status

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/fleet"
	"github.com/argofleet/argofleet/internal/kube/status"
	"github.com/argofleet/argofleet/test/clitest"
)

func TestAHoldIsOneLineAndWhatOnlyWaitsIsHealthy(t *testing.T) {
	all, workload := sample()
	status.Conclude(workload, status.Waiting("ApplicationFailed", "long"))
	workload.Annotations = map[string]string{v1alpha1.AnnotationHold: `[{"app":"db","by":"ada"},{"cluster":"c9","reason":"new"}]`}
	workload.Status.Stages, workload.Status.Summary = nil, &v1alpha1.WorkloadSummary{Applications: 6, Waiting: 2, Held: 3}
	workload.Status.Blocked = []v1alpha1.Blocked{
		{Cluster: "c1", App: "web", Reason: "ApplicationFailed", Message: "Degraded"},
		{App: "db", Reason: "Held", Message: "held by ada (unverified); to go on"},
		{Cluster: "c1", Reason: "Held", Message: "its ManagedCluster is held"},
		{Cluster: "c2", App: "web", Reason: "WaitingForStage", Message: "waiting for stage canary", Healthy: true},
		{Cluster: "c3", App: "web", Reason: "WaitingForStage", Message: "waiting for stage canary", Healthy: true},
	}
	cluster := add(all, &v1alpha1.ManagedCluster{}, "argocd", "c1", status.Waiting("Unreachable", "no answer"))
	cluster.Spec.InstanceRef, cluster.Annotations = workload.Spec.InstanceRef, map[string]string{v1alpha1.AnnotationHold: "moving"}
	want := `ArgoCDInstance argocd/main  ✔ Ready              v3.2.11
├─ ManagedCluster c1        ✘ Unreachable        no answer
│  └─ Hold                  … Held               held: "moving"
└─ WorkloadApp platform     ✘ ApplicationFailed  5 of 6 Applications healthy, 2 waiting, 3 held
   ├─ Hold db               … Held               held by ada (unverified); to go on
   ├─ Hold on c1            … Held               its ManagedCluster is held
   ├─ Hold on c9            … Held               held: "new"
   ├─ App db                ✔ Healthy
   ├─ App web on c1         ✘ ApplicationFailed  Degraded
   └─ 2 Apps                ✔ Healthy            web on c2, web on c3: waiting for stage canary
`
	if difference := cmp.Diff(want, tree{}.draw(fleet.Query{}.Arrange(all))); difference != "" {
		t.Error(difference)
	}
}

func TestAWaitDoesNotEndForWhatIsOnlyHealthy(t *testing.T) {
	changing(t, `conditions: [{type: Ready, status: 'False', reason: WaitingForTurn}], summary: {applications: 1, waiting: 1},
  blocked: [{app: web, cluster: a, reason: WaitingForTurn, healthy: true}]`).
		Run(Command, "platform --wait --timeout 0").Ends(1, "1 of 1 Application healthy, 1 waiting", "✔ Healthy", "gave up")
}

func TestAnInstanceThatIsNotAskedAboutShowsItsStateAndHoldsNoWaitUp(t *testing.T) {
	for conditions, want := range map[string]fleet.State{isReady: fleet.Ready, isStalled: fleet.Stalled} {
		shell := clitest.New(t, clitest.Resource("ArgoCDInstance", "name: main", "", conditions), platform(isReady))
		var shown fleet.Fleet
		printed := shell.Run(Command, "platform --wait --timeout 0 -o json").Ends(0)
		if err := json.Unmarshal([]byte(printed.Out), &shown); err != nil || shown.Instances[0].State != want {
			t.Errorf("want an instance that is %s: %v\n%s", want, err, printed.Out)
		}
	}
}

func clusterIn(namespace, name string) string {
	return clitest.Resource("ManagedCluster", fmt.Sprintf("name: %s, namespace: %s", name, namespace),
		"instanceRef: {name: main, namespace: argocd}", isReady)
}

func TestABareNameIsOfWhateverHasIt(t *testing.T) {
	shell := clitest.New(t, clitest.Resource("ArgoCDInstance", "name: main", "tenants: [{namespace: eks}, {namespace: gke}]", isReady),
		platform(isReady), clusterIn("argocd", "platform"), clusterIn("argocd", "prod"), clusterIn("eks", "prod"),
		clusterIn("eks", "eu"), clusterIn("eks", "us"), clusterIn("gke", "us"))
	shell.Run(Command, "prod").Ends(0, "ManagedCluster prod").Hides("eks", "note:")
	shell.Run(Command, "eu").Ends(0, "ManagedCluster eks/eu").Hides("prod")
	shell.Run(Command, "amc/gke/us").Ends(0, "ManagedCluster gke/us").Hides("eks")
	shell.Run(Command, "main").Ends(0, "ManagedCluster gke/us", "WorkloadApp platform")
	shell.Run(Command, "us").Ends(1, "write eks/us or gke/us, after amc/")
	shell.Run(Command, "platform").Ends(0, "└─ WorkloadApp platform", "write amc/platform").Hides("─ ManagedCluster")
	shell.Run(Command, "prod --wait --timeout 0 --revision ccccccc").Ends(1, "WorkloadApp prod does not exist")
}

func TestAClusterListsItsAppsAndWideAndJSONHaveRevisions(t *testing.T) {
	const source = "{repoURL: r, targetRevision: " + commit + "}"
	shell := clitest.New(t, clitest.Resource("ArgoCDInstance", "name: main", "", isReady), clusterIn("argocd", "prod"),
		clitest.Resource("WorkloadApp", "name: platform", "instanceRef: {name: main}, clusters: {selector: {}}, "+
			"rollout: {stages: [{name: all}]}, apps: [{name: web, source: "+source+"}]",
			isReady+", rollout: {number: 1, phase: Complete, revision: ccccccc}"),
		clitest.Resource("WorkloadRollout", "name: platform-1, labels: {argofleet.io/workload: platform}",
			"number: 1, revisions: [{repoURL: r, revision: "+commit+"}]", ""),
		`{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: web-123, labels: {argofleet.io/app: web,
  argofleet.io/workload: platform, argofleet.io/workload-namespace: argocd, argofleet.io/rollout: "1",
  argofleet.io/cluster: prod, argofleet.io/cluster-namespace: argocd}}, spec: {source: `+source+`},
  status: {health: {status: Healthy}, sync: {status: Synced, revision: `+commit+`, comparedTo: {source: `+source+`}}}}`)
	shell.Run(Command, "prod").Ends(0, "   └─ App platform/web ", " ccccccc")
	shell.Run(Command, "").Ends(0).Hides("App platform/web")
	shell.Run(Command, "-o wide").Ends(0, "STAGE  ROLLOUT  REVISION  APPLICATION", "App web on prod", "all    1        ccccccc   web-123")
	shell.Run(Command, "platform -o json").Ends(0, `"revision": "`+commit, `"application": "web-123"`)
	shell.Run(Command, "-o tall").Ends(2, "wide, json or yaml")
}

func TestAStageThatHasPassedIsReadyOnlyWhileItsClustersAre(t *testing.T) {
	const stages = `, stages: [{name: canary, phase: Proven, rollout: 1, clusters: 1, ready: 0},
  {name: prod, phase: Proven, rollout: 1, clusters: 2, ready: 2}]`
	for hold, want := range map[string]string{
		`[{"freeze":true}]`:     "… Held rollout 1 on 1 cluster",
		`[{"cluster":"first"}]`: "· Passed rollout 1, 0 of 1 cluster ready",
		"false":                 "· Passed rollout 1, 0 of 1 cluster ready",
	} {
		shown := clitest.New(t, clitest.Resource("WorkloadApp", "name: platform, annotations: {argofleet.io/hold: '"+hold+"'}",
			"instanceRef: {name: main}", isReady+stages)).Run(Command, "platform").Out
		if want = "Stage canary " + want + " ├─ Stage prod ✔ Ready"; !strings.Contains(
			strings.ReplaceAll(strings.Join(strings.Fields(shown), " "), "└", "├"), want) {
			t.Errorf("with the hold %s, want %s:\n%s", hold, want, shown)
		}
	}
}

func TestAWorkloadAppSaysThatARemovalWaits(t *testing.T) {
	changing(t, `conditions: [{type: Ready, status: 'False', reason: RemovalPending}], summary: {applications: 1, ready: 1},
  blocked: [{reason: RemovalPending}], pendingRemoval: {id: abc, clusters: [prod]}`).
		Run(Command, "platform --wait --timeout 0").Ends(1, "1 of 1 Application ready; a removal from 1 cluster waits for approval")
}
