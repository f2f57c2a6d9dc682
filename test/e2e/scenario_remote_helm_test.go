package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/hack/toolbox"
	"github.com/argofleet/argofleet/test/rig"
)

// remoteHelm taints the target's only node, so it needs clusters that no other test is using.
func remoteHelm(t *testing.T, own *rig.Rig) {
	e, home := newExample(t, "remote-helm", own.Management), own.Management.In(t, "provisioner").Create()
	e.standIn("https://stefanprodan.github.io/podinfo", "podinfo", "6.9.2",
		strings.Replace(rig.Deployment("podinfo"), "spec: {containers", "spec: {tolerations: {{ .Values.tolerations | default list | toJson }}, containers", 1))
	_, err := own.Target.Kubectl(t.Context(), "", "taint", "nodes", "--all", "sandbox.gke.io/runtime=gvisor:NoSchedule")
	rig.Must(t, err)
	home.Apply(rig.Connection("sandbox", own.Target.Provision(t, "sandbox").Kubeconfig))
	e.kubectl("argofleet.yaml", "apply")
	home.AwaitInstalled()
	startArgoCD(t, home)

	home.AwaitNotReady(rig.WorkloadKind, "podinfo", v1alpha1.ReasonUnschedulable)
	table, err := own.Management.Kubectl(t.Context(), "", "-n", "provisioner", "get", "wapp")
	if rig.Must(t, err); !strings.Contains(table, "1 node(s) had untolerated taint") {
		t.Errorf("kubectl shows:\n%s", table)
	}
	e.kubectl("tolerate-gvisor.yaml", "apply")
	home.AwaitReady(rig.WorkloadKind, "podinfo")

	home.AwaitReady(rig.ClusterKind, "sandbox")
	kubeconfig := filepath.Join(t.TempDir(), "sandbox.yaml")
	rig.Must(t, os.WriteFile(kubeconfig, []byte(home.Secret("sandbox-kubeconfig", "kubeconfig")), 0o600))
	programs, err := toolbox.Ensure(t.Context(), os.Stderr, "helm", "kubectl")
	rig.Must(t, err)
	for want, args := range map[string][]string{"podinfo": {"kubectl", "get", "deployments", "-n", "podinfo"}, "REVISION": {"helm", "list", "-A"}} {
		command := exec.CommandContext(t.Context(), programs[args[0]], append(args[1:], "--kubeconfig="+kubeconfig)...)
		command.Env = []string{"HOME=" + t.TempDir()}
		if output, err := command.CombinedOutput(); err != nil || !strings.Contains(string(output), want) {
			t.Errorf("%q gave %v: %s", args, err, output)
		}
	}
}
