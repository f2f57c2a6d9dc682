package register

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/internal/manifest"
)

// Remove deletes all that this registration made, and nothing else.
//
// It may be running as the account itself, which loses its rights with the first
// deletion. So it makes everything a dependent of one object, deletes that, and
// leaves the rest to the cluster's garbage collector.
func (r *Registration) Remove(ctx context.Context) error {
	var found []*metav1.PartialObjectMetadata
	for _, name := range []string{usualName, r.uniqueName()} {
		objects, err := r.find(ctx, name)
		if err != nil {
			return err
		}
		found = append(found, objects...)
	}
	if len(found) == 0 {
		return nil
	}
	// A namespaced object cannot own a cluster-scoped one.
	at := max(0, slices.IndexFunc(found, func(object *metav1.PartialObjectMetadata) bool { return object.Namespace == "" }))
	root := found[at]
	for _, dependent := range slices.Delete(found, at, at+1) {
		if err := r.hang(ctx, dependent, root); err != nil {
			return err
		}
	}
	return r.applier.Delete(ctx, root)
}

func (r *Registration) hang(ctx context.Context, dependent, root *metav1.PartialObjectMetadata) error {
	description := manifest.Describe(dependent)
	patch := client.MergeFromWithOptions(dependent.DeepCopy(), client.MergeFromWithOptimisticLock{})
	dependent.OwnerReferences = []metav1.OwnerReference{{APIVersion: root.APIVersion, Kind: root.Kind, Name: root.Name, UID: root.UID}}
	if err := r.cluster.Patch(ctx, dependent, patch); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("marking %s for removal: %w", description, err)
	}
	return nil
}
