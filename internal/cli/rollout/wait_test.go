package rollout

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/test/clitest"
)

// reported is a WorkloadApp whose status has seen rollout 2 in a phase. A verdict is Ready, a reason, or Stalled and a reason.
func reported(refresh, phase, verdict, stage string) string {
	reason, stalled := strings.CutPrefix(verdict, "Stalled ")
	truth := map[bool]string{true: "True", false: "False"}
	return clitest.Resource("WorkloadApp", fmt.Sprintf("name: platform, annotations: {argofleet.io/refresh: %s}", refresh), "",
		fmt.Sprintf(`lastHandledRefresh: old, rollout: {number: 2, phase: %s}, stages: [{name: prod, %s}],
  conditions: [{type: Ready, status: %q, reason: %s}, {type: Stalled, status: %q}]`, phase, stage, truth[reason == "Ready"], reason, truth[stalled]))
}

func TestAWaitEndsWhenOnlyAPersonCanGoOn(t *testing.T) {
	const good, failed, goesOn = "good", "failed", "goes on"
	for name, test := range map[string]struct{ second, workload, want string }{
		"delivered":             {"Complete", reported("old", "Complete", "Ready", ""), good},
		"up for approval":       {"Waiting", reported("old", "Waiting", "WaitingForApproval", "awaitsApproval: 2"), good},
		"pending after an undo": {"Pending", reported("old", "Pending", "Stalled WaitingForApproval", ""), good},
		"gone back":             {"Undone", reported("old", "Undone", "Stalled Undone", "phase: Proven"), good},
		"halted":                {"Halted", reported("old", "Halted", "Stalled ApplicationFailed", ""), failed},
		"soaking":               {"Progressing", reported("old", "Progressing", "Soaking", ""), goesOn},
		"outside a window":      {"Waiting", reported("old", "Waiting", "WaitingForWindow", ""), goesOn},
		"going back":            {"Undone", reported("old", "Undone", "Stalled Undone", "phase: Progressing"), goesOn},
		"just refreshed":        {"Complete", reported("new", "Complete", "Ready", ""), goesOn},
		"just undone":           {"Undone", reported("old", "Complete", "Ready", ""), goesOn},
		"just approved":         {"Progressing", reported("old", "Waiting", "WaitingForApproval", "awaitsApproval: 2"), goesOn},
		"just retried":          {"Progressing", reported("old", "Halted", "Stalled ApplicationFailed", ""), goesOn},
	} {
		synctest.Test(t, func(t *testing.T) {
			shell := withHistory(t, "", "Complete, "+test.second)
			shell.Put(test.workload)
			outcome, got := shell.Run(both, "rollout status platform --wait"), good
			if strings.Contains(outcome.ErrOut, "gave up waiting") && outcome.Code == 1 {
				got = goesOn
			} else if outcome.Code != 0 {
				got = failed
			}
			if got != test.want || !strings.Contains(outcome.Out, "Rollout 2") {
				t.Errorf("%s: %s, want %s:\n%s%s", name, got, test.want, outcome.ErrOut, outcome.Out)
			}
		})
	}
}

func TestAWaitShowsWhatItEndsOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		shell := withHistory(t, "", "Complete, Complete")
		shell.Put(reported("old", "Progressing", "Soaking", ""))
		time.AfterFunc(time.Minute+time.Second, func() { shell.Put(reported("old", "Complete", "Ready", "")) })
		shell.Run(both, "rollout status platform --timeout 1h").Ends(2, "--timeout goes with --wait")
		shell.Run(both, "rollout status platform --wait --timeout 0").Ends(1, "not ready (Soaking)")
		shell.Run(both, "rollout status platform --wait").Ends(0, "platform is ready")
	})
}

func TestAnAutomaticUndoFailsAWait(t *testing.T) {
	history := historyOf("Complete, Undone")
	history.Workload.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionReady, Reason: v1alpha1.ReasonUndone}}
	for _, automatic := range []bool{false, true} {
		history.Newest().Decisions = []v1alpha1.AcceptedDecision{{Action: v1alpha1.ActionUndo, Automatic: automatic}}
		if hasFailed(history) != automatic {
			t.Errorf("with automatic %v, failing is %v", automatic, !automatic)
		}
	}
}
