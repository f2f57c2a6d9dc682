package rollout_test

import (
	"testing"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/rollout"
)

func TestOnlyWhatIsStillWantedAsItWasIsRestoredAtOnce(t *testing.T) {
	for name, change := range map[string]func(*rollout.State){
		"":         func(*rollout.State) {},
		"new spec": func(state *rollout.State) { state.Workload.Spec.Apps[1].Source.Path = "v2" },
		"held": func(state *rollout.State) {
			state.Workload.Annotations = map[string]string{v1alpha1.AnnotationHold: "true"}
		},
		"draining": func(state *rollout.State) { state.Clusters[1].Draining = true },
		"rebuilt":  func(state *rollout.State) { state.Clusters[1].UID = "another" },
		"unselected": func(state *rollout.State) {
			state.Workload.Spec.Clusters.Selector.MatchLabels = map[string]string{"env": "dev"}
		},
	} {
		state := fresh()
		first := next(t, state)
		state.Ledger = *first.Ledger
		for _, application := range first.Create[:3] {
			state.Applications = append(state.Applications, *application)
		}
		change(&state)
		want := "null"
		if name == "" {
			want = encode(t, first.Create[3:])
		}
		if got := encode(t, rollout.Restorations(state)); got != want {
			t.Errorf("%s: it restores %s, want %s", name, got, want)
		}
	}
}
