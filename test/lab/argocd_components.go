package lab

import (
	"context"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/argofleet/argofleet/hack/toolbox"
)

// Each is the name of a workload, of its main container and of its program.
const (
	repoServerName = "argocd-repo-server"
	controllerName = "argocd-application-controller"
	serverName     = "argocd-server"
)

func (a *ArgoCD) startRepoServer(ctx context.Context) error {
	return a.cluster.lab.withPorts(ctx, 2, func(ports []port) error {
		a.repoServer = ports[0].address()
		return a.startComponent(ctx, repoServerName, healthy(ports[1]),
			"--address="+loopback, "--port="+ports[0].String(),
			"--metrics-address="+loopback, "--metrics-port="+ports[1].String())
	})
}

// startClients starts the two components that call the repo-server.
func (a *ArgoCD) startClients(ctx context.Context) error {
	starting, ctx := errgroup.WithContext(ctx)
	starting.Go(func() error { return a.startShards(ctx) })
	starting.Go(func() error { return a.startFirstServer(ctx) })
	return starting.Wait()
}

func healthy(metrics port) probe {
	return answersOK(plainClient, "http://"+metrics.address()+"/healthz")
}

func (a *ArgoCD) startComponent(ctx context.Context, name string, ready probe, args ...string) error {
	running, err := a.launch(ctx, name, ready, args...)
	if err != nil {
		return err
	}
	a.onStop(running.halt)
	return nil
}

func (a *ArgoCD) launch(ctx context.Context, name string, ready probe, args ...string) (*process, error) {
	component, err := a.component(ctx, name, args...)
	if err != nil {
		return nil, err
	}
	return a.cluster.lab.startReady(ctx, component, ready)
}

func (a *ArgoCD) component(ctx context.Context, name string, args ...string) (command, error) {
	pod, err := a.cluster.readWorkload(ctx, a.namespace, name, name)
	if err != nil {
		return command{}, err
	}
	kubeconfig := a.path(name + ".kubeconfig")
	if err := pod.writeKubeconfig(kubeconfig); err != nil {
		return command{}, err
	}
	component := command{name: name, dir: a.dir, path: filepath.Join(a.path("bin"), name)}
	component.args = slices.Concat(pod.args, args, []string{"--redis=" + a.redis})
	component.env = slices.Concat([]string{lazyGC}, pod.env.list(), a.outsidePod(component.home(), kubeconfig).list())
	return component, nil
}

// outsidePod replaces the settings that hold only inside Argo CD's image.
func (a *ArgoCD) outsidePod(home, kubeconfig string) environment {
	helm := filepath.Join(home, "helm")
	return environment{
		"PATH":                      a.path("bin") + ":" + systemPath,
		"KUBECONFIG":                kubeconfig,
		"KUBECACHEDIR":              filepath.Join(home, "kubecache"),
		"HELM_CACHE_HOME":           helm,
		"HELM_CONFIG_HOME":          helm,
		"HELM_DATA_HOME":            helm,
		"ARGOCD_FAKE_IN_CLUSTER":    "true",
		"ARGOCD_GPG_ENABLED":        "false",
		"ARGOCD_APP_CONF_PATH":      a.dir,
		"ARGOCD_SSH_DATA_PATH":      a.path(knownHostsConfigMap),
		"ARGOCD_TLS_DATA_PATH":      a.path(tlsCertsConfigMap),
		"ARGOCD_PLUGINSOCKFILEPATH": a.path("plugins"),
		"ARGOCD_ASK_PASS_SOCK":      filepath.Join(a.socketDir, "askpass"),
		// The lab's build of the controller reads this; see hack/toolbox.
		toolbox.MetricsAddressVariable: loopback,
		// Waiting for a new password means trying it, and five failures would lock the account.
		"ARGOCD_SESSION_FAILURE_MAX_FAIL_COUNT": "1000000",
	}
}
