package rollout

import (
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/cli/output"
	"github.com/argofleet/argofleet/internal/cli/session"
	"github.com/argofleet/argofleet/internal/fleet"
)

// pollInterval is short, since a person waits for each answer.
const pollInterval = 250 * time.Millisecond

// await polls until done, or until --timeout. It goes on after a failed request, and returns the last one's error.
func (d *decider) await(ctx context.Context, done func(context.Context) (bool, error)) (answered bool, last error) {
	err := wait.PollUntilContextTimeout(ctx, pollInterval, d.timeout, true, func(ctx context.Context) (bool, error) {
		answered, err := done(ctx)
		if ctx.Err() == nil {
			last = err
		}
		return answered, nil
	})
	return err == nil, last
}

// catchUp returns the history once it holds what was just pushed or applied. Without it, a decision
// that follows a push would be about the commit that the push is meant to replace.
func (d *decider) catchUp(ctx context.Context, history *fleet.History) (*fleet.History, error) {
	workload, value := history.Workload, session.RequestValue(d.Clock.Now())
	err := d.Cluster.Merge(ctx, workload, session.Annotate(v1alpha1.AnnotationRefresh, value))
	refreshing := err == nil
	if apierrors.IsForbidden(err) {
		d.Note("note: you may not patch %s, so its refs were not looked up again", d.reference)
	} else if err != nil {
		return nil, fmt.Errorf("asking for a refresh of %s: %w", d.reference, err)
	}
	answered, err := d.await(ctx, func(ctx context.Context) (bool, error) {
		if err := d.Cluster.Get(ctx, client.ObjectKeyFromObject(workload), workload); err != nil {
			return false, err
		}
		// Someone else's later refresh takes the place of this one, and serves as well.
		last := workload.Status.LastHandledRefresh
		handled := last == value || (last != "" && last == workload.Annotations[v1alpha1.AnnotationRefresh])
		return workload.Status.ObservedGeneration == workload.Generation && (handled || !refreshing), nil
	})
	if !answered {
		return nil, d.notCaughtUp(ctx, workload, err)
	}
	return fleet.ReadHistory(ctx, d.Cluster, workload)
}

// notCaughtUp gives the likeliest cause of a refresh that was not handled in time.
func (d *decider) notCaughtUp(ctx context.Context, workload *v1alpha1.WorkloadApp, last error) error {
	if ctx.Err() != nil {
		return session.No{Why: "Nothing was decided."}
	}
	cause := "check that the operator and Argo CD are running"
	if trouble := fleet.SourceTrouble(workload); trouble != "" {
		cause = "a source is unavailable: " + trouble
	} else if last != nil {
		cause = last.Error()
	}
	const why = "Nothing was decided: after %s, the operator has not recorded the latest commit and spec of %s; %s.\n" +
		"Wait longer with --timeout, or go by what is recorded with --refresh=false."
	return session.No{Why: fmt.Sprintf(why, d.timeout, d.reference, output.OneLine(cause))}
}

// submit signs the decision with the name that the API server knows the user by, as the admission policy demands.
func (d *decider) submit(ctx context.Context, planned plan) (*v1alpha1.RolloutDecision, error) {
	rollout := planned.rollout
	user, err := d.Cluster.Username(ctx)
	if err != nil {
		d.Note("warning: the decision will not say who made it, since the cluster does not tell: %v", err)
	}
	decision := &v1alpha1.RolloutDecision{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: d.Namespace, GenerateName: fmt.Sprintf("%s-%d-", d.reference.Name, rollout.Number),
		},
		Spec: v1alpha1.RolloutDecisionSpec{
			Rollout: rollout.Name, Action: d.action, Stage: planned.stage, Reason: d.reason,
			By: user,
		},
	}
	if err := d.Cluster.Create(ctx, decision); err != nil {
		return nil, fmt.Errorf("creating the RolloutDecision: %w", err)
	}
	return decision, nil
}

// awaitAnswer puts the operator's answer in the report, and returns why that is not a yes.
func (d *decider) awaitAnswer(ctx context.Context, decision *v1alpha1.RolloutDecision, report *decisionReport) error {
	var accepted *metav1.Condition
	answered, err := d.await(ctx, func(ctx context.Context) (bool, error) {
		err := d.Cluster.Get(ctx, client.ObjectKeyFromObject(decision), decision)
		accepted = meta.FindStatusCondition(decision.Status.Conditions, v1alpha1.ConditionAccepted)
		return accepted != nil && accepted.Status != metav1.ConditionUnknown, err
	})
	if !answered {
		if err != nil {
			d.Note("warning: %v", err)
		}
		return session.No{Why: "The operator has not answered RolloutDecision " + decision.Name +
			"; check that it is running. The decision will still act, unless you delete it."}
	}
	report.Changed = accepted.Status == metav1.ConditionTrue
	report.Reason, report.Message = accepted.Reason, accepted.Message
	if report.Changed || d.needless(ctx, report) {
		return nil
	}
	return session.No{Why: output.OneLine(fmt.Sprintf("Not accepted (%s): %s", accepted.Reason, accepted.Message))}
}

// needless is true of the promotion of a rollout that got there unaided, which must not fail a script.
func (d *decider) needless(ctx context.Context, report *decisionReport) bool {
	if d.action != v1alpha1.ActionPromote || report.Reason != v1alpha1.ReasonNothingToDo {
		return false
	}
	history, err := d.read(ctx)
	if err != nil {
		return false
	}
	rollout := history.Numbered(report.Rollout.Number)
	unhindered := []v1alpha1.RolloutPhase{
		v1alpha1.RolloutComplete, v1alpha1.RolloutProgressing, v1alpha1.RolloutWaiting,
	}
	return rollout != nil && slices.Contains(unhindered, rollout.Phase)
}
