//go:build pods && linux

package pods

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/argofleet/argofleet/hack/toolbox"
)

const (
	systemPath = "/usr/sbin:/usr/bin:/sbin:/bin"
	cniDir     = "/usr/lib/cni"
)

var (
	nodePrograms = []string{"containerd", "ctr", "runc", "iptables", "ip", "kubelet", "kube-proxy", "coredns"}
	// argoCDPrograms are those that Argo CD's pods and upstream's wrapper scripts call.
	argoCDPrograms = []string{"tini", "git", "gpg", "gpg-agent", "gpgconf", "sh", "bash", "cp", "ln"}
	otherPrograms  = []string{"redis-server", "sleep", "ldd", "ptp", "host-local", "loopback"}
)

// searchPath puts what .ci/install-pod-tools installed before what the user has.
func searchPath() string {
	path := systemPath + ":" + os.Getenv("PATH")
	if cache, err := toolbox.CacheDir(); err == nil {
		path = filepath.Join(cache, "pod-tools", "bin") + ":" + path
	}
	return path
}

// program returns the path of a program, or nothing if checkPrograms would miss it.
func program(name string) string {
	for _, dir := range append(filepath.SplitList(searchPath()), cniDir) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(path) {
			return path
		}
	}
	return ""
}

func checkPrograms() error {
	var missing []string
	for _, names := range [][]string{nodePrograms, argoCDPrograms, otherPrograms} {
		for _, name := range names {
			if program(name) == "" {
				missing = append(missing, name)
			}
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("pod mode needs %s: run .ci/install-pod-tools", strings.Join(missing, ", "))
	}
	return nil
}

// run returns all that a program printed, and an error that holds it too.
func run(ctx context.Context, name string, args ...string) (string, error) {
	output, err := exec.CommandContext(ctx, program(name), args...).CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s %s: %w\n%s", name, strings.Join(args, " "), err, output)
	}
	return string(output), err
}
