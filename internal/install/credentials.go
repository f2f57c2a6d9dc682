package install

import (
	"github.com/argoproj/argo-cd/v2/common"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/manifest"
)

// Keys of argocd-secret. The admin Secret holds the password itself under AdminPasswordKey.
const (
	SigningKey       = "server.secretkey"
	AdminPasswordKey = "admin.password"
	AdminChangedKey  = "admin.passwordMtime"
)

// Credentials are the values that are generated once, and read back ever after.
type Credentials struct {
	ArgoCD, Redis, Admin SecretData
}

// SecretData is the operator's keys in one Secret. Without keys, the Secret is not the operator's to write.
type SecretData struct {
	Keys map[string][]byte
	// ReadAt is the resourceVersion that Keys were worked out from. It becomes a
	// precondition, so that a change made since is never overwritten with older values.
	ReadAt string
}

// AdminSecretName names the Secret that holds the generated admin password.
func AdminSecretName(instance *v1alpha1.ArgoCDInstance) string {
	return instance.Name + "-cluster"
}

func (r *rendering) writeCredentials() error {
	secret := find[*corev1.Secret](r.objects, common.ArgoCDSecretName)
	secret.Data, secret.ResourceVersion = r.Credentials.ArgoCD.Keys, r.Credentials.ArgoCD.ReadAt
	r.addSecret(r.meta(common.RedisInitialCredentials), r.Credentials.Redis)
	r.addOutput(AdminSecretName(r.Instance), r.Credentials.Admin)
	return nil
}

// addOutput adds a Secret that is for the resource's author, not for Argo CD.
func (r *rendering) addOutput(name string, data SecretData) {
	r.addSecret(metav1.ObjectMeta{Namespace: r.Instance.Namespace, Name: name}, data)
}

func (r *rendering) addSecret(meta metav1.ObjectMeta, data SecretData) {
	if len(data.Keys) > 0 {
		meta.ResourceVersion = data.ReadAt
		r.add(&corev1.Secret{TypeMeta: manifest.TypeMeta(manifest.Secret), ObjectMeta: meta, Data: data.Keys})
	}
}
