package rollout

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/argofleet/argofleet/api/v1alpha1"
)

// Cluster is what a plan needs to know of a ManagedCluster.
type Cluster struct {
	types.NamespacedName
	Labels map[string]string
	// Server is its address in Argo CD. It is empty while it has no cluster Secret.
	Server string
	// Problem says why it has none, if that is known.
	Problem string
	// Leaving is true once it is being deleted.
	Leaving bool
}

// selection is spec.clusters, worked out against the clusters that exist.
type selection struct {
	matched []Cluster
	// named is nil when clusters are picked by selector.
	named  []string
	exists map[string]bool
	// leaving lists the named clusters that are being deleted.
	leaving []string
}

func selectClusters(spec v1alpha1.ClusterSelection, clusters []Cluster) (selection, error) {
	result := selection{named: spec.Names, exists: map[string]bool{}}
	// A nil selector matches nothing, which leaves only the names.
	selector, err := metav1.LabelSelectorAsSelector(spec.Selector)
	if err != nil {
		return result, fmt.Errorf("spec.clusters.selector: %w", err)
	}
	for _, cluster := range clusters {
		result.exists[cluster.Name] = true
		if !cluster.Leaving && (selector.Matches(labels.Set(cluster.Labels)) || slices.Contains(spec.Names, cluster.Name)) {
			result.matched = append(result.matched, cluster)
		} else if slices.Contains(spec.Names, cluster.Name) {
			result.leaving = append(result.leaving, cluster.Name)
		}
	}
	slices.Sort(result.leaving)
	slices.SortFunc(result.matched, func(a, b Cluster) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Namespace, b.Namespace))
	})
	return result, nil
}

// mightMatch reports whether a cluster is absent, and could be selected if it came back.
func (s selection) mightMatch(cluster types.NamespacedName) bool {
	return cluster.Name != "" && !s.exists[cluster.Name] && (len(s.named) == 0 || slices.Contains(s.named, cluster.Name))
}

// absent lists the clusters that are named or have Applications, and do not exist.
func (s selection) absent(stranded map[string]int) []string {
	absent := slices.AppendSeq(slices.Clone(s.named), maps.Keys(stranded))
	slices.Sort(absent)
	return slices.DeleteFunc(slices.Compact(absent), func(name string) bool { return s.exists[name] })
}
