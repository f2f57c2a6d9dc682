package remote

import (
	"context"
	"io"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/argofleet/argofleet/internal/cluster/connection"
)

// wakeQueue stands in for a controller's queue, and merges no requests.
type wakeQueue struct {
	workqueue.TypedRateLimitingInterface[reconcile.Request]
	woken chan string
}

func (q wakeQueue) Add(request reconcile.Request) { q.woken <- request.Name }

func startProber(t *testing.T) (prober *Prober, woken <-chan string) {
	t.Helper()
	prober = &Prober{Guard: loopback}
	queue := wakeQueue{woken: make(chan string, 100)}
	if err := prober.Start(t.Context(), queue); err != nil {
		t.Fatal(err)
	}
	return prober, queue.woken
}

func subject(name string) Subject {
	return Subject{Resource: types.NamespacedName{Namespace: "eks", Name: name}, Role: "source"}
}

// expectNext has a deadline only so that a broken prober fails rather than hangs.
func expectNext(t *testing.T, events <-chan string, want string) {
	t.Helper()
	select {
	case got := <-events:
		if got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	case <-time.After(time.Minute):
		t.Fatalf("still waiting for %q", want)
	}
}

// serveSilence starts a server that never answers, and tells when a request arrives and is dropped.
func serveSilence(t *testing.T) (to connection.Connection, requests <-chan string) {
	t.Helper()
	events := make(chan string, 100)
	return serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		// A server notices a closed connection only once it has read the body.
		_, _ = io.Copy(io.Discard, r.Body)
		events <- "arrived"
		<-r.Context().Done()
		events <- "dropped"
	}), nil), events
}

func TestAConnectionThatWasJustProbedIsNotTriedAgainUntilThatIsDue(t *testing.T) {
	prober, woken := startProber(t)
	to, requests := serveSilence(t)
	proof := Probe{Health: Administrator, UID: "proven"}
	prober.Begin(subject("new"), to, proof)
	expectNext(t, woken, "new")
	if got := prober.Last(subject("new"), to); got != proof || len(requests) > 0 {
		t.Errorf("got %+v after %d requests", got, len(requests))
	}
	prober.Recheck(subject("new"))
	expectNext(t, requests, "arrived")
}

func TestADeadClusterDelaysNoOther(t *testing.T) {
	prober, woken := startProber(t)
	dead, requests := serveSilence(t)
	alive := serve(t, http.HandlerFunc(apiServer), nil)

	prober.Last(subject("dead"), dead)
	expectNext(t, requests, "arrived")
	if got := prober.Last(subject("alive"), alive); got.Health != Unknown {
		t.Errorf("before the first probe, got %+v", got)
	}
	expectNext(t, woken, "alive")
	if got := prober.Last(subject("alive"), alive); got != working {
		t.Errorf("after the first probe, got %+v", got)
	}
	if got := prober.Last(subject("dead"), dead); got.Health != Unknown {
		t.Errorf("while its probe is under way, got %+v", got)
	}
}

// probeWith is Last for the subject prod, with another way to try the connection.
func probeWith(prober *Prober, to connection.Connection, try func(context.Context, connection.Connection) Probe) {
	prober.probes.Ask(subject("prod").Resource, probing(subject("prod").Role, to, try))
}

// script has prod's probes find these, and the last from then on. It tells when each began.
func script(prober *Prober, probes ...Probe) (began <-chan time.Time) {
	times := make(chan time.Time, 100)
	probeWith(prober, connection.Connection{}, func(context.Context, connection.Connection) Probe {
		times <- time.Now()
		next := probes[0]
		if len(probes) > 1 {
			probes = probes[1:]
		}
		return next
	})
	return times
}

func TestOnlyAChangedResultWakesTheResource(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		prober, woken := startProber(t)
		starting := Probe{Health: Unreachable, Problem: "starting", Failing: true}
		script(prober, starting, starting, working)
		expectNext(t, woken, "prod")
		// The second failure is no news, so the next wake is for the recovery.
		expectNext(t, woken, "prod")
		if got := prober.Last(subject("prod"), connection.Connection{}); got != working {
			t.Errorf("got %+v", got)
		}
	})
}

func TestProbesBackOffWhileTheyFailAndStartAgainAfterASuccess(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		prober, _ := startProber(t)
		down := Probe{Health: Unreachable}
		began := script(prober, down, down, down, down, down, down, down, working, down)
		last := <-began
		for i, seconds := range []float64{1, 2, 4, 8, 16, 30, 30, 60, 1, 2} {
			next := <-began
			if pause := next.Sub(last).Seconds(); pause < seconds || pause > 1.1*seconds {
				t.Errorf("pause %d takes %.1f seconds, want %.0f and up to a tenth more", i, pause, seconds)
			}
			last = next
		}
	})
}

func TestAClusterWithNoAnswerTurnsSilent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		prober, _ := startProber(t)
		script(prober, Probe{Health: Unreachable})
		for _, want := range []bool{false, true} {
			time.Sleep(silenceLimit - time.Second)
			if got := prober.Silent(subject("prod")); got != want {
				t.Errorf("silent: %t, want %t", got, want)
			}
		}
	})
}

func TestOnlyAConnectionThatWorkedIsRecheckedAtOnce(t *testing.T) {
	for health, want := range map[Health]int{Administrator: 2, Rejected: 1} {
		synctest.Test(t, func(t *testing.T) {
			prober, _ := startProber(t)
			began := script(prober, Probe{Health: health})
			synctest.Wait()
			prober.Recheck(subject("prod"))
			synctest.Wait()
			if len(began) != want {
				t.Errorf("with health %d there were %d probes, want %d", health, len(began), want)
			}
		})
	}
}

func TestAResultBelongsToOneCredentialAndOneRole(t *testing.T) {
	prober, woken := startProber(t)
	admin := serve(t, http.HandlerFunc(apiServer), nil)
	revoked := admin
	revoked.Token = "revoked"
	source, stored := subject("prod"), Subject{Resource: subject("prod").Resource, Role: "stored"}
	for _, role := range []Subject{source, stored} {
		prober.Last(role, admin)
		expectNext(t, woken, "prod")
	}

	if got := prober.Last(source, revoked); got.Health != Unknown {
		t.Errorf("a new credential starts as %+v", got)
	}
	expectNext(t, woken, "prod")
	if got := prober.Last(source, revoked); got.Health != Rejected {
		t.Errorf("the new credential: got %+v", got)
	}
	if got := prober.Last(stored, admin); got != working {
		t.Errorf("the other role: got %+v", got)
	}
	prober.Forget(stored)
	if got := prober.Last(stored, admin); got.Health != Unknown {
		t.Errorf("once forgotten, got %+v", got)
	}
}

// A request's own timeout would drop it too, so this watches for the stop itself.
func TestAProbeThatIsNoLongerWantedIsStopped(t *testing.T) {
	alive := serve(t, http.HandlerFunc(apiServer), nil)
	for name, end := range map[string]func(*Prober){
		"forgotten": func(prober *Prober) { prober.Forget(subject("prod")) },
		"replaced":  func(prober *Prober) { prober.Last(subject("prod"), alive) },
	} {
		t.Run(name, func(t *testing.T) {
			prober, _ := startProber(t)
			dead, requests := serveSilence(t)
			running := make(chan context.Context, 1)
			probeWith(prober, dead, func(ctx context.Context, to connection.Connection) Probe {
				running <- ctx
				return loopback.Probe(ctx, to)
			})
			expectNext(t, requests, "arrived")
			end(prober)
			if (<-running).Err() == nil {
				t.Fatal("the old connection is still probed")
			}
			expectNext(t, requests, "dropped")
		})
	}
}

func TestAProberServesOneController(t *testing.T) {
	prober, _ := startProber(t)
	if prober.Start(t.Context(), wakeQueue{}) == nil {
		t.Error("a second controller took the first one's wake-ups")
	}
}
