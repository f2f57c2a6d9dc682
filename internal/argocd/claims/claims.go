// Package claims knows which of a home's cluster Secrets has which name and address, so that a fleet can be
// registered without a list of them all for each cluster.
//
// It is no cache that a watch fills, which could be behind the operator's own writes. One live list serves all who ask
// in the next few seconds, and each Secret that the operator writes meanwhile, or that a watch names, is read again.
// What it returns is read live, too.
//
// It may import argocd, cluster/connection, kube/apply and kube/manifest.
package claims

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/cluster/connection"
	"github.com/argofleet/argofleet/internal/kube/apply"
	"github.com/argofleet/argofleet/internal/kube/manifest"
)

const (
	// listLife is the longest that a broken watch can hide someone else's Secret.
	listLife = 10 * time.Second
	// renewalGap is the least time between two lists that Renew brings about.
	renewalGap = 2 * time.Second
	// maxChanged is how many names are kept while nobody asks. One list costs less than reading more would.
	maxChanged = 256
)

// Index is for one home. Its methods are safe for concurrent use.
type Index struct {
	live      client.Reader
	namespace string
	clock     clock.PassiveClock

	// taking is held from checking that a name and an address are free until they are written.
	taking sync.Mutex

	// reading guards the next five, and is held during requests.
	reading         sync.Mutex
	listed, renewed time.Time
	lists           int
	bySecret        map[string]claim
	renewals        map[types.NamespacedName]renewal

	// noting guards the next two. It is never held for long, since a watch takes it.
	noting  sync.Mutex
	changed sets.Set[string]
	// blocked holds, for a Secret, the ManagedClusters that it has stood in the way of.
	blocked map[string]sets.Set[types.NamespacedName]
}

// claim holds no credential.
type claim struct {
	name, server string
	owner        types.NamespacedName
}

// renewal is what a ManagedCluster has asked Renew about, and how many lists there had been by then.
type renewal struct {
	name, server string
	lists        int
}

func claimOf(secret *corev1.Secret) claim {
	owner, _ := manifest.ClusterOwner.Of(secret)
	return claim{string(secret.Data["name"]), connection.Canonical(string(secret.Data["server"])), owner}
}

// New makes no request. Tell Changed of every cluster Secret that the namespace's watch names from now on.
func New(live client.Reader, namespace string, now clock.PassiveClock) *Index {
	return &Index{
		live: live, namespace: namespace, clock: now, renewals: map[types.NamespacedName]renewal{},
		changed: sets.New[string](), blocked: map[string]sets.Set[types.NamespacedName]{},
	}
}

// Take runs checkAndWrite while no other does. That returns the name of the Secret that it wrote, or tried to:
// a request that fails may have taken effect.
func (x *Index) Take(asker types.NamespacedName, checkAndWrite func() (secret string, err error)) error {
	x.taking.Lock()
	defer x.taking.Unlock()
	secret, err := checkAndWrite()
	if secret != "" {
		x.Changed(secret)
		x.endRenewal(asker)
	}
	return err
}

// Changed notes that a cluster Secret has come, changed or gone.
func (x *Index) Changed(secret string) {
	x.noting.Lock()
	defer x.noting.Unlock()
	if x.changed.Len() < maxChanged {
		x.changed.Insert(secret)
	}
}

// Await notes Secrets that may stand in a ManagedCluster's way. Call it before they are read, so that no change
// after that goes untold.
func (x *Index) Await(asker types.NamespacedName, secrets ...string) {
	x.noting.Lock()
	defer x.noting.Unlock()
	for _, name := range secrets {
		x.blocked[name] = sets.New(asker).Union(x.blocked[name])
	}
}

// Unblocked returns, once, those for whom a change to a Secret of any sort may free the way.
func (x *Index) Unblocked(secret string) []types.NamespacedName {
	x.noting.Lock()
	defer x.noting.Unlock()
	defer delete(x.blocked, secret)
	return x.blocked[secret].UnsortedList()
}

// Forget drops what is noted for a ManagedCluster that is gone.
func (x *Index) Forget(asker types.NamespacedName) {
	x.endRenewal(asker)
	x.noting.Lock()
	defer x.noting.Unlock()
	maps.DeleteFunc(x.blocked, func(_ string, askers sets.Set[types.NamespacedName]) bool {
		return askers.Delete(asker).Len() == 0
	})
}

// Renew has questions answered from a list that began after a ManagedCluster first asked this about a cluster, or
// returns how long to wait before asking again. All who wait share the next list.
func (x *Index) Renew(asker types.NamespacedName, of argocd.Cluster) (wait time.Duration) {
	x.reading.Lock()
	defer x.reading.Unlock()
	if asked, known := x.renewals[asker]; !known || asked.name != of.Name || asked.server != of.Server {
		x.renewals[asker] = renewal{of.Name, of.Server, x.lists}
	}
	if x.renewals[asker].lists < x.lists || x.listed.IsZero() {
		return 0
	}
	if since := x.clock.Since(x.renewed); since < renewalGap {
		return renewalGap - since
	}
	x.listed, x.renewed = time.Time{}, x.clock.Now()
	return 0
}

func (x *Index) endRenewal(asker types.NamespacedName) {
	x.reading.Lock()
	defer x.reading.Unlock()
	delete(x.renewals, asker)
}

// Rivals returns the cluster Secrets that may have a cluster's name or its address, in the order of their names.
func (x *Index) Rivals(ctx context.Context, asker types.NamespacedName, of argocd.Cluster) ([]corev1.Secret, error) {
	server := connection.Canonical(of.Server)
	names, err := x.find(ctx, func(c claim) bool { return c.name == of.Name || c.server == server })
	if err != nil {
		return nil, err
	}
	x.Await(asker, names...)
	return x.read(ctx, names)
}

// Owned names the cluster Secrets that are labelled for a ManagedCluster.
func (x *Index) Owned(ctx context.Context, owner types.NamespacedName) ([]string, error) {
	return x.find(ctx, func(c claim) bool { return c.owner == owner })
}

func (x *Index) find(ctx context.Context, matches func(claim) bool) (names []string, err error) {
	x.reading.Lock()
	defer x.reading.Unlock()
	if err := x.catchUp(ctx); err != nil {
		x.listed = time.Time{} // What had changed is forgotten.
		return nil, err
	}
	for name, claim := range x.bySecret {
		if matches(claim) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, nil
}

func (x *Index) catchUp(ctx context.Context) (err error) {
	x.noting.Lock()
	changed := slices.Collect(maps.Keys(x.changed))
	clear(x.changed)
	x.noting.Unlock()

	var found corev1.SecretList
	if x.clock.Since(x.listed) > listLife || len(changed) == maxChanged {
		clusters := client.MatchingLabels(argocd.ClusterSecretLabels())
		if err := x.live.List(ctx, &found, client.InNamespace(x.namespace), clusters); err != nil {
			return fmt.Errorf("listing cluster Secrets: %w", err)
		}
		x.listed, x.lists, x.bySecret = x.clock.Now(), x.lists+1, map[string]claim{}
	} else if found.Items, err = x.read(ctx, changed); err != nil {
		return err
	}
	for _, name := range changed {
		delete(x.bySecret, name)
	}
	for i := range found.Items {
		x.bySecret[found.Items[i].Name] = claimOf(&found.Items[i])
	}
	return nil
}

// read leaves out those that are gone, or that Argo CD does not see.
func (x *Index) read(ctx context.Context, names []string) ([]corev1.Secret, error) {
	secrets := make([]corev1.Secret, len(names))
	err := apply.Each(names, func(name string) error {
		key := types.NamespacedName{Namespace: x.namespace, Name: name}
		if err := x.live.Get(ctx, key, &secrets[slices.Index(names, name)]); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("reading cluster Secret %s: %w", name, err)
		}
		return nil
	})
	return slices.DeleteFunc(secrets, func(secret corev1.Secret) bool { return !argocd.IsClusterSecret(&secret) }), err
}
