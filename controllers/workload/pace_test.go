package workload

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/argocd/home"
	"github.com/argofleet/argofleet/internal/delivery/plan"
	"github.com/argofleet/argofleet/internal/kube/index"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/internal/kube/status"
)

const manyApps = 48

// many is the spec of that many apps.
func many(path string) string {
	var apps []string
	for i := range manyApps {
		apps = append(apps, fmt.Sprintf("{name: app%02d, source: {repoURL: r, path: %s}}", i, path))
	}
	return "clusters: {selector: {}}, apps: [" + strings.Join(apps, ", ") + "]"
}

// reconcile runs a pass, and stores the status that it leaves. It reports whether the pass has left one.
func (f *fixture) reconcile() (reported bool) {
	f.t.Helper()
	p := f.pass()
	before := p.workload.DeepCopy()
	outcome := p.run(f.t.Context())
	if outcome.Kind == status.KindFailed {
		f.t.Fatal(outcome)
	}
	status.Conclude(p.workload, outcome)
	f.must(f.Live.Patch(f.t.Context(), p.workload, client.MergeFrom(before)))
	return outcome.Kind != status.KindUndecided
}

// turn has Argo CD report a health, and tells whether that starts a pass at once.
func (f *fixture) turn(before argocd.Application, health string) (atOnce bool) {
	f.t.Helper()
	after := before.DeepCopy()
	after.Status = argocd.ApplicationStatus{
		Sync: argocd.SyncStatus{Status: "Synced", ComparedTo: after.Spec.Compared}, Health: argocd.HealthStatus{Status: health},
	}
	f.must(f.Live.Update(f.t.Context(), after))
	event := home.Event{Home: f.home, Kind: argocd.ApplicationKind, Before: &before, After: after}
	return len(f.pacer.filter(event, event.Owners(manifest.WorkloadOwner))) > 0
}

// onCreate calls back before each Application is created.
func (f *fixture) onCreate(call func(client.Object)) {
	f.refuse = func(object client.Object) error {
		if _, is := object.(*argocd.Application); is {
			call(object)
		}
		return nil
	}
}

// onPatch calls back before each patch of an Application, with their count so far.
func (f *fixture) onPatch(call func(count int32)) *atomic.Int32 {
	var count atomic.Int32
	f.home.Applications = interceptor.NewClient(f.Live.(client.WithWatch), interceptor.Funcs{
		Patch: func(ctx context.Context, live client.WithWatch, object client.Object, patch client.Patch, options ...client.PatchOption) error {
			call(count.Add(1))
			return live.Patch(ctx, object, patch, options...)
		},
	})
	return &count
}

func underWay(t *testing.T) *fixture {
	f := newFixture(t)
	f.apply("platform", many("v1"))
	f.reconcile()
	return f
}

func TestOnlyTheLastApplicationOfAStageStartsAPassAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := underWay(t)
		all := f.applications()
		for _, live := range all[1:] {
			equal(t, live.Name+" starting one", f.turn(live, "Healthy"), false)
		}
		equal(t, "passes at first", f.wakes(), 0)
		time.Sleep(batchTime)
		equal(t, "passes after a second", f.wakes(), 1)
		equal(t, "the last starting one", f.turn(all[0], "Healthy"), true)
	})
}

func TestASlowPlanIsFollowedByALongerRest(t *testing.T) {
	for took, rest := range map[time.Duration]time.Duration{300 * time.Millisecond: 3 * time.Second, time.Minute: maxRest} {
		synctest.Test(t, func(t *testing.T) {
			f := underWay(t)
			key := f.pass().key
			allowed := f.pacer.batches[key].Batch
			f.pacer.begin(key)
			time.Sleep(took)
			equal(t, "the rest", f.pacer.planned(key, allowed), rest)
			f.turn(f.applications()[0], "Healthy")
			time.Sleep(rest - time.Millisecond)
			equal(t, "passes during it", f.wakes(), 0)
			time.Sleep(time.Millisecond)
			equal(t, "passes after it", f.wakes(), 1)
			equal(t, "a failure starting one", f.turn(f.applications()[1], "Degraded"), true)
		})
	}
}

func TestAFailureStartsAPassAtOnce(t *testing.T) {
	f := underWay(t)
	equal(t, "progress starting one", f.turn(f.applications()[0], "Progressing"), false)
	equal(t, "a failure starting one", f.turn(f.applications()[0], "Degraded"), true)
}

func TestWhatHappensWhileAPassPlansCountsAgainstThatPlan(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := underWay(t)
		key := f.pass().key
		stale := f.pacer.batches[key].Batch
		f.pacer.begin(key)
		for _, live := range f.applications() {
			f.turn(live, "Healthy")
		}
		equal(t, "passes while it plans", f.wakes(), 0)
		f.pacer.planned(key, stale)
		equal(t, "passes once it has", f.wakes(), 1)
	})
}

func TestCountsAreReportedOnceASecondAndAFailureAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, reports := underWay(t), 0
		for _, live := range f.applications()[:20] {
			time.Sleep(batchTime / 10)
			f.turn(live, "Healthy")
			before := f.records()[0].Status
			if f.reconcile() {
				reports++
			} else {
				equal(t, "the record's status", argocd.JSON(f.records()[0].Status), argocd.JSON(before))
			}
		}
		equal(t, "reports in two seconds", reports, 2)
		equal(t, "the count", f.pass().workload.Status.Summary.Ready, 20)
		f.turn(f.applications()[20], "Degraded")
		equal(t, "a failure being reported", f.reconcile(), true)
		equal(t, "the record's phase", f.records()[0].Status.Phase, v1alpha1.RolloutHalted)
	})
}

func TestALongPassGivesWayAndLaterOnesWriteEachSpecOnce(t *testing.T) {
	for name, interrupt := range map[string]func(*fixture){
		"to a decision": func(f *fixture) {
			f.create(parse[v1alpha1.RolloutDecision](f.t, "{metadata: {name: go}, spec: {action: Retry, rollout: "+f.records()[1].Name+"}}"))
		},
		"to an edit": func(f *fixture) { f.apply("platform", many("v2")+", maxClusterRemovals: 1") },
		"to a hold": func(f *fixture) {
			f.must(f.Live.Patch(f.t.Context(), f.pass().workload, fields{"metadata": fields{"annotations": fields{v1alpha1.AnnotationHold: "true"}}}))
		},
		"to a hold on a cluster": func(f *fixture) {
			held := parse[v1alpha1.ManagedCluster](f.t, "{metadata: {namespace: argocd, name: prod}, spec: {instanceRef: {name: main}}}")
			held.Annotations = map[string]string{v1alpha1.AnnotationHold: "true"}
			f.concernedByCluster(f.t.Context(), index.Finder{Cache: f.Cache, Blank: &v1alpha1.WorkloadAppList{}}, held)
		},
		"to a hold on an Application": func(f *fixture) {
			before := &f.applications()[0]
			held := before.DeepCopy()
			held.Annotations[v1alpha1.AnnotationHold] = "true"
			event := home.Event{Home: f.home, Kind: argocd.ApplicationKind, Before: before, After: held}
			f.pacer.filter(event, event.Owners(manifest.WorkloadOwner))
		},
		"to its own news": func(*fixture) { time.Sleep(2 * leastWriting) },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				f, interrupted := underWay(t), make(chan struct{})
				f.apply("platform", many("v2"))
				patches := f.onPatch(func(count int32) {
					if count == 1 {
						interrupt(f)
						close(interrupted)
					}
					<-interrupted
				})
				// After an edit that suspends it or is refused, no other pass would tell of the rollout.
				tells := name == "to its own news" || name == "to an edit"
				equal(t, "the first pass reporting", f.reconcile(), tells)
				equal(t, "the record having a phase", f.records()[1].Status.Phase != "", tells)
				equal(t, "writes in the first pass", patches.Load(), leastWrites)
				f.must(f.Live.Patch(t.Context(), f.pass().workload, fields{"metadata": fields{"annotations": fields{v1alpha1.AnnotationHold: nil}}}))
				equal(t, "the second pass reporting", f.reconcile(), name != "to its own news")
				equal(t, "writes in all", patches.Load(), manyApps)
				for _, live := range f.applications() {
					equal(t, live.Name+"'s path", live.Spec.Source.Path, "v2")
				}
			})
		})
	}
}

// Only a pass that starts an Application's clock knows that its sync window has just opened.
func TestAPassThatStopsEarlyPartsNoNoteFromItsRefresh(t *testing.T) {
	f, planned := underWay(t), &plan.Plan{}
	for _, live := range f.applications() {
		planned.Change(plan.Update{Live: &live, Annotations: map[string]string{v1alpha1.AnnotationUnproven: "now"}})
		planned.Refresh = append(planned.Refresh, &live)
	}
	p, refreshed := f.pass(), 0
	p.gaveWay.Store(true)
	f.must(p.write(t.Context(), planned, planned.Update))
	for _, live := range f.applications() {
		if live.Refreshing() && live.Annotations[v1alpha1.AnnotationUnproven] == "now" {
			refreshed++
		}
	}
	equal(t, "those with both", refreshed, leastWrites)
}

func TestALongPassGivesWayToAFailure(t *testing.T) {
	for name, test := range map[string]struct {
		health string
		takes  time.Duration
		stops  bool
	}{"late": {"Degraded", 2 * leastWriting, true}, "early": {"Degraded", 0, false}, "no failure": {"Progressing", 2 * leastWriting, false}} {
		synctest.Test(t, func(t *testing.T) {
			f, turned := underWay(t), make(chan struct{})
			planned, all := &plan.Plan{}, f.applications()
			for _, live := range all {
				planned.Change(plan.Update{Live: &live, Labels: map[string]string{"written": "yes"}})
			}
			patches := f.onPatch(func(count int32) {
				if count == 1 {
					f.turn(all[len(all)-1], test.health)
					time.Sleep(test.takes)
					close(turned)
				}
				<-turned
			})
			p := f.pass()
			p.plannedAt = time.Now()
			f.must(p.write(t.Context(), planned, planned.Update))
			equal(t, name+": stopping early", patches.Load() < manyApps, test.stops)
		})
	}
}

// countRequests counts those that do not go to Argo CD's objects or to a cache.
func (f *fixture) countRequests() *atomic.Int32 {
	var count atomic.Int32
	f.Live = interceptor.NewClient(f.Live.(client.WithWatch), interceptor.Funcs{
		Get: func(ctx context.Context, live client.WithWatch, key client.ObjectKey, into client.Object, options ...client.GetOption) error {
			count.Add(1)
			return live.Get(ctx, key, into, options...)
		},
		List: func(ctx context.Context, live client.WithWatch, into client.ObjectList, options ...client.ListOption) error {
			count.Add(1)
			return live.List(ctx, into, options...)
		},
		Patch: func(ctx context.Context, live client.WithWatch, object client.Object, patch client.Patch, options ...client.PatchOption) error {
			count.Add(1)
			return live.Patch(ctx, object, patch, options...)
		},
		SubResourcePatch: func(ctx context.Context, live client.Client, name string, object client.Object, patch client.Patch, options ...client.SubResourcePatchOption) error {
			count.Add(1)
			return live.SubResource(name).Patch(ctx, object, patch, options...)
		},
	})
	return &count
}

func TestARolloutPatchesEachApplicationOnceAndMakesNoOtherRequestForIt(t *testing.T) {
	others := map[int32]int32{}
	for apps, spec := range map[int32]func(string) string{manyApps: many, 1: func(path string) string { return strings.Replace(web, "v1", path, 1) }} {
		synctest.Test(t, func(t *testing.T) {
			f := newFixture(t)
			rollOut := func() {
				f.reconcile()
				f.turnGreen()
				f.reconcile()
			}
			f.apply("platform", spec("v1"))
			rollOut()
			f.apply("platform", spec("v2"))
			patches, requests := f.onPatch(func(int32) {}), f.countRequests()
			rollOut()
			equal(t, "patches", patches.Load(), apps)
			others[apps] = requests.Load()
		})
	}
	equal(t, "other requests for many apps", others[manyApps], others[1])
}

func TestAPassThatLeavesWritesOutIsNotReady(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, slow := underWay(t), make(chan struct{})
		f.turnGreen()
		f.reconcile()
		f.apply("platform", strings.ReplaceAll(many("v1"), "source:", "deletionPolicy: Delete, source:"))
		first := f.applications()[0]
		patches := f.onPatch(func(count int32) {
			if count == 1 {
				f.turn(first, "Healthy")
				time.Sleep(2 * leastWriting)
				close(slow)
			}
			<-slow
		})
		for _, finishes := range []bool{false, true} {
			f.reconcile()
			equal(t, "all having the policy", patches.Load() >= manyApps, finishes)
			equal(t, "it being Ready", status.ReadyCondition(f.pass().workload).Status == "True", finishes)
		}
	})
}

func TestCreatesThatAPassLeavesOutNeedNoLaterPatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		f.apply("platform", many("v1"))
		f.onCreate(func(client.Object) { time.Sleep(2 * leastWriting) })
		patches := f.onPatch(func(int32) {})
		f.reconcile()
		equal(t, "the first pass stopping early", len(f.applications()) < manyApps, true)
		f.refuse = nil
		f.reconcile()
		f.turnGreen()
		f.reconcile()
		equal(t, "Applications", len(f.applications()), manyApps)
		equal(t, "patches", patches.Load(), 0)
	})
}

func TestAChangeIsTimedFromItsWriteAndNotFromItsPlan(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		f.apply("platform", many("v1"))
		f.onCreate(func(object client.Object) {
			expectChangedNow(t, object)
			time.Sleep(time.Second)
		})
		f.reconcile()
		f.refuse = nil
		f.reconcile()

		p, live := f.pass(), f.applications()[0]
		planned := map[string]string{v1alpha1.AnnotationChangedAt: live.Annotations[v1alpha1.AnnotationChangedAt]}
		time.Sleep(time.Minute)
		f.must(p.update(t.Context(), plan.Update{Live: &live, Spec: &live.Spec, Annotations: planned}))
		expectChangedNow(t, &f.applications()[0])
	})
}

func expectChangedNow(t *testing.T, object client.Object) {
	t.Helper()
	equal(t, "its time", object.GetAnnotations()[v1alpha1.AnnotationChangedAt], time.Now().UTC().Format(time.RFC3339))
}
