package apply

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/internal/kube/manifest"
)

// dropSharedKeys removes the keys of a Secret that the last apply had and the next has not. An apply would
// leave one that another manager has set to the same value, as whoever made or restored the Secret has.
func (a *Applier) dropSharedKeys(ctx context.Context, object, live manifest.Object) error {
	wanted, isSecret := object.(*corev1.Secret)
	found, exists := live.(*corev1.Secret)
	if !a.DropsSharedKeys || !isSecret || !exists {
		return nil
	}
	rest := found.DeepCopy()
	for key := range found.Data {
		holders := slices.DeleteFunc(slices.Clone(found.ManagedFields), func(entry metav1.ManagedFieldsEntry) bool {
			return !stillManages(entry.FieldsV1, map[string]any{"data": map[string]any{key: "any"}})
		})
		ours := func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == a.Kind.FieldManager }
		if _, stays := wanted.Data[key]; !stays && len(holders) > 1 && slices.ContainsFunc(holders, ours) {
			delete(rest.Data, key)
		}
	}
	if len(rest.Data) == len(found.Data) {
		return nil
	}
	return a.Live.Patch(ctx, rest, client.MergeFrom(found), client.FieldOwner(a.Kind.FieldManager))
}
