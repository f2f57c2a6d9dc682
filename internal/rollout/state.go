// Package rollout decides what a WorkloadApp needs next. State goes in and
// actions come out: it does no I/O and reads no clock.
//
// The candidate is the current spec with the revisions pinned for it. A slot is one
// app on one site, which is a selected cluster. A slot takes the candidate once its
// gates are open, and until then is kept at the version that the Ledger records for it.
package rollout

import (
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/diagnose"
)

// State is all that a plan is made from. Planning changes none of it.
type State struct {
	Workload *v1alpha1.WorkloadApp
	// Applications are the ones labelled as the workload's.
	Applications []argocd.Application
	Ledger       Ledger
	// Specs holds the apps of the Ledger's versions, by SpecDigest.
	Specs map[string][]v1alpha1.App

	// Home is the namespace that Argo CD runs in.
	Home string
	// Clusters are the ones that the workload may select from.
	Clusters []Cluster
	// Find returns any Application in the home, or nil.
	Find func(name string) *argocd.Application
	// Peers are the WorkloadApps that it depends on or that depend on it, directly or not.
	Peers map[types.NamespacedName]Peer
	// ProjectGone is true when spec.project names one that does not exist.
	ProjectGone bool
	// Causes holds what is known of each Suspect, by its Key. A nil one means that nothing was found.
	Causes map[string]*diagnose.Cause
	Now    time.Time
}

// Peer is another WorkloadApp of the same instance.
type Peer struct {
	Workload     *v1alpha1.WorkloadApp
	Applications []argocd.Application
	Ledger       Ledger
}

// Plan is the next actions, and a report on the state before them.
type Plan struct {
	// Ledger is nil unless it has changed. It is stored before anything else is done.
	Ledger *Ledger
	// Project is applied next: Argo CD refuses an Application without it.
	Project *argocd.Project
	// DropProject is true once the workload's own project is neither wanted nor used.
	DropProject bool

	Create  []*argocd.Application
	Update  []Update
	Refresh []*argocd.Application
	// Terminate has its running sync ended.
	Terminate []*argocd.Application
	Retry     []Retry
	// Orphan is deleted, leaving its workloads running.
	Orphan []*argocd.Application
	// Delete is deleted together with its workloads.
	Delete []Deletion
	// Abandoned describes the Applications in Orphan whose workloads should have been deleted.
	Abandoned []string
	// Suspects are worth looking at on their clusters.
	Suspects []Suspect
	// RecheckAfter, when set, is when to plan again even if nothing changes.
	RecheckAfter time.Duration

	Summary        v1alpha1.WorkloadSummary
	Stages         []v1alpha1.StageStatus
	PendingRemoval *v1alpha1.PendingRemoval
	// Blocked is everything that is not ready, causes before their effects.
	Blocked []v1alpha1.Blocked
}

// Update changes an Application.
type Update struct {
	Live *argocd.Application
	// Spec, when set, replaces the whole spec.
	Spec *argocd.ApplicationSpec
	// Labels and Annotations are those to set. An empty value removes an annotation.
	Labels, Annotations map[string]string
	// StopAutoSync removes syncPolicy.automated, and nothing else.
	StopAutoSync bool
	// DropCascade removes Argo CD's cascade finalizer.
	DropCascade bool
	// Exact means that it is right only while the Application is still as in Live.
	Exact bool
}

// Retry starts a sync.
type Retry struct {
	Live      *argocd.Application
	Operation *argocd.Operation
}

// Deletion is an Application to delete with its workloads.
type Deletion struct {
	Live *argocd.Application
	// Children are Applications that it made, and that would otherwise leave their own workloads behind.
	Children []*argocd.Application
}

// Suspect is an Application that does not become healthy.
type Suspect struct {
	// Key changes with each new attempt, so that an old finding is not shown for it.
	Key         string
	Application string
	Cluster     *Cluster
}

func (s *State) find(name string) *argocd.Application {
	if s.Find == nil {
		return nil
	}
	return s.Find(name)
}
