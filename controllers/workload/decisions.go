package workload

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/delivery/plan"
	"github.com/argofleet/argofleet/internal/delivery/rollout"
	"github.com/argofleet/argofleet/internal/kube/apply"
	"github.com/argofleet/argofleet/internal/kube/index"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/internal/kube/names"
)

// +kubebuilder:rbac:groups=argofleet.io,resources=rolloutdecisions,verbs=get;list;watch;patch;delete
// +kubebuilder:rbac:groups=argofleet.io,resources=rolloutdecisions/status,verbs=patch
// +kubebuilder:rbac:groups=admissionregistration.k8s.io,resources=validatingadmissionpolicies;validatingadmissionpolicybindings,resourceNames=argofleet-decisions,verbs=get

// byWorkload finds RolloutDecisions by the WorkloadApp of their rollout.
const byWorkload index.Field = "workload"

// rolloutName is also how the admission policy tells whose rollout a decision is about.
var rolloutName = regexp.MustCompile(`^(.+)-[0-9]+-[0-9a-f]{6}$`)

// workloadOf goes by the rollout's name, since the rollout itself may not exist.
func workloadOf(decision *v1alpha1.RolloutDecision) []types.NamespacedName {
	if match := rolloutName.FindStringSubmatch(decision.Spec.Rollout); match != nil {
		return []types.NamespacedName{{Namespace: decision.Namespace, Name: match[1]}}
	}
	return nil
}

func (c *Controller) listDecisions(
	ctx context.Context, workload types.NamespacedName,
) ([]v1alpha1.RolloutDecision, error) {
	var list v1alpha1.RolloutDecisionList
	if err := c.Cache.List(ctx, &list, byWorkload.Is(workload), client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("listing RolloutDecisions: %w", err)
	}
	return list.Items, nil
}

// answered is true of a decision whose status says whether it was accepted.
func answered(decision *v1alpha1.RolloutDecision) bool {
	return meta.FindStatusCondition(decision.Status.Conditions, v1alpha1.ConditionAccepted) != nil
}

// observeDecisions reads live each that seems to be new. One that has just been refused must not be
// considered again. It also reports whether the admission policy vouches for the authors of the new ones.
func (p *pass) observeDecisions(ctx context.Context) (decisions []v1alpha1.RolloutDecision, verified bool, err error) {
	cached, err := p.listDecisions(ctx, p.key)
	if err != nil {
		return nil, false, err
	}
	fresh := false
	p.decisions = sets.New[types.UID]()
	for _, decision := range cached {
		p.decisions.Insert(decision.UID)
		if !answered(&decision) {
			key := manifest.Key(&decision)
			decision, fresh = v1alpha1.RolloutDecision{}, true
			if err := p.Live.Get(ctx, key, &decision); apply.Absent(err) {
				continue
			} else if err != nil {
				return nil, false, fmt.Errorf("reading RolloutDecision %s: %w", key.Name, err)
			}
		}
		decisions = append(decisions, decision)
	}
	return decisions, fresh && p.policyInstalled(ctx), nil
}

// policyInstalled takes any error for a no. An Undo must not wait on account of a name.
func (c *Controller) policyInstalled(ctx context.Context) bool {
	key := types.NamespacedName{Name: v1alpha1.DecisionPolicy}
	binding := &admissionv1.ValidatingAdmissionPolicyBinding{}
	return c.Live.Get(ctx, key, binding) == nil && binding.Spec.PolicyName == key.Name &&
		slices.Contains(binding.Spec.ValidationActions, admissionv1.Deny) &&
		c.Live.Get(ctx, key, &admissionv1.ValidatingAdmissionPolicy{}) == nil
}

// reportDecision makes a refusal last before it shows it. An acceptance is in its rollout's progress already.
func (c *Controller) reportDecision(ctx context.Context, ruling rollout.Ruling) error {
	decision := ruling.Decision.DeepCopy()
	if !ruling.Accepted() && rollout.Refused(decision) == nil {
		patch := client.MergeFromWithOptions(decision.DeepCopy(), client.MergeFromWithOptimisticLock{})
		metav1.SetMetaDataAnnotation(&decision.ObjectMeta, v1alpha1.AnnotationRefused, ruling.Annotation())
		if err := c.Live.Patch(ctx, decision, patch); err != nil {
			return client.IgnoreNotFound(fmt.Errorf("refusing RolloutDecision %s: %w", decision.Name, err))
		}
	}
	condition := metav1.Condition{
		Type: v1alpha1.ConditionAccepted, Status: metav1.ConditionFalse, ObservedGeneration: decision.Generation,
		Reason: ruling.Reason, Message: names.Shorten(ruling.Message, plan.MaxMessage),
	}
	if ruling.Accepted() {
		condition.Status = metav1.ConditionTrue
	}
	patch := client.MergeFromWithOptions(decision.DeepCopy(), client.MergeFromWithOptimisticLock{})
	changed := meta.SetStatusCondition(&decision.Status.Conditions, condition)
	if !changed {
		return nil
	}
	if err := c.Live.Status().Patch(ctx, decision, patch); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("writing the status of RolloutDecision %s: %w", decision.Name, err)
	}
	return nil
}

// refuseWithoutRollout answers a decision whose rollout does not exist, since no WorkloadApp's pass will.
// If that is only not restored yet, and shows that the decision has acted, its pass corrects the answer.
func (c *Controller) refuseWithoutRollout(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	decision := &v1alpha1.RolloutDecision{}
	if err := c.Cache.Get(ctx, request.NamespacedName, decision); err != nil || answered(decision) {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	record := manifest.Stub(rolloutKind, decision.Namespace, decision.Spec.Rollout)
	if err := c.Live.Get(ctx, manifest.Key(record), record); !apply.Absent(err) {
		return reconcile.Result{}, err
	}
	ruling := rollout.Refused(decision)
	if ruling == nil {
		ruling = &rollout.Ruling{Decision: decision, Cause: *plan.Causef(v1alpha1.ReasonRolloutNotFound,
			"there is no WorkloadRollout %s; it may have been pruned, and kubectl get wro lists those that are kept",
			decision.Spec.Rollout)}
	}
	return reconcile.Result{}, c.reportDecision(ctx, *ruling)
}
