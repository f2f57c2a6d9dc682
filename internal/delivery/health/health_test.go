package health_test

import (
	"testing"
	"time"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/test/deliverytest"
)

func TestAParentIsAsReadyAsItsWorstDescendant(t *testing.T) {
	s := deliverytest.NewScript(t, "a")
	s.Spec.Apps[0].AppOfApps, s.Spec.DeletionPolicy = true, v1alpha1.WorkloadDelete
	s.Pass("create a/dns")
	s.Expect("the project's destinations", s.Plan.Project.Spec.Destinations,
		[]argocd.Destination{{Server: "https://a", Namespace: "*"}, {Server: argocd.InClusterServer, Namespace: "home"}})
	s.Green("a/dns")
	s.At("a/dns").Status.Children = deliverytest.ChildrenNamed("middle", "elsewhere")
	s.Pass()
	s.BlockedBy(v1alpha1.ReasonProgressing, "its Application elsewhere")

	middle, leaf := s.AddUnowned("middle"), s.AddUnowned("leaf")
	s.AddUnowned("elsewhere").Spec.Destination.Name = "b"
	middle.Spec.Destination.Name, middle.Status.Children = argocd.InClusterName, deliverytest.ChildrenNamed("leaf", "middle")
	for _, live := range s.Unowned {
		deliverytest.Compare(live, s.Now, deliverytest.Head, "Healthy")
	}
	leaf.Status.Health.Status = "Missing"
	s.Pass()
	s.BlockedBy(v1alpha1.ReasonProgressing, "its Application leaf: Synced and Missing")
	s.Join("hub")
	hub := &s.Clusters[1]
	hub.Server, hub.DisplayName, hub.Draining, middle.Spec.Destination.Name = argocd.InClusterServer, "Hub", true, "Hub"
	deliverytest.Compare(middle, s.Now, deliverytest.Head, "Healthy")
	s.Pass()
	s.BlockedBy(v1alpha1.ReasonProgressing, "its Application leaf: Synced and Missing")
	leaf.Status.Health.Status = "Healthy"
	s.Pass("create a/web")

	s.Gone("a/web")
	s.DeleteWorkload()
	s.Pass("delete a/dns")
	s.Expect("the children that go with their workloads", s.Plan.Delete[0].Children, []*argocd.Application{middle, leaf})
}

func TestArgoCDsWarningsArePassedOn(t *testing.T) {
	s := deliverytest.NewScript(t, "a").Settle()
	s.At("a/dns").Status.Conditions = []argocd.Condition{{Type: "SharedResourceWarning", Message: "it is part of two applications"}}
	s.Pass()
	s.Expect("the warnings", s.Plan.Warnings, []v1alpha1.Blocked{{Cluster: "a", App: "dns", Reason: "SharedResourceWarning", Message: "it is part of two applications"}})
	s.Expect("what is ready", s.Plan.Summary.Ready, 2)
}

func TestAComparisonIsTriedAgainAndHaltsIfItKeepsFailing(t *testing.T) {
	s := deliverytest.Soaked(t)
	s.Change("missing")
	s.Pass("update canary/dns")
	fail := func() {
		s.Green("canary/dns")
		s.At("canary/dns").Status.Conditions = []argocd.Condition{{Type: "ComparisonError", Message: "no such path"}}
	}
	fail()
	s.Pass()
	s.BlockedBy(v1alpha1.ReasonProgressing, "no such path")
	s.Wait(4 * time.Second)
	s.Pass()
	s.Expect("who is compared again", deliverytest.Places(s.Plan.Refresh), []string{"canary/dns"})
	fail()
	s.Wait(5 * time.Second)
	s.Pass()
	s.Expect("the halt", s.Plan.Halt, "rollout 2 (0000001) is halted in stage canary")
}

func TestAnErrorAboutAnEarlierSpecHaltsNothing(t *testing.T) {
	s := deliverytest.Soaked(t)
	s.At("canary/dns").Status.Conditions = []argocd.Condition{{Type: "InvalidSpecError", Message: "not permitted"}}
	s.Change("fixed")
	s.Pass("update canary/dns")
	s.Wait(time.Minute)
	s.Pass()
	s.BlockedBy(v1alpha1.ReasonProgressing, argocd.NotComparedMessage)
}

func TestAChangeIsTimedWithNoFurtherWriteToItsApplication(t *testing.T) {
	s := deliverytest.Soaked(t)
	s.Change("v2")
	s.Pass("update canary/dns")
	s.Turn("Progressing", "canary/dns")
	version := s.At("canary/dns").ResourceVersion
	s.Wait(render.DefaultTimeout - 2*time.Second)
	s.Pass()
	s.BlockedBy(v1alpha1.ReasonProgressing)
	s.Expect("its version", s.At("canary/dns").ResourceVersion, version)
	s.Pass()
	s.BlockedBy(v1alpha1.ReasonTimedOut)
}

func TestALapseLongAfterAChangeHasItsOwnTimeout(t *testing.T) {
	s := deliverytest.NewScript(t, "a").Settle()
	s.Wait(time.Hour)
	s.Turn("Progressing", "a/dns")
	s.Pass()
	s.BlockedBy(v1alpha1.ReasonProgressing)
	s.Wait(render.DefaultTimeout)
	s.Pass()
	s.BlockedBy(v1alpha1.ReasonTimedOut)
}

func TestAChangeThatWasOnlyRecordedStartsNoClockFromTheOneBefore(t *testing.T) {
	s := deliverytest.NewScript(t, "a").Settle()
	s.Wait(time.Hour)
	before := deliverytest.Copies(s.Applications)
	s.Change("v2")
	s.Pass("update a/dns")
	// The operator has stopped between the two writes, and the next change must wait.
	s.Applications = before
	s.Turn("Progressing", "a/dns")
	s.Spec.Rollout.MaxConcurrent, s.Clusters[0].Unreachable = 1, true
	s.Pass()
	s.Expect("its note", s.At("a/dns").Annotations[v1alpha1.AnnotationUnproven], s.Now.Format(time.RFC3339))
}

func TestAClosedSyncWindowIsNoTimeout(t *testing.T) {
	s := deliverytest.Soaked(t)
	s.Windows = map[string]argocd.SyncWindows{
		render.ProjectOf(s.Workload): {{Kind: "deny", Schedule: "0 11 * * *", Duration: "5h", Applications: []string{"*"}}},
	}
	s.Change("v2")
	s.Pass("update canary/dns")
	s.Green("canary/dns")
	s.At("canary/dns").Status.Sync.Status = "OutOfSync"
	s.Pass()
	s.Wait(time.Hour)
	s.Pass()
	s.BlockedBy(v1alpha1.ReasonSyncWindowClosed)
	s.Wait(s.Plan.RecheckAfter)
	s.Pass()
	s.BlockedBy(v1alpha1.ReasonProgressing, "OutOfSync")
	s.Expect("who is compared again", deliverytest.Places(s.Plan.Refresh), []string{"canary/dns"})
}

func TestAHookThatFailsDuringAHoldIsNotEndedByAnUnrelatedCommit(t *testing.T) {
	s := deliverytest.Staged(t, []string{"canary"}, "prod")
	s.Spec.Rollout.PinRevisions = new(false)
	s.Settle().Change("v2")
	s.Pass("update canary/dns")
	s.Sync("canary/dns", "Running").FinishedAt = nil
	s.Pass()
	s.Clusters[0].Held = true
	s.Pass("hold canary/dns")
	s.Sync("canary/dns", "Failed")
	s.PassAnyhow()
	s.Ref = deliverytest.Commit(2)
	s.Green("canary/dns", "prod/dns")
	s.PassAnyhow()
	s.Clusters[0].Held = false
	for range 3 {
		s.PassAnyhow()
		s.Green("canary/dns")
	}
	s.Expect("prod having the change", s.PathOf("prod/dns") == "v2", false)
}

func TestLosingTheRecordsEndsNoFailedSync(t *testing.T) {
	s := deliverytest.NewScript(t, "a")
	s.Spec.Apps, s.Spec.Rollout.PinRevisions = s.Spec.Apps[:1], new(false)
	s.Settle().Change("v2")
	s.Pass("update a/dns")
	s.Sync("a/dns", "Failed")
	s.Ref, s.Records = deliverytest.Commit(2), nil
	s.Green("a/dns")
	s.PassAnyhow()
	s.Expect("it owing a sync", s.At("a/dns").Annotations[v1alpha1.AnnotationNeedsSync] != "", true)
}
