package source_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery"
	"github.com/argofleet/argofleet/test/deliverytest"
)

func TestWhileGitIsDownWhatRunsStaysAndNoSoakEnds(t *testing.T) {
	s := deliverytest.Soaked(t)
	s.Soak(2)
	s.GitDown = true
	s.Wait(time.Hour)
	s.Pass()
	s.BlockedBy(v1alpha1.ReasonSourceUnavailable, "HEAD of https://git/dns", "connection refused")
	s.Gone("prod/dns")
	s.Pass("create prod/dns")
	s.Expect("prod's revision", s.Revisions("prod/dns"), []string{deliverytest.Head})
	s.GitDown = false
	s.Webhook()
	s.Pass("update prod/dns")
}

func TestANewSpecTakesTheCommitThatWasPushedJustBeforeIt(t *testing.T) {
	s := deliverytest.Soaked(t)
	s.Commit(2, nil)
	s.Change("new-folder")
	s.Pass("update canary/dns")
	s.Expect("the revision and the records", []any{s.Revisions("canary/dns"), len(s.Records)}, []any{[]string{deliverytest.Commit(2)}, 2})
}

func TestAResolverDeploysNothingAndLeavesADeadCluster(t *testing.T) {
	s := deliverytest.Soaked(t)
	deliverytest.ExpectYAML(t, `{project: platform-c7b770036e, sources: [{repoURL: "https://git/dns", ref: resolver}], destination: {server: "https://canary", namespace: dns}}`,
		s.Resolvers[0].Spec)
	s.Expect("its labels", s.Resolvers[0].Labels, map[string]string{v1alpha1.LabelResolvesFor: "platform", v1alpha1.LabelResolvesForNamespace: "argocd"})
	s.Clusters[0].Unreachable = true
	s.Pass()
	s.Expect("its cluster", s.Resolvers[0].Spec.Destination.Server, "https://prod")
	clusters := s.Clusters
	s.Clusters = nil
	s.Pass()
	s.Expect("the resolvers while a restore has not brought the clusters back", len(s.Resolvers), 1)
	s.Clusters, s.Spec.Rollout.PinRevisions = clusters, new(false)
	s.Pass("update canary/dns")
	s.Expect("the resolvers", len(s.Resolvers), 0)
}

func TestAResolverThatGetsNoAnswerTriesAnotherClusterLessAndLessOften(t *testing.T) {
	s := deliverytest.Soaked(t)
	s.Change("new-folder")
	var moves []string
	began, at := s.Now, s.Resolvers[0].Spec.Destination.Server
	// No Argo CD serves these passes.
	for ; s.Now.Sub(began) < 3*time.Minute; s.Now = s.Now.Add(10 * time.Second) {
		result, err := delivery.Next(s.State)
		s.Expect("the error", err, nil)
		deliverytest.CarryOut(t, &s.State, result, deliverytest.Always)
		if now := s.Resolvers[0].Spec.Destination.Server; now != at {
			at, moves = now, append(moves, fmt.Sprint(s.Now.Sub(began), " ", now))
		}
	}
	s.Expect("its moves", moves, []string{"30s https://prod", "1m0s https://canary", "2m0s https://prod"})
	s.Pass("update canary/dns")
}

func TestALookUpDoesNotWaitBehindAWebhookThatGetsNoAnswer(t *testing.T) {
	s := deliverytest.Soaked(t)
	s.Resolvers[0].Annotations[argocd.AnnotationRefresh] = argocd.RefreshNormal
	s.Wait(time.Minute)
	s.Change("new-folder")
	result, err := delivery.Next(s.State)
	s.Expect("the error", err, nil)
	deliverytest.CarryOut(t, &s.State, result, deliverytest.Always)
	s.Expect("its cluster", s.Resolvers[0].Spec.Destination.Server, "https://prod")
}

func TestAnExactVersionNeedsNoResolver(t *testing.T) {
	s := deliverytest.NewScript(t, "a", "b")
	s.Spec.Rollout = v1alpha1.Rollout{PinRevisions: new(true)}
	s.Spec.Apps[0].Source = &v1alpha1.Source{RepoURL: "https://charts", Chart: "dns", TargetRevision: "v1.2.3"}
	s.Spec.Apps[1].Source.TargetRevision = deliverytest.Head
	s.Expect("the resolvers", len(s.Settle().Resolvers), 0)
	s.Spec.Apps[1].Source.TargetRevision = deliverytest.Commit(2)
	s.Settle().Expect("what the rollout is called", s.Record(2).Status.Revision, "0000002, v1.2.3")
}

func TestEachTagPrefixIsARefOfItsOwn(t *testing.T) {
	s := deliverytest.NewScript(t, "a")
	s.Spec.Rollout = v1alpha1.Rollout{PinRevisions: new(true)}
	for i, app := range s.Spec.Apps {
		s.Spec.Apps[i].Source = &v1alpha1.Source{RepoURL: "https://git/all", Path: "p", TargetRevision: "1.*", TagPrefix: app.Name + "/"}
	}
	s.Settle().Expect("the resolvers and the recorded revisions", []int{len(s.Resolvers), len(s.Record(1).Spec.Revisions)}, []int{2, 2})
	s.Expect("the revisions", s.Revisions("a/dns", "a/web"), []string{deliverytest.Head, deliverytest.Head})
	source := s.Resolvers[0].Spec.Sources[0]
	deliverytest.ExpectYAML(t, `{repoURL: "https://git/all", path: ., targetRevision: "1.*", tagPrefix: `+source.TagPrefix+
		`, directory: {include: argofleet-resolves-only}}`, source)
}
