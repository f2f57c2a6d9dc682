package rollout

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/argofleet/argofleet/api/v1alpha1"

	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/delivery/source"
)

const (
	// Changes to clusters make one rollout once none has come for quietTime, or after maxGathering.
	quietTime    = 3 * time.Second
	maxGathering = 30 * time.Second

	// digestLength is how much of the digest of its content a record's name has.
	digestLength = 6
)

// Memo is what one pass tells the next about a change that has no rollout yet. Losing it only delays that a little.
type Memo struct {
	// clusters is a digest of their values, which began to change at first, and last did at last.
	clusters    string
	first, last time.Time
	// comparing holds the revisions that questions are about, so that a busy branch cannot keep
	// them from being recorded.
	comparing map[string]string
	request   string
}

// Recorder makes a rollout of each change.
type Recorder struct {
	*History
	Fleet Fleet
	// Refs are those that the asked apps follow, and Resolved what they come to.
	Refs     source.Refs
	Resolved source.Resolved
	// Request is that of the resolvers.
	Request string
	// Absent lists the clusters that have Applications and are not selected now. They may come back.
	Absent []types.NamespacedName
	// After is for the new rollout's Progress.
	After func(v1alpha1.RolloutCause) map[string]int64
	// Answers holds what is known so far, by the Key of each Question.
	Answers map[string]source.Answer
	// Paused is true while the WorkloadApp is too large to record. No stage goes on, as a revert would be missed.
	Paused bool

	// Memo comes from the last pass, and goes to the next.
	Memo Memo
	// Questions must be answered before the change can be recorded.
	Questions []*source.Question
}

// Record adds at most one rollout. It reports whether all that has been looked up is now on record.
func (r *Recorder) Record() (current bool) {
	memo := r.Memo
	r.Memo = Memo{}
	if r.Paused {
		r.unrecorded = true
		return false
	}
	// With no cluster, refs cannot be resolved, and there is nothing for a rollout to change.
	if !slices.ContainsFunc(r.Stages.clusters(), (*render.Cluster).Registered) {
		return !r.Resolved.Pending
	}
	// This comes first: a rollout that waits for approval would take the same values along, and keep them waiting.
	if next := r.changeSinceUndo(); next != nil {
		if r.Resolved.Pending {
			r.Memo, r.unrecorded = memo, true
			return false
		}
		r.gather(memo, next)
		if !r.unrecorded {
			r.add(next)
			r.recheckAtOnce()
		}
		return false
	}
	found := r.revisions()
	revisions := found
	// The revisions that are being compared are recorded first, even if the branch has moved on.
	if comparing := memo.Comparing(r.Request); comparing != nil {
		revisions = comparing
	}
	cause := r.cause(revisions)
	switch {
	case cause == "":
		r.noteLater(revisions)
		return !r.Resolved.Pending
	case r.Resolved.Pending:
		r.Memo, r.unrecorded = memo, true
		return false
	}
	r.recordAsked(cause, revisions, memo)
	if r.unrecorded {
		return false
	}
	current = maps.Equal(found, revisions)
	if !current {
		r.recheckAtOnce()
		r.plan.Blockf(v1alpha1.ReasonResolving, "a newer revision has come meanwhile")
	}
	return current
}

// recheckAtOnce is for a change that has to wait only because a pass records no more than one.
func (r *Recorder) recheckAtOnce() {
	r.plan.RecheckAt(r.plan.Now.Add(time.Millisecond))
}

// cause is empty when there is nothing to record.
func (r *Recorder) cause(revisions map[string]string) v1alpha1.RolloutCause {
	head := r.head()
	if r.Edited() || len(r.missing) > 0 || head.Spec.Pinned != r.PinRevisions {
		return v1alpha1.CauseSpecChange
	}
	moved, gained := false, false
	for id, revision := range revisions {
		known := r.contentOf(head).latest[id]
		moved, gained = moved || (known != "" && known != revision), gained || known == ""
	}
	switch {
	case r.relisted():
		return v1alpha1.CauseSourceChange
	// A commit that is followed has arrived already, and cannot be undone. Clusters' changes can.
	case moved && (r.PinRevisions || head.Withdrawn || !r.clustersDiffer(head)):
		return v1alpha1.CauseSourceChange
	case head.Withdrawn:
		return ""
	case head != r.Newest():
		// Clusters changed after an Undo, and that rollout has overtaken this one.
		return head.Spec.Cause
	case r.clustersDiffer(head):
		return v1alpha1.CauseClusterChange
	case gained && r.PinRevisions:
		return v1alpha1.CauseSourceChange
	default:
		return ""
	}
}

// clustersDiffer reports whether a cluster is new to a rollout, or now has other values of those that the apps use.
func (r *Recorder) clustersDiffer(from *Rollout) bool {
	differs := func(cluster *render.Cluster) bool {
		m := r.recordedCluster(from, cluster)
		return cluster.Registered() && (m == nil || !maps.Equal(m.values, r.viewOf(r.Asked, cluster).values))
	}
	return once(&r.derived.outdated, from, func() bool { return slices.ContainsFunc(r.Stages.clusters(), differs) })
}

// recordAsked records what the spec asks for, at some revisions. If that has to wait, it sets unrecorded.
func (r *Recorder) recordAsked(cause v1alpha1.RolloutCause, revisions map[string]string, memo Memo) {
	spec := *r.Asked.Spec
	spec.Cause, spec.Revisions = cause, r.list(revisions)
	next := r.draft(&spec, r.head(), func(cluster *render.Cluster) *member {
		return &member{values: r.viewOf(r.Asked, cluster).values}
	})
	if cause == v1alpha1.CauseClusterChange {
		r.gather(memo, next)
	}
	if r.PinRevisions && !r.unrecorded {
		r.compare(next)
	}
	switch head := r.head(); {
	case r.unrecorded:
	case len(r.Questions) > 0:
		r.Memo, r.unrecorded = Memo{comparing: revisions, request: r.Request}, true
		r.plan.Blockf(v1alpha1.ReasonResolving, "finding out what %s changes", next.Brief)
	case cause == v1alpha1.CauseSourceChange && r.changesNothing(head, next):
		r.noteLater(revisions)
		head.Uncompared = "" // Comparing works again.
	default:
		r.add(next)
	}
}

// changesNothing is true of a commit that needs no rollout, because every target renders as it did.
func (r *Recorder) changesNothing(head, next *Rollout) bool {
	// A cluster that has only lost its registration needs the commit when it is back.
	known := slices.DeleteFunc(r.Stages.clusters(), func(c *render.Cluster) bool {
		return !c.Registered() && r.recordedCluster(head, c) == nil
	})
	upToDate := head.Withdrawn || (head == r.Newest() && !r.clustersDiffer(head))
	return r.PinRevisions && upToDate && !r.relisted() && r.SameOn(head, next, known...)
}

// draft makes a rollout that is not in the history yet. A cluster that is away keeps what an earlier one has for it.
func (r *Recorder) draft(
	spec *v1alpha1.WorkloadRolloutSpec, earlier *Rollout, memberFor func(*render.Cluster) *member,
) *Rollout {
	next, known := &Rollout{Spec: spec}, map[string]*member{}
	var before map[string]string
	if earlier != nil {
		known = r.contentOf(earlier).members
		before = ByRef(slices.Concat(earlier.revisions(), exact(earlier.Spec)))
	}
	next.Brief = brief(slices.Concat(spec.Revisions, exact(spec)), before)
	members := r.contentOf(next).members
	clear(members)
	keep := func(name string) {
		if m := known[name]; m != nil {
			members[name] = &member{uid: m.uid, values: m.values, observed: m.observed}
		}
	}
	for _, key := range r.Absent {
		keep(render.Describe(key, r.workload.Namespace))
	}
	for _, cluster := range r.Stages.clusters() {
		if name := r.describe(cluster); cluster.Registered() {
			members[name] = memberFor(cluster)
			members[name].uid = cluster.UID
		} else {
			keep(name)
		}
	}
	return next
}

// gather sets unrecorded for as long as changes to clusters keep coming.
func (r *Recorder) gather(memo Memo, next *Rollout) {
	var values v1alpha1.RolloutContent
	writeMembers(r.contentOf(next).members, &values)
	now, digest := r.plan.Now, render.Digest(values)
	if memo.clusters == "" {
		memo.first = now
	}
	if memo.clusters != digest {
		memo.clusters, memo.last = digest, now
	}
	if r.plan.ReachedOrRecheck(memo.last.Add(quietTime)) || r.plan.ReachedOrRecheck(memo.first.Add(maxGathering)) {
		return
	}
	r.Memo, r.unrecorded = Memo{clusters: memo.clusters, first: memo.first, last: memo.last}, true
	r.plan.Blockf(v1alpha1.ReasonProgressing,
		"clusters have changed; waiting a moment for more, to make one rollout of them")
}

// add puts a draft into the history, with all that has to be known of it when it is made.
func (r *Recorder) add(next *Rollout) {
	r.findTakenBack(next)
	next.HoldsUndone = next.HoldsUndone || r.holdsUndone(next)
	next.Quiet, next.After = r.isQuiet(next), r.After(next.Spec.Cause)
	// It holds the changes of the one before, so it waits for all that that one did.
	if head := r.head(); head != nil && next.Spec.BasedOn == 0 {
		for name, number := range next.After {
			next.After[name] = max(number, head.After[name])
		}
	}
	if newest := r.Newest(); newest != nil {
		next.Spent = newest.Spent
		if len(newest.Stages) == 0 && !newest.Approved {
			next.Lost = slices.Clone(newest.Lost)
		} else if len(r.missing) > 0 && newest.Number() == r.highest && newest == r.head() && !newest.Withdrawn {
			// An Undo would have withdrawn the newest too, so none is among what is lost.
			next.Approved = true
		}
	}
	if len(r.missing) > 0 {
		// Only the lost records could tell whether the annotation is spent, so it counts as spent.
		next.Spent.Promote = r.askedPromotion()
		next.Lost, r.missing = append(next.Lost, r.missing...), nil
	}
	r.append(next)
	r.announce(v1alpha1.EventRolloutRecorded, "%s records %s", next, describeCause(next.Spec))
}

// append gives a draft its number and its name.
func (h *History) append(next *Rollout) {
	h.revise()
	writeMembers(h.contentOf(next).members, &next.Spec.RolloutContent)
	h.highest++
	next.Spec.Number, next.RecordedAt = h.highest, h.now()
	next.Name = fmt.Sprintf("%s-%d-%s", h.workload.Name, h.highest, render.Digest(next.Spec)[:digestLength])
	// What earlier rollouts make of a cluster that is new to them depends on this one.
	for _, earlier := range h.All {
		if earlier.content != nil {
			clear(earlier.content.views)
		}
	}
	h.All = append(h.All, next)
}

// isQuiet is true of a rollout that only adds clusters, or brings a commit that is not known to change anything.
func (r *Recorder) isQuiet(next *Rollout) bool {
	earlier := r.Newest()
	if earlier == nil || next.Spec.Cause == v1alpha1.CauseSpecChange {
		return false
	}
	for cluster, app := range r.eachTarget(r.Stages.clusters(), earlier, next) {
		before, after := r.Desired(earlier, cluster, app), r.Desired(next, cluster, app)
		if cluster.Registered() && !before.SameButForSecrets(&after) {
			return false
		}
	}
	return true
}
