//go:build pods && linux

// Package pods tests the operator and Argo CD as real containers on a real kubelet.
// It needs root. Run it with `make e2e-pods`, and see docs/contributing/lab.md.
package pods

import (
	"context"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/argofleet/argofleet/hack/toolbox"
)

const (
	// dirVariable gives the copy of the test that runs inside the namespaces its folder.
	dirVariable = "ARGOFLEET_PODS_DIR"
	imagesDir   = "images"
	// stateDir is containerd's. It is on disk so that the containers' cgroups can be found afterwards.
	stateDir = "state"
)

// onNode gives a test a new one-node cluster that runs the operator and has the images of some releases.
//
// A Go program cannot move all its threads into new namespaces, so the test runs
// twice: once to prepare and clean up, and once inside, to call body.
func onNode(t *testing.T, releases []release, body func(*fixture)) {
	if dir := os.Getenv(dirVariable); dir != "" {
		body(newFixture(t, dir))
		return
	}
	if os.Geteuid() != 0 {
		t.Fatal("pod mode needs root: run `make e2e-pods SUDO=1`")
	}
	ctx, stop := signal.NotifyContext(t.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	check(t, checkPrograms())
	_, err := toolbox.Ensure(ctx, os.Stderr, "etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubectl")
	check(t, err)
	dir, err := os.MkdirTemp("", "argofleet-pods-")
	check(t, err)
	t.Cleanup(func() { cleanUp(t, dir) })
	check(t, writeImages(ctx, filepath.Join(dir, imagesDir), releases))
	runInNamespaces(ctx, t, dir)
}

// runInNamespaces returns once every process in them has ended: the kernel kills them all when the first one ends.
func runInNamespaces(ctx context.Context, t *testing.T, dir string) {
	self, err := os.Executable()
	check(t, err)
	// tini reaps containerd's shims, which are orphans.
	inside := exec.CommandContext(ctx, program("tini"), "--", self, "-test.run=^"+t.Name()+"$", "-test.v")
	if deadline, ok := t.Deadline(); ok {
		// Timing out first leaves this process the time to clean up.
		inside.Args = append(inside.Args, "-test.timeout="+(time.Until(deadline)*9/10).String())
	}
	inside.Env = append(inside.Environ(), dirVariable+"="+dir, "AWS_EC2_METADATA_DISABLED=true", "GCE_METADATA_HOST=127.0.0.1:0")
	inside.Stdout, inside.Stderr = os.Stdout, os.Stderr
	inside.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWNET | syscall.CLONE_NEWNS | syscall.CLONE_NEWPID | syscall.CLONE_NEWUTS,
		Pdeathsig:  syscall.SIGKILL,
	}
	// Pdeathsig follows the thread that started the child, not the process.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := inside.Start(); err != nil {
		t.Fatalf("pod mode needs the right to make namespaces; use a virtual machine or a privileged container: %v", err)
	}
	if err := inside.Wait(); err != nil {
		t.Errorf("the test failed on its node: %v", err)
	}
}

func cleanUp(t *testing.T, dir string) {
	if err := removeCgroups(filepath.Join(dir, stateDir)); err != nil {
		t.Error(err)
	}
	if t.Failed() {
		t.Logf("the logs are in %s", dir)
		dir = filepath.Join(dir, imagesDir)
	}
	check(t, os.RemoveAll(dir))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
