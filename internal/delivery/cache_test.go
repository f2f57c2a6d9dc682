package delivery_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery"
	"github.com/argofleet/argofleet/test/deliverytest"
)

// largeFleet is ten apps on many clusters, each with a variable in its Helm values. Unlike a Script, it
// does nothing for all Applications between passes.
type largeFleet struct {
	testing.TB
	delivery.State
	git deliverytest.Repository
	// work is that of all passes so far.
	work delivery.Work
}

func newLargeFleet(t testing.TB, clusters int, staged bool) *largeFleet {
	f := &largeFleet{TB: t, State: deliverytest.Fresh(), git: deliverytest.Repository{Ref: deliverytest.Head}}
	spec := &f.Workload.Spec
	f.Clusters, spec.Apps, f.Cache = nil, nil, &delivery.Cache{}
	for i := range clusters {
		f.Clusters = append(f.Clusters, deliverytest.Cluster(fmt.Sprint("c", i)))
	}
	for i := range 10 {
		entry := deliverytest.App(fmt.Sprint("app", i))
		entry.Source.Helm = &v1alpha1.HelmSource{ValuesObject: &runtime.RawExtension{Raw: []byte(`{"cluster":"${cluster.name}"}`)}}
		spec.Apps = append(spec.Apps, entry)
	}
	if staged {
		spec.Rollout.Stages = []v1alpha1.Stage{deliverytest.StageOf("c0")}
	}
	f.settle()
	return f
}

// pass plans, and writes. Argo CD finds each new spec healthy at once.
func (f *largeFleet) pass() (acted bool) {
	result, err := delivery.Next(f.State)
	if err != nil {
		f.Fatal(err)
	}
	if f.Cache != nil {
		f.work.Rendered += f.Cache.Work.Rendered
		f.work.Judged += f.Cache.Work.Judged
	}
	// The state that is written to has only the Applications that the pass changes.
	all := f.Applications
	f.Applications = nil
	for _, update := range result.Update {
		if update.Live.Stamp != (argocd.Stamp{}) {
			f.Applications = append(f.Applications, update.Live)
		}
	}
	before, created := f.Applications, result.Create
	result.Create = nil
	deliverytest.CarryOut(f, &f.State, result, deliverytest.Always)
	for i, live := range before {
		f.store(live, f.Applications[i])
	}
	for _, live := range created {
		all = append(all, f.store(&argocd.Application{}, new(deliverytest.Clone(f, *live))))
	}
	f.Applications = all
	return f.git.Serve(&f.State, result) || deliverytest.Acts(result) || len(created) > 0
}

// store stamps an Application as the operator's cache does.
func (f *largeFleet) store(into, live *argocd.Application) *argocd.Application {
	if *into = *live; !into.Compared() {
		deliverytest.Compare(into, f.Now, f.git.Ref, "Healthy")
	}
	into.Stamp = argocd.StampOf(into)
	return into
}

func (f *largeFleet) settle() {
	for passes := 0; f.pass(); passes++ {
		if passes == 30 {
			f.Fatal("it does not settle")
		}
	}
}

// turn gives an Application a health, and returns the work of all the passes that follow.
func (f *largeFleet) turn(i int, health string) delivery.Work {
	f.Now, f.work = f.Now.Add(time.Second), delivery.Work{}
	live := f.Applications[i].DeepCopy()
	deliverytest.Compare(live, f.Now, f.git.Ref, health)
	f.store(f.Applications[i], live)
	f.settle()
	return f.work
}

func TestAChangeOfHealthCostsTheWorkOfOneCluster(t *testing.T) {
	t.Parallel()
	for _, staged := range []bool{false, true} {
		f := newLargeFleet(t, 20, staged)
		// Argo CD compares them all again every few minutes.
		for _, live := range f.Applications {
			live.ResourceVersion, live.Status.ReconciledAt = "later", &metav1.Time{Time: f.Now.Add(time.Minute)}
			f.store(live, live)
		}
		for _, health := range []string{"Progressing", "Degraded", "Healthy"} {
			// One pass notes the change, and the next finds nothing to do.
			if got, want := f.turn(77, health), (delivery.Work{Judged: 2 * 10}); got != want {
				t.Errorf("with stages %t, turning %s takes %+v, want %+v", staged, health, got, want)
			}
		}
		if f.pass(); f.Cache.Work != (delivery.Work{}) {
			t.Errorf("with stages %t, a settled pass takes %+v", staged, f.Cache.Work)
		}
	}
}

func TestARolloutRendersEachTargetOnceAndPassesOverTheStagesThatWait(t *testing.T) {
	t.Parallel()
	f := newLargeFleet(t, 20, true)
	spec := &f.Workload.Spec
	spec.Rollout.Stages[0].Soak = &metav1.Duration{Duration: time.Hour}
	spec.Apps = deliverytest.Clone(t, spec.Apps)
	spec.Apps[0].Source.Path, f.work = "v2", delivery.Work{}
	// All ten apps as they were, and the one as it is.
	if f.settle(); f.work.Rendered != 11*20 {
		t.Errorf("it renders %d times until the soak", f.work.Rendered)
	}
	if got, want := f.turn(3, "Progressing"), (delivery.Work{Judged: 2 * 10}); got != want {
		t.Errorf("a change in the canary takes %+v, want %+v", got, want)
	}
	f.turn(3, "Healthy")
	f.Now = f.Now.Add(2 * time.Hour)
	f.settle()
	behind := func(live *argocd.Application) bool {
		return live.Labels[v1alpha1.LabelApp] == "app0" && live.Spec.Source.Path != "v2"
	}
	if f.work.Rendered != 0 || slices.ContainsFunc(f.Applications, behind) {
		t.Errorf("the rest of the rollout renders %d times, or does not arrive", f.work.Rendered)
	}
}

// Work counts only what it knows of. Any other work for each target or cluster would allocate.
// This test runs alone, since the count is the whole process's.
func TestASettledPassAllocatesNothingForEachClusterAndKeepsNoRenders(t *testing.T) {
	for _, staged := range []bool{false, true} {
		small, large := newLargeFleet(t, 5, staged), newLargeFleet(t, 135, staged)
		count := func(f *largeFleet) float64 { return testing.AllocsPerRun(3, func() { f.pass() }) }
		if few, many := count(small), count(large); many > few+65 {
			t.Errorf("with stages %t, a pass allocates %.0f times for 5 clusters, and %.0f for 135", staged, few, many)
		}
		if got := large.turn(77, "Degraded").Rendered; got != 10 {
			t.Errorf("with stages %t, a change renders %d times, want once for each app of its cluster", staged, got)
		}
	}
}
