package instance

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"time"

	"github.com/argoproj/argo-cd/v2/common"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/install"
	"github.com/argofleet/argofleet/internal/manifest"
	"github.com/argofleet/argofleet/internal/status"
)

// maxPasswordLength is all that bcrypt reads.
const maxPasswordLength = 72

// readCredentials reads back each generated value, and generates only what is missing.
// The reads are live: from a cache, "missing" could mean "not seen yet", and log everyone out.
func (p *pass) readCredentials(ctx context.Context) (credentials install.Credentials, err error) {
	password, err := p.readAdminPassword(ctx, &credentials)
	if err != nil {
		return credentials, err
	}
	redis, err := readSecret(ctx, p.home.Live, p.home.Namespace, common.RedisInitialCredentials)
	if err != nil {
		return credentials, err
	}
	// Redis gets its password as an argument, so it stays alphanumeric.
	credentials.Redis = keep(redis, common.RedisInitialCredentialsKey, rand.Text)

	settings, err := readSecret(ctx, p.home.Live, p.home.Namespace, common.ArgoCDSecretName)
	if err != nil {
		return credentials, err
	}
	credentials.ArgoCD = keep(settings, install.SigningKey, newSigningKey)
	return credentials, p.hashAdminPassword(password, settings, credentials.ArgoCD.Keys)
}

// readAdminPassword generates a password unless the Secret has one. A Secret
// that the user made is only read.
func (p *pass) readAdminPassword(ctx context.Context, credentials *install.Credentials) (string, error) {
	name := install.AdminSecretName(p.instance)
	secret, err := readSecret(ctx, p.Live, p.instance.Namespace, name)
	if err != nil {
		return "", err
	}
	password := secret.Data[install.AdminPasswordKey]
	if secret.ResourceVersion == "" || p.applier.Wrote(secret) {
		credentials.Admin = keep(secret, install.AdminPasswordKey, rand.Text)
		password = credentials.Admin.Keys[install.AdminPasswordKey]
	}
	password = bytes.TrimRight(bytes.TrimPrefix(password, []byte("\ufeff")), "\r\n")
	if len(password) == 0 || len(password) > maxPasswordLength {
		return "", status.Stalled(v1alpha1.ReasonInvalidSecret,
			"key %s of Secret %s must hold a password of 1 to %d bytes", install.AdminPasswordKey, name, maxPasswordLength)
	}
	return string(password), nil
}

// hashAdminPassword keeps a hash that still matches, and its time: a new time ends every session.
func (p *pass) hashAdminPassword(password string, settings *corev1.Secret, keys map[string][]byte) error {
	stored, changed := settings.Data[install.AdminPasswordKey], settings.Data[install.AdminChangedKey]
	hash, err := p.passwords.hash(manifest.Key(p.instance), password, string(stored))
	if err != nil {
		return err
	}
	if hash != string(stored) || len(changed) == 0 {
		changed = []byte(time.Now().UTC().Format(time.RFC3339))
	}
	keys[install.AdminPasswordKey], keys[install.AdminChangedKey] = []byte(hash), changed
	return nil
}

// keep returns one key of a Secret, generated if it is missing or empty.
func keep(secret *corev1.Secret, key string, generate func() string) install.SecretData {
	value := secret.Data[key]
	if len(value) == 0 {
		value = []byte(generate())
	}
	return install.SecretData{Keys: map[string][]byte{key: value}, ReadAt: secret.ResourceVersion}
}

func newSigningKey() string {
	key := make([]byte, 32)
	rand.Read(key)
	return base64.StdEncoding.EncodeToString(key)
}

// readSecret returns an empty Secret for one that does not exist.
func readSecret(ctx context.Context, from client.Reader, namespace, name string) (*corev1.Secret, error) {
	secret := &corev1.Secret{}
	if err := from.Get(ctx, types.NamespacedName{Namespace: namespace, Name: name}, secret); client.IgnoreNotFound(err) != nil {
		return nil, fmt.Errorf("reading Secret %s: %w", name, err)
	}
	return secret, nil
}
