// Package cli is the kubectl plugin. Each family of commands has a folder:
//
//	status      the fleet as a tree, and the wait for it
//	rollout     rollout history, status, undo, retry and approve, and promote
//	render      what some files would make, offline
//	diff        the same, compared with the cluster
//	plan        what a file or a rollout would change in the clusters' own objects
//	dashboard   the fleet and its rollouts in a browser
//	addcluster  add-cluster
//	importer    import (which is a keyword in Go), and in its folder appset, import applicationset
//	patch       one change to one resource: hold, release, drain, rotate, replace and approve-*
//
// The other folders hold what commands share:
//
//	session     the streams, kubectl's flags, the cluster, questions and exit codes
//	input       reading -f, with the API server's own checks
//	preview     what the operator would make of those files
//	output      JSON, YAML, colours, and text that is safe for a terminal
//
// To add a command, write a function from a session to a cobra command in its family's folder, or in a new one,
// and add a line to commands below. If it tells the operator something by a new annotation, list that in
// kube/lifecycle/controller.go too: a change to any other annotation starts no pass.
//
// This package may import those folders, and nothing else of the project.
package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/argofleet/argofleet/internal/cli/addcluster"
	"github.com/argofleet/argofleet/internal/cli/dashboard"
	"github.com/argofleet/argofleet/internal/cli/diff"
	"github.com/argofleet/argofleet/internal/cli/importer"
	"github.com/argofleet/argofleet/internal/cli/importer/appset"
	"github.com/argofleet/argofleet/internal/cli/patch"
	"github.com/argofleet/argofleet/internal/cli/plan"
	"github.com/argofleet/argofleet/internal/cli/render"
	"github.com/argofleet/argofleet/internal/cli/rollout"
	"github.com/argofleet/argofleet/internal/cli/session"
	"github.com/argofleet/argofleet/internal/cli/status"
)

// commands lists all that the plugin can do. Help sorts them by name.
func commands(s *session.Session, version string) []*cobra.Command {
	imports := importer.Command(s)
	imports.AddCommand(appset.Command(s))
	return []*cobra.Command{
		status.Command(s),
		rollout.Command(s),
		rollout.Promote(s),
		render.Command(s),
		diff.Command(s),
		plan.Command(s),
		dashboard.Command(s),
		addcluster.Command(s),
		imports,
		patch.Hold(s),
		patch.Release(s),
		patch.Drain(s),
		patch.Rotate(s),
		patch.Replace(s),
		patch.ApproveAdoption(s),
		patch.ApproveRemoval(s),
		versionCommand(s, version),
	}
}

// Run runs one command line, which starts with the program's name, and returns the exit code.
func Run(ctx context.Context, version string, args []string, streams genericiooptions.IOStreams) int {
	program, args := filepath.Base(args[0]), args[1:]
	// kubectl completes a plugin's arguments by running a program of this name, which may be a link to this one.
	if strings.HasPrefix(program, "kubectl_complete-") {
		args = append([]string{cobra.ShellCompRequestCmd}, args...)
	}
	s := session.New(streams)
	root := &cobra.Command{
		Use:         "kubectl-argofleet",
		Short:       "See, check and control a fleet that argofleet runs",
		Annotations: map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl argofleet"},
	}
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, command.CommandPath())
	})
	s.AddKubectlFlags(root)
	root.AddCommand(commands(s, version)...)
	return s.Execute(ctx, root, args)
}

func versionCommand(s *session.Session, version string) *cobra.Command {
	command := &cobra.Command{
		Use: "version", Short: "Print the plugin's version", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return s.PrintResult(map[string]string{"version": version}, version+"\n")
		},
	}
	s.AddOutputFlag(command)
	return command
}
