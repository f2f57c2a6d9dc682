// Package argocd knows Argo CD's formats: Applications and their verdict, projects and their sync windows,
// RBAC policies, account tokens, and the Secrets that declare clusters and repositories.
// It may import api, kube's pure packages and cluster/connection, and does no I/O.
//
// Argo CD's own types cannot be imported without taking its version of all of Kubernetes, so
// the types here hold just the fields that the operator writes or judges by.
package argocd

import (
	"encoding/json"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/argofleet/argofleet/api/v1alpha1"
)

// Argo CD's API group, and the kinds in it that the operator writes.
var (
	GroupVersion    = schema.GroupVersion{Group: "argoproj.io", Version: "v1alpha1"}
	ApplicationKind = GroupVersion.WithKind("Application")
	ProjectKind     = GroupVersion.WithKind("AppProject")
)

// AnnotationRefresh asks Argo CD to compare an Application again. Argo CD removes it when done.
const AnnotationRefresh = "argocd.argoproj.io/refresh"

// The values of AnnotationRefresh. A hard one also passes over the errors that the repo-server remembers.
const (
	RefreshNormal = "normal"
	RefreshHard   = "hard"
)

// AnnotationTracking names the Application that deployed an object, before its first colon.
const AnnotationTracking = "argocd.argoproj.io/tracking-id"

// AddToScheme registers the Application type.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &Application{}, &ApplicationList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}

// Application is part of an Argo CD Application. Never send it in an Update:
// that would erase the fields that it lacks.
//
// +kubebuilder:object:root=true
type Application struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              ApplicationSpec   `json:"spec"`
	Operation         *Operation        `json:"operation,omitempty"`
	Status            ApplicationStatus `json:"status,omitzero"`

	// StoredSpec is the spec as it was read, with the fields that Spec lacks. Only one that no WorkloadApp owns has it.
	StoredSpec string `json:"-"`
	// Stamp is set by the operator's cache, on a WorkloadApp's Applications. Clear it in a copy that is then changed.
	Stamp Stamp `json:"-"`
}

// UnmarshalJSON leaves blank a field that Argo CD's schema allows in more forms than this
// type does. An error would fail the list of all Applications; a blank is restored as an edit.
func (a *Application) UnmarshalJSON(text []byte) error {
	type plain Application
	err := json.Unmarshal(text, (*plain)(a))
	if _, otherForm := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !otherForm {
		return err
	}
	a.Spec.Source = WithoutFalse(a.Spec.Source)
	for i, source := range a.Spec.Sources {
		a.Spec.Sources[i] = WithoutFalse(source)
	}
	a.StoredSpec, a.Stamp = "", Stamp{}
	if a.Labels[v1alpha1.LabelWorkload] != "" && a.Labels[v1alpha1.LabelWorkloadNamespace] != "" {
		return nil
	}
	var stored struct {
		Spec json.RawMessage `json:"spec"`
	}
	err = json.Unmarshal(text, &stored)
	a.StoredSpec = string(stored.Spec)
	return err
}

// WholeSpec returns the spec as JSON.
// That of an Application which could be adopted is as it was read, with every field.
func (a *Application) WholeSpec() string {
	if a.StoredSpec != "" {
		return a.StoredSpec
	}
	return JSON(&a.Spec)
}

// Automated reports whether auto-sync is on.
func (a *Application) Automated() bool {
	return a.Spec.SyncPolicy != nil && a.Spec.SyncPolicy.Automated != nil
}

// AutoSyncs is Automated for an Application of someone else's, which may say enabled: false.
func (a *Application) AutoSyncs() bool {
	return a.Automated() && (a.Spec.SyncPolicy.Automated.Enabled == nil || *a.Spec.SyncPolicy.Automated.Enabled)
}

// GeneratedBy names the ApplicationSet that controls it, if one does.
func (a *Application) GeneratedBy() string {
	if owner := metav1.GetControllerOfNoCopy(a); owner != nil && owner.Kind == "ApplicationSet" {
		return owner.Name
	}
	return ""
}

// AimedAtHome reports whether it deploys to the cluster that Argo CD runs in.
func (a *Application) AimedAtHome() bool {
	return a.Spec.Destination.Server == InClusterServer || a.Spec.Destination.Name == InClusterName
}

// Refreshing reports whether a comparison has been asked for, and has not ended yet.
func (a *Application) Refreshing() bool {
	_, asked := a.Annotations[AnnotationRefresh]
	return asked
}

// ApplicationList is a list of Applications.
//
// +kubebuilder:object:root=true
type ApplicationList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`
	Items           []Application `json:"items"`
}

// ApplicationSpec is an Application's desired state.
//
// +kubebuilder:object:generate=true
type ApplicationSpec struct {
	Compared             `json:",inline"`
	Project              string      `json:"project"`
	SyncPolicy           *SyncPolicy `json:"syncPolicy,omitempty"`
	RevisionHistoryLimit int64       `json:"revisionHistoryLimit,omitempty"`
	// Info is people's notes. It is read only so that a new spec can carry it over.
	Info []Info `json:"info,omitempty"`

	// SourceHydrator would replace the source. It is read only so that adding one counts as an edit.
	SourceHydrator *runtime.RawExtension `json:"sourceHydrator,omitempty"`
}

// Compared is the part of a spec that Argo CD records with each comparison.
//
// +kubebuilder:object:generate=true
type Compared struct {
	Source            v1alpha1.Source              `json:"source,omitzero"`
	Sources           []v1alpha1.Source            `json:"sources,omitempty"`
	Destination       Destination                  `json:"destination"`
	IgnoreDifferences []v1alpha1.IgnoredDifference `json:"ignoreDifferences,omitempty"`
}

// AllSources returns the sources in effect: a list overrides the single one.
func (c *Compared) AllSources() []v1alpha1.Source {
	if len(c.Sources) > 0 {
		return c.Sources
	}
	return []v1alpha1.Source{c.Source}
}

// Destination is a cluster, by server or by name, and a namespace in it.
type Destination struct {
	Server    string `json:"server,omitempty"`
	Name      string `json:"name,omitempty"`
	Namespace string `json:"namespace,omitempty"`
}

// SyncPolicy says when and how Argo CD syncs.
//
// +kubebuilder:object:generate=true
type SyncPolicy struct {
	Automated   *Automated `json:"automated,omitempty"`
	SyncOptions []string   `json:"syncOptions,omitempty"`
	Retry       *Retry     `json:"retry,omitempty"`

	ManagedNamespaceMetadata *v1alpha1.NamespaceMetadata `json:"managedNamespaceMetadata,omitempty"`

	Untyped v1alpha1.Untyped `json:"-"`
}

// Automated turns auto-sync on.
//
// +kubebuilder:object:generate=true
type Automated struct {
	Prune      bool `json:"prune,omitempty"`
	SelfHeal   bool `json:"selfHeal,omitempty"`
	AllowEmpty bool `json:"allowEmpty,omitempty"`

	// Enabled is how Argo CD's UI turns auto-sync off from 3.1. It is never sent: older CRDs drop it.
	Enabled *bool `json:"enabled,omitempty"`

	Untyped v1alpha1.Untyped `json:"-"`
}

// Retry says how a failed sync is tried again.
type Retry struct {
	Limit   int64   `json:"limit,omitempty"`
	Backoff Backoff `json:"backoff,omitzero"`
	Refresh bool    `json:"refresh,omitempty"`

	Untyped v1alpha1.Untyped `json:"-"`
}

// Backoff spaces out retries.
type Backoff struct {
	Duration    string `json:"duration,omitempty"`
	Factor      int64  `json:"factor,omitempty"`
	MaxDuration string `json:"maxDuration,omitempty"`
}
