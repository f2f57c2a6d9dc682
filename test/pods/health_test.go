//go:build pods && linux

package pods

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/argofleet/argofleet/test/lab"
)

const logTailLines = 15

func (f *fixture) pods(namespace string) []corev1.Pod {
	f.t.Helper()
	pods, err := f.core.Pods(namespace).List(f.t.Context(), metav1.ListOptions{})
	check(f.t, err)
	return pods.Items
}

// expectNothingWentWrong finds what retries would otherwise hide: a missing right, and a crash.
func (f *fixture) expectNothingWentWrong() {
	f.t.Helper()
	refused, err := f.cluster.Forbidden()
	check(f.t, err)
	for _, request := range refused {
		if lab.IsOperator(request.User) {
			f.t.Errorf("the operator was refused: %s", request)
		}
	}
	for _, pod := range f.pods(metav1.NamespaceAll) {
		for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			if container.RestartCount > 0 {
				f.t.Errorf("container %s of pod %s restarted %d times, last %v",
					container.Name, pod.Name, container.RestartCount, container.LastTerminationState.Terminated)
			}
		}
	}
}

// explainFailure prints what CI would otherwise take away with its machine.
func (f *fixture) explainFailure() {
	if !f.t.Failed() {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	for _, what := range []string{"pods", "argofleet", "applications", "events --field-selector=type=Warning"} {
		output, err := f.cluster.Kubectl(ctx, "", strings.Fields("get --all-namespaces "+what)...)
		if err != nil {
			output = err.Error()
		}
		f.t.Logf("%s:\n%s", what, output)
	}
	logs, _ := filepath.Glob(filepath.Join(f.dir, logsDir, "*", "*", "*.log"))
	for _, path := range logs {
		if log, err := os.ReadFile(path); err == nil && len(log) > 0 {
			lines := strings.Split(strings.TrimSpace(string(log)), "\n")
			f.t.Logf("end of %s:\n%s", path, strings.Join(lines[max(0, len(lines)-logTailLines):], "\n"))
		}
	}
}
