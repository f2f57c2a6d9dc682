package converge_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery"
	"github.com/argofleet/argofleet/test/deliverytest"
)

func TestAWaitingApplicationIsRestoredAtOnceAsItWas(t *testing.T) {
	s := deliverytest.NewScript(t, "a").Settle()
	s.Change("v2")
	s.Pass("update a/dns")
	s.At("a/web").Spec.Source.Path = "mine"
	s.Pass("update a/web")
	s.Expect("the path after an edit", s.At("a/web").Spec.Source.Path, ".")
	s.Gone("a/web", "a/dns")
	s.Pass("create a/dns", "create a/web")
	s.Expect("the paths after a deletion", []string{s.At("a/dns").Spec.Source.Path, s.At("a/web").Spec.Source.Path}, []string{"v2", "."})
}

func TestANewAddressAndProjectWaitForNothing(t *testing.T) {
	s := deliverytest.NewScript(t, "a").Settle()
	s.Change("v2")
	s.Clusters[0].Server, s.Spec.Project = "https://moved", "other"
	s.Pass("update a/dns", "update a/web")
	web := s.At("a/web").Spec
	s.Expect("web", []string{web.Source.Path, web.Destination.Server, web.Project}, []string{".", "https://moved", "other"})
	s.Pass()
}

func TestAHoldKeepsEverythingAsItIs(t *testing.T) {
	hold := func(value string) map[string]string { return map[string]string{v1alpha1.AnnotationHold: value} }
	s := deliverytest.NewScript(t, "a", "b").Settle()
	s.Clusters[0].Held = true
	s.Pass("hold a/dns", "hold a/web")
	s.BlockedBy(v1alpha1.ReasonHeld, "its ManagedCluster")
	s.At("a/dns").Spec.Source.Path = "mine"
	s.Gone("a/web")
	s.Pass()

	// It works while the spec is wrong, too.
	s.Workload.Annotations = hold("")
	s.Expect("holds at a standstill", len(delivery.Standstill(s.State).Update), 2)
	deliverytest.ByName(&s.State, "a")
	s.Pass("hold b/dns", "hold b/web")

	s.Workload.Annotations, s.Clusters[0].Held = hold(" False\n"), false
	s.Pass("update a/dns", "create a/web", "orphan b/dns", "orphan b/web")
	s.Expect("auto-sync being on", s.At("a/dns").Spec.SyncPolicy.Automated != nil, true)
}

func TestAHandEditIsUndone(t *testing.T) {
	for name, edit := range map[string]func(*argocd.Application){
		"revision":           func(a *argocd.Application) { a.Spec.Source.TargetRevision = "mine" },
		"added Helm options": func(a *argocd.Application) { a.Spec.Source.Helm = &v1alpha1.HelmSource{Values: "a: 1"} },
		"added sources":      func(a *argocd.Application) { a.Spec.Sources = []v1alpha1.Source{{RepoURL: "mine"}} },
		"added hydrator":     func(a *argocd.Application) { a.Spec.SourceHydrator = &runtime.RawExtension{Raw: []byte("{}")} },
		"ignored fields":     func(a *argocd.Application) { a.Spec.IgnoreDifferences = []v1alpha1.IgnoredDifference{{Kind: "*"}} },
		"destination":        func(a *argocd.Application) { a.Spec.Destination = argocd.Destination{Name: "in-cluster"} },
		"project":            func(a *argocd.Application) { a.Spec.Project = "default" },
		"auto-sync removed":  func(a *argocd.Application) { a.Spec.SyncPolicy.Automated = nil },
		"auto-sync disabled": func(a *argocd.Application) { a.Spec.SyncPolicy.Automated.Enabled = new(false) },
		"cluster label":      func(a *argocd.Application) { a.Labels["argofleet.io/cluster"] = "dev" },
		"app label":          func(a *argocd.Application) { delete(a.Labels, "argofleet.io/app") },
	} {
		t.Run(name, func(t *testing.T) {
			state := deliverytest.Settle(t, deliverytest.Fresh())
			want := deliverytest.ProdWeb(&state).DeepCopy()
			edit(deliverytest.ProdWeb(&state))
			plan := deliverytest.Next(t, state)
			deliverytest.CarryOut(t, &state, plan, deliverytest.Always)
			got := deliverytest.ProdWeb(&state)
			if diff := cmp.Diff(want.Spec, got.Spec) + cmp.Diff(want.Labels, got.Labels); diff != "" || len(plan.Update) != 1 || len(plan.Create)+len(plan.Orphan) > 0 {
				t.Errorf("got %+v; updates (-want +got):\n%s", deliverytest.OutlineOf(plan), diff)
			}
		})
	}
}

func TestOnlyWhatIsStillWantedAsItWasIsRestoredAtOnce(t *testing.T) {
	for name, change := range map[string]func(*delivery.State){
		"":         func(*delivery.State) {},
		"new spec": func(state *delivery.State) { state.Workload.Spec.Apps[1].Source.Path = "v2" },
		"held": func(state *delivery.State) {
			state.Workload.Annotations = map[string]string{v1alpha1.AnnotationHold: "true"}
		},
		"draining": func(state *delivery.State) { state.Clusters[1].Draining = true },
		"rebuilt":  func(state *delivery.State) { state.Clusters[1].UID = "another" },
		"unselected": func(state *delivery.State) {
			state.Workload.Spec.Clusters.Selector.MatchLabels = map[string]string{"env": "dev"}
		},
	} {
		state := deliverytest.Fresh()
		state.Clusters[1].UID = "first"
		first := deliverytest.Next(t, state)
		deliverytest.CarryOut(t, &state, first, deliverytest.Always)
		state.Applications = state.Applications[:3]
		change(&state)
		want := "null"
		if name == "" {
			want = deliverytest.Encode(t, first.Create[3:])
		}
		if got := deliverytest.Encode(t, delivery.Restorations(state)); got != want {
			t.Errorf("%s: it restores %s, want %s", name, got, want)
		}
	}
}

func TestRestorationsAreLookedForOnlyIfTheCountOfApplicationsHasChanged(t *testing.T) {
	state := deliverytest.Settle(t, deliverytest.Fresh())
	state.Applications = state.Applications[:3]
	for reported, want := range map[int32]int{4: 1, 3: 0} {
		state.Workload.Status.Summary = &v1alpha1.WorkloadSummary{Applications: reported}
		if got, whole := len(delivery.Restorations(state)), len(deliverytest.Next(t, state).Create); got != want || whole != 1 {
			t.Errorf("with %d reported, %d are restored at once, and %d by the whole pass", reported, got, whole)
		}
	}
}
