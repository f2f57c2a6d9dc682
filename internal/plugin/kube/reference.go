package kube

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
)

// Kind is one that a command can be aimed at.
type Kind struct {
	schema.GroupVersionKind
	Short string
}

// The kinds.
var (
	Instance    = Kind{v1alpha1.GroupVersion.WithKind("ArgoCDInstance"), "aci"}
	Cluster     = Kind{v1alpha1.GroupVersion.WithKind("ManagedCluster"), "amc"}
	Workload    = Kind{v1alpha1.GroupVersion.WithKind("WorkloadApp"), "wapp"}
	Application = Kind{argocd.ApplicationKind, "app"}
)

// Reference is a resource as a command's argument names it.
type Reference struct {
	Kind Kind
	Name string
}

func (r Reference) String() string { return r.Kind.Kind + " " + r.Name }

// ParseReference reads TYPE/NAME, with any of kubectl's spellings of a type. A bare name is of the first kind.
func ParseReference(argument string, kinds ...Kind) (Reference, error) {
	written, name, typed := strings.Cut(argument, "/")
	if !typed && argument != "" {
		return Reference{kinds[0], argument}, nil
	}
	written, _, _ = strings.Cut(strings.ToLower(written), ".")
	var forms []string
	for _, kind := range kinds {
		if singular := strings.ToLower(kind.Kind); name != "" && slices.Contains([]string{kind.Short, singular, singular + "s"}, written) {
			return Reference{kind, name}, nil
		}
		forms = append(forms, kind.Short+"/NAME")
	}
	return Reference{}, fmt.Errorf("%q names nothing that this command takes; write %s, and give a namespace with -n", argument, strings.Join(forms, " or "))
}
