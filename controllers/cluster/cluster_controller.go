// Package cluster reconciles ManagedClusters. It finds a cluster's Argo CD, checks that its namespace may use that,
// reports on a drain, and leaves the account and the cluster Secret to cluster/registration.
// It may import api and anything under internal but cli, and no other controller.
package cluster

import (
	"context"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/argocd/home"
	"github.com/argofleet/argofleet/internal/cluster/registration"
	"github.com/argofleet/argofleet/internal/cluster/registration/account"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/internal/kube/status"
	"github.com/argofleet/argofleet/internal/tenancy"
)

// +kubebuilder:rbac:groups=argofleet.io,resources=managedclusters,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=argofleet.io,resources=managedclusters/status,verbs=patch

// Controller reconciles ManagedClusters.
type Controller struct {
	Clock clock.PassiveClock
	// Live is an uncached client of the operator's own cluster.
	Live  client.Client
	Homes *home.Registry
	// Registrar keeps Argo CD's account on each cluster, and the cluster Secret with its token.
	Registrar *registration.Registrar
}

// pass is one reconciliation of one cluster.
type pass struct {
	*Controller
	cluster *v1alpha1.ManagedCluster
	home    *home.Home
	journal *status.Journal
}

func (c *Controller) begin(cluster *v1alpha1.ManagedCluster, where *home.Home, journal *status.Journal) *pass {
	return &pass{Controller: c, cluster: cluster, home: where, journal: journal}
}

// Sync registers the cluster, and reports on the credential that Argo CD has for it.
func (c *Controller) Sync(
	ctx context.Context, cluster *v1alpha1.ManagedCluster, journal *status.Journal,
) *status.Outcome {
	target, err := c.Homes.Resolve(ctx, cluster)
	if err != nil {
		return status.Of(err)
	}
	p := c.begin(cluster, target.Home, journal)
	if err := tenancy.CheckCluster(cluster, target.Resource); err != nil {
		return p.refuse(ctx, err)
	}
	if err := p.reportDrained(ctx); err != nil {
		return status.Of(err)
	}
	registered, err := p.load(ctx)
	if err != nil {
		return status.Of(err)
	}
	if cluster.Spec.Connection.InCluster == nil {
		return noteMissingShard(registered.Sync(ctx), cluster.Spec.Shard, &target.Resource.Spec)
	}
	within, err := argocd.InClusterWithin(target.Scope, p.home.Namespace, registered.Namespaces)
	if err != nil {
		return status.Stalled(v1alpha1.ReasonInvalidSpec, "%v", err)
	}
	return noteMissingShard(registered.SyncInCluster(ctx, within), cluster.Spec.Shard, &target.Resource.Spec)
}

// Forget drops what is held in memory for a cluster, its credentials among it.
func (c *Controller) Forget(key types.NamespacedName) { c.Registrar.Forget(key) }

func (p *pass) load(ctx context.Context) (*registration.Registration, error) {
	return p.Registrar.Load(ctx, p.request())
}

// request asks for an account for Argo CD, and a cluster Secret where that runs.
func (p *pass) request() registration.Request {
	cluster, spec, where := p.cluster, p.cluster.Spec, p.home
	return registration.Request{
		Owner:            cluster,
		Reference:        cluster.Name,
		Identity:         []string{where.Instance.String(), manifest.Key(cluster).String()},
		Instance:         where.Instance,
		User:             account.ArgoCD,
		Connection:       spec.Connection,
		AccountNamespace: spec.AccountNamespace,
		Credential:       spec.Credential,
		Namespaces:       spec.DestinationNamespaces,
		Access:           spec.Access,
		KubeconfigSecret: spec.KubeconfigSecret,
		DeletionTimeout:  spec.DeletionTimeout,
		DisplayName:      argocd.DisplayName(cluster),
		Store: registration.Store{
			Live: where.Live, Cache: where.Cache, Namespace: where.Namespace, Name: argocd.ClusterSecretName(cluster),
		},
		ArgoCD: &registration.ArgoCD{
			Labels: manifest.Inheritable(cluster.Labels), Vars: spec.Vars, Shard: spec.Shard, Adopt: spec.Adopt,
			Claims: where.Claims,
		},
		Status:       &cluster.Status.ConnectionStatus,
		Details:      &cluster.Status,
		Journal:      p.journal,
		DescribeLeft: p.describeRunning,
	}
}
