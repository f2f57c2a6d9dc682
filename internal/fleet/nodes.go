package fleet

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/kube/status"
)

// NodeOf believes a status only if it is about the current generation.
func NodeOf(kind Kind, resource status.Resource) *Node {
	ready := status.ReadyCondition(resource)
	node := &Node{
		Kind: kind.Kind, Namespace: resource.GetNamespace(), Name: resource.GetName(),
		State: Waiting, Reason: ready.Reason, Message: ready.Message,
	}
	switch {
	case ready.Type == "":
		node.Reason = v1alpha1.ReasonProgressing
		node.Message = "the operator has not seen it yet; if this lasts, check that it runs and watches this namespace"
	case ready.ObservedGeneration != resource.GetGeneration():
		node.Reason, node.Message = v1alpha1.ReasonProgressing, "the operator has not seen its latest change yet"
	case ready.Status == metav1.ConditionTrue:
		node.State, node.Reason = Ready, ""
	case meta.IsStatusConditionTrue(resource.Common().Conditions, v1alpha1.ConditionStalled):
		node.State = Stalled
	}
	return node
}

func join(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

// instanceNode also warns of settings that have no effect and of an end of life, since those leave an instance Ready.
func instanceNode(instance *v1alpha1.ArgoCDInstance) *Node {
	node := NodeOf(Instance, instance)
	if node.State == Ready {
		node.Message = join(instance.Status.Version, instance.Status.URL)
	}
	for _, conditionType := range []string{v1alpha1.ConditionEffective, v1alpha1.ConditionSupported} {
		condition := meta.FindStatusCondition(instance.Status.Conditions, conditionType)
		if node.State == Ready && condition != nil && condition.Status != metav1.ConditionTrue {
			node.Message += "; warning: " + condition.Message
		}
	}
	return node
}

// ClusterNode is Waiting during a drain, though the cluster itself is Ready.
func ClusterNode(cluster *v1alpha1.ManagedCluster) *Node {
	node := NodeOf(Cluster, cluster)
	node.Children = holdNodes(v1alpha1.HoldsOf(cluster), nil)
	if node.State != Ready {
		return node
	}
	// Ready's message is otherwise the same for every cluster.
	_, remark, _ := strings.Cut(node.Message, "; ")
	node.Message = join(cluster.Status.KubernetesVersion, cluster.Status.Server, remark)
	switch drained := meta.FindStatusCondition(cluster.Status.Conditions, v1alpha1.ConditionDrained); {
	case drained == nil:
	case drained.Status == metav1.ConditionTrue:
		node.Message = join(node.Message, "drained")
	default:
		node.State, node.Reason, node.Message = Waiting, drained.Reason, drained.Message
	}
	return node
}
