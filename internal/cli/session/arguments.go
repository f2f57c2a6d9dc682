package session

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/argofleet/argofleet/internal/fleet"
)

// AddKubectlFlags gives a command, and all below it, the flags with which kubectl chooses a cluster and a user.
func (s *Session) AddKubectlFlags(root *cobra.Command) {
	s.Flags.AddFlags(root.PersistentFlags())
	CompleteFlag(root, "context", s.CompleteContexts)
	CompleteFlag(root, "namespace", s.completeNamespaces)
}

// AddOutputFlag gives a command -o, which sets Format.
func (s *Session) AddOutputFlag(command *cobra.Command) {
	command.Flags().VarP(&s.Format, "output", "o", "Output format")
	formats := strings.Split(s.Format.Type(), "|")
	CompleteFlag(command, "output", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
}

// OneArgument refuses any other number of arguments. Unlike cobra's check, it shows what the command takes.
func OneArgument(command *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("this takes one argument: %s", command.UseLine())
	}
	return nil
}

// ParseReference reads TYPE/NAME, with any of kubectl's spellings of a type. A bare name is of the first kind.
func ParseReference(argument string, kinds ...fleet.Kind) (fleet.Reference, error) {
	written, name, typed := strings.Cut(argument, "/")
	if !typed && argument != "" {
		return fleet.Reference{Kind: kinds[0], Name: argument}, nil
	}
	// kubectl get -o name adds the API group, as in workloadapp.argofleet.io/platform.
	written, _, _ = strings.Cut(strings.ToLower(written), ".")
	var forms []string
	for _, kind := range kinds {
		singular := strings.ToLower(kind.Kind)
		if name != "" && slices.Contains([]string{kind.Short, singular, singular + "s"}, written) {
			return fleet.Reference{Kind: kind, Name: name}, nil
		}
		forms = append(forms, kind.Short+"/NAME")
	}
	return fleet.Reference{}, fmt.Errorf(
		"%q names nothing that this command takes; write %s, and give a namespace with -n",
		argument, strings.Join(forms, " or "))
}

// maxReason is the limit of a RolloutDecision's spec.reason. A hold's is the same.
const maxReason = 512

// CheckReason refuses a --reason that is too long.
func CheckReason(reason string) error {
	if length := utf8.RuneCountInString(reason); length > maxReason {
		return fmt.Errorf("--reason has %d characters; shorten it to %d", length, maxReason)
	}
	return nil
}
