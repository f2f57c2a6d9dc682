// Package install turns an instance's spec and upstream's objects into the objects to apply. Render lists the steps,
// in their order; the golden files in testdata show what they change. Equal inputs give equal results.
// It may import api, kube's pure packages and argocd, and does no I/O.
package install

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/kube/manifest"
)

// Upstream's names for the objects of some components.
const (
	ServerName     = "argocd-server"
	ControllerName = "argocd-application-controller"
	RedisHAName    = "argocd-redis-ha-server"
)

// Input is all that an instance's objects depend on.
type Input struct {
	Instance *v1alpha1.ArgoCDInstance
	// Home is the namespace that Argo CD runs in.
	Home string
	// HomeID is set for a remote home.
	HomeID string
	// OpenShift is true of a home whose namespace has been given a range of IDs by OpenShift.
	OpenShift bool
	// Version is the exact version to run. Its patch may differ from the release's.
	Version     string
	Release     *Release
	Credentials Credentials
	Existing    Existing
	// RelatedImages replace upstream's, by ImageVariable.
	RelatedImages map[string]string
}

// Existing is what Argo CD and its users have written into objects that they share with the operator.
type Existing struct {
	// Settings is argocd-cm, and KnownHosts argocd-ssh-known-hosts-cm. Each is blank until it exists.
	Settings, KnownHosts corev1.ConfigMap
	// RBAC is argocd-rbac-cm, to which others may have added policies.
	RBAC corev1.ConfigMap
	// Params is argocd-cmd-params-cm. It is read only where SharesParams.
	Params corev1.ConfigMap
	// Adoption is set for an Argo CD that something else installed.
	Adoption *Adoption
	// InClusterName is what a ManagedCluster calls Argo CD's own cluster in the Secret that the two share.
	InClusterName string
	// Projects holds those of the spec's projects that have roles.
	Projects map[string]ExistingProject
	// Route is read only where KeepsRoute.
	Route Route
}

// Rendered is an instance's objects, CRDs aside.
type Rendered struct {
	// Objects go into the home.
	Objects []manifest.Object
	// Outputs are Secrets for the resource's author, not for Argo CD.
	Outputs []manifest.Object
	// Kept names the objects to leave as they are, because their Secrets cannot be read now.
	Kept []manifest.Object
	// Dropped are upstream's objects of the components that do not run.
	Dropped []manifest.Object
	// Patched are the objects that patches changed or deleted, as they were before.
	Patched []manifest.Object
	// NoEffect names the parts of the spec that do nothing.
	NoEffect []string
}

// Render returns the objects of an instance. An error means that the spec is wrong.
func Render(input Input) (*Rendered, error) {
	r := &rendering{Input: input, spec: &input.Instance.Spec}
	for _, step := range []func() error{
		// Upstream's objects, shaped by the spec's fields.
		always(r.copyUpstream),
		r.unlessChart(r.dropUnusedComponents),
		r.applyScope,
		r.writeSettings,
		r.writeParams,
		r.writeRBAC,
		r.writeKnownHosts,
		r.writeTLSCerts,
		always(r.shapeWorkloads),
		r.unlessChart(r.shapeComponents),
		r.unlessChart(r.exposeServer),
		r.addRoute,

		// No patch sees a credential, so no patch's error can quote one.
		r.applyPatches,
		// A patch may make the same changes itself, and would fail if a field were gone.
		always(r.suitOpenShift),

		// What no patch may undo or see.
		always(r.writeRecords),
		always(r.writeOperatorAccount),
		always(r.markTrustedRoles),
		always(r.renameClusterRoles),
		r.unlessChart(r.countReplicas),
		always(r.spellOutStrategies),
		r.writeCredentials,
		r.writeRepositories,
		r.writeProjects,
		always(r.stampPods),

		// Checks of the final objects.
		always(r.findIdlePolicy),
		always(r.findUnreadParams),
		r.checkShards,
		r.checkOutputs,
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return &r.Rendered, nil
}

// always makes a step of an edit that cannot fail.
func always(edit func()) func() error {
	return func() error {
		edit()
		return nil
	}
}

// unlessChart is always, for an edit whose job a chart's values do.
func (r *rendering) unlessChart(edit func()) func() error {
	if r.Release.FromChart {
		edit = func() {}
	}
	return always(edit)
}

// rendering is the objects so far. Each step edits them in place.
type rendering struct {
	Input
	Rendered
	spec *v1alpha1.ArgoCDInstanceSpec
	// adoption is the record to store, if there is one.
	adoption *Adoption
}

// copyUpstream puts the release's objects in the home. They are copies, since all instances share a release.
func (r *rendering) copyUpstream() {
	for _, object := range r.Release.Objects {
		object = manifest.Copy(object)
		// One that a chart puts elsewhere stays there, to be refused by name.
		if manifest.ClusterScoped(manifest.KindOf(object)) {
			object.SetNamespace("")
		} else if object.GetNamespace() == "" || !r.Release.FromChart {
			object.SetNamespace(r.Home)
		}
		r.add(object)
	}
}

func (r *rendering) add(objects ...manifest.Object) {
	r.Objects = append(r.Objects, objects...)
}

func (r *rendering) drop(unwanted func(manifest.Object) bool) {
	r.Objects = slices.DeleteFunc(r.Objects, unwanted)
}

// noEffect notes a part of the spec that is applied, and does nothing.
func (r *rendering) noEffect(format string, args ...any) {
	r.NoEffect = append(r.NoEffect, fmt.Sprintf(format, args...))
}

// meta names a new object in the home, labelled as part of Argo CD.
func (r *rendering) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: r.Home, Name: name, Labels: PartOfArgoCD()}
}

// PartOfArgoCD returns the label that every installer gives Argo CD's objects.
// Argo CD reads no ConfigMap that lacks it.
func PartOfArgoCD() map[string]string {
	return map[string]string{"app.kubernetes.io/part-of": "argocd"}
}

// Find returns the object of type T with this name, or nil.
func Find[T manifest.Object](objects []manifest.Object, name string) (found T) {
	for _, object := range objects {
		if typed, ok := object.(T); ok && object.GetName() == name {
			return typed
		}
	}
	return found
}

// mergeData lays keys over one of the ConfigMaps that every release has.
func (r *rendering) mergeData(name string, layers ...map[string]string) *corev1.ConfigMap {
	configMap := Find[*corev1.ConfigMap](r.Objects, name)
	configMap.Data = manifest.Merge(configMap.Data, manifest.Merge(layers...))
	return configMap
}

// off is true of a switch that is set, and set to false.
func off(enabled *bool) bool {
	return enabled != nil && !*enabled
}
