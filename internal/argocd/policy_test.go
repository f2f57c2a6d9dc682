package argocd_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/argofleet/argofleet/internal/argocd"
)

func TestAPolicyIsReadAsArgoCDReadsIt(t *testing.T) {
	for policy, want := range map[string]string{
		"# note\n\n  g, \"CN=ops,DC=example\", role:ops\np,role:ops,logs,get,*/*,deny\n": "[CN=ops,DC=example role:ops] <nil>",
		"g, ops":                        "g, SUBJECT, ROLE",
		"g; ops; role:admin":            "starts with p or g",
		"P, a, logs, get, *, allow":     "starts with p or g",
		"p, a, logs, get, *":            "allow or deny",
		"p, a, logs, get, *, Deny":      "allow or deny",
		"p, a, logs, get, *, deny # no": "allow or deny",
		"g, ops , role:admin":           "a space before its comma",
		"g, , role:admin":               "a field is empty",
		"\ng, o\"ps, role:admin":        "line 2",
	} {
		if got := fmt.Sprint(argocd.ParsePolicy(policy)); !strings.Contains(got, want) {
			t.Errorf("%q gave %s, want %s", policy, got, want)
		}
	}
}
