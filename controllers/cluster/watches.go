package cluster

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/argocd/home"
	"github.com/argofleet/argofleet/internal/kube/index"
	"github.com/argofleet/argofleet/internal/kube/lifecycle"
	"github.com/argofleet/argofleet/internal/kube/manifest"
)

// SetupWithManager adds the controller and its watches.
func (c *Controller) SetupWithManager(ctx context.Context, mgr manager.Manager) error {
	blank := &v1alpha1.ManagedCluster{}
	if err := index.Add(ctx, mgr.GetFieldIndexer(), blank, index.BySecret, c.secretsRead); err != nil {
		return err
	}
	clusters := index.Finder{Cache: mgr.GetCache(), Blank: &v1alpha1.ManagedClusterList{}}
	specChanged := builder.WithPredicates(predicate.GenerationChangedPredicate{})
	return lifecycle.Controller(mgr, blank).
		Watches(&v1alpha1.ArgoCDInstance{}, clusters.Naming(index.ByInstance), specChanged).
		WatchesMetadata(&corev1.Secret{}, clusters.Naming(index.BySecret)).
		WatchesRawSource(c.Registrar.Probes).
		WatchesRawSource(c.Homes.Source(func(ctx context.Context, event home.Event) []reconcile.Request {
			return concerned(ctx, clusters, event)
		})).
		Complete(&lifecycle.Reconciler[*v1alpha1.ManagedCluster]{Live: c.Live, Clock: c.Clock, Blank: blank, Steps: c})
}

// secretsRead includes the kubeconfig that is written, so that one which is deleted or edited is restored.
func (c *Controller) secretsRead(cluster *v1alpha1.ManagedCluster) []types.NamespacedName {
	keys := c.Registrar.SecretsRead(cluster.Namespace, cluster.Spec.Connection)
	if output := cluster.Spec.KubeconfigSecret; output != nil {
		keys = append(keys, types.NamespacedName{Namespace: cluster.Namespace, Name: output.Name})
	}
	return keys
}

// concerned maps a change in a home to clusters. An Application matters only as it goes, to a drain or a deletion.
func concerned(ctx context.Context, clusters index.Finder, event home.Event) []reconcile.Request {
	switch {
	case event.ChangesHome():
		return clusters.Requests(ctx, index.ByInstance.Is(event.Home.Instance))
	case event.Kind == argocd.ApplicationKind && (event.After == nil || event.After.GetDeletionTimestamp() != nil):
		return event.Owners(manifest.ClusterOwner)
	case event.Kind == manifest.Secret:
		return slices.Concat(event.Owners(manifest.ClusterOwner), unblocked(event))
	default:
		return nil
	}
}

// unblocked tells the home's claims of a changed Secret, and returns the clusters that it stood in the way of.
func unblocked(event home.Event) (requests []reconcile.Request) {
	for _, secret := range []client.Object{event.Before, event.After} {
		if secret == nil {
			continue
		}
		if argocd.IsClusterSecret(secret) {
			event.Home.Claims.Changed(secret.GetName())
		}
		for _, cluster := range event.Home.Claims.Unblocked(secret.GetName()) {
			requests = append(requests, reconcile.Request{NamespacedName: cluster})
		}
	}
	return requests
}
