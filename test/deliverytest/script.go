// Package deliverytest plays the controller, Git and Argo CD for the tests of internal/delivery. It needs no cluster
// and no waiting. Most tests walk a Script through a story, and name an Application by its place, "cluster/app".
package deliverytest

import (
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery"
)

// Script walks one WorkloadApp through a story, a pass at a time. The test plays Argo CD.
type Script struct {
	*testing.T
	delivery.State
	Spec *v1alpha1.WorkloadAppSpec
	Repository
	// Plan is the last one, and transitions all that have been announced since the last pass began.
	Transitions []string
	Plan        *delivery.Result
	// Unowned are Applications that are not the workload's.
	Unowned []*argocd.Application
}

// NewScript has the apps dns and web, of which web depends on dns, on these clusters.
func NewScript(t *testing.T, clusters ...string) *Script {
	s := &Script{T: t, State: Fresh(), Repository: Repository{Ref: Head}}
	s.Spec, s.Clusters = &s.Workload.Spec, nil
	s.Spec.Apps[1].DependsOn = []string{"dns"}
	for _, name := range clusters {
		s.Join(name)
	}
	s.Find = func(name string) *argocd.Application {
		if i := slices.IndexFunc(s.Unowned, func(live *argocd.Application) bool { return live.Name == name }); i >= 0 {
			return s.Unowned[i]
		}
		return Named(&s.State, name)
	}
	return s
}

// Join adds a cluster.
func (s *Script) Join(name string) {
	member := Cluster(name)
	member.UID, member.DisplayName, member.DeletionTimeout = "first", name, 10*time.Minute
	s.Clusters = append(s.Clusters, member)
}

// Settle runs until nothing is left to do.
func (s *Script) Settle() *Script {
	s.Helper()
	s.State = settleWith(s.T, s.State, &s.Repository)
	return s
}

// StageOf is a stage of some clusters, named after the first.
func StageOf(names ...string) v1alpha1.Stage {
	return v1alpha1.Stage{Name: names[0], Clusters: &v1alpha1.ClusterSelection{Names: names}}
}

// Change gives every app a new path.
func (s *Script) Change(path string) {
	for i := range s.Spec.Apps {
		s.Spec.Apps[i].Source.Path = path
	}
}

// Pass plans until all that has changed is on record, and checks what is done to
// Applications. Each action is a verb and a place.
func (s *Script) Pass(want ...string) {
	s.Helper()
	s.Now, s.Transitions = s.Now.Add(time.Second), nil
	var results []*delivery.Result
	if s.Workload.DeletionTimestamp != nil {
		results = append(results, delivery.Teardown(s.State))
		CarryOut(s.T, &s.State, results[0], Always)
	} else {
		results = CatchUp(s.T, &s.State, &s.Repository)
	}
	var got []string
	for _, s.Plan = range results {
		got = append(got, Actions(s.Plan)...)
		for _, transition := range s.Plan.Transitions {
			s.Transitions = append(s.Transitions, transition.Event)
		}
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		s.Fatalf("it does %q, want %q; blocked: %v", got, want, s.Plan.Blocked)
	}
}

// Actions returns what a result does to Applications, each as a verb and a place.
func Actions(result *delivery.Result) (all []string) {
	note := func(verb string, applications ...*argocd.Application) {
		for _, application := range applications {
			if !isResolver(application) {
				all = append(all, verb+" "+Place(application))
			}
		}
	}
	note("create", result.Create...)
	note("update", Rewritten(result)...)
	note("orphan", result.Orphan...)
	note("terminate", result.Terminate...)
	for _, update := range result.Update {
		if update.StopAutoSync {
			note("hold", update.Live)
		}
	}
	for _, deletion := range result.Delete {
		note("delete", deletion.Live)
	}
	for _, sync := range result.Sync {
		note("retry", sync.Live)
	}
	return all
}

// Annotate leaves the operator's own annotation alone, as kubectl does.
func (s *Script) Annotate(key, value string) {
	metav1.SetMetaDataAnnotation(&s.Workload.ObjectMeta, key, value)
}

// At returns the Application at a place, for the test to edit.
func (s *Script) At(where string) *argocd.Application {
	s.Helper()
	i := slices.IndexFunc(s.Applications, func(live *argocd.Application) bool { return Place(live) == where })
	if i < 0 {
		s.Fatalf("there is no Application %s", where)
	}
	return s.Applications[i]
}

// Turn makes Argo CD find Applications synced, with this health.
func (s *Script) Turn(health string, places ...string) {
	s.Helper()
	for _, where := range places {
		Compare(s.At(where), s.Now, s.Ref, health)
	}
}

// Green makes Argo CD find Applications Synced and Healthy.
func (s *Script) Green(places ...string) { s.Turn("Healthy", places...) }

// Gone deletes Applications at once.
func (s *Script) Gone(places ...string) {
	for _, where := range places {
		Remove(&s.State, s.At(where).Name)
	}
}

// BlockedBy checks the first thing in the last plan's report.
func (s *Script) BlockedBy(reason string, phrases ...string) {
	s.Helper()
	if len(s.Plan.Blocked) == 0 {
		s.Fatalf("nothing is blocked, want %s", reason)
	}
	first := s.Plan.Blocked[0]
	if first.Reason != reason || slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(first.Message, phrase) }) {
		s.Fatalf("blocked is %v, want %s %q first", s.Plan.Blocked, reason, phrases)
	}
}

// Expect compares two values as JSON.
func (s *Script) Expect(what string, got, want any) {
	s.Helper()
	if Encode(s.T, got) != Encode(s.T, want) {
		s.Fatalf("%s is %s, want %s", what, Encode(s.T, got), Encode(s.T, want))
	}
}

// DeleteWorkload begins the WorkloadApp's deletion.
func (s *Script) DeleteWorkload() { s.Workload.DeletionTimestamp = &metav1.Time{Time: s.Now} }
