package registration

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/cluster/connection"
	"github.com/argofleet/argofleet/internal/kube/apply"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/internal/kube/names"
	"github.com/argofleet/argofleet/internal/kube/status"
)

// +kubebuilder:rbac:groups="",resources=namespaces,verbs=get

// findSecretName goes by the owner's labels, since a Secret that was adopted has a name of its own.
func (r *Registration) findSecretName(ctx context.Context) (string, error) {
	owned, err := r.applier.Owned(ctx, r.Store.Cache, r.Store.Namespace, manifest.Secret)
	for _, secret := range owned {
		if secret.GetAnnotations()[v1alpha1.AnnotationServer] != "" {
			return secret.GetName(), nil
		}
	}
	// Only an adopted Secret could be missed under its usual name, if the cache were behind.
	if err != nil || r.ArgoCD == nil || !r.ArgoCD.Adopt {
		return r.Store.Name, err
	}
	adopted, err := r.ArgoCD.Claims.Owned(ctx, manifest.Key(r.Owner))
	return append(adopted, r.Store.Name)[0], err
}

// readClusterSecret returns nil when the owner has no cluster Secret.
func (r *Registration) readClusterSecret(ctx context.Context) (*clusterSecret, error) {
	name, err := r.findSecretName(ctx)
	if err != nil {
		return nil, err
	}
	var secret corev1.Secret
	err = r.Store.Live.Get(ctx, types.NamespacedName{Namespace: r.Store.Namespace, Name: name}, &secret)
	if client.IgnoreNotFound(err) != nil {
		return nil, fmt.Errorf("reading the cluster Secret: %w", err)
	}
	if !r.applier.Wrote(&secret) {
		return nil, nil
	}
	r.unwritten = &secret
	return parseSecret(&secret), nil
}

// parseSecret never fails. A config or a record that was edited into nonsense leaves no token, so a new one is stored.
func parseSecret(secret *corev1.Secret) *clusterSecret {
	cluster, _ := argocd.ReadCluster(secret)
	parsed := &clusterSecret{
		Cluster: cluster, secretName: secret.Name, hidden: !argocd.IsClusterSecret(secret),
		clusterUID: secret.Annotations[v1alpha1.AnnotationClusterUID],
	}
	if err := json.Unmarshal([]byte(secret.Annotations[v1alpha1.AnnotationRegistration]), &parsed.record); err != nil {
		parsed.Config.BearerToken = ""
	}
	if err := json.Unmarshal(secret.Data[formerKey], &parsed.former); err != nil {
		parsed.former = nil
	}
	// The annotations repeat these two, so that an edit to the data is undone.
	parsed.Server = cmp.Or(secret.Annotations[v1alpha1.AnnotationServer], cluster.Server)
	parsed.Namespaces = parsed.Granted
	return parsed
}

// successor returns what to store for an endpoint, as yet with no credential.
func (r *Registration) successor(
	ctx context.Context, current *clusterSecret, at connection.Endpoint,
) (*clusterSecret, error) {
	next := &clusterSecret{Cluster: argocd.Cluster{
		Name: r.DisplayName, Server: at.Server,
		Config: argocd.ClusterConfig{
			TLS: argocd.TLSConfig{CAData: at.CA, ServerName: at.ServerName}, ProxyURL: at.ProxyURL,
		},
	}}
	if current != nil {
		next.record, next.secretName, next.clusterUID = current.record, current.secretName, current.clusterUID
		next.former = current.former
		// Applications name the server, and Argo CD takes another spelling for another cluster.
		if connection.SameServer(current.Server, at.Server) {
			next.Server = current.Server
		}
	}
	var err error
	next.ID, err = r.registrationID(ctx, current)
	return next, err
}

// registrationID tells this resource's account from that of a same-named resource
// in another management cluster. Once stored it is read back, so that it survives a restore.
func (r *Registration) registrationID(ctx context.Context, current *clusterSecret) (string, error) {
	if current != nil && current.ID != "" {
		return current.ID, nil
	}
	system := manifest.Stub(manifest.Namespace, "", metav1.NamespaceSystem)
	if err := r.Live.Get(ctx, manifest.Key(system), system); err != nil {
		return "", fmt.Errorf("identifying the operator's own cluster: %w", err)
	}
	return names.Hash(append([]string{string(system.UID)}, r.Identity...)...), nil
}

// store writes the cluster Secret, with the resource's name, labels, vars and shard.
func (r *Registration) store(ctx context.Context, current, next *clusterSecret) error {
	claimsMore := current == nil || current.hidden || current.Server != next.Server || current.Name != r.DisplayName
	next.Name = r.DisplayName
	if current != nil {
		next.secretName = current.secretName
	}
	if !claimsMore || r.ArgoCD == nil {
		return r.write(ctx, next)
	}
	return r.ArgoCD.Claims.Take(manifest.Key(r.Owner), func() (string, error) {
		if err := r.checkFree(ctx, next); err != nil {
			return "", err
		}
		// Any Secret of that name is in the way too, whatever it holds.
		name := cmp.Or(next.secretName, r.Store.Name)
		r.ArgoCD.Claims.Await(manifest.Key(r.Owner), name)
		return name, r.write(ctx, next)
	})
}

func (r *Registration) write(ctx context.Context, next *clusterSecret) error {
	secret, err := r.buildSecret(next)
	if err != nil {
		return err
	}
	if r.ArgoCD != nil {
		secret.Labels = manifest.Merge(r.ArgoCD.Labels, secret.Labels)
	}
	// A change since it was read brings another pass.
	if r.unwritten == nil || !r.applier.Matches(secret, r.unwritten) {
		r.unwritten = nil
		err = r.applier.Apply(ctx, secret)
	}
	if foreign, ok := errors.AsType[*apply.ForeignError](err); ok {
		return status.Stalled(v1alpha1.ReasonConflict, "%v; remove one of the two", foreign)
	}
	if err == nil {
		r.roleInUse = next.role()
		r.report(next)
	}
	return err
}

// save stores a cluster Secret in its own place, after a change to its record or to undo drift.
func (r *Registration) save(ctx context.Context, stored *clusterSecret) error {
	return r.store(ctx, stored, stored)
}

// buildSecret is the reverse of parseSecret. It leaves out the owner's labels, which a hidden Secret must not have.
func (r *Registration) buildSecret(of *clusterSecret) (*corev1.Secret, error) {
	of.secretName, of.Granted = cmp.Or(of.secretName, r.Store.Name), of.Namespaces
	annotations := map[string]string{}
	if r.ArgoCD != nil {
		vars, _ := argocd.VarAnnotations(r.ArgoCD.Vars) // checkMetadata reports the rest.
		annotations = manifest.Merge(vars, map[string]string{v1alpha1.AnnotationDisplayName: of.Name})
		of.Shard = r.ArgoCD.Shard
	}
	secret, err := of.Secret(r.Store.Namespace, of.secretName)
	if err != nil {
		return nil, err
	}
	if r.ArgoCD == nil {
		secret.Labels = nil // Or an Argo CD in that namespace would take it for a cluster of its own.
	}
	if of.former != nil {
		if secret.Data[formerKey], err = json.Marshal(of.former); err != nil {
			return nil, err
		}
	}
	record, err := json.Marshal(of.record)
	// The record is written with the token that it describes, in one request, so that no crash can part them.
	annotations[v1alpha1.AnnotationServer], annotations[v1alpha1.AnnotationRegistration] = of.Server, string(record)
	if of.clusterUID != "" {
		annotations[v1alpha1.AnnotationClusterUID] = of.clusterUID
	}
	secret.Annotations = annotations
	return secret, err
}
