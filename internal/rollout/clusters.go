package rollout

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
)

// Cluster is what a plan needs to know of a ManagedCluster.
type Cluster struct {
	types.NamespacedName
	Labels, Vars map[string]string
	// Server is its address in Argo CD. It is empty while it has no cluster Secret.
	Server string
	// Problem says why it has none, if that is known.
	Problem string
	// Secret names its cluster Secret, and DisplayName is what Argo CD calls it.
	Secret, DisplayName string
	// UID is that of its kube-system namespace, if that is known. It changes when the cluster is rebuilt.
	UID               string
	Held, Unreachable bool

	// Leaving is true once it is being deleted, which began at DeletedAt.
	Leaving   bool
	DeletedAt time.Time
	// Draining is true while its workloads are to be deleted, and DrainsOnDeletion if deleting it would bring that about.
	Draining, DrainsOnDeletion bool
	DeletionTimeout            time.Duration
}

func (c *Cluster) departing() bool { return c.Leaving || c.Draining }

func (c *Cluster) isDestinationOf(live *argocd.Application) bool {
	if name := live.Spec.Destination.Name; name != "" {
		return name == c.DisplayName
	}
	return strings.TrimRight(live.Spec.Destination.Server, "/") == c.Server
}

// rebuiltSince reports whether an Application was installed on a cluster that this one has replaced.
func (c *Cluster) rebuiltSince(live *argocd.Application) bool {
	installedOn := live.Annotations[v1alpha1.AnnotationClusterUID]
	return c.UID != "" && installedOn != "" && installedOn != c.UID
}

// matcher is a ClusterSelection, ready to use. The zero value matches every cluster.
type matcher struct {
	names    []string
	selector labels.Selector
}

func newMatcher(given *v1alpha1.ClusterSelection) (matcher, error) {
	switch {
	case given == nil:
		return matcher{}, nil
	case given.Selector == nil:
		return matcher{names: given.Names}, nil
	case len(given.Names) > 0:
		return matcher{}, errors.New("clusters: set only one of names and selector")
	}
	selector, err := metav1.LabelSelectorAsSelector(given.Selector)
	if err != nil {
		return matcher{}, fmt.Errorf("clusters.selector: %w", err)
	}
	return matcher{selector: selector}, nil
}

func (m matcher) matches(cluster *Cluster) bool {
	return m.allowsName(cluster.Name) && (m.selector == nil || m.selector.Matches(labels.Set(cluster.Labels)))
}

func (m matcher) allowsName(name string) bool {
	return len(m.names) == 0 || slices.Contains(m.names, name)
}

// selection is spec.clusters, worked out against the clusters that exist.
type selection struct {
	matcher
	namespaces []string
	matched    []*Cluster
	// leaving lists the named clusters that are being deleted.
	leaving []*Cluster
	exists  map[types.NamespacedName]bool
}

func selectClusters(workload *v1alpha1.WorkloadApp, clusters []Cluster) (result selection, err error) {
	spec := &workload.Spec.Clusters
	if result.matcher, err = newMatcher(&spec.ClusterSelection); err != nil {
		return result, fmt.Errorf("spec.%w", err)
	}
	if result.namespaces, result.exists = spec.FromNamespaces, map[types.NamespacedName]bool{}; len(result.namespaces) == 0 {
		result.namespaces = []string{workload.Namespace}
	}
	sorted := make([]*Cluster, len(clusters))
	for i := range clusters {
		sorted[i] = &clusters[i]
	}
	slices.SortFunc(sorted, func(a, b *Cluster) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Namespace, b.Namespace))
	})
	for _, cluster := range sorted {
		result.exists[cluster.NamespacedName] = true
		switch {
		case !slices.Contains(result.namespaces, cluster.Namespace) || !result.matches(cluster):
		case !cluster.departing():
			result.matched = append(result.matched, cluster)
		case cluster.Leaving && len(result.names) > 0:
			result.leaving = append(result.leaving, cluster)
		}
	}
	return result, nil
}

// mightMatch reports whether a cluster is absent, and could be selected if it came back.
func (s selection) mightMatch(cluster types.NamespacedName) bool {
	return cluster.Name != "" && !s.exists[cluster] && slices.Contains(s.namespaces, cluster.Namespace) && s.allowsName(cluster.Name)
}

// absent lists the clusters that are named or have Applications, and do not exist.
func (s selection) absent(stranded map[string]int) []string {
	absent := slices.DeleteFunc(slices.Clone(s.names), func(name string) bool {
		return slices.ContainsFunc(s.namespaces, func(namespace string) bool { return s.exists[types.NamespacedName{Namespace: namespace, Name: name}] })
	})
	absent = slices.AppendSeq(absent, maps.Keys(stranded))
	slices.Sort(absent)
	return slices.Compact(absent)
}
