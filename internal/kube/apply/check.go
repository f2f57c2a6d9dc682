package apply

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/internal/kube/manifest"
)

// InvalidError says that the API server does not accept an object as it is.
type InvalidError struct {
	Object string
	Cause  error
}

func (e *InvalidError) Error() string {
	return fmt.Sprintf("the API server refuses %s: %v", e.Object, e.Cause)
}

// Check returns a *ForeignError if one of the objects exists and is not the owner's to write.
// Unlike Rehearse it only reads.
func (a *Applier) Check(ctx context.Context, objects ...manifest.Object) error {
	return Each(objects, func(object manifest.Object) error {
		_, err := a.readOwn(ctx, object)
		return err
	})
}

// Rehearse lets a caller refuse before anything is half applied. It tries what would
// change in a dry run, and returns a *ForeignError or an *InvalidError for what would fail.
// Apply then sends what was tried, so the objects must not be edited in between.
func (a *Applier) Rehearse(ctx context.Context, objects ...manifest.Object) error {
	a.rehearsed = cmp.Or(a.rehearsed, &sync.Map{})
	return Each(objects, func(object manifest.Object) error {
		compared, err := a.compare(ctx, object)
		if err != nil {
			return err
		}
		intent := compared.intent
		compared.isNew = compared.unseen && a.sendNew(ctx, intent, client.DryRunAll)
		if a.rehearsed.Store(object, compared); compared.cached || compared.isNew {
			return nil
		}
		if live, err := a.readOwn(ctx, object); err != nil || (live != nil && a.upToDate(intent, live)) {
			return err
		}
		switch err := a.send(ctx, intent.DeepCopy(), client.DryRunAll); {
		case err == nil || GetsAround(err, intent):
			return nil
		case invalid(err):
			return &InvalidError{Object: manifest.Describe(object), Cause: err}
		default:
			return fmt.Errorf("trying %s: %w", manifest.Describe(object), err)
		}
	})
}

// GetsAround reports whether Apply has another way to make an object that the API server refused with this error.
func GetsAround(err error, intent *unstructured.Unstructured) bool {
	return changesRoleRef(err) || (clashesInEnv(err) && !clashIsOwn(intent))
}

// invalid goes by the text for an unknown field, which an apply answers with a 500.
func invalid(err error) bool {
	return apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || apierrors.IsRequestEntityTooLargeError(err) ||
		strings.Contains(err.Error(), "failed to create typed patch object")
}
