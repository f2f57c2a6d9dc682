// Package registration keeps an account on another cluster, and that account's token in a cluster Secret: for Argo CD
// on a ManagedCluster, and for the operator on a remote home. It may import api, kube, tenancy, cloud, the rest of
// cluster, and argocd for its formats and claims.
//
// A controller describes what it wants in a [Request], and [Registrar.Load] reads the cluster Secret, which holds all
// the state. One pass then calls [Registration.Sync], or on deletion Hide, Leave and DeleteSecrets.
//
// Three rules run through the package. The connection in the spec, here called the source, is only the way in: once
// a token is stored, it may expire or go. What is stored stays until something better is proven to work. And nothing
// is written to, or taken for removed from, a cluster that is not known to be the registered one.
package registration

import (
	"context"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/argocd/claims"
	"github.com/argofleet/argofleet/internal/cloud"
	"github.com/argofleet/argofleet/internal/cluster/registration/account"
	"github.com/argofleet/argofleet/internal/cluster/remote"
	"github.com/argofleet/argofleet/internal/kube/apply"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/internal/kube/status"
	"github.com/argofleet/argofleet/internal/tenancy"
)

// +kubebuilder:rbac:groups="",resources=secrets,verbs=get;list;watch;create;patch;delete

// Registrar holds what outlasts a pass. Each controller needs its own, since it knows resources by name alone.
type Registrar struct {
	Clock clock.PassiveClock
	// Live is an uncached client of the operator's own cluster, and Cache its cache.
	Live  client.Client
	Cache client.Reader
	Trust tenancy.Policy
	// Clouds describe the clusters that a connection names to one of them, and sign their tokens.
	Clouds cloud.Providers
	// Probes gates every call to another cluster, so that no worker waits for a dead one.
	Probes Prober
	Guard  Guard

	reservations reservations
	// accessSynced holds a syncedAccess for each cluster.
	accessSynced sync.Map
	// claimed holds, for each cluster, the claims.Index that may remember it.
	claimed sync.Map
}

// Request describes what is to be registered.
type Request struct {
	// Owner is the resource that asks. Secrets are read from its namespace, its annotations ask for a rotation or
	// approve a replacement, and it gets the conditions.
	Owner status.Resource
	// Reference is how a person names the owner to the kubectl plugin.
	Reference string
	// Identity tells the owner from all others in the operator's cluster. The account is labelled with its digest.
	Identity []string
	// Instance is the Argo CD that it belongs to. Within one, no two owners may register the same server.
	Instance types.NamespacedName
	// User is who the account is for.
	User account.User

	// These are as in a ManagedCluster's spec, with Namespaces for its destinationNamespaces.
	Connection       v1alpha1.Connection
	AccountNamespace string
	Credential       v1alpha1.Credential
	Namespaces       []string
	Access           []v1alpha1.Access
	KubeconfigSecret *v1alpha1.KubeconfigSecret
	DeletionTimeout  *metav1.Duration
	DisplayName      string

	// Store is where the cluster Secret goes.
	Store Store
	// ArgoCD is set if the cluster Secret is for Argo CD. Any other lacks the label that Argo CD looks for.
	ArgoCD *ArgoCD

	// Status gets the cluster in use, and any that waits to replace it.
	Status *v1alpha1.ConnectionStatus
	// Details, if set, gets the address, account, token and version, and the owner the condition Reachable.
	Details *v1alpha1.ManagedClusterStatus
	// Journal gets the events.
	Journal *status.Journal
	// DescribeLeft says what goes on running on a cluster that is replaced. It completes a sentence that ends with
	// that cluster.
	DescribeLeft func(ctx context.Context, old argocd.Cluster) (string, error)
}

// Store is the place of a cluster Secret, which need not be in the operator's own cluster.
type Store struct {
	// Live reads from and writes to that cluster, and Cache lists the metadata of its Secrets.
	Live  client.Client
	Cache client.Reader
	// Namespace and Name are the Secret's. One that was adopted keeps the name that it had.
	Namespace, Name string
}

// ArgoCD is what only a cluster Secret that Argo CD reads has.
type ArgoCD struct {
	// Labels and Vars become the Secret's labels and annotations.
	Labels, Vars map[string]string
	Shard        *int32
	// Adopt takes over a hand-made cluster Secret for the same server.
	Adopt bool
	// Claims knows which names and addresses are taken in this Argo CD.
	Claims *claims.Index
}

// Registration is one pass over one request. It is not to be kept, or used for a second Sync.
type Registration struct {
	*Registrar
	Request
	// now is taken once, so that all the decisions of a pass agree.
	now time.Time
	// applier writes the cluster Secret, and outputs the kubeconfig in the owner's namespace.
	// Neither has a Cache, since a Secret is always compared with the live one.
	applier, outputs *apply.Applier

	// current is the cluster Secret as the pass found it, or nil.
	current *clusterSecret
	// unwritten is the same as it was read, until the pass writes it.
	unwritten *corev1.Secret
	// registered is the cluster in use, or nil. It is current, unless that was lost and only status remembers.
	registered *clusterSecret
	// approved is true when the annotation names the cluster that the connection does.
	approved bool
	// problem is the first fault that keeps the owner from Ready, and does not keep the user from a credential.
	problem *status.Outcome
	// roleInUse is the IAM role that the cluster Secret names. It keeps its access until another is stored.
	roleInUse string
}

// Load reads the cluster Secret of a request, if there is one. It calls no other cluster, and writes nothing.
func (g *Registrar) Load(ctx context.Context, request Request) (*Registration, error) {
	// Any change to the list, even of its order, makes Argo CD drop its cache of the cluster.
	request.Namespaces = slices.Sorted(slices.Values(request.Namespaces))
	kind, owner, changed := request.User.Owner, manifest.Key(request.Owner), request.Journal.Changed
	r := &Registration{
		Registrar: g, Request: request, now: g.Clock.Now(),
		applier: &apply.Applier{
			Live: request.Store.Live, Kind: kind, Owner: owner, Changed: changed, DropsSharedKeys: true,
		},
		outputs: &apply.Applier{
			Live: g.Live, Kind: kind, Owner: owner, Changed: changed,
			ExtraLabels: map[string]string{v1alpha1.LabelOutput: roleKubeconfig},
		},
	}
	if request.ArgoCD != nil {
		g.claimed.Store(owner, request.ArgoCD.Claims)
	}
	current, err := r.readClusterSecret(ctx)
	if err != nil {
		return nil, err
	}
	if current == nil {
		r.report(nil)
	} else {
		r.current, r.roleInUse = current, current.role()
	}
	return r, nil
}

// Exists reports whether there was a cluster Secret, and so whether there may be an account.
func (r *Registration) Exists() bool { return r.current != nil }

// Recheck has an owner's stored token tried again at once, for a caller that has seen it refused.
func (g *Registrar) Recheck(owner types.NamespacedName) {
	g.Probes.Recheck(remote.Subject{Resource: owner, Role: roleStored})
}

// Forget drops what is held in memory for an owner, its credentials among it.
func (g *Registrar) Forget(owner types.NamespacedName) {
	g.reservations.release(owner)
	g.accessSynced.Delete(owner)
	claimed, _ := g.claimed.LoadAndDelete(owner)
	if index, _ := claimed.(*claims.Index); index != nil {
		index.Forget(owner)
	}
	for _, role := range []string{roleSource, roleSigned, roleStored, roleKubeconfig, roleLeft, roleFormer} {
		g.Probes.Forget(remote.Subject{Resource: owner, Role: role})
	}
}

// SecretsRead lists the Secrets that a connection names, for a controller to watch.
func (g *Registrar) SecretsRead(namespace string, via v1alpha1.Connection) []types.NamespacedName {
	var keys []types.NamespacedName
	add := func(name string) { keys = append(keys, types.NamespacedName{Namespace: namespace, Name: name}) }
	if via.SecretRef != nil {
		add(via.SecretRef.Name)
	}
	if via.TokenSecretRef != nil {
		add(via.TokenSecretRef.Name)
	}
	if named := g.Clouds.InSpec(via); named != nil && named.CredentialsSecret != "" {
		add(named.CredentialsSecret)
	}
	return keys
}
