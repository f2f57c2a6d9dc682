// Package fleet is the read model: what runs where, and how it got there. It goes by nothing but what
// the resources, their rollouts and their Applications make public, and draws nothing.
//
// Query.Read returns a tree of instances, clusters and WorkloadApps. History is one WorkloadApp's rollouts, and
// Delivery says how far a revision has got with them. Resources.Targets is each of its apps on each cluster.
// ReadParts completes a record that is too large for one object.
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
)

// State is how a Node is doing.
type State string

// The states.
const (
	Ready State = "Ready"
	// Waiting may well end by itself, and Stalled needs a person.
	Waiting State = "Waiting"
	Stalled State = "Stalled"
	// Unknown is of an instance that is not being asked about, or that the user may not read, and of a warning.
	Unknown State = "Unknown"
)

// The kinds of Node that are parts of a WorkloadApp.
const (
	KindRollout = "Rollout"
	KindStage   = "Stage"
	KindApp     = "App"
	KindWarning = "Warning"
)

// Node is a resource, or a part of a WorkloadApp. Scripts read it as JSON, so its tags are an interface.
type Node struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	// Cluster is where an app is not ready.
	Cluster string `json:"cluster,omitempty"`
	State   State  `json:"state"`
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
	// Rollout is the number of a WorkloadApp's newest rollout, or of the one that a stage has.
	Rollout int64 `json:"rollout,omitempty"`
	// SoakUntil is when a stage's soak ends.
	SoakUntil *metav1.Time `json:"soakUntil,omitempty"`
	Children  []*Node      `json:"children,omitempty"`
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
}

// Query says what to report on.
type Query struct {
	// Namespace is empty for all.
	Namespace string
	// Only narrows it to these resources. An instance brings its clusters and apps.
	Only []Reference
	// Revision, if set, also asks how far the WorkloadApps have got with it.
	Revision Revision
}

// Read also reads the tenants of the namespace's instances, and the instances that its resources refer to.
func (q Query) Read(ctx context.Context, from client.Reader) (*Fleet, error) {
	resources := NewResources()
	if err := resources.List(ctx, from, q.Namespace); err != nil {
		return nil, err
	}
	var related []string
	for _, instance := range resources.Instances {
		for _, tenant := range instance.Spec.Tenants {
			related = append(related, tenant.Namespace)
		}
	}
	for _, cluster := range resources.Clusters {
		related = append(related, cluster.Instance().Namespace)
	}
	for _, workload := range resources.Workloads {
		related = append(related, workload.Instance().Namespace)
	}
	slices.Sort(related)
	for _, namespace := range related {
		if err := resources.ListPermitted(ctx, from, namespace); err != nil {
			return nil, err
		}
	}
	fleet := q.Arrange(resources)
	if q.Revision == "" {
		return fleet, nil
	}
	var err error
	fleet.Deliveries, err = q.deliveries(ctx, from, resources)
	return fleet, err
}

func (q Query) asksFor(kind Kind, key types.NamespacedName) bool {
	return (q.Namespace == "" || q.Namespace == key.Namespace) &&
		(len(q.Only) == 0 || slices.Contains(q.Only, Reference{Kind: kind, Name: key.Name}))
}

// Arrange returns the tree of those resources that are asked about.
func (q Query) Arrange(resources *Resources) *Fleet {
	roots, found := map[types.NamespacedName]*Node{}, map[Reference]bool{}
	for key, instance := range resources.Instances {
		if q.asksFor(Instance, key) {
			roots[key], found[Reference{Kind: Instance, Name: key.Name}] = instanceNode(instance), true
		}
	}
	attach := func(kind Kind, node *Node, instance types.NamespacedName) {
		asked := q.asksFor(kind, types.NamespacedName{Namespace: node.Namespace, Name: node.Name})
		if !asked && !q.asksFor(Instance, instance) {
			return
		}
		if roots[instance] == nil {
			roots[instance] = unaskedInstance(resources, instance)
		}
		roots[instance].Children = append(roots[instance].Children, node)
		if asked {
			found[Reference{Kind: kind, Name: node.Name}] = true
		}
	}
	for _, cluster := range Sorted(resources.Clusters) {
		attach(Cluster, clusterNode(cluster), cluster.Instance())
	}
	for _, workload := range Sorted(resources.Workloads) {
		attach(Workload, workloadNode(workload), workload.Instance())
	}
	fleet := &Fleet{Instances: Sorted(roots), Hidden: resources.Hidden}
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
	if resources.Instances[key] == nil && !slices.Contains(resources.Hidden, key.Namespace) {
		node.Reason, node.Message = v1alpha1.ReasonInstanceMissing, "it does not exist"
	}
	return node
}

// First returns the first resource in a state, or nil.
func (f *Fleet) First(state State) *Node {
	for _, instance := range f.Instances {
		for _, node := range append([]*Node{instance}, instance.Children...) {
			if node.State == state {
				return node
			}
		}
	}
	return nil
}
