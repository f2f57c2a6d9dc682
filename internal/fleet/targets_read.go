package fleet

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/kube/manifest"
)

// Home names the namespace of this cluster that has a WorkloadApp's Applications.
// It is empty for a remote home, and for an instance that has not been read, which may have one.
func (r *Resources) Home(workload *v1alpha1.WorkloadApp) string {
	if instance := r.Instances[workload.Instance()]; instance == nil || instance.Spec.Home != nil {
		return ""
	}
	return workload.Instance().Namespace
}

// History returns a WorkloadApp with those of its rollouts that have been read.
func (r *Resources) History(workload *v1alpha1.WorkloadApp) *History {
	return NewHistory(workload, r.recordsOf(workload))
}

func (r *Resources) recordsOf(workload *v1alpha1.WorkloadApp) (records []v1alpha1.WorkloadRollout) {
	for _, record := range r.Records {
		if record.Namespace == workload.Namespace && record.Labels[v1alpha1.LabelWorkload] == workload.Name {
			records = append(records, *record)
		}
	}
	return records
}

// ListTargets adds what Targets needs for a WorkloadApp: its rollouts, and the Applications if the user may read them.
// A home is read only once.
func (r *Resources) ListTargets(ctx context.Context, from client.Reader, workload *v1alpha1.WorkloadApp) error {
	records, err := listRecords(ctx, from, workload)
	if err != nil {
		return err
	}
	for i := range records {
		r.Records[manifest.Key(&records[i])] = &records[i]
	}
	home := r.Home(workload)
	if _, read := r.Applications[home]; read || home == "" {
		return nil
	}
	var list argocd.ApplicationList
	err = from.List(ctx, &list, client.InNamespace(home))
	if apierrors.IsForbidden(err) || meta.IsNoMatchError(err) {
		return nil
	} else if err != nil {
		return fmt.Errorf("listing Applications: %w", err)
	}
	r.Applications[home] = map[string]*argocd.Application{}
	for i := range list.Items {
		r.Add(&list.Items[i])
	}
	return nil
}
