package instance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v2/common"
	"golang.org/x/mod/semver"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/apply"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/connection"
	"github.com/argofleet/argofleet/internal/install"
	"github.com/argofleet/argofleet/internal/manifest"
	"github.com/argofleet/argofleet/internal/names"
	"github.com/argofleet/argofleet/internal/status"
)

// takes says which existing objects the instance may take over. Argo CD makes the default project for anyone to narrow.
func (p *pass) takes(object manifest.Object) bool {
	return p.instance.Spec.Adopt || (manifest.KindOf(object) == argocd.ProjectKind && object.GetName() == install.DefaultProject)
}

// readAdoption reads the record of an earlier adoption, or begins one.
func (p *pass) readAdoption(ctx context.Context, wanted *installation) (err error) {
	existing := &wanted.Existing
	if existing.Settings.Name == "" || p.applier.Wrote(&existing.Settings) || !p.instance.Spec.Adopt {
		secret := manifest.Stub(manifest.Secret, "", "")
		if err := p.readIfPresent(ctx, common.ArgoCDSecretName, secret); err != nil {
			return err
		}
		if existing.Adoption, err = install.ReadAdoption(&existing.Settings, secret); err != nil {
			return status.Stalled(v1alpha1.ReasonAdoptionRefused, "%v", err)
		}
		return p.refuseHalfNarrowing(ctx, existing)
	}
	found, err := p.findArgoCD(ctx, wanted)
	if err != nil {
		return err
	}
	if isDowngrade(found.Version, wanted.Version) {
		return status.Stalled(v1alpha1.ReasonDowngradeRefused,
			"the Argo CD here is %s; to adopt it, set version to %s or later", found.Version, semver.MajorMinor(found.Version))
	}
	if existing.Adoption, err = install.Adopt(&p.instance.Spec, found); err != nil {
		return status.Stalled(v1alpha1.ReasonAdoptionRefused, "the Argo CD here cannot be adopted: %v", err)
	}
	return nil
}

// refuseHalfNarrowing keeps an adopted Argo CD from being called confined while the bindings that
// it came with still give it the whole cluster. Those are not the operator's to delete.
func (p *pass) refuseHalfNarrowing(ctx context.Context, existing *install.Existing) error {
	wasClusterWide := existing.Settings.Annotations[v1alpha1.AnnotationScope] == string(v1alpha1.ScopeCluster)
	if existing.Adoption == nil || !wasClusterWide || p.instance.Spec.Scope == v1alpha1.ScopeCluster {
		return nil
	}
	var bindings rbacv1.ClusterRoleBindingList
	if err := p.home.Live.List(ctx, &bindings); err != nil {
		return fmt.Errorf("listing ClusterRoleBindings: %w", err)
	}
	var left []string
	for _, binding := range bindings.Items {
		if !p.applier.Owns(&binding) && slices.ContainsFunc(binding.Subjects, p.isArgoCD) {
			left = append(left, binding.Name)
		}
	}
	if len(left) == 0 {
		return nil
	}
	// Not Stalled: other people's bindings are not watched, so only a retry sees them go.
	return status.Failed(v1alpha1.ReasonAdoptionRefused,
		"this Argo CD was adopted, and ClusterRoleBindings that the operator did not make still give it rights in the whole cluster; delete %s, or set scope: Cluster",
		names.List(left, 10))
}

func (p *pass) isArgoCD(subject rbacv1.Subject) bool {
	return subject.Kind == rbacv1.ServiceAccountKind && subject.Namespace == p.home.Namespace && strings.HasPrefix(subject.Name, "argocd-")
}

func (p *pass) findArgoCD(ctx context.Context, wanted *installation) (install.Found, error) {
	serverName, controllerName := install.ServerName, install.ControllerName
	if chart := wanted.Release; chart != nil {
		serverName, controllerName = install.ServerOf(chart.Objects).GetName(), install.ControllerOf(chart.Objects).GetName()
	}
	var (
		server            appsv1.Deployment
		controller, redis appsv1.StatefulSet
		bindings          rbacv1.ClusterRoleBindingList
		clusters          corev1.SecretList
	)
	err := errors.Join(
		p.readIfPresent(ctx, serverName, &server),
		p.readIfPresent(ctx, controllerName, &controller),
		p.readIfPresent(ctx, install.RedisHAName, &redis),
		p.home.Live.List(ctx, &bindings),
		p.home.Live.List(ctx, &clusters, client.InNamespace(p.home.Namespace), client.MatchingLabels(argocd.ClusterSecretLabels())),
	)
	if err != nil {
		return install.Found{}, fmt.Errorf("looking at the Argo CD to adopt: %w", err)
	}
	found := install.Found{
		Settings: wanted.Existing.Settings.Data, Version: runningVersion(&server.Spec.Template.Spec, &controller.Spec.Template.Spec), HA: redis.Name != "",
		ClusterWide:     slices.ContainsFunc(bindings.Items, p.bindsController),
		InClusterSecret: slices.ContainsFunc(clusters.Items, declaresInCluster),
	}
	if controller.Spec.Replicas != nil {
		found.Shards = *controller.Spec.Replicas
	}
	if controller.Name == "" {
		found.Strangers, err = p.listControllers(ctx, controllerName)
	}
	return found, err
}

// listControllers goes by the label that every installer gives them.
func (p *pass) listControllers(ctx context.Context, except string) (found []string, err error) {
	for _, kind := range []schema.GroupVersionKind{manifest.StatefulSet, manifest.Deployment} {
		list := manifest.StubList(kind)
		if err := p.home.Live.List(ctx, list, client.InNamespace(p.home.Namespace), client.MatchingLabels{"app.kubernetes.io/part-of": "argocd"}); err != nil {
			return nil, fmt.Errorf("looking at the Argo CD to adopt: %w", err)
		}
		for _, workload := range list.Items {
			if strings.Contains(workload.Name, "application-controller") && workload.Name != except {
				found = append(found, kind.Kind+" "+workload.Name)
			}
		}
	}
	return found, nil
}

// readAdoptedParams finds what the spec may not repeat, such as a server.insecure that an Ingress has to know of.
func (p *pass) readAdoptedParams(ctx context.Context, wanted *installation) error {
	if wanted.Existing.Adoption == nil {
		return nil
	}
	return p.readIfPresent(ctx, common.ArgoCDCmdParamsConfigMapName, &wanted.Existing.Params)
}

func runningVersion(pods ...*corev1.PodSpec) string {
	for _, pod := range pods {
		for _, container := range pod.Containers {
			program, tag := install.SplitImage(container.Image)
			if (program == "argocd" || container.Name == install.ServerName) && semver.IsValid(tag) {
				return tag
			}
		}
	}
	return ""
}

func (p *pass) bindsController(binding rbacv1.ClusterRoleBinding) bool {
	return slices.Contains(binding.Subjects, rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Namespace: p.home.Namespace, Name: install.ControllerName})
}

func declaresInCluster(secret corev1.Secret) bool {
	_, ours := manifest.InstanceOwner.Of(&secret)
	return !ours && connection.SameServer(string(secret.Data["server"]), argocd.InClusterServer)
}

// removeAdoptedLeftovers removes the components that the spec does without. They have no owner label to be pruned by.
func (p *pass) removeAdoptedLeftovers(ctx context.Context, wanted *installation) error {
	if wanted.Existing.Adoption == nil || !p.first {
		return nil
	}
	return apply.Each(wanted.Dropped, func(object manifest.Object) error {
		live := manifest.Stub(manifest.KindOf(object), "", "")
		if err := p.readIfPresent(ctx, object.GetName(), live); err != nil || live.UID == "" || p.applier.Owns(live) {
			return err
		}
		live.SetGroupVersionKind(manifest.KindOf(object))
		if err := p.home.Live.Delete(ctx, live, client.Preconditions{UID: &live.UID}); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("deleting %s: %w", manifest.Describe(object), err)
		}
		p.journal.Changed("deleted", manifest.Describe(object))
		return nil
	})
}
