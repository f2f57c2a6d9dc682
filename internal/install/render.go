// Package install turns an instance's spec and upstream's objects into the
// objects to apply. It does no I/O, and equal inputs give equal results.
package install

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/manifest"
)

// Upstream's names for the objects of two components.
const (
	ServerName     = "argocd-server"
	ControllerName = "argocd-application-controller"
)

// Input is all that an instance's objects depend on.
type Input struct {
	Instance *v1alpha1.ArgoCDInstance
	// Home is the namespace that Argo CD runs in.
	Home string
	// Version is the exact version to run. Its patch may differ from the release's.
	Version     string
	Release     *Release
	Credentials Credentials
}

// Render returns the objects of an instance, CRDs aside. An error means that the spec is wrong.
func Render(input Input) ([]manifest.Object, error) {
	r := &rendering{Input: input, spec: &input.Instance.Spec}
	for _, step := range []func() error{
		r.copyUpstream,
		r.dropUnusedComponents,
		r.applyScope,
		r.writeSettings,
		r.writeCredentials,
		r.shapeWorkloads,
		r.exposeServer,
		r.stampPods,
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return r.objects, nil
}

// rendering is the objects so far. Each step edits them in place.
type rendering struct {
	Input
	spec    *v1alpha1.ArgoCDInstanceSpec
	objects []manifest.Object
}

func (r *rendering) copyUpstream() error {
	for _, object := range r.Release.Objects {
		object = manifest.Copy(object)
		if !manifest.ClusterScoped(manifest.KindOf(object)) {
			object.SetNamespace(r.Home)
		}
		r.objects = append(r.objects, object)
	}
	return nil
}

func (r *rendering) add(objects ...manifest.Object) {
	r.objects = append(r.objects, objects...)
}

func (r *rendering) drop(unwanted func(manifest.Object) bool) {
	r.objects = slices.DeleteFunc(r.objects, unwanted)
}

// meta names a new object in the home, labelled as part of Argo CD.
func (r *rendering) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: r.Home, Name: name, Labels: map[string]string{"app.kubernetes.io/part-of": "argocd"}}
}

// find returns the object of type T with this name, or nil.
func find[T manifest.Object](objects []manifest.Object, name string) (found T) {
	for _, object := range objects {
		if typed, ok := object.(T); ok && object.GetName() == name {
			return typed
		}
	}
	return found
}

// mergeData lays keys over one of the ConfigMaps that every release has.
func (r *rendering) mergeData(name string, layers ...map[string]string) *corev1.ConfigMap {
	configMap := find[*corev1.ConfigMap](r.objects, name)
	configMap.Data = manifest.Merge(configMap.Data, manifest.Merge(layers...))
	return configMap
}
