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

// listLife is the longest that a broken watch can hide someone else's Secret.
const listLife = 10 * time.Second

// Index is for one home. Its methods are safe for concurrent use.
type Index struct {
	live      client.Reader
	namespace string
	clock     clock.PassiveClock

	// taking is held from checking that a name and an address are free until they are written.
	taking sync.Mutex

	// reading guards the next two, and is held during requests.
	reading  sync.Mutex
	listed   time.Time
	bySecret map[string]claim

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

func claimOf(secret *corev1.Secret) claim {
	owner, _ := manifest.ClusterOwner.Of(secret)
	return claim{string(secret.Data["name"]), connection.Canonical(string(secret.Data["server"])), owner}
}

// New makes no request. Tell Changed of every cluster Secret that the namespace's watch names from now on.
func New(live client.Reader, namespace string, now clock.PassiveClock) *Index {
	return &Index{
		live: live, namespace: namespace, clock: now,
		changed: sets.New[string](), blocked: map[string]sets.Set[types.NamespacedName]{},
	}
}

// Take runs checkAndWrite while no other does. That returns the name of the Secret that it wrote, or tried to:
// a request that fails may have taken effect.
func (x *Index) Take(checkAndWrite func() (secret string, err error)) error {
	x.taking.Lock()
	defer x.taking.Unlock()
	secret, err := checkAndWrite()
	if secret != "" {
		x.Changed(secret)
	}
	return err
}

// Changed notes that a cluster Secret has come, changed or gone.
func (x *Index) Changed(secret string) {
	x.noting.Lock()
	defer x.noting.Unlock()
	x.changed.Insert(secret)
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

// Expire has the next question answered from a new list.
func (x *Index) Expire() {
	x.reading.Lock()
	defer x.reading.Unlock()
	x.listed = time.Time{}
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
	if x.clock.Since(x.listed) > listLife {
		clusters := client.MatchingLabels(argocd.ClusterSecretLabels())
		if err := x.live.List(ctx, &found, client.InNamespace(x.namespace), clusters); err != nil {
			return fmt.Errorf("listing cluster Secrets: %w", err)
		}
		x.listed, x.bySecret = x.clock.Now(), map[string]claim{}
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
