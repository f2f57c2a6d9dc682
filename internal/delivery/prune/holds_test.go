package prune_test

import (
	"fmt"
	"testing"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/delivery"
	"github.com/argofleet/argofleet/internal/delivery/plan"
	"github.com/argofleet/argofleet/test/deliverytest"
)

func causes(s *deliverytest.Script) (all []string) {
	for _, one := range s.Plan.Blocked {
		all = append(all, fmt.Sprintf("%s/%s %s %t", one.Cluster, one.App, one.Reason, one.Healthy))
	}
	return all
}

func TestAHoldCoversWhatItNamesAndIsReportedOnce(t *testing.T) {
	for annotation, want := range map[string]struct {
		holds       []string
		place, says string
	}{
		`[{"app":"web","by":"ada"}]`:    {[]string{"hold a/web", "hold b/web"}, "/web", "by ada (unverified); to go on, run kubectl argofleet release wapp/"},
		`[{"cluster":"b"}]`:             {[]string{"hold b/dns", "hold b/web"}, "b/", " --on b"},
		`[{"app":"web","cluster":"a"}]`: {[]string{"hold a/web"}, "a/web", "/web --on a"},
		`[{"freeze":true}]`:             {[]string{"hold a/dns", "hold a/web", "hold b/dns", "hold b/web"}, "/", "release --all"},
		`[{"app":"web"`:                 {[]string{"hold a/dns", "hold a/web", "hold b/dns", "hold b/web"}, "/", "holds everything"},
	} {
		s := deliverytest.NewScript(t, "a", "b").Settle()
		s.Annotate(v1alpha1.AnnotationHold, annotation)
		s.Expect("holds at a standstill", len(delivery.Standstill(s.State).Update), len(want.holds))
		s.Pass(want.holds...)
		s.BlockedBy(v1alpha1.ReasonHeld, want.says)
		s.Expect("the causes", causes(s), []string{want.place + " Held false"})
		s.Expect("the count", plan.Count(s.Plan.Summary), fmt.Sprintf("4 of 4 Applications healthy, %d held", len(want.holds)))
	}
}

func TestAHoldOnAnAppKeepsItFromBeingMadeOrRestored(t *testing.T) {
	s := deliverytest.NewScript(t, "a").Settle()
	s.Annotate(v1alpha1.AnnotationHold, `[{"app":"web"}]`)
	s.Gone("a/web", "a/dns")
	s.Expect("what is restored at once", len(delivery.Restorations(s.State)), 1)
	s.Join("b")
	s.Settle().Pass()
	s.Expect("the Applications", len(s.Applications), 2)
	s.Expect("the causes", causes(s), []string{"/web Held false", "a/web Progressing false", "b/web Progressing false"})

	s.Annotate(v1alpha1.AnnotationHold, `[{"app":"wbe"}]`)
	s.Settle().Pass()
	s.Expect("the Applications, causes and warnings", []int{len(s.Applications), len(s.Plan.Blocked), len(s.Plan.Warnings)}, []int{4, 0, 1})
}

func TestAHoldHidesNoFailure(t *testing.T) {
	s := deliverytest.NewScript(t, "a", "b").Settle()
	s.Annotate(v1alpha1.AnnotationHold, "true")
	s.Settle().Turn("Degraded", "b/web")
	s.Pass()
	s.Expect("the causes", causes(s), []string{"b/web ApplicationFailed false", "/ Held false"})
	s.Expect("the count", plan.Count(s.Plan.Summary), "3 of 4 Applications healthy, 3 held")
}

func TestWhatOnlyWaitsForItsTurnIsCountedAsHealthy(t *testing.T) {
	s := deliverytest.NewScript(t, "a").Settle()
	s.Change("v2")
	s.Pass("update a/dns")
	s.Expect("the causes", causes(s), []string{"a/dns Progressing false", "a/web WaitingForDependency true"})
	s.Expect("the count", plan.Count(s.Plan.Summary), "1 of 2 Applications healthy, 1 waiting")
	s.Turn("Progressing", "a/web")
	s.Plan = deliverytest.Next(t, s.State)
	s.Expect("what waits and is healthy", s.Plan.Summary.Waiting, 0)
}
