package rollout_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/delivery"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/delivery/rollout"
	"github.com/argofleet/argofleet/test/deliverytest"
)

func TestARolloutTooLargeForOneObjectIsSplitAndJoined(t *testing.T) {
	s := deliverytest.Soaked(t).WithShop()
	spec := *s.Record(2).Spec
	for i := range 40_000 {
		spec.Values = append(spec.Values, v1alpha1.RecordedValue{Key: "vars.x", Value: rollout.ClusterID(deliverytest.Key("a", deliverytest.Commit(i))) + rollout.ClusterID(deliverytest.Key(deliverytest.Commit(i), "b")) + rollout.ClusterID(deliverytest.Key("c", deliverytest.Commit(i)))})
	}
	thin, parts, err := rollout.Split("platform-2-abcdef", &spec)
	s.Expect("the parts", []any{thin.Parts, len(parts), len(thin.Values), err}, []any{[]string{"platform-2-abcdef-part-1", "platform-2-abcdef-part-2"}, 2, 0, nil})
	s.Expect("whether one part is enough", rollout.Join(&thin, parts[:1]) == nil, false)
	s.Expect("the error", rollout.Join(&thin, parts), nil)
	s.Expect("whether the content is whole", deliverytest.Encode(t, thin.RolloutContent) == deliverytest.Encode(t, spec.RolloutContent), true)
}

func FuzzAnyProgressCanBePlannedFromAndSettles(f *testing.F) {
	f.Add(`{"stages":{"(rest)":{"passedAt":"2026-01-01T00:00:00Z","left":true}},"targets":{"apps":"dns","clusters":"c d","groups":[{"until":9,"runs":[-1,99,1]}]}}`)
	f.Add(`{"stages":{"(rest)":null},"targets":{"groups":[{"runs":[0,1]}]},"withdrawn":true,"lost":[0],"takesBack":[1]}`)
	f.Fuzz(func(t *testing.T, progress string) {
		state := deliverytest.Settle(t, deliverytest.Fresh())
		state.Records[0].Progress = progress
		if result := deliverytest.Next(t, state); len(result.Delete)+len(result.Orphan) > 0 {
			t.Errorf("it removes %+v", deliverytest.OutlineOf(result))
		}
		deliverytest.Settle(t, state)
	})
}

func TestTheProgressOfALargeFleetIsSmall(t *testing.T) {
	s := deliverytest.NewScript(t)
	for i := range 500 {
		s.Join(deliverytest.Commit(i))
	}
	if size := len(deliverytest.Next(t, s.State).Rollouts.Create[0].Progress); size > 10_000 {
		t.Errorf("it takes %d bytes", size)
	}
}

func TestProgressFitsAnAnnotation(t *testing.T) {
	s := deliverytest.NewScript(t)
	s.Spec.Apps = nil
	for i := range 100 {
		s.Join(fmt.Sprint("c", i))
		one := deliverytest.App(fmt.Sprintf("platform-addon-%03d", i))
		one.Clusters = &v1alpha1.ClusterSelection{Selector: &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
			{Key: "env", Operator: "NotIn", Values: []string{fmt.Sprint("c", i)}},
		}}}
		s.Spec.Apps = append(s.Spec.Apps, one)
	}
	if size := len(deliverytest.Next(t, s.State).Rollouts.Create[0].Progress); size > 256<<10 {
		t.Fatalf("the annotation has %d bytes", size)
	}
}

func TestThePlacementsOfTheLargestFleetLeaveRoomInAnAnnotation(t *testing.T) {
	records := []rollout.Record{{Spec: &v1alpha1.WorkloadRolloutSpec{Number: 2}, Progress: "{}"}}
	history := rollout.Open(nil, deliverytest.Fresh().Workload, "", nil, records, nil)
	var clusters []render.Cluster
	for i := range delivery.MaxApplications {
		clusters = append(clusters, deliverytest.Cluster(fmt.Sprint("c", i)))
		clusters[i].UID = "first"
	}
	// No two neighbours agree, in the order in which they are stored.
	id := func(cluster render.Cluster) string { return rollout.ClusterID(cluster.NamespacedName) }
	slices.SortFunc(clusters, func(a, b render.Cluster) int { return strings.Compare(id(a), id(b)) })
	for i := range clusters {
		history.Placed(&clusters[i])["web"] = rollout.Placement{Rollout: history.Newest(), Label: 2, NeedsSync: i%2 == 0}
	}
	if size := len(history.Writes().Progress[0].Progress); size < 150<<10 || size > 220<<10 {
		t.Errorf("they take %d bytes", size)
	}
}
