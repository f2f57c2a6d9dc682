package workload

import (
	"slices"
	"strings"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/delivery"
	"github.com/argofleet/argofleet/internal/delivery/plan"
	"github.com/argofleet/argofleet/internal/kube/names"
	"github.com/argofleet/argofleet/internal/kube/status"
)

// reportProgress fills in all of status that is about rollouts.
func reportProgress(workload *v1alpha1.WorkloadApp, result *delivery.Result) {
	report := &workload.Status
	report.Summary, report.Rollout, report.Stages = new(result.Summary), result.Rollout, result.Stages
	report.PendingRemoval, report.Warnings = result.PendingRemoval, result.Warnings
	report.PendingAdoptions, report.Listings = result.PendingAdoptions, result.Listings
	// Whoever asked for a refresh waits for this, so it is set only once the refs have been looked up.
	if result.Refreshed {
		report.LastHandledRefresh = names.Shorten(workload.Annotations[v1alpha1.AnnotationRefresh], 253)
	}
}

func (p *pass) reportBlocked(result *delivery.Result) {
	p.workload.Status.Blocked = result.Blocked[:min(len(result.Blocked), plan.MaxReported)]
}

// conclude turns a result into the condition Ready. With nothing to deploy it is not Ready: that is usually a typo.
func conclude(result *delivery.Result) *status.Outcome {
	summary := result.Summary
	applications := names.Count(int(summary.Applications), "Application")
	clusters := names.Count(int(summary.Clusters), "cluster")
	switch {
	case result.Refused != nil:
		return status.Stalled(v1alpha1.ReasonInvalidSpec, "%v", result.Refused)
	case len(result.Blocked) > 0:
		return concludeBlocked(result)
	case summary.Clusters == 0:
		return status.Waiting(v1alpha1.ReasonNoClusters,
			"no ManagedCluster matches spec.clusters, drained ones aside; "+
				"create one, or check the selector against their labels")
	case summary.Applications == 0:
		return status.Waiting(v1alpha1.ReasonNoClusters, "no app's own clusters match any of the %s selected", clusters)
	}
	outcome := status.Ready("%s synced and healthy on %s", applications, clusters)
	if r := result.Rollout; r != nil && r.Revision != "" {
		outcome.Message += ", at " + r.Revision
	}
	if len(result.Warnings) > 0 {
		outcome.Message += "; warning: " + describe(result.Warnings[0])
	}
	return outcome
}

// concludeBlocked names the first thing that is blocked. It is Stalled when only a person can move the rollout on.
func concludeBlocked(result *delivery.Result) *status.Outcome {
	first, count := result.Blocked[0], plan.Count(result.Summary)
	staged := slices.ContainsFunc(result.Stages, func(s v1alpha1.StageStatus) bool { return s.AwaitsApproval > 0 })
	switch {
	case result.Halt != "":
		return status.Stalled(first.Reason, "%s; %s; %s", result.Halt, count, describe(first))
	// A stage's approval is part of the way out, and no fault. One after an Undo is.
	case first.Reason == v1alpha1.ReasonUndone, first.Reason == v1alpha1.ReasonWaitingForApproval && !staged,
		first.Reason == v1alpha1.ReasonInvalidSpec && first.Cluster == "":
		return status.Stalled(first.Reason, "%s", first.Message)
	default:
		return status.Waiting(first.Reason, "%s; %s", count, describe(first))
	}
}

// describe puts the app and the cluster before a message, as far as it is about one.
func describe(blocked v1alpha1.Blocked) string {
	if blocked.Cluster == "" {
		return blocked.Message
	}
	return strings.TrimPrefix(blocked.App+" on ", " on ") + "cluster " + blocked.Cluster + ": " + blocked.Message
}
