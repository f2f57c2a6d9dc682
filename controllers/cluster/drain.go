package cluster

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/apply"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/manifest"
	"github.com/argofleet/argofleet/internal/names"
	"github.com/argofleet/argofleet/internal/status"
)

// +kubebuilder:rbac:groups=argofleet.io,resources=workloadapps,verbs=get
// +kubebuilder:rbac:groups=argoproj.io,resources=applications,verbs=list

// reportDrained says how far spec.drain has got. The workload controller, which alone deletes Applications, does the work.
func (p *pass) reportDrained(ctx context.Context) error {
	if !p.cluster.Spec.Drain {
		meta.RemoveStatusCondition(&p.cluster.Status.Conditions, v1alpha1.ConditionDrained)
		return nil
	}
	present, gone, err := p.deployers(ctx)
	switch {
	case err != nil:
		return err
	case len(present) > 0:
		status.Set(p.cluster, v1alpha1.ConditionDrained, false, v1alpha1.ReasonDraining, waitingFor(present))
	case len(gone) > 0:
		status.Set(p.cluster, v1alpha1.ConditionDrained, false, v1alpha1.ReasonDraining,
			fmt.Sprintf("WorkloadApp %s is gone, and has left Applications for this cluster; delete those in Argo CD", names.List(gone, 5)))
	default:
		status.Set(p.cluster, v1alpha1.ConditionDrained, true, v1alpha1.ReasonSucceeded, "no WorkloadApp has an Application for this cluster")
	}
	return nil
}

// awaitApplications does not wait for those of a WorkloadApp that is gone: nothing would ever remove them.
func (p *pass) awaitApplications(ctx context.Context) error {
	present, _, err := p.deployers(ctx)
	if err != nil || len(present) == 0 {
		return err
	}
	// The workload controller goes by Reachable to tell when a drain is hopeless.
	if current, err := p.readPublication(ctx); err == nil && current.hasToken() {
		p.reportReachable(p.probe(rolePublished, current.Connection()))
	}
	return status.Waiting(v1alpha1.ReasonDeleting, "%s", waitingFor(present))
}

func waitingFor(workloads []string) string {
	return fmt.Sprintf("waiting for WorkloadApp %s to remove its Applications for this cluster; its own status says more", names.List(workloads, 5))
}

// deployers names the WorkloadApps that a live list shows to have Applications for this cluster.
func (p *pass) deployers(ctx context.Context) (present, gone []string, err error) {
	applications, err := p.applier.Owned(ctx, p.home.Live, p.home.Namespace, argocd.ApplicationKind)
	if err != nil {
		return nil, nil, err
	}
	owners := map[string]types.NamespacedName{}
	for _, application := range applications {
		if owner, labelled := manifest.WorkloadOwner.Of(application); labelled {
			owners[owner.String()] = owner
		}
	}
	for _, name := range slices.Sorted(maps.Keys(owners)) {
		switch err := p.Live.Get(ctx, owners[name], &v1alpha1.WorkloadApp{}); {
		case err == nil:
			present = append(present, owners[name].Name)
		case apply.Absent(err):
			gone = append(gone, owners[name].Name)
		default:
			return nil, nil, fmt.Errorf("reading WorkloadApp %s: %w", name, err)
		}
	}
	return present, gone, nil
}
