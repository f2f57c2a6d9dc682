package v1alpha1

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestOnlyFalseAndAWellFormedListHoldLessThanEverything(t *testing.T) {
	const all = "db@eu db@us web@eu web@us"
	for value, want := range map[string]struct{ covers, says string }{
		" False\n":                           {"", ""},
		"":                                   {all, "held"},
		"true":                               {all, "held"},
		"[]":                                 {all, `held: "[]"`},
		"[INC-1] slow":                       {all, `held: "[INC-1] slow"`},
		"[\r\n {\"app\": \"web\"}\r\n]\r\n":  {"web@eu web@us", "held"},
		`[{"cluster": "team/eu"}]`:           {"db@eu web@eu", "held"},
		`[{"app": "db", "cluster": "us"}]`:   {"db@us", "held"},
		`[{"app": "db"}, {"cluster": "us"}]`: {"db@eu db@us web@us", "held; held"},
		`[{"app": "db"}`:                     {all, "holds everything"},
		`{"app": "db"}`:                      {all, "lacks the ["},
		`[{"App": "db"}]`:                    {all, "unknown field"},
		`[{"app": "db", "app": "web"}]`:      {all, "duplicate field"},
		`[{"app": "db", "at": "noon"}]`:      {all, "holds everything"},
		`[{"freeze": true, "by": "ada", "at": "2031-02-03T13:00:00+01:00", "reason": "a\nb"}]`: {
			all, `held in a freeze by ada (unverified) since 2031-02-03 12:00 UTC: "a\nb"`,
		},
	} {
		metadata := metav1.ObjectMeta{Namespace: "team", Annotations: map[string]string{AnnotationHold: value}}
		holds := HoldsOf(&WorkloadApp{ObjectMeta: metadata})
		var covered []string
		for target := range strings.FieldsSeq(all) {
			if app, cluster, _ := strings.Cut(target, "@"); holds.Covers(app, cluster) {
				covered = append(covered, target)
			}
		}
		if got := strings.Join(covered, " "); got != want.covers || !strings.Contains(holds.String(), want.says) {
			t.Errorf("%q covers %q and says %q, want %q", value, got, holds, want)
		}
		if held := IsHeld(&ManagedCluster{ObjectMeta: metadata}); held != (want.covers != "") {
			t.Errorf("a ManagedCluster with %q being held is %t", value, held)
		}
	}
}
