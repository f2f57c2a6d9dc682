package workload

import (
	"context"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/argocd/home"
	"github.com/argofleet/argofleet/internal/delivery"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/kube/manifest"
)

const (
	// batchTime is how long a change from which nothing follows may wait for its pass, and a count for its report.
	batchTime = time.Second
	// A plan takes longer the more Applications are on their way. So that a rollout's planning does not grow with
	// the square of those, a rest follows that is restFactor times as long, up to maxRest.
	restFactor = 10
	maxRest    = 5 * time.Second
)

// pacer gathers the routine changes of a large rollout into few passes. Any other starts one at once.
type pacer struct {
	mutex   sync.Mutex
	queue   workqueue.TypedDelayingInterface[reconcile.Request]
	batches map[types.NamespacedName]*batch
}

// batch is what a WorkloadApp's last plan allows, and what has happened since its last pass began.
type batch struct {
	delivery.Batch
	// While the pass is planning, changed notes any routine change, and ready the cluster of each Application that is.
	planning, changed bool
	ready             []types.NamespacedName
	// due is true once something has happened that may call for a write.
	due bool
	// held is true once a cluster or one of its Applications has been put on hold.
	held bool
	// began is when the pass did, and rest the least time from its plan to one that nothing calls for.
	began time.Time
	rest  time.Duration
}

func (b *batch) wait() time.Duration { return max(batchTime, b.rest) }

func (b *batch) open() bool { return b.Size > 0 && !b.due }

// count takes in an Application that has become ready.
func (b *batch) count(cluster types.NamespacedName) {
	if b.planning {
		b.ready = append(b.ready, cluster)
		return
	}
	b.Size--
	b.due = b.due || b.Size <= 0 || !b.Clusters.Has(cluster)
}

// Start makes the pacer a controller's source of events.
func (p *pacer) Start(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.queue, p.batches = queue, map[types.NamespacedName]*batch{}
	return nil
}

// String names the source in the controller's log.
func (*pacer) String() string { return "batches of Applications' changes" }

// begin comes before a pass observes. Whatever happens from here on, its plan may not know of.
func (p *pacer) begin(key types.NamespacedName) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.batches[key] == nil {
		p.batches[key] = &batch{}
	}
	b := p.batches[key]
	b.planning, b.changed, b.due, b.held, b.began = true, false, false, false, time.Now()
}

// planned judges by a new plan what has happened while that was made. Only its first call after begin counts.
// It returns the rest that is due.
func (p *pacer) planned(key types.NamespacedName, allowed delivery.Batch) time.Duration {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	b := p.batches[key]
	if b == nil || !b.planning {
		return 0
	}
	b.Batch, b.planning, b.rest = allowed, false, 0
	if allowed.Size > 0 {
		b.rest = min(restFactor*time.Since(b.began), maxRest)
	}
	for _, cluster := range b.ready {
		b.count(cluster)
	}
	b.ready = nil
	if request := (reconcile.Request{NamespacedName: key}); b.changed && b.open() {
		p.queue.AddAfter(request, b.wait())
	} else if b.changed {
		p.queue.Add(request)
	}
	return b.rest
}

// due reports whether the next pass may have something to write.
func (p *pacer) due(key types.NamespacedName) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.batches[key] != nil && p.batches[key].due
}

// noteHold tells the passes that are under way of a hold that their plans may lack.
func (p *pacer) noteHold(requests []reconcile.Request) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, request := range requests {
		if b := p.batches[request.NamespacedName]; b != nil {
			b.held = true
		}
	}
}

func (p *pacer) held(key types.NamespacedName) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.batches[key] != nil && p.batches[key].held
}

func (p *pacer) forget(key types.NamespacedName) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	delete(p.batches, key)
}

// filter takes the requests that a change in a home leads to, and puts off that of an Application's owner if it can.
func (p *pacer) filter(event home.Event, requests []reconcile.Request) []reconcile.Request {
	after, _ := event.After.(*argocd.Application)
	before, _ := event.Before.(*argocd.Application)
	owners := slices.Compact(event.Owners(manifest.WorkloadOwner))
	if event.Kind != argocd.ApplicationKind || len(requests) == 0 || len(owners) != 1 {
		return requests
	}
	if before != nil && after != nil && !v1alpha1.IsHeld(before) && v1alpha1.IsHeld(after) {
		p.noteHold(owners)
	}
	routine, ready := delivery.Routine(before, after)
	return p.putOff(owners[0], requests, func(b *batch) {
		if b.due = b.due || !routine; ready {
			b.count(render.ClusterKey(after))
		}
	})
}

// putOff lets note update a WorkloadApp's batch, and then moves its request to later if that is still open.
func (p *pacer) putOff(owner reconcile.Request, requests []reconcile.Request, note func(*batch)) []reconcile.Request {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	b := p.batches[owner.NamespacedName]
	if b == nil {
		return requests
	}
	switch note(b); {
	case b.planning && !b.due:
		b.changed = true
	case b.open():
		p.queue.AddAfter(owner, b.wait())
	default:
		return requests
	}
	return slices.DeleteFunc(requests, func(request reconcile.Request) bool { return request == owner })
}
