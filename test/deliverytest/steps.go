package deliverytest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/delivery/rollout"
	"github.com/argofleet/argofleet/internal/kube/manifest"
)

// Promote names generation 2, whichever the resource is at.
func (s *Script) Promote(generation int64) {
	s.Workload.Generation = generation
	s.Annotate(v1alpha1.AnnotationPromote, "2")
}

// Upgrade replaces the records by what becomes of format 1's ledger, in which every stage has passed the spec.
func Upgrade(t *testing.T, state *delivery.State, revisions map[string]string) {
	t.Helper()
	type object = map[string]any
	// Format 1 could not tell an empty automated from none.
	apps := Clone(t, state.Workload.Spec.Apps)
	versions, clusters := object{}, object{}
	for _, app := range apps {
		if versions[app.Name] = "v"; app.SyncPolicy != nil && Encode(t, app.SyncPolicy.Automated) == "{}" {
			app.SyncPolicy.Automated = nil
		}
	}
	for i := range state.Clusters {
		state.Clusters[i].UID, clusters[rollout.ClusterID(state.Clusters[i].NamespacedName)] = "", ""
	}
	for i := range state.Applications {
		delete(state.Applications[i].Labels, v1alpha1.LabelRollout)
	}
	digest, stored := render.Digest(apps), make([]appsv1.ControllerRevision, 2)
	stored[0].Name, stored[0].Data.Raw = "p-spec-"+digest, []byte(Encode(t, object{"apps": apps}))
	stored[1].Name, stored[1].Data.Raw = "p-ledger-1", []byte(Encode(t, object{"ledger": object{
		"versions":   []object{{"id": "v", "spec": digest, "pins": revisions}},
		"stages":     object{"canary": object{"proven": "v"}, "(rest)": object{"proven": "v"}},
		"placements": []object{{"apps": versions, "clusters": clusters}},
		"reportedAt": state.Now,
	}}))
	state.Workload.Annotations, state.Resolvers = nil, nil
	records, err := delivery.Migrate(*state, stored)
	if err != nil {
		t.Fatal(err)
	}
	state.Records = Clone(t, records)
}

// Approve agrees to the pending removal.
func (s *Script) Approve() {
	s.Annotate(v1alpha1.AnnotationApproveRemoval, s.Plan.PendingRemoval.ID+"\n")
}

// Phases returns that of each stage.
func (s *Script) Phases() (phases []v1alpha1.StagePhase) {
	for _, stage := range s.Plan.Stages {
		phases = append(phases, stage.Phase)
	}
	return phases
}

// SetVar sets a cluster's var size.
func (s *Script) SetVar(cluster, size string) {
	s.Clusters = slices.Clone(s.Clusters)
	for i := range s.Clusters {
		if s.Clusters[i].Name == cluster {
			s.Clusters[i].Vars = map[string]string{"size": size}
		}
	}
}

// Wait moves the clock on.
func (s *Script) Wait(d time.Duration) { s.Now = s.Now.Add(d) }

// Push makes a commit that changes dns alone, and tells Argo CD as a webhook would.
func (s *Script) Push(number int) {
	s.Commit(number, map[string]string{"commit": Commit(number)})
	s.Webhook()
}

// PushUnrelated makes one that changes no app.
func (s *Script) PushUnrelated(number int) {
	s.Commit(number, s.Settings("dns", s.Ref))
	s.Webhook()
}

// Commit gives dns new settings, and tells nobody. Only web, in its tests, changes with it.
func (s *Script) Commit(number int, dns map[string]string) {
	files := map[string]map[string]string{"dns": dns, "shop": s.Settings("shop", s.Ref)}
	s.Files, s.Ref = manifest.Merge(s.Files, map[string]map[string]map[string]string{Commit(number): files}), Commit(number)
}

// Webhook has Argo CD look up every ref.
func (s *Script) Webhook() {
	s.Resolvers = Copies(s.Resolvers)
	for i := range s.Resolvers {
		s.LookUp(s.Resolvers[i], s.Now)
	}
}

// Soak brings a new commit as far as the canary's soak.
func (s *Script) Soak(number int) {
	s.Helper()
	s.Push(number)
	s.Pass("update canary/dns")
	s.Green("canary/dns")
	s.Pass()
	s.Expect("the canary's phase", s.Plan.Stages[0].Phase, "Soaking")
}

// Sync makes Argo CD end a sync of what an Application has, and then find it Synced and Healthy.
func (s *Script) Sync(where, phase string) *argocd.OperationState {
	live := s.At(where)
	operation := argocd.Operation{InitiatedBy: argocd.Initiator{Automated: true}}
	if live.Operation != nil {
		operation = *live.Operation
	}
	s.Wait(time.Second)
	s.Green(where)
	live.Operation, live.Status.OperationState = nil, &argocd.OperationState{
		Operation: operation, Phase: phase, Message: "the hook failed", FinishedAt: &metav1.Time{Time: s.Now},
		SyncResult: &argocd.SyncResult{Source: live.Spec.Source, Revision: live.Status.Sync.Revision},
	}
	s.Wait(time.Second)
	s.Green(where)
	return live.Status.OperationState
}

// Revisions returns the targetRevision at each place.
func (s *Script) Revisions(places ...string) (all []string) {
	for _, where := range places {
		all = append(all, s.At(where).Spec.Source.TargetRevision)
	}
	return all
}

// Label returns the number of the rollout that last changed a place.
func (s *Script) Label(where string) string { return s.At(where).Labels[v1alpha1.LabelRollout] }

// Record returns a stored rollout.
func (s *Script) Record(number int) *rollout.Record {
	s.Helper()
	i := slices.IndexFunc(s.Records, func(record rollout.Record) bool { return record.Spec.Number == int64(number) })
	if i < 0 {
		s.Fatalf("there is no rollout %d", number)
	}
	return &s.Records[i]
}

// History checks the phases of the last few rollouts.
func (s *Script) History(want ...string) {
	s.Helper()
	var got []string
	for _, record := range s.Records[max(len(s.Records)-len(want), 0):] {
		got = append(got, string(record.Status.Phase))
	}
	s.Expect("the history", got, want)
}

// Newest returns the number of the newest rollout.
func (s *Script) Newest() int { return int(s.Plan.Rollout.Number) }

// Decide creates a RolloutDecision.
func (s *Script) Decide(action v1alpha1.DecisionAction, number int, stage string) {
	s.Helper()
	s.Decisions = append(slices.Clone(s.Decisions), v1alpha1.RolloutDecision{
		ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprintf("d%03d", len(s.Decisions)), CreationTimestamp: metav1.Time{Time: s.Now}},
		Spec:       v1alpha1.RolloutDecisionSpec{Rollout: s.Record(number).Name, Action: action, Stage: stage, By: "ada"},
	})
}

// Ruled checks what has become of the last decision.
func (s *Script) Ruled(reason, phrase string) {
	s.Helper()
	if last := s.Plan.Rulings[len(s.Plan.Rulings)-1]; last.Reason != reason || !strings.Contains(last.Message, phrase) {
		s.Fatalf("the ruling is %s: %s; want %s %q", last.Reason, last.Message, reason, phrase)
	}
}

// RestoreBackup drops what a backup lacks: every status of ours, and what is in memory.
func (s *Script) RestoreBackup() {
	s.Records, s.Memo, s.Found = slices.Clone(s.Records), rollout.Memo{}, nil
	for i := range s.Records {
		s.Records[i].Status = v1alpha1.WorkloadRolloutStatus{}
	}
}

// PassAnyhow is pass without the check of what is done.
func (s *Script) PassAnyhow() {
	s.Wait(time.Second)
	results := CatchUp(s.T, &s.State, &s.Repository)
	s.Plan = results[len(results)-1]
}

// RunOn lets Argo CD find healthy whatever has been written, until nothing more is.
func (s *Script) RunOn() {
	for i := range s.Applications {
		if live := s.Applications[i]; !live.Compared() {
			Compare(live, s.Now, s.Ref, "Healthy")
		}
	}
	s.Settle().PassAnyhow()
}

// Story describes each rollout, for a failure's message.
func (s *Script) Story() string {
	var lines []string
	for _, r := range s.Records {
		lines = append(lines, fmt.Sprintf("%d %s: %s", r.Spec.Number, r.Status.Phase, r.Status.Message))
	}
	return "\n" + strings.Join(lines, "\n")
}

// PathOf returns the folder that a place deploys.
func (s *Script) PathOf(where string) string { return s.At(where).Spec.Source.Path }

// RefuseDeletion makes Argo CD report that it could not delete an Application's workloads.
func (s *Script) RefuseDeletion(where string) {
	s.Helper()
	const conditions = `[{"type": "DeletionError", "message": "denied by policy"}]`
	if err := json.Unmarshal([]byte(conditions), &s.At(where).Status.Conditions); err != nil {
		s.Fatal(err)
	}
}
