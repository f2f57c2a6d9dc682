package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/argofleet/argofleet/test/lab"
)

// show runs kubectl command lines, and prints each with its output.
func show(ctx context.Context, cluster *lab.Cluster, lines ...string) error {
	for _, line := range lines {
		prompt(cluster, line)
		if err := kubectl(ctx, cluster, "", line); err != nil {
			return err
		}
	}
	return nil
}

func apply(ctx context.Context, cluster *lab.Cluster, manifests string) error {
	const line = "-n argocd apply -f -"
	prompt(cluster, line+" <<EOF\n"+manifests+"EOF")
	return kubectl(ctx, cluster, manifests, line)
}

func prompt(cluster *lab.Cluster, line string) {
	fmt.Printf("\n%s$ kubectl %s\n", cluster.Name, line)
}

func kubectl(ctx context.Context, cluster *lab.Cluster, stdin, line string) error {
	output, err := cluster.Kubectl(ctx, stdin, strings.Fields(line)...)
	fmt.Print(output)
	return err
}
