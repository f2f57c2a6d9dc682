package delivery_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/delivery"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/delivery/source"
	"github.com/argofleet/argofleet/test/deliverytest"
)

func TestABadSpecIsNamed(t *testing.T) {
	for want, change := range map[string]func(*v1alpha1.WorkloadAppSpec){
		"a cycle: dns -> shop -> web -> dns": func(spec *v1alpha1.WorkloadAppSpec) {
			spec.Apps = append(spec.Apps, deliverytest.App("shop"))
			spec.Apps[0].DependsOn, spec.Apps[2].DependsOn = []string{"shop"}, []string{"web"}
		},
		"a cycle: dns -> dns": func(spec *v1alpha1.WorkloadAppSpec) { spec.Apps[0].DependsOn = []string{"dns"} },
		"a cycle: platform -> platform": func(spec *v1alpha1.WorkloadAppSpec) {
			spec.DependsOn = []v1alpha1.WorkloadReference{{Name: "platform"}}
		},
		"app web: dependsOn names dsn, which is not among the apps (dns, web)": func(spec *v1alpha1.WorkloadAppSpec) { spec.Apps[1].DependsOn = []string{"dsn"} },
		"overrides[0]: it cannot change name, dependsOn": func(spec *v1alpha1.WorkloadAppSpec) {
			spec.Apps[1].Overrides = []v1alpha1.Override{{Patch: runtime.RawExtension{Raw: []byte(`{"dependsOn":null}`)}}}
		},
		"stage a: clusters: set only one": func(spec *v1alpha1.WorkloadAppSpec) {
			spec.Rollout.Stages = []v1alpha1.Stage{deliverytest.StageOf("a")}
			spec.Rollout.Stages[0].Clusters.Selector = &metav1.LabelSelector{}
		},
		"remove its namespace":       func(spec *v1alpha1.WorkloadAppSpec) { spec.Apps[0].AppOfApps, spec.Apps[0].Namespace = true, "apps" },
		"cannot name an Application": func(spec *v1alpha1.WorkloadAppSpec) { spec.Apps[0].ApplicationName = "My App" },
		"at most 400 can be pinned": func(spec *v1alpha1.WorkloadAppSpec) {
			spec.Apps[0].Source = nil
			for i := range source.MaxRefs {
				spec.Apps[0].Sources = append(spec.Apps[0].Sources, v1alpha1.Source{RepoURL: fmt.Sprint("https://git/", i)})
			}
		},
	} {
		s := deliverytest.NewScript(t, "a")
		s.Spec.Rollout.PinRevisions = new(true)
		change(s.Settle().Spec)
		// Wrong apps leave the recorded ones in force, and anything else leaves only a standstill.
		plan, err := delivery.Next(s.State)
		if err != nil {
			plan = delivery.Standstill(s.State)
		} else {
			err = plan.Refused
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if deliverytest.Acts(plan) {
			t.Errorf("with %q, it still does %+v", want, deliverytest.OutlineOf(plan))
		}
	}
}

func byEnv(state *delivery.State, operator metav1.LabelSelectorOperator, values ...string) {
	state.Workload.Spec.Clusters.Selector.MatchExpressions = []metav1.LabelSelectorRequirement{{Key: "env", Operator: operator, Values: values}}
}

var (
	allOfProd     = []string{"prod/dns", "prod/web"}
	nothingToDo   = deliverytest.Outline{Counts: [3]int32{2, 4, 4}}
	prodIsDropped = deliverytest.Outline{Orphan: allOfProd, Counts: [3]int32{1, 2, 2}}
	prodIsAwaited = deliverytest.Outline{Blocked: []string{"prod/ ClusterNotFound"}, Counts: [3]int32{1, 2, 2}}
)

// plans are changes to a settled state.
var plans = []struct {
	name   string
	change func(*delivery.State)
	want   deliverytest.Outline
}{
	{"settled means silent", func(*delivery.State) {}, nothingToDo},
	{"what others add to metadata is left alone", func(s *delivery.State) {
		deliverytest.ProdWeb(s).Labels["team"] = "shop"
		deliverytest.ProdWeb(s).Annotations = map[string]string{"notified.notifications.argoproj.io": "{}"}
		deliverytest.ProdWeb(s).Finalizers = []string{"post-delete-finalizer.argocd.argoproj.io"}
	}, nothingToDo},
	{"a restore that loses every UID changes nothing", func(s *delivery.State) {
		s.Workload.UID = "new"
		for i := range s.Applications {
			s.Applications[i].UID = "new"
		}
	}, nothingToDo},
	{"the first pass creates one Application per app and cluster", func(s *delivery.State) { s.Applications = nil }, deliverytest.Outline{
		Create:  []string{"dev/dns", "dev/web", "prod/dns", "prod/web"},
		Blocked: []string{"dev/dns Progressing", "dev/web Progressing", "prod/dns Progressing", "prod/web Progressing"},
		Counts:  [3]int32{2, 4, 0},
	}},
	{"a deleted Application is restored", func(s *delivery.State) { s.Applications = s.Applications[:3] },
		deliverytest.Outline{Create: []string{"prod/web"}, Blocked: []string{"prod/web Progressing"}, Counts: [3]int32{2, 4, 3}}},
	{"an Application that is being deleted is waited for", func(s *delivery.State) {
		deliverytest.ProdWeb(s).DeletionTimestamp, deliverytest.ProdWeb(s).Spec.Project = &metav1.Time{Time: deliverytest.Now}, "edited"
	}, deliverytest.Outline{Blocked: []string{"prod/web Progressing"}, Counts: [3]int32{2, 4, 3}}},
	{"a new spec is not ready by the old status", func(s *delivery.State) { s.Workload.Spec.Apps[1].Source.TargetRevision = "v2" },
		deliverytest.Outline{Update: []string{"dev/web", "prod/web"}, Blocked: []string{"dev/web Progressing", "prod/web Progressing"}, Counts: [3]int32{2, 4, 2}}},
	{"a new endpoint updates in place", func(s *delivery.State) { s.Clusters[1].Server = "https://moved" },
		deliverytest.Outline{Update: allOfProd, Blocked: []string{"prod/dns Progressing", "prod/web Progressing"}, Counts: [3]int32{2, 4, 2}}},
	{"a removed app is orphaned", func(s *delivery.State) { s.Workload.Spec.Apps = s.Workload.Spec.Apps[:1] },
		deliverytest.Outline{Orphan: []string{"dev/web", "prod/web"}, Counts: [3]int32{2, 2, 2}}},

	{"names pick clusters", func(s *delivery.State) { deliverytest.ByName(s, "dev") }, prodIsDropped},
	{"labels pick clusters", func(s *delivery.State) {
		s.Workload.Spec.Clusters.Selector.MatchLabels = map[string]string{"env": "dev"}
	}, prodIsDropped},
	{"expressions pick clusters", func(s *delivery.State) { byEnv(s, metav1.LabelSelectorOpNotIn, "prod") }, prodIsDropped},
	{"an empty selector matches a cluster with no labels", func(s *delivery.State) { s.Clusters[1].Labels = nil }, nothingToDo},
	{"a selector typo only orphans", func(s *delivery.State) { byEnv(s, metav1.LabelSelectorOpIn, "prdo") },
		deliverytest.Outline{Orphan: []string{"dev/dns", "dev/web", "prod/dns", "prod/web"}}},
	{"a name that no cluster has is reported", func(s *delivery.State) { deliverytest.ByName(s, "dev", "prod", "qa") },
		deliverytest.Outline{Blocked: []string{"qa/ ClusterNotFound"}, Counts: [3]int32{2, 4, 4}}},

	{"an absent cluster that a selector may match keeps its Applications", func(s *delivery.State) { s.Clusters = s.Clusters[:1] }, prodIsAwaited},
	{"an absent cluster that is named keeps its Applications", func(s *delivery.State) {
		s.Clusters = s.Clusters[:1]
		deliverytest.ByName(s, "dev", "prod")
	}, prodIsAwaited},
	{"an absent cluster that is no longer named loses them", func(s *delivery.State) {
		s.Clusters = s.Clusters[:1]
		deliverytest.ByName(s, "dev")
	}, prodIsDropped},
	{"an absent cluster loses a removed app", func(s *delivery.State) {
		s.Clusters, s.Workload.Spec.Apps = s.Clusters[:1], s.Workload.Spec.Apps[:1]
	}, deliverytest.Outline{Orphan: []string{"dev/web", "prod/web"}, Blocked: []string{"prod/ ClusterNotFound"}, Counts: [3]int32{1, 1, 1}}},
	{"no cluster restored yet removes nothing", func(s *delivery.State) { s.Clusters = nil },
		deliverytest.Outline{Blocked: []string{"dev/ ClusterNotFound", "prod/ ClusterNotFound"}}},
	{"a leaving cluster loses its Applications", func(s *delivery.State) { s.Clusters[1].Leaving = true }, prodIsDropped},
	{"a leaving cluster gets none back", func(s *delivery.State) { s.Clusters[1].Leaving, s.Applications = true, s.Applications[:2] },
		deliverytest.Outline{Counts: [3]int32{1, 2, 2}}},
	{"an unregistered cluster keeps what it has, and delays no other", func(s *delivery.State) {
		s.Clusters[1].Server, s.Workload.Spec.Apps[1].Source.TargetRevision = "", "v2"
	}, deliverytest.Outline{Update: []string{"dev/web"}, Blocked: []string{"prod/ ClusterNotRegistered", "dev/web Progressing"}, Counts: [3]int32{2, 4, 1}}},
	{"an unregistered cluster gets nothing new", func(s *delivery.State) { s.Clusters[1].Server, s.Applications = "", s.Applications[:2] },
		deliverytest.Outline{Blocked: []string{"prod/ ClusterNotRegistered"}, Counts: [3]int32{2, 4, 2}}},

	{"failures are listed first, and progress last", func(s *delivery.State) {
		deliverytest.ByName(s, "dev", "prod", "qa")
		s.Applications[0].Status.Health.Status, deliverytest.ProdWeb(s).Status.Health.Status = "Progressing", "Degraded"
	}, deliverytest.Outline{Blocked: []string{"prod/web ApplicationFailed", "qa/ ClusterNotFound", "dev/dns Progressing"}, Counts: [3]int32{2, 4, 2}}},
}

func TestAPlanDoesWhatAChangeCallsForAndNoMore(t *testing.T) {
	for _, test := range plans {
		t.Run(test.name, func(t *testing.T) {
			state := deliverytest.Settle(t, deliverytest.Fresh())
			test.change(&state)
			// The state comes from shared caches, uncopied.
			contents := func() string {
				return deliverytest.Encode(t, []any{state.Workload, state.Applications, state.Records, state.Clusters})
			}
			before := contents()
			if diff := cmp.Diff(test.want, deliverytest.OutlineOf(deliverytest.Next(t, state))); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			if after := contents(); after != before {
				t.Errorf("planning changed the state:\n%s\n%s", before, after)
			}
		})
	}
}

// Caches list in any order, and the first error among a plan's actions ends up in status.
func TestAPlanDoesNotDependOnTheOrderOfLists(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, test := range plans {
		t.Run(test.name, func(t *testing.T) {
			state := deliverytest.Settle(t, deliverytest.Fresh())
			test.change(&state)
			encode := func(result *delivery.Result) string {
				return deliverytest.Encode(t, struct {
					*delivery.Result
					Batch string
				}{result, fmt.Sprint(result.Batch)})
			}
			want, wantDepartures := deliverytest.Next(t, state), deliverytest.Places(delivery.Standstill(state).Orphan)
			for range 10 {
				state.Clusters, state.Applications = shuffled(random, state.Clusters), shuffled(random, state.Applications)
				if got := deliverytest.Next(t, state); encode(got) != encode(want) {
					t.Fatalf("(-first +shuffled):\n%s", cmp.Diff(want, got))
				}
				if got := deliverytest.Places(delivery.Standstill(state).Orphan); !slices.Equal(got, wantDepartures) {
					t.Fatalf("got departures %q, and before %q", got, wantDepartures)
				}
			}
		})
	}
}

func shuffled[T any](random *rand.Rand, items []T) []T {
	items = slices.Clone(items)
	random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}

func TestAWrongSelectorPlansNothingButStillLetsAClusterLeave(t *testing.T) {
	state := deliverytest.Settle(t, deliverytest.Fresh())
	byEnv(&state, "Like", "prod")
	if plan, err := delivery.Next(state); plan != nil || err == nil || !strings.Contains(err.Error(), "spec.clusters.selector") {
		t.Errorf("got plan %v and error %v", plan, err)
	}
	state.Clusters = []render.Cluster{deliverytest.Cluster("prod"), {NamespacedName: deliverytest.Key("elsewhere", "dev"), Leaving: true}}
	if got := delivery.Standstill(state).Orphan; len(got) > 0 {
		t.Errorf("with none of their clusters leaving, %q depart", deliverytest.Places(got))
	}
	state.Clusters[0].Leaving = true
	if diff := cmp.Diff(allOfProd, deliverytest.Places(delivery.Standstill(state).Orphan)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestANamedClusterThatIsBeingDeletedIsNotReady(t *testing.T) {
	state := deliverytest.Fresh()
	state.Workload.Spec.Clusters.ClusterSelection = v1alpha1.ClusterSelection{Names: []string{"dev", "prod"}}
	state = deliverytest.Settle(t, state)
	state.Clusters[1].Leaving = true
	blocked := deliverytest.Next(t, state).Blocked
	if len(blocked) != 1 || blocked[0].Cluster != "prod" || blocked[0].Reason != v1alpha1.ReasonClusterNotFound {
		t.Errorf("blocked is %+v", blocked)
	}
}
