package deliverytest

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/argofleet/argofleet/internal/argocd"
)

// AddUnowned adds a healthy Application of someone else's, for cluster a.
func (s *Script) AddUnowned(name string) *argocd.Application {
	live := &argocd.Application{ObjectMeta: metav1.ObjectMeta{Namespace: s.Home, Name: name, Labels: map[string]string{}}}
	live.Spec.Source, live.Spec.Destination = *App("dns").Source, argocd.Destination{Name: "a", Namespace: "dns"}
	Compare(live, s.Now, Head, "Healthy")
	s.Unowned = append(s.Unowned, live)
	return live
}

// ChildrenNamed lists Applications in the home, as a parent's status does.
func ChildrenNamed(names ...string) (children argocd.Children) {
	for _, name := range names {
		children = append(children, argocd.Resource{Namespace: "home", Name: name})
	}
	return children
}

// HandMade adds the Application that a person had for dns on a cluster.
func (s *Script) HandMade(cluster string) *argocd.Application {
	live := s.AddUnowned(cluster + "-dns")
	live.Spec.Project, live.Spec.Destination.Name = "frozen", cluster
	live.Spec.SyncPolicy = &argocd.SyncPolicy{
		Automated: &argocd.Automated{Prune: true, SelfHeal: true}, SyncOptions: []string{"ServerSideApply=true"}, Retry: &argocd.Retry{Limit: 2},
	}
	Compare(live, s.Now, Head, "Healthy")
	return live
}

// Adopt checks which unowned Applications a pass writes to, and makes those the workload's, and green.
func (s *Script) Adopt(want ...string) {
	s.Helper()
	results := CatchUp(s.T, &s.State, &s.Repository)
	s.Plan = results[len(results)-1]
	var got []string
	for _, update := range s.Plan.Update {
		if i := slices.Index(s.Unowned, update.Live); i >= 0 {
			live := update.Live.DeepCopy()
			applyUpdate(s.T, live, update)
			Compare(live, s.Now, s.Ref, "Healthy")
			got, s.Applications, s.Unowned = append(got, live.Name), append(s.Applications, live), slices.Delete(s.Unowned, i, i+1)
		}
	}
	if !slices.Equal(got, want) {
		s.Fatalf("it takes %q, want %q; blocked: %v", got, want, s.Plan.Blocked)
	}
}

// ExpectKept checks the project, destination and sync policy of dns on cluster a.
func (s *Script) ExpectKept(when, want string) {
	s.Helper()
	spec := s.Settle().At("a/dns").Spec
	s.Expect("what it has "+when, fmt.Sprint(spec.Project, " ", Encode(s.T, spec.Destination), " ",
		Encode(s.T, spec.SyncPolicy.SyncOptions), " ", Encode(s.T, spec.SyncPolicy.Retry)), want)
}
