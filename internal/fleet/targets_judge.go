package fleet

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery/health"
	"github.com/argofleet/argofleet/internal/delivery/plan"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/delivery/rollout"
	"github.com/argofleet/argofleet/internal/kube/names"
)

// noTimeout leaves it to the operator to say when an app has taken too long. It notes that on the Application.
const noTimeout = 100 * 365 * 24 * time.Hour

// judge says how the targets of one WorkloadApp are doing.
type judge struct {
	history *History
	// assessor is nil unless the Applications have been read.
	assessor *health.Assessor
	// reported holds status.blocked, by cluster and app.
	reported map[[2]string]v1alpha1.Blocked
	// allReported is true if every target that is unhealthy is among those.
	allReported bool
	// holds are the WorkloadApp's, and clusters may have their own.
	holds    v1alpha1.Holds
	clusters map[types.NamespacedName]*v1alpha1.ManagedCluster
}

func newJudge(r *Resources, history *History, clusters []render.Cluster, now time.Time) *judge {
	workload := history.Workload
	j := &judge{
		history: history, reported: map[[2]string]v1alpha1.Blocked{},
		holds: v1alpha1.HoldsOf(workload), clusters: r.Clusters,
	}
	if applications, read := r.Applications[r.Home(workload)]; read {
		j.assessor = &health.Assessor{
			Plan: &plan.Plan{Now: now}, Home: r.Home(workload), Clusters: clusters,
			Find: func(name string) *argocd.Application { return applications[name] },
		}
	}
	// A target may have several entries, and the most urgent comes first.
	for _, entry := range slices.Backward(workload.Status.Blocked) {
		// A hold says nothing of health. What is wrong under one has an entry of its own.
		if entry.Reason != v1alpha1.ReasonHeld {
			j.reported[[2]string{entry.Cluster, entry.App}] = entry
		}
	}
	return j
}

// accountsFor reports whether status lists every target that is unhealthy. Where the list is cut short, any of the
// rest may be, even one that waits its turn. Then the summary has to count as many healthy ones as are left.
func (j *judge) accountsFor(placed []placedTarget) bool {
	report := &j.history.Workload.Status
	switch {
	case !reportsTargets(j.history.Workload):
		return false
	case len(report.Blocked) < plan.MaxReported:
		return true
	case report.Summary == nil:
		return false
	}
	known := int(report.Summary.Ready + report.Summary.Waiting + report.Summary.Held)
	for i := range placed {
		if isUnhealthy(j.entryOf(&placed[i])) {
			known++
		}
	}
	return known >= max(len(placed), int(report.Summary.Applications))
}

// entryOf returns what status.blocked says of a target or of its cluster. It is empty if that says nothing.
func (j *judge) entryOf(p *placedTarget) v1alpha1.Blocked {
	name := render.Describe(p.cluster.NamespacedName, j.history.Workload.Namespace)
	return cmp.Or(j.reported[[2]string{name, p.app}], j.reported[[2]string{name, ""}])
}

func isUnhealthy(entry v1alpha1.Blocked) bool { return entry.Reason != "" && !entry.Healthy }

// reportsTargets is false while status.blocked is left over from an earlier pass.
func reportsTargets(workload *v1alpha1.WorkloadApp) bool {
	node, blocked := NodeOf(Workload, workload), workload.Status.Blocked
	listed := len(blocked) > 0 && blocked[0].Reason == node.Reason
	return workload.Status.ObservedGeneration == workload.Generation && !workload.Suspended() &&
		(node.State == Ready || listed)
}

// onlyWaits is true of the reasons that say when a target gets its next change, and nothing of its health.
func onlyWaits(reason string) bool { return plan.IsTurn(reason) || reason == v1alpha1.ReasonUndone }

// isFailure is true of the reasons that say that an app has failed.
func isFailure(reason string) bool {
	return reason == v1alpha1.ReasonApplicationFailed || reason == v1alpha1.ReasonTimedOut
}

func (j *judge) target(p *placedTarget) Target {
	t := Target{Cluster: p.cluster.NamespacedName, App: p.app, Stage: p.stage, Rollout: p.placement.Label}
	t.Held = j.held(p, render.Describe(t.Cluster, j.history.Workload.Namespace))
	entry := j.entryOf(p)
	switch {
	case p.live != nil:
		j.byApplication(&t, p)
	case j.assessor != nil || p.placement.Rollout == nil:
		t.State, t.Reason, t.Message = Waiting, v1alpha1.ReasonProgressing, "it has no Application yet"
	default:
		j.byReport(&t, p, entry)
	}
	// The operator knows more, such as why pods do not come.
	// But its word may be a moment old, or about a change to come.
	unhealthy := t.State != Ready && (p.placement.Rollout == nil || !onlyWaits(entry.Reason))
	if entry.Reason != "" && (unhealthy || (t.State == Ready && !isAboutHealth(entry.Reason))) {
		t.Reason, t.Message = entry.Reason, entry.Message
	}
	if p.cluster.Unreachable {
		t.State, t.Reason = Unknown, v1alpha1.ReasonUnreachable
		t.Message = "its cluster does not answer, so nobody can tell how it is doing"
	}
	return t
}

// held goes by the annotations, and by the operator's report for those that the user may not read.
func (j *judge) held(p *placedTarget, cluster string) string {
	elsewhere := func(hold v1alpha1.Hold) bool { return !hold.Covers(p.app, cluster) }
	holds := slices.DeleteFunc(slices.Clone(j.holds), elsewhere)
	if resource := j.clusters[p.cluster.NamespacedName]; resource != nil {
		holds = append(holds, v1alpha1.HoldsOf(resource)...)
	}
	if p.live != nil {
		return append(holds, v1alpha1.HoldsOf(p.live)...).String()
	}
	for _, entry := range j.history.Workload.Status.Blocked {
		scope := v1alpha1.Hold{App: entry.App, Cluster: entry.Cluster}
		if len(holds) == 0 && entry.Reason == v1alpha1.ReasonHeld && scope.Covers(p.app, cluster) {
			return entry.Message
		}
	}
	return holds.String()
}

func isAboutHealth(reason string) bool {
	return isFailure(reason) || reason == v1alpha1.ReasonProgressing || plan.IsDiagnosis(reason)
}

func (j *judge) byApplication(t *Target, p *placedTarget) {
	t.Application, t.Rollout, t.Revision = p.live.Name, p.live.Rollout(), runningRevision(p.live)
	found := j.assessor.Assess(p.live, p.cluster, health.Clock{Timeout: noTimeout, Held: t.Held != ""})
	if t.State = Ready; found.Ready() {
		return
	}
	cause := found.Cause()
	t.State, t.Reason, t.Message = Waiting, cause.Reason, names.Shorten(cause.Message, plan.MaxMessage)
	if found.Failed || found.Verdict.State == argocd.Failed {
		t.State = Stalled
	}
}

// byReport is for a user who cannot read Applications: a tenant, or one whose Argo CD runs in another cluster.
func (j *judge) byReport(t *Target, p *placedTarget, entry v1alpha1.Blocked) {
	t.Revision = j.history.Numbered(p.placement.Label).RevisionOf(p.app)
	switch {
	case p.placement.Failed || isFailure(entry.Reason):
		t.State, t.Reason, t.Message = Stalled, v1alpha1.ReasonApplicationFailed, "it has failed; Argo CD says why"
	case isUnhealthy(entry):
		t.State, t.Reason, t.Message = Waiting, entry.Reason, entry.Message
	case entry.Healthy && reportsTargets(j.history.Workload), j.allReported:
		t.State = Ready
	default:
		t.State, t.Message = Unknown, "the WorkloadApp's status does not tell of it, and its Application was not read"
	}
}

// runningRevision goes by the last sync while the cluster differs from what was compared.
func runningRevision(live *argocd.Application) string {
	sources, revisions := live.Status.Sync.ComparedTo.AllSources(), live.Status.Sync.AllRevisions()
	if live.Status.Sync.Status != "Synced" {
		last := live.Status.OperationState
		if last == nil || last.SyncResult == nil {
			return ""
		}
		sources, revisions = last.SyncResult.All()
	}
	var resolved []v1alpha1.ResolvedRevision
	for i := range min(len(sources), len(revisions)) {
		resolved = append(resolved, v1alpha1.ResolvedRevision{Chart: sources[i].Chart, Revision: revisions[i]})
	}
	return rollout.Brief(resolved)
}

// RevisionOf names what a rollout, which may be nil, gives an app. It is empty unless all clusters get the same.
func (r *Rollout) RevisionOf(name string) string {
	if r == nil {
		return ""
	}
	at := slices.IndexFunc(r.apps, func(app v1alpha1.App) bool { return app.Name == name })
	if at < 0 || overridesRevision(&r.apps[at]) {
		return ""
	}
	var revisions []v1alpha1.ResolvedRevision
	for _, source := range render.SourcesOf(r.apps[at]) {
		found := slices.IndexFunc(r.Revisions, func(resolved v1alpha1.ResolvedRevision) bool {
			return resolved.RepoURL == source.RepoURL && resolved.Chart == source.Chart &&
				resolved.TargetRevision == source.TargetRevision && resolved.TagPrefix == source.TagPrefix
		})
		switch {
		case !argocd.Moves(&source):
			exact := v1alpha1.ResolvedRevision{Chart: source.Chart, Revision: source.TargetRevision}
			revisions = append(revisions, exact)
		case found < 0 || !r.Pinned:
			return ""
		default:
			revisions = append(revisions, r.Revisions[found])
		}
	}
	return rollout.Brief(revisions)
}

func overridesRevision(app *v1alpha1.App) bool {
	text := argocd.JSON(app.Overrides)
	return strings.Contains(text, `"targetRevision"`) || strings.Contains(text, `"repoURL"`)
}
