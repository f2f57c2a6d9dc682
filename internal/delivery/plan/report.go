package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/kube/names"
)

const (
	// MaxReported is how many entries status.blocked and status.warnings each hold.
	MaxReported = 20
	// MaxMessage keeps twenty of Argo CD's errors, which can be huge, from swelling status.
	MaxMessage = 1024
)

// Cause is why something is not ready. Its Reason is one of the API's, and its Message says what to do, if anything.
type Cause struct{ Reason, Message string }

// Causef formats a Cause.
func Causef(reason, format string, args ...any) *Cause {
	return &Cause{reason, fmt.Sprintf(format, args...)}
}

// Block reports that an app, a whole cluster, or with neither the WorkloadApp, is not ready.
func (p *Plan) Block(cluster, app string, cause *Cause) {
	p.Blocked = append(p.Blocked, cause.entry(cluster, app))
}

// Blockf is Block for the whole WorkloadApp.
func (p *Plan) Blockf(reason, format string, args ...any) {
	p.Block("", "", Causef(reason, format, args...))
}

// Warn reports something that holds nothing up.
func (p *Plan) Warn(cluster, app string, cause *Cause) {
	if len(p.Warnings) < MaxReported {
		p.Warnings = append(p.Warnings, cause.entry(cluster, app))
	}
}

func (c *Cause) entry(cluster, app string) v1alpha1.Blocked {
	return v1alpha1.Blocked{Cluster: cluster, App: app, Reason: c.Reason, Message: names.Shorten(c.Message, MaxMessage)}
}

// Sort puts causes before their effects, and makes the plan independent of the order of any list.
func (p *Plan) Sort() {
	slices.SortFunc(p.Orphan, ByName)
	slices.SortStableFunc(p.Blocked, func(a, b v1alpha1.Blocked) int {
		return cmp.Compare(urgency(a.Reason), urgency(b.Reason))
	})
}

// urgency puts failures first, then what needs a person, then what is under way, and last what only waits for those.
func urgency(reason string) int {
	switch reason {
	case v1alpha1.ReasonApplicationFailed, v1alpha1.ReasonTimedOut, v1alpha1.ReasonRolledBack,
		v1alpha1.ReasonCheckFailed:
		return 1
	case v1alpha1.ReasonProgressing, v1alpha1.ReasonDeleting, v1alpha1.ReasonSoaking, v1alpha1.ReasonChecking,
		v1alpha1.ReasonResolving:
		return 3
	case v1alpha1.ReasonWaitingForDependency:
		return 4
	case v1alpha1.ReasonWaitingForTurn:
		return 5
	case v1alpha1.ReasonWaitingForApproval, v1alpha1.ReasonWaitingForWindow:
		return 6
	case v1alpha1.ReasonWaitingForStage:
		return 7
	case v1alpha1.ReasonUndone:
		return 8 // Until the fleet has gone back, that is the news.
	}
	if IsDiagnosis(reason) {
		return 0
	}
	return 2
}

// IsTurn is true of the reasons that say only that a rollout has not come as far as a target yet.
func IsTurn(reason string) bool {
	switch reason {
	case v1alpha1.ReasonWaitingForDependency, v1alpha1.ReasonWaitingForTurn, v1alpha1.ReasonWaitingForApproval,
		v1alpha1.ReasonWaitingForWindow, v1alpha1.ReasonWaitingForStage:
		return true
	}
	return false
}

// Count says how many Applications are ready, or where some only wait or are held, how many are healthy.
func Count(summary v1alpha1.WorkloadSummary) string {
	applications := names.Count(int(summary.Applications), "Application")
	if summary.Waiting+summary.Held == 0 {
		return fmt.Sprintf("%d of %s ready", summary.Ready, applications)
	}
	text := fmt.Sprintf("%d of %s healthy", summary.Ready+summary.Waiting+summary.Held, applications)
	if summary.Waiting > 0 {
		text += fmt.Sprintf(", %d waiting", summary.Waiting)
	}
	if summary.Held > 0 {
		text += fmt.Sprintf(", %d held", summary.Held)
	}
	return text
}

// IsDiagnosis is true of the reasons that come from reading a cluster's pods.
func IsDiagnosis(reason string) bool {
	return slices.Contains([]string{
		v1alpha1.ReasonPodsRefused, v1alpha1.ReasonUnschedulable,
		v1alpha1.ReasonImagePullFailed, v1alpha1.ReasonContainerFailed,
	}, reason)
}
