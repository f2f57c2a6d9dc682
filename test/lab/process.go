package lab

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"time"
)

const (
	stopTimeout  = 40 * time.Second
	logTailLines = 25
)

// process is a running server.
type process struct {
	command
	group *group
	child *os.Process
	// logStart is where this run begins in a log that earlier runs share.
	logStart int64
	// exitErr is valid once exited is closed.
	exited  chan struct{}
	exitErr error
}

// start runs a command in the background until it is killed or the lab closes.
func (l *Lab) start(c command) (*process, error) {
	g, err := newGroup()
	if err != nil {
		return nil, err
	}
	p := &process{command: c, group: g, exited: make(chan struct{})}
	if err := p.launch(); err != nil {
		g.kill()
		return nil, fmt.Errorf("start %s: %w", c.name, err)
	}
	return p, l.onClose(func() error {
		p.kill()
		return nil
	})
}

// startReady also waits for the server to pass a probe, and kills it if it does not.
func (l *Lab) startReady(ctx context.Context, c command, ready probe) (*process, error) {
	p, err := l.start(c)
	if err != nil {
		return nil, err
	}
	if err := p.await(ctx, ready); err != nil {
		p.kill()
		return nil, err
	}
	return p, nil
}

func (p *process) launch() error {
	cmd, err := p.prepare(context.Background())
	if err != nil {
		return err
	}
	log, err := os.OpenFile(p.logPath(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }() // The child writes through its own copy.
	if p.logStart, err = log.Seek(0, io.SeekEnd); err != nil {
		return err
	}
	cmd.Dir, cmd.Stdout, cmd.Stderr = p.home(), log, log
	p.group.add(cmd)
	if err := cmd.Start(); err != nil {
		return err
	}
	p.child = cmd.Process
	go func() {
		p.exitErr = cmd.Wait()
		close(p.exited)
	}()
	return nil
}

func (p *process) running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// kill ends the process and its children at once.
func (p *process) kill() {
	p.group.kill()
	<-p.exited
}

// halt kills the process, and is an error if it had already ended.
func (p *process) halt() error {
	defer p.kill()
	return p.checkRunning()
}

// terminate asks the process to stop, as a kubelet would, and expects a clean exit.
func (p *process) terminate() error {
	defer p.kill()
	if err := p.checkRunning(); err != nil {
		return err
	}
	if err := p.child.Signal(syscall.SIGTERM); err != nil {
		return p.failure(err)
	}
	select {
	case <-p.exited:
		if p.exitErr != nil {
			return p.failure(fmt.Errorf("stopped badly: %w", p.exitErr))
		}
		return nil
	case <-time.After(stopTimeout):
		return p.failure(fmt.Errorf("still running %s after SIGTERM", stopTimeout))
	}
}

func (p *process) checkRunning() error {
	if p.running() {
		return nil
	}
	cause := p.exitErr
	if cause == nil {
		cause = errors.New("exit status 0")
	}
	if strings.Contains(strings.ToLower(p.output()), "address already in use") {
		cause = errPortTaken
	}
	return p.failure(fmt.Errorf("exited early: %w", cause))
}

// failure adds the end of the log to an error.
func (p *process) failure(err error) error {
	lines := strings.Split(strings.TrimSpace(p.output()), "\n")
	tail := lines[max(0, len(lines)-logTailLines):]
	return fmt.Errorf("%s: %w\nend of %s:\n%s", p.name, err, p.logPath(), strings.Join(tail, "\n"))
}

// output is what this run has logged.
func (p *process) output() string {
	log, err := os.ReadFile(p.logPath())
	if err != nil {
		return err.Error()
	}
	return string(log[min(p.logStart, int64(len(log))):])
}
