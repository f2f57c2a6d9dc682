package diff

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pmezard/go-difflib/difflib"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/cli/preview"
)

// Action is what would happen to an object.
type Action string

// The actions, as -o prints them.
const (
	Create Action = "create"
	Update Action = "update"
	Delete Action = "delete"
)

// Change is how one object would differ.
type Change struct {
	Action    Action `json:"action"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	// Effect says what becomes of a deleted Application's workloads.
	Effect string `json:"effect,omitempty"`
	// Diff is in unified form, with secrets masked.
	Diff string `json:"diff"`
}

// bookkeeping lists the annotations in which the operator keeps notes for itself. A preview cannot know them.
var bookkeeping = []string{
	v1alpha1.AnnotationInstanceHash, v1alpha1.AnnotationClusterHash, v1alpha1.AnnotationWorkloadHash,
	v1alpha1.AnnotationRegistration, v1alpha1.AnnotationClusterUID, v1alpha1.AnnotationToken, v1alpha1.AnnotationLogin,
	v1alpha1.AnnotationSpecHash, v1alpha1.AnnotationUnproven, v1alpha1.AnnotationKept, v1alpha1.AnnotationDisplayName,
	v1alpha1.AnnotationLabels, v1alpha1.AnnotationAnnotations, v1alpha1.AnnotationChangedAt,
}

// change has an empty Diff if the two sides are the same.
func (p *pair) change() (Change, error) {
	object := cmp.Or(p.after, p.before)
	if object == nil {
		return Change{}, nil
	}
	change := Change{
		Action: Update, Effect: p.effect,
		Kind: object.GetKind(), Namespace: object.GetNamespace(), Name: object.GetName(),
	}
	name := path.Join(change.Kind, change.Namespace, change.Name)
	diff := difflib.UnifiedDiff{FromFile: "live/" + name, ToFile: "wanted/" + name, Context: 3}
	if p.before == nil {
		change.Action, diff.FromFile = Create, "/dev/null"
	} else if p.after == nil {
		change.Action, diff.ToFile, diff.ToDate = Delete, "/dev/null", p.effect
	}
	var err error
	if diff.A, err = lines(p.before, p.after, " (before)"); err != nil {
		return change, err
	}
	if diff.B, err = lines(p.after, p.before, " (after)"); err != nil {
		return change, err
	}
	change.Diff, err = difflib.GetUnifiedDiffString(diff)
	return change, err
}

// lines returns one side as YAML. A masked value gets a mark if the other side has another, so that the change shows.
func lines(object, other *unstructured.Unstructured, mark string) ([]string, error) {
	if object == nil {
		return nil, nil
	}
	shown := &unstructured.Unstructured{Object: maps.Clone(object.Object)}
	// Of the metadata, only what a person sets is put back.
	for _, field := range []string{"status", "operation", "metadata"} {
		delete(shown.Object, field)
	}
	shown.SetName(object.GetName())
	shown.SetNamespace(object.GetNamespace())
	shown.SetLabels(object.GetLabels())
	annotations := object.GetAnnotations()
	maps.DeleteFunc(annotations, func(key, _ string) bool { return slices.Contains(bookkeeping, key) })
	shown.SetAnnotations(annotations)
	preview.Mask(shown, func(key string) string {
		ours, _ := secretValue(object, key)
		if theirs, has := secretValue(other, key); has && ours != theirs {
			return preview.Masked + mark
		}
		return preview.Masked
	})
	// An empty map of labels or annotations is the same as none.
	metadata, _ := shown.Object["metadata"].(map[string]any)
	maps.DeleteFunc(metadata, func(_ string, value any) bool {
		entries, isMap := value.(map[string]any)
		return isMap && len(entries) == 0
	})
	text, err := yaml.Marshal(shown.Object)
	return slices.Collect(strings.Lines(string(text))), err
}

func secretValue(object *unstructured.Unstructured, key string) (value string, has bool) {
	if object != nil {
		value, has, _ = unstructured.NestedString(object.Object, "data", key)
	}
	return value, has
}
