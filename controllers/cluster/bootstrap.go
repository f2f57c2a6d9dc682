package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/apply"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/manifest"
	"github.com/argofleet/argofleet/internal/names"
	"github.com/argofleet/argofleet/internal/register"
	"github.com/argofleet/argofleet/internal/remote"
	"github.com/argofleet/argofleet/internal/status"
)

// +kubebuilder:rbac:groups="",resources=namespaces,verbs=get

// retryRefusedToken is how old a token that never worked gets before another is
// tried. Behind a proxy that takes no ServiceAccount tokens, none ever will.
const retryRefusedToken = 10 * time.Minute

// bootstrap makes Argo CD's account with the source's credential, proves the account's token, and publishes it.
func (p *pass) bootstrap(ctx context.Context, source *source, current *publication) *status.Outcome {
	next := &publication{Cluster: argocd.Cluster{Name: p.cluster.Name, Server: source.Server}}
	next.Config.TLS = argocd.TLSConfig{CAData: source.CA, ServerName: source.ServerName}
	// Checked before minting too, so that a cluster which cannot be published gets no account.
	key := manifest.Key(p.cluster)
	if holder := p.reservations.reserve(key, p.home.Instance, source.Server); holder != key {
		return status.Waiting(v1alpha1.ReasonConflict, "%s is being registered by ManagedCluster %s; remove one of the two", source.Server, holder).
			RecheckAfter(recheckReservation)
	}
	if err := p.checkFree(ctx, next); err != nil {
		p.reservations.release(key)
		return status.Of(err)
	}
	var err error
	if next.registration, err = p.registrationID(ctx, current); err != nil {
		return status.Of(err)
	}
	if next.probe, err = p.mint(ctx, source, current, next); err != nil {
		return status.Of(err)
	}
	if err := p.publish(ctx, current, next); err != nil {
		return status.Of(err)
	}
	p.reservations.release(key)
	return p.judge(next, source)
}

// mint fills in next's account and token, and returns the proof that they work.
func (p *pass) mint(ctx context.Context, source *source, current, next *publication) (proof remote.Probe, err error) {
	target, err := p.Probes.Guard.Connect(source.Connection)
	if err != nil {
		return proof, err
	}
	defer target.Close()
	registration := register.New(target, manifest.Key(p.cluster), next.registration, p.journal.Changed)
	account, err := registration.Ensure(ctx)
	if err != nil {
		return proof, explainFailure(target, "cannot make Argo CD's account on "+source.Server, err)
	}
	// No watch reaches that cluster, so the waits below look again, less often as they grow.
	age := time.Since(account.IssuedAt.Time)
	recheck := min(max(age/10, 50*time.Millisecond), 30*time.Second)
	if account.Token == "" {
		return proof, status.Waiting(v1alpha1.ReasonProgressing,
			"waiting for the cluster's token controller to issue a token for %s", account.Name).RecheckAfter(recheck)
	}

	next.setAccount(account)
	if proof = p.Probes.Guard.Probe(ctx, next.connection()); proof.Health == remote.Administrator {
		return proof, nil
	}
	useless := age > retryRefusedToken
	if current.hasToken() && current.Config.BearerToken == account.Token {
		// The source may only be another address of the same cluster, while Argo CD's own still takes the token.
		useless = current.probe.Health == remote.Rejected
	}
	if proof.Health == remote.Rejected && useless {
		if err := registration.DiscardToken(ctx, account); err != nil {
			return proof, explainFailure(target, "cannot replace a refused token on "+source.Server, err)
		}
		return proof, status.Waiting(v1alpha1.ReasonProgressing, "replacing a refused token").RecheckAfter(time.Millisecond)
	}
	return proof, status.Waiting(v1alpha1.ReasonCredentialRefused,
		"the token of %s does not work at %s yet: %s", account.Name, source.Server, proof.Problem).RecheckAfter(recheck)
}

// registrationID tells this resource's account from that of a same-named resource
// in another management cluster. Once published it is read back, so that it survives a restore.
func (p *pass) registrationID(ctx context.Context, current *publication) (string, error) {
	if current != nil && current.registration != "" {
		return current.registration, nil
	}
	system := manifest.Stub(manifest.Namespace, "", metav1.NamespaceSystem)
	if err := p.Live.Get(ctx, manifest.Key(system), system); err != nil {
		return "", fmt.Errorf("identifying the operator's own cluster: %w", err)
	}
	return names.Hash(string(system.UID), p.home.Instance.String(), manifest.Key(p.cluster).String()), nil
}

func explainFailure(target *remote.Client, what string, err error) *status.Outcome {
	if foreign, ok := errors.AsType[*apply.ForeignError](err); ok {
		return status.Failed(v1alpha1.ReasonConflict, "%s: %v; remove it", what, foreign)
	}
	if remote.Refused(err) {
		return status.Failed(v1alpha1.ReasonCredentialRefused, "%s: %s", what, target.Explain(err))
	}
	return status.Failed(v1alpha1.ReasonRequestFailed, "%s: %s", what, target.Explain(err))
}
