package cluster

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/connection"
	"github.com/argofleet/argofleet/internal/manifest"
	"github.com/argofleet/argofleet/internal/status"
)

// checkFree refuses a name or an address that Argo CD already knows. Given two
// Secrets for one server, it would use either.
func (p *pass) checkFree(ctx context.Context, next *publication) error {
	if p.cluster.Spec.Connection.InCluster == nil {
		if next.Name == argocd.InClusterName || connection.SameServer(next.Server, argocd.InClusterServer) {
			return status.Stalled(v1alpha1.ReasonInvalidSpec, "the name %s and the address %s are reserved; for that cluster use connection.inCluster",
				argocd.InClusterName, argocd.InClusterServer)
		}
	}
	var secrets corev1.SecretList
	err := p.home.Live.List(ctx, &secrets, client.InNamespace(p.home.Namespace), client.MatchingLabels(argocd.ClusterSecretLabels()))
	if err != nil {
		return fmt.Errorf("listing cluster Secrets: %w", err)
	}
	for i := range secrets.Items {
		secret := &secrets.Items[i]
		// A broken config does not free the name or the address.
		other, _ := argocd.ReadCluster(secret)
		switch {
		case secret.Name == p.secretName():
		case connection.SameServer(other.Server, next.Server):
			return taken(next.Server, secret)
		case other.Name == next.Name:
			return taken("the name "+next.Name, secret)
		}
	}
	return nil
}

func taken(what string, by *corev1.Secret) error {
	holder := "Secret " + by.Name
	if owner, labelled := manifest.ClusterOwner.Of(by); labelled {
		holder = manifest.ClusterOwner.Kind + " " + owner.String()
	}
	return status.Stalled(v1alpha1.ReasonConflict, "%s is already registered by %s; remove one of the two", what, holder)
}
