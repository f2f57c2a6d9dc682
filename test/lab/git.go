package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

// Git serves repositories, read-only and without authentication.
type Git struct {
	lab     *Lab
	dir     string
	program string
	port    port

	mu sync.Mutex
	// daemon is nil while it is stopped.
	daemon *process
}

// StartGit starts git daemon, with no repositories yet.
func (l *Lab) StartGit(ctx context.Context) (*Git, error) {
	program, err := exec.LookPath("git")
	if err != nil {
		return nil, fmt.Errorf("find git: %w", err)
	}
	dir, err := l.newDir(l.dir, "git")
	if err != nil {
		return nil, err
	}
	g := &Git{lab: l, dir: dir, program: program}
	if err := os.Mkdir(g.repositories(), 0o700); err != nil {
		return nil, err
	}
	err = l.withPorts(ctx, 1, func(ports []port) error {
		g.port = ports[0]
		return g.Start(ctx)
	})
	if err != nil {
		return nil, err
	}
	return g, nil
}

// Stop kills the daemon, as in an outage. Commits still work, and so do the HTTPS and SSH servers.
func (g *Git) Stop() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.daemon == nil {
		return errors.New("git daemon is already stopped")
	}
	daemon := g.daemon
	g.daemon = nil
	return daemon.halt()
}

// Start ends an outage, at the same address.
func (g *Git) Start(ctx context.Context) (err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.daemon != nil {
		return errors.New("git daemon is already running")
	}
	daemon := g.command("daemon", "--verbose", "--export-all", "--reuseaddr",
		"--listen="+g.lab.host, "--port="+g.port.String(), "--base-path="+g.repositories())
	g.daemon, err = g.lab.startReady(ctx, daemon, acceptsAt(g.port.on(g.lab.host)))
	return err
}

// URL is the address to clone a repository from.
func (g *Git) URL(repo string) string {
	return "git://" + g.port.on(g.lab.host) + "/" + repo
}

// Clone makes a clone for a person to commit in. It pushes to the repository's folder, so the daemon stays read-only.
func (g *Git) Clone(ctx context.Context, repo, dir string) error {
	served := filepath.Join(g.repositories(), repo)
	if _, err := g.lab.run(ctx, g.command("-C", served, "config", "receive.denyCurrentBranch", "updateInstead"), ""); err != nil {
		return err
	}
	_, err := g.lab.run(ctx, g.command("clone", "--config=user.name=lab", "--config=user.email=lab@example.com",
		"--config=commit.gpgSign=false", served, dir), "")
	return err
}

// Commit writes files, by path, to the branch main and returns the new revision.
// Other files stay. The first commit creates the repository.
func (g *Git) Commit(ctx context.Context, repo string, files map[string]string) (revision string, err error) {
	return g.CommitWithMessage(ctx, repo, "Update "+repo, files)
}

// CommitWithMessage is Commit for a test that cares what the commit says.
func (g *Git) CommitWithMessage(
	ctx context.Context, repo, message string, files map[string]string,
) (revision string, err error) {
	if !filepath.IsLocal(repo) {
		return "", fmt.Errorf("%q cannot name a repository", repo)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	dir := filepath.Join(g.repositories(), repo)
	if _, err := g.lab.run(ctx, g.command("init", "--quiet", "--initial-branch=main", dir), ""); err != nil {
		return "", err
	}
	if err := writeFiles(dir, files); err != nil {
		return "", fmt.Errorf("commit to %s: %w", repo, err)
	}
	return g.advance(ctx, dir,
		[]string{"add", "--all", "--force"}, []string{"commit", "--quiet", "--allow-empty", "--message=" + message})
}

// Revert takes one commit back with git revert, and returns the new revision.
func (g *Git) Revert(ctx context.Context, repo, commit string) (revision string, err error) {
	if !filepath.IsLocal(repo) {
		return "", fmt.Errorf("%q cannot name a repository", repo)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.advance(ctx, filepath.Join(g.repositories(), repo), []string{"revert", "--no-edit", commit})
}

// Tag puts an annotated tag on the newest commit.
func (g *Git) Tag(ctx context.Context, repo, tag string) error {
	if !filepath.IsLocal(repo) {
		return fmt.Errorf("%q cannot name a repository", repo)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	_, err := g.advance(ctx, filepath.Join(g.repositories(), repo), []string{"tag", "--message=Release", "--", tag})
	return err
}

// advance runs commands in a repository, and returns the revision that it is then at.
func (g *Git) advance(ctx context.Context, dir string, commands ...[]string) (revision string, err error) {
	for _, args := range append(commands, []string{"rev-parse", "HEAD"}) {
		if revision, err = g.lab.run(ctx, g.command(append([]string{"-C", dir}, args...)...), ""); err != nil {
			return "", err
		}
	}
	return strings.TrimSpace(revision), nil
}

func (g *Git) repositories() string {
	return filepath.Join(g.dir, "repositories")
}

func (g *Git) command(args ...string) command {
	return command{name: "git", dir: g.dir, path: g.program, args: args, env: []string{
		"GIT_AUTHOR_NAME=lab", "GIT_AUTHOR_EMAIL=lab@example.com",
		"GIT_COMMITTER_NAME=lab", "GIT_COMMITTER_EMAIL=lab@example.com",
	}}
}
