package deliverytest

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery"
	"github.com/argofleet/argofleet/internal/delivery/rollout"
)

// maxChecked is the largest fleet that Next plans twice.
const maxChecked = 20

// caches holds one for each WorkloadApp of each running test.
var caches sync.Map

// CacheOf returns the one that a test's passes of a WorkloadApp share.
func CacheOf(t testing.TB, state *delivery.State) *delivery.Cache {
	key := [2]any{t, state.Workload.Name}
	cache, known := caches.LoadOrStore(key, &delivery.Cache{})
	if !known {
		t.Cleanup(func() { caches.Delete(key) })
	}
	return cache.(*delivery.Cache)
}

// NextChecked is delivery.Next. It plans again with the Cache that the test's earlier
// passes have left, and ends the test unless that gives exactly the same.
func NextChecked(t testing.TB, state delivery.State) (*delivery.Result, error) {
	t.Helper()
	want, err := delivery.Next(state)
	// Tests edit these in place, which no informer does.
	state.Cache, state.Workload = CacheOf(t, &state), state.Workload.DeepCopy()
	state.Clusters, state.Destinations = slices.Clone(state.Clusters), Clone(t, state.Destinations)
	for i := range state.Clusters {
		cluster := &state.Clusters[i]
		cluster.Labels, cluster.Vars = maps.Clone(cluster.Labels), maps.Clone(cluster.Vars)
	}
	got, cachedErr := delivery.Next(state)
	if fmt.Sprint(err) != fmt.Sprint(cachedErr) {
		t.Fatalf("with the cache the error is %v, and without it %v", cachedErr, err)
	}
	if a, b := withoutWorkings(want), withoutWorkings(got); !reflect.DeepEqual(a, b) {
		t.Fatalf("the cache changes the result (-without +with):\n%s", cmp.Diff(a, b, cmp.Exporter(func(reflect.Type) bool { return true })))
	}
	return want, err
}

// withoutWorkings leaves out what a transition's rollout has prepared for rendering.
func withoutWorkings(result *delivery.Result) *delivery.Result {
	if result == nil {
		return nil
	}
	plain := *result
	plain.Transitions = slices.Clone(result.Transitions)
	for i, one := range plain.Transitions {
		if r := one.Rollout; r != nil {
			plain.Transitions[i].Rollout = &rollout.Rollout{Name: r.Name + argocd.JSON(&r.Progress), Spec: r.Spec}
		}
	}
	return &plain
}
