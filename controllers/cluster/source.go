package cluster

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/connection"
	"github.com/argofleet/argofleet/internal/remote"
	"github.com/argofleet/argofleet/internal/status"
)

// source is the connection Secret, as far as it could be read and tried.
type source struct {
	connection.Connection
	secretName string
	probe      remote.Probe
	// unusable says why no account can be made with it now. It is nil when one can.
	unusable *status.Outcome
}

// readSource fails only when the Secret could not be asked for. What is wrong with it is in the result.
func (p *pass) readSource(ctx context.Context) (*source, error) {
	ref := *p.cluster.Spec.Connection.SecretRef
	result := &source{secretName: ref.Name}
	var secret corev1.Secret
	err := p.Live.Get(ctx, types.NamespacedName{Namespace: p.cluster.Namespace, Name: ref.Name}, &secret)
	if apierrors.IsNotFound(err) {
		p.Probes.Forget(p.subject(roleSource))
		result.unusable = status.Waiting(v1alpha1.ReasonSecretNotFound, "Secret %s does not exist; waiting for it to be created", ref.Name)
		return result, nil
	} else if err != nil {
		return nil, fmt.Errorf("reading Secret %s: %w", ref.Name, err)
	}

	if parsed, invalid := connection.FromSecret(secret.Data, ref); invalid != nil {
		p.Probes.Forget(p.subject(roleSource))
		result.unusable = status.Waiting(v1alpha1.ReasonInvalidSecret, "Secret %s: %v", ref.Name, invalid)
	} else {
		result.Connection, result.probe = parsed, p.probe(roleSource, parsed)
		result.unusable = result.explainProbe()
	}
	return result, nil
}

func (s *source) explainProbe() *status.Outcome {
	switch s.probe.Health {
	case remote.Unknown:
		return status.Undecided("checking %s", s.Server)
	case remote.Unreachable:
		return unreachable(s.Server, s.probe)
	case remote.Rejected, remote.Limited:
		return status.Waiting(v1alpha1.ReasonCredentialRefused,
			"Secret %s: %s; give it an administrator's credential for %s", s.secretName, s.probe.Problem, s.Server)
	default:
		return nil
	}
}

func (s *source) report(cluster *v1alpha1.ManagedCluster) {
	switch {
	case s.unusable == nil:
		status.Set(cluster, v1alpha1.ConditionSourceValid, true, v1alpha1.ReasonSucceeded, "the cluster accepts the credential in Secret "+s.secretName)
	case s.unusable.Kind != status.KindUndecided:
		status.Set(cluster, v1alpha1.ConditionSourceValid, false, s.unusable.Reason, s.unusable.Message)
	}
}
