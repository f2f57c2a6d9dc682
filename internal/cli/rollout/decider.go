package rollout

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/cli/output"
	"github.com/argofleet/argofleet/internal/cli/session"
	"github.com/argofleet/argofleet/internal/fleet"
)

// decider is a command that creates one RolloutDecision.
type decider struct {
	subject
	action v1alpha1.DecisionAction
	// choose picks the rollout, unless number names it. An approval has toApprove instead.
	choose func(*fleet.History) (*fleet.Rollout, error)

	number               number
	stage, reason        string
	dryRun, yes, refresh bool
	timeout              time.Duration
}

// decisionReport starts with the fields that every command which changes a resource prints.
type decisionReport struct {
	output.Change `json:",inline"`

	Action    v1alpha1.DecisionAction `json:"action"`
	Rollout   v1alpha1.RolloutSummary `json:"rollout"`
	Stage     string                  `json:"stage,omitempty"`
	Withdraws []int64                 `json:"withdraws,omitempty"`
	Stages    []stageEffect           `json:"stages,omitempty"`
	Skips     []string                `json:"skips,omitempty"`
	// Decision names the RolloutDecision. Reason and Message are the operator's answer to it.
	Decision string `json:"decision,omitempty"`
	Reason   string `json:"reason,omitempty"`
	Message  string `json:"message,omitempty"`
}

func newDecider(s *session.Session, action v1alpha1.DecisionAction) *decider {
	return &decider{subject: subject{Session: s}, action: action}
}

// skipsGates is true of the decisions that change clusters without a soak, and so are confirmed first.
func (d *decider) skipsGates() bool {
	return d.action == v1alpha1.ActionUndo || d.action == v1alpha1.ActionPromote
}

// command adds the flags that all decisions take.
func (d *decider) command(command *cobra.Command) *cobra.Command {
	d.attach(command, d.run)
	command.PreRunE = d.checkFlags
	flags := command.Flags()
	flags.StringVar(&d.reason, "reason", "", "Why, for the history")
	flags.BoolVar(&d.dryRun, "dry-run", false, "Say what would happen, and change nothing")
	flags.DurationVar(&d.timeout, "timeout", time.Minute, "How long to wait for each answer of the operator")
	if d.skipsGates() {
		flags.BoolVarP(&d.yes, "yes", "y", false, "Do not ask")
	}
	// An undo is about what runs, and must not wait for Git.
	if d.action != v1alpha1.ActionUndo {
		flags.BoolVar(&d.refresh, "refresh", true, "First have the operator look for a new commit, and record it")
	}
	return command
}

func (d *decider) stageFlag(command *cobra.Command, usage string) {
	command.Flags().StringVar(&d.stage, "stage", "", usage)
	d.complete(command, "stage", func(history *fleet.History) []string { return stageNames(history.Rollouts) })
}

// checkFlags refuses before the refresh is asked for, so that a bad command line changes nothing.
func (d *decider) checkFlags(command *cobra.Command, _ []string) error {
	if err := session.CheckReason(d.reason); err != nil {
		return err
	}
	switch {
	case command.Flags().Changed("stage") && d.stage == "":
		// A script's variable may be unset, and no stage would mean all of them.
		return errors.New("--stage is empty; name a stage, or leave the flag out")
	case d.timeout <= 0:
		return errors.New("--timeout must be more than 0, such as 30s")
	}
	return nil
}

// run says what a decision is expected to do, has that confirmed, creates it, and prints the operator's answer.
func (d *decider) run(ctx context.Context, history *fleet.History) (err error) {
	if err := session.CheckActive(history.Workload); err != nil {
		return fmt.Errorf("%s: %w", d.reference, err)
	}
	// A dry run writes nothing, so it cannot ask for a refresh.
	if d.refresh && !d.dryRun {
		if history, err = d.catchUp(ctx, history); err != nil {
			return err
		}
	}
	d.warn(history.Workload)
	planned, err := d.plan(history)
	if err != nil {
		return fmt.Errorf("%s: %s", d.reference, output.OneLine(err.Error()))
	}
	d.announce(planned)
	rollout := planned.rollout
	report := &decisionReport{
		Change: output.Change{
			Kind: d.reference.Kind.Kind, Namespace: d.Namespace, Name: d.reference.Name, Effect: planned.effect,
		},
		Action: d.action, Stage: planned.stage, Withdraws: planned.withdraws, Stages: planned.stages,
		Skips: planned.skips,
		Rollout: v1alpha1.RolloutSummary{
			Name: rollout.Name, Number: rollout.Number, Phase: rollout.Phase, Revision: rollout.Revision,
		},
	}
	if d.dryRun {
		return d.print(report)
	}
	if err := d.confirm(ctx); err != nil {
		return err
	}
	decision, err := d.submit(ctx, planned)
	if err != nil {
		return err
	}
	report.Decision = decision.Name
	verdict := d.awaitAnswer(ctx, decision, report)
	// Under -o a refusal is printed too, for a script to read its reason.
	if verdict != nil && d.Format == "" {
		return verdict
	}
	return errors.Join(d.print(report), verdict)
}

// plan picks the rollout, and works out what the decision would do to each stage.
func (d *decider) plan(history *fleet.History) (plan, error) {
	if d.action == v1alpha1.ActionApprove {
		approval, err := toApprove(history, d.number, d.stage)
		if err != nil {
			return plan{}, err
		}
		return planApproval(approval), nil
	}
	rollout, err := d.choose(history)
	if d.number != 0 {
		rollout, err = numbered(history, d.number)
	}
	switch {
	case err != nil:
		return plan{}, err
	case d.action == v1alpha1.ActionUndo:
		return planUndo(history, rollout), nil
	case d.action == v1alpha1.ActionPromote:
		planned := planOnward(rollout, d.action, d.stage)
		planned.skips = skippedBy(history, rollout, d.stage)
		return planned, nil
	default:
		return planOnward(rollout, d.action, d.stage), nil
	}
}

// warn says when the history may lack the very change that the user has in mind.
func (d *decider) warn(workload *v1alpha1.WorkloadApp) {
	if workload.Status.ObservedGeneration != workload.Generation {
		d.Note("warning: the operator has not seen the latest change of the spec, so no rollout holds that yet")
	}
	if trouble := fleet.SourceTrouble(workload); trouble != "" {
		d.Note("warning: a source is unavailable, so a newer commit may not be recorded: %s", output.OneLine(trouble))
	}
}

// announce leaves out the revisions for an Undo, which would be read as those that it goes back to.
func (d *decider) announce(planned plan) {
	d.Note("%s: %s.", d.reference, output.OneLine(planned.effect))
	for _, revision := range planned.rollout.Revisions {
		if d.action != v1alpha1.ActionUndo {
			d.Note("  %s", output.OneLine(describeRevision(revision)))
		}
	}
	for _, stage := range planned.stages {
		d.Note("  %s.", output.OneLine("Stage "+stage.Name+" "+stage.Effect))
	}
	for _, skipped := range planned.skips {
		d.Note("warning: this skips %s", output.OneLine(skipped))
	}
}

func (d *decider) confirm(ctx context.Context) error {
	// A pipeline promotes its hotfix without --yes, so promote asks only on a terminal.
	scripted := d.action == v1alpha1.ActionPromote && !d.CanAsk()
	if d.yes || !d.skipsGates() || scripted {
		return nil
	}
	return d.Confirm(ctx, "this skips gates")
}

func (d *decider) print(report *decisionReport) error {
	if !report.Changed {
		return d.PrintResult(report, output.Unchanged+"\n")
	}
	const accepted = "Accepted: %s\nTo follow it: %s\n"
	return d.PrintResult(report, fmt.Sprintf(accepted, output.OneLine(report.Message), d.commandLine("rollout status")))
}
