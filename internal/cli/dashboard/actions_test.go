package dashboard

import (
	"context"
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/cli/session"
	"github.com/argofleet/argofleet/test/clitest"
)

func record(number int, phase string) string {
	return clitest.Resource("WorkloadRollout", fmt.Sprintf("name: platform-%d, labels: {argofleet.io/workload: platform}", number),
		fmt.Sprint("number: ", number),
		fmt.Sprintf(`phase: %s, stages: [{name: canary, phase: %s, changed: 1, startedAt: "2026-01-01T00:00:00Z"}]`,
			phase, strings.Replace(phase, "Complete", "Passed", 1)))
}

// halted has a WorkloadApp whose second rollout has failed, and an operator that accepts every decision.
func halted(t *testing.T) (_ *actor, _ *clitest.Shell, decided *[]v1alpha1.RolloutDecisionSpec) {
	shell := clitest.New(t, clitest.Resource("WorkloadApp", "name: platform", "apps: [{name: web}]", ""),
		record(1, "Complete"), record(2, "Halted"))
	decided = new([]v1alpha1.RolloutDecisionSpec)
	shell.Intercept(interceptor.Funcs{Create: func(ctx context.Context, c client.WithWatch, object client.Object, _ ...client.CreateOption) error {
		if decision, is := object.(*v1alpha1.RolloutDecision); is {
			decision.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionAccepted, Status: "True", Message: "so be it"}}
			*decided = append(*decided, decision.Spec)
		}
		return c.Create(ctx, object)
	}})
	s := session.New(genericiooptions.NewTestIOStreamsDiscard())
	s.Cluster = &session.Client{Client: shell.Cluster}
	return &actor{Session: s}, shell, decided
}

func TestAnActionIsDoneOnlyWithTheEffectThatWasAgreedTo(t *testing.T) {
	actor, shell, decided := halted(t)
	asked := action{subject: subject{Namespace: clitest.Namespace, Workload: "platform"}, Verb: undo, Reason: "--to=9 $(x)"}
	send := func(done bool, phrase string) {
		t.Helper()
		got, err := actor.act(t.Context(), asked)
		if err != nil || got.Done != done || !strings.Contains(got.Text, phrase) || (len(*decided) > 0) != done {
			t.Fatalf("got %+v, %v and the decisions %v; want %q", got, err, *decided, phrase)
		}
		asked.Agreed = got.Text
	}
	send(false, "rollout 2 will be withdrawn")
	shell.Put(record(3, "Progressing"))
	send(false, "rollout 2, rollout 3 will be withdrawn")
	send(true, "Accepted: so be it")
	if got := (*decided)[0]; got.Rollout != "platform-2" || got.Reason != asked.Reason {
		t.Errorf("the decision is %+v", got)
	}
}

func TestWhatThePageSendsIsNeverAFlag(t *testing.T) {
	actor, _, decided := halted(t)
	for phrase, asked := range map[string]action{
		"has no WorkloadApp --all": {subject: subject{Workload: "--all"}, Verb: hold},
		"--dry-run=false":          {subject: subject{Workload: "platform", Cluster: "x", App: "--dry-run=false"}, Verb: hold},
		"a rollout's number":       {subject: subject{Workload: "platform"}, Verb: promote},
		`no action "drain"`:        {subject: subject{Cluster: "prod"}, Verb: "drain"},
	} {
		asked.Namespace = clitest.Namespace
		if got, err := actor.act(t.Context(), asked); err == nil || !strings.Contains(err.Error(), phrase) || len(*decided) > 0 {
			t.Errorf("%+v gave %+v and %v, want an error with %q", asked, got, err, phrase)
		}
	}
}
