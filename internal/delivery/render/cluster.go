// Package render turns an app and a cluster into an Application's spec. It is pure, and knows nothing of rollouts.
//
// Stored rollouts are rendered by whichever operator runs later, so what an app renders to is a format:
// a new default belongs in WithDefaults, where it reaches only specs that are edited afterwards.
//
// WholeApps merges spec.defaults under each app (merge.go), and AllApps adds those of folders (folders.go),
// before a rollout records them.
// Renderer.Prepare checks a list of apps once. Apps.Render then applies a cluster's overrides (template.go), checks
// its fields against Argo CD's (fields.go), fills in its variables (fill.go), and
// makes the spec (application.go). At puts revisions in place of refs.
//
// It may import api, argocd, kube/manifest and kube/names.
package render

import (
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/kube/manifest"
)

// The keys of Values, and their prefixes.
const (
	LabelPrefix    = "labels."
	VarPrefix      = "vars."
	displayNameKey = "displayName"
)

// Values holds some of a cluster's labels and vars, and its display name, as they are named after "${cluster.".
type Values map[string]string

// Cluster is what delivery needs to know of a ManagedCluster.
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
	UID string
	// Held is true while it has the hold annotation, and Unreachable while it does not answer.
	Held, Unreachable bool
	// Hold says who holds it, and why.
	Hold string
	// UnreachableSince is when it last stopped answering, and ReachableSince when it last began to. One is zero.
	UnreachableSince, ReachableSince time.Time

	// Leaving is true once it is being deleted, which began at DeletedAt.
	Leaving   bool
	DeletedAt time.Time
	// Draining is true while its workloads are to be deleted, and DrainsOnDeletion if deleting
	// it would bring that about.
	Draining, DrainsOnDeletion bool
	// DeletionTimeout is how long a deletion waits for it once it is silent.
	DeletionTimeout time.Duration
}

// Values returns those of the keys that the cluster has now.
func (c *Cluster) Values(keys []string) Values {
	if len(keys) == 0 {
		return nil
	}
	values := Values{}
	for _, key := range keys {
		value, set := c.Vars[strings.TrimPrefix(key, VarPrefix)]
		if label, isLabel := strings.CutPrefix(key, LabelPrefix); isLabel {
			value, set = c.Labels[label]
		}
		if key == displayNameKey {
			values[key] = c.DisplayName
		} else if set {
			values[key] = value
		}
	}
	return values
}

// Registered reports whether Argo CD has the cluster.
func (c *Cluster) Registered() bool { return c.Server != "" }

// Departing is true of a cluster that is to have no Applications.
func (c *Cluster) Departing() bool { return c.Leaving || c.Draining }

// OutOfReach is true of a cluster that no change can get to for now.
func (c *Cluster) OutOfReach() bool { return !c.Registered() || c.Unreachable || c.Held }

// IsDestinationOf goes by name or by address, whichever the Application gives.
func (c *Cluster) IsDestinationOf(live *argocd.Application) bool {
	if name := live.Spec.Destination.Name; name != "" {
		return name == c.DisplayName
	}
	return strings.TrimRight(live.Spec.Destination.Server, "/") == c.Server
}

// Replaces reports whether this is another cluster than the one that had a UID. Unless both are known, it is not.
func (c *Cluster) Replaces(uid string) bool { return c.UID != "" && uid != "" && uid != c.UID }

// RebuiltSince reports whether an Application was installed on a cluster that this one has replaced.
func (c *Cluster) RebuiltSince(live *argocd.Application) bool {
	return c.Replaces(live.Annotations[v1alpha1.AnnotationClusterUID])
}

// ClusterKey names the ManagedCluster that an Application is labelled for.
func ClusterKey(live *argocd.Application) types.NamespacedName {
	key, _ := manifest.ClusterOwner.Of(live)
	return key
}

// Describe names a cluster or a WorkloadApp as someone in a namespace would.
func Describe(key types.NamespacedName, from string) string {
	if key.Namespace == from {
		return key.Name
	}
	return key.String()
}
