package fleet

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery/plan"
	"github.com/argofleet/argofleet/internal/kube/status"
	"github.com/argofleet/argofleet/test/deliverytest"
)

// published returns what a user could read after one more pass.
func published(s *deliverytest.Script, withApplications bool) (*Resources, *v1alpha1.WorkloadApp) {
	s.PassAnyhow()
	resources, workload := NewResources(), s.Workload.DeepCopy()
	workload.Spec.InstanceRef.Namespace = s.Home
	workload.Status.Blocked = s.Plan.Blocked[:min(len(s.Plan.Blocked), plan.MaxReported)]
	workload.Status.Summary, workload.Status.ObservedGeneration = &s.Plan.Summary, workload.Generation
	outcome := status.Ready("ready")
	if len(s.Plan.Blocked) > 0 {
		outcome = status.Waiting(s.Plan.Blocked[0].Reason, "blocked")
	}
	add(resources, workload, workload.Namespace, workload.Name, outcome)
	add(resources, &v1alpha1.ArgoCDInstance{}, s.Home, workload.Instance().Name, status.Ready("ready"))
	for _, cluster := range s.Clusters {
		resource := add(resources, &v1alpha1.ManagedCluster{}, cluster.Namespace, cluster.Name, status.Ready("ready"))
		resource.Labels, resource.Spec.InstanceRef = cluster.Labels, workload.Spec.InstanceRef
		status.Set(resource, v1alpha1.ConditionReachable, !cluster.Unreachable, v1alpha1.ReasonUnreachable, "")
	}
	for _, record := range s.Records {
		resources.Add(&v1alpha1.WorkloadRollout{Spec: *record.Spec, Status: record.Status, ObjectMeta: metav1.ObjectMeta{
			Namespace: workload.Namespace, Name: record.Name, Labels: map[string]string{v1alpha1.LabelWorkload: workload.Name},
			Annotations: map[string]string{v1alpha1.AnnotationProgress: record.Progress},
		}})
	}
	if withApplications {
		resources.Applications[s.Home] = map[string]*argocd.Application{}
		for i := range s.Applications {
			resources.Add(s.Applications[i])
		}
	}
	return resources, workload
}

// expectTargets wants the same answer whether or not the user may read Applications.
func expectTargets(t *testing.T, s *deliverytest.Script, want ...string) {
	t.Helper()
	for _, withApplications := range []bool{true, false} {
		resources, workload := published(s, withApplications)
		var got []string
		for _, one := range resources.Targets(workload, s.Now) {
			line := fmt.Sprintf("%s/%s %s #%d %s", one.Cluster.Name, one.App, one.State, one.Rollout, one.Revision)
			if (one.Application != "") != withApplications {
				t.Errorf("with Applications %t, it goes by %q", withApplications, one.Application)
			}
			if one.LeftBehind {
				line += " left"
			}
			if one.Behind != "" {
				line += " behind"
			}
			got = append(got, line)
		}
		if got, want := strings.Join(got, "\n"), strings.Join(want, "\n"); got != want {
			t.Errorf("with Applications %t, the targets are\n%s\nwant\n%s", withApplications, got, want)
		}
	}
}

func TestTargetsFollowAReleaseThroughItsStages(t *testing.T) {
	s := deliverytest.Soaked(t)
	expectTargets(t, s, "canary/dns Ready #1 0000001", "prod/dns Ready #1 0000001")

	s.Soak(2)
	expectTargets(t, s, "canary/dns Ready #2 0000002", "prod/dns Ready #1 0000001 behind")

	s.Turn("Degraded", "canary/dns")
	s.PassAnyhow()
	expectTargets(t, s, "canary/dns Stalled #2 0000002", "prod/dns Ready #1 0000001 behind")

	s.Clusters[0].Held = true
	s.PassAnyhow()
	s.Decide(v1alpha1.ActionUndo, 2, "")
	expectTargets(t, s, "canary/dns Stalled #2 0000002 left behind", "prod/dns Ready #1 0000001")
}

func TestATargetOnASilentClusterIsNotCalledHealthy(t *testing.T) {
	s := deliverytest.Soaked(t)
	s.Clusters[1].Unreachable = true
	expectTargets(t, s, "canary/dns Ready #1 0000001", "prod/dns Unknown #1 0000001")
}

func TestWithoutApplicationsAnOldReportProvesNothing(t *testing.T) {
	resources, workload := published(deliverytest.Soaked(t), false)
	workload.Generation++
	targets := resources.Targets(workload, metav1.Now().Time)
	if len(targets) != 2 || targets[0].State != Unknown {
		t.Errorf("the targets are %+v, want two that are Unknown", targets)
	}
}

func TestAHaltThatIsLeftOverProvesNothingOfOtherTargets(t *testing.T) {
	resources, workload := published(deliverytest.Soaked(t), false)
	workload.Status.Rollout = &v1alpha1.RolloutSummary{Number: 1, Phase: v1alpha1.RolloutHalted}
	add(resources, workload, workload.Namespace, workload.Name, status.Stalled(v1alpha1.ReasonInvalidSpec, "a typo"))
	if targets := resources.Targets(workload, metav1.Now().Time); targets[0].State != Unknown {
		t.Errorf("the targets are %+v, want them Unknown", targets)
	}
}

func TestWaitingForItsTurnHidesNothingThatIsWrongWithATarget(t *testing.T) {
	s := deliverytest.OneAtATime(t, true, "a", "b")
	s.Change("v2")
	s.PassAnyhow()
	for _, step := range []struct {
		health, reason string
		want           State
	}{
		{"Healthy", v1alpha1.ReasonWaitingForTurn, Ready},
		{"Progressing", "", Waiting},
		{"Degraded", v1alpha1.ReasonApplicationFailed, Stalled},
	} {
		s.Turn(step.health, "b/dns")
		for _, withApplications := range []bool{true, false} {
			resources, workload := published(s, withApplications)
			got := resources.Targets(workload, s.Now)[1]
			if got.State != step.want || (step.reason != "" && got.Reason != step.reason) {
				t.Errorf("with Applications %t, a %s target is %+v", withApplications, step.health, got)
			}
		}
	}
}

func TestBeyondTheCausesThatStatusNamesOnlyItsCountProvesHealth(t *testing.T) {
	var clusters []string
	for i := range 25 {
		clusters = append(clusters, fmt.Sprintf("c%02d", i))
	}
	s := deliverytest.OneAtATime(t, true, clusters...)
	s.Change("v2")
	expect := func(when string, want map[State]int) {
		t.Helper()
		resources, workload := published(s, false)
		got := map[State]int{}
		for _, target := range resources.Targets(workload, s.Now) {
			got[target.State]++
		}
		s.Expect("the states "+when, got, want)
	}
	// The first cluster has its turn, and status names 19 of those that wait.
	expect("while all that wait are healthy", map[State]int{Waiting: 1, Ready: 24})
	s.Turn("Progressing", "c01/dns")
	expect("while one that is named is not", map[State]int{Waiting: 2, Ready: 23})
	s.Turn("Progressing", "c24/dns")
	expect("while the last is not", map[State]int{Waiting: 2, Ready: 18, Unknown: 5})
}

func TestATargetShowsItsMostUrgentCause(t *testing.T) {
	s := deliverytest.Soaked(t)
	s.Turn("Degraded", "prod/dns")
	resources, workload := published(s, true)
	workload.Status.Blocked = []v1alpha1.Blocked{
		{Cluster: "prod", App: "dns", Reason: v1alpha1.ReasonImagePullFailed},
		{Cluster: "prod", App: "dns", Reason: v1alpha1.ReasonWaitingForTurn},
	}
	if got := resources.Targets(workload, s.Now)[1]; got.Reason != v1alpha1.ReasonImagePullFailed {
		t.Errorf("the target is %+v", got)
	}
}

func TestAHeldTargetThatCannotBeComparedHasFailed(t *testing.T) {
	s := deliverytest.Soaked(t)
	s.Annotate(v1alpha1.AnnotationHold, "true")
	deliverytest.Mutate(s.At("prod/dns"), func(live *argocd.Application) {
		live.Status.Conditions = []argocd.Condition{{Type: "ComparisonError", Message: "no such path"}}
	})
	expectTargets(t, s, "canary/dns Ready #1 0000001", "prod/dns Stalled #1 0000001")
}

func TestNothingIsAwaitedOnAClusterThatIsToHaveNoApps(t *testing.T) {
	for name, depart := range map[string]func(*v1alpha1.ManagedCluster, *v1alpha1.WorkloadApp){
		"drained":   func(c *v1alpha1.ManagedCluster, _ *v1alpha1.WorkloadApp) { c.Spec.Drain = true },
		"deleted":   func(c *v1alpha1.ManagedCluster, _ *v1alpha1.WorkloadApp) { c.DeletionTimestamp = new(metav1.Now()) },
		"torn down": func(_ *v1alpha1.ManagedCluster, w *v1alpha1.WorkloadApp) { w.DeletionTimestamp = new(metav1.Now()) },
		"deselected": func(_ *v1alpha1.ManagedCluster, w *v1alpha1.WorkloadApp) {
			w.Spec.Clusters.Selector, w.Spec.Clusters.Names = nil, []string{"canary"}
		},
	} {
		s := deliverytest.Soaked(t)
		s.Clusters[1].Unreachable = true
		resources, workload := published(s, true)
		depart(resources.Clusters[s.Clusters[1].NamespacedName], workload)
		if got := resources.Targets(workload, s.Now)[1]; got.Stage != "" || got.State != Unknown {
			t.Errorf("%s and silent, it has %+v", name, got)
		}
		delete(resources.Applications[s.Home], s.At("prod/dns").Name)
		if got := resources.Targets(workload, s.Now); len(got) != 1 {
			t.Errorf("%s and empty, the targets are %+v", name, got)
		}
	}
}

func TestATargetThatKeptAnUndoneChangeIsNotBehindOnceThatIsApproved(t *testing.T) {
	s := deliverytest.Soaked(t).WithShop()
	s.Soak(2)
	s.Clusters[0].Held = true
	s.PassAnyhow()
	s.Decide(v1alpha1.ActionUndo, s.Newest(), "")
	s.PassAnyhow()
	s.Workload.Spec.Apps[1].Source.Path = "other"
	s.Workload.Generation++
	s.RunOn()
	s.Decide(v1alpha1.ActionApprove, s.Newest(), "")
	s.Clusters[0].Held = false
	s.RunOn()
	resources, workload := published(s, true)
	if got := resources.Targets(workload, s.Now)[0]; got.Revision != "0000002" || got.Behind != "" {
		t.Errorf("the target is %+v after\n%s", got, s.Story())
	}
}

func TestTheReadModelKnowsOfASyncThatFailedSinceTheChange(t *testing.T) {
	s := deliverytest.Staged(t, []string{"canary"}, "prod")
	s.Spec.Rollout.PinRevisions = new(false)
	s.Settle().Change("v2")
	resources, workload := published(s, true)
	// The operator is suspended, or its pass has not come yet.
	s.Sync("canary/dns", "Failed")
	s.Ref = deliverytest.Commit(2)
	s.Green("canary/dns")
	resources.Add(s.At("canary/dns"))
	s.Expect("it being Ready", resources.Targets(workload, s.Now)[0].State == Ready, false)
}
