package faults

import (
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/argocd/home"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/test/rig"
)

// snapshot holds each of the operator's objects and the workloads, as JSON, without what differs between any two runs.
type snapshot map[string]string

var (
	// counted names end in a number that a retry or a rotation may raise.
	counted = regexp.MustCompile(`(-(anchor|token)-\w+)-\d+$`)
	// Each run makes commits of its own, and a record's name ends in a digest that covers them.
	commit, digest = regexp.MustCompile(`\b[0-9a-f]{40}\b`), regexp.MustCompile(`^(platform-\d+)-[0-9a-f]{6}$`)
	// generated are keys whose values are made up, or are times.
	generated = regexp.MustCompile(`^(admin\.password.*|server\.secretkey|auth|accounts\..*\.tokens)$`)
	// passing are the annotations that hold times, ports, counts or digests of made-up values,
	// and those of Kubernetes and Argo CD.
	passing = regexp.MustCompile(
		`^argofleet\.io/(registration|token|progress|look-up|changed-at|reminded|loopback-address|.*-hash)$|(kubernetes|argoproj)\.io/`)

	rolloutLabel = regexp.MustCompile(`"argofleet\.io/rollout":"\d+"`)
)

func homeKinds() []schema.GroupVersionKind {
	return append(home.Kinds(), argocd.ProjectKind, argocd.ApplicationKind, rig.RolloutKind, manifest.ControllerRevision)
}

func (w *world) snapshot(t *testing.T) snapshot {
	taken := snapshot{}
	for _, cluster := range []*rig.Cluster{w.Management, w.Target} {
		for _, kind := range homeKinds() {
			for _, object := range listIfServed(t, cluster.In(t, ""), kind) {
				if ours(&object) || (cluster == w.Target && kind == manifest.Deployment) {
					name := fmt.Sprint(cluster.Name, " ", kind.Kind, " ", object.GetNamespace(), "/", digest.ReplaceAllString(counted.ReplaceAllString(object.GetName(), "$1"), "$1"))
					taken[name] += commit.ReplaceAllString(essence(&object), "commit")
				}
			}
		}
	}
	return taken
}

func listIfServed(t *testing.T, in *rig.Namespace, kind schema.GroupVersionKind) []unstructured.Unstructured {
	custom := kind.Group == argocd.GroupVersion.Group || kind.Group == v1alpha1.GroupVersion.Group
	if custom && !in.Cluster.In(t, "").Exists(manifest.CRD, strings.ToLower(kind.Kind)+"s."+kind.Group) {
		return nil
	}
	return in.List(kind, nil)
}

func ours(object *unstructured.Unstructured) bool {
	// A StatefulSet's revisions have its pods' labels.
	return len(object.GetOwnerReferences()) == 0 &&
		slices.ContainsFunc(slices.Collect(maps.Keys(object.GetLabels())), func(label string) bool { return strings.HasPrefix(label, "argofleet.io/") })
}

func essence(object *unstructured.Unstructured) string {
	fields := object.Object
	annotations := manifest.Merge(object.GetAnnotations())
	maps.DeleteFunc(annotations, func(key, _ string) bool { return passing.MatchString(key) })
	fields["metadata"] = map[string]any{
		"labels": object.GetLabels(), "annotations": unstamped.ReplaceAllString(fmt.Sprint(annotations), "time"), "finalizers": object.GetFinalizers(), "deleted": object.GetDeletionTimestamp() != nil,
	}
	for _, path := range [][]string{
		{"status"}, {"operation"}, {"spec", "clusterIP"}, {"spec", "clusterIPs"},
		// It covers the Redis password.
		{"spec", "template", "metadata", "annotations", v1alpha1.AnnotationConfigHash},
	} {
		unstructured.RemoveNestedField(fields, path...)
	}
	if data, _ := fields["data"].(map[string]any); object.GetKind() == manifest.Secret.Kind {
		// Argo CD adds its own certificate.
		maps.DeleteFunc(data, func(key string, _ any) bool { return strings.HasPrefix(key, "tls.") })
		for key, value := range data {
			text, _ := base64.StdEncoding.DecodeString(fmt.Sprint(value))
			if data[key] = signedToken.ReplaceAllString(string(text), "token"); generated.MatchString(key) {
				data[key] = "generated"
			}
		}
	}
	return rig.JSON(fields)
}

// withoutHistory leaves out what tells how many changes led to the same end.
func (s snapshot) withoutHistory() snapshot {
	rest := snapshot{}
	for name, text := range s {
		if !strings.Contains(name, " "+rig.RolloutKind.Kind+" ") {
			rest[name] = rolloutLabel.ReplaceAllString(text, "")
		}
	}
	return rest
}

// awaitSnapshot waits, since tidying up may follow Ready.
func (w *world) awaitSnapshot(t *testing.T, want snapshot) {
	t.Helper()
	awaitSame(t, want, func() snapshot { return w.snapshot(t) })
}

func awaitSame(t *testing.T, want snapshot, take func() snapshot) {
	t.Helper()
	rig.Eventually(t, func() error {
		if difference := cmp.Diff(want, take()); difference != "" {
			return errors.New("it ends differently (-want +got):\n" + difference)
		}
		return nil
	})
}
