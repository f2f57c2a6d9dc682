package instance

import (
	"crypto/rand"
	"strings"
	"testing"
	"time"

	argopassword "github.com/argoproj/argo-cd/v2/util/password"
	"golang.org/x/crypto/bcrypt"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd/inspect"
	"github.com/argofleet/argofleet/internal/argocd/install"
)

func TestAUsersPasswordIsReadAsTheySavedIt(t *testing.T) {
	const byName, byKey = "admin: {passwordSecretRef: {name: own}}", "admin: {passwordSecretRef: {name: own, key: pw}}"
	const invalid = v1alpha1.ReasonInvalidSecret
	for _, test := range []struct {
		spec         string
		data         []string
		want, reason string
	}{
		{byName, []string{"admin.password", "horse\n"}, "horse", ""},
		{byName, []string{"admin.password", "\ufeffhorse \r\n"}, "horse ", ""},
		{byName, []string{"password", "basic"}, "basic", ""},
		{byName, []string{"admin.password", "first", "password", "second"}, "first", ""},
		{byName, []string{"admin.password", strings.Repeat("a", 72)}, strings.Repeat("a", 72), ""},
		{byKey, []string{"pw", "mine"}, "mine", ""},

		{byName, []string{"admin.password", strings.Repeat("a", 73)}, "of 1 to 72 bytes", invalid},
		{byName, []string{"admin.password", "\n"}, "key admin.password of Secret own", invalid},
		{byName, []string{"admin.password", "caf\xe9"}, "save it as UTF-8", invalid},
		{byKey, []string{"password", "mine"}, "key pw of Secret own", invalid},
		{byKey, nil, "Secret own does not exist", v1alpha1.ReasonSecretNotFound},
	} {
		f, wanted := newFixture(t).withSpec(test.spec), &inspect.Plan{}
		if test.data != nil {
			f.setSecret("own", test.data...)
		}
		p := f.pass()
		password, err := p.readAdminPassword(t.Context(), wanted, true, rand.Text)
		must(t, err)
		wantOutcome(t, p.problem, test.reason, test.want)
		if test.reason == "" {
			wantEqual(t, "the password and its Secret", password+","+wanted.AdminSecretName, test.want+",own")
		} else {
			wantEqual(t, "a password that cannot be used", password+wanted.AdminSecretName, "")
		}
		wantEqual(t, "the keys to write to a user's Secret", len(wanted.Credentials.Admin.Keys), 0)
	}
}

func TestAnAdoptedArgoCDGetsAPasswordOnlyIfItHasNone(t *testing.T) {
	for _, hasOne := range []bool{true, false} {
		wanted := &inspect.Plan{}
		wanted.Existing.Adoption = &install.Adoption{}
		password, err := newFixture(t).pass().readAdminPassword(t.Context(), wanted, hasOne, rand.Text)
		must(t, err)
		wantEqual(t, "its password being left", password == "", hasOne)
	}
}

func TestGeneratedValuesStayAndOnlyANewPasswordEndsSessions(t *testing.T) {
	f := newFixture(t)
	generated := func() [5]string {
		return [...]string{
			f.secret("main-cluster", "admin.password"), f.secret("argocd-redis", "auth"),
			f.secret("argocd-secret", install.SigningKey), f.secret("argocd-secret", install.AdminPasswordKey),
			f.secret("argocd-secret", install.AdminChangedKey),
		}
	}
	f.sync()
	first := generated()
	for i, value := range first {
		if value == "" {
			t.Errorf("value %d was not generated", i)
		}
	}

	wantHashOf := func(password string, cost int) {
		t.Helper()
		hash := f.secret("argocd-secret", install.AdminPasswordKey)
		matches, stale := argopassword.VerifyPassword(password, hash)
		wantEqual(t, "Argo CD accepting the password", matches && !stale, true)
		got, _ := bcrypt.Cost([]byte(hash))
		wantEqual(t, "the cost of its hash", got, cost)
	}
	wantHashOf(first[0], bcrypt.MinCost)

	// A restart loses what is remembered, so the hash is checked against the password.
	f.controller.passwords.forget(keyOf("main"))
	f.advance(time.Hour)
	f.sync()
	wantEqual(t, "what was generated, after a restart", generated(), first)
	f.withSpec("admin: {passwordSecretRef: {name: own}}").sync()
	wantEqual(t, "what was generated, while the next password is missing", generated(), first)

	f.setSecret("own", "password", "mine")
	f.sync()
	wantHashOf("mine", bcrypt.DefaultCost)
	wantEqual(t, "its time", f.secret("argocd-secret", install.AdminChangedKey), f.clock.Now().UTC().Format(time.RFC3339))

	f.setSecret("main-cluster", "admin.password", "edited")
	f.withSpec("").sync()
	wantHashOf("edited", bcrypt.DefaultCost)
}
