package session

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/internal/fleet"
	"github.com/argofleet/argofleet/internal/kube/manifest"
)

// Read connects, and returns the resource that a user named, in its own type.
func (s *Session) Read(ctx context.Context, reference fleet.Reference) (client.Object, error) {
	if err := s.Connect(); err != nil {
		return nil, err
	}
	blank, err := s.Cluster.Scheme().New(reference.Kind.GroupVersionKind)
	resource, isObject := blank.(client.Object)
	if !isObject {
		return nil, err
	}
	err = s.Cluster.Get(ctx, client.ObjectKey{Namespace: s.Namespace, Name: reference.Name}, resource)
	if apierrors.IsNotFound(err) {
		return nil, absence{s.Namespace, reference}
	}
	return resource, err
}

// Identify is ParseReference, but a bare name is of the first kind that has such a resource. If another has one too,
// the user is told. If none has, it is of the first kind, and reading it says what is wrong.
func (s *Session) Identify(ctx context.Context, argument string, kinds ...fleet.Kind) (fleet.Reference, error) {
	reference, err := ParseReference(argument, kinds...)
	if err != nil || len(kinds) == 1 || strings.Contains(argument, "/") {
		return reference, err
	}
	if err := s.Connect(); err != nil {
		return reference, err
	}
	var found []fleet.Reference
	for _, kind := range kinds {
		candidate := fleet.Reference{Kind: kind, Name: argument}
		_, err := s.Read(ctx, candidate)
		if _, absent := errors.AsType[absence](err); absent || apierrors.IsForbidden(err) {
			continue
		} else if err != nil && len(found) == 0 {
			// It may exist, so a later kind's must not be taken for it.
			return reference, err
		} else if err == nil {
			found = append(found, candidate)
		}
	}
	if len(found) > 1 {
		s.Note("%s", found[0].Shadows(found[1]))
	}
	return append(found, reference)[0], nil
}

// absence is the error for a resource that does not exist.
type absence struct {
	namespace string
	reference fleet.Reference
}

func (a absence) Error() string {
	return fmt.Sprintf("namespace %s has no %s; check -n, and for another kind write TYPE/NAME",
		a.namespace, a.reference)
}

// CheckActive refuses a resource that is suspended. A request would wait, and act by surprise when it is resumed.
func CheckActive(resource client.Object) error {
	if suspendable, can := resource.(interface{ Suspended() bool }); can && suspendable.Suspended() {
		return errors.New("it is suspended, so the operator would do nothing; remove spec.suspend first")
	}
	return nil
}

// MergePatch is a JSON merge patch, in which nil removes a field.
type MergePatch = map[string]any

// Annotate returns a patch that sets an annotation, or with a nil value, removes it.
func Annotate(key string, value any) MergePatch {
	return MergePatch{"metadata": MergePatch{"annotations": MergePatch{key: value}}}
}

// RequestValue is a new value for an annotation that asks for something once, such as a rotation or a refresh.
func RequestValue(now time.Time) string { return now.UTC().Format(time.RFC3339Nano) }

// Merge patches the very resource that was read. The API server refuses the UID of a later one of its name.
func (c *Client) Merge(ctx context.Context, resource client.Object, patch MergePatch) error {
	manifest.Child(patch, "metadata")["uid"] = resource.GetUID()
	text, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	return c.Patch(ctx, resource, client.RawPatch(types.MergePatchType, text))
}
