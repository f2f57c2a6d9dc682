package lab

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/cgi"
)

// GitHTTPS serves a Git's repositories over HTTPS, to one user, under an authority of its own.
type GitHTTPS struct {
	// Host is the name in its certificate, with no port.
	Host string
	// CA is the PEM certificate that signed its own.
	CA                 string
	Username, Password string

	address string
}

// StartHTTPS runs git http-backend behind basic authentication.
func (g *Git) StartHTTPS(ctx context.Context) (*GitHTTPS, error) {
	authority, err := newAuthority("git")
	if err != nil {
		return nil, err
	}
	serving, err := newServingPair(authority, loopback)
	if err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(loopback, "0"))
	if err != nil {
		return nil, fmt.Errorf("start Git over HTTPS: %w", err)
	}
	h := &GitHTTPS{Host: loopback, CA: authority.certPEM, Username: "reader", Password: rand.Text(), address: listener.Addr().String()}
	server := &http.Server{
		Handler: h.authenticate(&cgi.Handler{Path: g.program, Args: []string{"http-backend"}, Dir: g.dir, Env: []string{
			"PATH=" + systemPath, "GIT_CONFIG_NOSYSTEM=1", "GIT_HTTP_EXPORT_ALL=1", "GIT_PROJECT_ROOT=" + g.repositories(),
		}}),
		TLSConfig: &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{serving.cert.Raw}, PrivateKey: serving.key}}},
		// Tests fail handshakes on purpose.
		ErrorLog: log.New(io.Discard, "", 0),
	}
	go func() { _ = server.ServeTLS(listener, "", "") }() // It ends when the lab is closed.
	return h, g.lab.onClose(server.Close)
}

// URL is the address to clone a repository from.
func (h *GitHTTPS) URL(repo string) string {
	return "https://" + h.address + "/" + repo
}

func (h *GitHTTPS) authenticate(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if username, password, _ := r.BasicAuth(); username != h.Username || password != h.Password {
			// Git sends its credentials only once it has been challenged.
			w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}
