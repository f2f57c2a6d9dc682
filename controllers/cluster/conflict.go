package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/connection"
	"github.com/argofleet/argofleet/internal/manifest"
	"github.com/argofleet/argofleet/internal/status"
)

// checkFree refuses a name or an address that Argo CD already knows. Given two
// Secrets for one server, it would use either. Under adopt, next takes a hand-made Secret's place.
func (p *pass) checkFree(ctx context.Context, next *publication) error {
	if p.forHome() {
		return nil // Argo CD never sees its Secret.
	}
	if p.cluster.Spec.Connection.InCluster == nil {
		if err := argocd.CheckRemote(next.Cluster); err != nil {
			return status.Stalled(v1alpha1.ReasonInvalidSpec, "%v", err)
		}
	}
	var secrets corev1.SecretList
	err := p.home.Live.List(ctx, &secrets, client.InNamespace(p.home.Namespace), client.MatchingLabels(argocd.ClusterSecretLabels()))
	if err != nil {
		return fmt.Errorf("listing cluster Secrets: %w", err)
	}
	for i := range secrets.Items {
		if err := p.checkAgainst(&secrets.Items[i], next); err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) checkAgainst(secret *corev1.Secret, next *publication) error {
	// A broken config does not free the name or the address.
	other, _ := argocd.ReadCluster(secret)
	owner, registered := manifest.ClusterOwner.Of(secret)
	sameServer := connection.SameServer(other.Server, next.Server)
	switch {
	case secret.Name == cmp.Or(next.secretName, p.usualSecretName()) || (!sameServer && other.Name != next.Name):
		return nil
	case registered && sameServer:
		return conflict("%s is already registered by ManagedCluster %s; remove one of the two", next.Server, owner)
	case registered:
		return conflict("the name %s is already registered by ManagedCluster %s; set displayName", next.Name, owner)
	case !sameServer:
		return conflict("the name %s is already registered by Secret %s, for another server; set displayName", next.Name, secret.Name)
	case !p.cluster.Spec.Adopt || next.secretName != "":
		return conflict("%s is already registered by Secret %s; remove that, or set adopt: true on a new ManagedCluster", next.Server, secret.Name)
	default:
		return p.adopt(secret, other, next)
	}
}

// adopt keeps all that Applications know the cluster by, and never widens it.
func (p *pass) adopt(secret *corev1.Secret, found argocd.Cluster, next *publication) error {
	secretName := secret.Name
	slices.Sort(found.Namespaces)
	switch {
	case found.Name != "" && found.Name != next.Name:
		return conflict("Secret %s calls this cluster %q, and Applications may too; to adopt it, set displayName to that", secretName, found.Name)
	case len(next.Namespaces) > 0 && string(secret.Data["clusterResources"]) == "true":
		return conflict("Secret %s has clusterResources, which an account limited to namespaces cannot have; to adopt it, remove that key", secretName)
	case len(found.Namespaces) > 0 && !slices.Equal(found.Namespaces, next.Namespaces):
		return conflict("Secret %s is limited to some namespaces; to adopt it, set destinationNamespaces: [%s]", secretName, strings.Join(found.Namespaces, ", "))
	}
	next.secretName, next.Server = secretName, found.Server
	p.applier.Takes = func(object manifest.Object) bool { return object.GetName() == secretName }
	return nil
}

func conflict(format string, args ...any) error {
	return status.Stalled(v1alpha1.ReasonConflict, format, args...)
}
