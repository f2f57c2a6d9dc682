package docs

import (
	"errors"
	"maps"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/argofleet/argofleet/internal/cli/input"
)

// least holds the smallest spec of each kind. A sample that shows only some fields is tried in each.
var least = map[string]string{
	"ArgoCDInstance": "{version: v3.2}",
	"ManagedCluster": "{instanceRef: {name: main}, connection: {eks: {name: prod, region: eu-west-1}}}",
	"WorkloadApp":    "{instanceRef: {name: main}, clusters: {selector: {}}, apps: [{name: web, source: {repoURL: https://example.com/web.git, path: web}}]}",
}

// judge has the API server's own validation read a text, with the CRDs.
func judge(t *testing.T, text string) input.Findings {
	documents, findings, err := input.Files{Paths: []string{"-"}, Stdin: strings.NewReader(text), Namespace: "argocd"}.Read()
	if err != nil || len(documents)+len(findings) == 0 {
		t.Errorf("there is no resource in this (%v):\n%s", err, text)
	}
	return findings
}

func judgeFields(t *testing.T, sample string) (findings input.Findings) {
	for kind, base := range least {
		var spec, fields map[string]any
		if err := errors.Join(yaml.Unmarshal([]byte(base), &spec), yaml.UnmarshalStrict([]byte(sample), &fields)); err != nil {
			t.Fatalf("%v in:\n%s", err, sample)
		}
		maps.Copy(spec, fields)
		text, _ := yaml.Marshal(map[string]any{"apiVersion": "argofleet.io/v1alpha1", "kind": kind, "metadata": map[string]string{"name": "sample"}, "spec": spec})
		refused := judge(t, string(text))
		if len(refused) == 0 {
			return nil
		}
		findings.Add(refused...)
	}
	return findings
}

func TestTheCRDsAcceptEverySample(t *testing.T) {
	tried := 0
	for _, page := range pages(t) {
		for _, sample := range matches("(?s)```yaml\n(.*?)```", read(t, page)) {
			try := judgeFields
			if tried++; strings.Contains(sample, "apiVersion: argofleet.io") {
				try = judge
			}
			if findings := try(t, sample); len(findings) > 0 {
				t.Errorf("%s: %v in:\n%s", page, findings, sample)
			}
		}
	}
	if tried == 0 || len(judgeFields(t, "scope: Everything")) == 0 {
		t.Error("this test cannot fail")
	}
}
