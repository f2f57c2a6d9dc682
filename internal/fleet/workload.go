package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/delivery/plan"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/kube/names"
)

// workloadNode has the newest rollout, stages, holds, apps and warnings for its children, in that order.
func workloadNode(workload *v1alpha1.WorkloadApp) *Node {
	node, report := NodeOf(Workload, workload), &workload.Status
	// listed is true when status.blocked holds the cause of the condition.
	listed := len(report.Blocked) > 0 && report.Blocked[0].Reason == node.Reason
	// What stalls a pass before it gets to the rollouts leaves an old report on them.
	stalledEarly := node.State == Stalled && !listed && !awaitsDecision(report)
	if report.ObservedGeneration != workload.Generation || stalledEarly {
		node.Children = holdNodes(v1alpha1.HoldsOf(workload), nil)
		return node
	}
	if report.Rollout != nil {
		node.Children = append(node.Children, rolloutNode(report.Rollout))
	}
	for _, stage := range report.Stages {
		node.Children = append(node.Children, stageNode(stage, holdsOn(workload).Covers("", "")))
	}
	node.Children = append(node.Children, holdNodes(v1alpha1.HoldsOf(workload), report.Blocked)...)
	repeats := func(app *Node) bool {
		return node.State == Stalled && app.Name == AllApps && app.Message == node.Message
	}
	apps := appNodes(workload, node.State == Ready, listed)
	node.Children = append(node.Children, slices.DeleteFunc(apps, repeats)...)
	for _, warning := range report.Warnings {
		node.Children = append(node.Children, &Node{
			Kind: KindWarning, Name: warning.App, Cluster: warning.Cluster,
			State: Unknown, Reason: warning.Reason, Message: warning.Message,
		})
	}
	if summary := report.Summary; summary != nil && listed && node.State != Stalled {
		// The rest of its message is its first blocked entry.
		node.Message = plan.Count(*summary)
		if pending := report.PendingRemoval; pending != nil {
			node.Message += "; a removal from " + names.Count(len(pending.Clusters), "cluster") + " waits for approval"
		}
		if len(report.Blocked) >= plan.MaxReported {
			node.Message += fmt.Sprintf("; the first %d causes follow", len(report.Blocked))
		}
	}
	return node
}

func awaitsDecision(report *v1alpha1.WorkloadAppStatus) bool {
	return report.Rollout != nil && rolloutNode(report.Rollout).State == Stalled
}

// appNodes lists the apps that are ready, and then the blocked entries. Holds are not among those.
func appNodes(workload *v1alpha1.WorkloadApp, ready, listed bool) (nodes []*Node) {
	// An app is known to be ready only if all that is not ready is listed, and none of that is about a whole cluster.
	complete := ready || (listed && len(workload.Status.Blocked) < plan.MaxReported)
	var blocked []*Node
	for _, one := range workload.Status.Blocked {
		if one.Reason == v1alpha1.ReasonHeld {
			continue
		}
		blocked = append(blocked, &Node{
			Kind: KindApp, Name: cmp.Or(one.App, AllApps), Cluster: one.Cluster,
			State: Waiting, Healthy: one.Healthy, Reason: one.Reason, Message: one.Message,
		})
		complete = complete && (one.App != "" || one.Cluster == "")
	}
	holds := holdsOn(workload)
	for _, app := range AppsOf(workload) {
		if !complete || slices.ContainsFunc(blocked, func(entry *Node) bool { return entry.Name == app.Name }) {
			continue
		}
		node := &Node{Kind: KindApp, Name: app.Name, State: Ready}
		if slices.ContainsFunc(holds, func(hold v1alpha1.Hold) bool { return hold.Covers(app.Name, hold.Cluster) }) {
			node.State, node.Healthy, node.Reason = Waiting, true, v1alpha1.ReasonHeld
		}
		nodes = append(nodes, node)
	}
	return append(nodes, blocked...)
}

// AppsOf returns a WorkloadApp's apps, with those of the folders that it last recorded. Status tells of any error.
func AppsOf(workload *v1alpha1.WorkloadApp) []v1alpha1.App {
	apps, _ := render.AllApps(&workload.Spec, render.FoldersIn(&workload.Spec, workload.Status.Listings))
	return apps
}

// rolloutNode is Stalled in the phases that only a person can end.
func rolloutNode(newest *v1alpha1.RolloutSummary) *Node {
	node := &Node{
		Kind: KindRollout, Name: strconv.FormatInt(newest.Number, 10), Rollout: newest.Number,
		State: Waiting, Reason: string(newest.Phase), Message: newest.Revision, Revision: newest.Revision,
	}
	switch newest.Phase {
	case v1alpha1.RolloutComplete:
		node.State = Ready
	case v1alpha1.RolloutHalted, v1alpha1.RolloutPending, v1alpha1.RolloutUndone:
		node.State = Stalled
	}
	return node
}

// stageNode is told whether the whole WorkloadApp is held.
func stageNode(stage v1alpha1.StageStatus, held bool) *Node {
	node := &Node{
		Kind: KindStage, Name: stage.Name, Rollout: stage.Rollout, SoakUntil: stage.SoakUntil,
		State: Waiting, Reason: string(stage.Phase),
		Message: fmt.Sprintf("%d of %s ready", stage.Ready, names.Count(int(stage.Clusters), "cluster")),
	}
	switch {
	case stage.Phase != v1alpha1.StageProven:
	case stage.Ready >= stage.Clusters:
		node.State = Ready
	case held:
		node.Reason = v1alpha1.ReasonHeld
	default:
		// It stays proven whatever becomes of its clusters. The lines of holds and apps say what has.
		node.State, node.Reason = Unknown, string(v1alpha1.RolloutStagePassed)
	}
	if stage.Rollout != 0 && (stage.Phase == v1alpha1.StageWaiting || node.Reason == v1alpha1.ReasonHeld) {
		// Its count of ready clusters is about the rollout that it waits for, or leaves out those that are held.
		node.Message = fmt.Sprintf("rollout %d on %s", stage.Rollout, names.Count(int(stage.Clusters), "cluster"))
	} else if stage.Rollout != 0 {
		node.Message = fmt.Sprintf("rollout %d, %s", stage.Rollout, node.Message)
	}
	return node
}
