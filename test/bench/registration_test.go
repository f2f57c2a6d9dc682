package bench

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/argofleet/argofleet/test/rig"
)

// probeCount counts the probes of a credential after its first. They come with time, whatever else is done.
type probeCount struct {
	seen    sync.Map
	repeats atomic.Int64
}

// note goes by the question for the version, which only a probe asks.
func (c *probeCount) note(request *http.Request) {
	if !strings.HasSuffix(request.URL.Path, "/version") {
		return
	}
	if _, again := c.seen.LoadOrStore(request.URL.Path+request.Header.Get("Authorization"), true); again {
		c.repeats.Add(1)
	}
}

// cpuOfProbes returns the seconds that so many probes take, from those that an idle operator makes next.
func (f *fleet) cpuOfProbes(count int64) float64 {
	if count == 0 {
		return 0
	}
	before, sample := f.probes.repeats.Load(), int64(0)
	cpu := f.cpuDuring(func() {
		rig.Eventually(f, func() error {
			now := f.probes.repeats.Load() - before
			if now > sample {
				rig.Progress()
			}
			if sample = now; sample < int64(f.clusters) {
				return fmt.Errorf("there have been only %d probes", sample)
			}
			return nil
		})
	})
	return cpu / float64(sample) * float64(count)
}

// BenchmarkRegistration reports what the shared fleet's growth took, whichever benchmark brought that about.
func BenchmarkRegistration(b *testing.B) {
	f := shared
	if f == nil || f.clusters < scaled(1000) {
		f = sharedFleet(b)
	}
	size, each := fmt.Sprint(f.clusters, " clusters"), 1000/f.grown.clusters
	report(b, row{work: "First registration: CPU for each", size: size, figure: (f.grown.cpu - f.grown.probing) * each, unit: "ms"}, timesTenth(1.25))
	report(b, row{work: "First registration: CPU for each, with the probes that fell due", size: size, figure: f.grown.cpu * each, unit: "ms"})
	report(b, row{work: "First registration: time for each", size: size, figure: f.grown.seconds * each, unit: "ms", baseline: 150, against: "1,000 " + released})
	report(b, row{work: "First registration: peak memory", size: size, figure: f.grown.peak, unit: "MiB"})
}
