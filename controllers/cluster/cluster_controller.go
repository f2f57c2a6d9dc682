// Package cluster reconciles ManagedClusters: it gives Argo CD an account on a
// cluster, and publishes that account's token as a cluster Secret.
package cluster

import (
	"cmp"
	"context"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/apply"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/connection"
	"github.com/argofleet/argofleet/internal/home"
	"github.com/argofleet/argofleet/internal/manifest"
	"github.com/argofleet/argofleet/internal/remote"
	"github.com/argofleet/argofleet/internal/status"
)

// +kubebuilder:rbac:groups=argofleet.io,resources=managedclusters,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=argofleet.io,resources=managedclusters/status,verbs=patch
// +kubebuilder:rbac:groups="",resources=secrets,verbs=get;list;watch;create;patch;delete

// The two connections that are probed for each cluster.
const (
	roleSource    = "source"
	rolePublished = "published"
)

// retryReplacement is how soon to try again to replace a published token or address.
const retryReplacement = 30 * time.Second

// Controller reconciles ManagedClusters.
type Controller struct {
	// Live is an uncached client of the operator's own cluster.
	Live  client.Client
	Homes *home.Registry
	// Probes gates every call to another cluster, so that no worker waits for a dead one.
	Probes *remote.Prober

	reservations reservations
}

// pass is one reconciliation of one cluster.
type pass struct {
	*Controller
	cluster *v1alpha1.ManagedCluster
	home    *home.Home
	applier *apply.Applier
	journal *status.Journal
}

func (c *Controller) begin(cluster *v1alpha1.ManagedCluster, where *home.Home, journal *status.Journal) *pass {
	applier := where.Applier(manifest.ClusterOwner, cluster, journal)
	return &pass{Controller: c, cluster: cluster, home: where, applier: applier, journal: journal}
}

// Sync registers the cluster, and reports on the credential that Argo CD has for it.
func (c *Controller) Sync(ctx context.Context, cluster *v1alpha1.ManagedCluster, journal *status.Journal) *status.Outcome {
	target, err := c.Homes.Resolve(ctx, cluster)
	if err != nil {
		return status.Of(err)
	}
	p := c.begin(cluster, target.Home, journal)
	if cluster.Spec.Connection.InCluster != nil {
		return p.registerHome(ctx, target.Scope)
	}
	return p.registerRemote(ctx)
}

// Forget stops probing a cluster.
func (c *Controller) Forget(key types.NamespacedName) {
	c.reservations.release(key)
	c.Probes.Forget(remote.Subject{Resource: key, Role: roleSource})
	c.Probes.Forget(remote.Subject{Resource: key, Role: rolePublished})
}

// registerHome mints nothing: Argo CD reaches its own cluster as its own ServiceAccount.
func (p *pass) registerHome(ctx context.Context, scope v1alpha1.Scope) *status.Outcome {
	current, err := p.readPublication(ctx)
	if err != nil {
		return status.Of(err)
	}
	if err := p.publish(ctx, current, &publication{Cluster: argocd.InCluster(scope, p.home.Namespace)}); err != nil {
		return status.Of(err)
	}
	status.Set(p.cluster, v1alpha1.ConditionReachable, true, v1alpha1.ReasonSucceeded, "Argo CD runs in this cluster")
	return status.Ready("registered as %s", argocd.InClusterName)
}

// registerRemote uses the source only when Argo CD has no token, a refused one,
// or one for another endpoint. At all other times the source may be missing or expired.
func (p *pass) registerRemote(ctx context.Context) *status.Outcome {
	current, err := p.readPublication(ctx)
	if err != nil {
		return status.Of(err)
	}
	source, err := p.readSource(ctx)
	if err != nil {
		return status.Of(err)
	}
	p.reservations.keepOnly(manifest.Key(p.cluster), source)
	if current.hasToken() {
		return p.maintain(ctx, source, current)
	}
	p.Probes.Forget(p.subject(rolePublished))
	source.report(p.cluster)
	p.reportReachable(source.probe)
	if source.unusable != nil {
		return source.unusable
	}
	return p.bootstrap(ctx, source, current)
}

// maintain keeps what is published until something better is proven.
func (p *pass) maintain(ctx context.Context, source *source, current *publication) *status.Outcome {
	current.probe = p.probe(rolePublished, current.connection())
	replace := refused(current.probe) || (source.Server != "" && !source.Equal(current.connection().Endpoint))
	var retry time.Duration
	if replace && source.unusable == nil {
		outcome := p.bootstrap(ctx, source, current)
		if outcome.Kind == status.KindReady {
			source.report(p.cluster)
			return outcome
		}
		source.unusable, retry = outcome, cmp.Or(outcome.After, retryReplacement)
	}
	source.report(p.cluster)
	if err := p.publish(ctx, current, current); err != nil {
		return status.Of(err)
	}
	if replace && source.unusable.Kind == status.KindUndecided {
		return source.unusable
	}
	return p.judge(current, source).RecheckAfter(retry)
}

// judge reports on the token that Argo CD has.
func (p *pass) judge(published *publication, source *source) *status.Outcome {
	probe := published.probe
	p.reportReachable(probe)
	switch probe.Health {
	case remote.Administrator:
		p.cluster.Status.KubernetesVersion = probe.Version
		return status.Ready("registered as %s, with account %s", published.Name, p.cluster.Status.ServiceAccount)
	case remote.Unreachable:
		return unreachable(published.Server, probe)
	case remote.Rejected, remote.Limited:
		return status.Waiting(v1alpha1.ReasonCredentialRefused,
			"Argo CD's token no longer works (%s), and is not replaced yet: %s", probe.Problem, source.unusable.Message)
	default:
		return status.Undecided("checking %s", published.Server)
	}
}

func (p *pass) reportReachable(probe remote.Probe) {
	switch probe.Health {
	case remote.Unknown:
	case remote.Unreachable:
		status.Set(p.cluster, v1alpha1.ConditionReachable, false, v1alpha1.ReasonUnreachable, probe.Problem)
	default:
		status.Set(p.cluster, v1alpha1.ConditionReachable, true, v1alpha1.ReasonSucceeded, "the API server answers")
	}
}

func (p *pass) probe(role string, to connection.Connection) remote.Probe {
	return p.Probes.Last(p.subject(role), to)
}

func (p *pass) subject(role string) remote.Subject {
	return remote.Subject{Resource: manifest.Key(p.cluster), Role: role}
}

func refused(probe remote.Probe) bool {
	return probe.Health == remote.Rejected || probe.Health == remote.Limited
}

func unreachable(server string, probe remote.Probe) *status.Outcome {
	return status.Waiting(v1alpha1.ReasonUnreachable, "cannot reach %s: %s", server, probe.Problem)
}
