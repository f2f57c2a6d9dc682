package preview

import (
	"context"
	"fmt"
	"math"
	"slices"

	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/apply"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/manifest"
	"github.com/argofleet/argofleet/internal/plugin/input"
	"github.com/argofleet/argofleet/internal/rollout"
)

type applications map[string]*argocd.Application

func byName(list []*argocd.Application) applications {
	named := applications{}
	for _, application := range list {
		named[application.Name] = application
	}
	return named
}

// reconcile sets a plan for empty clusters against the Applications that exist.
func (p *preview) reconcile(ctx context.Context, document *input.Document, home *argoCD, state rollout.State, wanted *rollout.Plan) error {
	var list argocd.ApplicationList
	if err := home.List(ctx, &list, client.InNamespace(home.Namespace)); err != nil && !apply.Absent(err) {
		return fmt.Errorf("listing Applications: %w", err)
	}
	key, live := manifest.Key(state.Workload), applications{}
	for i, application := range list.Items {
		if live[application.Name] = &list.Items[i]; manifest.WorkloadOwner.Owns(key, &application) {
			state.Applications = append(state.Applications, application)
		}
	}
	state.Find = func(name string) *argocd.Application { return live[name] }
	// Only this plan knows of names that are taken, releases that would be renamed, and removals that need approval.
	if plan, err := rollout.Next(state); err == nil {
		p.report(document, state.Workload, plan.Blocked)
	}
	if before := p.before.Workloads[key]; before != nil && pins(before) && pins(state.Workload) {
		if plan, err := rollout.Next(p.stateOf(before, home)); err == nil {
			keepPins(wanted.Create, byName(plan.Create), live)
		}
	}
	kept := byName(wanted.Create)
	state.Applications = slices.DeleteFunc(state.Applications, func(application argocd.Application) bool { return kept[application.Name] != nil })
	p.removeLeftovers(home, state)
	return nil
}

func pins(workload *v1alpha1.WorkloadApp) bool {
	return ptr.Deref(workload.Spec.Rollout.PinRevisions, len(workload.Spec.Rollout.Stages) > 0)
}

// keepPins leaves a live Application's revision where the files do not change the ref that it was pinned for.
func keepPins(wanted []*argocd.Application, before, live applications) {
	for _, application := range wanted {
		if before[application.Name] == nil || live[application.Name] == nil {
			continue
		}
		spec, refs, pinned := &application.Spec, before[application.Name].Spec.AllSources(), live[application.Name].Spec.AllSources()
		sources := slices.Clone(spec.AllSources())
		for i := range min(len(sources), len(refs), len(pinned)) {
			source, ref := &sources[i], &refs[i]
			if argocd.Moves(source) && source.RepoURL == ref.RepoURL && source.Chart == ref.Chart && source.TargetRevision == ref.TargetRevision {
				source.TargetRevision = pinned[i].TargetRevision
			}
		}
		if len(spec.Sources) > 0 {
			spec.Sources = sources
		} else {
			spec.Source = sources[0]
		}
	}
}

// removeLeftovers plans again and again, since each plan removes only what nothing else depends on.
func (p *preview) removeLeftovers(home *argoCD, state rollout.State) {
	state.Workload = state.Workload.DeepCopy()
	// With no ledger, every gate would hold a removal back.
	spec := &state.Workload.Spec
	spec.MaxClusterRemovals, spec.Rollout, spec.DependsOn, state.Find = math.MaxInt32, v1alpha1.Rollout{}, nil, nil
	remove := func(gone *argocd.Application, effect string) {
		p.Removals = append(p.Removals, Removal{Object: manifest.Stub(argocd.ApplicationKind, gone.Namespace, gone.Name), Cluster: home.cluster, Effect: effect})
	}
	for len(state.Applications) > 0 {
		plan, err := rollout.Next(state)
		if err != nil || len(plan.Orphan)+len(plan.Delete) == 0 {
			return
		}
		gone := byName(plan.Orphan)
		for _, application := range plan.Orphan {
			remove(application, "its workloads keep running")
		}
		for _, deletion := range plan.Delete {
			gone[deletion.Live.Name] = deletion.Live
			remove(deletion.Live, "its workloads are deleted too")
		}
		state.Applications = slices.DeleteFunc(slices.Clone(state.Applications), func(left argocd.Application) bool { return gone[left.Name] != nil })
	}
}
