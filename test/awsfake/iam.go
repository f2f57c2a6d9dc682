package awsfake

import (
	"crypto/rand"
	"path"
	"strings"
	"time"
)

// Keys are a user's or a session's credentials.
type Keys struct{ AccessKeyID, SecretAccessKey, SessionToken string }

// Role is an IAM role.
type Role struct {
	ARN string
	// ExternalID, when set, is required of AssumeRole.
	ExternalID string
	// Trusts lists the users and roles that may assume it. Empty trusts all.
	Trusts []string
}

type credential struct {
	Keys
	// principal is the user's or role's ARN, with its path.
	principal   string
	sessionName string
	// expires is zero for a user's keys.
	expires time.Time
}

// AddUser returns new keys, which never expire, for the user with this ARN.
func (f *Fake) AddUser(arn string) Keys {
	f.mu.Lock()
	defer f.mu.Unlock()
	keys := Keys{AccessKeyID: "AKIA" + rand.Text()[:16], SecretAccessKey: rand.Text()}
	f.credentials[keys.AccessKeyID] = &credential{Keys: keys, principal: arn}
	return keys
}

// SetRole adds or replaces a role.
func (f *Fake) SetRole(role Role) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.roles[role.ARN] = role
}

// ExpireSessions ends every session now, and so every token that one signed.
func (f *Fake) ExpireSessions() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, held := range f.credentials {
		if held.SessionToken != "" {
			held.expires = f.now()
		}
	}
}

func (f *Fake) startSession(principal, name string, length time.Duration) *credential {
	session := &credential{
		// A real token is base64, whose punctuation must survive being put in a URL.
		Keys:        Keys{AccessKeyID: "ASIA" + rand.Text()[:16], SecretAccessKey: rand.Text(), SessionToken: rand.Text() + "+/=="},
		principal:   principal,
		sessionName: name,
		expires:     f.now().Add(length).Truncate(time.Second),
	}
	f.credentials[session.AccessKeyID] = session
	return session
}

// callerARN is what STS calls the holder. For a role it has no path.
func (c *credential) callerARN() string {
	if !strings.Contains(c.principal, ":role/") {
		return c.principal
	}
	return "arn:aws:sts::" + Account + ":assumed-role/" + path.Base(c.principal) + "/" + c.sessionName
}
