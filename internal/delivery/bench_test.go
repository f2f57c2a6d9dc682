package delivery_test

import (
	"fmt"
	"testing"
)

// BenchmarkAPassOverTenThousandApplications is the planning after a restart.
func BenchmarkAPassOverTenThousandApplications(b *testing.B) {
	f := newLargeFleet(b, 1000, true)
	f.Cache = nil
	for b.Loop() {
		f.pass()
	}
}

// BenchmarkOneApplicationChangesHealth is the planning in what test/bench measures: all the passes that one change takes.
func BenchmarkOneApplicationChangesHealth(b *testing.B) {
	for _, clusters := range []int{50, 1000} {
		b.Run(fmt.Sprint(10*clusters), func(b *testing.B) {
			f := newLargeFleet(b, clusters, true)
			for i := 0; b.Loop(); i++ {
				f.turn(i/2*13%len(f.Applications), []string{"Degraded", "Healthy"}[i%2])
			}
		})
	}
}
