package render_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/delivery"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/test/deliverytest"
)

// Renaming an Application is deleting it, so a failure here is never fixed in this table.
func TestGeneratedNamesNeverChange(t *testing.T) {
	platform := deliverytest.Key("argocd", "platform")
	for _, test := range []struct{ got, want string }{
		{render.ApplicationName(platform, "cert-manager", deliverytest.Key("argocd", "prod")), "platform-cert-manager-prod-399678254c"},
		{render.ApplicationName(platform, "cert-manager", deliverytest.Key("eks", "prod")), "platform-cert-manager-prod-362aca5411"},
		{render.ApplicationName(deliverytest.Key("argocd", "platform.v2"), "dns", deliverytest.Key("argocd", "prod.eu-west-1")), "platform-v2-dns-prod-eu-west-1-8dc097b82d"},
		{
			render.ApplicationName(deliverytest.Key("argocd", "platform-observability-stack"), "kube-prometheus-stack-operator", deliverytest.Key("argocd", "production-eu-west-1-blue")),
			"platform-obse-kube-promethe-production-eu-f34af165ea",
		},
		{render.ProjectName(platform), "platform-c7b770036e"},
		{render.ProjectName(deliverytest.Key("argocd", "platform.v2")), "platform-v2-d91d769043"},
		{
			render.ProjectName(deliverytest.Key("argocd", "platform-observability-stack-for-every-production-cluster")),
			"platform-observability-stack-for-every-pro-cb7e997028",
		},
	} {
		if test.got != test.want {
			t.Errorf("got %s, want %s", test.got, test.want)
		}
	}
}

// The parts read alike once joined or cut, so only the hash can tell them apart.
func TestApplicationNamesAreUniqueHelmReleaseNames(t *testing.T) {
	long := strings.Repeat("long-", 10)
	parts := []string{"a", "b", "c", "a-b", "a.b", "b-c", "a--b", long + "a", long + "b", long + "long-long-a.b"}
	random := rand.New(rand.NewPCG(1, 1))
	seen := map[string][5]string{}
	for range delivery.MaxApplications {
		var identity [5]string
		for i := range identity {
			identity[i] = parts[random.IntN(len(parts))]
		}
		name := render.ApplicationName(deliverytest.Key(identity[0], identity[1]), identity[2], deliverytest.Key(identity[3], identity[4]))
		if len(name) > 53 || len(validation.IsDNS1123Label(name)) > 0 {
			t.Fatalf("%q gives %q", identity, name)
		}
		if other, taken := seen[name]; taken && other != identity {
			t.Fatalf("%q and %q both give %s", other, identity, name)
		}
		seen[name] = identity
	}
}

// It has no owner reference, finalizer, status, or empty or false value.
const wantApplication = `
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: platform-cert-manager-prod-362aca5411
  namespace: home
  labels:
    argofleet.io/workload: platform
    argofleet.io/workload-namespace: argocd
    argofleet.io/app: cert-manager
    argofleet.io/rollout: "1"
    argofleet.io/cluster: prod
    argofleet.io/cluster-namespace: eks
  annotations:
    # A release that digested a spec differently would take every Application for edited.
    argofleet.io/spec-hash: 72b373008e
    argofleet.io/changed-at: "2026-01-01T12:00:00Z"
spec:
  project: platform-c7b770036e
  source: {repoURL: "https://charts", chart: issuer, targetRevision: v1, helm: {releaseName: cert-manager}}
  destination: {server: "https://prod", namespace: cert-manager}
  revisionHistoryLimit: 3
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions: [CreateNamespace=true]
    retry: {limit: 5, backoff: {duration: 5s, factor: 2, maxDuration: 3m}}
`

func TestAnApplicationCarriesTheDefaultsAndNothingElse(t *testing.T) {
	state := deliverytest.Fresh()
	state.Clusters = []render.Cluster{{NamespacedName: deliverytest.Key("eks", "prod"), Server: "https://prod"}}
	state.Workload.Spec.Clusters.FromNamespaces = []string{"eks"}
	state.Workload.Spec.Apps = []v1alpha1.App{
		{Name: "cert-manager", Source: &v1alpha1.Source{RepoURL: "https://charts", Chart: "issuer", TargetRevision: "v1"}},
	}
	deliverytest.ExpectYAML(t, wantApplication, deliverytest.Next(t, state).Create[0])
}

func TestAnAppsSourcesAndNamespaceReachItsApplication(t *testing.T) {
	for _, test := range []struct{ name, app, want string }{
		{"a folder is not forced to be a chart", `source: {repoURL: r, path: p}`,
			`{source: {repoURL: r, path: p}, destination: {server: "https://dev", namespace: web}}`},
		{"a folder with Helm options gets a release name", `source: {repoURL: r, path: p, helm: {}}`,
			`{source: {repoURL: r, path: p, helm: {releaseName: web}}, destination: {server: "https://dev", namespace: web}}`},
		{"a release name and a namespace are kept", "namespace: shop\nsource: {repoURL: r, chart: c, targetRevision: v1, helm: {releaseName: old}}",
			`{source: {repoURL: r, chart: c, targetRevision: v1, helm: {releaseName: old}}, destination: {server: "https://dev", namespace: shop}}`},
		{"values become text, and placeholders of others stay", `source: {repoURL: r, helm: {valuesObject: {a: "${HOME}"}}}`,
			`{source: {repoURL: r, helm: {releaseName: web, values: "a: ${HOME}\n"}}, destination: {server: "https://dev", namespace: web}}`},
		{"several sources keep their order", `sources: [{repoURL: z, chart: c, targetRevision: v1}, {repoURL: a, ref: values}]`,
			`{sources: [{repoURL: z, chart: c, targetRevision: v1, helm: {releaseName: web}}, {repoURL: a, ref: values}], destination: {server: "https://dev", namespace: web}}`},
	} {
		t.Run(test.name, func(t *testing.T) {
			state, given := deliverytest.Fresh(), v1alpha1.App{Name: "web"}
			if err := yaml.UnmarshalStrict([]byte(test.app), &given); err != nil {
				t.Fatal(err)
			}
			state.Workload.Spec.Apps = []v1alpha1.App{given}
			deliverytest.ExpectYAML(t, test.want, deliverytest.Next(t, state).Create[0].Spec.Compared)
			if plan := deliverytest.Next(t, deliverytest.Settle(t, state)); len(plan.Update) > 0 || plan.Summary.Ready != 2 {
				t.Errorf("it does not settle: updates %q, summary %+v", deliverytest.Places(deliverytest.Rewritten(plan)), plan.Summary)
			}
		})
	}
}

func TestInlineValuesAreLimitedTo64KiBPerApp(t *testing.T) {
	values := func(size int) v1alpha1.Source {
		return v1alpha1.Source{RepoURL: "r", Helm: &v1alpha1.HelmSource{Values: strings.Repeat("#", size)}}
	}
	object := &runtime.RawExtension{Raw: fmt.Appendf(nil, `{"a": %q}`, strings.Repeat("x", 65536))}
	for _, test := range []struct {
		name    string
		sources []v1alpha1.Source
		refused bool
	}{
		{"at the limit", []v1alpha1.Source{values(65536)}, false},
		{"one byte over", []v1alpha1.Source{values(65537)}, true},
		{"over in sum", []v1alpha1.Source{values(40000), values(40000)}, true},
		{"over as an object", []v1alpha1.Source{{RepoURL: "r", Helm: &v1alpha1.HelmSource{ValuesObject: object}}}, true},
	} {
		state := deliverytest.Fresh()
		state.Workload.Spec.Apps = []v1alpha1.App{{Name: "small", Source: new(values(10))}, {Name: "big", Sources: test.sources}}
		_, err := delivery.Next(state)
		if (err != nil) != test.refused || (err != nil && !deliverytest.ContainsAll(err.Error(), "app big", "65536", "valueFiles")) {
			t.Errorf("%s: got error %v", test.name, err)
		}
	}
}

func TestAnAppMayHaveNoNamespace(t *testing.T) {
	plan := deliverytest.Next(t, deliverytest.OnlyProd(t, "noNamespace: true, source: {repoURL: r}"))
	if len(plan.Create) != 1 || plan.Create[0].Spec.Destination.Namespace != "" {
		t.Errorf("it made %s", deliverytest.Encode(t, plan.Create))
	}
	source := &v1alpha1.Source{RepoURL: "r"}
	app, err := render.WholeApp(v1alpha1.App{Name: "a", Namespace: "own"}, &v1alpha1.AppDefaults{NoNamespace: true, Source: source})
	if err != nil || app.NoNamespace {
		t.Errorf("an app's own namespace gave %v and %v", app, err)
	}
	_, err = new(render.Renderer).Prepare([]v1alpha1.App{{Name: "a", Namespace: "own", NoNamespace: true, Source: source}})
	if err == nil || !strings.Contains(err.Error(), "only one of namespace and noNamespace") {
		t.Errorf("both gave %v", err)
	}
}
