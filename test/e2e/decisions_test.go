package e2e

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/test/rig"
)

func prodCanBeScaledAfterAnUndoWithoutTheBadCommit(d *delivery) {
	s := d.staged()
	api := s.on("prod").WatchHistory(&corev1.ConfigMapList{}, "api")
	// Both apps would create these at once, and the sync that lost would not be tried again.
	s.on("canary").Create()
	s.on("prod").Create()
	s.resize("small", "canary", "prod")
	s.commit(s.chartFiles("api", "1"))
	s.begin("1h", s.chart("web", ""), s.chart("api", s.sized()))
	s.push("bad")
	s.mustDecide(v1alpha1.ActionUndo, s.awaitRollout(2, v1alpha1.RolloutHalted), "")
	s.ran("1 bad 1", "1")
	s.await(v1alpha1.ReasonUndone)
	s.awaitStalled()

	s.resize("large", "prod")
	api.Await(s, "prod's other app", "1/small 1/large")
	s.awaitRollout(3, v1alpha1.RolloutComplete)

	// The first of these commits still holds the bad version.
	s.commit(s.chartFiles("api", "2"))
	stillBad := s.awaitRollout(4, v1alpha1.RolloutPending)
	s.push("3")
	fix := s.awaitRollout(5, v1alpha1.RolloutPending)
	s.await(v1alpha1.ReasonWaitingForApproval)
	s.ran("1 bad 1", "1")
	s.mustDecide(v1alpha1.ActionApprove, fix, "")
	s.awaitSoak(5)
	s.checkRefused(s.decide(v1alpha1.ActionApprove, stillBad.Name, ""), v1alpha1.ReasonSuperseded, "5")

	s.soakFor("")
	s.awaitReady()
	s.ran("1 bad 1 3", "1 3")
	api.Await(s, "prod's other app", "1/small 1/large 2/large")
}

func (d *delivery) checkRefused(answer *metav1.Condition, reason, phrase string) {
	d.Helper()
	if answer.Status != metav1.ConditionFalse || answer.Reason != reason || !strings.Contains(answer.Message, phrase) {
		d.Errorf("the answer is %s, want a refusal with %s and %q", rig.JSON(answer), reason, phrase)
	}
}

func aRefusedDecisionSaysWhyAndChangesNothing(d *delivery) {
	s := d.staged()
	s.begin("", s.chart("web", ""))
	pruned := s.awaitRollout(1, v1alpha1.RolloutComplete)
	s.home.Patch(rig.WorkloadKind, s.name, "spec: {rollout: {historyLimit: 0}}")
	s.push("2")
	s.awaitRollout(2, v1alpha1.RolloutComplete)
	s.soakFor("1h")
	s.push("3")
	end := s.awaitSoak(3)
	s.home.AwaitGone(rig.RolloutKind, pruned.Name)

	soaking, unknown := s.awaitRollout(3, v1alpha1.RolloutProgressing), s.name+"-9-abcdef"
	s.checkRefused(s.decide(v1alpha1.ActionPromote, unknown, ""), v1alpha1.ReasonRolloutNotFound, unknown)
	s.checkRefused(s.decide(v1alpha1.ActionUndo, pruned.Name, ""), v1alpha1.ReasonRolloutNotFound, pruned.Name)
	s.checkRefused(s.decide(v1alpha1.ActionPromote, soaking.Name, "cnaary"), v1alpha1.ReasonStageNotFound, "cnaary")
	s.lookUp()
	rig.Equal(s, "the soak's end", s.awaitSoak(3), end)
	rig.Equal(s, "the accepted decisions", len(s.awaitRollout(3, v1alpha1.RolloutProgressing).Status.Decisions), 0)
	s.ran("1 2 3", "1 2")
}

// Version 2 is bad in a way that no gate sees.
func aRollbackByHandOutlastsItsHold(d *delivery) {
	s := d.staged()
	good := s.begin("", s.chart("web", ""))
	s.push("2")
	s.awaitRollout(2, v1alpha1.RolloutComplete)
	s.soakFor("1h")

	name := s.application("web", "prod").Name
	s.home.Patch(argocd.ApplicationKind, name, "metadata: {annotations: {"+v1alpha1.AnnotationHold+": incident}}")
	s.home.AwaitField(argocd.ApplicationKind, name, "null", "spec", "syncPolicy", "automated")
	s.home.Patch(argocd.ApplicationKind, name,
		fmt.Sprintf("operation: {initiatedBy: {username: admin}, sync: {revision: %q}}", good))
	s.ran("1 2", "1 2 1")
	s.push("3")
	s.awaitRollout(3, v1alpha1.RolloutProgressing)
	s.home.Patch(argocd.ApplicationKind, name, "metadata: {annotations: {"+v1alpha1.AnnotationHold+": null}}")
	rig.Becomes(s, "status telling of the rollback", true, func() bool {
		s.ran("1 2 3", "1 2 1")
		return strings.Contains(rig.JSON(s.status()), v1alpha1.ReasonRolledBack)
	})
	// Once auto-sync has had its say, the Application is Synced at whatever it was given.
	s.home.AwaitField(argocd.ApplicationKind, name, `"Synced"`, "status", "sync", "status")
	s.ran("1 2 3", "1 2 1")

	s.soakFor("")
	s.awaitReady()
	s.ran("1 2 3", "1 2 1 3")
}
