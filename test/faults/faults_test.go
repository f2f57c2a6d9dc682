package faults

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/test/rig"
)

// fault runs one step of a life, and makes something go wrong meanwhile.
type fault func(step)

func TestEachStepEndsAsInACleanRunWhateverGoesWrong(t *testing.T) {
	w, clean := newWorld(t), map[string]snapshot{}
	commitApps(t, w)
	passed := t.Run("clean", func(t *testing.T) {
		l := newLife(t, w)
		for _, step := range l.steps() {
			clean[step.name] = l.runClean(step)
			if step.name == "register" {
				l.checkRefusals()
				l.checkStartOnBusyServer()
			}
			if step.name == "roll out" {
				l.restoreBackup()
				w.awaitSnapshot(t, clean[step.name])
			}
		}
		rig.Equal(t, "what is left", rig.JSON(clean["delete"]), "{}")
	})
	faults := []struct {
		name string
		make func(*life) fault
	}{{"crashes", crashing}, {"bad answers", answeringBadly}, {"downtime", changingWhileDown}, {"restarting API servers", restartingServers}, {"failover", failingOver}}
	if !*everything {
		faults = faults[:1]
		faults[0].name, faults[0].make = "a mixture", mixing
	}
	for _, chosen := range faults {
		passed = passed && t.Run(chosen.name, func(t *testing.T) {
			l := newLife(t, w)
			l.suffer(l.steps(), chosen.make(l), clean)
		})
	}
	passed = passed && t.Run("an inherited fleet", w.crashingThrough(inheritedFleet))
	passed = passed && t.Run("a remote home", w.crashingThrough(remoteHome))
	if *everything && passed {
		t.Run("a restore while it runs", w.testRestoringWhileItRuns)
		t.Run("sequences", w.testSequences)
	}
}

// crashingThrough is for a life whose steps check their own ends, so that a sample needs no clean run.
func (w *world) crashingThrough(steps func(*life) []step) func(*testing.T) {
	return func(t *testing.T) {
		clean := map[string]snapshot{"delete": {}}
		passed := !*everything || t.Run("clean", func(t *testing.T) {
			l := newLife(t, w)
			for _, step := range steps(l) {
				clean[step.name] = l.runClean(step)
			}
			rig.Equal(t, "what is left", rig.JSON(clean["delete"]), "{}")
		})
		if passed {
			t.Run("crashes", func(t *testing.T) {
				l := newLife(t, w)
				l.suffer(steps(l), crashing(l), clean)
			})
		}
	}
}

func (l *life) runClean(step step) snapshot {
	l.Log(step.name)
	step.change()
	step.await()
	l.home.AwaitPause(time.Second)
	l.checkSecrecy()
	return l.snapshot(l.T)
}

func (l *life) suffer(steps []step, inject fault, clean map[string]snapshot) {
	chosen, err := regexp.Compile(*only)
	rig.Must(l, err)
	for _, step := range steps {
		l.Log(step.name)
		if chosen.MatchString(step.name) {
			inject(step)
		} else {
			step.change()
			step.await()
		}
		if want, known := clean[step.name]; known {
			l.awaitSnapshot(l.T, want)
		}
		rig.Must(l, l.checkInvariants())
		l.checkWorkloads()
		l.checkSecrecy()
	}
}

func mixing(l *life) fault {
	crash := crashing(l)
	dice, faults := random(), []fault{crash, crash, answeringBadly(l), changingWhileDown(l)}
	return func(step step) { faults[dice.IntN(len(faults))](step) }
}

// answeringBadly refuses some requests, loses the answers to others, and makes caches stale by slowing their watches.
func answeringBadly(l *life) fault {
	var mutex sync.Mutex
	dice := random()
	roll := func(sides int) int {
		mutex.Lock()
		defer mutex.Unlock()
		return dice.IntN(sides)
	}
	return func(step step) {
		over := make(chan struct{})
		defer close(over)
		defer l.intercept(nil)
		l.intercept(func(response http.ResponseWriter, request *http.Request, server http.Handler) {
			switch rolled := roll(100); {
			case request.URL.Query().Get("watch") == "true":
				server.ServeHTTP(&lagging{ResponseWriter: response, over: over, lag: func() time.Duration { return time.Duration(roll(500)) * time.Millisecond }}, request)
			case rolled == 0:
				refuse(response, http.StatusTooManyRequests, "TooManyRequests")
			case rolled == 1:
				refuse(response, http.StatusInternalServerError, "InternalError")
			case rolled < 6 && isWrite(request) && request.Method != http.MethodPost:
				refuse(response, http.StatusConflict, "Conflict")
			case rolled < 12 && isWrite(request):
				server.ServeHTTP(httptest.NewRecorder(), request)
				refuse(response, http.StatusInternalServerError, "InternalError")
			default:
				server.ServeHTTP(response, request)
			}
		})
		// Only the watches that start from now on are slowed.
		rig.Must(l, l.Operator.Kill())
		rig.Must(l, l.Operator.Start(l.Context()))
		step.change()
		step.await()
	}
}

func refuse(response http.ResponseWriter, code int, reason string) {
	response.Header().Set("Content-Type", "application/json")
	response.WriteHeader(code)
	_, _ = fmt.Fprintf(response, `{"apiVersion":"v1","kind":"Status","status":"Failure","code":%d,"reason":%q,"message":"injected"}`, code, reason)
}

// lagging holds back each part of an answer.
type lagging struct {
	http.ResponseWriter
	over chan struct{}
	lag  func() time.Duration
}

func (l *lagging) Write(part []byte) (int, error) {
	select {
	case <-time.After(l.lag()):
	case <-l.over:
	}
	return l.ResponseWriter.Write(part)
}

func (l *lagging) Unwrap() http.ResponseWriter { return l.ResponseWriter }

func changingWhileDown(l *life) fault {
	return func(step step) {
		if step.name == "register" {
			// Its change waits for the operator half way.
			step.change()
			step.change = func() {}
		}
		rig.Must(l, l.Operator.Kill())
		step.change()
		rig.Must(l, l.Operator.Start(l.Context()))
		step.await()
	}
}

// restartingServers kills both API servers as each step begins.
func restartingServers(l *life) fault {
	return func(step step) {
		step.change()
		for _, cluster := range []*rig.Cluster{l.Management, l.Target} {
			rig.Must(l, cluster.StopAPIServer())
		}
		for _, cluster := range []*rig.Cluster{l.Management, l.Target} {
			rig.Must(l, cluster.StartAPIServer(l.Context()))
		}
		// After a comparison that failed, Argo CD takes up to three minutes to look again.
		defer time.AfterFunc(time.Minute, rig.Progress).Stop()
		step.await()
	}
}

// failingOver kills the leader once the canary has a change and the other cluster has not. A second replica is waiting.
func failingOver(l *life) fault {
	return func(step step) {
		if step.name != "roll out" {
			step.change()
			step.await()
			return
		}
		elect := []string{"--leader-elect", "--leader-election-namespace=argofleet-system"}
		lease := l.Management.In(l, "argofleet-system")
		holder := func() string {
			return lease.Field(coordinationv1.SchemeGroupVersion.WithKind("Lease"), "argofleet-manager", "spec", "holderIdentity")
		}
		rig.Must(l, l.Operator.Stop())
		l.startOperator(l.T, elect...)
		rig.Becomes(l, "there being a leader", true, func() bool { return holder() != "null" })
		leader, first := l.Operator, holder()
		l.startOperator(l.T, elect...)
		changed := func(cluster string) bool {
			return strings.Contains(rig.JSON(l.home.List(argocd.ApplicationKind, map[string]string{v1alpha1.LabelCluster: cluster})), `"v2/db"`)
		}
		step.change()
		rig.Becomes(l, "the canary having the change", true, func() bool { return changed("canary") })
		rig.Must(l, leader.Kill())
		rig.Equal(l, "prod having it before the failover", changed("prod"), false)
		step.await()
		rig.Equal(l, "the leader being the same", holder() == first, false)
		// Each later crash would wait for the lease.
		rig.Must(l, l.Operator.Stop())
		l.startOperator(l.T)
	}
}
