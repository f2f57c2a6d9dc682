package e2e

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/test/lab"
	"github.com/argofleet/argofleet/test/rig"
)

// staged is a WorkloadApp with the stages canary and prod, whose app web is watched on both clusters.
type staged struct {
	*delivery
	canary, prod *rig.History
	lookUps      int
}

// staged explains a failure with what the operator had recorded.
func (d *delivery) staged() *staged {
	d.Cleanup(d.logRollouts)
	return &staged{
		delivery: d,
		canary:   d.on("canary").WatchHistory(&corev1.ConfigMapList{}, "web"),
		prod:     d.on("prod").WatchHistory(&corev1.ConfigMapList{}, "web"),
	}
}

// chartFiles returns testdata/chart in a folder. Its version "bad" has a PostSync hook that fails.
func (d *delivery) chartFiles(folder, version string) map[string]string {
	files := map[string]string{folder + "/values.yaml": fmt.Sprintf("version: %q", version)}
	for _, name := range []string{"Chart.yaml", "templates/all.yaml"} {
		text, err := os.ReadFile(path.Join("testdata/chart", name))
		rig.Must(d, err)
		files[path.Join(folder, name)] = string(text)
	}
	return files
}

// chart returns an app for the chart in the folder of its name. A sync of it that fails is not tried again.
func (d *delivery) chart(name, values string) string {
	return fmt.Sprintf(`{name: %s, namespace: "%s-${cluster.name}", syncPolicy: {retry: {limit: 0}},
  source: {%s, helm: {valuesObject: {%s}}}}`, name, d.repository, d.source(name), cmp.Or(values, "size: ''"))
}

// push commits a version of the app web.
func (d *delivery) push(version string) (revision string) {
	d.Helper()
	return d.commit(d.chartFiles("web", version))
}

// pushUnnoticed is push with no webhook. Argo CD would take minutes to look.
func (d *delivery) pushUnnoticed(version string) (revision string) {
	d.Helper()
	revision, err := d.Git.Commit(d.Context(), d.repository, d.chartFiles("web", version))
	rig.Must(d, err)
	return revision
}

// pushREADME returns once the operator has dealt with a commit that changes no app.
func (s *staged) pushREADME() (revision string) {
	s.Helper()
	revision = s.commit(map[string]string{"README.md": strconv.Itoa(s.lookUps)})
	s.lookUp()
	return revision
}

// lookUp returns once the operator has recorded what the branch holds now.
func (s *staged) lookUp() {
	s.Helper()
	s.lookUps++
	value := strconv.Itoa(s.lookUps)
	s.annotate(v1alpha1.AnnotationRefresh, value)
	s.home.AwaitField(rig.WorkloadKind, s.name, strconv.Quote(value), "status", "lastHandledRefresh")
}

func stages(soak string) string {
	if soak != "" {
		soak = ", soak: " + soak
	}
	return "stages: [{" + canaryStage + soak + "}, {name: prod, optional: true}]"
}

// deploy sets the apps, and the canary's soak.
func (s *staged) deploy(soak string, apps ...string) {
	s.Helper()
	s.apply("canary, prod", "rollout: {"+stages(soak)+"}", apps...)
}

// begin has version 1 delivered everywhere, and only then sets the soak.
func (s *staged) begin(soak string, apps ...string) (revision string) {
	s.Helper()
	revision = s.push("1")
	s.deploy("", apps...)
	s.awaitReady()
	s.deploy(soak, apps...)
	s.awaitReady()
	return revision
}

// soakFor acts at once, also on a soak that is under way.
func (d *delivery) soakFor(soak string) {
	d.Helper()
	d.home.Patch(rig.WorkloadKind, d.name, "spec: {rollout: {"+stages(soak)+"}}")
}

// ran waits until the canary and prod have run exactly these versions, in this order.
func (s *staged) ran(canary, prod string) {
	s.Helper()
	s.canary.Await(s, "the canary", canary)
	s.prod.Await(s, "prod", prod)
}

// awaitSoak returns the end of the canary's soak of a rollout.
func (d *delivery) awaitSoak(number int64) (end time.Time) {
	d.Helper()
	rig.Eventually(d, func() error {
		status := d.status()
		if len(status.Stages) == 0 || status.Stages[0].Rollout != number || status.Stages[0].SoakUntil == nil {
			return fmt.Errorf("the canary is not soaking rollout %d: %s", number, rig.JSON(status))
		}
		end = status.Stages[0].SoakUntil.UTC()
		return nil
	})
	d.await(v1alpha1.ReasonSoaking)
	return end
}

// awaitStalled waits until the WorkloadApp needs a person, whatever the reason, and gives these phrases.
func (d *delivery) awaitStalled(phrases ...string) {
	d.Helper()
	rig.Eventually(d, func() error {
		workload := rig.Find[v1alpha1.WorkloadApp](d.home, d.name)
		found := meta.FindStatusCondition(workload.Status.Conditions, v1alpha1.ConditionStalled)
		if found == nil || found.Status != metav1.ConditionTrue || found.ObservedGeneration != workload.Generation ||
			slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(found.Message, phrase) }) {
			return fmt.Errorf("the condition Stalled is %s, want %q", rig.JSON(found), phrases)
		}
		return nil
	})
}

// awaitMention waits until a field of the WorkloadApp's status has these phrases anywhere in it.
func (d *delivery) awaitMention(field string, phrases ...string) {
	d.Helper()
	rig.Eventually(d, func() error {
		text := d.home.Field(rig.WorkloadKind, d.name, "status", field)
		if slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(text, phrase) }) {
			return fmt.Errorf("status.%s is %s, want %q", field, text, phrases)
		}
		return nil
	})
}

// rollouts returns the records, oldest first.
func (d *delivery) rollouts() []v1alpha1.WorkloadRollout {
	d.Helper()
	var list v1alpha1.WorkloadRolloutList
	rig.Must(d, d.Management.Client.List(d.Context(), &list,
		client.InNamespace(d.home.Name), client.MatchingLabels{v1alpha1.LabelWorkload: d.name}))
	slices.SortFunc(list.Items, func(a, b v1alpha1.WorkloadRollout) int {
		return cmp.Compare(a.Spec.Number, b.Spec.Number)
	})
	return list.Items
}

// awaitRollout returns a record once it is in this phase.
func (d *delivery) awaitRollout(number int64, phase v1alpha1.RolloutPhase) (found v1alpha1.WorkloadRollout) {
	d.Helper()
	rig.Eventually(d, func() error {
		for _, found = range d.rollouts() {
			if found.Spec.Number == number && found.Status.Phase == phase {
				return nil
			}
		}
		return fmt.Errorf("rollout %d is not %s", number, phase)
	})
	return found
}

// awaitNewest returns the newest record once it is in this phase.
func (d *delivery) awaitNewest(phase v1alpha1.RolloutPhase) (newest v1alpha1.WorkloadRollout) {
	d.Helper()
	rig.Becomes(d, "the newest rollout's phase", phase, func() v1alpha1.RolloutPhase {
		if all := d.rollouts(); len(all) > 0 {
			newest = all[len(all)-1]
		}
		return newest.Status.Phase
	})
	return newest
}

// decide returns the operator's answer to a decision.
func (d *delivery) decide(action v1alpha1.DecisionAction, rollout, stage string) *metav1.Condition {
	d.Helper()
	decision := &v1alpha1.RolloutDecision{
		ObjectMeta: metav1.ObjectMeta{Namespace: d.home.Name, GenerateName: d.name + "-"},
		Spec: v1alpha1.RolloutDecisionSpec{
			Rollout: rollout, Action: action, Stage: stage, By: lab.AdminUser,
		},
	}
	rig.Must(d, d.Management.Client.Create(d.Context(), decision))
	return d.awaitAnswer(decision.Name)
}

func (d *delivery) awaitAnswer(decision string) (answer *metav1.Condition) {
	d.Helper()
	rig.Becomes(d, "decision "+decision+" having an answer", true, func() bool {
		conditions := rig.Find[v1alpha1.RolloutDecision](d.home, decision).Status.Conditions
		answer = meta.FindStatusCondition(conditions, v1alpha1.ConditionAccepted)
		return answer != nil
	})
	return answer
}

// mustDecide ends the test unless the decision is accepted.
func (d *delivery) mustDecide(action v1alpha1.DecisionAction, rollout v1alpha1.WorkloadRollout, stage string) {
	d.Helper()
	if answer := d.decide(action, rollout.Name, stage); answer.Status != metav1.ConditionTrue {
		d.Fatalf("%s of %s was refused: %s", action, rollout.Name, rig.JSON(answer))
	}
}

// deleteApplication returns the one that takes its place, once Argo CD has compared that.
func (d *delivery) deleteApplication(cluster string) (restored *argocd.Application) {
	d.Helper()
	deleted := d.application("web", cluster)
	d.home.Delete(argocd.ApplicationKind, deleted.Name)
	rig.Becomes(d, cluster+"'s Application being back", true, func() bool {
		restored = d.application("web", cluster)
		return restored.Name != "" && restored.UID != deleted.UID && restored.Status.Sync.Status == "Synced"
	})
	rig.Equal(d, "the restored Application's spec", rig.JSON(restored.Spec), rig.JSON(deleted.Spec))
	return restored
}

// logRollouts uses kubectl, since the test's own context has ended.
func (d *delivery) logRollouts() {
	if !d.Failed() {
		return
	}
	for _, args := range [][]string{
		{"workloadapp", d.name, "--output=jsonpath={.status}"},
		{"workloadrollouts", "--selector=" + v1alpha1.LabelWorkload + "=" + d.name,
			`--output=jsonpath={range .items[*]}{.metadata.name} {.spec.cause} {.metadata.annotations} {.status}{"\n"}{end}`},
	} {
		text, err := d.Management.Kubectl(context.Background(), "", append([]string{"get", "-n", d.home.Name}, args...)...)
		d.Log(text, err)
	}
}
