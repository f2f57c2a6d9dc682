package awsfake

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"
)

const (
	algorithm = "AWS4-HMAC-SHA256"
	// presignedLife is STS's for GetCallerIdentity, whatever X-Amz-Expires says.
	presignedLife = 15 * time.Minute
)

var authorization = regexp.MustCompile(`^` + algorithm + ` Credential=([^,]+), ?SignedHeaders=([^,]+), ?Signature=(\w+)$`)

// A signature is what a request claims. It is checked without the SDK's signer, which is under test.
type signature struct {
	// scope is the day, the region, the service and "aws4_request".
	scope                                         []string
	accessKey, sessionToken, date, headers, value string
	presigned                                     bool
	signer                                        *credential
}

func (s *signature) region() string { return s.scope[1] }

func readSignature(r *request) (*signature, bool) {
	query := r.URL.Query()
	claimed := query.Get("X-Amz-Credential")
	s := &signature{
		sessionToken: query.Get("X-Amz-Security-Token"), date: query.Get("X-Amz-Date"),
		headers: query.Get("X-Amz-SignedHeaders"), value: query.Get("X-Amz-Signature"), presigned: true,
	}
	if parts := authorization.FindStringSubmatch(r.Header.Get("Authorization")); parts != nil {
		claimed = parts[1]
		s = &signature{sessionToken: r.Header.Get("X-Amz-Security-Token"), date: r.Header.Get("X-Amz-Date"), headers: parts[2], value: parts[3]}
	}
	parts := strings.Split(claimed, "/")
	s.accessKey, s.scope = parts[0], parts[1:]
	return s, len(s.scope) == 4
}

func (f *Fake) verify(r *request, service string) (*signature, *refusal) {
	s, ok := readSignature(r)
	if !ok {
		return nil, &refusal{http.StatusForbidden, "MissingAuthenticationToken", "the request is not signed"}
	}
	s.signer = f.credentials[s.accessKey]
	date, err := time.Parse("20060102T150405Z", s.date)
	switch {
	case s.signer == nil || s.signer.SessionToken != s.sessionToken:
		return nil, &refusal{http.StatusForbidden, unknownKey, "The security token included in the request is invalid."}
	case err != nil || s.scope[2] != service || s.value != s.compute(r):
		// Like AWS's, the message quotes the request, session token and all.
		return nil, &refusal{http.StatusForbidden, badSignature, "The canonical request should have been " + s.canonical(r)}
	// The SDK's clients sign by the real clock, so only presigned requests are held to the fake's.
	case s.presigned && f.now().Sub(date).Abs() >= presignedLife:
		return nil, &refusal{http.StatusForbidden, badSignature, "Signature expired: " + s.date}
	case !s.signer.expires.IsZero() && !f.now().Before(s.signer.expires):
		return nil, &refusal{http.StatusForbidden, expiredToken, "The security token included in the request is expired"}
	}
	return s, nil
}

func (s *signature) compute(r *request) string {
	digest := sha256.Sum256([]byte(s.canonical(r)))
	key := []byte("AWS4" + s.signer.SecretAccessKey)
	for _, part := range s.scope {
		key = mac(key, part)
	}
	return hex.EncodeToString(mac(key, fmt.Sprintf("%s\n%s\n%s\n%x", algorithm, s.date, strings.Join(s.scope, "/"), digest)))
}

func (s *signature) canonical(r *request) string {
	query := r.URL.Query()
	query.Del("X-Amz-Signature")
	var headers strings.Builder
	for name := range strings.SplitSeq(s.headers, ";") {
		value := strings.Join(r.Header.Values(name), ",")
		if name == "host" {
			value = r.Host
		}
		fmt.Fprintf(&headers, "%s:%s\n", name, strings.Join(strings.Fields(value), " "))
	}
	// The path is escaped a second time, for every service but S3.
	path := strings.ReplaceAll(url.QueryEscape(r.URL.EscapedPath()), "%2F", "/")
	return fmt.Sprintf("%s\n%s\n%s\n%s\n%s\n%x",
		r.Method, path, strings.ReplaceAll(query.Encode(), "+", "%20"), headers.String(), s.headers, sha256.Sum256(r.body))
}

func mac(key []byte, text string) []byte {
	sum := hmac.New(sha256.New, key)
	sum.Write([]byte(text))
	return sum.Sum(nil)
}
