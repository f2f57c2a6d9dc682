// Package home is the one way to the place where an instance's Argo CD runs:
// a live client, and a cache of that namespace that ends with the instance.
//
// The Registry opens a Home for each instance. ManagedClusters and WorkloadApps get theirs from Resolve,
// and every controller hears of changes in one through Source.
//
// It may import api, kube, tenancy, the rest of argocd, and cluster's connection and remote.
package home

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/argoproj/argo-cd/v2/common"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd/claims"
	"github.com/argofleet/argofleet/internal/kube/apply"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/internal/kube/status"
)

// Home is the cluster and namespace where one instance's Argo CD runs.
type Home struct {
	Instance  types.NamespacedName
	Namespace string
	// Remote is true when the instance reaches it through spec.home.
	Remote bool

	// Live reads from and writes to the API server.
	Live client.Client
	// Cache serves the metadata of the kinds in Kinds. A read of any other fails.
	Cache client.Reader
	// Applications reads Applications from a cache that has seen every
	// write made through it. It may be used once Serving is true. A patch returns only a version.
	Applications client.Client
	// Discovery asks the cluster what it serves.
	Discovery discovery.DiscoveryInterface

	// Claims knows which names and addresses the cluster Secrets here have. The ManagedClusters' controller keeps it.
	Claims *claims.Index

	access
	// allowLoopback is the operator's --allow-loopback.
	allowLoopback bool

	instanceUID types.UID
	cache       cache.Cache
	// store is that of its informer of Applications. It is set before serving is.
	store toolscache.Indexer
	// synced is true once the built-in kinds are cached, and serving once Argo CD's are.
	// crdsMissing is true once those have been looked for in vain.
	synced      atomic.Bool
	serving     atomic.Bool
	crdsMissing atomic.Bool
	crdChanged  chan struct{}
	// addOns holds the kinds that Watch has added.
	addOns sync.Map
	// schema is what ApplicationSchema last read.
	schema atomic.Pointer[versionedSchema]
	// followUps is used only by the goroutine that waits for the CRDs.
	followUps int
}

// Serving reports whether Argo CD's own kinds exist and are cached.
func (h *Home) Serving() bool {
	return h.serving.Load()
}

// Holder returns the instance that Argo CD's settings here are labelled for, if any.
func (h *Home) Holder(ctx context.Context) (types.NamespacedName, error) {
	settings, err := h.settings(ctx)
	holder, _ := manifest.InstanceOwner.Of(settings)
	return holder, err
}

// ID identifies the registration of the operator's account in a remote home. It is empty for any other.
func (h *Home) ID() string { return h.id }

// IsIn is false of a remote home that is still open on the cluster that another has just replaced.
func (h *Home) IsIn(cluster *v1alpha1.ClusterIdentity) bool {
	return cluster == nil || cluster.UID == h.clusterUID
}

// HasNamesake reports whether Argo CD here was installed by another cluster's instance,
// whose labels are the same as this one's.
func (h *Home) HasNamesake(ctx context.Context) (bool, error) {
	settings, err := h.settings(ctx)
	return manifest.InstanceOwner.Owns(h.Instance, settings) && !h.installed(settings), err
}

// installed also compares the home's ID, since instances in two clusters can have the same name and labels.
func (h *Home) installed(settings metav1.Object) bool {
	return manifest.InstanceOwner.Owns(h.Instance, settings) &&
		settings.GetAnnotations()[v1alpha1.AnnotationHomeID] == h.id
}

// Version returns the release of Argo CD that is installed, or "".
func (h *Home) Version(ctx context.Context) (string, error) {
	settings, err := h.settings(ctx)
	return settings.Annotations[v1alpha1.AnnotationArgoCDVersion], err
}

// Installed reports whether Argo CD here is this instance's.
func (h *Home) Installed(ctx context.Context) (bool, error) {
	settings, err := h.settings(ctx)
	return h.installed(settings), err
}

// settings returns the metadata of argocd-cm, which records what is installed. It has no labels if nothing is.
func (h *Home) settings(ctx context.Context) (*metav1.PartialObjectMetadata, error) {
	settings := manifest.Stub(manifest.ConfigMap, h.Namespace, common.ArgoCDConfigMapName)
	if err := h.Cache.Get(ctx, manifest.Key(settings), settings); client.IgnoreNotFound(err) != nil {
		return settings, fmt.Errorf("reading %s: %w", common.ArgoCDConfigMapName, err)
	}
	return settings, nil
}

// Applier returns a writer of one resource's objects in this home.
func (h *Home) Applier(kind manifest.OwnerKind, owner client.Object, journal *status.Journal) *apply.Applier {
	return &apply.Applier{
		Live: h.Live, Cache: h.Cache, Kind: kind, Owner: manifest.Key(owner), Changed: journal.Changed,
	}
}
