package fleet

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/plugin/kube"
	"github.com/argofleet/argofleet/internal/rollout"
	"github.com/argofleet/argofleet/internal/status"
)

func add[T status.Resource](resources *kube.Resources, resource T, namespace, name string, outcome *status.Outcome) T {
	resource.SetNamespace(namespace)
	resource.SetName(name)
	status.Conclude(resource, outcome)
	resources.Add(resource)
	return resource
}

func sample() (*kube.Resources, *v1alpha1.WorkloadApp) {
	resources, main := kube.NewResources(), v1alpha1.InstanceReference{Name: "main", Namespace: "argocd"}
	add(resources, &v1alpha1.ArgoCDInstance{}, "argocd", "main", status.Ready("ready")).Status.Version = "v3.2.11"
	for i := range 9 {
		add(resources, &v1alpha1.ManagedCluster{}, "argocd", fmt.Sprint("c", i), status.Ready("ready")).Spec.InstanceRef = main
	}
	add(resources, &v1alpha1.ManagedCluster{}, "eks", "dead", status.Waiting(v1alpha1.ReasonUnreachable, "no\nanswer\x1b")).Spec.InstanceRef = main
	workload := add(resources, &v1alpha1.WorkloadApp{}, "argocd", "platform", status.Waiting(v1alpha1.ReasonProgressing, "long"))
	workload.Spec = v1alpha1.WorkloadAppSpec{InstanceRef: main, Apps: []v1alpha1.App{{Name: "db"}, {Name: "web"}}}
	workload.Status.Summary = &v1alpha1.WorkloadSummary{Applications: 4, Ready: 3}
	workload.Status.Stages = []v1alpha1.StageStatus{{Name: "canary", Phase: v1alpha1.StageProgressing, Clusters: 2, Ready: 1}}
	workload.Status.Blocked = []v1alpha1.Blocked{{Cluster: "c1", App: "web", Reason: v1alpha1.ReasonProgressing, Message: "syncing"}}
	return resources, workload
}

func TestTheTreeFoldsWhatIsReadyAndExplainsTheRest(t *testing.T) {
	resources, _ := sample()
	want := `ArgoCDInstance argocd/main  ✔ Ready        v3.2.11
├─ 9 ManagedClusters        ✔ Ready        c0, c1, c2, c3, c4, c5 and 3 more
├─ ManagedCluster eks/dead  ✘ Unreachable  no answer
└─ WorkloadApp platform     … Progressing  3 of 4 Applications ready
   ├─ Stage canary          … Progressing  1 of 2 clusters ready
   ├─ App db                ✔ Ready
   └─ App web on c1         … Progressing  syncing
`
	fleet := Query{Namespace: "argocd"}.arrange(resources)
	if difference := cmp.Diff(want, Tree{}.Draw(fleet)); difference != "" {
		t.Error(difference)
	}
	if drawn := (Tree{Paint: true, All: true}).Draw(fleet); !strings.Contains(drawn, "ManagedCluster c8") || !strings.Contains(drawn, "\x1b[31m✘ Unreachable\x1b[0m") {
		t.Errorf("expanded and in colour:\n%s", drawn)
	}
}

func TestOnlyWhatIsAskedAboutAndCurrentCountsAsReady(t *testing.T) {
	resources, _ := sample()
	kube.Sorted(resources.Clusters)[1].Generation++
	for argument, want := range map[string]bool{"amc/c0": true, "amc/c1": false, "amc/absent": false, "amc/dead": false, "aci/main": false} {
		reference, _ := kube.ParseReference(argument, kube.Cluster, kube.Instance)
		if got := (Query{Namespace: "argocd", Only: []kube.Reference{reference}}).arrange(resources).Ready; got != want {
			t.Errorf("%s: ready is %t", argument, got)
		}
	}
	if (Query{Namespace: "empty"}).arrange(resources).Ready {
		t.Error("an empty namespace is ready")
	}
}

func TestNoAppIsCalledReadyWhileStatusMayHideItsTrouble(t *testing.T) {
	for name, more := range map[string][]v1alpha1.Blocked{
		"a full list":     make([]v1alpha1.Blocked, rollout.MaxBlocked-1),
		"a whole cluster": {{Cluster: "dead", Reason: v1alpha1.ReasonClusterNotRegistered}},
	} {
		_, workload := sample()
		workload.Status.Blocked = append(workload.Status.Blocked, more...)
		for _, child := range workloadNode(workload).Children {
			if child.State == Ready {
				t.Errorf("with %s, %s is ready", name, child.Name)
			}
		}
	}
}
