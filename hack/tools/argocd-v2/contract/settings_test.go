package contract

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"strings"
	"testing"

	argov1 "github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"github.com/argoproj/argo-cd/v2/util/argo"
	"github.com/argoproj/argo-cd/v2/util/db"
	"github.com/argoproj/gitops-engine/pkg/cache"
	"golang.org/x/crypto/ssh"
)

func TestDefaultSettings(t *testing.T) {
	for scope, respectRBAC := range map[string]int{"Namespace": cache.RespectRbacStrict, "Cluster": cache.RespectRbacDisabled} {
		t.Run(scope, func(t *testing.T) {
			manager := install(t, instance(t, "scope: "+scope)).settings
			same(t, "respectRBAC", must(manager.RespectRBAC())(t), respectRBAC)
			same(t, "tracking", argo.GetTrackingMethod(manager), argo.TrackingMethodAnnotation)
			same(t, "ignores aggregated roles", must(manager.GetResourceCompareOptions())(t).IgnoreAggregatedRoles, true)
			same(t, "url", must(manager.GetSettings())(t).URL, "")
			same(t, "single sign-on", must(manager.GetSettings())(t).IsSSOConfigured(), false)
			same(t, "admin is enabled", must(manager.GetAccount("admin"))(t).Enabled, true)
		})
	}
}

func TestInstallationIDFollowsTheName(t *testing.T) {
	id := func(name string) string {
		request := instance(t, "")
		request["name"] = name
		return must(install(t, request).settings.GetInstallationID())(t)
	}
	if first, again, other := id("main"), id("main"), id("other"); first == "" || first != again || first == other {
		t.Errorf("main has the IDs %q and %q, and other has %q", first, again, other)
	}
}

func TestGivenSettings(t *testing.T) {
	manager := install(t, instance(t, `
server: {host: argocd.example.com}
admin: {enabled: false}
params: {server.rootpath: /cd}
config:
  application.resourceTrackingMethod: label
  installationID: chosen
  resource.respectRBAC: normal
  dex.config: "connectors: [{type: github, id: github, name: GitHub}]"
  resource.customizations.health.argoproj.io_Application: return {}
`)).settings
	general := must(manager.GetSettings())(t)
	same(t, "url", general.URL, "https://argocd.example.com/cd")
	same(t, "callback", must(general.DexRedirectURL())(t), "https://argocd.example.com/cd/api/dex/callback")
	same(t, "Dex is configured", general.IsDexConfigured(), true)
	same(t, "admin is enabled", must(manager.GetAccount("admin"))(t).Enabled, false)
	same(t, "tracking", argo.GetTrackingMethod(manager), argo.TrackingMethodLabel)
	same(t, "installation ID", must(manager.GetInstallationID())(t), "chosen")
	same(t, "respectRBAC", must(manager.RespectRBAC())(t), cache.RespectRbacNormal)
	same(t, "health check", must(manager.GetResourceOverrides())(t)["argoproj.io/Application"].HealthLua, "return {}")
}

func certificates(t *testing.T, a argoCD, kind string) []argov1.RepositoryCertificate {
	t.Helper()
	return must(a.db.ListRepoCertificates(t.Context(), &db.CertificateListSelector{CertType: kind}))(t).Items
}

func sampleKey() ed25519.PrivateKey {
	return ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
}

func TestKnownHostsAreAddedToUpstreams(t *testing.T) {
	want := certificates(t, install(t, instance(t, "")), "ssh")
	if len(want) == 0 {
		t.Fatal("upstream's known hosts are gone")
	}
	key, given := must(ssh.NewPublicKey(sampleKey().Public()))(t), "# from ssh-keyscan\r\n"
	for _, host := range []string{"git.example.com", "[git.example.com]:2222"} {
		given += host + "\t" + strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key))) + "\r\n"
		want = append(want, argov1.RepositoryCertificate{ServerName: host, CertType: "ssh", CertSubType: key.Type(), CertInfo: ssh.FingerprintSHA256(key)})
	}
	same(t, "known hosts", certificates(t, install(t, instance(t, fmt.Sprintf("sshKnownHosts: %q", given))), "ssh"), want)
}

func TestTLSCertificates(t *testing.T) {
	var chain string
	var want []argov1.RepositoryCertificate
	for _, name := range []string{"issuer", "root"} {
		template := &x509.Certificate{Subject: pkix.Name{CommonName: name}}
		der := must(x509.CreateCertificate(rand.Reader, template, template, sampleKey().Public(), sampleKey()))(t)
		chain += strings.ReplaceAll(string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})), "\n", "\r\n")
		want = append(want, argov1.RepositoryCertificate{ServerName: "git.example.com", CertType: "https", CertSubType: "ed25519", CertInfo: "CN=" + name})
	}
	same(t, "certificates", certificates(t, install(t, instance(t, fmt.Sprintf("tlsCerts: {git.example.com: %q}", chain))), "https"), want)
}
