package faults

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/test/rig"
)

// replacing follows the Undo, so the new prod must get what the fleet went back to, and not what the branch holds.
func (f *fleet) replacing() []step {
	prod := map[string]string{v1alpha1.LabelCluster: "prod"}
	return []step{
		{"name another cluster", func() { f.connectTo("prod", f.Management, f.second.Server) }, func() {
			f.home.AwaitNotReady(rig.ClusterKind, "prod", v1alpha1.ReasonReplacementPending)
			f.awaitAccounts(prod, 1, 0)
		}},
		{"replace", func() { f.consent(rig.ClusterKind, "prod") }, func() {
			f.home.AwaitReady(rig.ClusterKind, "prod")
			f.awaitAccounts(prod, 0, 1)
			f.awaitFormerForgotten("prod")
			f.replacement.Await(f, "the new prod", "2")
			f.awaitState("1 2 3 2", "1 2 3 2", "1 Complete, 2 Complete Approve, 3 Undone Retry Promote Undo, 4 Complete")
			f.awaitSettled()
			f.checkKept("prod")
		}},
		{"prune records", func() { f.home.Patch(rig.WorkloadKind, "platform", "spec: {rollout: {historyLimit: 0}}") }, func() {
			f.awaitState("1 2 3 2", "1 2 3 2", "2 Complete Approve, 3 Undone Retry Promote Undo, 4 Complete")
			f.awaitSettled()
		}},
	}
}

func (l *life) annotate(kind schema.GroupVersionKind, name, key, value string) {
	l.home.Patch(kind, name, fmt.Sprintf("metadata: {annotations: {%s: %q}}", key, value))
}

// consent names the second cluster.
func (l *life) consent(kind schema.GroupVersionKind, name string) {
	l.annotate(kind, name, v1alpha1.AnnotationReplace, string(rig.Find[corev1.Namespace](l.Management.In(l, ""), "kube-system").UID))
}

func (l *life) awaitAccounts(labels map[string]string, onFirst, onSecond int) {
	count := func(on *rig.Cluster) int { return len(on.In(l, "kube-system").List(manifest.ServiceAccount, labels)) }
	rig.Becomes(l, "the number of accounts on each cluster", [2]int{onFirst, onSecond}, func() [2]int { return [2]int{count(l.Target), count(l.Management)} })
}

func (l *life) awaitFormerForgotten(secret string) {
	rig.Becomes(l, "the replaced cluster's token being kept", false, func() bool { return l.home.Secret(secret, "replaced") != "" })
}
