package diagnose_test

import (
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/argofleet/argofleet/internal/diagnose"
)

func parse[T any](t *testing.T, text string) *T {
	t.Helper()
	object := new(T)
	if err := yaml.UnmarshalStrict([]byte(text), object); err != nil {
		t.Fatal(err)
	}
	return object
}

func TestAPodsFaultReadsTheSameInEachOfItsPhases(t *testing.T) {
	const (
		pull  = "&{ImagePullFailed cannot pull image a:1: not found}"
		crash = "&{ContainerFailed container c exited with code 137 (OOMKilled); see kubectl logs --previous}"
	)
	for container, want := range map[string]string{
		"state: {waiting: {reason: ErrImagePull, message: not found}}":                                                   pull,
		`state: {waiting: {reason: ImagePullBackOff, message: 'Back-off pulling image "a:1": ErrImagePull: not found'}}`: pull,
		"state: {terminated: {exitCode: 137, reason: OOMKilled}}":                                                        crash,
		"state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 137, reason: OOMKilled}}":      crash,
		"state: {running: {}}, lastState: {terminated: {exitCode: 137, reason: OOMKilled}}":                              crash,
		"state: {waiting: {reason: CreateContainerConfigError, message: no secret}}":                                     "&{ContainerFailed container c cannot start: no secret}",
		"ready: true, state: {running: {}}, lastState: {terminated: {exitCode: 1}}":                                      "<nil>",
		"state: {terminated: {exitCode: 0}}":                                                                             "<nil>",
		"state: {waiting: {reason: ContainerCreating}}":                                                                  "<nil>",
	} {
		for _, list := range []string{"containerStatuses", "initContainerStatuses"} {
			pod := parse[corev1.Pod](t, fmt.Sprintf("status: {%s: [{name: c, image: 'a:1', %s}]}", list, container))
			if got := fmt.Sprint(diagnose.Pod(pod)); got != want {
				t.Errorf("%s gave %s, want %s", container, got, want)
			}
		}
	}
}

func TestOnlyAFaultyPodThatBlocksANewTemplateIsStuck(t *testing.T) {
	const faulty = "conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable}]"
	for _, test := range []struct {
		partition        int
		revision, status string
		stuck            bool
	}{
		{0, "abandoned", faulty, true}, {0, "current", faulty, true},
		{0, "new", faulty, false}, {0, "abandoned", "", false}, {1, "current", faulty, false},
	} {
		set := parse[appsv1.StatefulSet](t, fmt.Sprintf(`{metadata: {uid: u}, status: {currentRevision: current, updateRevision: new},
  spec: {selector: {}, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: %d}}}}`, test.partition))
		pod := parse[corev1.Pod](t, fmt.Sprintf(`{metadata: {labels: {controller-revision-hash: %s},
  ownerReferences: [{uid: u, controller: true}]}, status: {%s}}`, test.revision, test.status))
		if got := len(diagnose.Stuck(set, []corev1.Pod{*pod})) == 1; got != test.stuck {
			t.Errorf("%+v gave %t", test, got)
		}
	}
}
