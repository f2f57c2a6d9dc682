package prune_test

import (
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/delivery"
	"github.com/argofleet/argofleet/test/deliverytest"
)

func TestOrphanIsRememberedByAnApplicationThatIsOtherwiseLeftAlone(t *testing.T) {
	for name, disturb := range map[string]func(*deliverytest.Script){
		"held":         func(s *deliverytest.Script) { s.Clusters[1].Held = true },
		"unregistered": func(s *deliverytest.Script) { s.Clusters[1].Server = "" },
		"edited":       func(s *deliverytest.Script) { s.At("prod/dns").Spec.Source.Path = "by-hand" },
	} {
		t.Run(name, func(t *testing.T) {
			s := deliverytest.Staged(t, []string{"canary"}, "prod")
			s.Spec.Apps[0].DeletionPolicy = v1alpha1.WorkloadDelete
			s.Settle().Change("v2")
			s.Spec.Apps[0].DeletionPolicy = v1alpha1.WorkloadOrphan
			disturb(s)
			deliverytest.CarryOut(t, &s.State, deliverytest.Next(t, s.State), deliverytest.Always)
			s.Expect("the policy", s.At("prod/dns").Annotations[v1alpha1.AnnotationDeletionPolicy], "Orphan")
		})
	}
}

func TestDeletionReversesAppsAndStages(t *testing.T) {
	s := deliverytest.Deleting(t, "canary", "prod")
	s.Spec.Rollout.Stages = []v1alpha1.Stage{deliverytest.StageOf("canary")}
	s.DeleteWorkload()
	for _, where := range []string{"prod/web", "prod/dns", "canary/web", "canary/dns"} {
		s.Pass("delete " + where)
		s.Pass()
		s.Expect("the project being kept", s.Plan.Project != nil, true)
		s.Gone(where)
	}
}

func TestAppsThatLeaveTheSpecKeepTheirOrderAndTheirOwnPolicy(t *testing.T) {
	s := deliverytest.NewScript(t, "a")
	s.Spec.Apps = append(s.Spec.Apps, deliverytest.App("data"))
	s.Spec.Apps[0].DeletionPolicy, s.Spec.Apps[1].DeletionPolicy = v1alpha1.WorkloadDelete, v1alpha1.WorkloadDelete
	s.Settle().Spec.Apps = []v1alpha1.App{deliverytest.App("other")}
	s.Pass("create a/other", "orphan a/data", "delete a/web")
	s.Gone("a/web")
	s.Pass("delete a/dns")
}

func TestADependencyOutlastsTheChangeThatStopsUsingIt(t *testing.T) {
	s := deliverytest.Deleting(t, "a")
	s.Spec.Apps = []v1alpha1.App{deliverytest.App("web")}
	s.Change("v2")
	s.Pass("update a/web")
	s.Pass()
	s.Green("a/web")
	s.Pass("delete a/dns")
}

func TestTheBrakeCountsClustersAndAnApprovalCoversOnlyWhatItNamed(t *testing.T) {
	s := deliverytest.Deleting(t, "a", "b", "c", "d")
	s.Spec.MaxClusterRemovals = 1
	deliverytest.ByName(&s.State, "a", "b")
	s.Pass()
	s.BlockedBy(v1alpha1.ReasonRemovalPending, "the workloads of 4 Applications would be deleted from 2 clusters",
		"run kubectl argofleet approve-removal "+s.Workload.Name)
	s.Expect("the clusters", s.Plan.PendingRemoval.Clusters, []string{"c", "d"})
	s.Approve()
	s.Pass("delete c/web", "delete d/web")
	s.Gone("c/web", "d/web")
	s.Pass("delete c/dns", "delete d/dns")
	s.Gone("c/dns", "d/dns")

	// The same typo again, with the annotation still there.
	deliverytest.ByName(&s.State, "a", "b", "c", "d")
	deliverytest.ByName(&s.Settle().State, "a", "b")
	s.Pass()
	deliverytest.ByName(&s.State, "a", "b", "c")
	s.Pass("delete d/web")
	deliverytest.ByName(&s.State, "a", "b")
	s.Pass()
}

func TestAnOverrideThatSaidOrphanHoldsWhenItsClusterStopsMatching(t *testing.T) {
	s := deliverytest.NewScript(t, "prod")
	s.Spec.Apps, s.Spec.DeletionPolicy, s.Spec.MaxClusterRemovals = s.Spec.Apps[:1], v1alpha1.WorkloadDelete, 9
	s.Spec.Clusters.Selector.MatchLabels = map[string]string{"env": "prod"}
	s.Spec.Apps[0].Overrides = []v1alpha1.Override{{Clusters: s.Spec.Clusters.ClusterSelection, Patch: runtime.RawExtension{Raw: []byte(`{"deletionPolicy":"Orphan"}`)}}}
	s.Settle().Clusters[0].Labels = nil
	s.Pass("orphan prod/dns")
}

func TestAMissingOrUnregisteredClusterHasNothingDeleted(t *testing.T) {
	s := deliverytest.Deleting(t, "missing", "unregistered")
	s.Spec.MaxClusterRemovals, s.Clusters = 9, s.Clusters[1:]
	s.Pass()
	s.Clusters[0].Server = ""
	s.DeleteWorkload()
	s.Pass("orphan missing/dns", "orphan missing/web")
	s.BlockedBy(v1alpha1.ReasonClusterNotRegistered)
	s.Now = s.Now.Add(time.Hour)
	s.Pass()
	s.Clusters[0].Unreachable = true
	s.Pass("orphan unregistered/dns", "orphan unregistered/web")
	s.Expect("what is left behind", s.Plan.Abandoned, []string{"dns on cluster unregistered", "web on cluster unregistered"})
}

func TestUnregisteringOrphansUnlessTheWorkloadAppGoesTogetherWithIt(t *testing.T) {
	for _, together := range []bool{false, true} {
		s := deliverytest.Deleting(t, "a")
		s.Clusters[0].Leaving, s.Clusters[0].DeletedAt = true, s.Now
		s.Pass()
		if s.Now = s.Now.Add(s.Plan.RecheckAfter); together {
			s.DeleteWorkload()
			s.Pass("delete a/web")
		} else {
			s.Pass("orphan a/dns", "orphan a/web")
		}
	}
}

func TestADrainDeletesWhateverThePolicyAndGivesUpOnlyOnceTheClusterIsDeleted(t *testing.T) {
	s := deliverytest.NewScript(t, "a", "b").Settle()
	s.Clusters[0].Draining = true
	s.Expect("deletions while the spec is wrong", len(delivery.Standstill(s.State).Delete), 1)
	s.Pass("delete a/web")
	s.Clusters[0].Leaving, s.Clusters[0].DeletedAt, s.Now = true, s.Now, s.Now.Add(time.Hour)
	s.Pass() // It answers, so its load balancers may still go.
	s.Clusters[0].Leaving, s.Clusters[0].Unreachable = false, true
	s.Pass()
	s.Clusters[0].Leaving = true
	s.Pass("orphan a/dns", "orphan a/web")
}

func TestADependencyIsDeletedAfterItsDependentUnlessEachNeedsTheOther(t *testing.T) {
	base, top, link := deliverytest.Peered(t, "a", "b")
	base.Spec.DeletionPolicy = v1alpha1.WorkloadDelete
	base.Settle()
	link()
	top.Settle().Gone("b/dns")
	link()
	base.DeleteWorkload()
	base.Pass("delete b/web")
	base.Spec.DependsOn = []v1alpha1.WorkloadReference{{Name: "platform"}}
	base.Pass("delete a/web")
}

func TestAnApprovalThatWasNotCarriedOutCannotBeUsedLater(t *testing.T) {
	s := deliverytest.Deleting(t, "a", "b")
	s.Clusters[1].Server = ""
	deliverytest.ByName(&s.State, "a")
	s.Pass()
	s.Approve()
	s.Pass()
	deliverytest.ByName(&s.State, "a", "b")
	s.Clusters[1].Server = deliverytest.Cluster("b").Server
	s.Pass()
	deliverytest.ByName(&s.State, "a")
	s.Pass()
	s.BlockedBy(v1alpha1.ReasonRemovalPending)
}

func TestAnAppIsNotRemovedWhileItsClusterWaitsForAnotherWorkloadApp(t *testing.T) {
	s := deliverytest.Deleting(t, "a")
	s.Spec.Apps, s.Spec.DependsOn = s.Spec.Apps[:1], []v1alpha1.WorkloadReference{{Name: "absent"}}
	s.Pass()
	s.Spec.DependsOn = nil
	s.Pass("delete a/web")
}

func TestGivingUpOnOneDeletionLeavesThoseThatAwaitApproval(t *testing.T) {
	s := deliverytest.Deleting(t, "a", "b")
	s.Spec.Apps = s.Spec.Apps[:1]
	s.Pass("delete a/web", "delete b/web")
	s.Gone("a/web")
	deliverytest.ByName(&s.State, "a")
	s.Clusters[1].Unreachable, s.Now = true, s.Now.Add(time.Hour)
	s.Pass("orphan b/web")
}

func TestASelectorTypoDeletesNothingUntilItIsApproved(t *testing.T) {
	s := deliverytest.Deleting(t, "canary", "prod")
	s.Spec.Apps[1].Clusters = &v1alpha1.ClusterSelection{Names: []string{"prdo"}}
	s.Pass()
	s.BlockedBy(v1alpha1.ReasonRemovalPending, "2 clusters", "canary, prod")

	// That approval is for other Applications than those that wait now.
	s.Approve()
	s.Spec.Apps[1].Clusters = &v1alpha1.ClusterSelection{Names: []string{"prod"}}
	s.Pass()
	s.BlockedBy(v1alpha1.ReasonRemovalPending, "1 cluster", "(canary)")

	s.Approve()
	s.Pass("delete canary/web")
}

func TestADeletionTimesOutOnlyOnceItsClusterHasBeenSilentThatLong(t *testing.T) {
	for name, begin := range map[string]func(*deliverytest.Script){
		"a drain": func(s *deliverytest.Script) {
			s.Clusters[0].Draining, s.Clusters[0].Leaving, s.Clusters[0].DeletedAt = true, true, s.Now
		},
		"the WorkloadApp's deletion": func(s *deliverytest.Script) { s.DeleteWorkload() },
		"apps that leave the spec": func(s *deliverytest.Script) {
			s.Spec.Apps = s.Spec.Apps[:1]
			s.Spec.Apps[0].Name, s.Spec.Apps[0].Clusters = "other", &v1alpha1.ClusterSelection{Names: []string{"none"}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := deliverytest.Deleting(t, "a")
			begin(s)
			s.Pass("delete a/web")
			s.RefuseDeletion("a/web")
			s.Now = s.Now.Add(time.Hour)
			s.Pass()
			s.BlockedBy(v1alpha1.ReasonApplicationFailed, "denied by policy")

			s.Clusters[0].Unreachable, s.Clusters[0].UnreachableSince = true, s.Now
			s.Now = s.Now.Add(9 * time.Minute)
			s.Pass()
			s.Now = s.Now.Add(time.Minute)
			s.Pass("orphan a/dns", "orphan a/web")
		})
	}
}
