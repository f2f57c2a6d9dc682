// Package patch is the commands that make one change to one resource: hold, release, drain, rotate, replace,
// approve-adoption and approve-removal. Each says what the operator will do, writes a merge patch, and does not wait.
// A new one needs a planner, and a function like Rotate. It may import session, output, fleet and the layers below.
package patch

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/internal/cli/output"
	"github.com/argofleet/argofleet/internal/cli/session"
	"github.com/argofleet/argofleet/internal/fleet"
)

// step is a change to one resource.
type step struct {
	// effect completes a sentence that starts with the resource.
	effect string
	// patch is nil if there is nothing to do.
	patch session.MergePatch
	// destructive is true of a step that deletes or moves workloads, and so has to be confirmed.
	destructive bool
	// details, if set, continues the effect with what has to be read from other resources.
	details func(context.Context, *session.Session) string
}

// planner decides on a step, with no I/O. An error says why the resource cannot take it.
type planner func(resource client.Object) (step, error)

// patcher is all that these commands have in common.
type patcher struct {
	*session.Session
	use, short string
	// kinds are those that the argument may name. A bare name is of the first that has it.
	kinds []fleet.Kind
	plan  planner
	// asks gives --yes to a command whose step may be destructive.
	asks bool

	dryRun, yes bool
}

// command is called on a copy, which then holds the flags' values.
func (p patcher) command(s *session.Session) *cobra.Command {
	p.Session = s
	command := &cobra.Command{
		Use: p.use, Short: p.short, Args: session.OneArgument, ValidArgsFunction: s.CompleteResources(p.kinds...),
		RunE: func(command *cobra.Command, args []string) error { return p.run(command.Context(), args[0]) },
	}
	command.Flags().BoolVar(&p.dryRun, "dry-run", false, "Say what would happen, and change nothing")
	if p.asks {
		command.Flags().BoolVarP(&p.yes, "yes", "y", false, "Do not ask")
	}
	s.AddOutputFlag(command)
	return command
}

// run says what will happen before it asks, so that a person knows what they agree to.
func (p patcher) run(ctx context.Context, argument string) error {
	reference, err := p.Identify(ctx, argument, p.kinds...)
	if err != nil {
		return err
	}
	resource, err := p.Read(ctx, reference)
	if err != nil {
		return err
	}
	planned, err := p.plan(resource)
	if err != nil {
		return fmt.Errorf("%s: %w", reference, err)
	}
	if planned.details != nil {
		planned.effect += planned.details(ctx, p.Session)
	}
	p.Note("%s: %s.", reference, planned.effect)
	report := output.Change{
		Kind: reference.Kind.Kind, Namespace: p.Namespace, Name: reference.Name,
		Effect: planned.effect, Changed: planned.patch != nil && !p.dryRun,
	}
	if !report.Changed {
		return p.PrintResult(report, outcome(p.Session, false))
	}
	if planned.destructive && !p.yes {
		if err := p.Confirm(ctx, "this can delete or move workloads"); err != nil {
			return err
		}
	}
	if err := p.Cluster.Merge(ctx, resource, planned.patch); err != nil {
		return fmt.Errorf("patching %s: %w", reference, err)
	}
	return p.PrintResult(report, outcome(p.Session, true))
}

// outcome is the last line of each of these commands.
func outcome(s *session.Session, changed bool) string {
	if !changed {
		return output.Unchanged + "\n"
	}
	return "Requested. To follow it: kubectl argofleet status -n " + s.Namespace + " --watch\n"
}

// lines continues an effect with a list, if that has anything in it.
func lines(heading string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	var text strings.Builder
	text.WriteString(".\n" + heading + ":")
	for _, item := range items {
		text.WriteString("\n  " + output.OneLine(item))
	}
	return text.String()
}
