package instance

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/manifest"
	"github.com/argofleet/argofleet/internal/status"
)

// claimHome allows one instance per namespace, because Argo CD's objects have fixed names.
// The one that is installed keeps it, whatever a restore does to ages. Otherwise the oldest gets it.
func (p *pass) claimHome(ctx context.Context) error {
	var rivals v1alpha1.ArgoCDInstanceList
	if err := p.Live.List(ctx, &rivals, client.InNamespace(p.instance.Namespace)); err != nil {
		return fmt.Errorf("listing ArgoCDInstances: %w", err)
	}
	if len(rivals.Items) < 2 {
		return nil
	}
	holder, err := p.home.Holder(ctx)
	if err != nil {
		return err
	}
	keeper := holder.Name
	if !slices.ContainsFunc(rivals.Items, func(rival v1alpha1.ArgoCDInstance) bool { return manifest.Key(&rival) == holder }) {
		keeper = slices.MinFunc(rivals.Items, func(a, b v1alpha1.ArgoCDInstance) int {
			return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
		}).Name
	}
	if keeper == p.instance.Name {
		return nil
	}
	return status.Stalled(v1alpha1.ReasonConflict,
		"ArgoCDInstance %s already has namespace %s, which can hold only one Argo CD; create this one in another", keeper, p.home.Namespace)
}
