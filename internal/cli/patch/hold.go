package patch

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/cli/output"
	"github.com/argofleet/argofleet/internal/cli/session"
	"github.com/argofleet/argofleet/internal/fleet"
	"github.com/argofleet/argofleet/internal/kube/manifest"
)

var holdable = []fleet.Kind{fleet.Workload, fleet.Cluster, fleet.Application}

// rewrites outlasts a rollout, during which the operator writes a WorkloadApp's status again and again.
var rewrites = wait.Backoff{Steps: 20, Duration: 10 * time.Millisecond, Factor: 1.2, Jitter: 1}

// holder is hold or release. Unlike the other commands, they rewrite a list that other people write too.
type holder struct {
	*session.Session
	// plan returns the holds that a resource is to have, and the effect of that.
	plan func(h *holder, ctx context.Context, resource client.Object) (v1alpha1.Holds, string, error)
	// asked is the hold to place, or says whose and which to end. Its cluster is as the user typed it.
	asked  v1alpha1.Hold
	dryRun bool
	// resources are read once, for what a release brings back.
	resources *fleet.Resources
}

// Hold returns the command that stops changes to some workloads.
func Hold(s *session.Session) *cobra.Command {
	return holder{Session: s, plan: (*holder).place}.command("hold", "Turn auto-sync off, and keep hand edits")
}

// Release returns the command that ends a hold.
func Release(s *session.Session) *cobra.Command {
	command := holder{Session: s, plan: (*holder).release}.command("release", "End a hold")
	command.Flags().Lookup("reason").Usage = "Why; it is printed, and not stored"
	return command
}

// command is called on a copy, which then holds the flags' values.
func (h holder) command(verb, short string) *cobra.Command {
	command := &cobra.Command{
		Use: verb + " (WORKLOADAPP[/APP] | amc/NAME | app/NAME | --all)", Short: short,
		Example: fmt.Sprintf(`  kubectl argofleet %[1]s platform/web --on prod-eu --reason 'payments time out'
  kubectl argofleet %[1]s amc/prod-eu
  kubectl argofleet %[1]s --all`, verb),
		ValidArgsFunction: h.CompleteResources(holdable...),
		Args:              h.check,
		RunE:              func(command *cobra.Command, args []string) error { return h.run(command.Context(), args) },
	}
	flags := command.Flags()
	flags.StringVar(&h.asked.Cluster, "on", "", "Only on this ManagedCluster, as status names it")
	flags.BoolVar(&h.asked.Freeze, "all", false, "Every WorkloadApp of the namespace: a freeze")
	flags.StringVar(&h.asked.Reason, "reason", "", "Why; status shows it for as long as a hold lasts")
	flags.BoolVar(&h.dryRun, "dry-run", false, "Say what would happen, and change nothing")
	h.AddOutputFlag(command)
	return command
}

func (h *holder) check(command *cobra.Command, args []string) error {
	if err := session.CheckReason(h.asked.Reason); err != nil {
		return err
	}
	switch {
	case command.Flags().Changed("on") && h.asked.Cluster == "":
		// A script's variable may be unset, and the command would then be about all clusters.
		return errors.New("--on is empty; name a cluster, or leave the flag out for all")
	case !h.asked.Freeze:
		return session.OneArgument(command, args)
	case len(args) > 0 || h.asked.Cluster != "":
		return errors.New("--all takes no argument and no --on; for all that is on one cluster, write amc/NAME")
	}
	return nil
}

// run goes on after a failure, so that one WorkloadApp does not keep a freeze from the others.
func (h *holder) run(ctx context.Context, args []string) error {
	references, err := h.references(ctx, args)
	if err != nil {
		return err
	}
	if h.asked.By, err = h.Cluster.Username(ctx); err != nil {
		h.Note("warning: the cluster does not tell who you are, so holds are placed and ended in no name: %v", err)
	}
	h.asked.At = h.Clock.Now().UTC().Truncate(time.Second)
	var failures []error
	changed := false
	for _, reference := range references {
		report, err := h.rewrite(ctx, reference)
		if err == nil {
			h.Note("%s: %s.", reference, report.Effect)
			err = h.PrintResult(report, "")
		}
		changed, failures = changed || report.Changed, append(failures, err)
	}
	if err := errors.Join(failures...); err != nil || h.Format != "" {
		return err
	}
	return h.Print(outcome(h.Session, changed))
}

func (h *holder) references(ctx context.Context, args []string) (references []fleet.Reference, err error) {
	if err := h.Connect(); err != nil {
		return nil, err
	}
	if !h.asked.Freeze {
		reference, err := h.parse(ctx, args[0])
		return []fleet.Reference{reference}, err
	}
	var workloads v1alpha1.WorkloadAppList
	if err := h.Cluster.List(ctx, &workloads, client.InNamespace(h.Namespace)); err != nil {
		return nil, fmt.Errorf("listing WorkloadApps: %w", err)
	} else if len(workloads.Items) == 0 {
		return nil, fmt.Errorf("namespace %s has no WorkloadApp; check -n", h.Namespace)
	}
	for _, workload := range workloads.Items {
		references = append(references, fleet.Reference{Kind: fleet.Workload, Name: workload.Name})
	}
	return references, nil
}

// parse takes a first word that is a type for that type, so wapp/NAME/APP reaches a WorkloadApp of any name.
func (h *holder) parse(ctx context.Context, argument string) (reference fleet.Reference, err error) {
	if !strings.Contains(argument, "/") && h.asked.Cluster == "" {
		return h.Identify(ctx, argument, fleet.Workload, fleet.Cluster)
	}
	if reference, err = session.ParseReference(argument, holdable...); err != nil {
		reference = fleet.Reference{Kind: fleet.Workload, Name: argument}
	}
	name, app, narrowed := strings.Cut(reference.Name, "/")
	switch {
	case name == "" || (narrowed && app == "") || strings.Contains(app, "/"):
		return reference, fmt.Errorf("%q names nothing that this command takes; "+
			"write WORKLOADAPP, WORKLOADAPP/APP, amc/NAME or app/NAME, and give a namespace with -n", argument)
	case reference.Kind != fleet.Workload && (narrowed || h.asked.Cluster != ""):
		return reference, fmt.Errorf("%q names one %s, and only a WorkloadApp takes an app or --on; "+
			"write wapp/NAME or wapp/NAME/APP", argument, reference.Kind.Kind)
	}
	reference.Name, h.asked.App = name, app
	return reference, nil
}

// rewrite starts over when the resource has changed since it was read, so that nobody else's hold is lost.
func (h *holder) rewrite(ctx context.Context, reference fleet.Reference) (output.Change, error) {
	report := output.Change{Kind: reference.Kind.Kind, Namespace: h.Namespace, Name: reference.Name}
	err := retry.RetryOnConflict(rewrites, func() error {
		resource, err := h.Read(ctx, reference)
		if err != nil {
			return err
		}
		holds, effect, err := h.plan(h, ctx, resource)
		if err != nil {
			return fmt.Errorf("%s: %w", reference, err)
		}
		if report.Effect = effect; h.dryRun || len(holds) == len(v1alpha1.HoldsOf(resource)) {
			return nil
		}
		patch := session.Annotate(v1alpha1.AnnotationHold, nil)
		if len(holds) > 0 {
			patch = session.Annotate(v1alpha1.AnnotationHold, holds.Annotation())
		}
		manifest.Child(patch, "metadata")["resourceVersion"] = resource.GetResourceVersion()
		if err := h.Cluster.Merge(ctx, resource, patch); err != nil {
			return fmt.Errorf("patching %s: %w", reference, err)
		}
		report.Changed = true
		return nil
	})
	return report, err
}

// scope names what a hold on the resource covers.
func scope(resource client.Object, hold v1alpha1.Hold) string {
	switch resource.(type) {
	case *v1alpha1.WorkloadApp:
	case *v1alpha1.ManagedCluster:
		return "the Applications that WorkloadApps have for it"
	default:
		return "it"
	}
	apps, clusters := "its Applications", ""
	if hold.App != "" {
		apps, clusters = "app "+hold.App, " on every cluster"
	}
	if hold.Cluster != "" {
		clusters = " on cluster " + hold.Cluster
	}
	return apps + clusters
}

// list gives each hold a line, since a person decides by them whether it is safe to go on.
func list(heading string, resource client.Object, holds v1alpha1.Holds) string {
	var items []string
	for _, hold := range holds {
		items = append(items, scope(resource, hold)+", "+hold.String())
	}
	return lines(heading, items)
}

func sameScope(a, b v1alpha1.Hold) bool { return a.App == b.App && a.Cluster == b.Cluster }
