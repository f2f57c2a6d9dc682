package fleet

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
)

// Kind is one that a person can ask about.
type Kind struct {
	schema.GroupVersionKind
	// Short is its short name for kubectl.
	Short string
}

// The kinds.
var (
	Instance    = Kind{v1alpha1.GroupVersion.WithKind("ArgoCDInstance"), "aci"}
	Cluster     = Kind{v1alpha1.GroupVersion.WithKind("ManagedCluster"), "amc"}
	Workload    = Kind{v1alpha1.GroupVersion.WithKind("WorkloadApp"), "wapp"}
	Application = Kind{argocd.ApplicationKind, "app"}
)

// Reference is a resource of a namespace, by its kind and name.
type Reference struct {
	Kind Kind
	Name string
}

func (r Reference) String() string { return r.Kind.Kind + " " + r.Name }

// Shadows tells a person whose bare name is that of two resources which one it was taken for.
func (r Reference) Shadows(other Reference) string {
	return "note: this is about " + r.String() + "; for " + other.String() + ", write " +
		other.Kind.Short + "/" + other.Name
}
