package patch

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/argofleet/argofleet/internal/cli/session"
	"github.com/argofleet/argofleet/test/clitest"
)

type command = func(*session.Session) *cobra.Command

func workload(metadata, spec, status string) string {
	return clitest.Resource("WorkloadApp", "name: it, "+metadata, spec, status)
}

func cluster(metadata, spec, status string) string {
	return clitest.Resource("ManagedCluster", "name: it, "+metadata, spec, status)
}

const (
	held        = "annotations: {argofleet.io/hold: 'true'}"
	removal     = "pendingRemoval: {id: abc, clusters: [prod]}"
	adoptions   = "pendingAdoptions: [{id: b, app: web, clusters: [eu], differences: [another path]}]"
	replacement = "registered: {server: old, uid: u1}, pendingReplacement: {server: next, uid: u2}"
)

// run also returns the patch that the command sent, if any.
func run(t *testing.T, command command, arguments, resource string) (outcome clitest.Outcome, sent string) {
	t.Helper()
	shell := clitest.New(t, resource)
	shell.Intercept(interceptor.Funcs{Patch: func(_ context.Context, _ client.WithWatch, object client.Object, patch client.Patch, _ ...client.PatchOption) error {
		text, err := patch.Data(object)
		sent = string(text)
		return err
	}})
	atNoon := func(s *session.Session) *cobra.Command {
		s.Clock = clocktesting.NewFakePassiveClock(time.Date(2031, 2, 3, 12, 0, 0, 5, time.UTC))
		return command(s)
	}
	// A pipe's yes is no answer.
	outcome = shell.Run(atNoon, arguments, "y")
	return outcome, sent
}

func TestEachCommandSaysWhatWillHappenAndAsksForIt(t *testing.T) {
	for _, test := range []struct {
		command                           command
		arguments, resource, says, writes string
	}{
		{Hold, "it", workload("", "", ""), "auto-sync off for its Applications", `"argofleet.io/hold":"[{`},
		{Hold, "amc/it -o json", cluster("", "suspend: true", ""), `"changed": true`, `"argofleet.io/hold":"[{`},
		{Release, "it", workload(held, "", ""), "undo hand edits", `"argofleet.io/hold":null`},
		{Rotate, "it", cluster("", "", ""), "a new token", `"argofleet.io/rotate":"2031-02-03T12:00:00.000000005Z"`},
		{Rotate, "it", cluster("", "destinationNamespaces: [a]", ""), "needs a valid source", "argofleet.io/rotate"},
		{Drain, "it -y", cluster(held, "", ""), "once you release it", `"drain":true`},
		{Drain, "it --undo", cluster("", "drain: true", ""), "install their apps again", `"drain":null`},
		{Replace, "it -y", cluster("", "", replacement), "all its apps on next (u2)", `"argofleet.io/replace":"u2"`},
		{
			Replace, "aci/it -y", clitest.Resource("ArgoCDInstance", "name: it", "", "home: {"+replacement+"}"),
			"Its account on old (u1) is removed", `"argofleet.io/replace":"u2"`,
		},
		{
			ApproveRemoval, "it -y", workload("", "", "pendingRemoval: {id: b, clusters: [prod], apps: [web]}"),
			"1 app whose folder is gone: web", `"argofleet.io/approve-removal":"b"`,
		},
		{ApproveRemoval, "it -y", workload("", "", removal), "1 cluster: prod", `"argofleet.io/approve-removal":"abc"`},
		{
			ApproveAdoption, "it -y", workload("annotations: {argofleet.io/approve-adoption: a=us}", "", adoptions),
			"web on eu\n    another path", `"argofleet.io/approve-adoption":"a=us b=eu"`,
		},
	} {
		outcome, sent := run(t, test.command, test.arguments, test.resource)
		outcome.Ends(0, test.says)
		if !strings.Contains(sent, test.writes) {
			t.Errorf("having said %q it sent %s, want %s", test.says, sent, test.writes)
		}
	}
}

func TestAStepThatWouldDoNothingOrTheWrongThingIsNotTaken(t *testing.T) {
	for _, test := range []struct {
		command             command
		arguments, resource string
		code                int
		want                string
	}{
		{Hold, "it --dry-run", workload("", "", ""), 0, "will turn auto-sync off"},
		{Hold, "it", workload(held, "", ""), 0, "held already"},
		{Release, "it", workload("", "", ""), 0, "no hold of its own"},
		{Drain, "it", cluster("", "drain: true", ""), 0, "has spec.drain already"},
		{Drain, "it --undo", cluster("", "", ""), 0, "is not drained"},
		{Drain, "it --dry-run", cluster("", "", ""), 0, "DELETE"},

		{Hold, "typo", workload("", "", ""), 2, "namespace argocd has no WorkloadApp typo"},
		{Hold, "app/it", "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: it}}", 2, "no WorkloadApp made it"},
		{Hold, "it", workload("", "suspend: true", ""), 2, "suspended"},
		{Drain, "it -y", cluster("", "suspend: true", ""), 2, "suspended"},
		{Drain, "it", cluster("", "", ""), 2, "pass --yes"},
		{Rotate, "it", clitest.Resource("ArgoCDInstance", "name: it", "", ""), 2, "no remote home"},
		{Rotate, "aci/it", clitest.Resource("ArgoCDInstance", "name: it", "", ""), 2, "no remote home"},
		{Rotate, "it", cluster("", "credential: {mode: IAM}", ""), 2, "no token"},
		{Rotate, "it", cluster("", "connection: {inCluster: {}}", ""), 2, "no token to rotate"},
		{Replace, "it -y", cluster("", "", ""), 2, "no replacement waits"},
		{Replace, "it -y", cluster("", "", "observedGeneration: 7, "+replacement), 2, "latest change"},
		{ApproveRemoval, "it -y", workload("", "", ""), 2, "no removal waits"},
		{ApproveRemoval, "it", workload("", "", removal), 2, "pass --yes"},
		{ApproveRemoval, "it", workload("", "", removal), 2, "1 cluster: prod"},
		{ApproveRemoval, "it -y", workload("", "", "observedGeneration: 7, "+removal), 2, "latest change"},
		{ApproveRemoval, "it -y", workload("", "suspend: true", removal), 2, "suspended"},
		{ApproveAdoption, "it -y", workload("", "", ""), 2, "no adoption waits"},
		{ApproveAdoption, "it -y", workload("", "", "observedGeneration: 7, "+adoptions), 2, "latest change"},
	} {
		outcome, sent := run(t, test.command, test.arguments, test.resource)
		outcome.Ends(test.code, test.want)
		if sent != "" || (test.code == 0 && outcome.Out != "Nothing was changed.\n") {
			t.Errorf("having said %q it sent %q, and printed %q", test.want, sent, outcome.Out)
		}
	}
}
