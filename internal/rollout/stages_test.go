package rollout_test

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/rollout"
)

// staged has only the app dns, settled. The first clusters are its one stage.
func staged(t *testing.T, first []string, rest ...string) *script {
	s := newScript(t, append(first, rest...)...)
	s.spec.Apps, s.spec.Rollout.Stages = s.spec.Apps[:1], []v1alpha1.Stage{stageOf(first...)}
	return s.settle()
}

func (s *script) phases() (phases []v1alpha1.StagePhase) {
	for _, stage := range s.plan.Stages {
		phases = append(phases, stage.Phase)
	}
	return phases
}

func TestASoakStartsAgainAfterAFailure(t *testing.T) {
	s := staged(t, []string{"canary"}, "prod")
	s.spec.Rollout.Stages[0].Soak = &metav1.Duration{Duration: time.Minute}
	s.change("v2")
	s.pass("update canary/dns")
	s.expect("the phases", s.phases(), []string{"Progressing", "Waiting"})
	s.green("canary/dns")
	s.pass()
	s.Now = s.Now.Add(50 * time.Second)
	s.turn("Degraded", "canary/dns")
	s.pass()
	s.expect("the phases", s.phases(), []string{"Halted", "Waiting"})

	s.green("canary/dns")
	s.pass()
	s.Now = s.Now.Add(50 * time.Second)
	s.pass()
	s.blockedBy(v1alpha1.ReasonSoaking, "canary", "1m")
	s.Now = s.Now.Add(s.plan.RecheckAfter)
	s.pass("update prod/dns")
}

func TestAStageThatAChangeDoesNotTouchNeedsNoSoak(t *testing.T) {
	s := staged(t, []string{"canary"}, "prod")
	s.spec.Rollout.Stages[0].Soak = &metav1.Duration{Duration: time.Hour}
	s.spec.Apps = append(s.spec.Apps, app("extra"))
	s.spec.Apps[1].Clusters = &v1alpha1.ClusterSelection{Names: []string{"prod"}}
	s.pass("create prod/extra")
}

func TestMaxUnavailableLetsARolloutPassSomeClusters(t *testing.T) {
	s := staged(t, []string{"a", "b", "c"}, "prod")
	s.spec.Rollout.Stages[0].MaxUnavailable = 1
	s.change("v2")
	s.pass("update a/dns", "update b/dns", "update c/dns")
	s.green("a/dns")
	s.turn("Degraded", "c/dns")
	s.pass()
	s.green("b/dns")
	s.pass("update prod/dns")
	s.blockedBy(v1alpha1.ReasonApplicationFailed)
}

func TestAnEmptyStageBlocksUnlessItIsOptional(t *testing.T) {
	s := newScript(t, "prod")
	s.spec.Rollout.Stages = []v1alpha1.Stage{stageOf("canary")}
	s.pass()
	s.blockedBy(v1alpha1.ReasonEmptyStage, "canary", "optional")
	s.spec.Rollout.Stages[0].Optional = true
	s.pass("create prod/dns")
}

func TestAClusterThatJoinsAHaltedRolloutGetsTheProvenSpecInOrder(t *testing.T) {
	s := newScript(t, "canary", "prod", "dead")
	s.spec.Rollout.Stages = []v1alpha1.Stage{stageOf("canary")}
	s.Clusters[2].Server = ""
	s.settle().change("v2")
	s.pass("update canary/dns")
	s.turn("Degraded", "canary/dns")
	s.join("new")
	s.pass("create new/dns")
	s.green("new/dns")
	s.pass("create new/web")
	s.expect("what it gets", s.at("new/web").Spec.Source, s.at("prod/web").Spec.Source)
}

func TestAnAppIsRemovedStageByStageAndKeptUntilThen(t *testing.T) {
	s := newScript(t, "canary", "prod")
	s.spec.Rollout.Stages, s.spec.DeletionPolicy = []v1alpha1.Stage{stageOf("canary")}, v1alpha1.WorkloadDelete
	s.settle().spec.Apps = s.spec.Apps[:1]
	s.gone("prod/web")
	s.pass("delete canary/web", "create prod/web")
	s.gone("canary/web")
	s.pass("delete prod/web")

	// A later failure of the canary does not bring it back.
	s.gone("prod/web")
	s.turn("Degraded", "canary/dns")
	s.pass()
}

func TestMaxConcurrentFinishesClustersAndHaltsAtAFailure(t *testing.T) {
	s := newScript(t, "a", "b", "c", "d", "e")
	s.spec.Rollout.MaxConcurrent = 2
	s.settle().change("v2")
	s.Clusters[0].Unreachable = true
	s.pass("update b/dns", "update c/dns")
	s.Clusters[0].Unreachable = false
	s.green("c/dns")
	s.pass("update c/web")
	s.green("c/web")
	s.turn("Degraded", "b/dns")
	s.pass()
	s.turn("Progressing", "b/dns") // A crash loop is no recovery.
	s.pass()

	s.change("v3")
	s.pass("update b/dns", "update a/dns")
}

func TestAPromotionSkipsEveryGateOnce(t *testing.T) {
	s := newScript(t, "canary", "prod")
	s.spec.Rollout = v1alpha1.Rollout{Stages: []v1alpha1.Stage{stageOf("canary")}, MaxConcurrent: 1}
	s.settle().change("v2")
	s.Workload.Generation, s.Workload.Annotations = 7, map[string]string{v1alpha1.AnnotationPromote: "6"}
	s.pass("update canary/dns")
	s.Workload.Annotations[v1alpha1.AnnotationPromote] = "7"
	s.pass("update canary/web", "update prod/dns", "update prod/web")
	s.settle().join("new")
	s.pass("create new/dns")
}

func TestACommitIsPinnedUntilItHasReachedEveryStage(t *testing.T) {
	s := newScript(t, "canary", "prod")
	s.spec.Apps[1].Source.RepoURL, s.spec.Apps[1].Source.TargetRevision = "https://git/dns.git", "HEAD"
	s.spec.Rollout.Stages = []v1alpha1.Stage{stageOf("canary")}
	targets := func() (all []string) {
		for _, where := range []string{"canary/dns", "canary/web", "prod/dns", "prod/web"} {
			all = append(all, s.at(where).Spec.Source.TargetRevision)
		}
		return all
	}
	s.settle().expect("the targets", targets(), []string{"", head, head, head})

	s.Now, s.ref = s.Now.Add(time.Minute), commit(2)
	s.green("canary/dns")
	s.pass("update canary/dns", "update canary/web")
	s.expect("the targets", targets(), []string{commit(2), commit(2), head, head})
	s.ref = commit(3)
	s.green("canary/dns", "canary/web")
	s.pass("update prod/dns")

	// It fails there, so the ref is followed again, and the fix takes the same way.
	s.turn("Degraded", "prod/dns")
	s.pass("update canary/dns")
	s.expect("the targets", targets(), []string{"", commit(2), commit(2), head})
	s.green("canary/dns")
	s.pass("update canary/dns", "update canary/web")
	s.expect("the targets", targets(), []string{commit(3), commit(3), commit(2), head})
}

func TestALeaderThatIsBehindTakesNoStageBack(t *testing.T) {
	s := staged(t, []string{"a", "b"}, "prod")
	s.Now, s.ref = s.Now.Add(time.Minute), commit(2)
	s.green("a/dns")
	s.pass("update a/dns")
	s.green("a/dns")
	s.pass()
	s.expect("who is asked to look again", places(s.plan.Refresh), []string{"b/dns"})
	s.green("b/dns")
	s.pass("update b/dns", "update prod/dns")
}

func TestNoLaterStageFollowsARefForACanaryThatIsMissing(t *testing.T) {
	for name, lose := range map[string]func(*script){
		"unregistered": func(s *script) { s.Clusters[0].Server = "" },
		"absent":       func(s *script) { s.Clusters = s.Clusters[1:] },
		"unrenderable": func(s *script) { s.Clusters[0].Labels = nil },
	} {
		t.Run(name, func(t *testing.T) {
			s := staged(t, []string{"canary"}, "prod")
			s.change("${cluster.labels.env}")
			lose(s.settle())
			s.pass()
		})
	}
}

func TestAnExactVersionNeedsNoLeader(t *testing.T) {
	s := newScript(t, "a", "b")
	s.spec.Rollout = v1alpha1.Rollout{PinRevisions: new(true)}
	s.spec.Apps[0].Source = &v1alpha1.Source{RepoURL: "https://charts", Chart: "dns", TargetRevision: "v1.2.3"}
	s.spec.Apps[1].Source.TargetRevision = head
	s.expect("the pins", len(s.settle().Ledger.Versions[0].Pins), 0)
}

func TestLosingTheLedgerChangesNoApplication(t *testing.T) {
	s := staged(t, []string{"canary"}, "prod")
	s.change("v2")
	s.pass("update canary/dns")
	s.Ledger, s.Specs = rollout.Ledger{}, nil
	s.pass()
	s.green("canary/dns")
	s.pass("update canary/dns", "update prod/dns")
	s.expect("the revision that the canary is pinned to", s.at("canary/dns").Spec.Source.TargetRevision, head)
}

func TestTheLedgerOfALargeFleetIsSmall(t *testing.T) {
	s := newScript(t)
	for i := range 500 {
		s.join(commit(i))
	}
	if size := len(encode(t, next(t, s.State).Ledger)); size > 15_000 {
		t.Errorf("it takes %d bytes", size)
	}
}
