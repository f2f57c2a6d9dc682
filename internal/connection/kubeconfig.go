package connection

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/argofleet/argofleet/internal/names"
)

// fromKubeconfig calls only clientcmd.Load. The rest of clientcmd opens the
// files that a kubeconfig names, even while it validates.
func fromKubeconfig(text []byte, contextName string) (Connection, error) {
	config, err := clientcmd.Load(bytes.TrimPrefix(text, []byte("\ufeff")))
	if err != nil {
		return Connection{}, unreadable(text, err)
	}
	context, err := pickContext(config, contextName)
	if err != nil {
		return Connection{}, err
	}
	cluster, user := config.Clusters[context.Cluster], config.AuthInfos[context.AuthInfo]
	if cluster == nil {
		return Connection{}, fmt.Errorf("its context names cluster %q, which it does not define", context.Cluster)
	}
	if user == nil {
		return Connection{}, fmt.Errorf("its context names user %q, which it does not define", context.AuthInfo)
	}
	if err := refuseUnsafe(cluster, user); err != nil {
		return Connection{}, err
	}
	endpoint, err := readEndpoint(cluster)
	if err != nil {
		return Connection{}, err
	}
	credential, err := readCredential(user)
	if err != nil {
		return Connection{}, err
	}
	return Connection{Endpoint: endpoint, Credential: credential}, nil
}

var errorLine = regexp.MustCompile(`yaml: (line \d+)`)

// unreadable explains a parse error without quoting it, since it may repeat a credential.
func unreadable(text []byte, err error) error {
	if decoded, err := base64.StdEncoding.DecodeString(string(bytes.TrimSpace(text))); err == nil && bytes.Contains(decoded, []byte("clusters")) {
		return errors.New("it is base64 encoded twice; store the file as it is")
	}
	if line := errorLine.FindStringSubmatch(err.Error()); line != nil {
		return fmt.Errorf("it is not valid YAML, near %s", line[1])
	}
	if runtime.IsNotRegisteredError(err) {
		return errors.New("it is not a kubeconfig, which has apiVersion v1 and kind Config")
	}
	if strings.Contains(err.Error(), "duplicate name") {
		return errors.New("two of its clusters, users or contexts have the same name; remove or rename one")
	}
	if strings.Contains(err.Error(), "illegal base64") {
		return errors.New("one of its fields that end in -data is not base64")
	}
	return errors.New("it is not a kubeconfig; store the output of kubectl config view --minify --flatten")
}

func pickContext(config *clientcmdapi.Config, name string) (*clientcmdapi.Context, error) {
	available := slices.Sorted(maps.Keys(config.Contexts))
	switch {
	case len(available) == 0:
		return nil, errors.New("it has no context; store the output of kubectl config view --minify --flatten")
	case name != "":
	case config.CurrentContext != "":
		name = config.CurrentContext
	case len(available) == 1:
		name = available[0]
	default:
		return nil, fmt.Errorf("it has no current context; set connection.secretRef.context to one of: %s", names.List(available, 10))
	}
	context := config.Contexts[name]
	if context == nil {
		return nil, fmt.Errorf("it has no context %q; set connection.secretRef.context to one of: %s", name, names.List(available, 10))
	}
	return context, nil
}

// refuseUnsafe names the first field that would run a program, read one of the
// operator's files, or send the credential somewhere unverified.
func refuseUnsafe(cluster *clientcmdapi.Cluster, user *clientcmdapi.AuthInfo) error {
	const (
		inline       = "names a file, and files are never read; inline it with kubectl config view --minify --flatten"
		useStatic    = "would run a plugin, and plugins are never run; use a token or a client certificate"
		impersonates = "asks for impersonation, which is not done; remove it"
	)
	for _, field := range []struct {
		name, why string
		set       bool
	}{
		{"exec", useStatic, user.Exec != nil},
		{"auth-provider", useStatic, user.AuthProvider != nil},
		{"tokenFile", "names a file, and files are never read; put the token itself in field token", user.TokenFile != ""},
		{"client-certificate", inline, user.ClientCertificate != ""},
		{"client-key", inline, user.ClientKey != ""},
		{"certificate-authority", inline, cluster.CertificateAuthority != ""},
		{"insecure-skip-tls-verify", "turns verification off; give certificate-authority-data instead", cluster.InsecureSkipTLSVerify},
		{"proxy-url", "is not followed; remove it", cluster.ProxyURL != ""},
		{"as", impersonates, user.Impersonate != ""},
		{"as-groups", impersonates, len(user.ImpersonateGroups) > 0},
		{"as-uid", impersonates, user.ImpersonateUID != ""},
		{"as-user-extra", impersonates, len(user.ImpersonateUserExtra) > 0},
	} {
		if field.set {
			return fmt.Errorf("field %s %s", field.name, field.why)
		}
	}
	return nil
}

func readEndpoint(cluster *clientcmdapi.Cluster) (Endpoint, error) {
	server, err := parseServer(cluster.Server)
	if err != nil {
		return Endpoint{}, err
	}
	ca := cluster.CertificateAuthorityData
	if len(ca) > 0 && !x509.NewCertPool().AppendCertsFromPEM(ca) {
		return Endpoint{}, errors.New("its certificate-authority-data holds no PEM certificate")
	}
	return Endpoint{Server: server.String(), CA: ca, ServerName: cluster.TLSServerName}, nil
}

func readCredential(user *clientcmdapi.AuthInfo) (Credential, error) {
	credential := Credential{Token: strings.TrimSpace(user.Token), Certificate: user.ClientCertificateData, Key: user.ClientKeyData}
	if strings.ContainsFunc(credential.Token, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }) {
		return Credential{}, errors.New("its token has a space or a line break inside it")
	}
	if len(credential.Certificate) == 0 && len(credential.Key) == 0 {
		if credential.Token == "" {
			return Credential{}, errors.New("its user has no credential; give it a token or a client certificate")
		}
		return credential, nil
	}
	if _, err := tls.X509KeyPair(credential.Certificate, credential.Key); err != nil {
		return Credential{}, errors.New("its client-certificate-data and client-key-data are not a matching PEM pair")
	}
	return credential, nil
}
