package toolbox

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

var greeter = tool{
	name: "greeter", dir: "greeter", pkg: "example.com/greeter", versionArgs: []string{"--version"},
	stamp: func(version string) []string { return []string{"main.version=" + version} },
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
		t.Fatal(err)
	}
}

// greeterBox pins a program whose source is on disk, so that nothing is downloaded.
func greeterBox(t *testing.T, version string) box {
	t.Helper()
	t.Setenv("GOPROXY", "off")
	b := box{modules: t.TempDir(), cache: t.TempDir(), progress: io.Discard}
	source := t.TempDir()
	write(t, filepath.Join(source, "go.mod"), "module example.com/greeter\n")
	write(t, filepath.Join(source, "main.go"),
		`package main; import "os"; var version string; func main() { os.Stdout.WriteString("hello " + version) }`)
	write(t, filepath.Join(b.modules, "greeter", "go.sum"), "")
	write(t, filepath.Join(b.modules, "greeter", "go.mod"),
		"module pin\ngo 1.26.0\nrequire example.com/greeter "+version+"\nreplace example.com/greeter => "+source+"\n")
	return b
}

func ensureOne(t *testing.T, b box, wanted tool) string {
	t.Helper()
	paths, err := b.ensure(t.Context(), []tool{wanted})
	if err != nil {
		t.Error(err)
	}
	return paths[wanted.name]
}

func expectOutput(t *testing.T, path, want string) {
	t.Helper()
	if got, err := exec.CommandContext(t.Context(), path).Output(); err != nil || string(got) != want {
		t.Errorf("%s printed %q (%v), want %q", path, got, err, want)
	}
}

func TestConcurrentCallersShareOneBuild(t *testing.T) {
	b := greeterBox(t, "v1.2.3")
	var progress bytes.Buffer
	b.progress = &progress
	var callers sync.WaitGroup
	for range 3 {
		callers.Go(func() { expectOutput(t, ensureOne(t, b, greeter), "hello v1.2.3") })
	}
	callers.Wait()
	if strings.Count(progress.String(), ": building") != 1 || !strings.HasPrefix(progress.String(), "Missing tools: greeter v1.2.3") {
		t.Errorf("want an announcement and one build, got:\n%s", &progress)
	}
	progress.Reset()
	ensureOne(t, b, greeter)
	if progress.Len() > 0 {
		t.Errorf("a warm cache printed %q", &progress)
	}
}

func TestChangedModuleIsRebuilt(t *testing.T) {
	b := greeterBox(t, "v1.2.3")
	before := ensureOne(t, b, greeter)
	write(t, filepath.Join(b.modules, "greeter", "go.sum"), "\n")
	if after := ensureOne(t, b, greeter); after == before {
		t.Errorf("still %s after go.sum changed", after)
	}
}

func TestPathServesOnlyTheExactVersion(t *testing.T) {
	installed := ensureOne(t, greeterBox(t, "v1.2.30"), greeter)
	t.Setenv("PATH", filepath.Dir(installed)+":"+os.Getenv("PATH"))
	if got := ensureOne(t, greeterBox(t, "v1.2.30"), greeter); got != installed {
		t.Errorf("got %s, want the installed %s", got, installed)
	}
	expectOutput(t, ensureOne(t, greeterBox(t, "v1.2.3"), greeter), "hello v1.2.3")
}

func TestWrapperOnPathIsNotUsed(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "greeter"), "#!/bin/sh\necho wrapper v1.2.3\n")
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	expectOutput(t, ensureOne(t, greeterBox(t, "v1.2.3"), greeter), "hello v1.2.3")
}

func TestPatch(t *testing.T) {
	b, patched := greeterBox(t, "v1.2.3"), greeter
	patched.patch = &patch{file: "main.go", from: "hello", to: "goodbye"}
	expectOutput(t, ensureOne(t, b, patched), "goodbye v1.2.3")
	expectOutput(t, ensureOne(t, b, greeter), "hello v1.2.3")

	patched.patch = &patch{file: "main.go", from: "absent", to: "present"}
	if _, err := b.ensure(t.Context(), []tool{patched}); err == nil || !strings.Contains(err.Error(), "0 times") {
		t.Errorf("a patch that no longer applies gave %v", err)
	}
}

func TestEveryToolIsPinned(t *testing.T) {
	root, err := Root()
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range catalog {
		if _, err := (box{modules: filepath.Join(root, "hack", "tools")}).pin(entry); err != nil {
			t.Errorf("%s: %v", entry.name, err)
		}
	}
}

func TestUnknownToolListsTheKnown(t *testing.T) {
	if _, err := Ensure(t.Context(), nil, "kubeclt"); err == nil || !strings.Contains(err.Error(), "kubectl") {
		t.Errorf("got %v", err)
	}
}
