package dashboard

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/argofleet/argofleet/internal/cli/output"
	"github.com/argofleet/argofleet/internal/cli/patch"
	"github.com/argofleet/argofleet/internal/cli/plan"
	"github.com/argofleet/argofleet/internal/cli/rollout"
	"github.com/argofleet/argofleet/internal/cli/session"
)

// verb is something that the page can do.
type verb string

const (
	approve verb = "approve"
	undo    verb = "undo"
	retry   verb = "retry"
	promote verb = "promote"
	hold    verb = "hold"
	release verb = "release"
)

// subject is a WorkloadApp, perhaps narrowed to an app and a cluster, or else a whole cluster.
type subject struct {
	Namespace string `json:"namespace"`
	Workload  string `json:"workload"`
	App       string `json:"app"`
	Cluster   string `json:"cluster"`
	// Number is a rollout. For an undo it is the one to go back to, and without it the latest change is withdrawn.
	Number int64  `json:"number"`
	Stage  string `json:"stage"`
}

// action is asked for twice: first to learn its effect, and then with the effect that the user has agreed to.
type action struct {
	subject
	Verb   verb   `json:"verb"`
	Reason string `json:"reason"`
	Agreed string `json:"agreed"`
}

// outcome is the effect that an action would have, or once it is done, what came of it.
type outcome struct {
	Done bool   `json:"done"`
	Text string `json:"text"`
}

// actor runs the plugin's commands in this process, so that the page and a terminal say and do the same.
type actor struct {
	*session.Session
	allowLoopback bool
}

// printed is what a command printed as its result and as notes, and its exit code.
type printed struct {
	result, notes string
	code          int
}

// act does nothing unless the effect is still the one that was agreed to: a rollout may have come meanwhile.
func (a *actor) act(ctx context.Context, asked action) (outcome, error) {
	command, arguments, err := asked.commandLine()
	if err != nil {
		return outcome{}, err
	}
	trial := a.run(ctx, asked.Namespace, command, slices.Concat(arguments, []string{"--dry-run"}))
	if trial.code != 0 {
		return outcome{}, failure(trial.notes)
	}
	effect := strings.TrimSpace(trial.notes + "\n" + strings.TrimSuffix(trial.result, output.Unchanged))
	if asked.Agreed != effect {
		return outcome{Text: effect}, nil
	}
	if asked.Reason != "" {
		arguments = append(arguments, "--reason="+asked.Reason)
	}
	// Closing the page must not cut a command off between its writes.
	done := a.run(context.WithoutCancel(ctx), asked.Namespace, command, arguments)
	if done.code != 0 {
		return outcome{}, failure(strings.TrimPrefix(done.notes, trial.notes))
	}
	// Its later lines say how to follow it in a terminal.
	answer, _, _ := strings.Cut(done.result, "To follow it")
	return outcome{Done: true, Text: strings.TrimSpace(answer)}, nil
}

// commandLine joins each value to its flag, and gives each name its kind, so that none can be taken for a flag.
func (a action) commandLine() (command func(*session.Session) *cobra.Command, arguments []string, err error) {
	workload := "wapp/" + a.Workload
	// A decision is about what the user saw, so it does not look for a newer commit first.
	decision := []string{workload, "--refresh=false", fmt.Sprint("--number=", a.Number)}
	if a.Stage != "" {
		decision = append(decision, "--stage="+a.Stage)
	}
	switch a.Verb {
	case approve, retry:
		return rollout.Command, slices.Insert(decision, 0, string(a.Verb)), nil
	case promote:
		return rollout.Promote, append(decision, "--yes"), nil
	case undo:
		arguments = []string{"undo", workload, "--yes"}
		if a.Number != 0 {
			arguments = append(arguments, fmt.Sprint("--to=", a.Number))
		}
		return rollout.Command, arguments, nil
	case hold:
		return patch.Hold, a.held(), nil
	case release:
		return patch.Release, a.held(), nil
	}
	return nil, nil, fmt.Errorf("there is no action %q", a.Verb)
}

func (s subject) held() []string {
	if s.Workload == "" {
		return []string{"amc/" + s.Cluster}
	}
	arguments := []string{strings.TrimSuffix("wapp/"+s.Workload+"/"+s.App, "/")}
	if s.Cluster != "" {
		arguments = append(arguments, "--on="+s.Cluster)
	}
	return arguments
}

// plan returns what a rollout would change in the clusters' own objects. A plan that is incomplete says so itself.
func (a *actor) plan(ctx context.Context, of subject) (outcome, error) {
	planned := a.run(ctx, of.Namespace, plan.Command, []string{
		"wapp/" + of.Workload, fmt.Sprint("--number=", of.Number), fmt.Sprint("--allow-loopback=", a.allowLoopback),
	})
	if planned.result == "" {
		return outcome{}, failure(planned.notes)
	}
	return outcome{Done: true, Text: strings.TrimSpace(planned.result + "\n\n" + planned.notes)}, nil
}

func failure(notes string) error {
	return errors.New(strings.TrimPrefix(strings.TrimSpace(notes), "error: "))
}

func (a *actor) run(
	ctx context.Context, namespace string, command func(*session.Session) *cobra.Command, arguments []string,
) printed {
	var result, notes bytes.Buffer
	own := *a.Session
	own.Namespace = namespace
	own.IOStreams = genericiooptions.IOStreams{In: strings.NewReader(""), Out: &result, ErrOut: &notes}
	code := own.Execute(ctx, command(&own), arguments)
	return printed{strings.TrimSpace(result.String()), strings.TrimSpace(notes.String()), code}
}
