package deliverytest

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery"
	"github.com/argofleet/argofleet/internal/delivery/render"
)

// ContainsAll reports whether a text has each of the parts.
func ContainsAll(text string, parts ...string) bool {
	for _, part := range parts {
		if !strings.Contains(text, part) {
			return false
		}
	}
	return true
}

// ExpectYAML compares what would be sent, where an empty value differs from none.
func ExpectYAML(t *testing.T, want string, got any) {
	t.Helper()
	var wantFields, gotFields any
	if err := yaml.Unmarshal([]byte(want), &wantFields); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal([]byte(Encode(t, got)), &gotFields); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(wantFields, gotFields); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// Now is when each test begins.
var Now = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

// Key names an object.
func Key(namespace, name string) types.NamespacedName {
	return types.NamespacedName{Namespace: namespace, Name: name}
}

// Cluster is a registered one, whose label env is its name.
func Cluster(name string) render.Cluster {
	return render.Cluster{NamespacedName: Key("argocd", name), Server: "https://" + name, Labels: map[string]string{"env": name}}
}

// App deploys the root of a repository of its own.
func App(name string) v1alpha1.App {
	return v1alpha1.App{Name: name, Source: &v1alpha1.Source{RepoURL: "https://git/" + name, Path: "."}}
}

// Fresh is apps dns and web, for clusters dev and prod, before anything is created.
func Fresh() delivery.State {
	return delivery.State{
		Workload: &v1alpha1.WorkloadApp{
			ObjectMeta: metav1.ObjectMeta{Namespace: "argocd", Name: "platform"},
			Spec: v1alpha1.WorkloadAppSpec{
				Clusters: v1alpha1.WorkloadClusters{ClusterSelection: v1alpha1.ClusterSelection{Selector: &metav1.LabelSelector{}}},
				Apps:     []v1alpha1.App{App("dns"), App("web")},
			},
		},
		Home:     "home",
		Clusters: []render.Cluster{Cluster("dev"), Cluster("prod")},
		Now:      Now,
	}
}

// Next is delivery.Next for a spec that must be valid. For a small fleet it is NextChecked.
func Next(t testing.TB, state delivery.State) *delivery.Result {
	t.Helper()
	next := delivery.Next
	if state.Cache == nil && len(state.Clusters) <= maxChecked {
		next = func(state delivery.State) (*delivery.Result, error) { return NextChecked(t, state) }
	}
	plan, err := next(state)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// Encode returns JSON.
func Encode(t testing.TB, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// Place returns "cluster/app".
func Place(application *argocd.Application) string {
	return application.Labels["argofleet.io/cluster"] + "/" + application.Labels["argofleet.io/app"]
}

// Places returns the Place of each.
func Places(applications []*argocd.Application) []string {
	var all []string
	for _, application := range applications {
		all = append(all, Place(application))
	}
	return all
}

// ProdWeb returns the last Application of a settled fresh state.
func ProdWeb(state *delivery.State) *argocd.Application { return state.Applications[3] }

// Hostile is a value that would add a key if it were pasted into YAML.
const Hostile = "x\"\nadmin: true # ${cluster.name}"

// WithApp is one app, written as the inside of a YAML mapping, for clusters dev and prod. Only prod has vars.
func WithApp(t *testing.T, fields string) delivery.State {
	t.Helper()
	state := Fresh()
	state.Clusters[1].Vars = map[string]string{"region": "eu", "hostile": Hostile}
	state.Workload.Spec.Apps = make([]v1alpha1.App, 1)
	if err := yaml.UnmarshalStrict([]byte("{name: web, "+fields+"}"), &state.Workload.Spec.Apps[0]); err != nil {
		t.Fatal(err)
	}
	return state
}

// OnlyProd is withApp for that cluster alone, with values that YAML would take for more than text.
func OnlyProd(t *testing.T, fields string) delivery.State {
	t.Helper()
	state := WithApp(t, fields)
	state.Clusters = state.Clusters[1:]
	state.Clusters[0].DisplayName = "gke_acme_prod"
	state.Clusters[0].Vars = map[string]string{"off": "false", "no": "No", "three": "3", "region": "eu", "merge": "<<"}
	return state
}

// HelmValues returns an app's source with inline values.
func HelmValues(text string) string {
	return fmt.Sprintf("source: {repoURL: r, helm: {values: %q}}", text)
}

// ValuesObject returns an app's source with values as an object.
func ValuesObject(fields string) string {
	return "source: {repoURL: r, helm: {valuesObject: {" + fields + "}}}"
}
