package rollout_test

import (
	"slices"
	"testing"
	"time"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/test/deliverytest"
)

// sized is soaked, with a path that is each cluster's var size, or else small.
func sized(t *testing.T) *deliverytest.Script {
	s := deliverytest.NewScript(t, "canary", "prod")
	s.Spec.Apps, s.Spec.Rollout.Stages = s.Spec.Apps[:1], []v1alpha1.Stage{deliverytest.StageOf("canary")}
	s.Change("${cluster.vars.size:-small}")
	s.Settle().Spec.Rollout.Stages[0].Soak = deliverytest.SoakOf(time.Hour)
	return s.Settle()
}

func TestSettingOrRemovingAVarWithADefaultPassesTheStages(t *testing.T) {
	s := sized(t)
	for _, step := range []struct {
		vars map[string]string
		path string
	}{{map[string]string{"size": "large"}, "large"}, {nil, "small"}} {
		s.Clusters[0].Vars, s.Clusters[1].Vars = step.vars, step.vars
		s.Pass("update canary/dns")
		s.Green("canary/dns")
		s.Pass()
		s.BlockedBy(v1alpha1.ReasonSoaking)
		s.Wait(time.Hour)
		s.Pass("update prod/dns")
		s.Green("prod/dns")
		s.Pass()
		s.Expect("prod's path", s.PathOf("prod/dns"), step.path)
	}
}

func TestANewClusterKeepsTheDefaultThatItCameWith(t *testing.T) {
	s := sized(t)
	s.Spec.Apps[0].Namespace = "other"
	s.Pass("update canary/dns")
	s.Green("canary/dns")
	s.Pass()
	s.Join("late")
	s.Pass("create late/dns")
	s.Green("late/dns")

	// Its stage is still at a rollout that does not know it.
	s.SetVar("late", "large")
	s.Pass()
	s.Expect("its path", s.PathOf("late/dns"), "small")
	s.Wait(time.Hour)
	s.Settle()
	s.Expect("its path after the soak", s.PathOf("late/dns"), "large")
}

// promotedUnresolved has passed rollout 1 while Git was down. Git is back, and the canary is getting rollout 2.
func promotedUnresolved(t *testing.T, prodVars map[string]string) *deliverytest.Script {
	t.Helper()
	s := deliverytest.NewScript(t, "canary", "prod")
	s.Spec.Apps, s.Spec.Rollout.Stages = s.Spec.Apps[:1], []v1alpha1.Stage{deliverytest.StageOf("canary")}
	s.Spec.Apps[0].Source.TargetRevision, s.GitDown = "${cluster.vars.branch:-main}", true
	s.Clusters[1].Vars = prodVars
	s.Pass()
	s.Wait(time.Hour)
	s.Pass()
	s.Decide(v1alpha1.ActionPromote, 1, "")
	s.Pass()

	s.GitDown = false
	s.Webhook()
	s.Pass("create canary/dns")
	return s
}

func TestANewClusterGetsNoRevisionOfARefThatItsStageHasPassedWithout(t *testing.T) {
	s := promotedUnresolved(t, nil)
	s.Join("late")
	s.Join("apart")
	s.Clusters[3].Vars = map[string]string{"branch": "its-own"}
	s.Pass("create apart/dns")
	s.Green("canary/dns")
	s.Pass("create prod/dns", "create late/dns")
}

func TestRefsWithVariablesAreResolvedStagedAndPermitted(t *testing.T) {
	s := deliverytest.NewScript(t, "canary", "prod")
	s.Spec.Apps, s.Spec.Rollout.Stages = s.Spec.Apps[:1], []v1alpha1.Stage{deliverytest.StageOf("canary")}
	source := s.Spec.Apps[0].Source
	source.RepoURL, source.TargetRevision = "${cluster.vars.repo:-https://git/dns}", "${cluster.vars.branch:-main}"
	s.Clusters[1].Vars = map[string]string{"repo": "https://mirror/dns", "branch": "stable"}
	s.Settle().Spec.Rollout.Stages[0].Soak = deliverytest.SoakOf(time.Hour)
	s.Pass()
	var refs []string
	for _, resolver := range s.Resolvers {
		ref := resolver.Spec.AllSources()[0]
		refs = append(refs, ref.RepoURL+" "+ref.TargetRevision)
	}
	slices.Sort(refs)
	s.Expect("the refs", refs, []string{"https://git/dns main", "https://mirror/dns stable"})
	s.Expect("what is permitted", s.Plan.Project.Spec.SourceRepos, []string{"https://git/dns", "https://mirror/dns"})
	s.Expect("prod's revision", s.At("prod/dns").Spec.Source.TargetRevision, deliverytest.Head)

	s.Push(2)
	s.Pass("update canary/dns")
	s.Sync("canary/dns", "Succeeded")
	s.Green("canary/dns")
	s.Pass()
	s.BlockedBy(v1alpha1.ReasonSoaking)

	// Prod moves while the canary soaks. Until its turn, it needs both repositories.
	s.Clusters[1].Vars = map[string]string{"repo": "https://new/dns"}
	s.Pass()
	s.Expect("what is permitted meanwhile", s.Plan.Project.Spec.SourceRepos,
		[]string{"https://git/dns", "https://mirror/dns", "https://new/dns"})
	s.Wait(time.Hour)
	s.Settle().Pass()
	moved := s.At("prod/dns").Spec.Source
	s.Expect("prod's source", []string{moved.RepoURL, moved.TargetRevision}, []string{"https://new/dns", deliverytest.Commit(2)})
	s.Expect("what is permitted in the end", s.Plan.Project.Spec.SourceRepos, []string{"https://git/dns", "https://new/dns"})
}

func TestAReplacementGetsNoRevisionThatItsPredecessorWaitedFor(t *testing.T) {
	s := promotedUnresolved(t, map[string]string{"branch": "release"})
	s.Clusters = s.Clusters[:1:1]
	s.Join("late")
	s.Clusters[1].Vars = map[string]string{"branch": "release"}
	s.Pass()
	s.Green("canary/dns")
	s.Pass("create late/dns")
}
