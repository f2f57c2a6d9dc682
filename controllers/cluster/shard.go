package cluster

import (
	"fmt"

	"k8s.io/utils/ptr"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/kube/status"
)

// noteMissingShard leaves the cluster Ready, since Argo CD goes on syncing it.
// It says nothing where a chart or a patch may have set the controller's replicas.
func noteMissingShard(outcome *status.Outcome, shard *int32, of *v1alpha1.ArgoCDInstanceSpec) *status.Outcome {
	last := max(ptr.Deref(of.Components.Controller.Replicas, 1)-1, 0)
	if outcome.Kind == status.KindReady && ptr.Deref(shard, 0) > last && of.Chart == nil && len(of.Patches) == 0 {
		outcome.Message += fmt.Sprintf("; shard 0 has it, as there is no shard %d: set shard to at most %d, "+
			"or raise the instance's components.controller.replicas", *shard, last)
	}
	return outcome
}
