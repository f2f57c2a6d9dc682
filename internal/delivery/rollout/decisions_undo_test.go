package rollout_test

import (
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/test/deliverytest"
)

// undone has dns and shop, and a commit to dns that failed on the canary and was undone. It is rollout 3.
func undone(t *testing.T) *deliverytest.Script {
	s := deliverytest.Soaked(t).WithShop()
	s.Push(2)
	s.Pass("update canary/dns")
	s.Turn("Degraded", "canary/dns")
	s.Pass()
	s.Decide("Undo", 3, "")
	s.Pass("update canary/dns")
	s.Ruled(v1alpha1.ReasonAccepted, "stage canary returns to rollout 2")
	s.Green("canary/dns")
	s.Pass()
	s.BlockedBy(v1alpha1.ReasonUndone, "rollout retry platform")
	return s
}

func TestAfterAnUndoProdCanBeScaledAndAFixNeedsApproval(t *testing.T) {
	s := undone(t)
	s.SetVar("prod", "large")
	s.Pass("update prod/shop")
	s.Green("prod/shop")
	s.Expect("the revisions", s.Revisions("canary/dns", "prod/dns", "prod/shop"), []string{deliverytest.Head, deliverytest.Head, deliverytest.Head})

	s.Push(3)
	s.Pass()
	s.BlockedBy(v1alpha1.ReasonWaitingForApproval, "rollout 5 (0000003)", "rollout approve platform")
	s.PushUnrelated(4)
	s.Pass()
	s.History("Undone", "Complete", "Pending")

	// Scaling again overtakes the fix, which is then recorded with the new value.
	s.SetVar("prod", "huge")
	s.Pass("update prod/shop")
	s.Green("prod/shop")
	s.Decide("Approve", 5, "")
	s.Pass()
	s.Ruled(v1alpha1.ReasonSuperseded, "superseded by rollout 6")
	s.Decide("Approve", 7, "")
	s.Pass("update canary/dns")
	s.Green("canary/dns")
	s.Pass()
	s.Wait(time.Hour)
	s.Wait(time.Second)
	s.Settle().Expect("what prod has", []string{s.Revisions("prod/dns")[0], s.At("prod/shop").Spec.Source.Path}, []string{deliverytest.Commit(3), "huge"})
	s.Push(5)
	s.Pass("update canary/dns")
}

func TestAnUndoneValueStaysAwayUntilItIsApproved(t *testing.T) {
	s := deliverytest.Soaked(t).WithShop()
	s.SetVar("canary", "bad")
	s.Pass("update canary/shop")
	s.Decide("Undo", 3, "")
	s.Pass("update canary/shop")
	s.Green("canary/shop")
	s.SetVar("prod", "large")
	s.Pass("update prod/shop")
	s.Green("prod/shop")

	s.SetVar("canary", "small")
	s.Pass()
	s.SetVar("canary", "bad")
	s.Pass()
	s.BlockedBy(v1alpha1.ReasonWaitingForApproval, "still holds a change that was undone")
	s.Decide("Approve", s.Newest(), "")
	s.Pass("update canary/shop")
}

func TestAValueThatIsPutBackToAnUndoneOneGoesNoFurther(t *testing.T) {
	s := deliverytest.Soaked(t).WithShop()
	set := func(value string) {
		s.SetVar("canary", value)
		s.SetVar("prod", value)
		s.RunOn()
	}
	before := s.PathOf("prod/shop")
	set("bad")
	s.Decide("Undo", 3, "")
	s.RunOn()
	set("worse")
	s.Expect("what the canary soaks", s.PathOf("canary/shop"), "worse")
	set("bad")
	s.Wait(2 * time.Hour)
	s.RunOn()
	s.Expect("what prod has", s.PathOf("prod/shop"), before)
}

func TestAnUndoneChangeThatComesBackAfterTheFixNeedsApprovalAgain(t *testing.T) {
	s := undone(t)
	s.Commit(3, s.Settings("dns", deliverytest.Head))
	s.Webhook()
	s.Pass()
	s.Decide("Approve", 4, "")
	s.Pass()
	s.History("Undone", "Complete")
	s.Commit(4, s.Settings("dns", deliverytest.Commit(2)))
	s.Webhook()
	s.Pass()
	s.History("Pending")
}

func TestAnUndoGoesPastSoaksInOrderWithinMaxConcurrentAndObeysHolds(t *testing.T) {
	s := deliverytest.NewScript(t, "a", "b", "c")
	s.Spec.Rollout.Stages = []v1alpha1.Stage{deliverytest.StageOf("a")}
	s.Settle().Change("v2")
	s.Settle().Spec.Rollout.MaxConcurrent, s.Spec.Rollout.Stages[0].Soak = 1, &metav1.Duration{Duration: time.Hour}
	s.Clusters[1].Held = true
	s.Decide("Undo", 2, "")
	s.Pass("update a/dns", "hold b/dns", "hold b/web")
	for _, step := range [][2]string{{"a/dns", "a/web"}, {"a/web", "c/dns"}, {"c/dns", "c/web"}} {
		s.Green(step[0])
		s.Pass("update " + step[1])
	}
}

func TestAnUndoRemovesWhatTheRolloutAddedByItsPolicy(t *testing.T) {
	s := deliverytest.NewScript(t, "a").Settle()
	s.Spec.Apps = append(s.Spec.Apps, deliverytest.App("kept"), deliverytest.App("deleted"))
	s.Spec.Apps[3].DeletionPolicy = v1alpha1.WorkloadDelete
	s.Settle().Decide("Undo", 2, "")
	s.Pass("orphan a/kept", "delete a/deleted")
}

func TestARetryTakesAnUndoneRolloutThroughTheStagesAgain(t *testing.T) {
	for _, scaled := range []bool{false, true} {
		s := undone(t)
		if scaled {
			s.SetVar("prod", "large")
			s.Pass("update prod/shop")
			s.Green("prod/shop")
		}
		s.Decide("Retry", 3, "")
		s.Pass("update canary/dns")
		s.Green("canary/dns")
		s.Pass()
		s.BlockedBy(v1alpha1.ReasonSoaking)
		s.Wait(time.Hour)
		s.Pass("update prod/dns")
	}
}

func TestARetryOpensNoLaterStageBeforeItHasWorked(t *testing.T) {
	s := failedAfterPassing(t)
	s.Decide("Retry", 2, "")
	s.PassAnyhow()
	if s.PathOf("prod/dns") == "v2" {
		t.Fatal("prod got v2 while the canary is ", s.At("canary/dns").Status.Health.Status, s.Story())
	}
}

func TestAPendingRolloutDoesNotStopAScaleAfterAnUndo(t *testing.T) {
	s := undone(t)
	s.Push(3)
	s.Pass()
	s.History("Pending")
	s.SetVar("canary", "large")
	s.SetVar("prod", "large")
	s.RunOn()
	s.Wait(2 * time.Hour)
	s.RunOn()
	if s.PathOf("prod/shop") != "large" {
		t.Fatal("prod is not scaled", s.Story())
	}
}

func TestAPendingRolloutDoesNotStopAScaleOfProdAlone(t *testing.T) {
	s := deliverytest.Soaked(t, "prod2").WithShop()
	s.Spec.Rollout.MaxConcurrent = 1
	s.Soak(2)
	s.Decide("Undo", 3, "")
	s.RunOn()
	s.Push(3)
	s.Pass()
	s.SetVar("prod", "large")
	s.SetVar("prod2", "large")
	s.RunOn()
	if s.PathOf("prod2/shop") != "large" {
		t.Fatal("prod2 is not scaled; prod has ", s.PathOf("prod/shop"), s.Story())
	}
}

func TestAnUndoToAPromotedRolloutKeepsOrderAndMaxConcurrent(t *testing.T) {
	s := deliverytest.NewScript(t, "a", "b")
	s.Spec.Rollout.MaxConcurrent = 1
	s.Settle().Change("v2")
	s.Promote(2)
	s.Settle().Change("v3")
	s.Settle().Decide("Undo", 3, "")
	s.Pass("update a/dns")
}

func TestAnUndoReachesAStageWhoseLastPassedRolloutWasTakenBack(t *testing.T) {
	s := deliverytest.Soaked(t)
	s.Clusters[1].Held = true
	s.Change("v2")
	s.RunOn()
	s.Wait(2 * time.Hour)
	s.RunOn()
	s.Change(".") // 3 takes 2 back, and fails
	s.Pass("update canary/dns")
	s.Turn("Degraded", "canary/dns")
	s.Change("v4")
	s.Pass("update canary/dns")
	s.Turn("Degraded", "canary/dns")
	s.Decide("Undo", 4, "")
	s.PassAnyhow()
	s.Ruled(v1alpha1.ReasonAccepted, "stage canary returns to rollout 2")
	if s.PathOf("canary/dns") == "v4" {
		t.Fatal("the canary keeps the undone rollout: ", s.Plan.Blocked, s.Story())
	}
}

func TestAnUnrelatedFailureElsewhereStopsNoUndo(t *testing.T) {
	s := deliverytest.FailingTwice(t)
	s.Decide("Undo", 2, "")
	s.Pass("update a/dns")
}

func TestWithoutStagesAnUndoDeletesNothingThatEarlierRolloutsAdded(t *testing.T) {
	s := deliverytest.NewScript(t, "a", "b").Settle()
	s.Spec.DeletionPolicy = v1alpha1.WorkloadDelete
	s.Turn("Degraded", "b/web") // one app on one cluster, for weeks
	s.Spec.Apps = append(s.Spec.Apps, deliverytest.App("database"))
	s.RunOn()
	s.Spec.Apps[0].Source.Path = "typo"
	s.RunOn()
	s.Decide("Undo", 3, "")
	s.Pass("update a/dns", "update b/dns")
}

func TestAnUndoToAnUnpinnedRolloutTakesThePinnedCommitBack(t *testing.T) {
	s := deliverytest.NewScript(t, "canary", "prod")
	s.Spec.Apps = s.Spec.Apps[:1]
	s.Settle().Commit(2, nil)
	s.Spec.Rollout.Stages = []v1alpha1.Stage{deliverytest.StageOf("canary")}
	s.PassAnyhow()
	s.Expect("the revisions", s.Revisions("canary/dns", "prod/dns"), []string{deliverytest.Commit(2), deliverytest.Head})
	s.Turn("Degraded", "canary/dns")
	s.Green("prod/dns")
	s.PassAnyhow()
	s.Decide("Undo", 2, "")
	s.PassAnyhow()
	s.Ruled(v1alpha1.ReasonAccepted, "returns to rollout 1")
	s.Expect("the canary", s.Revisions("canary/dns"), []string{deliverytest.Head})
}

func TestAfterAnUndoAVarMayNameAnotherRef(t *testing.T) {
	s := deliverytest.Staged(t, []string{"canary"}, "prod")
	s.Spec.Apps = append(s.Spec.Apps, v1alpha1.App{Name: "shop", Source: &v1alpha1.Source{RepoURL: "https://git/shop", Path: ".", TargetRevision: "${cluster.vars.size}"}})
	s.SetVar("canary", "v1")
	s.SetVar("prod", "v1")
	s.Settle().Spec.Apps[0].Source.Path = "bad"
	s.Settle().Decide("Undo", 3, "")
	s.RunOn()
	s.Join("new")
	s.SetVar("new", "v2")
	s.RunOn()
	if !slices.ContainsFunc(s.Applications, func(live *argocd.Application) bool { return deliverytest.Place(live) == "new/shop" }) {
		t.Fatal(s.Plan.Blocked, s.Story())
	}
}

// failedAfterPassing has v2 passed by the canary and then Degraded there, while prod still runs the first spec.
func failedAfterPassing(t *testing.T) *deliverytest.Script {
	s := deliverytest.Soaked(t)
	s.Clusters[1].Held = true
	s.Change("v2")
	s.RunOn()
	s.Wait(2 * time.Hour)
	s.RunOn()
	s.Turn("Degraded", "canary/dns")
	s.PassAnyhow()
	s.Clusters[1].Held = false
	s.PassAnyhow()
	s.Expect("prod", s.PathOf("prod/dns"), ".")
	s.History("Halted")
	return s
}
