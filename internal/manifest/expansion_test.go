package manifest_test

import (
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/argofleet/argofleet/internal/manifest"
)

var expansions = map[string]string{
	"a: &a {b: c}\nd: *a\ne: {<<: *a}":            "",
	"a: 'x & y * z'":                              "",
	"[" + strings.Repeat("{a: [b]},", 2000) + "]": "",
	"a: &a " + strings.Repeat("x", 9000) + "\nb: [" + strings.Repeat("*a,", 200) + "]": "more than 1 MiB",
	strings.Repeat("{a: ", 2000) + strings.Repeat("}", 2000):                           "more than 1 MiB",
	"a: &a b\ntoken: *secret": "not valid YAML",
}

func TestOnlyYAMLThatSwellsIsRefused(t *testing.T) {
	for text, want := range expansions {
		err := manifest.CheckExpansion(text)
		if (err == nil) != (want == "") || (err != nil && (!strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret"))) {
			t.Errorf("%.30q gives %v, want %q", text, err, want)
		}
	}
}

func FuzzWhatPassesTheExpansionCheckStaysSmall(f *testing.F) {
	for text := range expansions {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if manifest.CheckExpansion(text) != nil {
			return
		}
		// JSON writes some characters as six.
		if expanded, _ := yaml.YAMLToJSON([]byte(text)); len(expanded) > 6*(4*len(text)+1<<20) {
			t.Errorf("%d bytes became %d", len(text), len(expanded))
		}
	})
}
