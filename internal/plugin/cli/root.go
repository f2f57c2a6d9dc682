// Package cli is the kubectl plugin's commands: their flags, their output and their exit codes.
package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/argofleet/argofleet/internal/plugin/kube"
)

// The exit codes besides 0, as diff has them.
const (
	exitNo     = 1
	exitFailed = 2
)

// answerNo ends a command that did its job, and whose answer is no: not ready, not valid, or not the same.
type answerNo struct{ why string }

func (a answerNo) Error() string { return a.why }

// plugin is what all commands share.
type plugin struct {
	genericiooptions.IOStreams
	flags *genericclioptions.ConfigFlags
}

// Run runs one command line, which starts with the program's name, and returns the exit code.
func Run(ctx context.Context, version string, args []string, streams genericiooptions.IOStreams) int {
	p := &plugin{IOStreams: streams, flags: genericclioptions.NewConfigFlags(true)}
	root := p.root(version)
	program, args := filepath.Base(args[0]), args[1:]
	// kubectl completes a plugin's arguments by running a program of this name, which may be a link to this one.
	if strings.HasPrefix(program, "kubectl_complete-") {
		args = append([]string{cobra.ShellCompRequestCmd}, args...)
	}
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	if no, answered := errors.AsType[answerNo](err); answered {
		if no.why != "" {
			p.note("%s", no.why)
		}
		return exitNo
	} else if err != nil {
		p.note("error: %v", kube.Explain(err))
		return exitFailed
	}
	return 0
}

func (p *plugin) root(version string) *cobra.Command {
	root := &cobra.Command{
		Use:          "kubectl-argofleet",
		Short:        "See, check and steer a fleet that argofleet runs",
		Annotations:  map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl argofleet"},
		SilenceUsage: true, SilenceErrors: true,
	}
	root.SetIn(p.In)
	root.SetOut(p.Out)
	root.SetErr(p.ErrOut)
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, command.CommandPath())
	})
	p.flags.AddFlags(root.PersistentFlags())
	completeFlag(root, "context", p.completeContexts)
	completeFlag(root, "namespace", p.completeNamespaces)
	root.AddCommand(p.status(), p.render(), p.diff(), p.addCluster(), p.importCommand(), p.version(version))
	root.AddCommand(p.steering()...)
	return root
}

func (p *plugin) version(version string) *cobra.Command {
	var output format
	command := &cobra.Command{
		Use: "version", Short: "Print the plugin's version", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if output != "" {
				return output.print(p.Out, map[string]string{"version": version})
			}
			return p.print(version + "\n")
		},
	}
	output.addFlag(command)
	return command
}

// namespace is that of -n, or of the context. It needs no kubeconfig, so that render does not.
func (p *plugin) namespace() (string, error) {
	namespace, _, err := p.flags.ToRawKubeConfigLoader().Namespace()
	if clientcmd.IsEmptyConfig(err) {
		return metav1.NamespaceDefault, nil
	}
	return namespace, err
}

func (p *plugin) connect() (cluster *kube.Client, namespace string, err error) {
	config, err := p.flags.ToRESTConfig()
	if err != nil {
		return nil, "", err
	}
	if namespace, err = p.namespace(); err != nil {
		return nil, "", err
	}
	cluster, err = kube.New(config)
	return cluster, namespace, err
}

func (p *plugin) print(text string) error {
	_, err := fmt.Fprint(p.Out, text)
	return err
}

// note goes to standard error, so that standard output holds only a command's result.
func (p *plugin) note(format string, args ...any) {
	_, _ = fmt.Fprintf(p.ErrOut, format+"\n", args...)
}
