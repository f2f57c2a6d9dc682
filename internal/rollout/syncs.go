package rollout

import (
	"time"

	"github.com/argofleet/argofleet/internal/argocd"
)

const (
	// refreshInterval spaces out requests for a fresh comparison.
	refreshInterval = time.Second

	firstRetryDelay = 5 * time.Second
	maxRetryDelay   = 10 * time.Minute
)

// tend does for an Application what Argo CD does not: it ends a sync that stands in the way,
// tries again one that was given up, and asks for the comparison that its verdict lacks.
func (p *planner) tend(live *argocd.Application, standing *standing) {
	if standing.verdict.State == argocd.Ready {
		return
	}
	// A sync that is going well may finish before the next commit's. One that is not would block the fix.
	bySpec, byRevision := live.Superseded()
	if bySpec || (byRevision && (standing.failed || live.Status.OperationState.RetryCount > 0)) {
		p.Terminate = append(p.Terminate, live)
		return
	}
	if retry, earlier := live.Retry(); retry != nil {
		delay := min(firstRetryDelay<<min(earlier, 10), maxRetryDelay)
		if p.reached(live.Status.OperationState.FinishedAt.Add(delay)) {
			p.Retry = append(p.Retry, Retry{Live: live, Operation: retry})
			return
		}
	}
	p.planRefresh(standing.subject, standing.verdict)
}

func (p *planner) planRefresh(live *argocd.Application, verdict argocd.Verdict) {
	now := p.state.Now
	if verdict.RefreshFrom.IsZero() || (!verdict.RefreshUntil.IsZero() && now.After(verdict.RefreshUntil)) {
		return
	}
	wait := verdict.RefreshFrom.Sub(now)
	// A longer wait can only mean that Argo CD's clock is ahead of ours.
	if wait <= 0 || wait > refreshInterval {
		wait = refreshInterval
		if _, asked := live.Annotations[argocd.AnnotationRefresh]; !asked {
			p.Refresh = append(p.Refresh, live)
		}
	}
	p.reached(now.Add(wait))
}

// endAnySync clears the way for a deletion, which Argo CD does not begin while a sync runs.
func (p *planner) endAnySync(live *argocd.Application) {
	if live.Syncing() {
		p.Terminate = append(p.Terminate, live)
	}
}

// Progress is all of an Application that a plan depends on and that Argo CD changes. Most of its writes change none of it.
type Progress struct {
	verdict             argocd.Verdict
	revisions, children string
	bySpec, byRevision  bool
	syncing, retrying   bool
	deleting            bool
	finishedAt          int64
}

// ProgressOf summarises an Application.
func ProgressOf(live *argocd.Application) Progress {
	progress := Progress{
		verdict: argocd.Judge(live), revisions: digest(live.Status.Sync.AllRevisions()), children: digest(live.Status.Children),
		syncing: live.Syncing(), deleting: live.DeletionTimestamp != nil,
	}
	progress.bySpec, progress.byRevision = live.Superseded()
	progress.retrying = progress.syncing && live.Status.OperationState.RetryCount > 0
	if state := live.Status.OperationState; state != nil && state.FinishedAt != nil && !progress.syncing {
		progress.finishedAt = state.FinishedAt.Unix()
	}
	return progress
}
