package registration

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	eventsource "sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/cluster/connection"
	"github.com/argofleet/argofleet/internal/cluster/registration/account"
	"github.com/argofleet/argofleet/internal/cluster/remote"
	"github.com/argofleet/argofleet/internal/kube/apply"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/internal/kube/status"
)

// Prober tries connections in the background. It is a [remote.Prober], but for tests, which have no time to wait.
type Prober interface {
	// The controller has to watch this, to hear of each new result.
	eventsource.Source
	Last(remote.Subject, connection.Connection) remote.Probe
	Begin(remote.Subject, connection.Connection, remote.Probe)
	Silent(remote.Subject) bool
	Recheck(remote.Subject)
	Forget(remote.Subject)
}

// Guard calls another cluster, and waits for its answer. It is a [remote.Guard], but for tests.
type Guard interface {
	Probe(context.Context, connection.Connection) remote.Probe
	Connect(connection.Connection) (*remote.Client, error)
}

// The connections that are probed for each owner.
const (
	// roleSource is the connection in the spec, and roleSigned the same with a token that the operator signed.
	roleSource = "source"
	roleSigned = "signed"
	// roleStored is the credential in the cluster Secret, and roleKubeconfig the one for other tools.
	roleStored     = "stored"
	roleKubeconfig = "kubeconfig"
	// roleLeft is the cluster in use while the connection names another address, and roleFormer one that was replaced.
	roleLeft   = "left"
	roleFormer = "former"
)

// retryRemote is how soon to try again what no watch or probe would announce as mended.
const retryRemote = 30 * time.Second

// probe returns at once with what was last found, and has the connection probed from now on.
func (r *Registration) probe(role string, to connection.Connection) remote.Probe {
	return r.Probes.Last(r.subject(role), to)
}

func (r *Registration) subject(role string) remote.Subject {
	return remote.Subject{Resource: manifest.Key(r.Owner), Role: role}
}

// refused is true of a stored token that has to be replaced: it is revoked, or has lost rights that it was given.
func refused(probe remote.Probe) bool {
	return probe.Health == remote.Rejected || probe.Health == remote.Limited
}

func unreachable(server string, probe remote.Probe) *status.Outcome {
	if probe.Failing {
		return status.Waiting(v1alpha1.ReasonUnreachable, "%s answers with an error: %s", server, probe.Problem)
	}
	return status.Waiting(v1alpha1.ReasonUnreachable, "cannot reach %s: %s", server, probe.Problem)
}

// administrator prefers the stored token, which is known to be for the cluster that has the account.
func administrator(source *source, stored *clusterSecret) (connection.Connection, *status.Outcome) {
	if stored.administersCluster() {
		return stored.Connection(), nil
	}
	return source.Connection, source.unusable
}

// withAccount does something on the cluster, and words its failure for status.
// It waits for the answer, so via has to be a connection that a probe has found to work.
func (r *Registration) withAccount(
	via connection.Connection, of *record, failure string, do func(*account.Client) error,
) error {
	target, err := r.Guard.Connect(via)
	if err != nil {
		return err
	}
	defer target.Close()
	err = do(account.New(target, r.User, manifest.Key(r.Owner), of.ID, r.Journal.Changed).At(of.Account, of.Place))
	if _, known := errors.AsType[*status.Outcome](err); err == nil || known || apierrors.IsConflict(err) {
		return err
	}
	failure += " on " + via.Server
	if foreign, ok := errors.AsType[*apply.ForeignError](err); ok {
		return status.Failed(v1alpha1.ReasonConflict, "%s: %v; remove it", failure, foreign)
	}
	if refusal, ok := errors.AsType[account.AWSAuthError](err); ok {
		return status.Waiting(v1alpha1.ReasonAccessFailed, "%s: %v", failure, refusal).RecheckAfter(retryRemote)
	}
	if refusal, ok := errors.AsType[account.NamespaceError](err); ok {
		return status.Waiting(v1alpha1.ReasonConflict, "%s: %v", failure, refusal).RecheckAfter(retryRemote)
	}
	if shared, ok := errors.AsType[*account.SharedError](err); ok {
		return status.Waiting(v1alpha1.ReasonConflict, "%v", shared)
	}
	if remote.Refused(err) {
		return status.Failed(v1alpha1.ReasonCredentialRefused, "%s: %s", failure, target.Explain(err))
	}
	return status.Failed(v1alpha1.ReasonRequestFailed, "%s: %s", failure, target.Explain(err))
}
