package source

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
)

// A look-up that fails is tried again, by way of another cluster: Argo CD
// may not have seen a new project yet, or a cluster may just have died.
const (
	retryEvery = 2 * time.Second
	retryFor   = 10 * time.Second
)

// moveAfter is how long a look-up may go unanswered before another cluster's shard of Argo CD's controller is tried.
const moveAfter = 30 * time.Second

// lookUp is one resolver in one pass.
type lookUp struct {
	live *argocd.Application
	note note

	pending           bool
	revision, failure string

	// spec, when set, is to be written. Refresh asks Argo CD to pass over what it remembers of the ref.
	spec    *argocd.ApplicationSpec
	refresh bool
}

// note is the value of AnnotationLookUp. It tells the operator's own refresh from a webhook's, which nothing waits for.
type note struct {
	request string
	// since is when the look-up was asked for, and tried when it last was. That is zero once it has ended.
	since, tried time.Time
}

func readNote(live *argocd.Application) (n note) {
	words := append(strings.Fields(live.Annotations[v1alpha1.AnnotationLookUp]), "", "", "")
	// What cannot be read is asked for again.
	n.request = words[0]
	n.since, _ = time.Parse(time.RFC3339Nano, words[1])
	n.tried, _ = time.Parse(time.RFC3339Nano, words[2])
	return n
}

func (n note) String() string {
	text := n.request + " " + n.since.UTC().Format(time.RFC3339Nano)
	if !n.tried.IsZero() {
		text += " " + n.tried.UTC().Format(time.RFC3339Nano)
	}
	return text
}

// ask waits for a refresh that is under way. That may have begun too early, and its end would swallow this one.
func (r *Resolvers) ask(l *lookUp, ref *Ref) {
	l.pending = true
	if l.spec == nil && l.live != nil && l.live.Refreshing() {
		r.leaveSilentShard(l, ref)
	}
	if l.live == nil || l.spec != nil || !l.live.Refreshing() {
		l.note, l.refresh = note{request: r.Request, since: r.Plan.Now, tried: r.Plan.Now}, true
	}
}

// observe works out how far a ref's look-up has got. The resolver may be nil. It stays at the destination
// that it has for as long as that works, since each move costs a look-up.
func (r *Resolvers) observe(ref *Ref, live *argocd.Application) *lookUp {
	l := &lookUp{live: live}
	if live != nil {
		l.note = readNote(live)
	}
	if len(ref.Destinations) == 0 {
		l.failure = "it needs one of the clusters that use it to answer"
		return l
	}
	position := 0
	if live != nil {
		position = max(slices.Index(ref.Destinations, Destination{live.Spec.Project, live.Spec.Destination}), 0)
	}
	wanted := specFor(ref, ref.Destinations[position])
	if live == nil || !argocd.Same(live.Spec, *wanted) {
		l.spec = wanted
	}
	if l.spec != nil || l.note.request != r.Request {
		r.ask(l, ref)
		return l
	}
	r.await(l)
	if l.refresh {
		l.spec = specFor(ref, nextDestination(ref.Destinations, position))
	} else if l.pending && !l.note.tried.IsZero() {
		r.leaveSilentShard(l, ref)
	}
	return l
}

// leaveSilentShard moves a resolver that gets no answer, or a shard that is down would hold up the others' clusters.
// Only Argo CD knows which shard has which cluster, so any other is tried. Each wait is as long as all before it.
func (r *Resolvers) leaveSilentShard(l *lookUp, ref *Ref) {
	at := l.live.Spec.Destination
	elsewhere := func(d Destination) bool { return d.Destination.Server != at.Server || d.Destination.Name != at.Name }
	// A webhook's refresh has no time of its own.
	due := cmp.Or(l.note.tried, l.note.since).Add(max(moveAfter, l.note.tried.Sub(l.note.since)))
	if !slices.ContainsFunc(ref.Destinations, elsewhere) || !r.Plan.ReachedOrRecheck(due) {
		return
	}
	others := slices.DeleteFunc(slices.Clone(ref.Destinations), func(d Destination) bool { return !elsewhere(d) })
	l.spec = specFor(ref, others[r.Plan.Now.Unix()%int64(len(others))])
	l.note.tried, l.refresh = r.Plan.Now, true
}

// await reads the answer once there is one. Argo CD removes a refresh in the write that brings its result.
func (r *Resolvers) await(l *lookUp) {
	live, asked := l.live, !l.note.tried.IsZero()
	switch revisions := live.Status.Sync.AllRevisions(); {
	case asked && live.Refreshing():
		l.pending = true
	case live.Unreadable() && asked && !r.Plan.ReachedOrRecheck(l.note.since.Add(retryFor)):
		l.pending = true
		if r.Plan.ReachedOrRecheck(l.note.tried.Add(retryEvery)) {
			l.note.tried, l.refresh = r.Plan.Now, true
		}
	case live.Unreadable():
		l.failure, l.note.tried = argocd.Judge(live).Message, time.Time{}
	case !live.Compared() || len(revisions) == 0 || revisions[0] == "":
		l.pending = true
	default:
		l.revision, l.note.tried = revisions[0], time.Time{}
	}
}

// nextDestination returns one with another cluster or another project, if there is any.
func nextDestination(destinations []Destination, from int) Destination {
	last := destinations[from]
	for _, next := range slices.Concat(destinations[from:], destinations[:from]) {
		// Another namespace alone would fail in the same way.
		last.Destination.Namespace = next.Destination.Namespace
		if next != last {
			return next
		}
	}
	return destinations[from]
}
