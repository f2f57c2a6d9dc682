// Package connection turns a connection Secret into an endpoint and a
// credential. A kubeconfig is only ever data here: nothing in it is run or opened.
package connection

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
)

// Connection is all that it takes to call a cluster.
type Connection struct {
	Endpoint
	Credential
}

// Endpoint is where a cluster is, and how it is recognised.
type Endpoint struct {
	Server string
	// CA is PEM. Empty means the system's roots.
	CA         []byte
	ServerName string
}

// Credential is a token, a client certificate, or both.
type Credential struct {
	Token string `json:"-"`
	// Certificate and Key are PEM.
	Certificate []byte `json:"-"`
	Key         []byte `json:"-"`
}

// String keeps a Credential out of messages, as its tags keep it out of the JSON log.
func (Credential) String() string { return "[credential]" }

// String keeps the credential out of anything that prints a Connection.
func (c Connection) String() string { return c.Server }

// Equal reports whether two endpoints are one address, verified in one way.
func (e Endpoint) Equal(other Endpoint) bool {
	return SameServer(e.Server, other.Server) && e.ServerName == other.ServerName &&
		bytes.Equal(bytes.TrimSpace(e.CA), bytes.TrimSpace(other.CA))
}

// SameServer compares addresses without regard to the host's case, the default port or a trailing slash.
func SameServer(a, b string) bool {
	return canonical(a) == canonical(b)
}

func canonical(server string) string {
	address, err := parseServer(server)
	if err != nil {
		return server
	}
	host := strings.TrimSuffix(strings.ToLower(address.Hostname()), ".")
	return net.JoinHostPort(host, cmp.Or(address.Port(), "443")) + address.Path
}

// parseServer keeps the host's case and the path, which Rancher's addresses need.
// Its errors never quote the address, which could hold a password.
func parseServer(server string) (*url.URL, error) {
	server = strings.TrimSpace(server)
	if server == "" {
		return nil, errors.New("it has no server address")
	}
	// One slash is enough, or "https:/host" would be read as a host named https.
	if !strings.Contains(server, ":/") {
		server = "https://" + server
	}
	address, err := url.Parse(server)
	switch {
	case err != nil || address.Hostname() == "" || !validPort(address.Port()):
		return nil, errors.New("its server is not a URL; write it as https://host:port")
	case address.Scheme != "https":
		return nil, fmt.Errorf("its server uses %s, and only https is dialled", address.Scheme)
	case address.User != nil || address.RawQuery != "" || address.ForceQuery || address.Fragment != "":
		return nil, errors.New("its server has a user name, a query or a fragment; write it as https://host:port")
	}
	address.Path, address.RawPath = strings.TrimRight(address.Path, "/"), strings.TrimRight(address.RawPath, "/")
	return address, nil
}

func validPort(port string) bool {
	number, err := strconv.ParseUint(cmp.Or(port, "443"), 10, 16)
	return err == nil && number > 0
}
