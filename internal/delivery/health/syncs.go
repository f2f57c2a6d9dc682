package health

import (
	"cmp"
	"time"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery/plan"
)

const (
	// refreshInterval spaces out requests for a fresh comparison.
	refreshInterval = time.Second

	// The operator repeats a sync that Argo CD has given up on, and doubles the delay each time.
	firstRetryDelay = 5 * time.Second
	maxRetryDelay   = 10 * time.Minute

	// askedAtInfo names the entry of an operation's info that says when the operator asked for it.
	askedAtInfo = "argofleet asked at"

	// stillOwed is the plain value of AnnotationNeedsSync. Any other is the end of a sync that no longer counts.
	stillOwed = "true"
)

// syncOwed returns the next value of AnnotationNeedsSync. Argo CD calls an Application Synced and Healthy
// though its last hook failed, and forgets that failure with the next commit, or the next self-heal.
func syncOwed(live *argocd.Application, attemptBegan time.Time) string {
	state, noted := live.Status.OperationState, live.Annotations[v1alpha1.AnnotationNeedsSync]
	switch {
	case state == nil || state.Unfinished() || state.FinishedAt == nil || isExcused(live, noted):
		return noted
	case !state.Failed() && state.Operation.Sync.Whole():
		return ""
	case noted != "":
		return stillOwed
	case !state.Failed() || state.Operation.Sync.DryRun:
		return ""
	case live.LastSyncIsCurrent() || (!attemptBegan.IsZero() && state.FinishedAt.After(attemptBegan)):
		return stillOwed
	default:
		return "" // It failed before the operator's time, and the Application has moved on since.
	}
}

// excuse returns the value by which the last sync stops counting, and another is owed at once.
func excuse(live *argocd.Application) string {
	if live == nil {
		return stillOwed
	}
	return cmp.Or(live.SyncEnded(), stillOwed)
}

// isExcused is true while the last sync is still the one that excuse was called for.
func isExcused(live *argocd.Application, owed string) bool {
	return owed != "" && owed != stillOwed && owed == excuse(live)
}

// withoutExcusedSync hides such a sync from the verdict, or its failure would be blamed on the new attempt.
func withoutExcusedSync(live *argocd.Application, owed string) *argocd.Application {
	if !isExcused(live, owed) {
		return live
	}
	forgetful := *live
	forgetful.Status.OperationState = nil
	return &forgetful
}

// NeedsSync reports whether the Application would owe a sync if it were changed or deleted now. It may be nil.
func (h *Health) NeedsSync(live *argocd.Application) bool {
	if live == nil {
		return h.owed != ""
	}
	state := live.Status.OperationState
	return h.owed != "" || (state.Unfinished() && state.Operation.Sync.Whole())
}

// demandSync keeps an Application from being ready while it owes a sync.
func (h *Health) demandSync(live *argocd.Application) {
	waits := h.Ready() || (isExcused(live, h.owed) && idle(live))
	switch {
	case h.owed == "":
	case waits:
		h.Subject = live
		h.Verdict = argocd.Verdict{
			State: argocd.Progressing, Message: "waiting for a new sync, with its hooks", Manual: !live.Automated(),
		}
		if h.Verdict.Manual {
			h.Verdict.Message = "only a new sync counts; waiting for someone to sync it in Argo CD"
		}
	case h.Verdict.State == argocd.Failed && live.Status.OperationState.Terminated() && live.LastSyncIsCurrent():
		h.Verdict.Message = "someone terminated its sync; rollout retry starts another"
	}
}

// idle is true of an Application that Argo CD has compared, and is not syncing.
func idle(live *argocd.Application) bool {
	return live.Operation == nil && !live.Status.OperationState.Unfinished() &&
		live.DeletionTimestamp == nil && live.Compared() && !live.Unreadable()
}

// Tend does for an Application what Argo CD does not: it ends a sync that stands in the way,
// starts one that is owed, and asks for the comparison that its verdict lacks.
func (a *Assessor) Tend(live *argocd.Application, h *Health) {
	if h.Ready() || h.WindowClosed {
		return
	}
	// A sync that is going well may finish before the next commit's. One that is not would block the fix.
	bySpec, byRevision := live.Superseded()
	if bySpec || (byRevision && (h.Failed || live.Status.OperationState.RetryCount > 0)) {
		a.Plan.Terminate = append(a.Plan.Terminate, live)
		return
	}
	if operation := a.owedSync(live, h); operation != nil {
		askedAt := argocd.Info{Name: askedAtInfo, Value: a.Plan.Now.UTC().Format(time.RFC3339)}
		operation.Info = append(operation.Info, askedAt)
		a.Plan.Sync = append(a.Plan.Sync, plan.Sync{Live: live, Operation: operation})
		return
	}
	a.refresh(h.Subject, h.Verdict)
	a.remind(live, h)
	// Argo CD notices that a window has opened only when it next looks.
	opened := len(a.Windows[live.Spec.Project]) > 0 && h.noted.since.IsZero() && !h.Since.IsZero()
	if opened && !live.Refreshing() {
		a.Plan.Refresh = append(a.Plan.Refresh, live)
	}
}

// owedSync returns nil while Argo CD will start one by itself, or none is due.
func (a *Assessor) owedSync(live *argocd.Application, h *Health) *argocd.Operation {
	if h.owed == "" || !live.Automated() || !idle(live) {
		return nil
	}
	state := live.Status.OperationState
	tried := state != nil && (state.SyncResult == nil || live.LastSyncIsCurrent())
	switch {
	case !tried && live.Status.Sync.Status != "Synced":
		return nil
	case !tried || !state.Failed() || isExcused(live, h.owed):
		return live.WholeSync(1)
	case !mayRepeat(live):
		return nil
	}
	delay := min(firstRetryDelay<<min(live.Retries(), 10), maxRetryDelay)
	if !a.Plan.ReachedOrRecheck(state.FinishedAt.Add(delay)) {
		return nil
	}
	return live.WholeSync(live.Retries() + 1)
}

// mayRepeat leaves alone a sync that a person started or ended, and an app that asks for no
// retries and has had its try.
func mayRepeat(live *argocd.Application) bool {
	state, retry := live.Status.OperationState, live.Spec.SyncPolicy.Retry
	return state.FinishedAt != nil && !state.Operation.ByPerson() && !state.Terminated() &&
		(retry == nil || retry.Limit != 0 || state.LackedProject())
}

// refresh asks for the comparison that a verdict lacks, once a second at most, for as long as that would tell more.
func (a *Assessor) refresh(live *argocd.Application, verdict argocd.Verdict) {
	now := a.Plan.Now
	if verdict.RefreshFrom.IsZero() || (!verdict.RefreshUntil.IsZero() && now.After(verdict.RefreshUntil)) {
		return
	}
	wait := verdict.RefreshFrom.Sub(now)
	// A longer wait can only mean that Argo CD's clock is ahead of ours.
	if wait <= 0 || wait > refreshInterval {
		wait = refreshInterval
		if !live.Refreshing() {
			a.Plan.Refresh = append(a.Plan.Refresh, live)
		}
	}
	a.Plan.RecheckAt(now.Add(wait))
}

// remind finds the request that Argo CD has not answered, if there is one: a sync, a refresh or a new spec.
func (a *Assessor) remind(live *argocd.Application, h *Health) {
	switch {
	case live.Operation != nil && live.Status.OperationState == nil:
		for _, info := range live.Operation.Info {
			if askedAt, err := time.Parse(time.RFC3339, info.Value); err == nil && info.Name == askedAtInfo {
				a.Plan.Remind(live, askedAt)
			}
		}
	case h.Subject.Refreshing() && !h.Verdict.RefreshFrom.IsZero():
		a.Plan.Remind(h.Subject, cmp.Or(h.Verdict.RefreshUntil, h.Verdict.RefreshFrom))
	case h.Since.IsZero():
	// An invalid spec is never compared, so the one that replaces it comes with a hard refresh.
	case live.Refreshing(), !live.Compared() && !live.Unreadable():
		a.Plan.Remind(live, h.Since)
	}
}
