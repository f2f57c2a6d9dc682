package workload

import (
	"context"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery/plan"
	"github.com/argofleet/argofleet/internal/kube/manifest"
)

// A plan for a large fleet takes a minute to write. This file lets it give way to what is more urgent.
// What it leaves out is as after a crash: the next pass plans it again, if it is still wanted.

// leastWrites is how many a pass makes before it gives way, so that each gets somewhere.
const leastWrites = 16

// yielding skips a write once a person has decided, held or edited something since the pass began.
// An Undo must not wait for the very writes that it is meant to stop. Nor must the news that a stage has begun.
func yielding[T any](p *pass, write func(context.Context, T) error) func(context.Context, T) error {
	return func(ctx context.Context, item T) error {
		switch {
		case p.written.Add(1) <= leastWrites:
			return write(ctx, item)
		case p.gaveWay.Load() || p.overruled(ctx):
			p.gaveWay.Store(true)
		// An edit may suspend it, or be refused, and then no later pass would report what this one has begun.
		case p.newsIsDue() || p.cached(ctx).Generation > p.workload.Generation:
			p.stoppedForNews.Store(true)
		default:
			return write(ctx, item)
		}
		return nil
	}
}

func (p *pass) newsIsDue() bool { return !p.timing.by.IsZero() && p.Clock.Now().After(p.timing.by) }

// cached returns the WorkloadApp as the cache has it now, or else as the pass does.
func (p *pass) cached(ctx context.Context) *v1alpha1.WorkloadApp {
	now := &v1alpha1.WorkloadApp{}
	if p.Cache.Get(ctx, p.key, now, client.UnsafeDisableDeepCopy) != nil {
		return p.workload
	}
	return now
}

// overruled is true after a decision or a hold. It reads only the cache, and takes an error for a no.
func (p *pass) overruled(ctx context.Context) bool {
	decisions, _ := p.listDecisions(ctx, p.key)
	isNew := func(decision v1alpha1.RolloutDecision) bool { return !p.decisions.Has(decision.UID) }
	hold := p.cached(ctx).Annotations[v1alpha1.AnnotationHold]
	return slices.ContainsFunc(decisions, isNew) || p.pacer.held(p.key) ||
		(hold != "" && hold != p.workload.Annotations[v1alpha1.AnnotationHold])
}

// joinRefreshes makes a refresh part of its Application's update, and returns those that have none.
// Once the update has noted why it was due, no later pass would plan it again.
func joinRefreshes(updates []plan.Update, refreshes []*argocd.Application) (others []*argocd.Application) {
	byName := map[string]*plan.Update{}
	for i := range updates {
		byName[updates[i].Live.Name] = &updates[i]
	}
	refresh := map[string]string{argocd.AnnotationRefresh: argocd.RefreshNormal}
	for _, live := range refreshes {
		if update := byName[live.Name]; update != nil {
			update.Annotations = manifest.Merge(refresh, update.Annotations)
		} else {
			others = append(others, live)
		}
	}
	return others
}

// tidy removes the notes of an Application that has become ready. Nothing waits for that, so
// it also gives way to the next pass once that may have a stage to start.
func (p *pass) tidy(ctx context.Context, change plan.Update) error {
	if p.written.Load() > leastWrites && p.pacer.due(p.key) {
		p.gaveWay.Store(true)
		return nil
	}
	return p.update(ctx, change)
}

// onlyTidies is true of an update that does nothing but remove the operator's own annotations.
func onlyTidies(change *plan.Update) bool {
	for _, value := range change.Annotations {
		if value != "" {
			return false
		}
	}
	return change.Spec == nil && len(change.Labels) == 0 && change.Given.Empty() && !change.DropCascade
}
