package lab

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"sync"
	"syscall"
)

// watchdogScript kills its own process group when its input ends. The kernel
// ends it when this process dies, however that happens.
const watchdogScript = `trap '' HUP INT TERM; read -r _; kill -s KILL 0`

// group is a process group led by a watchdog. The watchdog exists before any
// member, so no member is ever unwatched, and a member's children belong too.
type group struct {
	watchdog *exec.Cmd
	lifeline io.Closer
	once     sync.Once
}

func newGroup() (*group, error) {
	watchdog := exec.CommandContext(context.Background(), "/bin/sh", "-c", watchdogScript)
	watchdog.Env = []string{}
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := watchdog.StdinPipe()
	if err == nil {
		err = watchdog.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("start a watchdog: %w", err)
	}
	return &group{watchdog: watchdog, lifeline: lifeline}, nil
}

// add makes cmd join the group when it starts.
func (g *group) add(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.watchdog.Process.Pid}
}

// kill returns once every member has been sent SIGKILL.
func (g *group) kill() {
	g.once.Do(func() {
		_ = g.lifeline.Close()
		_ = g.watchdog.Wait() // Always an error: the watchdog dies of its own signal.
	})
}
