//go:build pods && linux

package pods

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

const (
	nodeName    = "node-1"
	nodeAddress = "10.200.0.1"
)

// kubeletSysctls belong to the whole machine, and the kubelet writes each one that has another value.
var kubeletSysctls = map[string]string{
	"vm/overcommit_memory":      "1",
	"vm/panic_on_oom":           "0",
	"kernel/panic":              "10",
	"kernel/panic_on_oops":      "1",
	"kernel/keys/root_maxkeys":  "1000000",
	"kernel/keys/root_maxbytes": "25000000",
}

// furnishMachine makes new namespaces look like a machine of their own.
func furnishMachine(ctx context.Context) error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	for _, each := range interfaces {
		// Not even loopback is up in a new network. All that follows would wreck a real machine.
		if each.Flags&net.FlagUp != 0 || os.Getppid() != 1 {
			return fmt.Errorf("this is not a new set of namespaces; unset %s", dirVariable)
		}
	}
	for _, step := range []func() error{mountScratchSpace, coverSysctls} {
		if err := step(); err != nil {
			return err
		}
	}
	return errors.Join(syscall.Sethostname([]byte(nodeName)), makeNetwork(ctx))
}

// mountScratchSpace covers the places where a node's programs write whatever they are told.
func mountScratchSpace() error {
	if err := syscall.Mount("", "/", "", syscall.MS_REC|syscall.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("keep mounts from reaching the host: %w", err)
	}
	for _, m := range []struct{ kind, target, options string }{
		{"proc", "/proc", ""},
		{"tmpfs", "/run", "mode=755"},
		{"tmpfs", "/var/log", "mode=755"},
		// An overlay, because the checkout may be below it.
		{"overlay", "/var/lib", "lowerdir=/var/lib,upperdir=/run/overlay/data,workdir=/run/overlay/work"},
		{"tmpfs", "/var/lib/kubelet", "mode=755"},
		{"tmpfs", "/var/lib/containerd", "mode=755"},
	} {
		if err := mount(m.kind, m.target, m.options); err != nil {
			return fmt.Errorf("mount %s on %s: %w", m.kind, m.target, err)
		}
	}
	return nil
}

// mount makes the target first, and the folders that an overlay's options name.
func mount(kind, target, options string) error {
	errs := []error{os.MkdirAll(target, 0o755)}
	for option := range strings.SplitSeq(options, ",") {
		if _, dir, found := strings.Cut(option, "dir="); found {
			errs = append(errs, os.MkdirAll(dir, 0o755))
		}
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	return syscall.Mount(kind, target, kind, 0, options)
}

func coverSysctls() error {
	for name, value := range kubeletSysctls {
		cover := filepath.Join("/run", "sysctl."+filepath.Base(name))
		if err := os.WriteFile(cover, []byte(value+"\n"), 0o644); err != nil {
			return err
		}
		if err := syscall.Mount(cover, "/proc/sys/"+name, "", syscall.MS_BIND, ""); err != nil {
			return fmt.Errorf("cover the sysctl %s: %w", name, err)
		}
	}
	return nil
}

// makeNetwork gives the node an address on a bridge that leads nowhere.
func makeNetwork(ctx context.Context) error {
	for _, args := range []string{
		"link set lo up",
		"link add eth0 type bridge",
		"address add " + nodeAddress + "/24 dev eth0",
		"link set eth0 up",
		// A Service's address needs some route before kube-proxy's rules see it.
		"route add default dev eth0",
	} {
		if _, err := run(ctx, "ip", strings.Fields(args)...); err != nil {
			return err
		}
	}
	return nil
}
