package docs

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/semver"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apimachinery/pkg/util/version"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/environment"
	"sigs.k8s.io/yaml"

	"github.com/argofleet/argofleet/internal/argocd/upstream"
)

func TestTheManualHasTheListAndExamplesNameItsNewestRelease(t *testing.T) {
	list := upstream.Releases()
	for _, release := range list {
		planned := map[bool]string{true: "Planned for "}[release.EndOfLife.Planned]
		row := fmt.Sprintf("| %s | %s%s |", release.Version, planned, release.EndOfLife.Date)
		if !strings.Contains(read(t, "docs/reference/versions.md"), row) {
			t.Errorf("docs/reference/versions.md lacks %s", row)
		}
	}
	newest := list[len(list)-1].Version
	for _, file := range append(glob("examples/*.yaml", "examples/*/*.yaml", "config/samples/*.yaml"), "README.md") {
		for _, named := range matches(`(?m)^  version: (v[23]\.[\d.]+)`, read(t, file)) {
			if named != newest && named != semver.MajorMinor(newest) {
				t.Errorf("%s names %s, and not %s", file, named, newest)
			}
		}
	}
}

// This cannot know how an old API server estimates a rule's cost. Only applying the CRDs to one shows that.
func TestTheCRDsUseNothingNewerThanTheOldestKubernetes(t *testing.T) {
	floor := matches(`minKubeVersion: (\d+\.\d+)`, read(t, "config/manifests/argofleet.clusterserviceversion.yaml"))[0]
	if !strings.Contains(read(t, "docs/guides/install.md"), "Kubernetes "+floor+" or later") {
		t.Errorf("docs/guides/install.md does not ask for Kubernetes %s", floor)
	}
	libraries, rules := environment.MustBaseEnvSet(version.MustParseGeneric(floor)), 0
	check := schema.Visitor{Structural: func(node *schema.Structural) bool {
		if node.Type == "object" && len(node.Properties) == 0 && node.AdditionalProperties == nil && !node.XPreserveUnknownFields {
			t.Errorf("a rule would fail on Kubernetes %s if it read this object, which has no properties: %s", floor, node.Description)
		}
		self := model.SchemaDeclType(node, node.Properties["apiVersion"].Type != "" && node.Properties["metadata"].Type != "")
		compiled, err := cel.Compile(node, self, celconfig.PerCallLimit, libraries, cel.NewExpressionsEnvLoader())
		if err != nil {
			t.Fatal(err)
		}
		for i, rule := range node.XValidations {
			// The other fields of a rule came with 1.27 and later.
			if rules++; compiled[i].Error != nil || rule != (apiextensionsv1.ValidationRule{Rule: rule.Rule, Message: rule.Message}) {
				t.Errorf("Kubernetes %s would refuse %+v: %v", floor, rule, compiled[i].Error)
			}
		}
		return false
	}}
	for _, file := range glob("config/crd/bases/*.yaml") {
		var crd apiextensionsv1.CustomResourceDefinition
		if err := yaml.Unmarshal([]byte(read(t, file)), &crd); err != nil {
			t.Fatal(err)
		}
		if slices.ContainsFunc(crd.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.SelectableFields != nil }) {
			t.Errorf("%s has selectableFields, which need Kubernetes 1.31", file)
		}
		root := structureOf(t, &crd)
		// The API server fills in its schema.
		root.Properties["metadata"] = schema.Structural{
			Generic: schema.Generic{Type: "object"}, Extensions: schema.Extensions{XPreserveUnknownFields: true},
		}
		check.Visit(root)
	}
	if rules == 0 {
		t.Error("there are no rules")
	}
}

func structureOf(t *testing.T, crd *apiextensionsv1.CustomResourceDefinition) *schema.Structural {
	var properties apiextensions.JSONSchemaProps
	err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(crd.Spec.Versions[0].Schema.OpenAPIV3Schema, &properties, nil)
	if err != nil {
		t.Fatal(err)
	}
	structure, err := schema.NewStructural(&properties)
	if err != nil {
		t.Fatal(err)
	}
	return structure
}
