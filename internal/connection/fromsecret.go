package connection

import "github.com/argofleet/argofleet/api/v1alpha1"

// FromSecret is Read for a caller that has no overrides and cannot sign for AWS.
func FromSecret(data map[string][]byte, ref v1alpha1.ConnectionSecretReference) (Connection, error) {
	source, err := Read(data, Request{Key: ref.Key, Context: ref.Context})
	if source.AWS != nil {
		return Connection{}, errPlugin
	}
	return source.Connection, err
}
