package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/argofleet/argofleet/hack/toolbox"
	"github.com/argofleet/argofleet/test/lab"
)

const (
	// envFile is in the checkout. It outlives the lab, so that a shell which reads it too late
	// reaches no cluster, rather than the user's own.
	envFile    = "bin/lab.env"
	repository = "shop"
)

// setUp starts the clusters and Git, and writes envFile.
func setUp(ctx context.Context, machine *lab.Lab, checkout string) (hub *lab.Cluster, err error) {
	names := []string{"hub", "canary", "prod"}
	clusters, kubeconfigs := make([]*lab.Cluster, len(names)), make([]string, len(names))
	starting, group := errgroup.WithContext(ctx)
	for i, name := range names {
		starting.Go(func() (err error) {
			if clusters[i], err = machine.StartCluster(group, name, lab.ClusterOptions{Nodes: true}); err != nil {
				return err
			}
			// A copy, since the user may change its context.
			kubeconfigs[i] = filepath.Join(machine.Dir(), name+".kubeconfig")
			return os.WriteFile(kubeconfigs[i], clusters[i].Kubeconfig(clusters[i].Config().BearerToken), 0o600)
		})
	}
	url, err := startGit(group, machine)
	if err := errors.Join(starting.Wait(), err); err != nil {
		return nil, err
	}
	programs, err := linkPrograms(ctx, machine)
	if err != nil {
		return nil, err
	}
	env := fmt.Sprintf("export LAB=%s\nexport REPO=%s\nexport KUBECONFIG=%s\nexport PATH=%s:\"$PATH\"\n",
		quote(machine.Dir()), quote(url), quote(strings.Join(kubeconfigs, ":")), quote(programs))
	return clusters[0], os.WriteFile(filepath.Join(checkout, envFile), []byte(env), 0o600)
}

// startGit serves a repository, gives the user a clone of it, and returns its address.
func startGit(ctx context.Context, machine *lab.Lab) (url string, err error) {
	git, err := machine.StartGit(ctx)
	if err != nil {
		return "", err
	}
	if _, err := git.CommitWithMessage(ctx, repository, "Start", map[string]string{"README.md": "# Shop\n"}); err != nil {
		return "", err
	}
	return git.URL(repository), git.Clone(ctx, repository, filepath.Join(machine.Dir(), repository))
}

// linkPrograms returns a folder that holds kubectl and the plugin, and nothing else that would hide the user's programs.
func linkPrograms(ctx context.Context, machine *lab.Lab) (folder string, err error) {
	tools, err := toolbox.Ensure(ctx, os.Stderr, "kubectl")
	if err != nil {
		return "", err
	}
	root, err := toolbox.Root()
	if err != nil {
		return "", err
	}
	folder = filepath.Join(machine.Dir(), "bin")
	return folder, errors.Join(
		os.Mkdir(folder, 0o700),
		os.Symlink(tools["kubectl"], filepath.Join(folder, "kubectl")),
		os.Symlink(filepath.Join(root, "bin", "kubectl-argofleet"), filepath.Join(folder, "kubectl-argofleet")),
	)
}

// quote makes one word of a text, for a shell.
func quote(text string) string {
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
