package instance

import (
	"context"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/home"
	"github.com/argofleet/argofleet/internal/index"
	"github.com/argofleet/argofleet/internal/lifecycle"
	"github.com/argofleet/argofleet/internal/manifest"
	"github.com/argofleet/argofleet/internal/names"
	"github.com/argofleet/argofleet/internal/status"
)

// +kubebuilder:rbac:groups=argofleet.io,resources=managedclusters;workloadapps,verbs=list;watch

// Finalize removes Argo CD, once nothing refers to it. Its CRDs stay.
func (c *Controller) Finalize(ctx context.Context, instance *v1alpha1.ArgoCDInstance, cause lifecycle.Cause, journal *status.Journal) error {
	p, err := c.begin(instance, journal)
	if err != nil {
		return err
	}
	if cause == lifecycle.NamespaceTerminating {
		// Left behind, a binding would make an administrator of whoever creates this namespace next.
		return p.prune(ctx, p.home.Live, clusterScopedKinds(), nil)
	}
	if err := p.awaitReferrers(ctx); err != nil {
		return err
	}
	return p.prune(ctx, p.home.Live, home.Kinds(), nil)
}

// awaitReferrers keeps Argo CD running for the resources that clean up through it.
func (p *pass) awaitReferrers(ctx context.Context) error {
	if holder, err := p.home.Holder(ctx); err != nil || holder != manifest.Key(p.instance) {
		return err
	}
	var (
		clusters  v1alpha1.ManagedClusterList
		workloads v1alpha1.WorkloadAppList
		referrers []string
	)
	for _, list := range []client.ObjectList{&workloads, &clusters} {
		if err := p.Live.List(ctx, list, client.InNamespace(p.instance.Namespace)); err != nil {
			return fmt.Errorf("listing what refers to this instance: %w", err)
		}
	}
	note := func(kind manifest.OwnerKind, referrer index.Referrer) {
		if referrer.Instance() == manifest.Key(p.instance) {
			referrers = append(referrers, kind.Kind+" "+referrer.GetName())
		}
	}
	for i := range workloads.Items {
		note(manifest.WorkloadOwner, &workloads.Items[i])
	}
	for i := range clusters.Items {
		note(manifest.ClusterOwner, &clusters.Items[i])
	}
	if len(referrers) > 0 {
		return status.Waiting(v1alpha1.ReasonDeleting, "Argo CD keeps running until these are deleted: %s", names.List(referrers, 5))
	}
	return nil
}
