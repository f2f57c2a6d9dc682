//go:build pods && linux

package pods

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/argofleet/argofleet/test/lab"
)

const (
	configDir = "config"
	logsDir   = "pods"
)

// startNode adds to the control plane all that runs pods and connects them.
func (f *fixture) startNode() {
	check(f.t, f.writeConfiguration())
	check(f.t, f.cluster.StartScheduler(f.t.Context()))
	f.start("containerd", containerdAnswers, "--config="+f.config("containerd.toml"))
	f.importImages()
	f.start("kubelet", f.nodeIsReady,
		"--config="+f.config("kubelet.yaml"), "--kubeconfig="+f.cluster.KubeconfigPath, "--node-ip="+nodeAddress)
	f.start("coredns", resolvesServices, "-conf="+f.config("Corefile"))
	f.start("kube-proxy", routesServices, "--config="+f.config("kube-proxy.yaml"))
}

func (f *fixture) start(name string, ready func(context.Context) error, args ...string) {
	check(f.t, f.cluster.StartProgram(f.t.Context(), lab.Program{
		Name: name, Path: program(name), Args: args, Env: []string{"PATH=" + searchPath()}, Ready: ready,
	}))
}

func (f *fixture) config(name string) string {
	return filepath.Join(f.dir, configDir, name)
}

// writeConfiguration copies testdata, and fills in each ${NAME}.
func (f *fixture) writeConfiguration() error {
	values := map[string]string{
		"CLUSTER": f.cluster.Name, "KUBECONFIG": f.cluster.KubeconfigPath, "NODE_ADDRESS": nodeAddress,
		"PAUSE_IMAGE": pauseTag, "CNI_DIR": filepath.Dir(program("ptp")), "CONFIG_DIR": f.config(""),
		"STATE_DIR": filepath.Join(f.dir, stateDir), "LOGS_DIR": filepath.Join(f.dir, logsDir),
	}
	templates, err := os.ReadDir("testdata")
	errs := []error{err, os.Mkdir(f.config(""), 0o700)}
	for _, template := range templates {
		text, err := os.ReadFile(filepath.Join("testdata", template.Name()))
		filled := os.Expand(string(text), func(name string) string { return values[name] })
		errs = append(errs, err, os.WriteFile(f.config(template.Name()), []byte(filled), 0o600))
	}
	return errors.Join(errs...)
}

func (f *fixture) importImages() {
	tarballs, err := os.ReadDir(filepath.Join(f.dir, imagesDir))
	check(f.t, err)
	for _, tarball := range tarballs {
		_, err := run(f.t.Context(), "ctr", "--namespace="+containerNamespace, "images", "import", filepath.Join(f.dir, imagesDir, tarball.Name()))
		check(f.t, err)
	}
}

func containerdAnswers(ctx context.Context) error {
	_, err := run(ctx, "ctr", "version")
	return err
}

func (f *fixture) nodeIsReady(ctx context.Context) error {
	node, err := f.core.Nodes().Get(ctx, nodeName, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	}) {
		return fmt.Errorf("the node is not Ready: %v", node.Status.Conditions)
	}
	return nil
}

const apiServerName = "kubernetes.default.svc.cluster.local."

// clusterDialer reaches a Service by name, as a pod would.
var clusterDialer = &net.Dialer{Resolver: &net.Resolver{
	PreferGo: true,
	Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, nodeAddress+":53")
	},
}}

func resolvesServices(ctx context.Context) error {
	_, err := clusterDialer.Resolver.LookupHost(ctx, apiServerName)
	return err
}

func routesServices(ctx context.Context) error {
	conn, err := clusterDialer.DialContext(ctx, "tcp", apiServerName+":443")
	if err != nil {
		return err
	}
	return conn.Close()
}
