package rollout

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/manifest"
)

// considerStranger looks at an Application that has a slot's name, and not its labels.
func (p *planner) considerStranger(s *slot) {
	live := p.state.find(s.name)
	if live == nil {
		return
	}
	owner, labelled := manifest.WorkloadOwner.Of(live)
	_, written := live.Annotations[v1alpha1.AnnotationSpecHash]
	switch {
	case s.entry.name == "" || (!labelled && written && s.site.isDestinationOf(live)):
		// Its labels were removed or edited. A generated name holds a hash of whose it is.
		s.live = live
	case labelled:
		cluster, _ := manifest.ClusterOwner.Of(live)
		s.problem = obstaclef(v1alpha1.ReasonConflict, "Application %s is that of WorkloadApp %s for cluster %s; give this one another applicationName",
			s.name, owner, cluster.Name)
	default:
		if err := p.checkAdoption(s, live); err != nil {
			s.problem = obstaclef(v1alpha1.ReasonConflict, "Application %s exists, and %v", s.name, err)
		} else {
			s.live, s.adopting = live, true
		}
	}
}

// checkAdoption refuses what would move a running workload, or leave it with two masters.
func (p *planner) checkAdoption(s *slot, live *argocd.Application) error {
	wanted := p.destination(s.entry, s.site.Cluster)
	switch from, parent := live.Spec.Destination, p.parentOf(live); {
	case !p.state.Workload.Spec.Adopt:
		return errors.New("the operator did not make it; set spec.adopt to take it over")
	case live.DeletionTimestamp != nil:
		return errors.New("is being deleted")
	case len(live.OwnerReferences) > 0:
		owner := live.OwnerReferences[0]
		return fmt.Errorf("belongs to %s %s; delete that with kubectl's --cascade=orphan first", owner.Kind, owner.Name)
	case parent != "":
		return fmt.Errorf("is deployed by Application %s; remove that one's finalizers and delete it first", parent)
	case (s.entry.appOfApps && !aimedAtHome(live)) || (!s.entry.appOfApps && !s.site.isDestinationOf(live)):
		return fmt.Errorf("deploys to another cluster, %s; give this one another applicationName", cmp.Or(from.Server, from.Name))
	case from.Namespace != "" && from.Namespace != wanted.Namespace:
		return fmt.Errorf("deploys to namespace %s, not %s; set the app's namespace to that", from.Namespace, wanted.Namespace)
	default:
		return nil
	}
}

// parentOf names the Application that still manages another. The mark of one outlives it.
func (p *planner) parentOf(live *argocd.Application) string {
	tracked, _, _ := strings.Cut(live.Annotations[argocd.AnnotationTracking], ":")
	for _, name := range []string{tracked, live.Labels["app.kubernetes.io/instance"], live.Labels["argocd.argoproj.io/instance"]} {
		parent := p.state.find(name)
		if parent != nil && slices.ContainsFunc(parent.Status.Children, func(child argocd.Resource) bool { return child.Name == live.Name }) {
			return name
		}
	}
	return ""
}

func aimedAtHome(live *argocd.Application) bool {
	destination := live.Spec.Destination
	return destination.Server == argocd.InClusterServer || destination.Name == argocd.InClusterName
}
