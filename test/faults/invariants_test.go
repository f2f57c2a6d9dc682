package faults

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/test/rig"
)

// checkInvariants holds between any two writes.
func (l *life) checkInvariants() error {
	l.revoking.Lock()
	defer l.revoking.Unlock()
	return errors.Join(l.checkTokensWork(), l.checkSettingsKept())
}

// checkingRevocations looks at the tokens after each deletion that may revoke one, before the operator hears of it.
// So a token that goes too early is seen in every run, and not only if a crash falls just there.
func (l *life) checkingRevocations(server http.Handler) http.Handler {
	return http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
		if request.Method != http.MethodDelete || !strings.Contains(request.URL.Path, "/namespaces/kube-system/") {
			server.ServeHTTP(response, request)
			return
		}
		l.revoking.Lock()
		defer l.revoking.Unlock()
		answer := httptest.NewRecorder()
		server.ServeHTTP(answer, request)
		if err := l.checkTokensWork(); err != nil && l.Context().Err() == nil {
			l.Errorf("after DELETE %s: %v", request.URL.Path, err)
		}
		maps.Copy(response.Header(), answer.Header())
		response.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(response)
	})
}

// checkTokensWork covers each token that an Argo CD can see, and the operator's own for a remote home.
func (l *life) checkTokensWork() error {
	var inUse []corev1.Secret
	for _, cluster := range []*rig.Cluster{l.Management, l.Target} {
		var found corev1.SecretList
		if err := cluster.Client.List(l.Context(), &found, client.MatchingLabels(argocd.ClusterSecretLabels())); err != nil {
			return err
		}
		inUse = append(inUse, found.Items...)
	}
	// A home's account removes itself, so its Secret outlasts it.
	if forHome := rig.Find[corev1.Secret](l.home, homeSecret); forHome.Name != "" && l.instanceStays() {
		inUse = append(inUse, *forHome)
	}
	for _, secret := range inUse {
		known, _ := argocd.ReadCluster(&secret)
		cluster, token := l.Target, known.Config.BearerToken
		if known.Server == l.second.Server {
			cluster = l.Management
		}
		// An API server accepts a token for ten seconds after its Secret has gone.
		switch bound := boundTo(token); {
		case known.Server == argocd.InClusterServer:
		case bound != "" && !cluster.In(l, "kube-system").Exists(manifest.Secret, bound):
			return fmt.Errorf("the token in Secret %s has been revoked", secret.Name)
		case cluster.Try(l, token, "prod") != rig.Allowed:
			return fmt.Errorf("the token in Secret %s does not work", secret.Name)
		}
	}
	return nil
}

// boundTo returns the Secret whose deletion revokes a token. One that was made by hand has none.
func boundTo(token string) string {
	_, rest, _ := strings.Cut(token, ".")
	encoded, _, _ := strings.Cut(rest, ".")
	text, _ := base64.RawURLEncoding.DecodeString(encoded)
	var claims struct {
		LongLived string                                 `json:"kubernetes.io/serviceaccount/secret.name"`
		Expiring  struct{ Secret struct{ Name string } } `json:"kubernetes.io"`
	}
	_ = json.Unmarshal(text, &claims) // What is no token does not work either.
	return cmp.Or(claims.LongLived, claims.Expiring.Secret.Name)
}

func (l *life) instanceStays() bool {
	instance := rig.Find[v1alpha1.ArgoCDInstance](l.home, "main")
	return instance.Name != "" && instance.DeletionTimestamp == nil
}

// checkSettingsKept matters at any moment, since Argo CD reads these as they change.
func (l *life) checkSettingsKept() (err error) {
	if !l.inherited || !l.instanceStays() {
		return nil
	}
	settings := rig.Find[corev1.ConfigMap](l.home, "argocd-cm").Data
	for key, want := range manifest.Merge(ownSettings, map[string]string{"installationID": ""}) {
		if settings[key] != want {
			err = errors.Join(err, fmt.Errorf("the adopted setting %s is %q, want %q", key, settings[key], want))
		}
	}
	for _, kept := range ownCredentials {
		if l.home.Secret(kept.secret, kept.key) != kept.value {
			err = errors.Join(err, fmt.Errorf("the adopted credential %s has changed", kept.key))
		}
	}
	return err
}
