package operator

import (
	"fmt"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/test/lab"
	"github.com/argofleet/argofleet/test/rig"
)

var weightyActions = []v1alpha1.DecisionAction{v1alpha1.ActionUndo, v1alpha1.ActionRetry, v1alpha1.ActionPromote}

// expectAdmission takes an empty phrase to mean that the decision is admitted.
func expectAdmission(t *testing.T, what string, err error, phrase string) {
	t.Helper()
	if refused := apierrors.IsForbidden(err) && strings.Contains(err.Error(), phrase); phrase == "" && err != nil {
		t.Errorf("%s was refused: %v", what, err)
	} else if phrase != "" && !refused {
		t.Errorf("%s gave %v, want %q", what, err, phrase)
	}
}

func TestADecisionIsHeldToItsAuthorsName(t *testing.T) {
	t.Parallel()
	namespace := shared.Namespace(t)
	namespace.AwaitDecisionPolicy(true)
	views := map[string]*rig.Namespace{lab.AdminUser: namespace}
	for _, role := range []string{"argofleet-approver", "edit"} {
		view, user := namespace.As(role)
		views[user] = view
	}
	for user, view := range views {
		advice := fmt.Sprintf("set spec.by to %q", user)
		for by, phrase := range map[string]string{user: "", "": advice, "alice": advice, strings.ToUpper(user): advice} {
			expectAdmission(t, user+" as "+by, view.TryDecision("web-1-3f9a1c", v1alpha1.ActionApprove, by), phrase)
		}
	}
}

func TestAllButApproveNeedsTheRightToPatchThatWorkloadApp(t *testing.T) {
	t.Parallel()
	namespace := shared.Namespace(t)
	namespace.AwaitDecisionPolicy(true)
	// The second is itself shaped like a rollout's name.
	shared.Management.In(t, "").Apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: owner},
  rules: [{apiGroups: [argofleet.io], resources: [workloadapps], verbs: [patch], resourceNames: [web, eu.shop-2-abcdef]},
    {apiGroups: [argofleet.io], resources: [workloadapps, rolloutdecisions], verbs: [list, create]}]}`)
	approver, approverName := namespace.As("argofleet-approver")
	editor, editorName := namespace.As("edit")
	owner, ownerName := namespace.As("owner")
	// Its rights in another namespace count for nothing here.
	shared.Namespace(t).Apply(fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: edit},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}, subjects: [{kind: User, name: %s}]}`, approverName))

	const misshapen = "not of the form WORKLOAD-NUMBER-DIGEST"
	for rollout, toOwner := range map[string]string{
		"web-12-3f9a1c": "", "web-1-123456": "", "eu.shop-2-abcdef-7-000000": "",
		"db-12-3f9a1c": "WorkloadApp db;", "web-1-2-3f9a1c": "WorkloadApp web-1;", "eu.shop-2-abcdef": "WorkloadApp eu.shop;",
		"web-1-3f9a1c-1-3f9a1c": "WorkloadApp web-1-3f9a1c;", "my-web-1-3f9a1c": "WorkloadApp my-web;",
		"web": misshapen, "web-1": misshapen, "web-1-3f9a1": misshapen, "web-1-3f9a1cc": misshapen, "1-3f9a1c": misshapen,
	} {
		expectAdmission(t, "an approver's Approve of "+rollout, approver.TryDecision(rollout, v1alpha1.ActionApprove, approverName), "")
		for _, action := range weightyActions {
			what := fmt.Sprint(action, " of ", rollout, " by ")
			expectAdmission(t, what+"an approver", approver.TryDecision(rollout, action, approverName), string(action)+" needs the right to patch")
			expectAdmission(t, what+"an owner", owner.TryDecision(rollout, action, ownerName), toOwner)
			expectAdmission(t, what+"an editor", editor.TryDecision(rollout, action, editorName), "")
			expectAdmission(t, what+"an administrator", namespace.TryDecision(rollout, action, lab.AdminUser), "")
		}
	}
}

func TestOnlyTheUsersNamedForRestoresAreExempt(t *testing.T) {
	t.Parallel()
	namespace := shared.Namespace(t)
	namespace.AwaitDecisionPolicy(true)
	restorer, name := namespace.As("argofleet-approver")
	editor, _ := namespace.As("edit")
	restore := func() error { return restorer.TryDecision("web-1-3f9a1c", v1alpha1.ActionUndo, "alice") }
	expectAdmission(t, "a restore by someone not yet named", restore(), "set spec.by to")

	// As docs/guides/backup.md has it.
	_, err := shared.Management.Kubectl(t.Context(), "", "patch", "validatingadmissionpolicy", v1alpha1.DecisionPolicy, "--type=json",
		fmt.Sprintf(`--patch=[{"op": "replace", "path": "/spec/variables/0/expression", "value": "['another', '%s']"}]`, name))
	rig.Must(t, err)
	rig.Eventually(t, restore)
	expectAdmission(t, "a restore with no author", restorer.TryDecision("nonsense", v1alpha1.ActionPromote, ""), "")
	expectAdmission(t, "an editor's restore", editor.TryDecision("web-1-3f9a1c", v1alpha1.ActionUndo, "alice"), "set spec.by to")

	binding := rig.Find[admissionv1.ValidatingAdmissionPolicyBinding](shared.Management.In(t, ""), v1alpha1.DecisionPolicy)
	rig.Equal(t, "the policy of the binding that the operator looks for", binding.Spec.PolicyName, v1alpha1.DecisionPolicy)
}

// approveAStage is a step of the plugin's story, which has an operator to answer. The canary has just been given
// rollout 2. That the role may change nothing else is shown by TestEachRoleForUsersHasExactlyItsRights.
func (u *onCall) approveAStage(t *testing.T, home *rig.Namespace) {
	home.AwaitDecisionPolicy(true)
	home.Patch(rig.WorkloadKind, "platform",
		"{spec: {rollout: {stages: [{name: canary, clusters: {names: [canary]}}, {name: prod, approval: true}]}}}")
	syncCommit(t, home, "canary", "b", "Healthy")
	_, approver := home.As("argofleet-approver")
	as := " --as " + approver
	u.shows(t, "rollout status platform"+as, "… Approval", "--number 2 --stage prod")
	u.run(t, "promote platform --stage prod"+as).Ends(2, "needs the right to patch")
	awaitCommit(t, home, "prod", "a")

	u.run(t, "rollout approve platform --stage prod"+as).Ends(0, "1 cluster: prod", "Accepted: rollout 2")
	awaitCommit(t, home, "prod", "b")
	u.run(t, "rollout history platform"+as).Ends(0, "Approve stage prod by "+approver)
}
