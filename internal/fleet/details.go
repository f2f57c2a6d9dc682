package fleet

import (
	"cmp"
	"context"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/delivery/render"
)

// AddTargets lists the apps of each cluster that was asked about by name, and with all, those of each WorkloadApp,
// with its revisions. It reads rollouts and Applications, which are many, so it is apart from Read.
func (f *Fleet) AddTargets(ctx context.Context, from client.Reader, all bool, now time.Time) error {
	workloads, clusters := map[types.NamespacedName]*Node{}, map[types.NamespacedName]*Node{}
	needed := map[*v1alpha1.WorkloadApp]bool{}
	for _, instance := range f.Instances {
		for _, node := range instance.Children {
			switch key := (types.NamespacedName{Namespace: node.Namespace, Name: node.Name}); {
			case node.Kind == Workload.Kind && all:
				workloads[key], needed[f.resources.Workloads[key]], node.Targets = node, true, nil
			case node.Kind == Cluster.Kind && node.named:
				clusters[key], node.Targets = node, nil
				for _, workload := range f.resources.Reaching(key) {
					needed[workload] = true
				}
			}
		}
	}
	for _, workload := range Sorted(f.resources.Workloads) {
		if !needed[workload] {
			continue
		}
		if err := f.resources.ListTargets(ctx, from, workload); err != nil {
			return err
		}
		own := workloads[types.NamespacedName{Namespace: workload.Namespace, Name: workload.Name}]
		f.addTargetsOf(workload, own, clusters, now)
	}
	return nil
}

// addTargetsOf adds to the WorkloadApp's own node, which may be nil, and to those of its clusters.
func (f *Fleet) addTargetsOf(
	workload *v1alpha1.WorkloadApp, own *Node, clusters map[types.NamespacedName]*Node, now time.Time,
) {
	for _, target := range f.resources.Targets(workload, now) {
		if len(workload.Spec.Rollout.Stages) == 0 {
			target.Stage = ""
		}
		if own != nil {
			node := targetNode(target)
			node.Cluster = render.Describe(target.Cluster, workload.Namespace)
			own.Targets = append(own.Targets, node)
		}
		if cluster := clusters[target.Cluster]; cluster != nil {
			node := targetNode(target)
			node.Namespace, node.Workload = workload.Namespace, workload.Name
			cluster.Targets = append(cluster.Targets, node)
		}
	}
	if own == nil {
		return
	}
	history := f.resources.History(workload)
	for _, child := range own.Children {
		if rollout := history.Numbered(child.Rollout); rollout != nil {
			child.Revision, child.Revisions = cmp.Or(child.Revision, rollout.Revision), rollout.Revisions
		}
	}
}

// targetNode is Ready only for a target that is healthy, has all that it is to have, and is not held.
func targetNode(target Target) *Node {
	held := target.Held != ""
	node := &Node{
		Kind: KindApp, Name: target.App, Stage: target.Stage, Rollout: target.Rollout, Revision: target.Revision,
		Application: target.Application, State: target.State, Reason: target.Reason, Message: target.Message,
	}
	switch {
	case target.State != Ready:
		return node
	case held:
		node.Reason, node.Message = v1alpha1.ReasonHeld, join("held", target.Behind)
	case target.Reason == "" && target.Behind != "":
		node.Reason, node.Message = v1alpha1.ReasonWaitingForStage, target.Behind
	}
	if node.Reason != "" {
		node.State, node.Healthy = Waiting, held || onlyWaits(node.Reason)
	}
	return node
}
