package remote

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/argofleet/argofleet/internal/cluster/connection"
	"github.com/argofleet/argofleet/internal/kube/pool"
)

// How often a connection is probed: while it works, and while it does not.
const (
	healthyInterval = time.Minute
	firstRetry      = time.Second
	lastRetry       = 30 * time.Second
)

// silenceLimit is how long a cluster has to be without an answer to count as Silent.
const silenceLimit = time.Minute

// Prober probes connections in the background, so that no worker ever waits for
// a dead cluster. As a controller's source, it wakes a resource whose result changes.
type Prober struct {
	Guard Guard

	// probes has no limit, or a few dead clusters would delay the probes of all others.
	probes pool.Pool[connection.Connection, Probe]
}

// Subject is one of a resource's connections.
type Subject struct {
	Resource types.NamespacedName
	// Role says what the resource has this connection for.
	Role string
}

// Start implements a controller's source.
func (p *Prober) Start(ctx context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
	return p.probes.Start(ctx, queue)
}

// String names the source in the controller's log.
func (*Prober) String() string { return "cluster probes" }

// Last returns at once with the last result for this connection, and keeps probing it until Forget.
// A result belongs to one connection: with another address or credential, the health is Unknown again.
func (p *Prober) Last(subject Subject, to connection.Connection) Probe {
	return p.probes.Ask(subject.Resource, probing(subject.Role, to, p.Guard.Probe))
}

// Begin is Last for a connection that the caller has just probed, which is not tried again until that is due.
func (p *Prober) Begin(subject Subject, to connection.Connection, found Probe) {
	p.probes.Ask(subject.Resource, probing(subject.Role, to, startingWith(found, p.Guard.Probe)))
}

// attempt probes a connection once.
type attempt = func(context.Context, connection.Connection) Probe

// startingWith answers its first call with what is known.
func startingWith(found Probe, try attempt) attempt {
	known := true
	return func(ctx context.Context, to connection.Connection) Probe {
		if known {
			known = false
			return found
		}
		return try(ctx, to)
	}
}

// Silent reports whether a subject is probed, and was last found Silent.
func (p *Prober) Silent(subject Subject) bool {
	return p.probes.Results(subject.Resource)[subject.Role].Silent
}

// Recheck probes a subject again at once, if it was last found to work. One that was not is retried soon anyway.
func (p *Prober) Recheck(subject Subject) {
	if p.probes.Results(subject.Resource)[subject.Role].Health == Administrator {
		p.probes.Expire(subject.Resource, subject.Role)
	}
}

// Forget stops probing a subject, and drops its credential from memory.
func (p *Prober) Forget(subject Subject) {
	p.probes.Cancel(subject.Resource, subject.Role)
}

// probing returns the job that tries a connection for as long as it is wanted, and backs off while that fails.
func probing(role string, to connection.Connection, try attempt) pool.Job[connection.Connection, Probe] {
	quiet, retry := silence{}, firstRetry
	run := func(ctx context.Context, _ int) (Probe, time.Time) {
		began := time.Now()
		probe := try(ctx, to)
		probe.Silent = quiet.note(probe, began)
		delay := healthyInterval
		if probe.Health == Administrator {
			retry = firstRetry
		} else {
			delay, retry = retry, min(2*retry, lastRetry)
		}
		// The jitter spreads out a fleet whose probes all began when the operator started.
		return probe, time.Now().Add(wait.Jitter(delay, 0.1))
	}
	return pool.Job[connection.Connection, Probe]{Key: role, Input: to, Run: run, Repeat: true}
}

// silence is when the first of the tries began that have had no answer since. It is in memory
// on purpose: while the operator is down nobody listens, so a restart starts the minute again.
type silence struct{ since time.Time }

// note takes in one try, and reports whether the silence has now lasted.
func (s *silence) note(probe Probe, began time.Time) bool {
	if probe.Answers() {
		s.since = time.Time{}
	} else if s.since.IsZero() {
		s.since = began
	}
	return !s.since.IsZero() && began.Sub(s.since) >= silenceLimit
}
