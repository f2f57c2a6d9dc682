package lab

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

const parentVariable = "LAB_TEST_PARENT_DIR"

// TestMain lets the test binary play a program that owns a lab and never closes it.
func TestMain(m *testing.M) {
	dir := os.Getenv(parentVariable)
	if dir == "" {
		os.Exit(m.Run())
	}
	l, err := New(context.Background(), Options{Dir: dir})
	if err != nil {
		panic(err)
	}
	pids, err := startFamily(context.Background(), l)
	if err != nil {
		panic(err)
	}
	// A shell starts background jobs with SIGINT ignored, and children inherit that.
	interrupted := make(chan os.Signal, 1)
	signal.Notify(interrupted, os.Interrupt)
	go func() {
		<-interrupted
		os.Exit(1)
	}()
	fmt.Println(strings.Join(pids, " "))
	_, _ = io.Copy(io.Discard, os.Stdin)
	panic(fmt.Sprint("abandoning ", l.Dir()))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newLab(t *testing.T) *Lab {
	t.Helper()
	l, err := New(t.Context(), Options{})
	check(t, err)
	t.Cleanup(func() { check(t, l.Close()) })
	return l
}

func shell(l *Lab, script string) command {
	return command{name: "shell", dir: l.dir, path: "/bin/sh", args: []string{"-c", script}}
}

// startFamily returns the ids of a watchdog, a child and a grandchild.
func startFamily(ctx context.Context, l *Lab) (pids []string, err error) {
	p, err := l.start(shell(l, `trap '' TERM; sleep 300 & echo $$ $!; wait`))
	if err != nil {
		return nil, err
	}
	err = p.await(ctx, func(context.Context) error {
		if pids = strings.Fields(p.output()); len(pids) != 2 {
			return errors.New("no ids yet")
		}
		return nil
	})
	return append(pids, fmt.Sprint(p.group.watchdog.Process.Pid)), err
}

// alive does not count zombies, which linger where no init process reaps them.
func alive(ctx context.Context, pid string) bool {
	if stat, err := os.ReadFile("/proc/" + pid + "/stat"); err == nil {
		return !strings.Contains(string(stat), ") Z ")
	}
	state, err := exec.CommandContext(ctx, "ps", "-o", "stat=", "-p", pid).Output()
	return err == nil && !strings.Contains(string(state), "Z")
}

func expectEnded(t *testing.T, pids []string, end func()) {
	t.Helper()
	for _, pid := range pids {
		if !alive(t.Context(), pid) {
			t.Fatalf("process %s never ran", pid)
		}
	}
	end()
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	for _, pid := range pids {
		check(t, poll(ctx, func(context.Context) error {
			if alive(t.Context(), pid) {
				return fmt.Errorf("process %s is still there", pid)
			}
			return nil
		}))
	}
}

func TestNoProcessOutlivesItsParent(t *testing.T) {
	for name, end := range map[string]func(*os.Process, io.Closer) error{
		"SIGKILL": func(p *os.Process, _ io.Closer) error { return p.Kill() },
		"Ctrl-C":  func(p *os.Process, _ io.Closer) error { return syscall.Kill(-p.Pid, syscall.SIGINT) },
		"panic":   func(_ *os.Process, stdin io.Closer) error { return stdin.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			parent := exec.CommandContext(t.Context(), os.Args[0])
			parent.Env = append(os.Environ(), parentVariable+"="+t.TempDir())
			parent.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			stdin, err := parent.StdinPipe()
			check(t, err)
			stdout, err := parent.StdoutPipe()
			check(t, err)
			check(t, parent.Start())
			pids, err := bufio.NewReader(stdout).ReadString('\n')
			check(t, err)
			expectEnded(t, strings.Fields(pids), func() { check(t, end(parent.Process, stdin)) })
			if parent.Wait() == nil {
				t.Error("the parent ended in good order")
			}
		})
	}
}

func TestCloseLeavesNothing(t *testing.T) {
	l := newLab(t)
	pids, err := startFamily(t.Context(), l)
	check(t, err)
	locked := filepath.Join(l.Dir(), "locked")
	check(t, writeFiles(locked, map[string]string{"file": ""}))
	check(t, os.Chmod(locked, 0))

	expectEnded(t, pids, func() { check(t, l.Close()) })
	if _, err := l.StartGit(t.Context()); !errors.Is(err, errClosed) {
		t.Errorf("starting in a closed lab gave %v", err)
	}
	if _, err := os.Stat(l.Dir()); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the folder is still there: %v", err)
	}
}

func TestEarlyExitShowsTheLog(t *testing.T) {
	l := newLab(t)
	never := func(context.Context) error { return errors.New("not yet") }
	_, err := l.startReady(t.Context(), shell(l, "echo bad flag >&2; exit 3"), never)
	if err == nil || !strings.Contains(err.Error(), "exit status 3") || !strings.Contains(err.Error(), "bad flag") {
		t.Errorf("got %v", err)
	}
}

func TestLostPortIsReplaced(t *testing.T) {
	l := newLab(t)
	var tried []port
	check(t, l.withPorts(t.Context(), 1, func(ports []port) error {
		if tried = append(tried, ports[0]); len(tried) > 1 {
			return nil
		}
		_, err := l.startReady(t.Context(), shell(l, "echo bind: Address already in use; exit 1"), accepts(ports[0]))
		return err
	}))
	if len(tried) != 2 || tried[0] == tried[1] {
		t.Errorf("tried the ports %v", tried)
	}
	if _, err := claimPort(t.Context(), tried[0]); err == nil {
		t.Error("a reserved port could be claimed again")
	}
}

func TestChildrenDoNotInheritTheEnvironment(t *testing.T) {
	t.Setenv("AWS_PROFILE", "production")
	l := newLab(t)
	got, err := l.run(t.Context(), shell(l, `echo "$AWS_PROFILE$HOME"`), "")
	check(t, err)
	if !strings.HasPrefix(got, l.Dir()) {
		t.Errorf("the child saw %q", got)
	}
}

func TestBlackHoleNeverAnswers(t *testing.T) {
	url, err := newLab(t).StartBlackHole()
	check(t, err)
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(url, "https://"))
	check(t, err)
	check(t, conn.SetDeadline(time.Now().Add(200*time.Millisecond)))
	_, err = conn.Write([]byte("hello"))
	check(t, err)
	if _, err := conn.Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("reading gave %v", err)
	}
	check(t, conn.Close())
}
