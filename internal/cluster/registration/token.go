package registration

import (
	"cmp"
	"context"
	"slices"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/cluster/remote"
	"github.com/argofleet/argofleet/internal/kube/status"
)

// registerToken uses the source only when there is no stored token, a refused one, or one for another
// endpoint or grant. At all other times it may be missing or expired. It returns what works, if anything does.
func (r *Registration) registerToken(
	ctx context.Context, source *source, current *clusterSecret,
) (*clusterSecret, *status.Outcome) {
	if source.probe.Health == remote.Rejected && source.usesAccessEntries() && !source.held {
		// The operator's own identity may be among them, and this the way in.
		there := current
		if current != nil && source.describesAnother(current) {
			there = &clusterSecret{record: record{ID: current.ID}} // Its token and its record are another cluster's.
		}
		if _, err := r.grantAccess(ctx, source, there); err != nil {
			source.unusable = retried(err)
		}
	}
	if !current.hasToken() {
		return r.firstToken(ctx, source, current)
	}
	current.probe = r.probe(roleStored, current.Connection())
	next, pending := r.replaceToken(ctx, source, current)
	if next != nil {
		return next, r.reportToken(next, nil)
	}
	// The token stays. Its Secret is written all the same, for drift and for new metadata.
	if err := r.save(ctx, current); err != nil {
		return nil, status.Of(err)
	}
	outcome := r.reportToken(current, pending)
	// Upkeep needs a token that is known to work.
	if current.probe.Health != remote.Administrator {
		return nil, outcome
	}
	return current, outcome
}

// firstToken is for a cluster Secret that is missing, damaged, or was in mode IAM. Only the source can help.
func (r *Registration) firstToken(
	ctx context.Context, source *source, current *clusterSecret,
) (*clusterSecret, *status.Outcome) {
	// A source that may lead to another cluster must not fill the gap.
	if source.held && current != nil {
		return nil, r.keep(ctx, source, current, source.unusable)
	}
	r.Probes.Forget(r.subject(roleStored))
	r.reportReachable(source.probe)
	if source.Server == "" {
		r.setReachable(false, source.unusable.Reason, "there is no address and credential to try")
	}
	if source.unusable != nil {
		return nil, source.unusable
	}
	next, err := r.bootstrap(ctx, source, current)
	if err != nil {
		outcome := status.Of(err)
		// The source was accepted, and turns out not to be enough. SourceValid has to say so.
		if outcome.Reason == v1alpha1.ReasonCredentialRefused {
			source.unusable = outcome
		}
		return nil, outcome
	}
	r.Probes.Begin(r.subject(roleStored), next.Connection(), next.probe)
	return next, r.reportToken(next, nil)
}

// replaceToken stores a new token if one is needed. Otherwise it returns why a needed one could not be had.
func (r *Registration) replaceToken(
	ctx context.Context, source *source, current *clusterSecret,
) (next *clusterSecret, pending *status.Outcome) {
	due := r.rotationDue(current)
	moved := source.Server != "" && !source.Equal(current.Connection().Endpoint)
	// An account that is limited to namespaces may not make tokens, not even its own.
	limited := len(current.Namespaces) > 0
	// These four need the source. Only a plain rotation, below, can do without.
	if refused(current.probe) || moved || r.grantDiffers(current) || (due && limited) {
		if source.unusable == nil {
			next, err := r.bootstrap(ctx, source, current)
			if err == nil {
				return next, nil
			}
			source.unusable = retried(err)
		}
		pending = source.unusable
	}
	if !due || !current.administersCluster() {
		return nil, pending
	}
	next, err := r.rotate(ctx, current)
	switch {
	case err != nil:
		failed := retried(err)
		return nil, r.overrule(failed, cmp.Or(pending, failed))
	case r.grantDiffers(next):
		// The token is new, and its rights still wait for the source.
		*current = *next
		return nil, pending
	default:
		return next, nil
	}
}

// reportToken says how the stored token is doing. Pending, if set, is why it has not been replaced.
func (r *Registration) reportToken(stored *clusterSecret, pending *status.Outcome) *status.Outcome {
	r.reportReachable(stored.probe)
	outcome := r.tokenOutcome(stored, pending)
	if pending != nil {
		outcome.RecheckAfter(pending.After)
	}
	return outcome.RecheckAfter(r.rotateAt(stored).Sub(r.now))
}

// tokenOutcome is Ready for a token that works and has the rights that are asked for, even if it is overdue.
func (r *Registration) tokenOutcome(stored *clusterSecret, pending *status.Outcome) *status.Outcome {
	switch probe := stored.probe; {
	case probe.Health == remote.Unknown:
		return status.Undecided("checking %s", stored.Server)
	case pending != nil && pending.Kind == status.KindUndecided:
		return status.Undecided("%s", pending.Message)
	case probe.Health == remote.Unreachable:
		return unreachable(stored.Server, probe)
	case refused(probe):
		return status.Waiting(v1alpha1.ReasonCredentialRefused,
			"%s's token no longer works (%s), and is not replaced yet: %s", r.User.Name, probe.Problem, pending.Message)
	case pending != nil && (r.grantDiffers(stored) || stored.Mode != r.mode()):
		return status.Waiting(pending.Reason,
			"Argo CD's token works, and is not yet as credential and destinationNamespaces say: %s", pending.Message)
	case pending != nil && r.rotationDue(stored) && pending.Reason != v1alpha1.ReasonProgressing:
		return status.Ready("registered as %s; its token works, and is overdue for rotation: %s",
			stored.Name, pending.Message)
	default:
		return status.Ready("registered as %s, with account %s", stored.Name, stored.serviceAccount())
	}
}

// grantDiffers reports whether the account has to be given other rights, which takes the source's credential.
func (r *Registration) grantDiffers(stored *clusterSecret) bool {
	return !slices.Equal(stored.Namespaces, r.Namespaces)
}
