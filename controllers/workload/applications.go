package workload

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/apply"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/manifest"
	"github.com/argofleet/argofleet/internal/rollout"
	"github.com/argofleet/argofleet/internal/status"
)

// act carries out a plan. One Application's failure holds up no other.
func (p *pass) act(ctx context.Context, plan *rollout.Plan) error {
	if err := p.checkRemovals(ctx, plan.Orphan); err != nil {
		return err
	}
	removed := p.orphanAll(ctx, plan.Orphan)
	if plan.Project != nil {
		if err := p.applyProject(ctx, plan.Project); err != nil {
			return err
		}
	}
	missing, err := p.withoutLeavingClusters(ctx, plan.Create)
	if err != nil {
		return err
	}
	return cmp.Or(
		p.each(ctx, "restoring", plan.Update, p.update),
		p.each(ctx, "creating", missing, p.create),
		p.each(ctx, "refreshing", plan.Refresh, p.refresh),
		removed,
	)
}

func (p *pass) each(ctx context.Context, doing string, applications []*argocd.Application, do func(context.Context, *argocd.Application) error) error {
	return apply.Each(applications, func(application *argocd.Application) error {
		if err := do(ctx, application); err != nil {
			return fmt.Errorf("%s Application %s: %w", doing, application.Name, err)
		}
		return nil
	})
}

func (p *pass) applyProject(ctx context.Context, project *argocd.Project) error {
	err := p.applier.Apply(ctx, project)
	if foreign, ok := errors.AsType[*apply.ForeignError](err); ok {
		return status.Stalled(v1alpha1.ReasonConflict, "%v; remove it", foreign)
	}
	return err
}

// withoutLeavingClusters asks the API server, because a cluster that began to leave
// after the cache saw it may already have found that it has no Applications to wait for.
func (p *pass) withoutLeavingClusters(ctx context.Context, applications []*argocd.Application) ([]*argocd.Application, error) {
	leaving := map[types.NamespacedName]bool{}
	for _, application := range applications {
		key, _ := manifest.ClusterOwner.Of(application)
		if _, asked := leaving[key]; asked {
			continue
		}
		var cluster v1alpha1.ManagedCluster
		err := p.Live.Get(ctx, key, &cluster)
		if client.IgnoreNotFound(err) != nil {
			return nil, fmt.Errorf("reading ManagedCluster %s: %w", key, err)
		}
		leaving[key] = err != nil || cluster.DeletionTimestamp != nil
	}
	return slices.DeleteFunc(slices.Clone(applications), func(application *argocd.Application) bool {
		key, _ := manifest.ClusterOwner.Of(application)
		return leaving[key]
	}), nil
}

func (p *pass) create(ctx context.Context, desired *argocd.Application) error {
	err := p.home.Applications.Create(ctx, desired.DeepCopy())
	if apierrors.IsAlreadyExists(err) {
		return p.relabel(ctx, desired)
	}
	return p.note("created", desired, err)
}

// relabel takes back an Application whose labels were removed or edited, which hides it from the cache.
func (p *pass) relabel(ctx context.Context, desired *argocd.Application) error {
	var live argocd.Application
	if err := p.home.Live.Get(ctx, manifest.Key(desired), &live); err != nil {
		return err
	}
	if p.applier.Owns(&live) {
		return nil // The cache is behind, and its event will follow.
	}
	if !apply.WrittenBy(manifest.WorkloadOwner, &live) {
		return status.Failed(v1alpha1.ReasonConflict, "Application %s already exists, and the operator did not make it; remove it", desired.Name)
	}
	patch := client.MergeFrom(live.DeepCopy())
	live.Labels = manifest.Merge(live.Labels, desired.Labels)
	return p.note("updated", desired, p.home.Applications.Patch(ctx, &live, patch))
}

// update replaces the whole spec. An apply would keep what a hand edit added, such as a Helm parameter.
func (p *pass) update(ctx context.Context, desired *argocd.Application) error {
	type operation struct {
		Op    string `json:"op"`
		Path  string `json:"path"`
		Value any    `json:"value"`
	}
	operations := []operation{{"test", "/metadata/uid", desired.UID}, {"add", "/spec", desired.Spec}}
	for key, value := range desired.Labels {
		operations = append(operations, operation{"add", "/metadata/labels/" + strings.ReplaceAll(key, "/", "~1"), value})
	}
	patch, err := json.Marshal(operations)
	if err != nil {
		return err
	}
	err = p.home.Applications.Patch(ctx, named(desired), client.RawPatch(types.JSONPatchType, patch))
	return client.IgnoreNotFound(p.note("updated", desired, err))
}

func (p *pass) refresh(ctx context.Context, live *argocd.Application) error {
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:"normal"}}}`, argocd.AnnotationRefresh)
	return client.IgnoreNotFound(p.home.Applications.Patch(ctx, named(live), client.RawPatch(types.MergePatchType, patch)))
}

// named returns something for a client to decode its answer into, since a plan's Applications are read-only.
func named(application *argocd.Application) *argocd.Application {
	return &argocd.Application{ObjectMeta: metav1.ObjectMeta{Namespace: application.Namespace, Name: application.Name}}
}

// note records a write if it succeeded, and passes its error on.
func (p *pass) note(verb string, application metav1.Object, err error) error {
	if err == nil {
		p.journal.Changed(verb, "Application "+application.GetName())
	}
	return err
}
