package instance

import (
	"context"
	"fmt"

	"golang.org/x/mod/semver"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/apply"
	"github.com/argofleet/argofleet/internal/install"
	"github.com/argofleet/argofleet/internal/manifest"
	"github.com/argofleet/argofleet/internal/status"
)

// +kubebuilder:rbac:groups=apiextensions.k8s.io,resources=customresourcedefinitions,verbs=get;create
// +kubebuilder:rbac:groups=apiextensions.k8s.io,resources=customresourcedefinitions,verbs=update,resourceNames=applications.argoproj.io;applicationsets.argoproj.io;appprojects.argoproj.io

// ensureCRDs creates Argo CD's CRDs, or moves them forward. Every instance in a
// cluster shares them, so they have no owner, never go back, and are never deleted.
func (p *pass) ensureCRDs(ctx context.Context, release *install.Release) error {
	err := apply.Each(release.CRDs, func(crd install.CRD) error { return p.ensureCRD(ctx, crd, release.Version) })
	if err == nil && !p.home.Serving() {
		return status.Undecided("waiting for Argo CD's CRDs to be served")
	}
	return err
}

func (p *pass) ensureCRD(ctx context.Context, crd install.CRD, version string) error {
	live := manifest.Stub(manifest.CRD, "", crd.Name)
	if p.home.Cache.Get(ctx, manifest.Key(live), live) == nil && live.DeletionTimestamp == nil && !behind(live, version) {
		return nil
	}
	live = manifest.Stub(manifest.CRD, "", crd.Name)
	err := p.home.Live.Get(ctx, manifest.Key(live), live)
	switch {
	case client.IgnoreNotFound(err) != nil:
		return fmt.Errorf("reading CRD %s: %w", crd.Name, err)
	case live.DeletionTimestamp != nil:
		return status.Waiting(v1alpha1.ReasonProgressing, "CRD %s is being deleted; it is created again once it is gone", crd.Name)
	case err == nil && !behind(live, version):
		return nil
	}
	if err := p.writeCRD(ctx, crd, version, live); err != nil {
		return fmt.Errorf("writing CRD %s: %w", crd.Name, err)
	}
	return nil
}

// behind is false of a CRD without the operator's annotation, which is another installer's.
func behind(crd metav1.Object, version string) bool {
	installed := crd.GetAnnotations()[v1alpha1.AnnotationArgoCDVersion]
	return semver.IsValid(installed) && semver.Compare(installed, version) < 0
}

// writeCRD creates or updates, where an apply could not promise that a newer CRD is never overwritten.
func (p *pass) writeCRD(ctx context.Context, crd install.CRD, version string, live *metav1.PartialObjectMetadata) error {
	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal(crd.YAML, object); err != nil {
		return err
	}
	object.SetLabels(manifest.Merge(live.Labels, object.GetLabels()))
	object.SetAnnotations(manifest.Merge(live.Annotations, object.GetAnnotations(), map[string]string{v1alpha1.AnnotationArgoCDVersion: version}))
	object.SetFinalizers(live.Finalizers)
	object.SetResourceVersion(live.ResourceVersion)

	var err error
	verb, manager := "created", client.FieldOwner(manifest.InstanceOwner.FieldManager)
	if live.ResourceVersion == "" {
		err = p.home.Live.Create(ctx, object, manager)
	} else {
		verb, err = "updated", p.home.Live.Update(ctx, object, manager)
	}
	if err == nil {
		p.journal.Changed(verb, "CRD "+crd.Name)
	}
	return err
}
