package main

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/argofleet/argofleet/test/lab"
	"github.com/argofleet/argofleet/test/rig"
)

const tutorial = "../../docs/tutorial.md"

var update = flag.Bool("update", false, "Write each output that differs into the tutorial.")

func TestTheTutorialPrintsWhatItShows(t *testing.T) {
	text, err := os.ReadFile(tutorial)
	rig.Must(t, err)
	page := string(text)
	steps := readSteps(strings.ReplaceAll(page, "v3.2.11", lab.ArgoCDVersion()))
	if len(steps) < 2 || steps[0].command != "make lab\n" || !agrees(steps[0].output, "Building\n"+greeting) {
		t.Fatalf("the tutorial does not begin with make lab, and:\n%s", greeting)
	}
	terminal := openShell(t, makeLab(t))

	var shown, printed masker
	updated := ""
	for _, step := range steps[1:] {
		output := terminal.run(t, step.command)
		if agrees(shown.mask(step.output), printed.mask(output)) {
			output = step.output
		} else if !*update {
			t.Fatalf("$ %sprints:\n%sbut the tutorial shows:\n%s", step.command, output, step.output)
		}
		var before string
		before, page, _ = strings.Cut(page, "$ "+step.command+step.output)
		updated += before + "$ " + step.command + output
	}
	if *update {
		rig.Must(t, os.WriteFile(tutorial, []byte(updated+page), 0o644))
	}
}

// makeLab does what make lab does, but to a checkout of its own, since the user may have a lab running.
func makeLab(t *testing.T) (checkout string) {
	for _, name := range []string{"manager", "kubectl-argofleet"} {
		_, err := rig.Program(name)
		rig.Must(t, err)
	}
	checkout = filepath.Join(t.TempDir(), "argofleet")
	rig.Must(t, os.CopyFS(filepath.Join(checkout, "config"), os.DirFS("../../config")))
	rig.Must(t, os.Mkdir(filepath.Join(checkout, "bin"), 0o700))

	machine, err := lab.New(t.Context(), lab.Options{Progress: os.Stderr})
	rig.Must(t, err)
	t.Cleanup(func() {
		if t.Failed() {
			machine.KeepFiles()
			t.Log("The lab's logs are in", machine.Dir())
		}
		rig.Must(t, machine.Close())
	})
	hub, err := setUp(t.Context(), machine, checkout)
	rig.Must(t, err)
	_, err = hub.Kubectl(t.Context(), "---\n"+rig.ApplicationSetStub, "apply", "--filename=-")
	rig.Must(t, err)
	var running sync.WaitGroup
	running.Go(func() {
		runInstalled(t.Context(), hub, func(name string, err error) {
			if err != nil {
				t.Errorf("%s: %v", name, err)
			}
		})
	})
	t.Cleanup(running.Wait)
	return checkout
}

// shell is the reader's second terminal, with none of this machine's settings.
type shell struct {
	keyboard io.Writer
	screen   *bufio.Reader
}

func openShell(t *testing.T, dir string) *shell {
	sh := exec.CommandContext(t.Context(), "/bin/sh")
	sh.Dir = dir
	sh.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "TZ=UTC", "GIT_CONFIG_NOSYSTEM=1"}
	keyboard, err := sh.StdinPipe()
	rig.Must(t, err)
	screen, err := sh.StdoutPipe()
	rig.Must(t, err)
	sh.Stderr = sh.Stdout
	rig.Must(t, sh.Start())
	t.Cleanup(func() { _ = sh.Wait() }) // The end of the test kills it.
	return &shell{keyboard: keyboard, screen: bufio.NewReader(screen)}
}

// run returns what a command prints. Its exit code is no guide, since that of plan is 1 for a change.
func (s *shell) run(t *testing.T, command string) string {
	t.Helper()
	_, err := fmt.Fprintf(s.keyboard, "{ %s} </dev/null; printf '\\0'\n", command)
	rig.Must(t, err)
	output, err := s.screen.ReadString(0)
	if err != nil {
		t.Fatalf("$ %sended the shell:\n%s", command, output)
	}
	return strings.TrimSuffix(output, "\x00")
}
