// Package status is the command that shows a fleet as a tree, and waits until that is ready.
// What it shows is worked out by fleet.
// It may import that, session, output and the layers below, and it writes to no cluster.
package status

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/argofleet/argofleet/internal/cli/output"
	"github.com/argofleet/argofleet/internal/cli/session"
	"github.com/argofleet/argofleet/internal/fleet"
)

// clearScreen moves the cursor to the top, and erases all.
const clearScreen = "\x1b[H\x1b[2J"

// kinds are those that an argument may name. A bare name is of the first that has it.
var kinds = []fleet.Kind{fleet.Workload, fleet.Cluster, fleet.Instance}

// statusCommand holds the flags of status, and what it has seen so far.
type statusCommand struct {
	*session.Session
	allNamespaces, expand, watch, wait bool
	format                             format
	timeout                            time.Duration
	revision                           string

	query fleet.Query
	// current is what was read last, and shown what was printed last.
	current *fleet.Fleet
	shown   string
}

// format is the value of -o, which for status may also be wide.
type format struct {
	output.Format
	wide bool
}

func (*format) Type() string { return "wide|json|yaml" }

func (f *format) Set(value string) error {
	if *f = (format{wide: value == "wide"}); !f.wide && f.Format.Set(value) != nil {
		return errors.New("it must be wide, json or yaml")
	}
	return nil
}

// Command returns status.
func Command(s *session.Session) *cobra.Command {
	c := &statusCommand{Session: s}
	command := &cobra.Command{
		Use:   "status [NAME | TYPE/NAME]...",
		Short: "Show instances, clusters and apps as a tree, with why each is not ready",
		Example: `  kubectl argofleet status -A
  kubectl argofleet status -n argocd --watch
  kubectl argofleet status -n argocd prod-eu -o wide
  kubectl argofleet status -n argocd platform --wait --timeout 20m
  git push && kubectl argofleet status -n argocd platform --wait --revision "$(git rev-parse HEAD)"`,
		ValidArgsFunction: s.CompleteResources(kinds...),
		PreRunE:           c.parse,
		RunE:              func(command *cobra.Command, _ []string) error { return c.run(command.Context()) },
	}
	flags := command.Flags()
	flags.BoolVarP(&c.allNamespaces, "all-namespaces", "A", false, "Show every namespace")
	flags.BoolVar(&c.expand, "expand", false, "Give every ready cluster and app a line of its own")
	flags.BoolVarP(&c.watch, "watch", "w", false, "Show the tree again whenever it changes")
	flags.BoolVar(&c.wait, "wait", false,
		"Exit with 0 once all is ready, or with 1 if something is stalled or the time runs out")
	flags.DurationVar(&c.timeout, "timeout", 10*time.Minute, "How long to wait; 0 looks once")
	flags.StringVar(&c.revision, "revision", "", "Wait until this commit, chart version or digest is delivered")
	flags.VarP(&c.format, "output", "o", "Output format")
	formats := strings.Split(c.format.Type(), "|")
	session.CompleteFlag(command, "output", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
	return command
}

// parse makes the query of the arguments, and refuses flags that would have no effect.
func (c *statusCommand) parse(command *cobra.Command, args []string) error {
	if command.Flags().Changed("timeout") && !c.wait {
		return errors.New("--timeout goes with --wait")
	}
	c.query.Revision = fleet.Revision(strings.TrimSpace(c.revision))
	for _, argument := range args {
		reference, err := session.ParseReference(argument, kinds...)
		if err != nil {
			return err
		}
		// What a bare name is of is decided at each look, since it may not exist yet.
		if !strings.Contains(argument, "/") && !command.Flags().Changed("revision") {
			reference.Kind = fleet.Kind{}
		}
		c.query.Only = append(c.query.Only, reference)
	}
	switch {
	case !command.Flags().Changed("revision"):
		return nil
	case !c.wait:
		return errors.New("--revision goes with --wait")
	case c.query.Revision == "":
		// A script's variable may be unset, and the wait would then pass on the old revision.
		return errors.New("--revision is empty; give a commit, a chart's version or a digest")
	}
	for _, reference := range c.query.Only {
		if reference.Kind != fleet.Workload {
			return fmt.Errorf("--revision is about WorkloadApps; leave %s out", reference)
		}
	}
	return nil
}

// run ends with the tree as it was last seen, also when the wait fails: that shows what is in the way.
func (c *statusCommand) run(ctx context.Context) (err error) {
	if err := c.Connect(); err != nil {
		return err
	}
	if !c.allNamespaces {
		c.query.Namespace = c.Namespace
	}
	if c.current, err = c.query.Read(ctx, c.Cluster); err != nil {
		return err
	}
	for _, note := range c.current.Notes {
		c.Note("%s", note)
	}
	var verdict error
	if c.watch || c.wait {
		verdict = c.follow(ctx)
	} else if len(c.current.Missing) > 0 {
		verdict = session.No{}
	}
	if err := cmp.Or(c.show(ctx), verdict); err != nil {
		return err
	}
	for _, delivery := range c.current.Deliveries {
		c.Note("%s.", describe(delivery, c.revision))
	}
	return nil
}

// show prints nothing if nothing has changed. A terminal is redrawn, and a log gets one tree after another.
func (c *statusCommand) show(ctx context.Context) error {
	switch err := c.current.AddTargets(ctx, c.Cluster, c.format != (format{}), c.Clock.Now()); {
	case err != nil && ctx.Err() != nil && c.shown != "":
		return nil // It was interrupted, and a watch has shown what there was.
	case err != nil:
		c.Note("warning: apps and revisions are left out: %v", err)
	}
	var text strings.Builder
	colours, asTree := output.ColoursFor(c.Out), c.format.Format == ""
	if asTree {
		text.WriteString(tree{colours: colours, expand: c.expand || c.format.wide, wide: c.format.wide}.draw(c.current))
	} else if err := c.format.Print(&text, c.current); err != nil {
		return err
	}
	before := ""
	switch {
	case text.String() == c.shown:
		return nil
	case asTree && c.watch && bool(colours):
		before = clearScreen
	case asTree && c.shown != "":
		before = "\n"
	}
	c.shown = text.String()
	return c.Print(before + c.shown)
}
