package rollout_test

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/rollout"
)

// runArgoCD runs each of Argo CD's loops, or not, by chance. So status is often that of
// an earlier spec or commit, and health that of the pods before a sync.
func (s *simulation) runArgoCD(live *argocd.Application) {
	where, name := place(live), live.Labels[v1alpha1.LabelCluster]
	member := s.state.Clusters[slices.IndexFunc(s.state.Clusters, func(member rollout.Cluster) bool { return member.Name == name })]
	if running, exists := s.running[where]; exists && !s.healthy[where] && s.fate(running) == "" && s.chance(2) {
		s.healthy[where] = true
		s.proven[where], s.rebuilt[where] = append(s.proven[where], running), append(s.rebuilt[where], running)
	}
	switch {
	case s.dead[name]:
		mutate(live, func(live *argocd.Application) {
			live.Status.Conditions = []argocd.Condition{{Type: "ComparisonError", Message: "no route"}}
		})
	case live.Annotations[v1alpha1.AnnotationClusterUID] != member.UID && live.DeletionTimestamp == nil:
		// Argo CD takes longer to load a rebuilt cluster than the operator takes to remove its Applications.
	case live.DeletionTimestamp != nil && (live.Operation == nil || live.Annotations[v1alpha1.AnnotationClusterUID] != member.UID):
		delete(s.running, where)
		delete(s.healthy, where)
		remove(&s.state, live.Name)
	case live.Operation != nil && !s.chance(3):
		mutate(live, s.operate)
	case !s.chance(4):
		mutate(live, s.refresh)
	}
}

func (s *simulation) fate(b build) string {
	return cmp.Or(s.bad[strconv.Itoa(b.version)], s.bad[b.commit])
}

func buildOf(source v1alpha1.Source, revision string) build {
	version, _ := strconv.Atoi(source.Path)
	return build{version, revision}
}

func (s *simulation) refresh(live *argocd.Application) {
	running, exists := s.running[place(live)]
	health := "Progressing"
	switch {
	case !exists:
		health = "Missing"
	case s.healthy[place(live)]:
		health = "Healthy"
	case s.fate(running) == "degrades":
		health = "Degraded"
	}
	live.Status.Conditions = nil
	if compare(live, s.state.Now, commit(s.commits), health); running == buildOf(live.Spec.Source, live.Status.Sync.Revision) {
		return
	}
	live.Status.Sync.Status = "OutOfSync"
	last := live.Status.OperationState
	// Argo CD never tries again what it has given up on.
	tried := last != nil && last.Phase == "Failed" && last.SyncResult.Revision == live.Status.Sync.Revision && argocd.Same(last.SyncResult.Source, live.Spec.Source)
	if live.Operation == nil && live.DeletionTimestamp == nil && !tried {
		live.Operation = &argocd.Operation{Sync: argocd.SyncOperation{Revision: live.Status.Sync.Revision}, InitiatedBy: argocd.Initiator{Automated: true}}
		live.Status.OperationState = nil
		s.operate(live)
	}
}

func (s *simulation) operate(live *argocd.Application) {
	state := live.Status.OperationState
	if state == nil || state.FinishedAt != nil {
		live.Status.OperationState = &argocd.OperationState{
			Operation: *live.Operation, Phase: "Running", SyncResult: &argocd.SyncResult{Source: live.Spec.Source, Revision: live.Operation.Sync.Revision},
		}
		return
	}
	next := buildOf(state.SyncResult.Source, state.SyncResult.Revision)
	switch {
	case state.Phase == argocd.PhaseTerminating || (s.faulty && s.chance(25)):
		state.Phase = "Failed"
	case s.fate(next) == "hangs":
		return
	default:
		s.checkOrder(place(live), next)
		s.healthy[place(live)] = s.healthy[place(live)] && s.running[place(live)] == next
		s.running[place(live)], state.Phase = next, "Succeeded"
		if next == buildOf(live.Status.Sync.ComparedTo.Source, live.Status.Sync.Revision) {
			live.Status.Sync.Status = "Synced"
		}
	}
	live.Operation, state.FinishedAt = nil, &metav1.Time{Time: s.state.Now.Truncate(time.Second)}
}
