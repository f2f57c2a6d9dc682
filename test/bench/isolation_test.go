package bench

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/argofleet/argofleet/internal/kube/apply"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/test/rig"
)

// BenchmarkUnrelatedSecrets compares two fresh starts, with half of the Secrets in Argo CD's own namespace.
func BenchmarkUnrelatedSecrets(b *testing.B) {
	f := newFleet(b)
	f.restart()
	before, namespaces := residentMiB(b, f.Operator.PID()), []*rig.Namespace{f.home, f.Namespace(b)}
	rig.Must(b, apply.Each(numbers(0, scaled(2000)), func(i int) error {
		return namespaces[i%2].TryApply(rig.Secret(fmt.Sprint("unrelated-", i), "data", strings.Repeat(rand.Text(), 50_000/26)))
	}))
	f.restart()
	report(b, row{work: "Memory for unrelated Secrets of 50 KB", size: fmt.Sprint(scaled(2000)), figure: residentMiB(b, f.Operator.PID()) - before, unit: "MiB"}, atMost(10))
}

// BenchmarkRegisteringAmongDeadClusters times from applying a cluster until its Secret is there, with a proven token.
func BenchmarkRegisteringAmongDeadClusters(b *testing.B) {
	f := newFleet(b)
	hole, err := f.Lab.StartBlackHole()
	rig.Must(b, err)
	rig.Must(b, apply.Each(numbers(0, scaled(100)), func(i int) error { return f.home.TryApply(f.cluster(fmt.Sprint("dead", i), hole)) }))
	var times []float64
	for i := range 11 {
		f.home.AwaitPause(time.Second)
		times = append(times, f.watch(manifest.Secret, "argofleet.io/cluster").timed(1, func() { f.home.Apply(f.cluster(fmt.Sprint("c", i), f.proxy.Server)) }))
	}
	report(b, row{work: "Registering a cluster among dead ones", size: fmt.Sprint(scaled(100), " dead"), figure: median(times), unit: "s"}, atMost(0.5))
}
