package home

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/index"
	"github.com/argofleet/argofleet/internal/manifest"
	"github.com/argofleet/argofleet/internal/status"
	"github.com/argofleet/argofleet/internal/tenancy"
)

// fillTimeout is far more than a cache takes to fill, unless something is wrong.
const fillTimeout = 2 * time.Minute

// Target is an installed Argo CD that a resource may work through.
type Target struct {
	*Home
	Scope v1alpha1.Scope
}

// Resolve follows an instanceRef. It goes by what is in the home, not by the
// instance's status: a bad edit to the instance must not stop its clusters and apps.
func (r *Registry) Resolve(ctx context.Context, referrer index.Referrer) (Target, error) {
	key := referrer.Instance()
	var instance v1alpha1.ArgoCDInstance
	if err := r.cluster.GetCache().Get(ctx, key, &instance); apierrors.IsNotFound(err) {
		return Target{}, status.Waiting(v1alpha1.ReasonInstanceMissing, "ArgoCDInstance %s does not exist; waiting for it to be created", key)
	} else if err != nil {
		return Target{}, fmt.Errorf("reading ArgoCDInstance %s: %w", key, err)
	}
	if err := tenancy.CheckReference(referrer, &instance); err != nil {
		return Target{}, status.Stalled(v1alpha1.ReasonNotPermitted, "%v", err)
	}

	home := r.Get(key)
	if home == nil || (!home.Serving() && !home.crdsMissing.Load()) {
		return Target{}, r.connecting(key)
	}
	settings, err := home.settings(ctx)
	if err != nil {
		return Target{}, err
	}
	if !manifest.InstanceOwner.Owns(key, settings) || !home.Serving() {
		return Target{}, status.Waiting(v1alpha1.ReasonInstancePending, "waiting for ArgoCDInstance %s to be installed; its own status says more", key)
	}
	return Target{Home: home, Scope: v1alpha1.Scope(settings.Annotations[v1alpha1.AnnotationScope])}, nil
}

// connecting lets status stand while a home's cache fills, but not for ever.
func (r *Registry) connecting(instance types.NamespacedName) *status.Outcome {
	r.mutex.RLock()
	added, known := r.added[instance]
	r.mutex.RUnlock()
	if known && time.Since(added) > fillTimeout {
		return status.Waiting(v1alpha1.ReasonInstancePending, "cannot read the namespace of ArgoCDInstance %s; the operator's log says why", instance)
	}
	return status.Undecided("connecting to ArgoCDInstance %s", instance).RecheckAfter(fillTimeout / 4)
}

// Remains returns a home with no cache, for cleaning up a namespace whose instance is gone.
func (r *Registry) Remains(namespace string) *Home {
	return &Home{Namespace: namespace, Live: r.live}
}

// ResolveForDeletion returns a nil home when the instance is missing. It does not ask whether the
// reference is allowed: a former tenant still has to clean up, and removes only what is labelled as its own.
func (r *Registry) ResolveForDeletion(ctx context.Context, referrer index.Referrer) (*Home, error) {
	key := referrer.Instance()
	if err := r.live.Get(ctx, key, &v1alpha1.ArgoCDInstance{}); apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("reading ArgoCDInstance %s: %w", key, err)
	}
	if home := r.Get(key); home != nil {
		return home, nil
	}
	return nil, r.connecting(key)
}
