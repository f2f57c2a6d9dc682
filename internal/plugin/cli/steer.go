package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/printers"

	"github.com/argofleet/argofleet/internal/plugin/kube"
	"github.com/argofleet/argofleet/internal/plugin/steer"
)

// steerCommand is one that makes one change to one resource.
type steerCommand struct {
	*plugin
	use, short string
	kinds      []kube.Kind
	plan       steer.Planner
	// undo, if set, is planned under --undo.
	undo steer.Planner
	// asks is true of a command whose step may be destructive.
	asks bool

	undoing, dryRun, yes bool
	output               format
}

func (p *plugin) steering() (commands []*cobra.Command) {
	holdable := []kube.Kind{kube.Workload, kube.Cluster, kube.Application}
	for _, s := range []*steerCommand{
		{use: "rotate (MANAGEDCLUSTER | aci/NAME)", short: "Replace the token of a cluster, or of a remote home, now", kinds: []kube.Kind{kube.Cluster, kube.Instance}, plan: steer.Rotate},
		{use: "hold (WORKLOADAPP | amc/NAME | app/NAME)", short: "Turn auto-sync off, and keep hand edits", kinds: holdable, plan: steer.Hold},
		{use: "release (WORKLOADAPP | amc/NAME | app/NAME)", short: "End a hold", kinds: holdable, plan: steer.Release},
		{use: "promote WORKLOADAPP", short: "Send the current change everywhere at once, past its gates", kinds: []kube.Kind{kube.Workload}, plan: steer.Promote},
		{use: "approve-removal WORKLOADAPP", short: "Delete the workloads of clusters that no longer match", kinds: []kube.Kind{kube.Workload}, plan: steer.ApproveRemoval, asks: true},
		{use: "drain MANAGEDCLUSTER", short: "Delete all that WorkloadApps deployed to a cluster", kinds: []kube.Kind{kube.Cluster}, plan: steer.Drain, undo: steer.Undrain, asks: true},
	} {
		s.plugin = p
		commands = append(commands, s.command())
	}
	return commands
}

func (s *steerCommand) command() *cobra.Command {
	command := &cobra.Command{
		Use: s.use, Short: s.short, Args: oneArgument, ValidArgsFunction: s.completeResources(s.kinds...),
		RunE: func(command *cobra.Command, args []string) error { return s.run(command.Context(), args[0]) },
	}
	command.Flags().BoolVar(&s.dryRun, "dry-run", false, "Say what would happen, and change nothing")
	if s.asks {
		command.Flags().BoolVarP(&s.yes, "yes", "y", false, "Do not ask")
	}
	if s.undo != nil {
		command.Flags().BoolVar(&s.undoing, "undo", false, "Install the apps again")
	}
	s.output.addFlag(command)
	return command
}

func oneArgument(command *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("this takes one argument: %s", command.UseLine())
	}
	return nil
}

func (s *steerCommand) run(ctx context.Context, argument string) error {
	reference, err := kube.ParseReference(argument, s.kinds...)
	if err != nil {
		return err
	}
	cluster, namespace, err := s.connect()
	if err != nil {
		return err
	}
	resource, err := steer.Read(ctx, cluster, namespace, reference)
	if err != nil {
		return err
	}
	if s.undoing {
		s.plan = s.undo
	}
	step, err := s.plan(resource)
	if err != nil {
		return fmt.Errorf("%s: %w", reference, err)
	}
	s.note("%s: %s.", reference, step.Effect)
	changes := step.Patch != nil && !s.dryRun
	if changes {
		if err := s.confirm(ctx, step); err != nil {
			return err
		}
		if err := step.Take(ctx, cluster, resource); err != nil {
			return fmt.Errorf("patching %s: %w", reference, err)
		}
	}
	if s.output != "" {
		return s.output.print(s.Out, stepReport{reference.Kind.Kind, namespace, reference.Name, step.Effect, changes})
	}
	if !changes {
		return s.print("Nothing was changed.\n")
	}
	return s.print(fmt.Sprintf("Requested. To follow it: kubectl argofleet status -n %s --watch\n", namespace))
}

type stepReport struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Effect    string `json:"effect"`
	Changed   bool   `json:"changed"`
}

func (s *steerCommand) confirm(ctx context.Context, step steer.Step) error {
	if !step.Destructive || s.yes {
		return nil
	}
	if !printers.IsTerminal(s.In) {
		return errors.New("this deletes workloads, and there is no terminal to ask on; pass --yes")
	}
	_, _ = fmt.Fprint(s.ErrOut, "Go on? [y/N] ")
	// A read cannot be interrupted, so it is left behind.
	answers := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(s.In).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(answer))
	}()
	select {
	case answer := <-answers:
		if slices.Contains([]string{"y", "yes"}, answer) {
			return nil
		}
	case <-ctx.Done():
	}
	return answerNo{"Nothing was changed."}
}
