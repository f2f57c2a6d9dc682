package connection

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/names"
)

// usualKeys are where Crossplane, Cluster API, vcluster, Kamaji and Flux keep a kubeconfig.
var usualKeys = []string{"kubeconfig", "value", "config", "admin.conf", "value.yaml"}

// FromSecret reads the kubeconfig that ref picks from a Secret's data.
func FromSecret(data map[string][]byte, ref v1alpha1.ConnectionSecretReference) (Connection, error) {
	key, err := kubeconfigKey(data, ref.Key)
	if err != nil {
		return Connection{}, err
	}
	connection, err := fromKubeconfig(data[key], ref.Context)
	if err != nil {
		return Connection{}, fmt.Errorf("the kubeconfig in key %q cannot be used: %w", key, err)
	}
	return connection, nil
}

func kubeconfigKey(data map[string][]byte, given string) (string, error) {
	var filled []string
	for _, key := range slices.Sorted(maps.Keys(data)) {
		if len(bytes.TrimSpace(data[key])) > 0 {
			filled = append(filled, key)
		}
	}
	if len(filled) == 0 {
		return "", errors.New("it is empty; waiting for a kubeconfig")
	}
	wanted := usualKeys
	if given != "" {
		wanted = []string{given}
	}
	for _, key := range wanted {
		if slices.Contains(filled, key) {
			return key, nil
		}
		otherCase := slices.DeleteFunc(slices.Clone(filled), func(found string) bool { return !strings.EqualFold(found, key) })
		if len(otherCase) == 1 {
			return otherCase[0], nil
		}
	}
	return "", fmt.Errorf("it has no kubeconfig under %s; set connection.secretRef.key to one of its keys: %s",
		strings.Join(wanted, ", "), names.List(filled, 20))
}
