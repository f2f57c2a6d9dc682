package operator

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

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

	rig.Workload("", app("web")):                                                   "exactly one of names and selector",
	rig.Workload("names: []", app("web")):                                          "exactly one of names and selector",
	rig.Workload("names: [a], selector: {}", app("web")):                           "exactly one of names and selector",
	rig.Workload("selector: {}", app("web")+", timeout: 1d"):                       "must be a duration",
	rig.Workload("selector: {}", "name: web"):                                      "exactly one of source and sources",
	rig.Workload("selector: {}", app("web"), app("web")):                           "duplicate",
	rig.Workload("selector: {}", app(strings.Repeat("a", 54))):                     "53",
	rig.Workload("selector: {}", "name: web, source: {repoURL: r, chart: c}"):      "a chart needs targetRevision",
	rig.Workload("selector: {}", "name: web, source: {repoURL: '*'}"):              "repoURL",
	rig.Workload("selector: {}", "name: web, source: {repoURL: r, revision: one}"): "revision",
}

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

func TestTheSchemaAcceptsEveryExample(t *testing.T) {
	t.Parallel()
	namespace := shared.Namespace(t)
	for _, pattern := range []string{"../../examples/*.yaml", "../../examples/*/*.yaml", "../../config/samples/[^k]*.yaml", "../../README.md", "../../docs/*.md"} {
		files, err := filepath.Glob(pattern)
		if err != nil || len(files) == 0 {
			t.Fatalf("%s matches no file: %v", pattern, err)
		}
		for _, file := range files {
			for _, example := range examplesIn(t, file) {
				if err := namespace.TryApply(example, client.DryRunAll); err != nil {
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

func TestTheBuiltInRolesReachOurKindsButNotTheirStatus(t *testing.T) {
	t.Parallel()
	namespace := shared.Namespace(t)
	for role, allowed := range map[string][]string{
		"admin": {"list workloadapps", "create managedclusters"}, "edit": {"list workloadapps", "create managedclusters"}, "view": {"list workloadapps"},
	} {
		_, err := shared.Management.Kubectl(t.Context(), "", "-n", namespace.Name, "create", "rolebinding", role, "--clusterrole="+role, "--user="+role)
		rig.Must(t, err)
		for _, action := range []string{"list workloadapps", "create managedclusters", "patch argocdinstances --subresource=status"} {
			rig.Becomes(t, role+" being allowed to "+action, slices.Contains(allowed, action), func() bool {
				answer, _ := shared.Management.Kubectl(t.Context(), "", append(strings.Fields("auth can-i "+action), "-n", namespace.Name, "--as="+role)...)
				return answer == "yes\n"
			})
		}
	}
}
