package dashboard

import (
	"cmp"
	"context"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/fleet"
)

const (
	// A watch can hang without a word, as when a VPN drops, so the hub is also asked whether it is there.
	pingInterval = 2 * time.Second
	pingTimeout  = 10 * time.Second
	// minPause gathers a burst of changes into one view.
	minPause = 50 * time.Millisecond
	// maxHeadStart is how long Applications are left unread if no page asks for a view.
	maxHeadStart = 5 * time.Second
)

// scope is what the dashboard was asked to show.
type scope struct {
	Server string `json:"server"`
	// Namespace is empty for all.
	Namespace string `json:"namespace"`
}

// connection is the part that says how far the others can be trusted.
type connection struct {
	scope
	// Loaded is false until there is something to show.
	Loaded bool `json:"loaded"`
	// Lost says why nothing has been heard since LostAt.
	Lost   string    `json:"lost,omitempty"`
	LostAt time.Time `json:"lostAt,omitzero"`
	Unread []unread  `json:"unread,omitempty"`
}

// unread is a source that is left out.
type unread struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	// Why is forbidden, absent or loading.
	Why string `json:"why"`
}

// hub follows the cluster that argofleet runs in.
type hub struct {
	client client.WithWatch
	ping   func(context.Context) error
	clock  clock.PassiveClock
	scope  scope
	stream *stream

	// shown and connection are what was last published. They stand while the hub is lost.
	shown      parts
	connection connection
}

func pinger(config *rest.Config) (func(context.Context) error, error) {
	server, err := discovery.NewDiscoveryClientForConfig(config)
	return func(ctx context.Context) error {
		err := server.RESTClient().Get().AbsPath("/version").Timeout(pingTimeout).MaxRetries(0).Do(ctx).Error()
		if apierrors.IsForbidden(err) {
			return nil // That is an answer too.
		}
		return err
	}, err
}

// follow publishes views until the context ends. After a loss it reads all afresh, and waits out no backoff.
func (h *hub) follow(ctx context.Context) {
	h.connection.scope = h.scope
	h.publish(nil)
	for ctx.Err() == nil {
		connected, lose := context.WithCancelCause(ctx)
		go func() { lose(h.pingUntil(connected, func(err error) bool { return err != nil })) }()
		h.watch(connected)
		h.publish(context.Cause(connected))
		_ = h.pingUntil(ctx, func(err error) bool { return err == nil })
	}
}

// pingUntil returns the first answer that passes a test.
func (h *hub) pingUntil(ctx context.Context, wanted func(error) bool) error {
	for {
		if err := h.ping(ctx); wanted(err) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pingInterval):
		}
	}
}

// watch spends at most half of its time on making views.
func (h *hub) watch(ctx context.Context) {
	feeds := &feeds{
		client: h.client, bySource: map[source]*feed{}, changed: make(chan struct{}, 1), served: h.stream.served,
	}
	for {
		began := time.Now()
		resources, missing, err := feeds.read(ctx, h.scope.Namespace)
		// Applications are large, and what the operator reports can stand in for them meanwhile.
		loading := func(one unread) bool { return one.Why == "loading" && one.Kind != applications.plural }
		if !slices.ContainsFunc(missing, loading) {
			h.shown = view(resources, h.scope.Namespace, h.clock.Now())
			h.connection.Loaded, h.connection.Unread = true, missing
			h.publish(err)
		} else if err != nil {
			h.publish(err)
		}
		time.Sleep(max(minPause, time.Since(began)))
		select {
		case <-ctx.Done():
			return
		case <-feeds.changed:
		}
	}
}

func (h *hub) publish(lost error) {
	if lost == nil {
		h.connection.Lost, h.connection.LostAt = "", time.Time{}
	} else {
		h.connection.Lost, h.connection.LostAt = lost.Error(), cmp.Or(h.connection.LostAt, h.clock.Now())
	}
	h.stream.publish(h.shown.with("connection", h.connection))
}

// feeds are those of one connection. Each is started when a resource first refers to its namespace.
type feeds struct {
	client   client.WithWatch
	bySource map[source]*feed
	changed  chan struct{}
	// served is the stream's.
	served <-chan struct{}
}

// read returns all that is known, what is left out, and any failure that makes it stale.
func (f *feeds) read(ctx context.Context, namespace string) (_ *fleet.Resources, missing []unread, stale error) {
	resources, seen := fleet.NewResources(), map[source]bool{}
	add := func(namespace string, kinds ...*kind) {
		for _, kind := range kinds {
			of := source{kind, namespace}
			if seen[of] || seen[source{kind, ""}] {
				continue
			}
			seen[of] = true
			feed := f.feedOf(ctx, of)
			if feed.readable() {
				feed.addTo(resources, of)
			} else {
				missing = append(missing, unread{kind.plural, namespace, whyUnread(feed)})
			}
			if !feed.refused() {
				stale = cmp.Or(stale, feed.err())
			}
		}
	}
	add(namespace, ownKinds...)
	for _, related := range resources.Related() {
		add(related, ownKinds...)
	}
	for _, workload := range fleet.Sorted(resources.Workloads) {
		if home := resources.Home(workload); home != "" {
			add(home, applications)
		}
	}
	return resources, missing, stale
}

func (f *feeds) feedOf(ctx context.Context, of source) *feed {
	if f.bySource[of] == nil {
		f.bySource[of] = newFeed(f.client, of, func() {
			select {
			case f.changed <- struct{}{}:
			default:
			}
		})
		go f.start(ctx, f.bySource[of], of)
	}
	return f.bySource[of]
}

// start lets the first view go ahead of Applications, since reading those keeps both the hub and this machine busy.
func (f *feeds) start(ctx context.Context, feed *feed, of source) {
	if of.kind == applications {
		select {
		case <-f.served:
		case <-time.After(maxHeadStart):
		case <-ctx.Done():
			return
		}
	}
	feed.start(ctx)
}

func (f *feed) addTo(resources *fleet.Resources, of source) {
	if of.kind == applications {
		resources.Applications[of.namespace] = map[string]*argocd.Application{}
	}
	for _, item := range f.store.List() {
		object, _ := item.(runtime.Object)
		resources.Add(object)
	}
}

func whyUnread(f *feed) string {
	switch {
	case f.loading():
		return "loading"
	case apierrors.IsForbidden(f.err()):
		return "forbidden"
	default:
		return "absent"
	}
}
