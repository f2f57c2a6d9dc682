package instance

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/install"
	"github.com/argofleet/argofleet/internal/manifest"
	"github.com/argofleet/argofleet/internal/names"
	"github.com/argofleet/argofleet/internal/status"
)

// awaitPods reads the workloads live, since a cached one may predate the change just applied.
func (p *pass) awaitPods(ctx context.Context, installed *installation) *status.Outcome {
	var waiting []string
	for _, object := range installed.objects {
		if !install.IsWorkload(object) {
			continue
		}
		rolledOut, err := p.rolledOut(ctx, object)
		if err != nil {
			return status.Of(err)
		}
		if !rolledOut {
			waiting = append(waiting, object.GetName())
		}
	}
	if len(waiting) > 0 {
		return status.Waiting(v1alpha1.ReasonPodsNotReady, "waiting for the pods of %s", names.List(waiting, 3))
	}
	return status.Ready("Argo CD %s is running", installed.Version)
}

func (p *pass) rolledOut(ctx context.Context, workload manifest.Object) (bool, error) {
	live := &unstructured.Unstructured{}
	live.SetGroupVersionKind(manifest.KindOf(workload))
	if err := p.home.Live.Get(ctx, manifest.Key(workload), live); err != nil {
		return false, fmt.Errorf("reading %s: %w", manifest.Describe(workload), err)
	}
	result, err := kstatus.Compute(live)
	if err != nil {
		return false, fmt.Errorf("judging %s: %w", manifest.Describe(workload), err)
	}
	return result.Status == kstatus.CurrentStatus, nil
}
