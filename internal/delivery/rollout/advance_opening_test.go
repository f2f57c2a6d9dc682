package rollout_test

import (
	"slices"
	"testing"
	"time"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/test/deliverytest"
)

// gated has dns on a canary with no soak, and then on the stage prod, which gets its gates once it has settled.
func gated(t *testing.T, prod v1alpha1.Stage, others ...string) *deliverytest.Script {
	s := deliverytest.Staged(t, []string{"canary"}, append([]string{"prod"}, others...)...)
	prod.Name = "prod"
	s.Spec.Rollout.Stages = append(s.Spec.Rollout.Stages, prod)
	return s
}

// throughCanary brings a commit as far as prod's gates.
func throughCanary(s *deliverytest.Script, commit int, want ...string) {
	s.Helper()
	s.Push(commit)
	s.Pass("update canary/dns")
	s.Green("canary/dns")
	s.Pass(want...)
}

// afternoon opens an hour after a script begins, for an hour.
var afternoon = []v1alpha1.Window{{Start: "14:00", End: "15:00", TimeZone: "Europe/Berlin"}}

func TestAnApprovalIsForOneStageAndOneRollout(t *testing.T) {
	s := gated(t, v1alpha1.Stage{Approval: true})
	throughCanary(s, 2)
	s.Expect("the events", s.Transitions, []string{"StagePassed", "WaitingForApproval"})
	s.Wait(1000 * time.Hour)
	s.Pass()
	s.Expect("the events, much later", s.Transitions, nil)
	s.BlockedBy(v1alpha1.ReasonWaitingForApproval, "rollout 2", "rollout approve platform --stage prod")
	throughCanary(s, 3)
	s.Expect("what waits", s.Plan.Stages[1].AwaitsApproval, 3)

	s.Decide(v1alpha1.ActionApprove, 2, "")
	s.Pass()
	s.Ruled(v1alpha1.ReasonNothingToDo, "set stage to prod")
	s.Decide(v1alpha1.ActionApprove, 2, "canary")
	s.Pass()
	s.Ruled(v1alpha1.ReasonNothingToDo, "asks for no approval")

	s.Decide(v1alpha1.ActionApprove, 2, "prod")
	s.Pass("update prod/dns")
	s.RunOn()
	s.Expect("prod", s.Revisions("prod/dns"), []string{deliverytest.Commit(2)})
	s.History("Complete", "Waiting")
}

func TestAnEarlyApprovalSkipsNoEarlierStage(t *testing.T) {
	s := gated(t, v1alpha1.Stage{Approval: true})
	s.Push(2)
	s.Pass("update canary/dns")
	s.Expect("what waits", s.Plan.Stages[1].AwaitsApproval, 0)
	s.Decide(v1alpha1.ActionApprove, 2, "prod")
	s.Pass()
	s.Green("canary/dns")
	s.Pass("update prod/dns")
}

func TestWhatChangesNothingInAStageNeedsNoApprovalAndVoidsNone(t *testing.T) {
	s := gated(t, v1alpha1.Stage{Approval: true, Windows: afternoon})
	s.Join("new")
	s.Pass("create new/dns")
	s.RunOn()
	s.History("Complete", "Complete")

	throughCanary(s, 2)
	s.Decide(v1alpha1.ActionApprove, 3, "prod")
	s.PushUnrelated(3)
	s.Pass()
	s.Join("newer")
	s.Pass("create newer/dns")
	s.RunOn()
	s.BlockedBy(v1alpha1.ReasonWaitingForWindow, "rollout 4")
	s.Wait(time.Hour)
	s.Pass("update prod/dns", "update new/dns", "update newer/dns")
}

func TestAFirstStageMayBeApprovedForAnEarlierRolloutUntilThatIsReverted(t *testing.T) {
	s := deliverytest.Staged(t, []string{"canary"}, "prod")
	s.Spec.Rollout.Stages[0].Approval = true
	original := s.Settings("dns", s.Ref)
	for commit := 2; commit < 5; commit++ {
		s.Push(commit)
		s.Pass()
	}
	s.History("Waiting", "Waiting", "Waiting")
	s.Decide(v1alpha1.ActionApprove, 3, "canary")
	s.Pass("update canary/dns")
	s.RunOn()
	s.History("Superseded", "Complete", "Waiting")

	s.Push(5)
	s.Pass()
	s.Commit(6, s.Settings("dns", deliverytest.Commit(3)))
	s.Webhook()
	s.Pass()
	s.Decide(v1alpha1.ActionApprove, 4, "canary")
	s.Pass()
	s.Ruled(v1alpha1.ReasonSuperseded, "rollout 6")

	s.Commit(7, original)
	s.Webhook()
	s.Pass()
	s.BlockedBy(v1alpha1.ReasonWaitingForApproval, "rollout 7")
}

func TestAWaitForApprovalKeepsTheHistoryShortAndWhatWasApproved(t *testing.T) {
	s := gated(t, v1alpha1.Stage{Approval: true, Windows: afternoon})
	s.Spec.Rollout.HistoryLimit = new(int32(2))
	throughCanary(s, 2)
	s.Decide(v1alpha1.ActionApprove, 2, "prod")
	for commit := 3; commit < 20; commit++ {
		throughCanary(s, commit)
	}
	if len(s.Records) > 6 {
		t.Errorf("it keeps%s", s.Story())
	}
	s.Wait(time.Hour)
	s.Pass("update prod/dns")
	s.Expect("prod", s.Revisions("prod/dns"), []string{deliverytest.Commit(2)})
}

func TestNoApprovalOutlastsAnUndo(t *testing.T) {
	s := gated(t, v1alpha1.Stage{Approval: true})
	throughCanary(s, 2)
	s.Decide(v1alpha1.ActionApprove, 2, "prod")
	s.RunOn()
	s.Spec.Rollout.Stages[1].Windows = afternoon
	s.Decide(v1alpha1.ActionUndo, 2, "")
	s.Pass("update canary/dns", "update prod/dns")
	s.RunOn()
	s.Decide(v1alpha1.ActionRetry, 2, "")
	s.RunOn()
	s.BlockedBy(v1alpha1.ReasonWaitingForApproval)
}

func TestAChangeBeginsOnlyInAWindowAndMayEndOutside(t *testing.T) {
	s := gated(t, v1alpha1.Stage{Windows: afternoon, Soak: deliverytest.SoakOf(2 * time.Hour)})
	throughCanary(s, 2)
	s.BlockedBy(v1alpha1.ReasonWaitingForWindow, "opens Thu 2026-01-01 14:00 CET")
	s.Wait(s.Plan.RecheckAfter)
	s.Expect("the time of the next pass", s.Now, s.Plan.Stages[1].WindowOpensAt.UTC())
	s.Pass("update prod/dns")
	s.RunOn()
	s.Wait(3 * time.Hour)
	s.Pass()
	s.History("Complete")
}

func TestWhenAWindowClosesAClusterFinishesAndNoOtherBegins(t *testing.T) {
	s := deliverytest.NewScript(t, "a", "b")
	s.Spec.Rollout = v1alpha1.Rollout{MaxConcurrent: 1, Stages: []v1alpha1.Stage{{Name: "all"}}}
	s.Settle().Spec.Rollout.Stages[0].Windows = afternoon
	s.Wait(time.Hour)
	s.Change("v2")
	s.Pass("update a/dns")
	s.Wait(time.Hour)
	s.Green("a/dns")
	s.Pass("update a/web")
	s.Green("a/web")
	s.Pass()
	s.BlockedBy(v1alpha1.ReasonWaitingForWindow, "opens Fri 2026-01-02 14:00 CET")

	// What it has is still restored.
	s.Gone("b/dns")
	s.Pass("create b/dns")
	s.Green("b/dns")
	s.Pass()
	s.Wait(s.Plan.RecheckAfter)
	s.Pass("update b/dns")
}

func TestAClusterThatHasLaggedWaitsForTheNextWindow(t *testing.T) {
	s := gated(t, v1alpha1.Stage{Windows: afternoon}, "held")
	setHeld := func(held bool) {
		s.Clusters = slices.Clone(s.Clusters)
		s.Clusters[2].Held = held
	}
	setHeld(true)
	s.Pass("hold held/dns")
	s.Wait(time.Hour)
	throughCanary(s, 2, "update prod/dns")
	s.RunOn()
	s.History("Complete")
	s.Wait(time.Hour)
	setHeld(false)
	s.RunOn()
	s.Expect("its revision", s.Revisions("held/dns"), []string{deliverytest.Head})
	s.BlockedBy(v1alpha1.ReasonWaitingForWindow)
	s.Wait(s.Plan.RecheckAfter)
	s.Pass("update held/dns")
}

func TestAWrongTimeZoneIsNamedAtOnceAndOpensNothing(t *testing.T) {
	s := gated(t, v1alpha1.Stage{Windows: []v1alpha1.Window{{Start: "00:00", End: "24:00", TimeZone: "Europe/Berln"}}})
	s.Pass()
	s.BlockedBy(v1alpha1.ReasonInvalidSpec, `stage prod: windows[0]: there is no time zone "Europe/Berln"`)
	throughCanary(s, 2)
	s.Spec.Rollout.Stages[1].Windows[0].TimeZone = "Europe/Berlin"
	s.Pass("update prod/dns")
}

func TestAnApprovalDoesNotStandForAReturnToWhatAStageHasLeftBehind(t *testing.T) {
	s := gated(t, v1alpha1.Stage{Approval: true})
	for _, path := range []string{"v2", "v3"} {
		s.Change(path)
		s.RunOn()
		s.Decide(v1alpha1.ActionApprove, s.Newest(), "prod")
		s.RunOn()
	}
	s.Change("v2")
	s.RunOn()
	s.Expect("prod", s.PathOf("prod/dns"), "v3")
	s.BlockedBy(v1alpha1.ReasonWaitingForApproval, "rollout 4")
}

func TestAnApprovalDoesNotPassToAChangeWhileTheStagesClustersAreAway(t *testing.T) {
	s := gated(t, v1alpha1.Stage{Approval: true})
	s.Change("v2")
	s.RunOn()
	s.Decide(v1alpha1.ActionApprove, s.Newest(), "prod")
	s.RunOn()
	s.Change("v3")
	s.RunOn()
	all := s.Clusters
	s.Clusters = all[:1:1]
	s.PassAnyhow()
	s.Clusters = all
	s.RunOn()
	s.Expect("prod", s.PathOf("prod/dns"), "v2")
}
