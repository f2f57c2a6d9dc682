package awsfake

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
)

const (
	tokenPrefix   = "k8s-aws-v1."
	clusterHeader = "x-k8s-aws-id"
)

var stsHost = regexp.MustCompile(`^sts(\.[a-z0-9-]+)?\.amazonaws\.com$`)

// Token returns a token for a cluster as Crossplane makes them, signed by a new
// session of the principal. It lasts 15 minutes, or until ExpireToken.
func (f *Fake) Token(cluster, principalARN string) string {
	f.mu.Lock()
	defer f.mu.Unlock()
	session := f.startSession(principalARN, "crossplane", time.Hour)
	unsigned := &http.Request{
		Method: http.MethodGet,
		URL:    &url.URL{Scheme: "https", Host: "sts." + Region + ".amazonaws.com", Path: "/", RawQuery: "Action=GetCallerIdentity&Version=2011-06-15&X-Amz-Expires=60"},
		Header: http.Header{http.CanonicalHeaderKey(clusterHeader): {cluster}},
	}
	keys := aws.Credentials{AccessKeyID: session.AccessKeyID, SecretAccessKey: session.SecretAccessKey, SessionToken: session.SessionToken}
	address, _, err := v4.NewSigner().PresignHTTP(context.Background(), keys, unsigned, fmt.Sprintf("%x", sha256.Sum256(nil)), "sts", Region, f.now())
	if err != nil {
		panic(fmt.Sprintf("sign a fixed request: %v", err))
	}
	return tokenPrefix + base64.RawURLEncoding.EncodeToString([]byte(address))
}

// ExpireToken ends the session that signed a token. It panics if no session
// did, so that a test cannot go on with a token that it believes is dead.
func (f *Fake) ExpireToken(token string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if r, err := decodeToken(token); err == nil {
		signed, _ := readSignature(r)
		if session := f.credentials[signed.accessKey]; session != nil && session.SessionToken != "" {
			session.expires = f.now()
			return
		}
	}
	panic("awsfake: no session signed this token")
}

// decodeToken returns the request to STS that a token stands for.
func decodeToken(token string) (*request, error) {
	encoded, isEKS := strings.CutPrefix(token, tokenPrefix)
	decoded, err := base64.RawURLEncoding.DecodeString(encoded)
	if !isEKS || err != nil || len(token) > 4096 {
		return nil, errors.New("not an EKS token")
	}
	address, err := url.Parse(string(decoded))
	if err != nil || address.Scheme != "https" || !stsHost.MatchString(address.Host) || address.Path != "/" {
		return nil, errors.New("the token's address is not STS's")
	}
	query := address.Query()
	expires, err := strconv.Atoi(query.Get("X-Amz-Expires"))
	switch {
	case err != nil || expires < 0 || expires > 900:
		return nil, errors.New("X-Amz-Expires is missing, or not from 0 to 900")
	case query.Get("Action") != "GetCallerIdentity":
		return nil, errors.New("the action is not GetCallerIdentity")
	case !slices.Contains(strings.Split(query.Get("X-Amz-SignedHeaders"), ";"), clusterHeader):
		return nil, errors.New("the cluster's name is not signed")
	}
	return &request{Request: &http.Request{Method: http.MethodGet, URL: address, Host: address.Host, Header: http.Header{}}}, nil
}
