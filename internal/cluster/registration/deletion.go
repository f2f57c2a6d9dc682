package registration

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/cloud"
	"github.com/argofleet/argofleet/internal/cluster/remote"
	"github.com/argofleet/argofleet/internal/kube/lifecycle"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/internal/kube/status"
)

// Hide hides the cluster Secret from Argo CD. The Secret itself goes last,
// because its token may be the only way left to remove the account.
func (r *Registration) Hide(ctx context.Context) error {
	if r.current == nil {
		return nil
	}
	secret, err := r.buildSecret(r.current)
	if err != nil {
		return err
	}
	// Blank, not left out: on an adopted Secret the label is someone else's too, and would stay.
	for label := range secret.Labels {
		secret.Labels[label] = ""
	}
	r.unwritten = nil
	return r.applier.Apply(ctx, secret)
}

// Leave removes what was made on the cluster, and in its cloud, for an owner that is being deleted. It returns nil
// once nothing is left to wait for, and warns of whatever stays behind. A registered cluster that answers is waited
// for without end; for any other, DeletionTimeout counts from the deletion or from unreachableSince, if that is later.
func (r *Registration) Leave(ctx context.Context, unreachableSince time.Time) error {
	current := r.current
	source, err := r.readOwnSource(ctx, current)
	if err != nil {
		return err
	}
	if current != nil {
		// In mode IAM this has no credential, and a refusal shows as well that the cluster answers.
		current.probe = r.probe(roleStored, current.Connection())
		if current.probe.Health == remote.Unknown {
			return status.Undecided("checking %s", current.Server)
		}
	}
	switch {
	case source.cloud != nil && source.cloud.gone && !current.showsLife():
		// Nothing is left on a cluster that its cloud says does not exist, if the name was still that cluster's.
		if current != nil && current.EKS == nil && current.Account != "" {
			r.Journal.Warn(v1alpha1.EventLeftBehind, "not removed, should its cluster still exist: "+
				DescribeAccount(current.serviceAccount(), current.Server)+": "+source.cloud.problem.Message)
		}
		return nil
	case current != nil && current.probe.Failing:
		return status.Waiting(v1alpha1.ReasonRequestFailed,
			"%v; mend that, or set deletionPolicy: Orphan to leave what was made there",
			unreachable(current.Server, current.probe))
	case !current.administersCluster() && source.unusable != nil && source.unusable.Kind == status.KindUndecided:
		return source.unusable
	}
	return r.takeBack(ctx, r.removalOnDeletion(source, unreachableSince))
}

// showsLife is true when a cloud that finds no such cluster must have been asked about another. With no recorded name,
// any answer under the cluster's own CA shows that. Under a public one, a cloud's front end may outlive the cluster.
func (s *clusterSecret) showsLife() bool {
	return s.administersCluster() || s.canDropRights() ||
		(s != nil && s.EKS == nil && s.probe.Answers() && len(s.Connection().CA) > 0)
}

// removalOnDeletion allows for what was made before there was a cluster Secret to record it.
func (r *Registration) removalOnDeletion(source *source, unreachableSince time.Time) removal {
	current, start := r.current, r.Owner.GetDeletionTimestamp()
	plan := removal{
		via: source, from: current, namespaces: r.Namespaces, made: &record{},
		awsAuth: "its entries in aws-auth", accessEntries: "its access entries", accountFailure: "the request failed",
	}
	wait := deletionWait{clouds: r.Clouds}
	if current == nil {
		// It was never registered. If it does not answer, most likely it never did.
		plan.account = fmt.Sprintf("whatever is labelled %s=%s on the cluster, if it was ever reached",
			r.User.Owner.NameLabel, r.Owner.GetName())
	} else {
		*plan.made = current.record
		if current.Account != "" {
			plan.account = DescribeAccount(current.serviceAccount(), current.Server)
		}
		r.reportReachable(current.probe)
		wait.endless = current.probe.Answers()
		wait.silent = !wait.endless || source.probe.Health == remote.Unreachable
		if !wait.endless && unreachableSince.After(start.Time) {
			start = &metav1.Time{Time: unreachableSince}
		}
	}
	if len(r.wantedAccess()) > 0 && source.usesAccessEntries() {
		plan.made.AccessEntries = true
	}
	wait.left = lifecycle.Deadline(start, r.DeletionTimeout).Sub(r.now)
	plan.waitFor = func(failure *status.Outcome, what string, onCluster bool) *status.Outcome {
		r.Journal.Lost(failure)
		return wait.outcome(failure, what, onCluster)
	}
	return plan
}

// deletionWait is how long a deletion waits for a removal that fails.
type deletionWait struct {
	// endless is true of a registered cluster that answers. For any other, left is what remains of deletionTimeout.
	endless bool
	left    time.Duration
	// silent is true when an address that could be of use does not answer.
	silent bool
	// clouds know their own failures, which may pass.
	clouds cloud.Providers
}

// outcome returns nil where waiting cannot help, as for want of a credential, or has gone on long enough.
func (w deletionWait) outcome(failure *status.Outcome, what string, onCluster bool) *status.Outcome {
	mayPass := failure.Kind == status.KindFailed || failure.Kind == status.KindUndecided ||
		w.clouds.IsFailure(failure.Reason) || failure.Reason == v1alpha1.ReasonAccessFailed
	switch {
	case mayPass && w.endless:
		return status.Waiting(failure.Reason,
			"cannot remove %s: %s; mend that, or set deletionPolicy: Orphan to leave it", what, failure.Message)
	case (mayPass || (w.silent && onCluster)) && w.left > 0:
		return status.Waiting(failure.Reason, "waiting until deletionTimeout to remove %s: %s", what, failure.Message).
			RecheckAfter(w.left)
	default:
		return nil
	}
}

// DeleteSecrets deletes the kubeconfig for other tools, and last the cluster Secret.
func (r *Registration) DeleteSecrets(ctx context.Context) error {
	err := r.outputs.PruneKinds(ctx, r.Live, r.Owner.GetNamespace(), nil, manifest.Secret)
	if err != nil || r.current == nil {
		return err
	}
	return r.applier.Delete(ctx, manifest.Stub(manifest.Secret, r.Store.Namespace, r.current.secretName))
}
