package health_test

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/test/deliverytest"
)

// hookFailed has a commit whose PostSync hook has failed on the canary, which has no soak, and no retries.
func hookFailed(t *testing.T, pinned bool) *deliverytest.Script {
	s := deliverytest.Staged(t, []string{"canary"}, "prod")
	s.Spec.Rollout.PinRevisions = &pinned
	s.Spec.Apps[0].SyncPolicy = &v1alpha1.SyncPolicy{Retry: v1alpha1.SyncRetry{Limit: new(int64(0))}}
	s.Settle().Change("v2")
	s.Pass("update canary/dns")
	s.Sync("canary/dns", "Failed")
	s.Pass()
	s.Expect("what is announced", s.Transitions, []string{v1alpha1.EventRolloutHalted})
	return s
}

func TestAFailedSyncEndsOnlyWithAGoodOne(t *testing.T) {
	for name, test := range map[string]struct {
		pinned bool
		move   func(*deliverytest.Script)
		does   []string
	}{
		"waiting":  {true, func(s *deliverytest.Script) { s.Wait(time.Hour) }, nil},
		"a README": {true, func(s *deliverytest.Script) { s.PushUnrelated(2) }, nil},
		"a README beside a Secret": {true, func(s *deliverytest.Script) {
			s.Secretive = []string{"dns"}
			s.PushUnrelated(2)
			s.Pass("update canary/dns")
			s.Green("canary/dns")
		}, []string{"retry canary/dns"}},
		"a README on a ref that is followed": {false, func(s *deliverytest.Script) {
			s.Ref = deliverytest.Commit(2)
			s.Green("canary/dns", "prod/dns")
		}, []string{"retry canary/dns"}},
		"deleting the Application": {true, func(s *deliverytest.Script) {
			s.Gone("canary/dns")
			s.Pass("create canary/dns")
			s.History("Halted")
			s.Green("canary/dns")
		}, []string{"retry canary/dns"}},
		"self-healing": {true, func(s *deliverytest.Script) {
			s.Sync("canary/dns", "Succeeded").Operation.Sync.Resources = true
		}, []string{"retry canary/dns"}},
		"a new sync option": {true, func(s *deliverytest.Script) {
			s.Spec.Apps[0].SyncPolicy.SyncOptions = []string{"ServerSideApply=true"}
			s.Pass("update canary/dns")
		}, []string{"retry canary/dns"}},
		"a Retry": {true, func(s *deliverytest.Script) {
			s.Decide("Retry", s.Newest(), "")
			s.Pass()
			s.Ruled(v1alpha1.ReasonAccepted, "synced again")
		}, []string{"retry canary/dns"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := hookFailed(t, test.pinned)
			test.move(s)
			if s.Pass(test.does...); test.does != nil {
				s.Sync("canary/dns", "Failed")
				s.Pass()
			}
			s.History("Halted")
			s.Expect("the phases", s.Phases(), []string{"Halted", "Waiting"})
			s.Sync("canary/dns", "Succeeded")
			s.Pass("update prod/dns")
		})
	}
}

func TestAnApplicationThatIsDeletedWhileItsHookRunsOwesASync(t *testing.T) {
	s := deliverytest.Staged(t, []string{"canary"}, "prod")
	s.Change("v2")
	s.Pass("update canary/dns")
	s.Sync("canary/dns", "Running").FinishedAt = nil
	s.Pass()
	s.Gone("canary/dns")
	s.Pass("create canary/dns")
	s.Green("canary/dns")
	s.Pass("retry canary/dns")
}

func TestASyncThatAPersonTerminatesIsNotStartedAgain(t *testing.T) {
	s := deliverytest.NewScript(t, "a").Settle()
	s.Sync("a/dns", "Failed").Message = "Operation terminated"
	s.Wait(time.Hour)
	s.Pass()
	s.BlockedBy(v1alpha1.ReasonApplicationFailed, "terminated", "rollout retry")
}

func TestASyncThatLackedItsProjectWasNoTry(t *testing.T) {
	s := hookFailed(t, true)
	s.Sync("canary/dns", "Error").Message = "InvalidSpecError: Application referencing project p which does not exist"
	s.Wait(time.Minute)
	s.Pass("retry canary/dns")
}

func TestAFixIsNotKeptWaitingByASyncThatIsBeingRetried(t *testing.T) {
	s := deliverytest.Soaked(t)
	s.Push(2)
	s.Pass("update canary/dns")
	s.Sync("canary/dns", "Running").RetryCount = 1
	s.Push(3)
	s.Pass("update canary/dns")
}

func TestASyncThatMayNotRetryWaitsForAPerson(t *testing.T) {
	s := deliverytest.NewScript(t, "a")
	s.Spec.Apps[0].SyncPolicy = &v1alpha1.SyncPolicy{Retry: v1alpha1.SyncRetry{Limit: new(int64(0))}}
	s.Settle().Sync("a/dns", "Failed")
	s.Pass()
	s.Wait(time.Hour)
	s.Pass()
	s.Decide(v1alpha1.ActionRetry, 1, "")
	s.Pass()
	s.Pass("retry a/dns")
}

func TestASyncThatWasGivenUpIsRetriedWithBackoff(t *testing.T) {
	s := deliverytest.NewScript(t, "a").Settle()
	fail := func(operation argocd.Operation) {
		live := s.At("a/dns")
		live.Operation, live.Status.OperationState = nil, &argocd.OperationState{
			Operation: operation, Phase: "Failed", FinishedAt: &metav1.Time{Time: s.Now}, SyncResult: &argocd.SyncResult{Source: live.Spec.Source, Revision: deliverytest.Head},
		}
	}
	fail(argocd.Operation{})
	s.Now = s.Now.Add(time.Hour)
	s.Pass() // A person's own sync is theirs to repeat.

	fail(argocd.Operation{InitiatedBy: argocd.Initiator{Automated: true}})
	for _, seconds := range []time.Duration{5, 10, 20, 40, 80, 160, 320, 600, 600} {
		s.Pass()
		s.Expect("the wait", s.Plan.RecheckAfter, (seconds-1)*time.Second)
		s.Now = s.Now.Add(s.Plan.RecheckAfter)
		s.Pass("retry a/dns")
		s.Expect("the sync", s.At("a/dns").Operation.Sync, argocd.SyncOperation{Revision: deliverytest.Head, Prune: true, SyncOptions: []string{"CreateNamespace=true"}})
		fail(*s.At("a/dns").Operation)
	}
}

func TestASyncIsEndedByANewSpecButByANewCommitOnlyIfItIsStuck(t *testing.T) {
	s := deliverytest.NewScript(t, "a").Settle()
	run := func(automated bool) {
		s.At("a/dns").Status.OperationState = &argocd.OperationState{
			Operation: argocd.Operation{InitiatedBy: argocd.Initiator{Automated: automated}}, Phase: "Running",
			SyncResult: &argocd.SyncResult{Source: *deliverytest.App("dns").Source, Revision: deliverytest.Head},
		}
	}
	run(true)
	s.Ref = deliverytest.Commit(2)
	s.Green("a/dns")
	s.Pass()
	s.Now = s.Now.Add(10 * time.Minute)
	s.Pass("terminate a/dns")
	s.BlockedBy(v1alpha1.ReasonTimedOut, "syncing")

	s.Spec.Apps[0].Source.Path = "v2"
	s.Pass("update a/dns")
	s.Green("a/dns")
	run(false)
	s.Pass()
	run(true)
	s.Pass("terminate a/dns")
	s.Pass()
}

func TestARefreshIsAskedForOnlyWhenItWouldTellMore(t *testing.T) {
	tie := func(a *argocd.Application) {
		a.Status.ReconciledAt = &metav1.Time{Time: deliverytest.Now}
		a.Status.OperationState = &argocd.OperationState{Phase: "Succeeded", FinishedAt: &metav1.Time{Time: deliverytest.Now}}
	}
	asked := func(a *argocd.Application) {
		tie(a)
		a.Annotations = map[string]string{"argocd.argoproj.io/refresh": "hard"}
	}
	invalid := func(a *argocd.Application) {
		a.Status.Conditions = []argocd.Condition{{Type: "InvalidSpecError", LastTransitionTime: &metav1.Time{Time: deliverytest.Now}}}
	}
	for _, test := range []struct {
		name             string
		edit             func(*argocd.Application)
		elapsed, recheck time.Duration
		refreshes        int
	}{
		{"ready", func(*argocd.Application) {}, 0, 0, 0},
		{"a tie, while its second lasts", tie, 300 * time.Millisecond, 700 * time.Millisecond, 0},
		{"a tie, once its second is over", tie, time.Second, time.Second, 1},
		{"a tie, with a refresh pending", asked, time.Second, time.Second, 0},
		{"a tie, by a clock that is ahead", tie, -time.Hour, time.Second, 1},
		{"an invalid spec that may only be new", invalid, 5 * time.Second, time.Second, 1},
		{"a spec that stays invalid", func(a *argocd.Application) {
			invalid(a)
			a.Annotations[v1alpha1.AnnotationUnproven] = "2026-01-01T12:00:00Z failed"
		}, time.Minute, 0, 0},
	} {
		state := deliverytest.Settle(t, deliverytest.Fresh())
		state.Now = deliverytest.Now.Add(test.elapsed)
		test.edit(deliverytest.ProdWeb(&state))
		if plan := deliverytest.Next(t, state); len(plan.Refresh) != test.refreshes || plan.RecheckAfter != test.recheck {
			t.Errorf("%s: refreshes %q, and rechecks after %s", test.name, deliverytest.Places(plan.Refresh), plan.RecheckAfter)
		}
	}
}
