// Package fleet is the read model: what runs where, and how it got there. It goes by nothing but what
// the resources, their rollouts and their Applications make public, and draws nothing.
//
// Query.Read returns a tree of instances, clusters and WorkloadApps. History is one WorkloadApp's rollouts, and
// Delivery says how far a revision has got with them. Resources.Targets is each of its apps on each cluster.
// ReadParts completes a record that is too large for one object, and Summarise makes a cluster what delivery takes.
//
// It may import api, argocd, kube and the pure packages of delivery. It reads through a client, and never writes.
package fleet

import (
	"cmp"
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/delivery/render"
)

// State is how a Node is doing.
type State string

// The states.
const (
	Ready State = "Ready"
	// Waiting may well end by itself, and Stalled needs a person.
	Waiting State = "Waiting"
	Stalled State = "Stalled"
	// Unknown is of an instance that is missing or that the user may not read, of a warning, and of a stage
	// that has passed and whose clusters are not all ready now.
	Unknown State = "Unknown"
)

// The kinds of Node that are parts of a WorkloadApp.
const (
	KindRollout = "Rollout"
	KindStage   = "Stage"
	KindApp     = "App"
	KindWarning = "Warning"
	KindHold    = "Hold"
)

// AllApps is the name of a Node that is about no single app.
const AllApps = "*"

// Node is a resource, or a part of a WorkloadApp. Scripts read it as JSON, so its tags are an interface.
type Node struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	// Cluster is where an app is, and Workload whose it is, unless the node above it says so.
	Cluster  string `json:"cluster,omitempty"`
	Workload string `json:"workload,omitempty"`
	State    State  `json:"state"`
	// Healthy is true of an app that is synced and healthy, and is Waiting only for its turn, or for a hold to end.
	Healthy bool   `json:"healthy,omitempty"`
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
	// Rollout is the number of a WorkloadApp's newest rollout, of a stage's, or of the one that last changed a target.
	Rollout int64 `json:"rollout,omitempty"`
	// Revision names its revisions in brief, and Revisions has them whole.
	Revision  string                      `json:"revision,omitempty"`
	Revisions []v1alpha1.ResolvedRevision `json:"revisions,omitempty"`
	// Stage and Application are a target's.
	Stage       string `json:"stage,omitempty"`
	Application string `json:"application,omitempty"`
	// Hold says who placed one of the resource's own holds, when and why.
	Hold *v1alpha1.Hold `json:"hold,omitempty"`
	// SoakUntil is when a stage's soak ends.
	SoakUntil *metav1.Time `json:"soakUntil,omitempty"`
	Children  []*Node      `json:"children,omitempty"`
	// Targets are a WorkloadApp's or a cluster's apps, one on each cluster. AddTargets sets them.
	Targets []*Node `json:"targets,omitempty"`

	// named is true of a resource that was asked about by name, and unasked of one that only others refer to.
	named, unasked bool
}

// Fleet is what the status command reports.
type Fleet struct {
	// Ready is true when there is something to report on, and all of it is ready.
	Ready     bool    `json:"ready"`
	Instances []*Node `json:"instances"`
	// Missing lists the resources that were asked about, and do not exist.
	Missing []string `json:"missing,omitempty"`
	// Hidden lists the namespaces that are left out, because the user may not read them.
	Hidden []string `json:"hiddenNamespaces,omitempty"`
	// Deliveries is about the revision that was asked for, if one was.
	Deliveries []Delivery `json:"deliveries,omitempty"`
	// Notes are about bare names that more than one resource has.
	Notes []string `json:"-"`

	resources *Resources
}

// Query says what to report on.
type Query struct {
	// Namespace is empty for all.
	Namespace string
	// Only narrows it to these resources. An instance brings its clusters and apps. One with no Kind is a bare name.
	Only []Reference
	// Revision, if set, also asks how far the WorkloadApps have got with it.
	Revision Revision
}

// ReadResources also reads the tenants of the namespace's instances, and the instances that its resources refer to.
func ReadResources(ctx context.Context, from client.Reader, namespace string) (*Resources, error) {
	resources := NewResources()
	if err := resources.List(ctx, from, namespace); err != nil {
		return nil, err
	}
	for _, namespace := range resources.Related() {
		if err := resources.ListPermitted(ctx, from, namespace); err != nil {
			return nil, err
		}
	}
	return resources, nil
}

// Read returns the tree, and how far the revision has got.
func (q Query) Read(ctx context.Context, from client.Reader) (*Fleet, error) {
	resources, err := ReadResources(ctx, from, q.Namespace)
	if err != nil {
		return nil, err
	}
	fleet := q.Arrange(resources)
	if q.Revision == "" {
		return fleet, nil
	}
	fleet.Deliveries, err = q.deliveries(ctx, from, resources)
	return fleet, err
}

func (q Query) asksFor(kind Kind, key types.NamespacedName) bool {
	if len(q.Only) == 0 {
		return q.Namespace == "" || q.Namespace == key.Namespace
	}
	return slices.Contains(q.Only, q.referenceTo(kind, key))
}

// referenceTo names a resource as the tree does: one of another namespace is NAMESPACE/NAME.
func (q Query) referenceTo(kind Kind, key types.NamespacedName) Reference {
	return Reference{Kind: kind, Name: render.Describe(key, cmp.Or(q.Namespace, key.Namespace))}
}

// Arrange returns the tree of those resources that are asked about.
func (q Query) Arrange(resources *Resources) *Fleet {
	var notes []string
	q.Only, notes = q.identify(resources)
	roots, found := map[types.NamespacedName]*Node{}, map[Reference]bool{}
	for key, instance := range resources.Instances {
		if q.asksFor(Instance, key) {
			roots[key], found[q.referenceTo(Instance, key)] = instanceNode(instance), true
		}
	}
	attach := func(kind Kind, node *Node, instance types.NamespacedName) {
		key := types.NamespacedName{Namespace: node.Namespace, Name: node.Name}
		asked := q.asksFor(kind, key)
		if !asked && !q.asksFor(Instance, instance) {
			return
		}
		if roots[instance] == nil {
			roots[instance] = unaskedInstance(resources, instance)
		}
		roots[instance].Children = append(roots[instance].Children, node)
		if asked {
			found[q.referenceTo(kind, key)], node.named = true, len(q.Only) > 0
		}
	}
	for _, cluster := range Sorted(resources.Clusters) {
		attach(Cluster, ClusterNode(cluster), cluster.Instance())
	}
	for _, workload := range Sorted(resources.Workloads) {
		attach(Workload, workloadNode(workload), workload.Instance())
	}
	fleet := &Fleet{Instances: Sorted(roots), Hidden: resources.Hidden, Notes: notes, resources: resources}
	for _, wanted := range q.Only {
		if !found[wanted] {
			fleet.Missing = append(fleet.Missing, wanted.String())
		}
	}
	fleet.Ready = len(roots) > 0 && len(fleet.Missing) == 0 && cmp.Or(fleet.First(Waiting), fleet.First(Stalled)) == nil
	return fleet
}

// unaskedInstance is an instance that is shown only for the sake of what refers to it.
func unaskedInstance(resources *Resources, key types.NamespacedName) *Node {
	node := &Node{Kind: Instance.Kind, Namespace: key.Namespace, Name: key.Name, State: Unknown}
	if instance := resources.Instances[key]; instance != nil {
		node = instanceNode(instance)
	} else if !slices.Contains(resources.Hidden, key.Namespace) {
		node.Reason, node.Message = v1alpha1.ReasonInstanceMissing, "it does not exist"
	}
	node.unasked = true
	return node
}

// First returns the first resource that was asked about and is in a state, or nil.
func (f *Fleet) First(state State) *Node {
	for _, instance := range f.Instances {
		for _, node := range append([]*Node{instance}, instance.Children...) {
			if node.State == state && !node.unasked {
				return node
			}
		}
	}
	return nil
}
