package delivery_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/test/deliverytest"
)

func TestACommitCostsOneWriteAnApplicationAndLittleElseHoweverManyThereAre(t *testing.T) {
	const apps = 2
	for _, clusters := range []int{20, 200} {
		l := deliverytest.NewLarge(t, "platform", deliverytest.Rings(clusters), apps)
		began := l.Now
		l.Push(2)
		l.Finish()
		if got, want := [3]int{l.Specs, l.OtherWrites, l.Rendered}, [3]int{apps * clusters, 0, 2 * apps}; got != want {
			t.Errorf("on %d clusters, the specs, other writes and renderings are %v, want %v", clusters, got, want)
		}
		if seconds := int(l.Now.Sub(began).Seconds()); l.Passes > seconds+10 || l.RecordWrites > 2*seconds {
			t.Errorf("on %d clusters, %d seconds take %+v", clusters, seconds, l.Work)
		}
	}
}

func TestACommitToOtherFoldersCostsOneRenderingOfEachInputAndANote(t *testing.T) {
	l := deliverytest.NewLarge(t, "team", deliverytest.Rings(100), 2)
	same := map[string]map[string]string{"team-0": {}, "team-1": {}}
	l.Files = map[string]map[string]map[string]string{deliverytest.Head: same, deliverytest.Commit(2): same}
	l.Push(2)
	if l.Tick() {
		t.Errorf("it waits: %v", l.Plan.Blocked)
	}
	if want := (deliverytest.Work{Passes: 3, RecordWrites: 2}); l.Work != want || l.Rendered != 4 || len(l.Records) != 1 {
		t.Errorf("it takes %+v and %d renderings, and has %d records", l.Work, l.Rendered, len(l.Records))
	}
}

// underWay has given a change to the first of two stages, which has twelve clusters.
func underWay(t *testing.T, prepare func(*deliverytest.Script)) *deliverytest.Script {
	var first []string
	for i := range 12 {
		first = append(first, fmt.Sprint("c", i))
	}
	s := deliverytest.NewScript(t, append(first, "prod")...)
	s.Spec.Apps = append(s.Spec.Apps[:1], deliverytest.App("web"), deliverytest.App("db"))
	s.Spec.Apps[2].Clusters = &v1alpha1.ClusterSelection{Names: first[:6]}
	s.Spec.Rollout.Stages = []v1alpha1.Stage{deliverytest.StageOf(first...)}
	prepare(s.Settle())
	s.Change("v2")
	s.PassAnyhow()
	return s
}

func TestNothingFollowsFromLessThanABatch(t *testing.T) {
	for name, test := range map[string]struct {
		prepare func(*deliverytest.Script)
		size    int
	}{
		"all must be ready":   {func(*deliverytest.Script) {}, 30},
		"two may lag":         {func(s *deliverytest.Script) { s.Spec.Rollout.Stages[0].MaxUnavailable = 2 }, 24},
		"most may lag":        {func(s *deliverytest.Script) { s.Spec.Rollout.Stages[0].MaxUnavailable = 11 }, 2},
		"clusters take turns": {func(s *deliverytest.Script) { s.Spec.Rollout.MaxConcurrent = 11 }, 1},
		"an app waits on three": {func(s *deliverytest.Script) {
			s.Spec.Apps[2].DependsOn, s.Spec.Apps[2].Clusters.Names = []string{"dns"}, []string{"c0", "c1", "c2"}
		}, 18},
		"an app waits on all": {func(s *deliverytest.Script) { s.Spec.Apps[1].DependsOn = []string{"dns"} }, 1},
	} {
		t.Run(name, func(t *testing.T) {
			s := underWay(t, test.prepare)
			batch := s.Plan.Batch
			s.Expect("the size", batch.Size, test.size)
			covered := slices.DeleteFunc(slices.Clone(s.Applications), func(live *argocd.Application) bool { return !batch.Clusters.Has(render.ClusterKey(live)) })
			places := deliverytest.Places(covered)
			// The clusters with the fewest apps come first, which is the quickest way to pass.
			slices.SortStableFunc(places, func(a, b string) int { return number(b) - number(a) })
			s.Green(places[:batch.Size-1]...)
			s.Pass()
			s.Expect("the transitions", s.Transitions, nil)
			if len(batch.Clusters) == 12 {
				s.Green(places[batch.Size-1])
				s.Pass("update prod/dns", "update prod/web")
			}
		})
	}
}

func number(place string) (cluster int) {
	_, _ = fmt.Sscanf(place, "c%d/", &cluster)
	return cluster
}

func TestOnlyAStepTowardsBeingReadyIsRoutine(t *testing.T) {
	s := underWay(t, func(*deliverytest.Script) {})
	turn := func(health string) func(*argocd.Application) {
		return func(live *argocd.Application) { deliverytest.Compare(live, s.Now, s.Ref, health) }
	}
	for name, test := range map[string]struct {
		place  string
		change func(*argocd.Application)
		want   string
	}{
		"it is compared":       {"c0/dns", turn("Progressing"), "true false"},
		"it becomes ready":     {"c0/dns", turn("Healthy"), "true true"},
		"it fails":             {"c0/dns", turn("Degraded"), "false false"},
		"a settled one lapses": {"prod/dns", turn("Progressing"), "false false"},
		"it is edited":         {"c0/dns", func(live *argocd.Application) { live.Spec.Source.Path = "by-hand" }, "false false"},
		"it is held":           {"c0/dns", func(live *argocd.Application) { live.Annotations[v1alpha1.AnnotationHold] = "true" }, "false false"},
		"it is being deleted":  {"c0/dns", func(live *argocd.Application) { live.DeletionTimestamp = &metav1.Time{Time: s.Now} }, "false false"},
	} {
		after := s.At(test.place).DeepCopy()
		test.change(after)
		s.Expect("when "+name, fmt.Sprint(delivery.Routine(s.At(test.place), after)), test.want)
	}
	reminded := s.At("prod/dns").DeepCopy()
	reminded.Annotations[v1alpha1.AnnotationReminded] = "2026-01-01T12:00:00Z"
	s.Expect("when its reminder is removed", fmt.Sprint(delivery.Routine(reminded, s.At("prod/dns"))), "true false")
	s.Expect("when it is gone", fmt.Sprint(delivery.Routine(s.At("c0/dns"), nil)), "false false")
}

func TestABacklogInArgoCDIsRemindedAFewAtATime(t *testing.T) {
	s := underWay(t, func(*deliverytest.Script) {})
	s.Wait(time.Minute)
	for _, want := range []int{16, 14, 0} {
		s.Pass()
		s.Expect("the reminders, and whether a pass follows soon", []any{len(s.Plan.Update), s.Plan.RecheckAfter == time.Second}, []any{want, want == 16})
	}
}
