package workload

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery/plan"
)

// update takes one request, unless the Application is new to the operator, or lacks the maps
// that a JSON patch would add to.
func (p *pass) update(ctx context.Context, change plan.Update) error {
	live := change.Live
	p.dateChange(change.Annotations)
	if change.Spec != nil && !change.DropCascade && len(live.Labels) > 0 && len(live.Annotations) > 0 {
		return p.note("updated", live, p.replaceSpec(ctx, change))
	}
	// The UID is a precondition: an Application that has been replaced meanwhile is left alone.
	changes := change.Metadata()
	metadata := fields{"uid": live.UID, "labels": changes.Labels, "annotations": changes.Annotations}
	if change.DropCascade || change.Exact {
		metadata["resourceVersion"] = live.ResourceVersion
		metadata["finalizers"] = slices.DeleteFunc(slices.Clone(live.Finalizers), argocd.IsCascade)
	}
	err := p.patch(ctx, live, fields{"metadata": metadata})
	switch {
	case err == nil && change.Spec != nil:
		return p.note("updated", live, p.replaceSpec(ctx, plan.Update{Live: live, Spec: change.Spec}))
	case len(change.Labels) > 0 || !change.Given.Empty() || change.DropCascade:
		return p.note("updated", live, err)
	default:
		// Annotations alone are the operator's own bookkeeping.
		return p.note("", live, err)
	}
}

// replaceSpec replaces the whole spec. A merge or an apply would keep what a hand edit added, such as a Helm parameter.
func (p *pass) replaceSpec(ctx context.Context, change plan.Update) error {
	// The API server takes a patched UID or version as a precondition.
	operations := jsonPatch{{"add", "/metadata/uid", change.Live.UID}, {"add", "/spec", change.Spec}}
	if change.Exact {
		operations = append(operations, operation{"add", "/metadata/resourceVersion", change.Live.ResourceVersion})
	}
	changes := change.Metadata()
	metadata := map[string]map[string]*string{"labels": changes.Labels, "annotations": changes.Annotations}
	for field, values := range metadata {
		for _, key := range slices.Sorted(maps.Keys(values)) {
			path := "/metadata/" + field + "/" + strings.ReplaceAll(key, "/", "~1")
			// Adding first lets a removal succeed whether or not the key is still there.
			operations = append(operations, operation{"add", path, ptr.Deref(values[key], "")})
			if values[key] == nil {
				operations = append(operations, operation{Op: "remove", Path: path})
			}
		}
	}
	return p.patch(ctx, change.Live, operations)
}

// hold removes the whole of automated. Before 3.1, Argo CD's CRD drops its field enabled.
func (p *pass) hold(ctx context.Context, change plan.Update) error {
	return p.note("turned off auto-sync of", change.Live, p.patch(ctx, change.Live, fields{
		"metadata": fields{"annotations": change.Metadata().Annotations},
		"spec":     fields{"syncPolicy": fields{"automated": nil}},
	}))
}

// refresh asks Argo CD to look at the source now, and not at its next poll.
func (p *pass) refresh(ctx context.Context, live *argocd.Application) error {
	patch := fields{"metadata": fields{"annotations": fields{argocd.AnnotationRefresh: argocd.RefreshNormal}}}
	return p.note("", live, p.patch(ctx, live, patch))
}

// terminate ends a running sync, as Argo CD's own API does. The version makes sure that it is the one that was seen.
func (p *pass) terminate(ctx context.Context, live *argocd.Application) error {
	return p.note("ended the sync of", live, p.patch(ctx, live, fields{
		"metadata": fields{"resourceVersion": live.ResourceVersion},
		"status":   fields{"operationState": fields{"phase": argocd.PhaseTerminating}},
	}))
}

// sync clears the last operation's state, as Argo CD's own API does. The next one's would be merged into it.
func (p *pass) sync(ctx context.Context, sync plan.Sync) error {
	return p.note("retried the sync of", sync.Live, p.patch(ctx, sync.Live, fields{
		"metadata":  fields{"resourceVersion": sync.Live.ResourceVersion},
		"operation": sync.Operation.Of(&sync.Live.Spec),
		"status":    fields{"operationState": nil},
	}))
}

// patch decodes the answer into an object of its own, since a plan's Applications are read-only.
func (p *pass) patch(ctx context.Context, live *argocd.Application, patch client.Patch) error {
	answer := &argocd.Application{ObjectMeta: metav1.ObjectMeta{Namespace: live.Namespace, Name: live.Name}}
	return client.IgnoreNotFound(p.home.Applications.Patch(ctx, answer, patch))
}

// note records a write if it succeeded, and passes its error on. The operator's own
// bookkeeping has no verb, and makes no event.
func (p *pass) note(verb string, application metav1.Object, err error) error {
	if err != nil {
		return fmt.Errorf("writing Application %s: %w", application.GetName(), err)
	}
	if verb != "" {
		p.journal.Changed(verb, "Application "+application.GetName())
	}
	return nil
}
