package lab

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

// GitSSH serves a Git's repositories over SSH, to the holder of one key.
type GitSSH struct {
	// KnownHost is its line for a known_hosts file.
	KnownHost string
	// PrivateKey is the client's key, as ssh-keygen writes it.
	PrivateKey string

	git     *Git
	address string
	config  *ssh.ServerConfig
}

// StartSSH runs git upload-pack, and nothing else, behind public-key authentication.
func (g *Git) StartSSH(ctx context.Context) (*GitSSH, error) {
	if !slices.ContainsFunc(filepath.SplitList(systemPath), holdsSSH) {
		return nil, fmt.Errorf("there is no ssh in %s, and Argo CD needs it to clone over SSH; install openssh-client", systemPath)
	}
	host, _, hostErr := newSSHKey()
	client, privateKey, clientErr := newSSHKey()
	if err := errors.Join(hostErr, clientErr); err != nil {
		return nil, fmt.Errorf("generate an SSH key: %w", err)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(loopback, "0"))
	if err != nil {
		return nil, fmt.Errorf("start Git over SSH: %w", err)
	}
	s := &GitSSH{PrivateKey: privateKey, git: g, address: listener.Addr().String(), config: admitOnly(client.PublicKey())}
	s.KnownHost = knownhosts.Line([]string{s.address}, host.PublicKey())
	s.config.AddHostKey(host)
	go s.accept(listener)
	return s, g.lab.onClose(listener.Close)
}

// URL is the address to clone a repository from.
func (s *GitSSH) URL(repo string) string {
	return "ssh://git@" + s.address + "/" + repo
}

func holdsSSH(dir string) bool {
	_, err := exec.LookPath(filepath.Join(dir, "ssh"))
	return err == nil
}

func newSSHKey() (signer ssh.Signer, file string, err error) {
	_, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, "", err
	}
	block, err := ssh.MarshalPrivateKey(key, "")
	if err != nil {
		return nil, "", err
	}
	signer, err = ssh.NewSignerFromKey(key)
	return signer, string(pem.EncodeToMemory(block)), err
}

func admitOnly(key ssh.PublicKey) *ssh.ServerConfig {
	return &ssh.ServerConfig{PublicKeyCallback: func(_ ssh.ConnMetadata, offered ssh.PublicKey) (*ssh.Permissions, error) {
		if !bytes.Equal(offered.Marshal(), key.Marshal()) {
			return nil, errors.New("unknown key")
		}
		return &ssh.Permissions{}, nil
	}}
}

func (s *GitSSH) accept(listener net.Listener) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		go s.serve(ctx, conn)
	}
}

// serve reports no error: the client is the one that tells a test what failed.
func (s *GitSSH) serve(ctx context.Context, conn net.Conn) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	_, channels, requests, err := ssh.NewServerConn(conn, s.config)
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	for opened := range channels {
		if opened.ChannelType() != "session" {
			_ = opened.Reject(ssh.UnknownChannelType, "only sessions are served")
		} else if channel, requests, err := opened.Accept(); err == nil {
			go s.session(ctx, channel, requests)
		}
	}
}

func (s *GitSSH) session(ctx context.Context, channel ssh.Channel, requests <-chan *ssh.Request) {
	defer func() { _ = channel.Close() }()
	for request := range requests {
		var payload struct{ Command string }
		runs := request.Type == "exec" && ssh.Unmarshal(request.Payload, &payload) == nil
		_ = request.Reply(runs, nil)
		if !runs {
			continue
		}
		go ssh.DiscardRequests(requests)
		var exit struct{ Status uint32 }
		if err := s.uploadPack(ctx, channel, payload.Command); err != nil {
			exit.Status = 1
			_, _ = fmt.Fprintln(channel.Stderr(), err)
		}
		_, _ = channel.SendRequest("exit-status", false, ssh.Marshal(exit))
		return
	}
}

func (s *GitSSH) uploadPack(ctx context.Context, channel ssh.Channel, commandLine string) error {
	repo, fetches := strings.CutPrefix(commandLine, "git-upload-pack ")
	if repo = strings.Trim(repo, "'/"); !fetches || !filepath.IsLocal(repo) {
		return fmt.Errorf("%q does not fetch one of the lab's repositories", commandLine)
	}
	cmd, err := s.git.command("upload-pack", filepath.Join(s.git.repositories(), repo)).prepare(ctx)
	if err != nil {
		return err
	}
	// With the channel as Stdin, Run would wait for a client that is itself waiting for the exit status.
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(stdin, channel)
		_ = stdin.Close()
	}()
	cmd.Stdout, cmd.Stderr = channel, channel.Stderr()
	return cmd.Run()
}
