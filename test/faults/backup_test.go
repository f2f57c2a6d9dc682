package faults

import (
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/internal/manifest"
	"github.com/argofleet/argofleet/internal/names"
	"github.com/argofleet/argofleet/test/rig"
)

// restoreBackup loses all of Argo CD's namespace, and brings it back shuffled, with new UIDs and no status.
// What the operator made returns while it is stopped, and its own resources one by one while it runs.
func (l *life) restoreBackup() {
	rig.Must(l, l.Operator.Stop())
	rig.Must(l, l.argoCD.Stop())
	var made, resources []unstructured.Unstructured
	for _, kind := range slices.DeleteFunc(homeKinds(), manifest.ClusterScoped) {
		made = append(made, slices.DeleteFunc(l.home.List(kind, nil), func(object unstructured.Unstructured) bool { return !ours(&object) })...)
	}
	for _, kind := range ourKinds {
		resources = append(resources, l.home.List(kind, nil)...)
	}
	for _, object := range slices.Concat(made, resources) {
		l.home.Patch(object.GroupVersionKind(), object.GetName(), "metadata: {finalizers: null}")
		rig.Must(l, l.Management.Client.Delete(l.Context(), &object, client.PropagationPolicy(metav1.DeletePropagationBackground)))
	}
	l.recreate(made, func() {})
	before, written := l.fingerprint(), len(l.Management.Writes(l, homeName))
	onTarget := len(l.Target.Writes(l, ""))
	rig.Must(l, l.Operator.Start(l.Context()))
	l.recreate(resources, l.home.AwaitPause)
	l.startArgoCD()
	l.awaitInstance()
	l.awaitClusters()
	l.awaitWorkload()

	rig.Equal(l, "the pod templates and credentials", l.fingerprint(), before)
	for _, write := range slices.Concat(l.Management.Writes(l, homeName)[written:], l.Target.Writes(l, "")[onTarget:]) {
		// Each ledger replaces the one before.
		if write.Verb == "delete" && write.Resource != "controllerrevisions" {
			l.Errorf("after a restore: %v", write)
		}
	}
}

func (l *life) recreate(objects []unstructured.Unstructured, between func()) {
	for _, i := range random().Perm(len(objects)) {
		object := &objects[i]
		for _, path := range [][]string{
			{"status"}, {"spec", "clusterIP"}, {"spec", "clusterIPs"},
			{"metadata", "uid"}, {"metadata", "resourceVersion"}, {"metadata", "managedFields"}, {"metadata", "generation"},
		} {
			unstructured.RemoveNestedField(object.Object, path...)
		}
		rig.Must(l, l.Management.Client.Create(l.Context(), object, client.FieldOwner("backup")))
		between()
	}
}

// fingerprint changes if a pod would restart, or a credential is made again.
func (l *life) fingerprint() string {
	templates := map[string]string{}
	for _, workload := range slices.Concat(l.home.List(manifest.Deployment, nil), l.home.List(manifest.StatefulSet, nil)) {
		templates[workload.GetName()] = l.home.Field(workload.GroupVersionKind(), workload.GetName(), "spec", "template")
	}
	l.noteCredentials()
	return names.Hash(fmt.Sprint(templates, slices.Sorted(maps.Keys(l.credentials))))
}
