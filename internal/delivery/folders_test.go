package delivery_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery"
	"github.com/argofleet/argofleet/internal/delivery/rollout"
	"github.com/argofleet/argofleet/test/deliverytest"
)

// folders is a WorkloadApp under Delete, with the stage canary, whose apps all come from folders.
type folders struct{ *deliverytest.Script }

func newFolders(t *testing.T, paths ...string) folders {
	s := folders{deliverytest.NewScript(t, "canary", "prod")}
	s.Spec.Apps, s.Spec.DeletionPolicy = nil, v1alpha1.WorkloadDelete
	s.Spec.AppsFrom = []v1alpha1.AppsFrom{{Git: v1alpha1.GitDirectories{RepoURL: "https://git/all", Directories: []string{"*"}}}}
	s.Spec.Rollout.Stages = []v1alpha1.Stage{deliverytest.StageOf("canary")}
	s.Folders, s.Files = map[string][]string{}, map[string]map[string]map[string]string{}
	s.push(paths...)
	return s
}

func settledFolders(t *testing.T) folders {
	s := newFolders(t, "dns", "web")
	s.Settle()
	return s
}

// push commits these folders. What is in each stays the same.
func (s folders) push(paths ...string) {
	s.Ref = deliverytest.Commit(len(s.Folders) + 1)
	s.Folders[s.Ref], s.Files[s.Ref] = paths, map[string]map[string]string{}
	for _, path := range paths {
		s.Files[s.Ref][path] = map[string]string{"files": "1"}
	}
	s.Webhook()
}

func TestANewFolderIsARolloutThroughTheStages(t *testing.T) {
	for pinned, revision := range map[bool]string{true: deliverytest.Commit(2), false: "HEAD"} {
		s := newFolders(t, "dns")
		s.Spec.Rollout.PinRevisions = &pinned
		s.Settle()
		s.push("dns", "shop")
		s.Pass("create canary/shop")
		s.Expect("the cause", s.Record(2).Spec.Cause, v1alpha1.CauseSourceChange)
		s.Expect("the listing", s.Plan.Listings[0].Folders, []string{"dns", "shop"})
		s.Green("canary/shop")
		s.Pass("create prod/shop")
		s.Expect("its source", s.At("prod/shop").Spec.Source, v1alpha1.Source{RepoURL: "https://git/all", Path: "shop", TargetRevision: revision})
	}
}

func TestARestartListsAgainAndChangesNothing(t *testing.T) {
	s := settledFolders(t)
	s.push("dns", "web")
	s.Pass()
	s.Found = nil
	if result := deliverytest.Next(t, s.State); deliverytest.Acts(result) || len(result.Blocked) > 0 || result.Search.Entries == nil {
		t.Errorf("it does %+v, is blocked by %v and asks for %v", deliverytest.OutlineOf(result), result.Blocked, result.Search)
	}
	s.Expect("the rollouts", len(s.Records), 1)
}

func TestAListingThatIsOfNoUseChangesNothingUntilItIsMended(t *testing.T) {
	for phrase, paths := range map[string][]string{
		"no folder matches * at 0000002": nil, "argocd-server does not answer": {"dns"}, `"v1.2": an app's name`: {"dns", "v1.2"},
	} {
		s := settledFolders(t)
		s.push(paths...)
		s.Files[s.Ref]["dns"], s.ServerDown = map[string]string{"files": "2"}, len(paths) == 1
		s.Pass()
		if report := fmt.Sprint(s.Plan.Blocked, s.Plan.Refused); !strings.Contains(report, phrase) || s.Plan.PendingRemoval != nil {
			t.Errorf("it reports %s and %v, want %q", report, s.Plan.PendingRemoval, phrase)
		}
		s.Expect("the rollouts", len(s.Records), 1)

		s.RestoreBackup()
		s.Gone("prod/web")
		s.Join("new")
		s.Pass("create prod/web", "create new/dns", "create new/web")
		s.Expect("their revisions", s.Revisions("prod/web", "new/dns"), []string{deliverytest.Head, deliverytest.Head})
		s.Green("prod/web", "new/dns", "new/web")

		s.ServerDown = false
		s.push("dns", "shop", "web")
		s.Pass("create canary/shop")
	}
}

func TestAFirstListingThatIsRefusedIsMendedByACommit(t *testing.T) {
	s := newFolders(t, "a/web", "b/web")
	s.Pass()
	s.Expect("the refusal", strings.Contains(fmt.Sprint(s.Plan.Refused), `like that of "a/web"`), true)
	s.Expect("what its project permits", s.Plan.Project.Spec.SourceRepos, []string{"https://git/all"})
	s.push("web")
	s.Pass("create canary/web")
}

func TestARefWithAVariableIsRefusedAndNotLookedUp(t *testing.T) {
	s := newFolders(t, "web")
	s.Spec.AppsFrom[0].Git.TargetRevision = "${cluster.labels.env}"
	s.Pass()
	s.Expect("the refusal", strings.Contains(fmt.Sprint(s.Plan.Refused), "takes no variable"), true)
	s.Expect("what else there is", []any{s.Plan.Blocked, s.Resolvers}, []any{nil, nil})
}

func TestNothingIsListedUntilItsProjectHasResolvedTheRef(t *testing.T) {
	s := newFolders(t, "web")
	s.Spec.Project, s.Spec.AppsFrom[0].Git.TargetRevision, s.GitDown = "team", deliverytest.Head, true
	s.Destinations = map[string][]argocd.Destination{"team": {{Server: "https://other", Namespace: "a"}, {Server: "https://c*", Namespace: "team-*"}}}
	s.Pass()
	s.BlockedBy(v1alpha1.ReasonSourceUnavailable)
	s.Expect("the listing", s.Found, nil)
	s.Resolvers, s.GitDown = nil, false
	s.Pass("create canary/web")
	s.Expect("the resolver's project", s.Resolvers[0].Spec.Project, "team")
	s.Resolvers, s.Records = nil, nil
	s.Found = nil
	s.Expect("a new one's destination", deliverytest.Next(t, s.State).CreateResolvers[0].Spec.Destination, argocd.Destination{Server: "https://canary", Namespace: "team-default"})
}

func TestARenamedFolderDeletesNothingBeforeApproval(t *testing.T) {
	s := settledFolders(t)
	s.Spec.MaxClusterRemovals = 5
	s.push("dns", "www")
	s.Pass("create canary/www")
	s.Green("canary/www")
	pending := *s.Plan.PendingRemoval
	s.Expect("what is pending", [][]string{pending.Apps, pending.Clusters}, [][]string{{"web"}, {"canary", "prod"}})

	s.RestoreBackup()
	s.Pass()
	s.BlockedBy(v1alpha1.ReasonRemovalPending, "1 app whose folder is gone (web)")
	s.Expect("its id", s.Plan.PendingRemoval.ID, pending.ID)
	s.Approve()
	s.Pass("delete canary/web")
	s.Gone("canary/web")
	s.RestoreBackup()
	s.Pass("create prod/www", "delete prod/web")
}

func TestOnlyTheDeletionOfAFoldersAppNeedsApproval(t *testing.T) {
	t.Run("an entry of spec.apps", func(t *testing.T) {
		s := newFolders(t, "dns")
		s.Spec.Apps = []v1alpha1.App{deliverytest.App("own")}
		s.Settle().Spec.Apps = nil
		s.Pass("delete canary/own")
	})
	t.Run("an Undo, which needs no listing", func(t *testing.T) {
		s := settledFolders(t)
		s.push("dns", "shop", "web")
		s.Pass("create canary/shop")
		s.RestoreBackup()
		s.ServerDown = true
		s.Decide(v1alpha1.ActionUndo, 2, "")
		s.Pass("delete canary/shop")
	})
	t.Run("the policy Orphan", func(t *testing.T) {
		s := settledFolders(t)
		s.Spec.DeletionPolicy = v1alpha1.WorkloadOrphan
		s.push("dns")
		s.Pass("orphan canary/web", "orphan prod/web")
	})
	t.Run("appsFrom taken out of the spec", func(t *testing.T) {
		s := settledFolders(t)
		s.Spec.Apps, s.Spec.AppsFrom = []v1alpha1.App{deliverytest.App("own")}, nil
		s.Pass("create canary/own")
		s.Expect("what is pending", s.Plan.PendingRemoval.Apps, []string{"dns", "web"})
	})
}

func TestARestoreThatLacksRecordsOrClustersRemovesNoFoldersApp(t *testing.T) {
	s := settledFolders(t)
	s.Spec.DeletionPolicy, s.Clusters = v1alpha1.WorkloadOrphan, s.Clusters[:1]
	s.Pass()
	s.Records, s.Found, s.ServerDown = nil, nil, true
	s.Pass()
	s.BlockedBy(v1alpha1.ReasonSourceUnavailable)
}

func TestAnEditOfThePatternsWaitsForItsListing(t *testing.T) {
	s := settledFolders(t)
	s.Spec.AppsFrom[0].Git.Exclude, s.Folders[s.Ref], s.ServerDown = []string{"web"}, []string{"dns"}, true
	s.Pass()
	s.Expect("what is pending, and refused", []any{s.Plan.PendingRemoval, s.Plan.Refused}, []any{nil, nil})
	s.ServerDown = false
	s.Pass()
	s.Expect("what is pending", s.Plan.PendingRemoval.Apps, []string{"web"})
}

// Commits, late answers, outages and crashes come in any order.
func TestEachRecordHasTheFoldersOfItsCommitAndNothingIsDeletedUnapproved(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		s, random := settledFolders(t), rand.New(rand.NewPCG(seed, 7))
		chance := func(oneIn int) bool { return random.IntN(oneIn) == 0 }
		s.Spec.Rollout.Stages[0].Soak = &metav1.Duration{Duration: 3 * time.Second}
		for range 150 {
			if chance(6) {
				s.push(slices.DeleteFunc([]string{"dns", "shop", "v1.2", "web"}, func(path string) bool { return chance(3) != (path == "v1.2") })...)
				s.Files[s.Ref]["dns"] = map[string]string{"files": s.Ref}
			}
			s.Wait(time.Second)
			s.ServerDown, s.GitDown = chance(10), chance(20)
			result := deliverytest.Next(t, s.State)
			s.Expect("the deletions", len(result.Delete)+len(result.Orphan), 0)
			crashed := false
			deliverytest.CarryOut(t, &s.State, result, func() bool {
				crashed = crashed || chance(40)
				return !crashed
			})
			if !crashed && chance(2) {
				s.Serve(&s.State, result)
			}
			for i := range s.Applications {
				deliverytest.Compare(s.Applications[i], s.Now, s.Ref, "Healthy")
			}
			s.checkRecords(result.Rollouts.Create)
		}
		s.ServerDown, s.GitDown = false, false
		s.push("dns", "shop", "web")
		for range 10 {
			s.Wait(time.Minute)
			s.RunOn()
		}
		s.Expect(fmt.Sprint("the end of seed ", seed), []any{s.Plan.Blocked, s.Plan.Summary.Ready}, []any{nil, 6})
		s.DeleteWorkload()
		s.Expect("the first deletions", len(delivery.Teardown(s.State).Delete), 3)
	}
}

func (s folders) checkRecords(records []rollout.Record) {
	for _, record := range records {
		var paths []string
		for _, app := range record.Spec.Apps {
			paths = append(paths, app.Source.Path)
		}
		s.Expect("the folders of "+record.Name, paths, s.Folders[record.Spec.Revisions[0].Revision])
	}
}
