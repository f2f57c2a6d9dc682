package connection_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"math/big"
	"strings"
	"testing"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/connection"
)

// secret stands for every credential that must not show in a message.
const secret = "hunter2"

const plain = `apiVersion: v1
kind: Config
current-context: prod
contexts:
- name: prod
  context: {cluster: prod, user: admin}
clusters:
- name: prod
  cluster:
    server: https://prod.example.com
users:
- name: admin
  user:
    token: hunter2
`

// withCluster returns plain with these fields added to its cluster.
func withCluster(fields ...string) string {
	return strings.Replace(plain, "  cluster:\n", "  cluster:\n    "+strings.Join(fields, "\n    ")+"\n", 1)
}

// withUser returns plain with these fields in place of its token.
func withUser(fields ...string) string {
	return strings.Replace(plain, "token: "+secret, strings.Join(fields, "\n    "), 1)
}

func withServer(server string) string {
	return strings.Replace(plain, "https://prod.example.com", "'"+server+"'", 1)
}

func without(line string) string { return strings.Replace(plain, line+"\n", "", 1) }

func encoded[T string | []byte](text T) string {
	return base64.StdEncoding.EncodeToString([]byte(text))
}

func read(kubeconfig, context string) (connection.Connection, error) {
	return connection.FromSecret(map[string][]byte{"kubeconfig": []byte(kubeconfig)}, v1alpha1.ConnectionSecretReference{Context: context})
}

// expectRefusal wants an error that says want, and that repeats no credential.
func expectRefusal(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got error %v, want one with %q", err, want)
	}
	if strings.Contains(err.Error(), secret) || strings.Contains(err.Error(), encoded(secret)) {
		t.Errorf("the error repeats the credential: %v", err)
	}
}

// newPair returns a self-signed certificate and its key, as PEM.
func newPair(t testing.TB) (certificate, key []byte) {
	t.Helper()
	public, private, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{SerialNumber: big.NewInt(1)}
	if certificate, err = x509.CreateCertificate(rand.Reader, template, template, public, private); err != nil {
		t.Fatal(err)
	}
	if key, err = x509.MarshalPKCS8PrivateKey(private); err != nil {
		t.Fatal(err)
	}
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})
}
