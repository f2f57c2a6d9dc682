package dashboard

import (
	"encoding/json"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/fleet"
	"github.com/argofleet/argofleet/internal/kube/status"
)

// The page gets only the fields that are named here. A spec or an annotation may hold what was not meant to be shown.

// resourceView is what status says of a resource.
type resourceView struct {
	Namespace string      `json:"namespace"`
	Name      string      `json:"name"`
	State     fleet.State `json:"state"`
	Reason    string      `json:"reason,omitempty"`
	Message   string      `json:"message,omitempty"`
	// Instance is the one that it refers to, as NAMESPACE/NAME.
	Instance string     `json:"instance,omitempty"`
	Holds    []holdView `json:"holds,omitempty"`
}

type holdView struct {
	App     string `json:"app,omitempty"`
	Cluster string `json:"cluster,omitempty"`
	Text    string `json:"text"`
}

type instanceView struct {
	resourceView
	Version string `json:"version,omitempty"`
	URL     string `json:"url,omitempty"`
	// Home is the namespace that Argo CD runs in, and Remote is true if that is another cluster's.
	Home   string `json:"home,omitempty"`
	Remote bool   `json:"remote,omitempty"`
}

type clusterView struct {
	resourceView
	Labels           map[string]string          `json:"labels,omitempty"`
	Server           string                     `json:"server,omitempty"`
	Version          string                     `json:"version,omitempty"`
	ReachableSince   time.Time                  `json:"reachableSince,omitzero"`
	UnreachableSince time.Time                  `json:"unreachableSince,omitzero"`
	Credential       *v1alpha1.CredentialStatus `json:"credential,omitempty"`
	// Targets are by WorkloadApp, as NAMESPACE/NAME.
	Targets map[string][]fleet.Target `json:"targets"`
}

type workloadView struct {
	resourceView
	Stages   []stageView        `json:"stages,omitempty"`
	Rollouts []*fleet.Rollout   `json:"rollouts"`
	Waiting  []approvalView     `json:"approvals,omitempty"`
	Warnings []v1alpha1.Blocked `json:"warnings,omitempty"`
	// FromNamespaces tells the page which of the clusters that the user may not list it is missing.
	FromNamespaces []string `json:"fromNamespaces,omitempty"`
}

type stageView struct {
	v1alpha1.StageStatus
	// Limits are those of its checks, by name.
	Limits map[string]limits `json:"limits,omitempty"`
}

type limits struct {
	Max                v1alpha1.Decimal `json:"max,omitempty"`
	Min                v1alpha1.Decimal `json:"min,omitempty"`
	MaxIncreasePercent *int32           `json:"maxIncreasePercent,omitempty"`
}

type approvalView struct {
	Number int64  `json:"number"`
	Stage  string `json:"stage,omitempty"`
}

// view shows the resources that status would, and the clusters that their apps go to.
func view(resources *fleet.Resources, namespace string, now time.Time) parts {
	all, clusters := parts{}, map[types.NamespacedName]*clusterView{}
	put := func(key string, value any) { all[key] = json.RawMessage(argocd.JSON(value)) }
	clusterAt := func(key types.NamespacedName) *clusterView {
		if clusters[key] == nil {
			clusters[key] = viewCluster(key, resources.Clusters[key])
		}
		return clusters[key]
	}
	for _, instance := range (fleet.Query{Namespace: namespace}).Arrange(resources).Instances {
		put("instance/"+keyOf(instance).String(), viewInstance(instance, resources.Instances[keyOf(instance)]))
		for _, node := range instance.Children {
			key := keyOf(node)
			switch node.Kind {
			case fleet.Cluster.Kind:
				clusterAt(key)
			case fleet.Workload.Kind:
				workload := resources.Workloads[key]
				put("workload/"+key.String(), viewWorkload(resources.History(workload)))
				for _, target := range resources.Targets(workload, now) {
					its := clusterAt(target.Cluster).Targets
					its[key.String()] = append(its[key.String()], target)
				}
			}
		}
	}
	for key, cluster := range clusters {
		put("cluster/"+key.String(), cluster)
	}
	return all
}

func keyOf(node *fleet.Node) types.NamespacedName {
	return types.NamespacedName{Namespace: node.Namespace, Name: node.Name}
}

func viewNode(node *fleet.Node) resourceView {
	return resourceView{
		Namespace: node.Namespace, Name: node.Name, State: node.State, Reason: node.Reason, Message: node.Message,
	}
}

func viewHolds(resource metav1.Object) (holds []holdView) {
	for _, one := range v1alpha1.HoldsOf(resource) {
		holds = append(holds, holdView{one.App, one.Cluster, one.String()})
	}
	return holds
}

// viewInstance takes nil for one that does not exist, or that the user may not read.
func viewInstance(node *fleet.Node, instance *v1alpha1.ArgoCDInstance) instanceView {
	shown := instanceView{resourceView: viewNode(node)}
	if instance != nil {
		shown.Version, shown.URL = instance.Status.Version, instance.Status.URL
		shown.Home, shown.Remote = instance.HomeNamespace(), instance.Spec.Home != nil
	}
	return shown
}

// viewCluster takes nil for one that only its Applications tell of.
func viewCluster(key types.NamespacedName, cluster *v1alpha1.ManagedCluster) *clusterView {
	shown := &clusterView{Targets: map[string][]fleet.Target{}}
	if cluster == nil {
		shown.resourceView = resourceView{
			Namespace: key.Namespace, Name: key.Name, State: fleet.Unknown,
			Message: "it has Applications, but its ManagedCluster does not exist, or you may not read it",
		}
		return shown
	}
	shown.resourceView = viewNode(fleet.ClusterNode(cluster))
	shown.Instance, shown.Holds = cluster.Instance().String(), viewHolds(cluster)
	shown.Labels, shown.Credential = cluster.Labels, cluster.Status.Credential
	shown.Server, shown.Version = cluster.Status.Server, cluster.Status.KubernetesVersion
	shown.ReachableSince = status.ReachableSince(cluster)
	shown.UnreachableSince, _ = status.UnreachableSince(cluster)
	return shown
}

func viewWorkload(history *fleet.History) workloadView {
	workload := history.Workload
	shown := workloadView{
		resourceView: viewNode(fleet.NodeOf(fleet.Workload, workload)),
		Rollouts:     history.Rollouts, Warnings: workload.Status.Warnings,
		FromNamespaces: workload.Spec.Clusters.FromNamespaces,
	}
	shown.Instance, shown.Holds = workload.Instance().String(), viewHolds(workload)
	for _, stage := range workload.Status.Stages {
		one := stageView{StageStatus: stage, Limits: map[string]limits{}}
		for _, check := range history.Policy(stage.Name).Checks {
			one.Limits[check.Name] = limits{check.Max, check.Min, check.MaxIncreasePercent}
		}
		shown.Stages = append(shown.Stages, one)
	}
	for _, approval := range history.Approvals() {
		shown.Waiting = append(shown.Waiting, approvalView{approval.Rollout.Number, approval.Stage})
	}
	return shown
}
