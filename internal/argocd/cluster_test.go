package argocd_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
)

var clusterSecrets = []struct {
	name    string
	cluster argocd.Cluster
	want    map[string]string
}{
	{"a remote cluster", argocd.Cluster{Name: "prod", Server: "https://AB12.example.com", Config: argocd.ClusterConfig{
		BearerToken: "token", TLS: argocd.TLSConfig{ServerName: "kubernetes", CAData: []byte("PEM")},
	}}, map[string]string{
		"name": "prod", "server": "https://AB12.example.com",
		"config": `{"bearerToken":"token","tlsClientConfig":{"serverName":"kubernetes","caData":"UEVN"}}`,
	}},
	{"its own cluster, in cluster scope", argocd.InCluster(v1alpha1.ScopeCluster, "argocd"), map[string]string{
		"name": "in-cluster", "server": "https://kubernetes.default.svc", "config": `{"tlsClientConfig":{}}`,
	}},
	{"its own cluster, in the default scope", argocd.InCluster("", "argocd"), map[string]string{
		"name": "in-cluster", "server": "https://kubernetes.default.svc", "config": `{"tlsClientConfig":{}}`, "namespaces": "argocd",
	}},
}

func TestAClusterSecretIsInArgoCDsFormatAndReadsBack(t *testing.T) {
	for _, test := range clusterSecrets {
		t.Run(test.name, func(t *testing.T) {
			secret, err := test.cluster.Secret("argocd", "cluster")
			if err != nil {
				t.Fatal(err)
			}
			got := map[string]string{}
			for key, value := range secret.Data {
				got[key] = string(value)
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Errorf("data (-want +got):\n%s", diff)
			}
			if secret.Labels["argocd.argoproj.io/secret-type"] != "cluster" || !argocd.IsClusterSecret(secret) {
				t.Errorf("got labels %v", secret.Labels)
			}
			read, err := argocd.ReadCluster(secret)
			if diff := cmp.Diff(test.cluster, read); err != nil || diff != "" {
				t.Errorf("read back with error %v (-want +got):\n%s", err, diff)
			}
		})
	}
}

func TestARepositorySecretIsNoCluster(t *testing.T) {
	if argocd.IsClusterSecret(argocd.TypedSecret("argocd", "apps", "repository", nil)) {
		t.Error("it was taken for one")
	}
}

func TestAHandMadeClusterSecretIsReadAsArgoCDReadsIt(t *testing.T) {
	for _, test := range []struct {
		name, config, token string
		broken              bool
	}{
		{"other fields and another order", `{ "tlsClientConfig": {"insecure": false}, "username": "", "bearerToken": "hunter2" }`, "hunter2", false},
		{"no config, as for labelling in-cluster", ``, "", false},
		{"a broken config", `{"bearerToken": hunter2}`, "", true},
	} {
		t.Run(test.name, func(t *testing.T) {
			got, err := argocd.ReadCluster(&corev1.Secret{Data: map[string][]byte{
				"name": []byte("prod"), "server": []byte("https://prod.example.com"), "config": []byte(test.config),
			}})
			if (err != nil) != test.broken || (err != nil && strings.Contains(err.Error(), "hunter2")) {
				t.Errorf("got error %v", err)
			}
			if got.Name != "prod" || got.Server != "https://prod.example.com" || got.Config.BearerToken != test.token {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestAServerPatternHasNoWildcard(t *testing.T) {
	for server, want := range map[string]string{
		"https://prod.example.com:6443/k8s/c-1": "https://prod.example.com:6443/k8s/c-1",
		"https://[2001:db8::1]:6443":            `https://\[2001:db8::1\]:6443`,
		`https://example.com/*?{a}\`:            `https://example.com/\*\?\{a\}\\`,
	} {
		if got := argocd.ServerPattern(server); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
