// Package rollout decides what a WorkloadApp needs next. State goes in and
// actions come out: it does no I/O and reads no clock.
package rollout

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/manifest"
	"github.com/argofleet/argofleet/internal/names"
)

// MaxApplications is the most that one WorkloadApp may render.
const MaxApplications = 10_000

// refreshInterval spaces out requests for a fresh comparison.
const refreshInterval = time.Second

// State is all that a plan is made from.
type State struct {
	Workload *v1alpha1.WorkloadApp
	// Home is the namespace that Argo CD runs in.
	Home string
	// Clusters are the ones that the workload may select from.
	Clusters []Cluster
	// Applications are the ones labelled as the workload's.
	Applications []argocd.Application
	Now          time.Time
}

// Plan is the next actions, and a report on the state before them.
type Plan struct {
	// Project is applied first: Argo CD refuses an Application without it.
	Project *argocd.Project
	// DropProject is true once the workload's own project is neither wanted nor used.
	DropProject bool
	Create      []*argocd.Application
	// Update carries the UID of the Application that it replaces the spec of.
	Update  []*argocd.Application
	Refresh []*argocd.Application
	// Orphan is deleted, leaving its workloads running.
	Orphan []*argocd.Application
	// RecheckAfter, when set, is when to plan again even if nothing changes.
	RecheckAfter time.Duration

	Summary v1alpha1.WorkloadSummary
	// Blocked is everything that is not ready, failures first.
	Blocked []v1alpha1.Blocked
}

// Next plans one pass. An error means that the spec is wrong.
func Next(state State) (*Plan, error) {
	selection, err := selectClusters(state.Workload, state.Clusters)
	if err != nil {
		return nil, err
	}
	templates, err := newTemplates(state.Workload, state.Home)
	if err != nil {
		return nil, err
	}
	total := countApplications(templates, selection.matched)
	if total > MaxApplications {
		return nil, fmt.Errorf("%d apps on %d clusters make %d Applications, and the limit is %d; split this WorkloadApp",
			len(templates), len(selection.matched), total, MaxApplications)
	}

	p := planner{state: state, unclaimed: map[string]*argocd.Application{}}
	p.Summary = v1alpha1.WorkloadSummary{Clusters: int32(len(selection.matched)), Applications: int32(total)}
	for i := range state.Applications {
		p.unclaimed[state.Applications[i].Name] = &state.Applications[i]
	}
	for _, cluster := range selection.matched {
		p.planCluster(cluster, templates)
	}
	p.planLeftovers(selection)
	for _, cluster := range selection.leaving {
		p.block(p.describe(cluster.NamespacedName), "", v1alpha1.ReasonClusterNotFound, "its ManagedCluster is being deleted; take it out of spec.clusters")
	}
	slices.SortFunc(p.Orphan, byName)
	p.planProject(templates, selection.matched)
	slices.SortStableFunc(p.Blocked, func(a, b v1alpha1.Blocked) int { return urgency(a) - urgency(b) })
	return &p.Plan, nil
}

// Departures returns the Applications aimed at clusters that are being deleted.
// They go even while the spec is wrong, or those deletions would hang on it.
func Departures(state State) []*argocd.Application {
	leaving := map[types.NamespacedName]bool{}
	for _, cluster := range state.Clusters {
		leaving[cluster.NamespacedName] = cluster.Leaving
	}
	var departures []*argocd.Application
	for i := range state.Applications {
		if cluster, _ := manifest.ClusterOwner.Of(&state.Applications[i]); leaving[cluster] {
			departures = append(departures, &state.Applications[i])
		}
	}
	slices.SortFunc(departures, byName)
	return departures
}

// byName undoes a cache's random order, which would decide whose error reaches status.
func byName(a, b *argocd.Application) int { return strings.Compare(a.Name, b.Name) }

type planner struct {
	Plan
	state State
	// unclaimed holds the Applications that no app and cluster has accounted for yet.
	unclaimed map[string]*argocd.Application
	// kept holds the Applications that stay as they are, whatever the spec says.
	kept []*argocd.Application
	// tailored holds the Applications whose specs are their cluster's own.
	tailored []*argocd.Application
}

func (p *planner) planCluster(cluster Cluster, templates []template) {
	where := p.describe(cluster.NamespacedName)
	if cluster.Server == "" {
		p.block(where, "", v1alpha1.ReasonClusterNotRegistered, strings.TrimSuffix("not registered with Argo CD: "+cluster.Problem, ": "))
	}
	for i := range templates {
		template := &templates[i]
		if !template.goesTo.matches(cluster) {
			continue
		}
		name := ApplicationName(template.workload, template.app.Name, cluster.NamespacedName)
		live := p.unclaimed[name]
		delete(p.unclaimed, name)
		if planned := cluster.Server != "" && p.planApplication(cluster, template, live); !planned && live != nil {
			p.kept = append(p.kept, live)
		}
	}
}

// planApplication returns false when the Application, if there is one, has to stay as it is.
func (p *planner) planApplication(cluster Cluster, template *template, live *argocd.Application) bool {
	where, app := p.describe(cluster.NamespacedName), template.app.Name
	entry, err := template.entryFor(cluster)
	if err != nil {
		p.block(where, app, v1alpha1.ReasonInvalidSpec, err.Error())
		return false
	}
	desired := template.application(entry, cluster)
	if entry != template.plain {
		p.tailored = append(p.tailored, desired)
	}
	switch {
	case live == nil:
		p.Create = append(p.Create, desired)
	case live.DeletionTimestamp == nil && !upToDate(desired, live):
		if err := entry.checkReleaseNames(live); err != nil {
			p.block(where, app, v1alpha1.ReasonReleaseRenamed, err.Error())
			return false
		}
		desired.UID = live.UID
		p.Update = append(p.Update, desired)
	default:
		p.judge(where, app, live)
		return true
	}
	p.block(where, app, v1alpha1.ReasonProgressing, argocd.NotComparedMessage)
	return true
}

// describe leaves out the namespace where it is the workload's own.
func (p *planner) describe(cluster types.NamespacedName) string {
	return strings.TrimPrefix(cluster.String(), p.state.Workload.Namespace+"/")
}

func (p *planner) judge(cluster, app string, live *argocd.Application) {
	verdict := argocd.Judge(live)
	p.planRefresh(live, verdict)
	switch verdict.State {
	case argocd.Ready:
		p.Summary.Ready++
	case argocd.Failed:
		p.block(cluster, app, v1alpha1.ReasonApplicationFailed, verdict.Message)
	case argocd.Progressing:
		p.block(cluster, app, v1alpha1.ReasonProgressing, verdict.Message)
	}
	if live.DeletionTimestamp != nil {
		p.kept = append(p.kept, live)
	}
}

func (p *planner) planRefresh(live *argocd.Application, verdict argocd.Verdict) {
	now := p.state.Now
	if verdict.RefreshFrom.IsZero() || (!verdict.RefreshUntil.IsZero() && now.After(verdict.RefreshUntil)) {
		return
	}
	wait := verdict.RefreshFrom.Sub(now)
	// A longer wait can only mean that Argo CD's clock is ahead of ours.
	if wait <= 0 || wait > refreshInterval {
		wait = refreshInterval
		if _, asked := live.Annotations[argocd.AnnotationRefresh]; !asked {
			p.Refresh = append(p.Refresh, live)
		}
	}
	if p.RecheckAfter == 0 || wait < p.RecheckAfter {
		p.RecheckAfter = wait
	}
}

// planLeftovers removes the Applications that are known not to be wanted. One
// whose ManagedCluster is absent is kept: a restore may not have got to it yet.
func (p *planner) planLeftovers(selection selection) {
	wanted := map[string]bool{}
	for _, app := range p.state.Workload.Spec.Apps {
		wanted[app.Name] = true
	}
	stranded := map[string]int{}
	for i := range p.state.Applications {
		live := &p.state.Applications[i]
		if p.unclaimed[live.Name] == nil {
			continue
		}
		cluster, _ := manifest.ClusterOwner.Of(live)
		if wanted[live.Labels[v1alpha1.LabelApp]] && selection.mightMatch(cluster) {
			p.kept = append(p.kept, live)
			stranded[p.describe(cluster)]++
		} else {
			p.Orphan = append(p.Orphan, live)
		}
	}
	for _, name := range selection.absent(stranded) {
		message := "no ManagedCluster of this name refers to this instance; create it, or take it out of spec.clusters"
		if count := stranded[name]; count > 0 {
			message = "its ManagedCluster is gone, leaving " + names.Count(count, "Application") + "; create it again, or delete what it left"
		}
		p.block(name, "", v1alpha1.ReasonClusterNotFound, message)
	}
}

func (p *planner) block(cluster, app, reason, message string) {
	p.Blocked = append(p.Blocked, v1alpha1.Blocked{Cluster: cluster, App: app, Reason: reason, Message: names.Shorten(message, 1024)})
}

func urgency(blocked v1alpha1.Blocked) int {
	switch blocked.Reason {
	case v1alpha1.ReasonApplicationFailed:
		return 0
	case v1alpha1.ReasonProgressing:
		return 2
	default:
		return 1
	}
}

func upToDate(desired, live *argocd.Application) bool {
	for key, value := range desired.Labels {
		if live.Labels[key] != value {
			return false
		}
	}
	return argocd.Same(desired.Spec, live.Spec)
}
