package delivery_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery"
	"github.com/argofleet/argofleet/test/deliverytest"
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

// BenchmarkAStageBegins is the one plan that gives a change to all clusters but the canary. Its first write waits for it.
func BenchmarkAStageBegins(b *testing.B) {
	f := newLargeFleet(b, 1000, true)
	for i := 2; b.Loop(); i++ {
		b.StopTimer()
		f.git.Ref = deliverytest.Commit(i)
		for _, resolver := range f.Resolvers {
			f.git.LookUp(resolver, f.Now)
		}
		for f.pass(); !slices.ContainsFunc(f.Applications, func(live *argocd.Application) bool { return live.Rollout() == int64(i) }); {
			f.pass()
		}
		b.StartTimer()
		result, err := delivery.Next(f.State)
		b.StopTimer()
		if err != nil || len(result.Update) != 9990 {
			b.Fatal("it does not plan the stage: ", err)
		}
		f.settle()
		b.StartTimer()
	}
}
