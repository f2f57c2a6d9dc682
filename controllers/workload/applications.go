package workload

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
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
	if plan.DropProject {
		removed = cmp.Or(removed, p.dropProject(ctx))
	}
	return cmp.Or(
		p.each(ctx, "restoring", plan.Update, p.update),
		p.createAll(ctx, plan.Create),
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

func (p *pass) dropProject(ctx context.Context) error {
	owned, err := p.applier.Owned(ctx, p.home.Cache, p.home.Namespace, argocd.ProjectKind)
	if err != nil {
		return err
	}
	return p.applier.Prune(ctx, owned, nil)
}

// createAll asks the API server about the clusters, before and after. One that began to leave
// in between may have found no Applications to wait for, and would leave the new ones stranded.
func (p *pass) createAll(ctx context.Context, applications []*argocd.Application) error {
	wanted, _, err := p.splitByCluster(ctx, applications)
	if err != nil {
		return err
	}
	created := p.each(ctx, "creating", wanted, p.create)
	_, late, err := p.splitByCluster(ctx, wanted)
	if err == nil {
		err = p.checkRemovals(ctx, late)
	}
	if err == nil {
		err = p.orphanAll(ctx, late)
	}
	return cmp.Or(created, err)
}

// splitByCluster tells the Applications whose clusters stay from those whose clusters are leaving or gone.
func (p *pass) splitByCluster(ctx context.Context, applications []*argocd.Application) (staying, leaving []*argocd.Application, err error) {
	left := map[types.NamespacedName]bool{}
	for _, application := range applications {
		key, _ := manifest.ClusterOwner.Of(application)
		if _, asked := left[key]; !asked {
			var cluster v1alpha1.ManagedCluster
			if err := p.Live.Get(ctx, key, &cluster); client.IgnoreNotFound(err) != nil {
				return nil, nil, fmt.Errorf("reading ManagedCluster %s: %w", key, err)
			}
			left[key] = cluster.Name == "" || isLeaving(&cluster)
		}
		if left[key] {
			leaving = append(leaving, application)
		} else {
			staying = append(staying, application)
		}
	}
	return staying, leaving, nil
}

func (p *pass) create(ctx context.Context, desired *argocd.Application) error {
	created := desired.DeepCopy()
	err := p.home.Applications.Create(ctx, created)
	if apierrors.IsAlreadyExists(err) {
		return p.relabel(ctx, desired)
	}
	desired.UID = created.UID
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
