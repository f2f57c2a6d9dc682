package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/apply"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/connection"
	"github.com/argofleet/argofleet/internal/manifest"
	"github.com/argofleet/argofleet/internal/names"
	"github.com/argofleet/argofleet/internal/register"
	"github.com/argofleet/argofleet/internal/remote"
	"github.com/argofleet/argofleet/internal/status"
)

// publication is a cluster Secret: what Argo CD reads, and all the state of a registration.
type publication struct {
	argocd.Cluster
	registration string
	account      string
	clusterUID   string
	issuedAt     string

	// probe is what is known of its token, once that has been asked.
	probe remote.Probe
}

// hasToken is false of a publication that does not exist.
func (p *publication) hasToken() bool {
	return p != nil && p.Server != "" && p.Config.BearerToken != ""
}

func (p *publication) connection() connection.Connection {
	return connection.Connection{
		Endpoint:   connection.Endpoint{Server: p.Server, CA: p.Config.TLS.CAData, ServerName: p.Config.TLS.ServerName},
		Credential: connection.Credential{Token: p.Config.BearerToken},
	}
}

func (p *publication) setAccount(account register.Account) {
	p.Config.BearerToken = account.Token
	p.account, p.clusterUID = account.Name, string(account.ClusterUID)
	p.issuedAt = account.IssuedAt.UTC().Format(time.RFC3339)
}

func (p *publication) annotations() map[string]string {
	annotations := map[string]string{
		v1alpha1.AnnotationServer:         p.Server,
		v1alpha1.AnnotationRegistration:   p.registration,
		v1alpha1.AnnotationServiceAccount: p.account,
		v1alpha1.AnnotationClusterUID:     p.clusterUID,
		v1alpha1.AnnotationIssuedAt:       p.issuedAt,
	}
	maps.DeleteFunc(annotations, func(_, value string) bool { return value == "" })
	return annotations
}

func (p *pass) secretName() string {
	if p.cluster.Spec.Connection.InCluster != nil {
		return argocd.InClusterSecretName
	}
	return names.Join(validation.DNS1123LabelMaxLength, names.Hash(p.cluster.Namespace, p.cluster.Name), "cluster", p.cluster.Name)
}

// readPublication returns nil when this resource has no cluster Secret.
func (p *pass) readPublication(ctx context.Context) (*publication, error) {
	var secret corev1.Secret
	err := p.home.Live.Get(ctx, types.NamespacedName{Namespace: p.home.Namespace, Name: p.secretName()}, &secret)
	if apierrors.IsNotFound(err) || (err == nil && !p.applier.Wrote(&secret)) {
		p.describe(nil)
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("reading the cluster Secret: %w", err)
	}
	// A config that was edited into nonsense leaves no token, so a new one is published.
	stored, _ := argocd.ReadCluster(&secret)
	notes := secret.Annotations
	return &publication{
		Cluster:      argocd.Cluster{Name: p.cluster.Name, Server: cmp.Or(notes[v1alpha1.AnnotationServer], stored.Server), Config: stored.Config},
		registration: notes[v1alpha1.AnnotationRegistration],
		account:      notes[v1alpha1.AnnotationServiceAccount],
		clusterUID:   notes[v1alpha1.AnnotationClusterUID],
		issuedAt:     notes[v1alpha1.AnnotationIssuedAt],
	}, nil
}

// publish writes the cluster Secret, with the resource's labels.
func (p *pass) publish(ctx context.Context, current, next *publication) error {
	if current == nil || current.Server != next.Server {
		p.home.Registering.Lock()
		defer p.home.Registering.Unlock()
		if err := p.checkFree(ctx, next); err != nil {
			return err
		}
	}
	secret, err := p.clusterSecret(next)
	if err != nil {
		return err
	}
	secret.Labels = manifest.Merge(manifest.Inheritable(p.cluster.Labels), secret.Labels)
	err = p.applier.Apply(ctx, secret)
	if foreign, ok := errors.AsType[*apply.ForeignError](err); ok {
		return status.Stalled(v1alpha1.ReasonConflict, "%v; remove one of the two", foreign)
	}
	if err == nil {
		p.describe(next)
	}
	return err
}

func (p *pass) clusterSecret(of *publication) (*corev1.Secret, error) {
	secret, err := of.Secret(p.home.Namespace, p.secretName())
	if err == nil {
		secret.Annotations = of.annotations()
	}
	return secret, err
}

// describe puts a publication, or the lack of one, into status.
func (p *pass) describe(published *publication) {
	report := &p.cluster.Status
	report.Server, report.SecretName, report.ServiceAccount, report.Credential = "", "", "", nil
	if published == nil {
		return
	}
	report.Server, report.SecretName = published.Server, p.secretName()
	if published.account != "" {
		report.ServiceAccount = register.Namespace + "/" + published.account
	}
	if issued, err := time.Parse(time.RFC3339, published.issuedAt); err == nil {
		report.Credential = &v1alpha1.CredentialStatus{IssuedAt: metav1.NewTime(issued)}
	}
}
