package preview

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/cli/input"
	"github.com/argofleet/argofleet/internal/delivery"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/kube/apply"
	"github.com/argofleet/argofleet/internal/kube/manifest"
)

// applications holds them by name.
type applications map[string]*argocd.Application

// observe adds the Applications that exist to a state, if there is a cluster to ask, and returns all in the home.
func (p *preview) observe(ctx context.Context, home *argoCD, state *delivery.State) (applications, error) {
	if home.cluster == nil {
		return nil, nil
	}
	var list argocd.ApplicationList
	if err := home.List(ctx, &list, client.InNamespace(home.Namespace)); err != nil && !apply.Absent(err) {
		return nil, fmt.Errorf("listing Applications: %w", err)
	}
	key, live := manifest.Key(state.Workload), applications{}
	for i, application := range list.Items {
		live[application.Name] = &list.Items[i]
		if manifest.WorkloadOwner.Owns(key, &application) {
			state.Applications = append(state.Applications, &application)
		}
	}
	state.Find = func(name string) *argocd.Application { return released(live[name]) }
	return live, nil
}

// released returns an Application as it will be once its ApplicationSet has let go of it. It may be nil.
func released(live *argocd.Application) *argocd.Application {
	if live == nil || live.GeneratedBy() == "" {
		return live
	}
	orphan := *live
	controls := func(owner metav1.OwnerReference) bool { return ptr.Deref(owner.Controller, false) }
	orphan.OwnerReferences = slices.DeleteFunc(slices.Clone(live.OwnerReferences), controls)
	return &orphan
}

// warnOfSets names the ApplicationSets that the preview has taken to be gone.
func (p *preview) warnOfSets(document *input.Document, wanted []*argocd.Application, live applications) {
	owners := sets.New[string]()
	for _, application := range wanted {
		if running := live[application.Name]; running != nil {
			owners.Insert(running.GeneratedBy())
		}
	}
	for _, set := range sets.List(owners.Delete("")) {
		p.Findings.Add(document.Warn("spec.adopt", "ApplicationSet "+set+" must release its Applications first, "+
			"as import applicationset --apply has it do; this shows what would differ after that"))
	}
}

// keepRevisions gives the wanted Applications the rollout label and the resolved revisions of the live ones. Otherwise
// every diff would show them going back from a commit to a branch.
func (p *preview) keepRevisions(
	wanted []*argocd.Application, workload *v1alpha1.WorkloadApp, home *argoCD, live applications,
	schema func() (*argocd.Schema, error),
) {
	before := applications{}
	// A live Application has a commit in place of its ref, so the ref is taken from the spec that is live.
	last := p.before.Workloads[manifest.Key(workload)]
	if last != nil && last.PinsRevisions() && workload.PinsRevisions() {
		state := p.stateOf(last, home)
		state.Schema = schema
		if plan, err := delivery.Preview(state); err == nil {
			for _, application := range plan.Create {
				before[application.Name] = application
			}
		}
	}
	for _, application := range wanted {
		running := live[application.Name]
		if running == nil {
			continue
		}
		if number := running.Labels[v1alpha1.LabelRollout]; number != "" {
			application.Labels[v1alpha1.LabelRollout] = number
		}
		if last := before[application.Name]; last != nil {
			application.Spec = render.At(application.Spec, keptRevisions(application, last, running))
		}
	}
}

// keptRevisions returns the running revision of each source whose ref the files do not change, and "" for the others.
func keptRevisions(wanted, before, running *argocd.Application) []string {
	sources, refs, resolved := wanted.Spec.AllSources(), before.Spec.AllSources(), running.Spec.AllSources()
	revisions := make([]string, min(len(sources), len(refs), len(resolved)))
	for i := range revisions {
		source, ref := &sources[i], &refs[i]
		sameRepository := source.RepoURL == ref.RepoURL && source.Chart == ref.Chart &&
			source.TagPrefix == ref.TagPrefix
		if argocd.Moves(source) && sameRepository && source.TargetRevision == ref.TargetRevision {
			revisions[i] = resolved[i].TargetRevision
		}
	}
	return revisions
}

// noteRemovals says of each Application that goes whether its workloads go too, which no diff of objects shows.
func (p *preview) noteRemovals(home *argoCD, plan *delivery.Result) {
	remove := func(gone *argocd.Application, effect string) {
		object := manifest.Stub(argocd.ApplicationKind, gone.Namespace, gone.Name)
		p.Removals = append(p.Removals, Removal{Object: object, Cluster: home.cluster, Effect: effect})
	}
	for _, application := range plan.Orphan {
		remove(application, "its workloads keep running")
	}
	for _, deletion := range plan.Delete {
		remove(deletion.Live, "its workloads are deleted too")
	}
}
