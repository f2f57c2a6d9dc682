package awsfake

import (
	"crypto/rand"
	"encoding/base64"
	"net/http"
	"strings"
)

// AcceptsLogin reports whether a registry would accept this login now.
func (f *Fake) AcceptsLogin(username, password string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return username == "AWS" && f.now().Before(f.logins[password])
}

func (f *Fake) serveECR(w http.ResponseWriter, r *request) {
	_, operation, _ := strings.Cut(r.Header.Get("X-Amz-Target"), ".")
	signed, refused := f.admit(r, "ecr", operation)
	if refused == nil && operation != "GetAuthorizationToken" {
		refused = &refusal{http.StatusBadRequest, "UnknownOperation", "the fake has no " + operation}
	}
	if refused != nil {
		refused.writeJSON(w)
		return
	}
	password := rand.Text()
	f.logins[password] = f.now().Add(f.loginLength)
	writeJSON(w, http.StatusOK, object{"authorizationData": []object{{
		"authorizationToken": base64.StdEncoding.EncodeToString([]byte("AWS:" + password)),
		"expiresAt":          f.logins[password].Unix(),
		"proxyEndpoint":      "https://" + Account + ".dkr.ecr." + signed.region() + ".amazonaws.com",
	}}})
}
