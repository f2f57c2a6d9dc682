package e2e

import (
	"fmt"
	"os/exec"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/test/rig"
)

func aRevertedCommitNeverReachesProdAndAREADMEAsksForNothing(d *delivery) {
	s := d.staged()
	good := s.begin("1h", s.chart("web", ""))
	readme := s.pushREADME()
	s.awaitReady()
	rig.Equal(s, "the rollouts after a README", len(s.rollouts()), 1)
	later := rig.JSON(s.awaitRollout(1, v1alpha1.RolloutComplete).Status.LaterRevisions)
	rig.Equal(s, "rollout 1 standing for the README too", strings.Contains(later, readme), true)

	mistake := s.push("2")
	end := s.awaitSoak(2)
	s.await(v1alpha1.ReasonSoaking, end.Format(time.DateOnly))
	s.awaitMention("rollout", mistake[:7])
	s.home.AwaitEvent(s.name, v1alpha1.EventStageStarted, "canary", mistake[:7])
	s.pushREADME()
	rig.Equal(s, "the soak's end after a README", s.awaitSoak(2), end)
	rig.Equal(s, "the canary's restored revision", s.deleteApplication("canary").Status.Sync.Revision, mistake)
	rig.Equal(s, "prod's restored revision", s.deleteApplication("prod").Status.Sync.Revision, good)

	_, err := s.Git.Revert(s.Context(), s.repository, mistake)
	rig.Must(s, err)
	s.webhook()
	s.awaitRollout(3, v1alpha1.RolloutComplete)
	s.awaitRollout(2, v1alpha1.RolloutSuperseded)
	s.awaitReady()
	s.ran("1 2 1", "1")
}

func aPromotionShipsTheHotfixAndNotWhatItFixes(d *delivery) {
	s := d.staged()
	s.begin("1h", s.chart("web", ""))
	s.push("2")
	s.awaitSoak(2)
	s.pushUnnoticed("3")
	s.annotate(v1alpha1.AnnotationPromote, fmt.Sprint(rig.Find[v1alpha1.WorkloadApp](s.home, s.name).Generation))
	s.ran("1 2 3", "1 3")
	s.awaitReady()

	// The annotation is spent, and the generation is the same. A decision needs neither to change.
	s.push("4")
	s.awaitSoak(4)
	s.ran("1 2 3 4", "1 3")
	s.mustDecide(v1alpha1.ActionPromote, s.awaitRollout(4, v1alpha1.RolloutProgressing), "canary")
	gates := rig.JSON(s.awaitRollout(4, v1alpha1.RolloutComplete).Status.Stages[0].Gates)
	rig.Equal(s, "the soak being recorded as skipped", strings.Contains(gates, `"type":"Soak","state":"Skipped"`), true)

	s.soakFor("")
	s.awaitReady()
	revision := s.pushUnnoticed("5")
	if output, err := s.waitWithThePlugin(revision, "0"); err == nil || !strings.Contains(output, "has not been seen") {
		s.Errorf("while the old commit is Ready, a wait for the new one gave %v: %s", err, output)
	}
	s.webhook()
	if output, err := s.waitWithThePlugin(revision, "150s"); err != nil {
		s.Fatalf("%v: %s", err, output)
	}
	rig.Equal(s, "prod's version once the wait has ended", s.on("prod").Setting("web", "version"), "5")
	s.ran("1 2 3 4 5", "1 3 4 5")
}

// waitWithThePlugin does what a pipeline does after git push.
func (d *delivery) waitWithThePlugin(revision, timeout string) (string, error) {
	d.Helper()
	return d.plugin("status", "workloadapp/"+d.name, "--wait", "--timeout", timeout, "--revision", revision)
}

func (d *delivery) plugin(args ...string) (string, error) {
	d.Helper()
	plugin, err := rig.Program("kubectl-argofleet")
	rig.Must(d, err)
	command := exec.CommandContext(d.Context(), plugin, append(args, "-n", d.home.Name)...)
	command.Env = []string{"HOME=" + d.TempDir(), "KUBECONFIG=" + d.Management.KubeconfigPath}
	output, err := command.CombinedOutput()
	return string(output), err
}

func aCommitToASecretIsAChangeAndAREADMEBesideItIsNot(d *delivery) {
	s := d.staged()
	s.canary = s.on("canary").WatchHistory(&corev1.SecretList{}, "login")
	s.prod = s.on("prod").WatchHistory(&corev1.SecretList{}, "login")
	s.commit(map[string]string{"web/templates/login.yaml": rig.Secret("login", "version", "1")})
	s.begin("1h", s.chart("web", ""))

	s.pushREADME()
	s.awaitRollout(2, v1alpha1.RolloutComplete)
	s.commit(map[string]string{"web/templates/login.yaml": rig.Secret("login", "version", "2")})
	s.awaitSoak(3)
	s.ran("1 2", "1")
	s.soakFor("1s")
	s.awaitReady()
	s.ran("1 2", "1 2")
}

func aValueFileNamedAfterTheRefIsFoundThoughTheRefIsPinned(d *delivery) {
	const ref = "$ARGOCD_APP_SOURCE_TARGET_REVISION"
	s := d.staged()
	s.commit(map[string]string{"web/values-main.yaml": "version: of-main"})
	revision := s.begin("", fmt.Sprintf(`{name: web, namespace: "%s-${cluster.name}", source: {%s, targetRevision: main,
  helm: {valueFiles: [values-%s.yaml], parameters: [{name: size, value: %[3]s}]}}}`,
		s.repository, s.source("web"), ref))
	s.ran("of-main/main", "of-main/main")
	rig.Equal(s, "prod's revision", s.application("web", "prod").Spec.Source.TargetRevision, revision)
}
