// Package lab runs real Kubernetes control planes, Argo CD, Git and the operator
// as processes on loopback. It needs neither root nor containers, and serves
// both the demo and the tests. See docs/contributing/lab.md.
//
// A context passed to a Start function bounds the start only. What was started
// runs until it is stopped, the lab is closed, or this process ends.
package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/argofleet/argofleet/hack/toolbox"
)

var errClosed = errors.New("the lab is closed")

// Options configures a Lab.
type Options struct {
	// Dir holds logs, data and kubeconfigs, and is never removed. The default is a temporary folder.
	Dir string
	// Progress hears about tools that have to be built. It may be nil.
	Progress io.Writer
	// NodeAddress is for a lab with real pods, which cannot reach loopback. API servers and Git
	// listen there instead, and Services get endpoints. Give it only in a network namespace of your own.
	NodeAddress string
}

// Lab owns every process, listener and file that was started through it.
// Its methods are safe for concurrent use.
type Lab struct {
	dir      string
	progress io.Writer
	// host is where API servers and Git listen.
	host    string
	toolsMu sync.Mutex
	closeMu sync.Mutex

	mu        sync.Mutex
	keepFiles bool
	closed    bool
	cleanups  []func() error
	names     map[string]int
}

// New makes an empty lab. Each tool is built when it is first needed; to build
// them all up front, pass toolbox.Lab to toolbox.Ensure.
func New(ctx context.Context, options Options) (*Lab, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if _, err := chosen(); err != nil {
		return nil, err
	}
	dir, err := makeLabDir(options.Dir)
	if err != nil {
		return nil, fmt.Errorf("make the lab's folder: %w", err)
	}
	return &Lab{
		dir: dir, progress: options.Progress, host: cmp.Or(options.NodeAddress, loopback),
		keepFiles: options.Dir != "", names: map[string]int{},
	}, nil
}

func makeLabDir(dir string) (string, error) {
	if dir == "" {
		return os.MkdirTemp("", "argofleet-lab-")
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	return filepath.Abs(dir)
}

// Dir is the folder that holds every log.
func (l *Lab) Dir() string {
	return l.dir
}

func (l *Lab) hasRealPods() bool {
	return l.host != loopback
}

// KeepFiles makes Close leave Dir in place.
func (l *Lab) KeepFiles() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.keepFiles = true
}

// Close kills everything and removes the temporary folder. Later calls do nothing.
func (l *Lab) Close() error {
	l.closeMu.Lock()
	defer l.closeMu.Unlock()

	l.mu.Lock()
	cleanups, remove := l.cleanups, !l.keepFiles && !l.closed
	l.cleanups, l.closed = nil, true
	l.mu.Unlock()

	var errs []error
	for _, cleanup := range slices.Backward(cleanups) {
		errs = append(errs, cleanup())
	}
	if remove {
		errs = append(errs, removeTree(l.dir))
	}
	return errors.Join(errs...)
}

// onClose registers a cleanup, or runs it and fails if Close came first.
func (l *Lab) onClose(cleanup func() error) error {
	l.mu.Lock()
	closed := l.closed
	if !closed {
		l.cleanups = append(l.cleanups, cleanup)
	}
	l.mu.Unlock()
	if closed {
		return errors.Join(errClosed, cleanup())
	}
	return nil
}

// newDir makes an empty folder. A name that this lab has used gets a number;
// what an earlier lab left under the name is removed.
func (l *Lab) newDir(parent, name string) (string, error) {
	if !filepath.IsLocal(name) || name == "." || filepath.Base(name) != name {
		return "", fmt.Errorf("%q cannot name a folder", name)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return "", errClosed
	}
	dir := filepath.Join(parent, name)
	l.names[dir]++
	if uses := l.names[dir]; uses > 1 {
		dir = fmt.Sprintf("%s.%d", dir, uses)
	}
	return dir, resetDir(dir)
}

// tools takes turns, so that clusters starting at once announce a build once.
func (l *Lab) tools(ctx context.Context, names ...string) (map[string]string, error) {
	l.toolsMu.Lock()
	defer l.toolsMu.Unlock()
	return toolbox.Ensure(ctx, l.progress, names...)
}
