package v1alpha1

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/types"
)

// Common returns the part of the status that all kinds share.
func (i *ArgoCDInstance) Common() *CommonStatus { return &i.Status.CommonStatus }

// Common returns the part of the status that all kinds share.
func (c *ManagedCluster) Common() *CommonStatus { return &c.Status.CommonStatus }

// Common returns the part of the status that all kinds share.
func (w *WorkloadApp) Common() *CommonStatus { return &w.Status.CommonStatus }

// Suspended reports spec.suspend.
func (i *ArgoCDInstance) Suspended() bool { return i.Spec.Suspend }

// Suspended reports spec.suspend.
func (c *ManagedCluster) Suspended() bool { return c.Spec.Suspend }

// Suspended reports spec.suspend.
func (w *WorkloadApp) Suspended() bool { return w.Spec.Suspend }

// Instance returns the namespace and name of the ArgoCDInstance that this resource refers to.
func (c *ManagedCluster) Instance() types.NamespacedName { return c.Spec.InstanceRef.from(c.Namespace) }

// Instance returns the namespace and name of the ArgoCDInstance that this resource refers to.
func (w *WorkloadApp) Instance() types.NamespacedName { return w.Spec.InstanceRef.from(w.Namespace) }

func (r InstanceReference) from(namespace string) types.NamespacedName {
	return types.NamespacedName{Namespace: cmp.Or(r.Namespace, namespace), Name: r.Name}
}

// Dependencies returns the namespace and name of each WorkloadApp in spec.dependsOn.
func (w *WorkloadApp) Dependencies() []types.NamespacedName {
	keys := make([]types.NamespacedName, len(w.Spec.DependsOn))
	for i, reference := range w.Spec.DependsOn {
		keys[i] = InstanceReference(reference).from(w.Namespace)
	}
	return keys
}

// HomeNamespace returns the namespace that this instance's Argo CD runs in.
func (i *ArgoCDInstance) HomeNamespace() string {
	if i.Spec.Home == nil {
		return i.Namespace
	}
	return cmp.Or(i.Spec.Home.Namespace, "argocd")
}

// PinsRevisions reports rollout.pinRevisions, which by default is true where something depends on it.
func (w *WorkloadApp) PinsRevisions() bool {
	if given := w.Spec.Rollout.PinRevisions; given != nil {
		return *given
	}
	return len(w.Spec.Rollout.Stages) > 0 || w.Spec.Rollout.OnFailure == FailureUndo
}

// StandingUndo returns the Undo among a rollout's decisions that no Retry has followed, or nil.
// Of the rollouts that one Undo withdraws, only one has it.
func StandingUndo(decisions []AcceptedDecision) *AcceptedDecision {
	if last := len(decisions) - 1; last >= 0 && decisions[last].Action == ActionUndo {
		return &decisions[last]
	}
	return nil
}

// AppsAndDefaults is for asking whether any app could have a setting. The defaults and each template count as one
// more app, which has only what reaches beyond its own workloads. Package render does the merging.
func (s *WorkloadAppSpec) AppsAndDefaults() []App {
	apps := slices.Clip(s.Apps)
	if s.Defaults != nil {
		apps = append(apps, s.Defaults.asApp())
	}
	for _, from := range s.AppsFrom {
		if from.Template != nil {
			app := from.Template.asApp()
			app.AppOfApps = from.Template.AppOfApps
			apps = append(apps, app)
		}
	}
	return apps
}

func (d *AppDefaults) asApp() App {
	return App{
		ApplicationName: d.ApplicationName, Project: d.Project, Annotations: d.Annotations, Overrides: d.Overrides,
	}
}
