package delivery_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/test/deliverytest"
)

// These stories are too rare for the random edits. In each, the cache would keep something that no longer holds.
// A Script plans every pass with the cache and without, and ends the test if the two differ.

// rest passes until the cache holds all that it can.
func rest(s *deliverytest.Script) {
	s.Helper()
	s.PassAnyhow()
	s.PassAnyhow()
}

func TestTheCacheNoticesAStagesNewTarget(t *testing.T) {
	s := deliverytest.Soaked(t)
	s.Soak(2)
	rest(s)
	s.Wait(2 * time.Hour)
	s.Webhook()
	s.Pass("update prod/dns")
}

func TestTheCacheNoticesThatAStageHasNoTargetAnyMore(t *testing.T) {
	s := deliverytest.Staged(t, []string{"canary"}, "prod")
	s.Turn("Progressing", "canary/dns")
	rest(s)
	var progress map[string]json.RawMessage
	if err := json.Unmarshal([]byte(s.Record(1).Progress), &progress); err != nil {
		t.Fatal(err)
	}
	delete(progress, "stages")
	delete(progress, "completed")
	s.Record(1).Progress = deliverytest.Encode(t, progress)
	s.PassAnyhow()
	s.Expect("the targets that are ready", s.Plan.Summary.Ready, 0)
}

func TestTheCacheNoticesAProjectThatWasMissing(t *testing.T) {
	for _, gone := range []bool{false, true} {
		t.Run(map[bool]string{false: "alone", true: "while spec.project is missing too"}[gone], func(t *testing.T) {
			s := deliverytest.NewScript(t, "a")
			s.Spec.Apps, s.Spec.Project, s.Spec.Rollout.PinRevisions = s.Spec.Apps[:1], "all", new(true)
			s.Settle().Spec.Apps[0].Project = "team"
			s.ProjectGone, s.LacksProject = gone, func(string) bool { return true }
			rest(s)
			s.LacksProject = func(string) bool { return false }
			s.Pass("update a/dns")
			s.Expect("the resolver's project", s.Resolvers[0].Spec.Project, "team")
		})
	}
}

func TestTheCacheNoticesASchemaThatWasMissing(t *testing.T) {
	s := deliverytest.NewScript(t, "a")
	s.Schema = func() (*argocd.Schema, error) { return nil, nil }
	s.Spec.Apps[0].Source.TagPrefix = "dns/"
	rest(s.Settle())
	older := deliverytest.Clone(t, argocd.Known)
	delete(older.Child("source").Properties, "tagPrefix")
	s.Schema = func() (*argocd.Schema, error) { return older, nil }
	s.Pass()
	s.BlockedBy(v1alpha1.ReasonInvalidSpec, "tagPrefix: unknown field")
}

func TestTheCacheForgetsAnAdoptionThatWasOnlyPending(t *testing.T) {
	s := deliverytest.NewScript(t, "a")
	s.Spec.Apps, s.Spec.Adopt = s.Spec.Apps[:1], true
	s.Spec.Apps[0].ApplicationName = "${cluster.name}-dns"
	s.HandMade("a").Spec.Source.Path = "other"
	rest(s)
	s.BlockedBy(v1alpha1.ReasonAdoptionPending)
	s.Unowned = nil
	s.Pass("create a/dns")
	s.Expect("its being in the project of the one that is gone", s.At("a/dns").Spec.Project == "frozen", false)
}

func TestTheCacheForgetsNoRefWhenAnAdoptionBegins(t *testing.T) {
	s := deliverytest.NewScript(t, "a", "b")
	s.Spec.Apps, s.Spec.Adopt, s.Spec.Rollout.PinRevisions = s.Spec.Apps[:1], true, new(true)
	s.Spec.Apps[0].ApplicationName, s.Spec.Apps[0].Source.TargetRevision = "${cluster.name}-dns", "${cluster.name}"
	rest(s.Settle())
	s.Gone("a/dns")
	s.HandMade("a").Spec.Source.Path = "other"
	s.Pass()
	s.BlockedBy(v1alpha1.ReasonAdoptionPending)
	s.Expect("the number of resolvers", len(s.Resolvers), 2)
}

// A cluster that no rollout has recorded would get the latest commit, even one that changes nothing elsewhere.
func TestTheCacheNoticesACommitThatNeedsNoRollout(t *testing.T) {
	s := deliverytest.Soaked(t).WithShop()
	s.Join("away")
	s.Clusters[2].Server = ""
	s.SetVar("away", "small")
	s.SetVar("canary", "large")
	rest(s)
	s.Green("canary/shop")
	rest(s)
	newest := s.Newest()
	s.PushUnrelated(2)
	rest(s)
	s.Expect("the newest rollout", s.Newest(), newest)
}

// Earlier rollouts have no revision for a new cluster's own branch, until one is recorded.
func TestTheCacheNoticesTheRolloutThatRecordsANewCluster(t *testing.T) {
	s := deliverytest.NewScript(t, "canary", "prod")
	s.Spec.Apps, s.Spec.Rollout.Stages = s.Spec.Apps[:1], []v1alpha1.Stage{deliverytest.StageOf("canary")}
	s.Spec.Apps[0].Source.TargetRevision = "${cluster.name}"
	s.Settle().WithShop().Spec.Rollout.Stages[0].Soak = deliverytest.SoakOf(time.Hour)
	s.SetVar("canary", "large")
	rest(s)
	newest := s.Newest()
	s.Join("new")
	s.SetVar("new", "small")
	rest(s)
	s.Expect("the newest rollout", s.Newest(), newest+1)
}

// Which rollout a target has been given decides whether it has one from before pinRevisions. So putting
// its placement right can take two passes.
func TestTheCacheLetsAPlacementMoveTwice(t *testing.T) {
	s := deliverytest.NewScript(t, "canary", "prod")
	s.Spec.Apps, s.Spec.Rollout = s.Spec.Apps[:1], v1alpha1.Rollout{PinRevisions: new(false), Stages: []v1alpha1.Stage{deliverytest.StageOf("canary")}}
	// Rollout 2 follows a commit that prod misses.
	server := s.Settle().Clusters[1].Server
	s.Clusters[1].Server = ""
	s.Commit(2, nil)
	s.Green("canary/dns")
	rest(s)
	// Rollout 3 pins that commit, and prod is pinned where it is.
	s.Clusters[1].Server, s.Spec.Rollout.PinRevisions = server, new(true)
	deliverytest.CarryOut(t, &s.State, deliverytest.Next(t, s.State), deliverytest.Always)
	before := s.At("prod/dns").DeepCopy()
	// It is on record that prod has rollout 3, but its Application is as it was before that.
	s.RunOn()
	prod := s.At("prod/dns")
	prod.Spec, prod.Labels = before.Spec, before.Labels
	prod.Annotations[v1alpha1.AnnotationSpecHash] = before.Annotations[v1alpha1.AnnotationSpecHash]
	s.Green("prod/dns")
	s.Decide(v1alpha1.ActionUndo, 3, "")
	rest(s)
	s.Expect("what prod runs", s.Revisions("prod/dns"), []string{deliverytest.Commit(1)})
}
