package bench

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/kube/apply"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/test/lab"
	"github.com/argofleet/argofleet/test/rig"
)

// fleet is the installed instance main, and one API server that stands for many clusters, each under a path.
// They are named c0 and so on, and have the labels fleet: bench, and digit, which is their name's last.
type fleet struct {
	*testing.B
	*rig.Rig
	home     *rig.Namespace
	proxy    *lab.Proxy
	token    string
	clusters int
	// green is true while it has the apps of greenFleet.
	green bool
	// grown is what the last call of grow took.
	grown  struct{ clusters, seconds, cpu, probing, peak float64 }
	probes probeCount
}

var (
	clusterPath = regexp.MustCompile(`^/clusters/[^/]+`)
	shared      *fleet
)

func rigOptions() rig.Options {
	return rig.Options{Measured: true, Args: []string{"--log-level=info", "--pprof-bind-address=" + *pprof}}
}

// newFleet returns a fleet with no clusters, for a benchmark that cannot share one.
func newFleet(b *testing.B) *fleet { return fleetOn(b, rig.New(b, rigOptions())) }

// sharedFleet lends the fleet of scaled(1000) clusters, with an operator that has just started and is idle.
// Earlier WorkloadApps and all that they made are gone. Leave its clusters and its instance as they are.
func sharedFleet(b *testing.B) *fleet { return lendFleet(b, false) }

// greenFleet is sharedFleet with ten healthy apps on each cluster, whose status is full. Benchmarks that follow one
// another share those too, since they take minutes to write. Leave them healthy.
func greenFleet(b *testing.B) *fleet {
	if shared != nil && shared.green && shared.clusters == scaled(1000) {
		f := lendFleet(b, true)
		f.awaitRestoration()
		f.turnGreen()
		f.awaitIdle()
		return f
	}
	f := sharedFleet(b)
	f.deliver(10)
	f.turnGreen()
	f.awaitIdle()
	f.green = true
	return f
}

func lendFleet(b *testing.B, keepWorkloads bool) *fleet {
	if shared == nil {
		started, err := rig.Start(b.Context(), rigOptions())
		rig.Must(b, err)
		shared = &fleet{Rig: started} // So that it is closed, whatever follows.
		shared = fleetOn(b, started)
		rig.Must(b, shared.Operator.Stop())
	}
	f := shared
	f.B, f.home = b, f.Management.In(b, f.home.Name)
	b.Cleanup(func() { rig.Must(b, f.Operator.Stop()) })
	if f.green = keepWorkloads; !keepWorkloads {
		f.clear()
	}
	f.restart()
	if f.clusters < scaled(1000) {
		f.grow(scaled(1000))
		f.restart()
	}
	return f
}

func closeSharedFleet(keepLogs bool) error {
	if shared == nil {
		return nil
	}
	return shared.Close(keepLogs)
}

// clear removes what an earlier benchmark delivered. The operator is stopped.
func (f *fleet) clear() {
	ctx, admin := f.Context(), f.Management.Client
	letGo := client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"finalizers": null}}`))
	for _, kind := range []schema.GroupVersionKind{rig.WorkloadKind, rig.DecisionKind, rig.RolloutKind, argocd.ApplicationKind, argocd.ProjectKind} {
		list := manifest.StubList(kind)
		rig.Must(f, admin.List(ctx, list, client.InNamespace(f.home.Name)))
		rig.Must(f, apply.Each(numbers(0, len(list.Items)), func(i int) error {
			object := &list.Items[i]
			if _, instances := manifest.InstanceOwner.Of(object); instances && kind == argocd.ProjectKind {
				if _, workloads := manifest.WorkloadOwner.Of(object); !workloads {
					return nil
				}
			}
			err := admin.Delete(ctx, object)
			if err == nil && len(object.Finalizers) > 0 {
				err = admin.Patch(ctx, object, letGo)
			}
			return client.IgnoreNotFound(err)
		}))
	}
}

func fleetOn(b *testing.B, on *rig.Rig) *fleet {
	f := &fleet{B: b, Rig: on}
	f.home = f.Namespace(b)
	f.home.Apply(rig.Instance())
	f.home.AwaitInstalled()
	var err error
	f.proxy, err = f.Target.StartProxy(b.Context())
	rig.Must(b, err)
	f.proxy.Intercept(func(response http.ResponseWriter, request *http.Request, server http.Handler) {
		f.probes.note(request)
		request.URL.Path = clusterPath.ReplaceAllString(request.URL.Path, "")
		server.ServeHTTP(response, request)
	})
	f.token, err = f.Target.AdminToken(b.Context(), "provisioner")
	rig.Must(b, err)
	return f
}

func (f *fleet) cluster(name, server string) string {
	return rig.Connection(name, strings.Replace(string(f.Target.Kubeconfig(f.token)), f.Target.Server, server+"/clusters/"+name, 1)) + "\n---\n" + rig.Remote(name, fmt.Sprintf("fleet: bench, digit: %q", name[len(name)-1:]))
}

func numbers(from, to int) (all []int) {
	for i := from; i < to; i++ {
		all = append(all, i)
	}
	return all
}

// grow registers clusters until there are this many.
func (f *fleet) grow(to int) {
	before := f.probes.repeats.Load()
	f.grown.cpu = f.cpuDuring(func() {
		f.grown.seconds = f.watch(manifest.Secret, "argofleet.io/cluster").timed(to-f.clusters, func() {
			rig.Must(f, apply.Each(numbers(f.clusters, to), func(i int) error { return f.home.TryApply(f.cluster(fmt.Sprint("c", i), f.proxy.Server)) }))
		})
		f.awaitIdle()
	})
	f.grown.clusters, f.clusters = float64(to-f.clusters), to
	f.grown.probing = f.cpuOfProbes(f.probes.repeats.Load() - before)
	f.grown.peak = memoryMiB(f.B, f.Operator.PID(), "VmHWM")
	f.home.AwaitPause(6 * time.Second)
}

// restart returns once the new process is idle.
func (f *fleet) restart() {
	rig.Must(f, f.Operator.Stop())
	rig.Must(f, f.Operator.Start(f.Context()))
	f.awaitIdle()
}

func (f *fleet) writesAfterRestart() float64 {
	before := len(f.Management.Writes(f, "")) + len(f.Target.Writes(f, ""))
	f.restart()
	return float64(len(f.Management.Writes(f, "")) + len(f.Target.Writes(f, "")) - before)
}

// awaitRestoration deletes an Application, and returns its name once it is back. A new operator
// looks idle while it reads Applications, and this shows that it has them all.
func (f *fleet) awaitRestoration() (name string) {
	name = f.home.List(argocd.ApplicationKind, map[string]string{"argofleet.io/cluster": "c1"})[0].GetName()
	f.watch(argocd.ApplicationKind).timed(1, func() { f.home.Delete(argocd.ApplicationKind, name) })
	return name
}

// awaitIdle waits until passes have run, and then no more do.
func (f *fleet) awaitIdle() {
	last := ""
	rig.Eventually(f, func() error {
		time.Sleep(3 * time.Second)
		metrics, err := f.Operator.Get(f.Context(), "/metrics")
		now := fmt.Sprint(regexp.MustCompile(`(?m)^controller_runtime_(reconcile_time_seconds_count|active_workers).*$`).FindAllString(string(metrics), -1))
		if err == nil && (now != last || !regexp.MustCompile(`_count\S* [1-9]`).MatchString(now)) {
			err = errors.New("it is still at work")
		}
		if now != last {
			rig.Progress()
		}
		last = now
		return err
	})
}
