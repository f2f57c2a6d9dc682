package lab

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"os"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// AdminUser is the name under which Config, Kubectl and KubeconfigPath appear in the audit log.
const AdminUser = "lab:admin"

const (
	controllerManagerUser = "lab:kube-controller-manager"
	schedulerUser         = "lab:kube-scheduler"
	kwokUser              = "lab:kwok"

	credentialLifetime = 365 * 24 * time.Hour

	caFile          = "pki/ca.crt"
	servingCertFile = "pki/serving.crt"
	servingKeyFile  = "pki/serving.key"
	signingKeyFile  = "pki/service-accounts.key"
	tokenFile       = "pki/tokens.csv"
)

const kubeconfigFormat = `apiVersion: v1
kind: Config
current-context: %[1]q
contexts:
- name: %[1]q
  context:
    cluster: %[1]q
    user: %[1]q
    namespace: %[2]q
clusters:
- name: %[1]q
  cluster:
    server: %[3]s
    certificate-authority-data: %[4]s
users:
- name: %[1]q
  user:
    token: %[5]q
`

// writeCredentials makes the keys and static tokens that the control plane starts from.
func (c *Cluster) writeCredentials() error {
	authority, err := newAuthority(c.Name)
	if err != nil {
		return err
	}
	serving, err := newServingPair(authority, c.lab.host)
	if err != nil {
		return err
	}
	signing, err := newAuthority("service-accounts")
	if err != nil {
		return err
	}
	c.CA, c.tokens = []byte(authority.certPEM), map[string]string{}
	var tokens []string
	for _, user := range []string{AdminUser, controllerManagerUser, schedulerUser, kwokUser} {
		c.tokens[user] = rand.Text()
		tokens = append(tokens, fmt.Sprintf("%s,%s,%[2]s,system:masters\n", c.tokens[user], user))
	}
	return writeFiles(c.dir, map[string]string{
		caFile:          authority.certPEM,
		servingCertFile: serving.certPEM,
		servingKeyFile:  serving.keyPEM,
		signingKeyFile:  signing.keyPEM,
		tokenFile:       strings.Join(tokens, ""),
	})
}

// Kubeconfig returns a self-contained kubeconfig that presents token.
func (c *Cluster) Kubeconfig(token string) []byte {
	return c.kubeconfigIn(metav1.NamespaceDefault, token)
}

func (c *Cluster) kubeconfigIn(namespace, token string) []byte {
	return fmt.Appendf(nil, kubeconfigFormat, c.Name, namespace, c.Server, base64.StdEncoding.EncodeToString(c.CA), token)
}

// writeKubeconfig returns the path of a kubeconfig for one of the lab's own users.
func (c *Cluster) writeKubeconfig(user string) (string, error) {
	path := c.path(strings.TrimPrefix(user, "lab:") + ".kubeconfig")
	return path, os.WriteFile(path, c.Kubeconfig(c.tokens[user]), 0o600)
}

// Token requests a token for a ServiceAccount. It lasts a year.
func (c *Cluster) Token(ctx context.Context, namespace, serviceAccount string) (string, error) {
	request := &authenticationv1.TokenRequest{
		Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(credentialLifetime.Seconds()))},
	}
	granted, err := c.client.CoreV1().ServiceAccounts(namespace).CreateToken(ctx, serviceAccount, request, metav1.CreateOptions{})
	if err != nil {
		return "", fmt.Errorf("request a token for %s/%s: %w", namespace, serviceAccount, err)
	}
	return granted.Status.Token, nil
}

// AdminToken stands in for a provisioner's credential. It makes the ServiceAccount
// kube-system/<name>, binds it to cluster-admin and returns a token. Deleting the
// account revokes the token, though the API server remembers a good one for ten seconds.
func (c *Cluster) AdminToken(ctx context.Context, name string) (string, error) {
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: name}}
	_, err := c.client.CoreV1().ServiceAccounts(metav1.NamespaceSystem).Create(ctx, account, metav1.CreateOptions{})
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return "", fmt.Errorf("create ServiceAccount %s: %w", name, err)
	}
	binding := &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: "lab:" + name},
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: "cluster-admin"},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: metav1.NamespaceSystem, Name: name}},
	}
	_, err = c.client.RbacV1().ClusterRoleBindings().Create(ctx, binding, metav1.CreateOptions{})
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return "", fmt.Errorf("bind %s to cluster-admin: %w", name, err)
	}
	return c.Token(ctx, metav1.NamespaceSystem, name)
}
