package argocd_test

import (
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/argofleet/argofleet/internal/argocd"
)

func TestAStampChangesWithAllButAPeriodicComparison(t *testing.T) {
	stamp := func(old, with string) argocd.Stamp {
		t.Helper()
		var live argocd.Application
		if err := yaml.Unmarshal([]byte(strings.Replace(provenApplication, old, with, 1)), &live); err != nil {
			t.Fatal(err)
		}
		return live.Stamped()
	}
	for _, test := range []struct {
		old, with string
		same      bool
	}{
		{`reconciledAt: "2026-01-01T00:00:11Z"`, `reconciledAt: "2026-01-01T00:03:11Z"`, true},
		{"{name: web}", `{name: web, resourceVersion: "7", generation: 7}`, true},
		{`reconciledAt: "2026-01-01T00:00:11Z"`, `reconciledAt: "2026-01-01T00:00:01Z"`, false},
		{"{name: web}", "{name: web, uid: another}", false},
		{"{name: web}", "{name: web, finalizers: [a]}", false},
		{"{name: web}", "{name: web, annotations: {a: b}}", false},
		{"targetRevision: main}", "targetRevision: main, unknownToUs: 1}", false},
		{"status: Healthy", "status: Degraded", false},
		{"revision: new", "revision: newer", false},
	} {
		if same := stamp(test.old, test.with) == stamp("", ""); same != test.same {
			t.Errorf("with %s, whether it is the same is %t", test.with, same)
		}
	}
}
