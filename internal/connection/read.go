package connection

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/argofleet/argofleet/api/v1alpha1"
)

// Request is what a resource's spec says about its connection Secret.
type Request struct {
	Key, Context                    string
	Server, TLSServerName, ProxyURL string
	Token                           string `json:"-"`
	HasEKS                          bool
}

// AWSExec is what an AWS exec plugin was asked to do.
type AWSExec struct{ ClusterName, Region, RoleARN, ExternalID string }

// Source is what a connection Secret says.
type Source struct {
	Connection
	AWS *AWSExec
}

// Read reads a connection Secret's data.
func Read(data map[string][]byte, request Request) (Source, error) {
	to, err := FromSecret(data, v1alpha1.ConnectionSecretReference{Key: request.Key, Context: request.Context})
	if err != nil {
		return Source{}, err
	}
	to.Server, to.ServerName, to.ProxyURL = cmp.Or(request.Server, to.Server), cmp.Or(request.TLSServerName, to.ServerName), request.ProxyURL
	if request.Token != "" {
		to.Credential = Credential{Token: request.Token}
	}
	return Source{Connection: to}, nil
}

// ReadToken reads the token that connection.tokenSecretRef names.
func ReadToken(data map[string][]byte, key string) (string, error) {
	key = cmp.Or(key, "token")
	if token := strings.TrimSpace(string(data[key])); token != "" {
		return token, nil
	}
	return "", fmt.Errorf("it has no token under %s", key)
}

// Address returns the server of a Secret that describes a Kubernetes cluster.
func Address(data map[string][]byte) (server string, describesCluster bool) {
	source, err := Read(data, Request{})
	return source.Server, err == nil
}
