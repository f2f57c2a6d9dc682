package awsfake

import (
	"net/http"
	"time"
)

// Deny refuses an action, named as in IAM ("eks:DescribeCluster"), until undo is called.
func (f *Fake) Deny(action string) (undo func()) {
	return f.inject(action, &refusal{http.StatusForbidden, accessDenied, "not authorized to perform " + action})
}

// Throttle answers an action with "Rate exceeded" until undo is called.
func (f *Fake) Throttle(action string) (undo func()) {
	return f.inject(action, &refusal{http.StatusBadRequest, throttling, "Rate exceeded"})
}

func (f *Fake) inject(action string, fault *refusal) (undo func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.faults[action] = fault
	return func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		if f.faults[action] == fault {
			delete(f.faults, action)
		}
	}
}

// Calls counts the requests for the actions, refused ones included; with no
// action, for all. The webhook's token checks do not count.
func (f *Fake) Calls(actions ...string) (count int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, action := range actions {
		count += f.calls[action]
	}
	if len(actions) == 0 {
		for _, calls := range f.calls {
			count += calls
		}
	}
	return count
}

// Writes counts the requests to change an access entry or its policies.
func (f *Fake) Writes() int {
	return f.Calls("eks:CreateAccessEntry", "eks:DeleteAccessEntry", "eks:AssociateAccessPolicy", "eks:DisassociateAccessPolicy")
}

// SetSessionLength caps the sessions that start from now on. It is an hour at first.
func (f *Fake) SetSessionLength(length time.Duration) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.sessionLength = length
}

// SetLoginLength sets how long new ECR logins last. It is 12 hours at first.
func (f *Fake) SetLoginLength(length time.Duration) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.loginLength = length
}

// Now is the fake's clock: the real one, plus all that Advance added.
func (f *Fake) Now() time.Time {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.now()
}

// Advance moves the fake's clock. A client that does not follow Now then signs
// tokens that look old, so with a running operator use ExpireToken or ExpireSessions.
func (f *Fake) Advance(by time.Duration) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.skew += by
}

func (f *Fake) now() time.Time { return time.Now().Add(f.skew).UTC() }
