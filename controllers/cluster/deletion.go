package cluster

import (
	"context"
	"fmt"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/apply"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/connection"
	"github.com/argofleet/argofleet/internal/lifecycle"
	"github.com/argofleet/argofleet/internal/manifest"
	"github.com/argofleet/argofleet/internal/names"
	"github.com/argofleet/argofleet/internal/register"
	"github.com/argofleet/argofleet/internal/remote"
	"github.com/argofleet/argofleet/internal/status"
)

// +kubebuilder:rbac:groups=argofleet.io,resources=workloadapps,verbs=get
// +kubebuilder:rbac:groups=argoproj.io,resources=applications,verbs=list

// Finalize unregisters the cluster. Its workloads keep running.
func (c *Controller) Finalize(ctx context.Context, cluster *v1alpha1.ManagedCluster, cause lifecycle.Cause, journal *status.Journal) error {
	where, err := c.Homes.ResolveForDeletion(ctx, cluster)
	if err != nil {
		return err
	}
	if where == nil || cause == lifecycle.NamespaceTerminating {
		if account := cluster.Status.ServiceAccount; account != "" {
			journal.Warn(v1alpha1.EventLeftBehind, leftBehind(account, cluster.Status.Server, "its Argo CD or its namespace is gone"))
		}
		return nil
	}
	return c.begin(cluster, where, journal).unregister(ctx)
}

func (p *pass) unregister(ctx context.Context) error {
	if err := p.awaitApplications(ctx); err != nil {
		return err
	}
	if p.cluster.Spec.Connection.InCluster == nil {
		current, err := p.readPublication(ctx)
		if err != nil {
			return err
		}
		if err := p.withdraw(ctx, current); err != nil {
			return err
		}
		if err := p.removeAccount(ctx, current); err != nil {
			return err
		}
	}
	return p.applier.Delete(ctx, manifest.Stub(manifest.Secret, p.home.Namespace, p.secretName()))
}

// awaitApplications waits for the workload controller, which alone deletes Applications.
// It does not wait for those of a WorkloadApp that is gone: nothing would ever remove them.
func (p *pass) awaitApplications(ctx context.Context) error {
	applications, err := p.applier.Owned(ctx, p.home.Live, p.home.Namespace, argocd.ApplicationKind)
	if err != nil {
		return err
	}
	var waiting []string
	seen := map[string]bool{}
	for _, application := range applications {
		owner, labelled := manifest.WorkloadOwner.Of(application)
		if !labelled || seen[owner.String()] {
			continue
		}
		seen[owner.String()] = true
		if err := p.Live.Get(ctx, owner, &v1alpha1.WorkloadApp{}); err == nil {
			waiting = append(waiting, owner.Name)
		} else if !apply.Absent(err) {
			return fmt.Errorf("reading WorkloadApp %s: %w", owner, err)
		}
	}
	if len(waiting) > 0 {
		return status.Waiting(v1alpha1.ReasonDeleting, "waiting for WorkloadApp %s to remove its Applications for this cluster", names.List(waiting, 5))
	}
	return nil
}

// withdraw hides the cluster Secret from Argo CD. The Secret itself goes last,
// because its token may be the only way left to remove the account.
func (p *pass) withdraw(ctx context.Context, current *publication) error {
	if current == nil {
		return nil
	}
	secret, err := p.clusterSecret(current)
	if err != nil {
		return err
	}
	secret.Labels = nil
	return p.applier.Apply(ctx, secret)
}

func (p *pass) removeAccount(ctx context.Context, current *publication) error {
	via, probe, err := p.wayIn(ctx, current)
	if err != nil {
		return err
	}
	switch probe.Health {
	case remote.Administrator:
		if err = p.removeThrough(ctx, via, current); err == nil {
			return nil
		}
		probe.Problem = err.Error()
	case remote.Unknown:
		return status.Undecided("checking %s", via.Server)
	default:
	}
	// A cluster that was never published, and does not answer, is not waited for: most likely it never did.
	worthWaiting := probe.Health == remote.Administrator || (probe.Health == remote.Unreachable && current != nil)
	if left := lifecycle.TimeLeft(p.cluster.DeletionTimestamp, p.cluster.Spec.DeletionTimeout); left > 0 && worthWaiting {
		return status.Waiting(v1alpha1.ReasonUnreachable, "waiting until deletionTimeout to remove Argo CD's account from %s: %s",
			via.Server, probe.Problem).RecheckAfter(left)
	}
	if current == nil {
		p.journal.Warn(v1alpha1.EventLeftBehind, fmt.Sprintf("if an account was ever made on the cluster, it is left there, labelled %s=%s: %s",
			v1alpha1.LabelCluster, p.cluster.Name, probe.Problem))
	} else {
		p.journal.Warn(v1alpha1.EventLeftBehind, leftBehind(register.Namespace+"/"+current.account, current.Server, probe.Problem))
	}
	return nil
}

// wayIn prefers the published token, which is known to be for the cluster that has the account.
func (p *pass) wayIn(ctx context.Context, current *publication) (connection.Connection, remote.Probe, error) {
	probe := remote.Probe{Health: remote.Rejected, Problem: "there is no credential for it"}
	if current.hasToken() {
		if probe = p.probe(rolePublished, current.connection()); !refused(probe) {
			return current.connection(), probe, nil
		}
	}
	source, err := p.readSource(ctx)
	if err != nil || source.Server == "" {
		return connection.Connection{}, probe, err
	}
	return source.Connection, source.probe, nil
}

func (p *pass) removeThrough(ctx context.Context, via connection.Connection, current *publication) error {
	id, err := p.registrationID(ctx, current)
	if err != nil {
		return err
	}
	target, err := p.Probes.Guard.Connect(via)
	if err != nil {
		return err
	}
	defer target.Close()
	if err := register.New(target, manifest.Key(p.cluster), id, p.journal.Changed).Remove(ctx); err != nil {
		return explainFailure(target, "the request failed", err)
	}
	return nil
}

func leftBehind(account, server, why string) string {
	return fmt.Sprintf("ServiceAccount %s is left on %s with its token, ClusterRole and binding, all labelled %s: %s",
		account, server, v1alpha1.LabelRegistration, why)
}
