//go:build pods && linux

package pods

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// containerNamespace is where containerd keeps the kubelet's images, containers and their cgroups.
const containerNamespace = "k8s.io"

// removeCgroups removes the one thing that no namespace takes with it. It goes
// by the IDs of this run's containers, because another run may be going on.
func removeCgroups(state string) error {
	containers, err := os.ReadDir(filepath.Join(state, "io.containerd.runtime.v2.task", containerNamespace))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	// Version 2 has one hierarchy, and version 1 has one for each controller.
	unified, _ := filepath.Glob("/sys/fs/cgroup/" + containerNamespace)
	perController, _ := filepath.Glob("/sys/fs/cgroup/*/" + containerNamespace)
	errs := []error{err}
	for _, parent := range slices.Concat(unified, perController) {
		for _, container := range containers {
			if err := os.Remove(filepath.Join(parent, container.Name())); !errors.Is(err, fs.ErrNotExist) {
				errs = append(errs, err)
			}
		}
		_ = os.Remove(parent) // The kernel refuses while it has anyone else's in it.
	}
	return errors.Join(errs...)
}
