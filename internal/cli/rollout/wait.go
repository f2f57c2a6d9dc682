package rollout

import (
	"context"
	"slices"
	"time"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/cli/session"
	"github.com/argofleet/argofleet/internal/fleet"
	"github.com/argofleet/argofleet/internal/kube/names"
)

const (
	// restInterval is how often --wait looks. It may go on through a soak of hours.
	restInterval = 2 * time.Second
	// maxRefresh is as much of the annotation as the status holds.
	maxRefresh = 253
)

// awaitRest returns the history as it was last seen, and why that is not a good end.
func (s *subject) awaitRest(ctx context.Context, last *fleet.History, timeout time.Duration) (*fleet.History, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for !atRest(last) {
		select {
		case <-ctx.Done():
			return last, session.No{Why: "gave up waiting for " + s.reference.String()}
		case <-time.After(restInterval):
		}
		// A rollout outlasts a restart of the API server.
		if next, err := s.read(ctx); err == nil {
			last = next
		} else if ctx.Err() == nil {
			s.Note("warning: %v", err)
		}
	}
	if hasFailed(last) {
		return last, session.No{}
	}
	return last, nil
}

// atRest is true once only a person can move anything on.
func atRest(history *fleet.History) bool {
	node := fleet.NodeOf(fleet.Workload, history.Workload)
	switch {
	case history.Workload.Suspended():
		return true
	case !caughtUp(history):
		return false
	// A wait for approval is the reason only when nothing else is under way.
	case node.Reason == v1alpha1.ReasonWaitingForApproval:
		return len(history.Approvals()) > 0
	case node.Reason == v1alpha1.ReasonUndone:
		return !slices.ContainsFunc(history.Workload.Status.Stages, func(stage v1alpha1.StageStatus) bool {
			return stage.Phase == v1alpha1.StageProgressing
		})
	default:
		return node.State == fleet.Ready || node.State == fleet.Stalled
	}
}

// caughtUp is false while the status predates a refresh or a decision. The operator writes it last.
func caughtUp(history *fleet.History) bool {
	workload, newest := history.Workload, history.Newest()
	status, refresh := workload.Status, workload.Annotations[v1alpha1.AnnotationRefresh]
	if summary := status.Rollout; newest != nil &&
		(summary == nil || summary.Number != newest.Number || summary.Phase != newest.Phase) {
		return false
	}
	return refresh == "" || status.LastHandledRefresh == names.Shorten(refresh, maxRefresh)
}

// hasFailed tells a halt, a refusal or an automatic undo from what a person has asked for, or is asked for.
func hasFailed(history *fleet.History) bool {
	switch node := fleet.NodeOf(fleet.Workload, history.Workload); {
	case history.Workload.Suspended():
		return true
	case node.Reason == v1alpha1.ReasonUndone:
		return history.UndoneAutomatically() != nil
	default:
		return node.State == fleet.Stalled && node.Reason != v1alpha1.ReasonWaitingForApproval
	}
}
