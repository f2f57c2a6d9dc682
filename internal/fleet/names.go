package fleet

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/delivery/render"
)

// Names are those of the apps and clusters that a WorkloadApp has, or had in a rollout that is kept.
type Names struct{ Apps, Clusters sets.Set[string] }

// ReadNames needs no right to ManagedClusters. With an error it still returns what the WorkloadApp itself tells.
func ReadNames(ctx context.Context, from client.Reader, workload *v1alpha1.WorkloadApp) (Names, error) {
	known := Names{sets.New[string](), sets.New[string]()}
	for _, app := range AppsOf(workload) {
		known.Apps.Insert(app.Name)
	}
	for _, blocked := range workload.Status.Blocked {
		known.Apps.Insert(blocked.App)
		known.Clusters.Insert(blocked.Cluster)
	}
	known.Apps.Delete("")
	known.Clusters.Delete("")
	records, err := listRecords(ctx, from, workload)
	for _, record := range records {
		// An old record may be pruned, parts and all, while this reads it.
		err = errors.Join(err, client.IgnoreNotFound(ReadParts(ctx, from, &record)))
		for _, app := range record.Spec.Apps {
			known.Apps.Insert(app.Name)
		}
		for _, cluster := range record.Spec.Clusters {
			known.Clusters.Insert(cluster.Name)
		}
	}
	return known, err
}

// Namesakes returns what status would call a cluster of this name, in each namespace that a WorkloadApp picks from.
func Namesakes(workload *v1alpha1.WorkloadApp, name string) (clusters []string) {
	name, spec := path.Base(name), &workload.Spec.Clusters
	switch {
	case len(spec.Names) > 0 && !slices.Contains(spec.Names, name):
		return nil
	case len(spec.FromNamespaces) == 0:
		return []string{name}
	}
	for _, namespace := range spec.FromNamespaces {
		key := types.NamespacedName{Namespace: namespace, Name: name}
		clusters = append(clusters, render.Describe(key, workload.Namespace))
	}
	return clusters
}

// FindCluster returns which of some clusters, named as status names them in a namespace, a person means. It is
// empty if none is. A bare name is that of the namespace's own cluster, or else of the only one that has it.
func FindCluster(typed, namespace string, clusters []string) (string, error) {
	if own := strings.TrimPrefix(typed, namespace+"/"); slices.Contains(clusters, own) {
		return own, nil
	}
	found := slices.DeleteFunc(sets.List(sets.New(clusters...)), func(cluster string) bool {
		return path.Base(cluster) != typed
	})
	if len(found) > 1 {
		return "", fmt.Errorf("more than one cluster is named %s; write %s", typed, strings.Join(found, " or "))
	}
	return strings.Join(found, ""), nil
}

// identify gives each bare name a kind: the first of WorkloadApp, ManagedCluster and ArgoCDInstance that the namespace
// has such a resource of, else that of the one cluster elsewhere that has it, else WorkloadApp.
func (q Query) identify(resources *Resources) (only []Reference, notes []string) {
	known := slices.Concat(referencesTo(q, Workload, resources.Workloads),
		referencesTo(q, Cluster, resources.Clusters), referencesTo(q, Instance, resources.Instances))
	var clusters []string
	for key := range resources.Clusters {
		clusters = append(clusters, q.referenceTo(Cluster, key).Name)
	}
	for _, asked := range q.Only {
		if asked.Kind != (Kind{}) {
			only = append(only, asked)
			continue
		}
		found := slices.DeleteFunc(slices.Clone(known), func(other Reference) bool { return other.Name != asked.Name })
		switch cluster, ambiguous := FindCluster(asked.Name, q.Namespace, clusters); {
		case len(slices.Compact(found)) > 1:
			notes = append(notes, found[0].Shadows(found[1]))
		case len(found) > 0:
		case cluster != "":
			found = append(found, Reference{Cluster, cluster})
		case ambiguous != nil:
			notes = append(notes, fmt.Sprintf("note: %v, after %s/", ambiguous, Cluster.Short))
		}
		only = append(only, append(found, Reference{Workload, asked.Name})[0])
	}
	return only, notes
}

func referencesTo[T any](q Query, kind Kind, resources map[types.NamespacedName]T) (references []Reference) {
	for key := range resources {
		references = append(references, q.referenceTo(kind, key))
	}
	return references
}
