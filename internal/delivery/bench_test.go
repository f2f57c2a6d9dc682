package delivery_test

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/delivery"
	"github.com/argofleet/argofleet/test/deliverytest"
)

// BenchmarkAPassOverTenThousandApplications is the planning in what test/bench times as a restoration.
func BenchmarkAPassOverTenThousandApplications(b *testing.B) {
	state := deliverytest.Fresh()
	state.Clusters, state.Workload.Spec.Apps = nil, nil
	for i := range 1000 {
		state.Clusters = append(state.Clusters, deliverytest.Cluster(fmt.Sprint("c", i)))
	}
	for i := range 10 {
		entry := deliverytest.App(fmt.Sprint("app", i))
		entry.Source.Helm = &v1alpha1.HelmSource{ValuesObject: &runtime.RawExtension{Raw: []byte(`{"cluster":"${cluster.name}"}`)}}
		state.Workload.Spec.Apps = append(state.Workload.Spec.Apps, entry)
	}
	first, err := delivery.Next(state)
	if err != nil {
		b.Fatal(err)
	}
	state.Records = first.Rollouts.Create
	for _, application := range first.Create[1:] {
		state.Applications = append(state.Applications, application)
	}
	for b.Loop() {
		if plan, err := delivery.Next(state); err != nil || len(plan.Create) != 1 {
			b.Fatal("it does not restore the one that is missing", err)
		}
	}
}
