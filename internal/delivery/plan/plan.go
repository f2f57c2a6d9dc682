// Package plan collects what one pass over a WorkloadApp will write to Argo CD, and what it will report.
// The other packages of delivery add to one Plan, and the controller carries it out.
//
// It may import api, argocd and kube/names.
package plan

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
)

// Plan is the next writes, and a report on the state before them.
type Plan struct {
	// Now is the time of the pass. Nothing in delivery reads a clock.
	Now time.Time
	// RecheckAfter, when set, is when to plan again even if nothing changes.
	RecheckAfter time.Duration

	// Project is applied first: Argo CD refuses an Application without it.
	Project *argocd.Project
	// DropProject is true once the workload's own project is neither wanted nor used.
	DropProject bool

	// Create and CreateResolvers are apart because only the first is for a cluster, which may be leaving.
	Create, CreateResolvers []*argocd.Application
	Update                  []Update
	// Refresh is compared again.
	Refresh []*argocd.Application
	// Terminate has its running sync ended.
	Terminate []*argocd.Application
	Sync      []Sync
	// Orphan is deleted, leaving its workloads running.
	Orphan []*argocd.Application
	// Delete is deleted together with its workloads.
	Delete []Deletion
	// Abandoned describes the Applications in Orphan whose workloads should have been deleted.
	Abandoned []string

	// Blocked is everything that is not ready, but of the healthy targets that wait for their
	// stage to begin a rollout only the first MaxReported. Warnings hold nothing up.
	Blocked, Warnings []v1alpha1.Blocked

	reminders int
}

// Update changes an Application.
type Update struct {
	// Live is the Application as the pass saw it.
	Live *argocd.Application
	// Spec, when set, replaces the whole spec.
	Spec *argocd.ApplicationSpec
	// Labels and Annotations are those to set. An empty value removes an annotation.
	Labels, Annotations map[string]string
	// Given changes those that come from the app.
	Given argocd.MetadataPatch
	// StopAutoSync removes syncPolicy.automated, and nothing else of the spec.
	StopAutoSync bool
	// DropCascade removes Argo CD's cascade finalizer.
	DropCascade bool
	// Exact means that it is right only while the Application is still as in Live.
	Exact bool
}

// Metadata returns all that it does to labels and annotations.
func (u *Update) Metadata() argocd.MetadataPatch { return u.Given.With(u.Labels, u.Annotations) }

// Sync starts a sync that Argo CD would not start by itself.
type Sync struct {
	Live      *argocd.Application
	Operation *argocd.Operation
}

// Deletion is an Application to delete with its workloads.
type Deletion struct {
	Live *argocd.Application
	// Children are Applications that it made, and that would otherwise leave their own workloads behind.
	Children []*argocd.Application
}

// RecheckAt asks for another pass at a time, unless that has come, or an earlier one has been asked for.
func (p *Plan) RecheckAt(at time.Time) {
	if wait := at.Sub(p.Now); wait > 0 && (p.RecheckAfter == 0 || wait < p.RecheckAfter) {
		p.RecheckAfter = wait
	}
}

// ReachedOrRecheck reports whether a deadline has come, and otherwise asks for another pass then.
// No watch tells of time passing, so whatever waits for a deadline has to do both.
func (p *Plan) ReachedOrRecheck(deadline time.Time) bool {
	p.RecheckAt(deadline)
	return !p.Now.Before(deadline)
}

// Change plans the part of an update that the Application does not have already, so that a settled fleet is silent.
func (p *Plan) Change(change Update) {
	live := change.Live
	maps.DeleteFunc(change.Labels, func(key, value string) bool { return live.Labels[key] == value })
	maps.DeleteFunc(change.Annotations, func(key, value string) bool { return live.Annotations[key] == value })
	// With this finalizer, as an adopted Application may have it, any deletion would take the workloads along.
	change.DropCascade = slices.ContainsFunc(live.Finalizers, argocd.IsCascade)
	relabels := len(change.Labels)+len(change.Annotations) > 0 || !change.Given.Empty()
	if change.Spec != nil || relabels || change.DropCascade {
		p.Update = append(p.Update, change)
	}
}

// StopAutoSync carries out a hold. The Application may be nil.
func (p *Plan) StopAutoSync(live *argocd.Application) {
	if live != nil && live.Automated() {
		// Only a sync that ends later can be a person's rollback during this hold.
		noted := map[string]string{v1alpha1.AnnotationBeforeHold: live.SyncEnded()}
		p.Update = append(p.Update, Update{Live: live, StopAutoSync: true, Annotations: noted})
	}
}

// AwaitDeletion clears the way for a deletion that has been asked for. Argo CD does not begin one while a sync runs.
// A hold cannot take the deletion back, but under one Argo CD is not reminded of it.
func (p *Plan) AwaitDeletion(live *argocd.Application, held bool) {
	if live.Syncing() {
		p.Terminate = append(p.Terminate, live)
	} else if !held && argocd.DeletionError(live) == "" {
		p.Remind(live, live.DeletionTimestamp.Time)
	}
}

// ByName undoes a cache's random order, which would decide whose error reaches status.
func ByName(a, b *argocd.Application) int { return strings.Compare(a.Name, b.Name) }

// Sorted returns the Applications in the order of ByName, without copying them.
func Sorted(applications []*argocd.Application) []*argocd.Application {
	return slices.SortedFunc(slices.Values(applications), ByName)
}
