package fleet

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/kube/manifest"
)

// Resources are argofleet's, by namespace and name.
type Resources struct {
	Instances map[types.NamespacedName]*v1alpha1.ArgoCDInstance
	Clusters  map[types.NamespacedName]*v1alpha1.ManagedCluster
	Workloads map[types.NamespacedName]*v1alpha1.WorkloadApp
	// Records and Applications are read only for Targets. The latter has an entry for each home that has been read.
	Records      map[types.NamespacedName]*v1alpha1.WorkloadRollout
	Applications map[string]map[string]*argocd.Application
	// Hidden lists the namespaces that belong with them, and that the user may not read.
	Hidden []string

	// listed holds the namespaces that have been read, so that none is read twice.
	listed []string
}

// NewResources returns none.
func NewResources() *Resources {
	return &Resources{
		Instances: map[types.NamespacedName]*v1alpha1.ArgoCDInstance{},
		Clusters:  map[types.NamespacedName]*v1alpha1.ManagedCluster{},
		Workloads: map[types.NamespacedName]*v1alpha1.WorkloadApp{},
		Records:   map[types.NamespacedName]*v1alpha1.WorkloadRollout{},

		Applications: map[string]map[string]*argocd.Application{},
	}
}

// Add replaces any of the same name, and ignores other kinds, and an Application whose home has no entry.
func (r *Resources) Add(object runtime.Object) {
	switch resource := object.(type) {
	case *v1alpha1.ArgoCDInstance:
		r.Instances[manifest.Key(resource)] = resource
	case *v1alpha1.ManagedCluster:
		r.Clusters[manifest.Key(resource)] = resource
	case *v1alpha1.WorkloadApp:
		r.Workloads[manifest.Key(resource)] = resource
	case *v1alpha1.WorkloadRollout:
		r.Records[manifest.Key(resource)] = resource
	case *argocd.Application:
		if home := r.Applications[resource.Namespace]; home != nil {
			home[resource.Name] = resource
		}
	}
}

// List adds those of a namespace, or given none, of all.
func (r *Resources) List(ctx context.Context, from client.Reader, namespace string) error {
	if slices.Contains(r.listed, namespace) || slices.Contains(r.listed, "") {
		return nil
	}
	r.listed = append(r.listed, namespace)
	for _, list := range []client.ObjectList{
		&v1alpha1.ArgoCDInstanceList{}, &v1alpha1.ManagedClusterList{}, &v1alpha1.WorkloadAppList{},
	} {
		err := from.List(ctx, list, client.InNamespace(namespace))
		items, extractErr := meta.ExtractList(list)
		if err = cmp.Or(err, extractErr); err != nil {
			return fmt.Errorf("listing resources: %w", err)
		}
		for _, item := range items {
			r.Add(item)
		}
	}
	return nil
}

// ListPermitted is List for a namespace that a tenant, or an instance's owner, may have no rights in.
func (r *Resources) ListPermitted(ctx context.Context, from client.Reader, namespace string) error {
	err := r.List(ctx, from, namespace)
	if apierrors.IsForbidden(err) {
		r.Hidden = append(r.Hidden, namespace)
		return nil
	}
	return err
}

// Related returns the namespaces of the instances' tenants, of the instances that the other
// resources refer to, and of the clusters that WorkloadApps pick from.
func (r *Resources) Related() []string {
	related := sets.New[string]()
	for _, instance := range r.Instances {
		for _, tenant := range instance.Spec.Tenants {
			related.Insert(tenant.Namespace)
		}
	}
	for _, cluster := range r.Clusters {
		related.Insert(cluster.Instance().Namespace)
	}
	for _, workload := range r.Workloads {
		related.Insert(workload.Instance().Namespace).Insert(workload.Spec.Clusters.FromNamespaces...)
	}
	return sets.List(related)
}

// Sorted returns a map's values in the order of their namespaces and names.
func Sorted[T any](byKey map[types.NamespacedName]T) []T {
	keys := slices.SortedFunc(maps.Keys(byKey), compareKeys)
	values := make([]T, len(keys))
	for i, key := range keys {
		values[i] = byKey[key]
	}
	return values
}

func compareKeys(a, b types.NamespacedName) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}
