package delivery_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/delivery"
	"github.com/argofleet/argofleet/internal/delivery/source"
	"github.com/argofleet/argofleet/test/deliverytest"
)

func TestApplicationsAreLimitedToTenThousand(t *testing.T) {
	state := deliverytest.Fresh()
	state.Clusters, state.Workload.Spec.Apps = nil, nil
	for i := range 100 {
		state.Clusters = append(state.Clusters, deliverytest.Cluster(fmt.Sprint("c", i)))
		state.Workload.Spec.Apps = append(state.Workload.Spec.Apps, deliverytest.App(fmt.Sprint("a", i)))
	}
	if got := len(deliverytest.Next(t, state).Create); got != 10_000 {
		t.Errorf("at the limit, %d are created", got)
	}
	state.Clusters = append(state.Clusters, deliverytest.Cluster("extra"))
	if _, err := delivery.Next(state); err == nil || !deliverytest.ContainsAll(err.Error(), "10100", "limit is 10000") {
		t.Errorf("over the limit, got error %v", err)
	}
}

// addons adds 199 apps for the clusters that have the label size=large.
func addons(s *deliverytest.Script) {
	for i := range 199 {
		app := deliverytest.App(fmt.Sprint("addon", i))
		app.Source.TargetRevision = deliverytest.Head
		app.Clusters = &v1alpha1.ClusterSelection{Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"size": "large"}}}
		s.Spec.Apps = append(s.Spec.Apps, app)
	}
}

// join adds 51 clusters of a size. With all the addons, that is 10,149 Applications.
func join(s *deliverytest.Script, prefix, size string) {
	for i := range 51 {
		s.Join(fmt.Sprint(prefix, i))
		s.Clusters[len(s.Clusters)-1].Labels["size"] = size
	}
}

func relabel(s *deliverytest.Script, from, to string) {
	for _, cluster := range s.Clusters {
		if cluster.Labels["size"] == from {
			cluster.Labels["size"] = to
		}
	}
}

// followOwnRefs adds an app whose sources follow as many refs on each large cluster as it has.
func followOwnRefs(s *deliverytest.Script) {
	app := v1alpha1.App{Name: "refs", Clusters: &v1alpha1.ClusterSelection{Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"size": "large"}}}}
	for i := range source.MaxRefs/51 + 1 {
		app.Sources = append(app.Sources, v1alpha1.Source{RepoURL: fmt.Sprint("https://git/", i), Path: ".", TargetRevision: "${cluster.name}"})
	}
	s.Spec.Apps = append(s.Spec.Apps, app)
}

func TestPastALimitWhatRunsIsStillHeldRestoredAndUndone(t *testing.T) {
	const applications, refs = "Applications, and the limit is 10000; split", "at most 400 can be pinned; split"
	newClusters := func(s *deliverytest.Script) { join(s, "new", "large") }
	relabelled := func(s *deliverytest.Script) { relabel(s, "small", "large") }
	for name, test := range map[string]struct {
		before, exceed func(*deliverytest.Script)
		says           []string
		takesCommits   bool
	}{
		"new clusters":         {addons, newClusters, []string{applications, "its new clusters get nothing: new0, new1"}, true},
		"new apps":             {relabelled, addons, []string{applications, "the apps that were recorded last"}, true},
		"new labels":           {addons, relabelled, []string{applications, "no change is recorded"}, false},
		"refs of new clusters": {followOwnRefs, newClusters, []string{refs, "its new clusters get nothing"}, true},
		"refs of a new app":    {relabelled, followOwnRefs, []string{refs, "the apps that were recorded last"}, true},
		"refs of new labels":   {followOwnRefs, relabelled, []string{refs, "no change is recorded"}, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := deliverytest.NewScript(t, "canary", "prod")
			s.Spec.Apps, s.Spec.Rollout.Stages = s.Spec.Apps[:1], []v1alpha1.Stage{deliverytest.StageOf("canary")}
			s.Spec.Apps[0].Clusters = &v1alpha1.ClusterSelection{Names: []string{"canary", "prod"}}
			join(s, "old", "small")
			test.before(s)
			s.Settle().Push(2)
			s.Pass("update canary/dns")

			test.exceed(s)
			s.Pass()
			if refused := fmt.Sprint(s.Plan.Refused); !deliverytest.ContainsAll(refused, test.says...) {
				t.Errorf("the refusal is %q, want %q", refused, test.says)
			}
			s.Expect("the newest rollout and the resolvers", []int{s.Newest(), len(s.Resolvers)}, []int{2, 1})
			s.Gone("prod/dns")
			s.Pass("create prod/dns")
			s.Green("prod/dns")
			s.Decide(v1alpha1.ActionUndo, 2, "")
			s.Pass("update canary/dns")
			s.Expect("the revisions", s.Revisions("canary/dns", "prod/dns"), []string{deliverytest.Head, deliverytest.Head})
			s.Push(3)
			s.Pass()
			s.Expect("whether a commit is recorded", s.Newest() == 3, test.takesCommits)
			s.Annotate(v1alpha1.AnnotationHold, "true")
			s.Pass("hold canary/dns", "hold prod/dns")
		})
	}
}

func TestAFixGoesOutWhileNewClustersAreRefusedAndTheyComeOnceTheyFit(t *testing.T) {
	s := deliverytest.NewScript(t, "prod")
	s.Spec.Apps = s.Spec.Apps[:1]
	addons(s)
	join(s.Settle(), "new", "large")
	s.Spec.Apps[0].Source.Path = "fix"
	s.Pass("update prod/dns")

	relabel(s, "large", "small")
	s.Settle().PassAnyhow()
	s.Expect("the Applications and the refusal", []any{len(s.Applications), s.Plan.Refused}, []any{52, nil})
}

func TestADependencyPastALimitHoldsBackOnlyTheClustersThatItLeavesOut(t *testing.T) {
	base, top, link := deliverytest.Peered(t, "prod")
	base.Spec.Apps = base.Spec.Apps[:1]
	addons(base)
	base.Settle()
	link()
	top.Settle()
	join(base, "new", "large")
	join(top, "new", "large")
	base.Pass()
	top.Change("fix")
	link()
	top.Pass("update prod/dns")
}

func TestNothingIsAdoptedThatARecordCouldNotHold(t *testing.T) {
	for optionSize, adopted := range map[int]int{100: 50, 4000: 0} {
		s := deliverytest.NewScript(t)
		s.Spec.Apps, s.Spec.Adopt = s.Spec.Apps[:1], true
		s.Spec.Apps[0].ApplicationName = "${cluster.name}-dns"
		for i := range 50 {
			name := fmt.Sprint("c", i)
			s.Join(name)
			s.HandMade(name).Spec.SyncPolicy.SyncOptions = []string{name + strings.Repeat("x", optionSize)}
		}
		result := deliverytest.Next(t, s.State)
		s.Expect("how many are adopted and created", []int{len(result.Update), len(result.Create)}, []int{adopted, 0})
		refused := slices.ContainsFunc(result.Blocked, func(blocked v1alpha1.Blocked) bool {
			return deliverytest.ContainsAll(blocked.Message, "is not adopted", "the limit is 160 KiB; split this WorkloadApp")
		})
		s.Expect("whether it says so", refused, adopted == 0)
	}
}
