package bench

import (
	"fmt"
	"testing"
)

// BenchmarkRegistration reports what the shared fleet's growth took, whichever benchmark brought that about.
func BenchmarkRegistration(b *testing.B) {
	f := shared
	if f == nil || f.clusters < scaled(1000) {
		f = sharedFleet(b)
	}
	size, each := fmt.Sprint(f.clusters, " clusters"), 1000/f.grown.clusters
	report(b, row{work: "First registration: CPU for each", size: size, figure: f.grown.cpu * each, unit: "ms"}, timesTenth(1.25))
	report(b, row{work: "First registration: time for each", size: size, figure: f.grown.seconds * each, unit: "ms", baseline: 150, against: "1,000 " + released})
	report(b, row{work: "First registration: peak memory", size: size, figure: f.grown.peak, unit: "MiB"})
}
