package instance

import (
	"context"
	"errors"
	"fmt"

	"github.com/argoproj/argo-cd/v2/common"
	"golang.org/x/mod/semver"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/apply"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/discovery"
	"github.com/argofleet/argofleet/internal/install"
	"github.com/argofleet/argofleet/internal/release"
	"github.com/argofleet/argofleet/internal/status"
)

// installation is what an instance should consist of, and what that was worked out from.
type installation struct {
	install.Input
	*install.Rendered
	choice          release.Choice
	adminSecretName string
}

// plan makes every refusal that it can without writing, so that a bad spec leaves what runs as it is.
func (p *pass) plan(ctx context.Context) (*installation, error) {
	wanted := &installation{Input: install.Input{Instance: p.instance, Home: p.home.Namespace, HomeID: p.home.ID(), RelatedImages: p.RelatedImages}}
	if err := p.checkTrust(ctx); err != nil {
		return nil, err
	}
	if err := p.claimHome(ctx); err != nil {
		return nil, err
	}
	for _, step := range []func(context.Context, *installation) error{
		p.checkDiscovery, p.chooseVersion, p.readExisting, p.readAdoption, p.readAdoptedParams, p.refuseDowngrade, p.loadRelease,
		p.readCredentials, p.readRepositories, p.logInToRegistries, p.render, p.findRivalRepositories,
	} {
		if err := step(ctx, wanted); err != nil {
			return nil, err
		}
	}
	return wanted, nil
}

// checkDiscovery speaks for the discovery controller, which has no status of its own.
func (p *pass) checkDiscovery(context.Context, *installation) error {
	if _, err := discovery.Rules(p.instance); err != nil {
		return status.Stalled(v1alpha1.ReasonInvalidSpec, "%v", err)
	}
	return nil
}

func (p *pass) chooseVersion(ctx context.Context, wanted *installation) (err error) {
	if p.instance.Spec.Chart != nil {
		return p.loadChart(ctx, wanted)
	}
	if wanted.choice, err = p.Releases.Choose(p.instance.Spec.Version); err != nil {
		return status.Stalled(v1alpha1.ReasonUnknownVersion, "%v", err)
	}
	wanted.Version = wanted.choice.Version
	if wanted.choice.Download {
		if refusal := p.Trust.CheckDownload(p.instance.Namespace, wanted.Version); refusal != nil {
			return notPermitted(fmt.Errorf("%w. Otherwise, %s", refusal, p.Releases.Describe()))
		}
	}
	return nil
}

// readExisting reads live, and what is worked out from it is written only if it has not changed since.
func (p *pass) readExisting(ctx context.Context, wanted *installation) error {
	existing := &wanted.Existing
	err := errors.Join(
		p.readIfPresent(ctx, common.ArgoCDConfigMapName, &existing.Settings),
		p.readIfPresent(ctx, common.ArgoCDKnownHostsConfigMapName, &existing.KnownHosts),
	)
	existing.Projects = map[string]install.ExistingProject{}
	for _, project := range p.instance.Spec.Projects {
		if err == nil && install.HasRoles(project) {
			live := &unstructured.Unstructured{}
			live.SetGroupVersionKind(argocd.ProjectKind)
			err = p.readIfPresent(ctx, project.Name, live)
			existing.Projects[project.Name] = install.ReadProject(live)
		}
	}
	return err
}

// readIfPresent leaves the object blank if the home has none of that name.
func (p *pass) readIfPresent(ctx context.Context, name string, object client.Object) error {
	if err := p.home.Live.Get(ctx, types.NamespacedName{Namespace: p.home.Namespace, Name: name}, object); err != nil && !apply.Absent(err) {
		return fmt.Errorf("reading %s: %w", name, err)
	}
	return nil
}

// refuseDowngrade goes by a record in the home, which a restore brings back and status does not.
func (p *pass) refuseDowngrade(_ context.Context, wanted *installation) error {
	installed := wanted.Existing.Settings.Annotations[v1alpha1.AnnotationArgoCDVersion]
	if !isDowngrade(installed, wanted.Version) {
		return nil
	}
	return status.Stalled(v1alpha1.ReasonDowngradeRefused,
		"%s is installed, and Argo CD does not support going back to %s; set version to %s or later, or to go back anyway remove annotation %s from ConfigMap %s",
		installed, semver.MajorMinor(wanted.Version), semver.MajorMinor(installed), v1alpha1.AnnotationArgoCDVersion, common.ArgoCDConfigMapName)
}

func isDowngrade(from, to string) bool {
	return semver.Compare(semver.MajorMinor(to), semver.MajorMinor(from)) < 0
}

func (p *pass) loadRelease(ctx context.Context, wanted *installation) (err error) {
	if wanted.Release != nil {
		return nil
	}
	wanted.Release, err = p.Releases.Get(ctx, wanted.choice, p.instance.Spec.HA.Enabled)
	if err != nil && wanted.choice.Download {
		return status.Failed(v1alpha1.ReasonDownloadFailed, "%v; check the version, and the operator's --manifests-url", err)
	}
	return err
}

func (p *pass) render(_ context.Context, wanted *installation) (err error) {
	if wanted.Rendered, err = install.Render(wanted.Input); err != nil {
		return status.Stalled(v1alpha1.ReasonInvalidSpec, "%v", err)
	}
	return p.checkRendered(wanted.Rendered)
}
