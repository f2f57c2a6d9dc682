// Package health says how an Application is doing with the spec that it has, over time: whether a
// fault is a blip or a failure, and whether a sync is still owed. Its notes are the Application's annotations,
// but for whether its last change is still being timed, which the caller keeps.
//
// argocd.Judge gives the verdict of one moment. Assess adds the time, and Tend helps an Application that is not ready.
//
// It may import api, argocd, plan and render.
package health

import (
	"cmp"
	"strings"
	"time"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery/plan"
	"github.com/argofleet/argofleet/internal/delivery/render"
)

const (
	// errorGrace is how long comparisons may fail before that is a failure. One more is asked for after recompareAfter.
	errorGrace     = 10 * time.Second
	recompareAfter = 4 * time.Second
	// slowGrace takes its place while Argo CD has not got round to that comparison.
	slowGrace = 3 * errorGrace
)

// Health is how an Application is doing.
type Health struct {
	Verdict argocd.Verdict
	// Subject is the Application that the verdict is about: itself, or one that it made.
	Subject *argocd.Application
	// Since is when it stopped being ready. It is zero while no time limit runs.
	Since    time.Time
	TimedOut bool
	// Failed lasts until it is ready or is changed, so that a retry or a crash loop does not lift a halt.
	Failed bool
	// AtFault is true while its failure can only be that of what it deploys.
	AtFault bool
	// WindowClosed is true when a sync window is all that it waits for.
	WindowClosed bool

	// changedAt is when the change that it is proving was made, if it is, and noted what earlier passes have found.
	changedAt time.Time
	noted     note
	// erredAt is when comparisons began to fail.
	erredAt time.Time
	// owed is the value of AnnotationNeedsSync.
	owed string
}

// Assessor assesses the Applications of one pass.
type Assessor struct {
	Plan *plan.Plan
	// Home is the namespace that Argo CD runs in, and Find returns any Application there, or nil.
	Home string
	Find func(name string) *argocd.Application
	// Clusters are the registered ones. Argo CD's own may be among them, under any name.
	Clusters []render.Cluster
	// Windows are those of the Applications' projects, by name.
	Windows map[string]argocd.SyncWindows
	// Version is that of Argo CD.
	Version string
}

// Clock says how an Application is timed.
type Clock struct {
	Timeout time.Duration
	// Held stops it.
	Held bool
	// Proving is true if it was still running from the Application's last change when the last pass looked.
	Proving bool
}

// Assess carries on from the Application's own notes, which outlast the operator.
func (a *Assessor) Assess(live *argocd.Application, cluster *render.Cluster, clock Clock) Health {
	noted := readNote(live)
	changedAt, _ := time.Parse(time.RFC3339, live.Annotations[v1alpha1.AnnotationChangedAt])
	// A sync that has failed since the change counts even if no clock runs, as under a hold.
	owed := syncOwed(live, cmp.Or(noted.since, changedAt))
	if !clock.Proving {
		changedAt = time.Time{}
	}
	noted.since = cmp.Or(noted.since, changedAt)
	health := a.Verdict(withoutExcusedSync(live, owed))
	if health.Subject.Name == live.Name {
		health.Subject = live
	}
	health.owed, health.changedAt, health.noted = owed, changedAt, noted
	health.demandSync(live)
	if !health.Ready() && !clock.Held && !health.Verdict.Manual {
		a.noteWindow(live, cluster, &health)
	}
	switch {
	case health.Ready():
	case clock.Held:
		health.Failed = noted.failed
	case !health.Verdict.Manual && !health.WindowClosed:
		a.runClock(&health, clock.Timeout)
		health.AtFault = health.Failed && a.atFault(&health, cluster, clock.Timeout)
	case noted.failed:
		// No timeout is meant to outlast a person or a weekend's freeze, but waiting for those ends no failure.
		health.Since, health.Failed = noted.since, true
	}
	return health
}

// Ready is true of an Application that is proven for its spec. Only that lets a dependent app or a later stage go on.
func (h *Health) Ready() bool { return h.Verdict.State == argocd.Ready }

// Changing reports whether it is on its way, and needs nobody.
func (h *Health) Changing() bool { return !h.Since.IsZero() && !h.Failed }

// Proving is true while its clock is the one that its last change has started.
func (h *Health) Proving() bool { return !h.Since.IsZero() && h.Since.Equal(h.changedAt) }

// Struggling is true of one that has not failed yet, but whose sync has.
func (h *Health) Struggling() bool {
	return h.Subject != nil && h.Subject.Syncing() && h.Subject.Status.OperationState.RetryCount > 0
}

// runClock carries the timeout on, and decides whether what is not ready has failed.
func (a *Assessor) runClock(h *Health, timeout time.Duration) {
	now, noted := a.Plan.Now.Truncate(time.Second), h.noted
	h.Since = cmp.Or(noted.since, now)
	if h.Verdict.Unreadable && !noted.failed {
		h.erredAt = cmp.Or(noted.erredAt, now)
		a.tolerateBlip(h)
	}
	h.TimedOut = h.Verdict.State != argocd.Failed && a.Plan.ReachedOrRecheck(h.Since.Add(timeout))
	h.Failed = h.Verdict.State == argocd.Failed || h.TimedOut || noted.failed
}

// atFault rules out the other causes of a failure: a cluster that has been away since the attempt began,
// a source that cannot be read, an error within Argo CD, a person, and time that went by before any sync.
func (a *Assessor) atFault(h *Health, cluster *render.Cluster, timeout time.Duration) bool {
	app, sync := h.Subject, h.Subject.Status.OperationState
	switch {
	case cluster.OutOfReach() || h.Since.Before(cluster.ReachableSince):
		return false
	case !app.Compared() || app.Unreadable() || app.DeletionTimestamp != nil:
		return false
	case h.Verdict.State == argocd.Failed:
		return !sync.Failed() || !app.LastSyncIsCurrent() || (sync.Phase == argocd.PhaseFailed && !sync.Terminated())
	default:
		began := sync != nil && sync.StartedAt != nil && app.LastSyncIsCurrent()
		return h.TimedOut && began && a.Plan.ReachedOrRecheck(sync.StartedAt.Add(timeout/2))
	}
}

// tolerateBlip takes a failed comparison for progress at first, and has it tried again.
// Argo CD would take minutes to do so by itself.
func (a *Assessor) tolerateBlip(h *Health) {
	grace := errorGrace
	if h.Subject.Refreshing() {
		grace = slowGrace
	}
	again, compared := h.erredAt.Add(recompareAfter), h.Subject.Status.ReconciledAt
	comparedAgain := compared != nil && !compared.Time.Before(again)
	if h.Verdict.RefreshFrom.IsZero() && a.Plan.ReachedOrRecheck(again) && !comparedAgain {
		h.Verdict.RefreshFrom, h.Verdict.RefreshUntil = again, again.Add(recompareAfter)
	}
	if !a.Plan.ReachedOrRecheck(h.erredAt.Add(grace)) {
		h.Verdict.State = argocd.Progressing
	}
}

// noteWindow finds out whether a sync window is all that it waits for, and has a pass come when that may change.
func (a *Assessor) noteWindow(live *argocd.Application, cluster *render.Cluster, h *Health) {
	waits := live.Status.Sync.Status == "OutOfSync" || h.owed != "" || live.Syncing()
	windows := a.Windows[live.Spec.Project]
	if len(windows) == 0 || !waits || !live.Compared() || h.Verdict.State == argocd.Failed {
		return
	}
	var changes time.Time
	h.WindowClosed, changes = windows.Closed(live, argocd.WindowClusterName(a.Version, cluster.DisplayName), a.Plan.Now)
	a.Plan.RecheckAt(changes)
}

// Cause says why it is not ready.
func (h *Health) Cause() *plan.Cause {
	switch message := h.Verdict.Message; {
	case h.Verdict.State == argocd.Failed:
		return &plan.Cause{Reason: v1alpha1.ReasonApplicationFailed, Message: message}
	case h.WindowClosed:
		return plan.Causef(v1alpha1.ReasonSyncWindowClosed,
			"a sync window of project %s is closed; it is synced once that opens", h.Subject.Spec.Project)
	case h.TimedOut:
		return plan.Causef(v1alpha1.ReasonTimedOut, "not ready within its timeout: %s", message)
	case h.Failed:
		return plan.Causef(v1alpha1.ReasonApplicationFailed, "it has failed, and is not ready again yet: %s", message)
	default:
		return &plan.Cause{Reason: v1alpha1.ReasonProgressing, Message: message}
	}
}

// note is the value of AnnotationUnproven: a time, and then "failed", or "erred" and another time.
type note struct {
	since, erredAt time.Time
	failed         bool
}

func readNote(live *argocd.Application) (n note) {
	since, rest, _ := strings.Cut(live.Annotations[v1alpha1.AnnotationUnproven], " ")
	// What cannot be read counts as not noted.
	n.since, _ = time.Parse(time.RFC3339, since)
	if erredAt, erred := strings.CutPrefix(rest, "erred "); erred {
		n.erredAt, _ = time.Parse(time.RFC3339, erredAt)
	}
	n.failed = rest == "failed"
	return n
}

// Notes returns the annotations from which the next pass carries on.
func (h *Health) Notes() map[string]string {
	unproven := h.Since.UTC().Format(time.RFC3339)
	switch {
	case h.Since.IsZero():
		unproven = ""
	case h.Failed:
		unproven += " failed"
	case !h.erredAt.IsZero():
		unproven += " erred " + h.erredAt.UTC().Format(time.RFC3339)
	case h.Proving():
		unproven = ""
	}
	notes := map[string]string{v1alpha1.AnnotationUnproven: unproven, v1alpha1.AnnotationNeedsSync: h.owed}
	if h.Ready() {
		notes[v1alpha1.AnnotationReminded] = ""
	}
	return notes
}

// Restored is the health of an Application that is made again after its deletion, which ends no failure.
func Restored(now time.Time, failed, needsSync bool) Health {
	health := Health{Since: now, Failed: failed}
	if needsSync {
		health.owed = stillOwed
	}
	return health
}

// NewAttempt returns the notes of an Application that gets other content. It starts with a
// clean slate, except that after a failed sync it needs a good one. The Application may be nil.
func (h *Health) NewAttempt(live *argocd.Application, now time.Time) map[string]string {
	return h.restart(live, now, h.NeedsSync(live))
}

// Changed is NewAttempt for a change by a rollout. The caller keeps Clock.Proving, so no note has to be removed later.
func (h *Health) Changed(live *argocd.Application, now time.Time) map[string]string {
	notes := h.NewAttempt(live, now)
	notes[v1alpha1.AnnotationChangedAt], notes[v1alpha1.AnnotationUnproven] = now.UTC().Format(time.RFC3339), ""
	return notes
}

// Retried returns the notes of an Application that a person has asked to be tried again.
func (h *Health) Retried(live *argocd.Application, now time.Time) map[string]string {
	return h.restart(live, now, !live.Unreadable() || h.NeedsSync(live))
}

// restart returns the notes of a new attempt. An error does not say which spec it is about, and the repo-server
// remembers errors, so only a hard refresh shows whether one still holds.
func (h *Health) restart(live *argocd.Application, now time.Time, sync bool) map[string]string {
	fresh := Health{Since: now}
	if sync {
		fresh.owed = excuse(live)
	}
	notes := fresh.Notes()
	if live != nil && live.Unreadable() {
		notes[argocd.AnnotationRefresh] = argocd.RefreshHard
	}
	return notes
}
