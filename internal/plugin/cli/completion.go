package cli

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/internal/manifest"
	"github.com/argofleet/argofleet/internal/plugin/kube"
)

// completionTimeout keeps a dead cluster from freezing the shell.
const completionTimeout = 3 * time.Second

func completeFlag(command *cobra.Command, flag string, complete cobra.CompletionFunc) {
	if err := command.RegisterFlagCompletionFunc(flag, complete); err != nil {
		panic(err) // only a flag that does not exist fails, and the names are constant
	}
}

func starting(prefix string, words []string) ([]string, cobra.ShellCompDirective) {
	return slices.DeleteFunc(words, func(word string) bool { return !strings.HasPrefix(word, prefix) }), cobra.ShellCompDirectiveNoFileComp
}

func (p *plugin) completeContexts(_ *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
	config, _ := p.flags.ToRawKubeConfigLoader().RawConfig() // There is nowhere to report an error.
	return starting(prefix, slices.Sorted(maps.Keys(config.Contexts)))
}

func (p *plugin) completeNamespaces(command *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
	return starting(prefix, p.names(command.Context(), manifest.Namespace))
}

// completeResources offers the first kind's bare names, and TYPE/NAME for the others.
func (p *plugin) completeResources(kinds ...kube.Kind) cobra.CompletionFunc {
	return func(command *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
		var words []string
		for i, kind := range kinds {
			for _, name := range p.names(command.Context(), kind.GroupVersionKind) {
				if i > 0 || strings.Contains(prefix, "/") {
					name = kind.Short + "/" + name
				}
				words = append(words, name)
			}
		}
		return starting(prefix, words)
	}
}

func (p *plugin) names(ctx context.Context, kind schema.GroupVersionKind) (names []string) {
	*p.flags.Timeout = completionTimeout.String()
	cluster, namespace, err := p.connect()
	list := manifest.StubList(kind)
	if err != nil || cluster.List(ctx, list, client.InNamespace(namespace)) != nil {
		return nil
	}
	for _, item := range list.Items {
		names = append(names, item.Name)
	}
	return names
}
