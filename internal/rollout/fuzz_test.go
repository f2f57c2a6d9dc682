package rollout_test

import (
	"bytes"
	"encoding/json"
	"testing"
	"unicode/utf8"

	"sigs.k8s.io/yaml"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/rollout"
)

func FuzzAVariableStaysText(f *testing.F) {
	for _, value := range []string{"a\nb: c", "${cluster.name}", "0777", "'\"}{", "*a", "no"} {
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, value string) {
		state := fresh()
		state.Clusters, state.Workload.Spec.Apps = state.Clusters[:1], state.Workload.Spec.Apps[:1]
		state.Clusters[0].Vars = map[string]string{"v": value}
		state.Workload.Spec.Apps[0].Source.Helm = &v1alpha1.HelmSource{Values: "key: ${cluster.vars.v}"}
		// An API server stores no other text, and a value that is refused makes no Application.
		if plan := next(t, state); utf8.ValidString(value) && len(plan.Create) > 0 {
			var values map[string]any
			if err := yaml.Unmarshal([]byte(plan.Create[0].Spec.Source.Helm.Values), &values); err != nil || len(values) != 1 || values["key"] != value {
				t.Errorf("the values are %q, %v", values, err)
			}
		}
	})
}

func FuzzAnyLedgerCanBePlannedFromAndStoredAgain(f *testing.F) {
	f.Add([]byte(`{"versions":[{"id":"a","spec":"b"}],"stages":{"":{"proven":"a"}},"placements":[{"apps":{"dns":"a"},"clusters":{"c":"d"}}]}`))
	f.Add([]byte(`{"placements":[{"apps":null,"clusters":{"":""}}],"approved":[""]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		state := fresh()
		if json.Unmarshal(text, &state.Ledger) != nil {
			return
		}
		plan := next(t, state)
		if len(plan.Delete)+len(plan.Orphan) > 0 {
			t.Error("it removes what does not exist")
		}
		var again rollout.Ledger
		stored := []byte(encode(t, plan.Ledger))
		if err := json.Unmarshal(stored, &again); plan.Ledger != nil && (err != nil || !bytes.Equal(stored, []byte(encode(t, again)))) {
			t.Errorf("%s does not read back: %v", stored, err)
		}
	})
}
