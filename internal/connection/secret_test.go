package connection_test

import (
	"testing"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/connection"
)

func fromKeys(keys map[string]string, given string) (connection.Connection, error) {
	data := map[string][]byte{}
	for key, value := range keys {
		data[key] = []byte(value)
	}
	return connection.FromSecret(data, v1alpha1.ConnectionSecretReference{Key: given})
}

func TestTheUsualKeysAreTriedInOrder(t *testing.T) {
	order := []string{"kubeconfig", "value", "config", "admin.conf", "value.yaml"}
	keys := map[string]string{"endpoint": "https://other", "clusterCA": "PEM"}
	for _, key := range order {
		keys[key] = withServer("https://" + key)
	}
	for _, key := range order {
		if got, err := fromKeys(keys, ""); err != nil || got.Server != "https://"+key {
			t.Errorf("want the one in %s, got %v, %v", key, got, err)
		}
		delete(keys, key)
	}
}

func TestTheRightKeyIsPicked(t *testing.T) {
	other := withServer("https://other")
	for _, test := range []struct {
		name, given string
		keys        map[string]string
	}{
		{"a given key beats the usual ones", "admin.svc", map[string]string{"kubeconfig": other, "admin.svc": plain}},
		{"a blank key is passed over", "", map[string]string{"kubeconfig": " \n", "value": plain}},
		{"a usual key in another letter case", "", map[string]string{"KUBECONFIG": plain}},
		{"a given key in another letter case", "prodconfig", map[string]string{"prodConfig": plain}},
		{"the exact case beats another", "", map[string]string{"KubeConfig": other, "kubeconfig": plain}},
	} {
		if got, err := fromKeys(test.keys, test.given); err != nil || got.Server != "https://prod.example.com" {
			t.Errorf("%s: got %v, %v", test.name, got, err)
		}
	}
}

func TestASecretWithoutAKubeconfigSaysWhatItHas(t *testing.T) {
	for _, test := range []struct {
		name, given, want string
		keys              map[string]string
	}{
		{"no data", "", "empty", nil},
		{"not filled in yet", "", "empty", map[string]string{"kubeconfig": "", "endpoint": ""}},
		{"a database's", "", "secretRef.key to one of its keys: password, username", map[string]string{"username": "u", "password": secret}},
		{"a given key never falls back", "typo", "under typo", map[string]string{"kubeconfig": plain}},
		{"two other letter cases", "", "KUBECONFIG, KubeConfig", map[string]string{"KUBECONFIG": plain, "KubeConfig": plain}},
		{"a broken key never falls back", "", `key "kubeconfig"`, map[string]string{"kubeconfig": secret, "value": plain}},
	} {
		t.Run(test.name, func(t *testing.T) {
			_, err := fromKeys(test.keys, test.given)
			expectRefusal(t, err, test.want)
		})
	}
}
