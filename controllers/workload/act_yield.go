package workload

import (
	"context"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery/plan"
	"github.com/argofleet/argofleet/internal/kube/manifest"
)

// A plan for a large fleet takes a minute to write. This file lets it give way to what is more urgent.
// What it leaves out is as after a crash: the next pass plans it again, if it is still wanted.

const (
	// leastWrites is how many a pass makes before it gives way, so that each gets somewhere.
	leastWrites = 16
	// leastWriting is how long it goes on when there is news, such as a stage's start or a failure. There may be
	// more all the time, and planning again takes a part of a second.
	leastWriting = 3 * time.Second
)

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

// newsIsDue is true when the pass has something to tell, or the next has something to take in.
func (p *pass) newsIsDue() bool {
	return p.Clock.Since(p.plannedAt) > leastWriting && (p.timing.news || p.pacer.due(p.key))
}

// dateChange has a change timed from its write, which may come a minute after its plan.
func (p *pass) dateChange(annotations map[string]string) {
	if annotations[v1alpha1.AnnotationChangedAt] != "" {
		annotations[v1alpha1.AnnotationChangedAt] = p.Clock.Now().UTC().Format(time.RFC3339)
	}
}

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
