package bench

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/argofleet/argofleet/test/deliverytest"
)

// onEveryCore calls do with each number below a count.
func onEveryCore(count int, do func(int)) {
	var group sync.WaitGroup
	cores := runtime.GOMAXPROCS(0)
	for core := range cores {
		group.Go(func() {
			for i := core; i < count; i += cores {
				do(i)
			}
		})
	}
	group.Wait()
}

// BenchmarkAHundredRolloutsInMemory has no API server. Its time and memory include those of the simulated Argo CD.
func BenchmarkAHundredRolloutsInMemory(b *testing.B) {
	const managersGC = 60
	defer debug.SetGCPercent(debug.SetGCPercent(managersGC))
	debug.FreeOSMemory()
	b.Cleanup(debug.FreeOSMemory)
	clusters, workloads := deliverytest.Rings(1000), make([]*deliverytest.Large, scaled(100))
	onEveryCore(len(workloads), func(i int) {
		workloads[i] = deliverytest.NewLarge(b, fmt.Sprint("team", i), clusters, 1)
		workloads[i].Push(2)
	})
	if b.Failed() {
		return
	}
	began, peak, busy := time.Now(), 0.0, slices.Repeat([]bool{true}, len(workloads))
	for slices.Contains(busy, true) && !b.Failed() {
		onEveryCore(len(workloads), func(i int) { busy[i] = workloads[i].Tick() })
		peak = max(peak, residentMiB(b, os.Getpid()))
	}
	seconds := time.Since(began).Seconds()
	for _, workload := range workloads {
		if workload.Specs != len(clusters) {
			b.Fatalf("%s wrote %d specs for %d clusters", workload.Workload.Name, workload.Specs, len(clusters))
		}
	}
	size := fmt.Sprintf("%d WorkloadApps, %d clusters", len(workloads), len(clusters))
	took, held := row{work: "Rollouts at once, in memory", size: size, figure: seconds, unit: "s"}, row{work: "Memory during those", size: size, figure: peak / 1024, unit: "GiB"}
	if fullSize {
		const hub = "KubeFleet's report, on a real hub"
		took.baseline, took.against, held.baseline, held.against = 240, hub, 16, hub
	}
	report(b, took, atMost(240))
	report(b, held, atMost(2))
}
