package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
)

const (
	knownHostsConfigMap = "argocd-ssh-known-hosts-cm"
	tlsCertsConfigMap   = "argocd-tls-certs-cm"
)

// ArgoCD is a repo-server, the application controller's shards and an API server, running
// as processes in place of their pods, and their Redis.
type ArgoCD struct {
	// URL is the API server's address. Over https its certificate is self-signed.
	URL string
	// CLI is the path of the program argocd, of the same release.
	CLI string

	cluster   *Cluster
	namespace string
	dir       string
	// pinned disregards another release that the environment names.
	pinned bool
	// socketDir is apart from dir because a socket's path must be short.
	socketDir  string
	redis      string
	repoServer string

	mu    sync.Mutex
	stops []func() error

	// shards holds the replicas of the controller that run, by number.
	shards sync.Map

	serverPorts []port
	// server is nil while it is stopped.
	server atomic.Pointer[process]
}

// StartArgoCD runs the Argo CD that is installed in a namespace. Each component
// takes its ServiceAccount, arguments and environment from its workload there,
// as they are now: after a change that would restart a pod, stop it and start another.
func (c *Cluster) StartArgoCD(ctx context.Context, namespace string) (*ArgoCD, error) {
	return (&ArgoCD{cluster: c, namespace: namespace}).start(ctx)
}

// StartPinnedArgoCD is StartArgoCD with the pinned programs, whatever ArgoCDVersion says. An upgrade starts there.
func (c *Cluster) StartPinnedArgoCD(ctx context.Context, namespace string) (*ArgoCD, error) {
	return (&ArgoCD{cluster: c, namespace: namespace, pinned: true}).start(ctx)
}

func (a *ArgoCD) start(ctx context.Context) (*ArgoCD, error) {
	for _, step := range []func(context.Context) error{
		a.makeFolders, a.linkPrograms, a.mountVolumes, a.startRedis, a.startRepoServer, a.startClients,
	} {
		if err := step(ctx); err != nil {
			_ = a.Stop() // It could only repeat err.
			return nil, fmt.Errorf("start Argo CD in %s/%s: %w", a.cluster.Name, a.namespace, err)
		}
	}
	return a, nil
}

// Stop kills every component. It is an error if one had already ended. Later calls do nothing.
func (a *ArgoCD) Stop() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	var errs []error
	for _, stop := range slices.Backward(a.stops) {
		errs = append(errs, stop())
	}
	a.stops = nil
	return errors.Join(errs...)
}

func (a *ArgoCD) onStop(stop func() error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.stops = append(a.stops, stop)
}

func (a *ArgoCD) path(name string) string {
	return filepath.Join(a.dir, name)
}

func (a *ArgoCD) makeFolders(context.Context) (err error) {
	lab := a.cluster.lab
	if a.dir, err = lab.newDir(a.cluster.dir, "argocd-"+a.namespace); err != nil {
		return err
	}
	if a.socketDir, err = os.MkdirTemp("", "argofleet-"); err != nil {
		return err
	}
	if err := lab.onClose(func() error { return os.RemoveAll(a.socketDir) }); err != nil {
		return err
	}
	return errors.Join(os.Mkdir(a.path("bin"), 0o700), os.Mkdir(a.path("plugins"), 0o700))
}

// linkPrograms fills the components' PATH. Argo CD is one program that acts on the name it is called by.
func (a *ArgoCD) linkPrograms(ctx context.Context) error {
	programs, err := a.programs(ctx)
	if err != nil {
		return err
	}
	if programs["git"], err = exec.LookPath("git"); err != nil {
		return fmt.Errorf("find git: %w", err)
	}
	a.CLI = programs["argocd"]
	for _, name := range []string{repoServerName, controllerName, serverName, "argocd-k8s-auth"} {
		programs[name] = programs["argocd"]
	}
	for name, target := range programs {
		if err := os.Symlink(target, filepath.Join(a.path("bin"), name)); err != nil {
			return err
		}
	}
	return nil
}

func (a *ArgoCD) mountVolumes(ctx context.Context) error {
	for _, name := range []string{knownHostsConfigMap, tlsCertsConfigMap} {
		stop, err := a.cluster.lab.mountConfigMap(ctx, a.cluster.configMaps(a.namespace), name, a.path(name))
		if err != nil {
			return err
		}
		a.onStop(stop)
	}
	return nil
}

func (a *ArgoCD) startRedis(ctx context.Context) error {
	password, _, err := a.cluster.secrets(a.namespace).key(ctx, "argocd-redis", "auth", false)
	if err != nil {
		return fmt.Errorf("read the Redis password: %w", err)
	}
	address, stop, err := a.cluster.lab.startRedis(ctx, a.dir, password)
	if err != nil {
		return err
	}
	a.redis = address
	a.onStop(stop)
	return nil
}
