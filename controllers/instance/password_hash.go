package instance

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"sync"

	argopassword "github.com/argoproj/argo-cd/v2/util/password"
	"golang.org/x/crypto/bcrypt"
	"k8s.io/apimachinery/pkg/types"
)

// passwordMemo remembers that a password matches a hash. bcrypt is slow on
// purpose, and every change to a pod brings another pass.
type passwordMemo struct {
	matches sync.Map
}

// hash returns stored if that is a hash of password, and otherwise a new one.
func (m *passwordMemo) hash(instance types.NamespacedName, password, stored string) (string, error) {
	if known, _ := m.matches.Load(instance); known == pairDigest(password, stored) {
		return stored, nil
	}
	if matches, _ := argopassword.VerifyPassword(password, stored); !matches {
		var err error
		if stored, err = argopassword.HashPassword(password); err != nil {
			return "", fmt.Errorf("hashing the admin password: %w", err)
		}
	}
	m.matches.Store(instance, pairDigest(password, stored))
	return stored, nil
}

// generatePassword returns a password of 128 random bits or more, and its hash. The hash has bcrypt's lowest cost:
// a higher one slows the guessing of what a person chose, and this cannot be guessed at any speed.
func generatePassword() (password, hash string) {
	password = rand.Text()
	hashed, _ := bcrypt.GenerateFromPassword([]byte(password), bcrypt.MinCost) // Only a longer password fails.
	return password, string(hashed)
}

func (m *passwordMemo) forget(instance types.NamespacedName) {
	m.matches.Delete(instance)
}

// pairDigest is what is remembered, so that no password stays in memory between passes.
func pairDigest(password, hash string) [sha256.Size]byte {
	return sha256.Sum256([]byte(hash + "\x00" + password))
}
