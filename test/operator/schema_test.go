package operator

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/argofleet/argofleet/test/lab"
	"github.com/argofleet/argofleet/test/rig"
)

func managedCluster(spec string) string {
	return rig.Resource(rig.ClusterKind.Kind, "name: local", spec)
}

var refusedBySchema = map[string]string{
	version("latest"):       "must be a release of Argo CD",
	version("v3.2.11/../x"): "must be a release of Argo CD",
	rig.Instance("chart: {repo: 'https://a', version: 1.0.0}"):                             "exactly one of version and chart",
	fromChart("repo: 'https://a', version: 1.0.0", "ha: {enabled: true}"):                  "its values take the place of",
	fromChart("repo: 'https://user:password@a', version: 1.0.0"):                           "put credentials in secretRef",
	fromChart("repo: 'http://a', version: 1.0.0"):                                          "must start with https://",
	fromChart("repo: 'https://a', version: 9.x"):                                           "an exact version",
	rig.Instance("home: {connection: {inCluster: {}}}"):                                    "a home is another cluster",
	rig.Instance("scope: All"):                                                             `supported values: "Namespace", "Cluster"`,
	rig.Resource(rig.InstanceKind.Kind, "name: "+strings.Repeat("a", 64), "version: v3.2"): "at most 63 characters",

	rig.Resource(rig.ClusterKind.Kind, "name: new", "instanceRef: {name: main}, connection: {}"):   "or else inCluster alone",
	managedCluster("instanceRef: {name: main}, connection: {inCluster: {}, secretRef: {name: a}}"): "or else inCluster alone",
	managedCluster("instanceRef: {name: main}, connection: {secretRef: {name: a}}"):                "inCluster cannot be added or removed",
	managedCluster("instanceRef: {name: other}, connection: {inCluster: {}}"):                      "instanceRef cannot be changed",
	rig.Remote("prod", "", "deletionTimeout: 30d"):                                                 "must be a duration",
	rig.Remote("prod", "", "deletionTimeout: 9999999h"):                                            "must be a duration",

	managedCluster("instanceRef: {name: main}, connection: {inCluster: {}}, kubeconfigSecret: {name: a}"):                               "inCluster takes no",
	managedCluster("instanceRef: {name: main}, connection: {inCluster: {}, server: a}"):                                                 "go with secretRef",
	rig.Remote("prod", "", "credential: {mode: IAM, roleARN: 'arn:aws:iam::111122223333:role/a'}"):                                      "mode IAM needs connection.eks",
	rig.Remote("prod", "", "credential: {roleARN: 'arn:aws:iam::111122223333:role/a'}"):                                                 "roleARN goes with mode IAM",
	rig.Remote("prod", "", "credential: {rotateAfter: 1m}"):                                                                             "at least 2m",
	rig.Remote("prod", "", "access: [{principalARN: 'arn:aws:sts::111122223333:assumed-role/a/b', level: View}]"):                       "principalARN",
	rig.Resource(rig.ClusterKind.Kind, "name: a", "instanceRef: {name: main}, connection: {eks: {name: a, region: evil.example.com/}}"): "region",

	rig.Instance("home: {connection: {eks: {name: a, region: us-east-1}, gke: {project: a, location: us-east1, name: a}}}"): "only one of eks, gke and aks",
	rig.Instance("home: {connection: {gke: {project: a, location: '-', name: a}}}"):                                         "gke.location",
	rig.Instance("home: {connection: {aks: {subscriptionID: '', resourceGroup: a, name: a}}}"):                              "aks.subscriptionID",
	rig.Instance("repositories: [{url: u, ecr: {}, acr: {}}]"):                                                              "only one of secretRef, ecr, artifactRegistry and acr",
	rig.Instance("repositories: [{url: u, artifactRegistry: {}}]"):                                                          "serviceAccount: Required",

	rig.Instance("server: {host: a, ingress: {}, route: {}}"): "ingress or route, not both",

	rig.Instance("discovery: [{}]"): "at least one of secretType, selector and namePattern",

	rig.Instance("accounts: [{name: ci.bot}]"):                                    "splits names at a dot",
	rig.Instance("accounts: [{name: admin}]"):                                     "configure it with spec.admin",
	rig.Instance(`accounts: [{name: ci, role: "readonly\ng, ci, role:admin"}]`):   "role",
	rig.Instance("accounts: [{name: ci, token: {secretName: s, lifetime: 30d}}]"): "at least 1m",
	rig.Instance("accounts: [{name: ci, token: {secretName: s, lifetime: 5s}}]"):  "at least 1m",
	rig.Instance("server: {ingress: {}}"):                                         "an ingress needs server.host",
	rig.Instance("server: {host: 'https://a.example.com'}"):                       "no scheme",
	rig.Instance("components: {server: {resources: {limits: {cpu: 1e1.5}}}}"):     "cpu",
	rig.Instance("components: {server: {enabled: false}}"):                        "enabled",
	rig.Instance("repositories: [{url: u, prefix: true}]"):                        "needs secretRef",

	rig.Workload("", app("web")):                                              "exactly one of names and selector",
	rig.Workload("names: []", app("web")):                                     "exactly one of names and selector",
	rig.Workload("names: [a], selector: {}", app("web")):                      "exactly one of names and selector",
	rig.Workload("selector: {}", app("web")+", timeout: 1d"):                  "must be a duration",
	rig.Workload("selector: {}", "name: web"):                                 "exactly one of source and sources",
	rig.Workload("selector: {}", "name: web, sources: [{path: p}]"):           "each source needs repoURL",
	rig.Workload("selector: {}", app("web"), app("web")):                      "duplicate",
	rig.Workload("selector: {}", app(strings.Repeat("a", 54))):                "53",
	rig.Workload("selector: {}", "name: web, source: {repoURL: r, chart: c}"): "a chart needs targetRevision",
	rig.Workload("selector: {}", "name: web, source: {repoURL: '*'}"):         "repoURL",

	rig.Workload("selector: {}", app("web")+", syncPolicy: {retry: {backoff: {factor: 0}}}"): "greater than or equal to 1",
	rig.Workload("selector: {}", app("web")+", syncPolicy: {retry: {limit: many}}"):          "retry.limit in body should match",
	rig.Workload("selector: {}", app("web")+", syncPolicy: {automated: {prune: 'true'}}"):    "automated.prune in body should match",

	decision("rollout: a-1-3f9a1c, action: Skip"):               `supported values: "Approve", "Undo", "Retry", "Promote"`,
	decision("rollout: a-1-3f9a1c, action: Undo, stage: prod"):  "remove stage",
	decision("rollout: a-1-3f9a1c, action: Retry, stage: prod"): "remove stage",
	decision("rollout: 'A 1', action: Undo"):                    "spec.rollout",
	decision("action: Undo"):                                    "spec.rollout: Required",
	recorded("number: 0, cause: SpecChange, specDigest: a"):     "spec.number",
	recorded("number: 1, cause: Whim, specDigest: a"):           `supported values: "SpecChange"`,
}

func decision(spec string) string { return rig.Resource(rig.DecisionKind.Kind, "name: sample", spec) }

func recorded(spec string) string { return rig.Resource(rig.RolloutKind.Kind, "name: sample", spec) }

func TestTheSchemaRefusesByName(t *testing.T) {
	t.Parallel()
	namespace := shared.Namespace(t)
	namespace.Apply(rig.InCluster())
	for document, phrase := range refusedBySchema {
		if err := namespace.TryApply(document, client.DryRunAll); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%s\ngave %v, want %q", document, err, phrase)
		}
	}
}

// generateName matches what an apply cannot take.
var generateName = regexp.MustCompile(`generateName: ([\w.-]+)`)

func TestTheSchemaAcceptsEveryExample(t *testing.T) {
	t.Parallel()
	namespace := shared.Namespace(t)
	for _, pattern := range []string{"../../examples/*.yaml", "../../examples/*/*.yaml", "../../config/samples/[^k]*.yaml", "../../config/manifests/examples/[^k]*.yaml", "../../README.md", "../../docs/*.md", "../../docs/*/*.md"} {
		files, err := filepath.Glob(pattern)
		if err != nil || len(files) == 0 {
			t.Fatalf("%s matches no file: %v", pattern, err)
		}
		for _, file := range files {
			for _, example := range examplesIn(t, file) {
				err := namespace.TryApply(generateName.ReplaceAllString(example, "name: ${1}x"), client.DryRunAll)
				// A decision is in someone else's name. Admission comes after the schema.
				if err != nil && !strings.Contains(err.Error(), "set spec.by to") {
					t.Errorf("%s: %v", file, err)
				}
			}
		}
	}
}

// examplesIn returns a YAML file whole, and the complete resources of a Markdown page.
func examplesIn(t *testing.T, file string) []string {
	t.Helper()
	text, err := os.ReadFile(file)
	rig.Must(t, err)
	if filepath.Ext(file) == ".yaml" {
		return []string{string(text)}
	}
	var examples []string
	for block := range strings.SplitSeq(string(text), "```") {
		if example, isYAML := strings.CutPrefix(block, "yaml\n"); isYAML && strings.HasPrefix(example, "apiVersion:") {
			examples = append(examples, example)
		}
	}
	return examples
}

func TestTheSpecOfARolloutOrADecisionCannotBeChangedButTheRestCan(t *testing.T) {
	t.Parallel()
	const values = `{a: null, b: {c: null, d: [1, null, 2.5, {e: null}]}, f: {}, g: text}`
	apps := func(values string) string {
		return "apps: [{name: web, source: {repoURL: r, path: p, helm: {valuesObject: " + values + "}}}]"
	}
	for kind, test := range map[schema.GroupVersionKind]struct {
		spec, status string
		changes      []string
	}{
		rig.RolloutKind: {"number: 1, cause: SpecChange, specDigest: a, " + apps(values), "phase: Halted", []string{
			"number: 2", "pinned: true", "apps: null", "clusters: [{name: prod}]",
			apps(strings.Replace(values, "text", "other", 1)), apps(strings.Replace(values, "a: null, ", "", 1)),
			apps(strings.Replace(values, "c: null", "c: 0", 1)), apps(strings.Replace(values, "{e: null}", "{}", 1)),
		}},
		rig.DecisionKind: {"rollout: a-1-3f9a1c, action: Approve, reason: fine, by: '" + lab.AdminUser + "'", "conditions: []", []string{
			"rollout: a-2-3f9a1c", "action: Promote", "stage: prod", "reason: null", "by: another",
		}},
	} {
		namespace := shared.Namespace(t)
		namespace.Apply(rig.Resource(kind.Kind, "name: sample", test.spec))
		patch := func(text string, more ...string) error {
			converted, err := yaml.YAMLToJSON([]byte(text))
			rig.Must(t, err)
			_, err = shared.Management.Kubectl(t.Context(), "",
				append(more, "-n", namespace.Name, "patch", kind.Kind, "sample", "--type=merge", "--patch="+string(converted))...)
			return err
		}
		before := namespace.Field(kind, "sample", "spec")
		rig.Equal(t, "the nulls being kept", strings.Count(before, "null"), strings.Count(test.spec, "null"))
		for _, change := range test.changes {
			if err := patch("spec: {" + change + "}"); err == nil || !strings.Contains(err.Error(), "cannot be changed") {
				t.Errorf("%s with %s gave %v", kind.Kind, change, err)
			}
		}
		rig.Must(t, patch("metadata: {annotations: {note: a}}"))
		rig.Must(t, patch("status: {"+test.status+"}", "--subresource=status"))
		namespace.Apply(rig.Resource(kind.Kind, "name: sample, labels: {note: b}", test.spec))
		rig.Equal(t, "the metadata and the spec", namespace.Field(kind, "sample", "metadata", "annotations", "note")+
			namespace.Field(kind, "sample", "metadata", "labels", "note")+namespace.Field(kind, "sample", "spec"), `"a""b"`+before)
	}
}

func TestEachRoleForUsersHasExactlyItsRights(t *testing.T) {
	t.Parallel()
	const read, write = "get list watch", "get list watch create update patch delete deletecollection"
	editor := map[string]string{
		"argocdinstances": write, "managedclusters": write, "workloadapps": write,
		"workloadrollouts": read, "rolloutdecisions": read + " create",
	}
	namespace := shared.Namespace(t)
	for role, want := range map[string]map[string]string{
		"admin": editor, "edit": editor,
		"view": {
			"argocdinstances": read, "managedclusters": read, "workloadapps": read,
			"workloadrollouts": read, "rolloutdecisions": read,
		},
		"argofleet-approver": {"workloadapps": read, "workloadrollouts": read, "rolloutdecisions": read + " create"},
	} {
		_, user := namespace.As(role)
		granted := func(resource, subresource string) string {
			return strings.Join(slices.DeleteFunc(strings.Fields(write), func(verb string) bool {
				return !namespace.May(user, authorizationv1.ResourceAttributes{
					Namespace: namespace.Name, Verb: verb, Group: rig.RolloutKind.Group, Resource: resource, Subresource: subresource,
				})
			}), " ")
		}
		for resource := range editor {
			rig.Becomes(t, role+"'s rights on "+resource, want[resource], func() string { return granted(resource, "") })
			rig.Equal(t, role+"'s rights on the status of "+resource, granted(resource, "status"), "")
		}
	}
}
