package argocd

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
)

// State is how far an Application has come with its spec.
type State string

// The states of an Application.
const (
	Ready       State = "Ready"
	Progressing State = "Progressing"
	Failed      State = "Failed"
)

// Verdict is an Application's state and the reason for it.
type Verdict struct {
	State   State
	Message string
	// Manual is true when nothing will happen until a person syncs it.
	Manual bool
	// Unreadable is true of a failure to compare. Nothing was deployed, and another try may well succeed.
	Unreadable bool

	// RefreshFrom, when set, is the time from which another comparison would tell more.
	RefreshFrom time.Time
	// RefreshUntil, when set, is the time after which it no longer would.
	RefreshUntil time.Time
}

// NotComparedMessage is the verdict on a spec that Argo CD has not seen yet.
const NotComparedMessage = "waiting for Argo CD to compare the current spec"

// settlingTime is how long Argo CD's caches may need to see a new project or cluster.
const settlingTime = 15 * time.Second

// Judge says whether an Application is proven for the spec that it carries.
// It has no observedGeneration, so freshness is worked out from what it compared, and when.
func Judge(app *Application) Verdict {
	// The first rule that applies gives the verdict, so each may take for granted that the earlier ones do not.
	for _, rule := range []func(*Application) (Verdict, bool){
		beingDeleted, staleError, invalidSpec, notCompared,
		operating, errorCondition, failedSync, staleHealth, notSyncedAndHealthy,
	} {
		if verdict, applies := rule(app); applies {
			verdict.Message = withoutClock(verdict.Message)
			return verdict
		}
	}
	return Verdict{State: Ready}
}

// Same compares parts of Applications by meaning: an empty list equals none.
func Same[T any](a, b T) bool {
	// Nearly all that are the same are so to the letter, which is several times quicker to tell.
	return reflect.DeepEqual(&a, &b) || equality.Semantic.DeepEqual(&a, &b)
}

// DeletionError returns why Argo CD cannot finish deleting an Application, or nothing.
func DeletionError(app *Application) string {
	if verdict, _ := beingDeleted(app); verdict.State == Failed {
		return withoutClock(verdict.Message)
	}
	return ""
}

func beingDeleted(app *Application) (Verdict, bool) {
	if app.DeletionTimestamp == nil {
		return Verdict{}, false
	}
	if condition := findCondition(app, "DeletionError"); condition != nil {
		return Verdict{State: Failed, Message: "cannot be deleted: " + condition.Message}, true
	}
	const message = "the Application is being deleted, and is restored once it is gone"
	return Verdict{State: Progressing, Message: message}, true
}

// invalidSpec comes before notCompared, because an invalid spec is never compared.
// Argo CD also says this of a project or cluster that is newer than its caches,
// and would then not look again for minutes.
func invalidSpec(app *Application) (Verdict, bool) {
	condition := findCondition(app, "InvalidSpecError")
	if condition == nil {
		return Verdict{}, false
	}
	verdict := Verdict{State: Failed, Message: condition.Message, Unreadable: true}
	if since := condition.LastTransitionTime; since != nil {
		verdict.RefreshFrom, verdict.RefreshUntil = since.Add(time.Second), since.Add(settlingTime)
	}
	return verdict, true
}

// notCompared applies while the status is about an earlier spec, and so says nothing of this one.
func notCompared(app *Application) (Verdict, bool) {
	compared := &app.Status.Sync.ComparedTo
	// A hydrator's source is not in the spec.
	current := (app.Spec.SourceHydrator != nil || sameSources(compared.AllSources(), app.Spec.AllSources())) &&
		compared.Destination == app.Spec.Destination &&
		Same(compared.IgnoreDifferences, app.Spec.IgnoreDifferences)
	return Verdict{State: Progressing, Message: NotComparedMessage}, !current
}

// staleError passes over an error that may be about an earlier spec. An error does not say
// which spec it is about, so the operator asks for a hard refresh when it replaces one that has any.
func staleError(app *Application) (Verdict, bool) {
	stale := app.Annotations[AnnotationRefresh] == RefreshHard && app.Unreadable()
	return Verdict{State: Progressing, Message: NotComparedMessage}, stale
}

// Unreadable reports whether Argo CD's last word is that it could not compare the Application.
func (a *Application) Unreadable() bool {
	return findCondition(a, "InvalidSpecError", "ComparisonError", "UnknownError") != nil
}

// Warnings returns what Argo CD has noticed and does not take for an error.
func (a *Application) Warnings() (warnings []Condition) {
	for _, condition := range a.Status.Conditions {
		if strings.HasSuffix(condition.Type, "Warning") {
			warnings = append(warnings, condition)
		}
	}
	return warnings
}

// Compared reports whether the status is about the spec that the Application has now.
func (a *Application) Compared() bool {
	_, stale := notCompared(a)
	return !stale
}

// operating applies from when a sync is asked for until it has ended, retries included.
func operating(app *Application) (Verdict, bool) {
	if state := app.Status.OperationState; state.Unfinished() {
		return Verdict{State: Progressing, Message: strings.TrimSuffix("syncing: "+state.Message, ": ")}, true
	}
	return Verdict{State: Progressing, Message: "syncing"}, app.Operation != nil
}

// errorCondition tells a failure to compare, which deployed nothing, from a failure to sync.
func errorCondition(app *Application) (Verdict, bool) {
	if condition := findCondition(app, "ComparisonError", "UnknownError"); condition != nil {
		return Verdict{State: Failed, Message: condition.Message, Unreadable: true}, true
	}
	condition := findCondition(app, "SyncError", "DeletionError")
	if condition == nil || aboutEarlierSync(app, condition) {
		return Verdict{}, false
	}
	return Verdict{State: Failed, Message: condition.Message}, true
}

// aboutEarlierSync is true of an error that only auto-sync clears,
// and so stays while that is off or a window is closed.
func aboutEarlierSync(app *Application, condition *Condition) bool {
	state := app.Status.OperationState
	gaveUp := strings.HasPrefix(condition.Message, "Failed sync attempt") ||
		strings.HasPrefix(condition.Message, "Failed last sync attempt")
	return gaveUp && (!state.Failed() || !app.LastSyncIsCurrent())
}

// failedSync holds even for a Synced and Healthy app, as after a failed PostSync hook.
func failedSync(app *Application) (Verdict, bool) {
	state := app.Status.OperationState
	if state == nil || state.Phase == "Succeeded" || !app.LastSyncIsCurrent() {
		return Verdict{}, false
	}
	return Verdict{State: Failed, Message: "the sync failed: " + state.Message}, true
}

// staleHealth catches health that was assessed before the sync ended. The times
// are whole seconds, so a tie proves nothing, and is common.
func staleHealth(app *Application) (Verdict, bool) {
	state, reconciled := app.Status.OperationState, app.Status.ReconciledAt
	if state == nil || state.FinishedAt == nil || (reconciled != nil && reconciled.After(state.FinishedAt.Time)) {
		return Verdict{}, false
	}
	return Verdict{
		State:       Progressing,
		Message:     "waiting for Argo CD to assess health after the sync",
		RefreshFrom: state.FinishedAt.Add(time.Second),
	}, true
}

// notSyncedAndHealthy also says when it is the sync policy that keeps an Application out of sync.
func notSyncedAndHealthy(app *Application) (Verdict, bool) {
	sync, health := cmp.Or(app.Status.Sync.Status, "Unknown"), cmp.Or(app.Status.Health.Status, "Unknown")
	verdict := Verdict{State: Progressing, Message: sync + " and " + health}
	switch {
	case sync != "OutOfSync":
	case !app.Automated():
		verdict.Manual = true
		verdict.Message += "; waiting for someone to sync it in Argo CD"
	case !app.Spec.SyncPolicy.Automated.Prune:
		verdict.Message += "; its syncPolicy does not prune, so what has left the source waits for a sync in Argo CD"
	case !app.Spec.SyncPolicy.Automated.SelfHeal:
		verdict.Message += "; its syncPolicy does not self-heal, so a change on the cluster waits for a sync in Argo CD"
	}
	if health == "Degraded" {
		verdict.State = Failed
	}
	return verdict, sync != "Synced" || health != "Healthy"
}

func findCondition(app *Application, types ...string) *Condition {
	for i, condition := range app.Status.Conditions {
		if slices.Contains(types, condition.Type) {
			return &app.Status.Conditions[i]
		}
	}
	return nil
}

var retryClock = regexp.MustCompile(`\.? Retrying attempt #\d+ at \d+:\d+[AP]M\.?`)

// withoutClock keeps a message the same from one retry to the next, so that status stays still.
func withoutClock(message string) string {
	return retryClock.ReplaceAllString(message, "; retrying")
}
