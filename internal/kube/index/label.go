package index

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/internal/kube/manifest"
)

// SecretsByCluster returns a reader that finds the metadata of a ManagedCluster's Secrets without looking at all
// others, as a cache does for any list by labels. Call it once for a cache.
func SecretsByCluster(ctx context.Context, from cache.Cache) (client.Reader, error) {
	label := manifest.ClusterOwner.NameLabel
	err := from.IndexField(ctx, manifest.Stub(manifest.Secret, "", ""), label, func(secret client.Object) []string {
		if name, labelled := secret.GetLabels()[label]; labelled {
			return []string{name}
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("indexing Secrets by %s: %w", label, err)
	}
	return secretsByLabel{from, label}, nil
}

type secretsByLabel struct {
	client.Reader
	label string
}

func (s secretsByLabel) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	given := (&client.ListOptions{}).ApplyOptions(options)
	_, isMetadata := list.(*metav1.PartialObjectMetadataList)
	if isMetadata && manifest.KindOf(list).Kind == "SecretList" && given.LabelSelector != nil {
		if value, exact := given.LabelSelector.RequiresExactMatch(s.label); exact && given.FieldSelector == nil {
			client.MatchingFields{s.label: value}.ApplyToList(given)
		}
	}
	return s.Reader.List(ctx, list, given)
}
