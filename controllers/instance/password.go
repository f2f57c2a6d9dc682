package instance

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd/inspect"
	"github.com/argofleet/argofleet/internal/argocd/install"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/internal/kube/text"
)

// maxPasswordLength is all that bcrypt reads.
const maxPasswordLength = 72

// setAdminPassword keeps a hash that still matches, and its time: a new time ends every session.
func (p *pass) setAdminPassword(ctx context.Context, wanted *inspect.Plan, settings *corev1.Secret) error {
	stored, changed := string(settings.Data[install.AdminPasswordKey]), settings.Data[install.AdminChangedKey]
	hash := stored
	generate := func() (password string) {
		password, hash = generatePassword()
		return password
	}
	password, err := p.readAdminPassword(ctx, wanted, stored != "", generate)
	if password != "" {
		hash, err = p.passwords.hash(manifest.Key(p.instance), password, hash)
	}
	if err != nil {
		return err
	}
	if hash == "" {
		// With no password to be had, one that nobody knows keeps Argo CD from making up its own.
		generate()
	}
	if hash != stored {
		changed = []byte(p.now.UTC().Format(time.RFC3339))
	}
	keys := wanted.Credentials.ArgoCD.Keys
	keys[install.AdminPasswordKey] = []byte(hash)
	if len(changed) > 0 {
		keys[install.AdminChangedKey] = changed
	}
	return nil
}

// readAdminPassword returns nothing when the password that Argo CD has should stay as it is.
// A Secret that the user made is only ever read.
func (p *pass) readAdminPassword(
	ctx context.Context, wanted *inspect.Plan, hasOne bool, generate func() string,
) (string, error) {
	ref, generated := v1alpha1.PasswordReference{Name: install.AdminSecretName(p.instance)}, true
	if given := p.instance.Spec.Admin.PasswordSecretRef; given != nil {
		ref, generated = *given, false
	}
	secret, err := p.readUserSecret(ctx, ref.Name)
	switch exists := err == nil && secret.Name != ""; {
	case err != nil:
		return "", err
	case generated && !exists && wanted.KeepsPassword(hasOne):
		return "", nil
	case generated && (!exists || p.outputs.Wrote(secret)):
		// The generated one is read back like any other, so an edit of its Secret changes the password.
		wanted.Credentials.Admin = install.StoredOrNew(secret, install.AdminPasswordKey, generate)
		secret.Data = wanted.Credentials.Admin.Keys
	case !exists:
		p.noteProblem(v1alpha1.ReasonSecretNotFound,
			"admin.passwordSecretRef: Secret %s does not exist; waiting for it to be created", ref.Name)
		return "", nil
	}

	password, err := passwordIn(secret.Data, ref)
	if err != nil {
		p.noteProblem(v1alpha1.ReasonInvalidSecret, "%v", err)
		return "", nil
	}
	wanted.AdminSecretName = ref.Name
	return password, nil
}

// passwordIn drops the line end that a file has. A space at the end may be meant, and stays.
func passwordIn(data map[string][]byte, ref v1alpha1.PasswordReference) (string, error) {
	// A Secret of type basic-auth serves as it is.
	key := cmp.Or(ref.Key, install.AdminPasswordKey)
	if _, found := data[key]; !found && ref.Key == "" && data[corev1.BasicAuthPasswordKey] != nil {
		key = corev1.BasicAuthPasswordKey
	}
	password, err := text.Decode(data[key])
	if err != nil {
		return "", fmt.Errorf("key %s of Secret %s: %w", key, ref.Name, err)
	}
	password = strings.TrimRight(password, "\r\n")
	if password == "" || len(password) > maxPasswordLength {
		return "", fmt.Errorf("key %s of Secret %s must hold the admin password, of 1 to %d bytes",
			key, ref.Name, maxPasswordLength)
	}
	return password, nil
}
