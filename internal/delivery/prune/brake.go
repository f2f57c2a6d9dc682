package prune

import (
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/delivery/plan"
	"github.com/argofleet/argofleet/internal/delivery/rollout"
	"github.com/argofleet/argofleet/internal/kube/names"
)

// maxPending is how many names each list of status.pendingRemoval holds.
const maxPending = 1000

// Brake stops the deletions that come of a folder being gone, and those that come only of a cluster no longer matching,
// if there are too many of these.
// An approval is for the very Applications that it was given for, so an annotation left in place approves no others.
func (p *Pruner) Brake(spent *rollout.Spent, fromFolder func(app string) bool) *v1alpha1.PendingRemoval {
	unmatched, folderless, kept := p.unapproved(sets.New(strings.Fields(spent.Removals)...), fromFolder)
	spent.Removals = strings.Join(kept, " ")
	if len(p.clustersOf(unmatched)) <= int(p.Workload.Spec.MaxClusterRemovals) {
		unmatched = nil
	}
	folderless, later := p.byStage(folderless)
	pending := slices.Concat(unmatched, folderless)
	if len(pending) == 0 {
		return nil
	}
	var identities []string
	for _, o := range pending {
		identities = append(identities, Identify(o.Live))
	}
	// The count of approvals is part of the ID, so that none can be used twice.
	id := names.Hash(append([]string{strconv.Itoa(spent.Approvals)}, identities...)...)
	if strings.EqualFold(strings.TrimSpace(p.Workload.Annotations[v1alpha1.AnnotationApproveRemoval]), id) {
		spent.Removals, spent.Approvals = strings.Join(append(kept, identities...), " "), spent.Approvals+1
		return p.Brake(spent, fromFolder) // Later stages may need an approval of their own.
	}
	for _, o := range slices.Concat(pending, later) {
		o.Braked = true
	}
	approve := "or run kubectl argofleet approve-removal " + p.Workload.Name
	if clusters := p.clustersOf(unmatched); len(clusters) > 0 {
		p.Plan.Blockf(v1alpha1.ReasonRemovalPending,
			"the workloads of %s would be deleted from %s no longer matched (%s); mend the selection, %s",
			names.Count(len(unmatched), "Application"), names.Count(len(clusters), "cluster"),
			names.List(clusters, 5), approve)
	}
	apps, clusters := distinct(folderless, func(o *Orphan) string { return o.App }), p.clustersOf(pending)
	if len(apps) > 0 {
		p.Plan.Blockf(v1alpha1.ReasonRemovalPending,
			"the workloads of %s would be deleted, for %s whose folder is gone (%s); bring the folder back, %s",
			names.Count(len(folderless), "Application"), names.Count(len(apps), "app"), names.List(apps, 5), approve)
	}
	return &v1alpha1.PendingRemoval{
		ID: id, Clusters: clusters[:min(len(clusters), maxPending)], Apps: apps[:min(len(apps), maxPending)],
	}
}

// unapproved sorts the deletions that the brake is for by their cause. Kept identifies those that are approved.
// One that is under way already still counts, so that a typo cannot get through a few clusters at a time.
func (p *Pruner) unapproved(
	approved sets.Set[string], fromFolder func(app string) bool,
) (unmatched, folderless []*Orphan, kept []string) {
	byName := func(a, b *Orphan) int { return plan.ByName(a.Live, b.Live) }
	for _, o := range slices.SortedFunc(slices.Values(p.Orphans), byName) {
		if !o.Cascade || o.Cluster.Departing() {
			continue
		}
		// An Undo may take back a folder that is new, but not the return of one whose removal was never approved.
		o.Folderless = o.Dropped && fromFolder(o.App) && (!o.Undone || !p.Apps.Has(o.App))
		switch {
		case !o.Folderless && o.Selected && o.Dropped:
		case approved.Has(Identify(o.Live)):
			kept = append(kept, Identify(o.Live))
		case o.Folderless:
			folderless = append(folderless, o)
		default:
			unmatched = append(unmatched, o)
		}
	}
	return unmatched, folderless, kept
}

// byStage sets aside the stages after one that has overtaken a removal. No gate is left between the two,
// so one approval would delete in both at once.
func (p *Pruner) byStage(orphans []*Orphan) (now, later []*Orphan) {
	last := len(p.Stages)
	for _, o := range orphans {
		if o.Overtaken {
			last = min(last, p.Stages.Of(o.Cluster))
		}
	}
	for _, o := range orphans {
		if o.Selected && p.Stages.Of(o.Cluster) > last {
			later = append(later, o)
		} else {
			now = append(now, o)
		}
	}
	return now, later
}

func (p *Pruner) clustersOf(orphans []*Orphan) []string {
	return distinct(orphans, func(o *Orphan) string { return p.describe(o.Key) })
}

func distinct(orphans []*Orphan, name func(*Orphan) string) []string {
	all := sets.New[string]()
	for _, o := range orphans {
		all.Insert(name(o))
	}
	return sets.List(all)
}
