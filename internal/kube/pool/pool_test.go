package pool

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

var prod, dev = types.NamespacedName{Name: "prod"}, types.NamespacedName{Name: "dev"}

// fixture is a pool, and its controller's queue. That merges no requests.
type fixture struct {
	Pool[string, string]
	t     *testing.T
	woken chan string
	stop  context.CancelFunc
	runs  atomic.Int32
}

type wakeQueue struct {
	workqueue.TypedRateLimitingInterface[reconcile.Request]
	woken chan string
}

func (q wakeQueue) Add(request reconcile.Request) { q.woken <- request.Name }

// inPool runs a test on a fake clock. It fails, too, if a job's goroutine outlives the pool's context.
func inPool(t *testing.T, limit int64, test func(*fixture)) {
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		f := &fixture{t: t, woken: make(chan string, 100), stop: stop}
		f.Limit = limit
		if err := f.Start(ctx, wakeQueue{woken: f.woken}); err != nil {
			t.Fatal(err)
		}
		test(f)
	})
}

// job takes a second and then returns the result for its round, or the last one. That lasts as long as given.
func (f *fixture) job(key string, lasts time.Duration, results ...string) Job[string, string] {
	return Job[string, string]{Key: key, Run: func(ctx context.Context, round int) (string, time.Time) {
		f.runs.Add(1)
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
			return "cancelled", time.Time{}
		}
		result := results[min(round, len(results)-1)]
		if lasts == 0 {
			return result, time.Time{}
		}
		return result, time.Now().Add(lasts)
	}}
}

// hanging never answers, and counts as a run only while it is under way.
func (f *fixture) hanging(key string) Job[string, string] {
	return Job[string, string]{Key: key, Run: func(ctx context.Context, _ int) (string, time.Time) {
		f.runs.Add(1)
		defer f.runs.Add(-1)
		<-ctx.Done()
		return "cancelled", time.Time{}
	}}
}

// after lets time pass, and checks the runs so far and who was woken meanwhile.
func (f *fixture) after(pause time.Duration, runs int32, woken string) {
	f.t.Helper()
	time.Sleep(pause)
	synctest.Wait()
	var names []string
	for len(f.woken) > 0 {
		names = append(names, <-f.woken)
	}
	if got := strings.Join(names, " "); got != woken || f.runs.Load() != runs {
		f.t.Errorf("%d runs woke %q, want %d and %q", f.runs.Load(), got, runs, woken)
	}
}

func (f *fixture) expect(got, want string) {
	f.t.Helper()
	if got != want {
		f.t.Errorf("the result is %q, want %q", got, want)
	}
}

func TestAJobRunsOnceHoweverOftenItIsAskedFor(t *testing.T) {
	inPool(t, 0, func(f *fixture) {
		job := f.job("a", 0, "found")
		f.expect(f.Ask(prod, job)+f.Ask(prod, job), "")
		f.expect(fmt.Sprint(f.Results(prod)), "map[]")
		f.after(time.Second, 1, "prod")
		f.expect(f.Ask(prod, job), "found")
		f.after(time.Hour, 1, "")
		f.expect(fmt.Sprint(f.Results(prod), f.Results(dev)), "map[a:found] map[]")
	})
}

func TestARepeatedJobWakesOnlyForNews(t *testing.T) {
	inPool(t, 0, func(f *fixture) {
		// An empty first result is news too.
		job := f.job("a", 9*time.Second, "", "", "up")
		job.Repeat = true
		f.Ask(prod, job)
		f.after(time.Second, 1, "prod")
		f.after(10*time.Second, 2, "")
		f.after(10*time.Second, 3, "prod")
		f.expect(f.Ask(prod, job), "up")

		f.Expire(prod, "a")
		f.Expire(prod, "unknown")
		f.after(0, 4, "")
		// These come while that round is under way, and cause one more.
		f.Expire(prod, "a")
		f.Expire(prod, "a")
		f.after(5*time.Second, 5, "")
	})
}

func TestAnExpiredJobWaitsToBeAskedAgain(t *testing.T) {
	inPool(t, 0, func(f *fixture) {
		f.Ask(prod, f.job("a", time.Minute, "first"))
		f.after(time.Second, 1, "prod")
		f.Ask(prod, f.job("a", time.Minute, "too early"))
		f.after(time.Hour, 1, "prod")
		// The old result stands until there is a new one, which comes from the job as it was last given.
		f.expect(f.Ask(prod, f.job("a", 0, "round 0", "round 1")), "first")
		f.after(time.Second, 2, "prod")
		f.expect(f.Results(prod)["a"], "round 1")
	})
}

func TestAResultBelongsToItsInput(t *testing.T) {
	inPool(t, 0, func(f *fixture) {
		f.Ask(prod, f.job("a", 0, "old"))
		f.after(time.Second, 1, "prod")
		changed := f.hanging("a")
		changed.Input = "second"
		f.expect(f.Ask(prod, changed), "")
		f.after(0, 2, "")
		changed = f.job("a", 0, "new")
		changed.Input = "third"
		f.Ask(prod, changed)
		f.after(time.Second, 2, "prod")
		f.expect(f.Ask(prod, changed), "new")
	})
}

func TestWhatIsCancelledEndsAndLeavesNothing(t *testing.T) {
	inPool(t, 0, func(f *fixture) {
		for _, key := range []string{"a", "b", "c"} {
			f.Ask(prod, f.hanging(key))
		}
		f.Ask(dev, f.hanging("a"))
		f.after(0, 4, "")
		f.Cancel(prod, "a")
		f.after(0, 3, "")
		f.CancelAll(prod, "b")
		f.after(0, 2, "")
		f.CancelAll(prod)
		f.after(0, 1, "")
		for resource := range f.tasks {
			f.expect(resource.Name, "dev")
		}
		f.stop()
		f.after(0, 0, "")
		f.expect(fmt.Sprint(f.Results(dev)), "map[]")
	})
}

func TestWithoutALimitAJobThatHangsDelaysNoOther(t *testing.T) {
	inPool(t, 0, func(f *fixture) {
		for i := range 1000 {
			f.Ask(prod, f.hanging(fmt.Sprint(i)))
		}
		f.Ask(dev, f.job("a", 0, "found"))
		f.after(time.Second, 1001, "dev")
	})
}

func TestALimitHoldsAcrossResourcesAndACancelledJobNeverRuns(t *testing.T) {
	inPool(t, 2, func(f *fixture) {
		f.Ask(prod, f.hanging("a"))
		f.Ask(prod, f.hanging("b"))
		f.after(0, 2, "")
		for _, key := range []string{"dropped", "a", "b"} {
			// One that waits for its result to expire takes no room.
			f.Ask(dev, f.job(key, time.Hour, "found"))
		}
		f.after(time.Minute, 2, "")
		f.Cancel(dev, "dropped")
		f.Cancel(prod, "a")
		f.after(2*time.Second, 3, "dev dev")
		f.expect(fmt.Sprint(f.Results(dev)), "map[a:found b:found]")
	})
}

func TestAPassThatGotItsResultIsNotWokenAndOneThatGaveUpIs(t *testing.T) {
	inPool(t, 0, func(f *fixture) {
		await := func(key string, wait time.Duration) string {
			ctx, cancel := context.WithTimeout(f.t.Context(), wait)
			defer cancel()
			return fmt.Sprintln(f.Await(ctx, prod, f.job(key, 0, "found")))
		}
		f.expect(await("quick", time.Minute), "found true\n")
		f.after(time.Minute, 1, "")
		f.expect(await("slow", time.Millisecond), " false\n")
		f.after(time.Second, 2, "prod")
		f.expect(await("slow", time.Millisecond), "found true\n")
	})
}

func TestAPoolServesOneControllerAndLogsNoInput(t *testing.T) {
	inPool(t, 0, func(f *fixture) {
		if f.Start(f.t.Context(), wakeQueue{}) == nil {
			f.t.Error("a second controller took the first one's wake-ups")
		}
		f.expect(fmt.Sprint(&f.Pool), "background jobs for string")
	})
}

func TestAQuietPoolWakesNobodyForFindingNothing(t *testing.T) {
	for result, want := range map[string]int{"": 0, "something": 1} {
		inPool(t, 0, func(f *fixture) {
			f.QuietIfZero = true
			f.Ask(prod, f.job("key", 0, result))
			time.Sleep(time.Minute)
			if _, known := f.Results(prod)["key"]; !known || len(f.woken) != want {
				f.t.Errorf("%q is known: %t, and wakes %d times, want %d", result, known, len(f.woken), want)
			}
		})
	}
}
