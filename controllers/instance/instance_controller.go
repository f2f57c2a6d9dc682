// Package instance reconciles ArgoCDInstances: it installs Argo CD, and keeps it as described.
package instance

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/apply"
	"github.com/argofleet/argofleet/internal/home"
	"github.com/argofleet/argofleet/internal/install"
	"github.com/argofleet/argofleet/internal/manifest"
	"github.com/argofleet/argofleet/internal/release"
	"github.com/argofleet/argofleet/internal/status"
	"github.com/argofleet/argofleet/internal/tenancy"
)

// +kubebuilder:rbac:groups=argofleet.io,resources=argocdinstances,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=argofleet.io,resources=argocdinstances/status,verbs=patch
// +kubebuilder:rbac:groups="",resources=serviceaccounts;configmaps;secrets;services,verbs=get;list;create;patch;delete
// +kubebuilder:rbac:groups=apps,resources=deployments;statefulsets,verbs=get;list;create;patch;delete
// +kubebuilder:rbac:groups=networking.k8s.io,resources=networkpolicies,verbs=get;list;create;patch;delete
// +kubebuilder:rbac:groups=rbac.authorization.k8s.io,resources=rolebindings;clusterrolebindings,verbs=get;list;create;patch;delete

// Argo CD's roles hold rights that the operator has no use for, so it has to escalate and bind.
// +kubebuilder:rbac:groups=rbac.authorization.k8s.io,resources=roles;clusterroles,verbs=get;list;create;patch;delete;escalate;bind

// Controller reconciles ArgoCDInstances.
type Controller struct {
	// Live is an uncached client of the operator's own cluster.
	Live     client.Client
	Homes    *home.Registry
	Releases *release.Library
	Trust    tenancy.Policy

	passwords passwordMemo
}

// pass is one reconciliation of one instance.
type pass struct {
	*Controller
	instance *v1alpha1.ArgoCDInstance
	home     *home.Home
	applier  *apply.Applier
	journal  *status.Journal
}

func (c *Controller) begin(instance *v1alpha1.ArgoCDInstance, journal *status.Journal) (*pass, error) {
	where := c.Homes.Get(manifest.Key(instance))
	if where == nil {
		return nil, status.Undecided("reading namespace %s", instance.Namespace)
	}
	applier := where.Applier(manifest.InstanceOwner, instance, journal)
	return &pass{Controller: c, instance: instance, home: where, applier: applier, journal: journal}, nil
}

// Sync installs Argo CD, and reports on its pods.
func (c *Controller) Sync(ctx context.Context, instance *v1alpha1.ArgoCDInstance, journal *status.Journal) *status.Outcome {
	p, err := c.begin(instance, journal)
	if err != nil {
		return status.Of(err)
	}
	installed, err := p.install(ctx)
	if err != nil {
		outcome := status.Of(err)
		if outcome.Kind != status.KindUndecided {
			status.Set(instance, v1alpha1.ConditionInstalled, false, outcome.Reason, outcome.Message)
		}
		return outcome
	}
	instance.Status.Version = installed.Version
	instance.Status.AdminSecretName = install.AdminSecretName(instance)
	status.Set(instance, v1alpha1.ConditionInstalled, true, v1alpha1.ReasonSucceeded, "Argo CD "+installed.Version+" is applied")
	return p.awaitPods(ctx, installed)
}

// Forget drops what is remembered of an instance's password.
func (c *Controller) Forget(key types.NamespacedName) {
	c.passwords.forget(key)
}

// installation is what an instance should consist of.
type installation struct {
	install.Input
	objects []manifest.Object
}

// install refuses all that it is going to before its first write, so that a bad spec leaves what runs as it is.
func (p *pass) install(ctx context.Context) (*installation, error) {
	if err := p.checkTrust(ctx); err != nil {
		return nil, err
	}
	if err := p.claimHome(ctx); err != nil {
		return nil, err
	}
	wanted, err := p.plan(ctx)
	if err != nil {
		return nil, err
	}
	if err := p.refuseForeign(ctx, wanted.objects); err != nil {
		return nil, err
	}
	if err := p.ensureCRDs(ctx, wanted.Release); err != nil {
		return nil, err
	}
	return wanted, p.applyAndPrune(ctx, wanted.objects)
}

// checkTrust also takes back what was granted before trust was withdrawn.
// While Argo CD keeps its cluster roles, so does anyone who can write to its namespace.
func (p *pass) checkTrust(ctx context.Context) error {
	refusal := p.Trust.CheckInstance(p.instance)
	if refusal == nil {
		return nil
	}
	if !p.Trust.Trusts(p.instance.Namespace) {
		if err := p.prune(ctx, p.home.Cache, clusterScopedKinds(), nil); err != nil {
			return err
		}
	}
	return status.Stalled(v1alpha1.ReasonNotPermitted, "%v", refusal)
}

func (p *pass) plan(ctx context.Context) (*installation, error) {
	choice, err := p.Releases.Choose(p.instance.Spec.Version)
	if err != nil {
		return nil, status.Stalled(v1alpha1.ReasonUnknownVersion, "%v", err)
	}
	wanted := &installation{Input: install.Input{Instance: p.instance, Home: p.home.Namespace, Version: choice.Version}}
	if wanted.Release, err = p.Releases.Get(choice); err != nil {
		return nil, err
	}
	if wanted.Credentials, err = p.readCredentials(ctx); err != nil {
		return nil, err
	}
	if wanted.objects, err = install.Render(wanted.Input); err != nil {
		return nil, status.Stalled(v1alpha1.ReasonInvalidSpec, "%v", err)
	}
	if err := p.Trust.CheckObjects(p.instance.Namespace, wanted.objects); err != nil {
		return nil, status.Stalled(v1alpha1.ReasonNotPermitted, "%v", err)
	}
	return wanted, nil
}

func (p *pass) refuseForeign(ctx context.Context, objects []manifest.Object) error {
	err := p.applier.Check(ctx, objects...)
	if foreign, ok := errors.AsType[*apply.ForeignError](err); ok {
		return status.Stalled(v1alpha1.ReasonConflict, "%v; remove it, or install into another namespace", foreign)
	}
	return err
}

// applyAndPrune starts no pod before its Secrets exist: Argo CD would generate its own.
func (p *pass) applyAndPrune(ctx context.Context, objects []manifest.Object) error {
	var configuration, workloads []manifest.Object
	for _, object := range objects {
		if install.IsWorkload(object) {
			workloads = append(workloads, object)
		} else {
			configuration = append(configuration, object)
		}
	}
	for _, step := range [][]manifest.Object{configuration, workloads} {
		if err := p.applier.Apply(ctx, step...); err != nil {
			return err
		}
	}
	return p.prune(ctx, p.home.Cache, home.Kinds(), objects)
}

func (p *pass) prune(ctx context.Context, from client.Reader, kinds []schema.GroupVersionKind, keep []manifest.Object) error {
	owned, err := p.applier.Owned(ctx, from, p.home.Namespace, kinds...)
	if err != nil {
		return err
	}
	return p.applier.Prune(ctx, owned, keep)
}

func clusterScopedKinds() []schema.GroupVersionKind {
	return slices.DeleteFunc(home.Kinds(), func(kind schema.GroupVersionKind) bool { return !manifest.ClusterScoped(kind) })
}
