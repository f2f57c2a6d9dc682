package preview

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/manifest"
	"github.com/argofleet/argofleet/internal/plugin/input"
	"github.com/argofleet/argofleet/internal/plugin/kube"
	"github.com/argofleet/argofleet/internal/rollout"
	"github.com/argofleet/argofleet/internal/tenancy"
)

func (p *preview) deliver(ctx context.Context, workload *v1alpha1.WorkloadApp) error {
	document := p.documentOf(workload, manifest.WorkloadOwner)
	home, err := p.admit(ctx, document, workload, func(instance *v1alpha1.ArgoCDInstance) error {
		if p.resources.Instances[workload.Instance()] == nil {
			return nil
		}
		return tenancy.CheckWorkload(workload, instance)
	})
	if home == nil {
		return err
	}
	state := p.stateOf(workload, home)
	plan, err := rollout.Next(state)
	if p.refuse(document, err) {
		return nil
	}
	p.report(document, workload, plan.Blocked)
	if plan.Summary.Applications == 0 {
		p.Findings.Add(document.Warn("spec.clusters", "no ManagedCluster "+p.where()+" gets any of its apps"))
	}
	if home.cluster != nil {
		if err := p.reconcile(ctx, document, home, state, plan); err != nil {
			return err
		}
	}
	if plan.Project != nil {
		p.add(document, manifest.WorkloadOwner, home.cluster, plan.Project)
	}
	for _, application := range plan.Create {
		// The operator's annotations are its notes on a rollout, and hold a clock.
		application.Annotations = nil
		p.add(document, manifest.WorkloadOwner, home.cluster, application)
	}
	return nil
}

// stateOf is a promotion onto empty clusters, so that one plan holds every Application as it ends up.
func (p *preview) stateOf(workload *v1alpha1.WorkloadApp, home *argoCD) rollout.State {
	promoted := workload.DeepCopy()
	promoted.Generation = max(promoted.Generation, 1)
	promoted.Annotations = map[string]string{v1alpha1.AnnotationPromote: strconv.FormatInt(promoted.Generation, 10)}
	if !home.assumed {
		promoted.Spec.Project = tenancy.Project(workload, home.instance)
	}
	state := rollout.State{Workload: promoted, Home: home.Namespace, Now: time.Now(), Peers: map[types.NamespacedName]rollout.Peer{}}
	for key, other := range p.resources.Workloads {
		if key != manifest.Key(workload) && other.Instance() == workload.Instance() {
			state.Peers[key] = rollout.Peer{Workload: other}
		}
	}
	for _, cluster := range kube.Sorted(p.resources.Clusters) {
		if key := manifest.Key(cluster); cluster.Instance() == workload.Instance() {
			state.Clusters = append(state.Clusters, rollout.Cluster{
				NamespacedName: key, Labels: cluster.Labels, Vars: cluster.Spec.Vars, DisplayName: argocd.DisplayName(cluster),
				Server: cmp.Or(home.registered[key].Server, cluster.Status.Server), Draining: cluster.Spec.Drain && !cluster.Spec.Suspend,
			})
		}
	}
	return state
}

// report passes over what only time stands in the way of.
func (p *preview) report(document *input.Document, workload *v1alpha1.WorkloadApp, blocked []v1alpha1.Blocked) {
	for _, one := range blocked {
		message := one.Message
		if one.Cluster != "" {
			message = fmt.Sprintf("cluster %s: %s", one.Cluster, message)
		}
		var finding input.Finding
		switch one.Reason {
		case v1alpha1.ReasonInvalidSpec, v1alpha1.ReasonConflict, v1alpha1.ReasonReleaseRenamed:
			finding = document.Refuse(appField(workload, one.App), message)
		case v1alpha1.ReasonClusterNotFound, v1alpha1.ReasonClusterNotRegistered:
			finding = document.Warn("spec.clusters", message)
		case v1alpha1.ReasonRemovalPending:
			finding = document.Warn("spec.clusters", "the removals below wait for approve-removal")
		case v1alpha1.ReasonDependencyNotFound:
			finding = document.Warn("spec.dependsOn", message)
		case v1alpha1.ReasonEmptyStage:
			finding = document.Warn("spec.rollout.stages", message)
		default:
			continue
		}
		if !slices.Contains(p.Findings, finding) {
			p.Findings.Add(finding)
		}
	}
}
