package rollout

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/cli/output"
	"github.com/argofleet/argofleet/internal/cli/session"
	"github.com/argofleet/argofleet/internal/fleet"
)

// statusReport is what rollout status prints under -o.
type statusReport struct {
	historyReport `json:",inline"`
	// State, Reason and Message are the WorkloadApp's.
	State    fleet.State            `json:"state"`
	Reason   string                 `json:"reason,omitempty"`
	Message  string                 `json:"message,omitempty"`
	Stages   []v1alpha1.StageStatus `json:"stages,omitempty"`
	Blocked  []v1alpha1.Blocked     `json:"blocked,omitempty"`
	Warnings []v1alpha1.Blocked     `json:"warnings,omitempty"`
	Next     []suggestion           `json:"next,omitempty"`
}

func statusCommand(shared *session.Session) *cobra.Command {
	s := &subject{Session: shared}
	command := &cobra.Command{
		Use:   "status WORKLOADAPP",
		Short: "Show the rollouts in flight, what each stage waits for, and what to do next",
		Long: "Show the rollouts in flight, or else the newest, with each stage's gates, and what to do next.\n" +
			"To wait until every stage has a commit, use kubectl argofleet status --wait --revision.",
		Example: "  kubectl argofleet rollout status platform --wait",
	}
	wait := command.Flags().Bool("wait", false,
		"First wait until all is delivered, undone or up for approval; exit with 1 if it fails or the time runs out")
	timeout := command.Flags().Duration("timeout", 10*time.Minute, "How long to wait; 0 looks once")
	command.PreRunE = func(command *cobra.Command, _ []string) error {
		if command.Flags().Changed("timeout") && !*wait {
			return errors.New("--timeout goes with --wait")
		}
		return nil
	}
	s.attach(command, func(ctx context.Context, history *fleet.History) (verdict error) {
		if *wait {
			history, verdict = s.awaitRest(ctx, history, *timeout)
		}
		report := s.statusOf(history)
		return cmp.Or(s.PrintResult(report, drawStatus(history, report)), verdict)
	})
	return command
}

// statusOf reports on the rollouts in flight, or else on the newest.
// One that was undone automatically is shown until a fix has begun, since it holds the cause.
func (s *subject) statusOf(history *fleet.History) statusReport {
	failed := history.UndoneAutomatically()
	if asked := history.Asked(); asked == nil || (!asked.Undone() && asked.Phase != v1alpha1.RolloutPending) {
		failed = nil
	}
	idle := history.Last((*fleet.Rollout).InFlight) == nil
	shown := history.Where(func(rollout *fleet.Rollout) bool {
		return rollout.InFlight() || rollout == failed || (idle && rollout == history.Newest())
	})
	node, status := fleet.NodeOf(fleet.Workload, history.Workload), history.Workload.Status
	return statusReport{
		historyReport: historyReport{s.Namespace, s.reference.Name, shown},
		State:         node.State, Reason: node.Reason, Message: node.Message,
		Stages: status.Stages, Blocked: status.Blocked, Warnings: status.Warnings, Next: s.next(history),
	}
}

// drawStatus goes from the verdict to the detail, and ends with what to do next.
func drawStatus(history *fleet.History, report statusReport) string {
	var text strings.Builder
	title := "WorkloadApp " + report.Name + " is ready"
	if report.State != fleet.Ready {
		title = "WorkloadApp " + report.Name + " is not ready (" + report.Reason + ")"
	}
	// A condition's message repeats the first entry that is blocked.
	if len(report.Blocked) == 0 || report.Blocked[0].Reason != report.Reason {
		title = clause(title, ": ", report.Message)
	}
	text.WriteString(output.OneLine(title) + "\n")
	for _, rollout := range report.Rollouts {
		text.WriteString("\n" + drawRollout(history, rollout, false))
	}
	var rest strings.Builder
	byHealth := map[bool][]v1alpha1.Blocked{}
	for _, entry := range report.Blocked {
		byHealth[entry.Healthy] = append(byHealth[entry.Healthy], entry)
	}
	section(&rest, "Blocked", blockedRows(byHealth[false]))
	section(&rest, "Healthy, and waiting", blockedRows(byHealth[true]))
	section(&rest, "Warnings", blockedRows(report.Warnings))
	var next [][]string
	for _, one := range report.Next {
		next = append(next, []string{one.Purpose, one.Command})
	}
	section(&rest, "Next", next)
	return clause(text.String(), "\n", rest.String())
}

func blockedRows(entries []v1alpha1.Blocked) (rows [][]string) {
	for _, entry := range entries {
		where := clause(cmp.Or(entry.App, "all apps"), " on ", entry.Cluster)
		rows = append(rows, []string{where, entry.Reason, entry.Message})
	}
	return rows
}
