package rollout

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
)

// defaultHistoryLimit is how many rollouts are kept besides those in use.
const defaultHistoryLimit = 10

// Writes is what has to be stored of a history, in this order, before any Application is written.
type Writes struct {
	// Create holds new records, and Progress those whose progress has changed.
	// A decision is spent by the last write that it takes, so one that is interrupted acts again.
	Create, Progress []Record
	// InUse is the value of AnnotationRollouts. It is empty if that is to stay as it is.
	InUse string
	// Status holds the records whose status has changed. Nothing depends on it.
	Status []Record
	// Prune names the records to delete.
	Prune []string
}

// Close ends the pass. It follows Advance, and all changes to placements.
func (a *Advancer) Close() Writes {
	statuses := make([]v1alpha1.WorkloadRolloutStatus, len(a.All))
	for i, r := range a.All {
		statuses[i] = a.updatePhase(r)
	}
	a.updateOutbox()
	writes := a.Writes()
	essential := a.essential()
	writes.Prune = a.surplus(essential)
	for i, r := range a.All {
		changed := r.stored == nil || !equality.Semantic.DeepEqual(r.stored.Status, statuses[i])
		if changed && !slices.Contains(writes.Prune, r.Name) {
			writes.Status = append(writes.Status, Record{Name: r.Name, Spec: r.Spec, Status: statuses[i]})
		}
	}
	numbers := strings.ReplaceAll(strings.Trim(fmt.Sprint(sets.List(essential)), "[]"), " ", ",")
	if len(a.missing) == 0 && numbers != a.workload.Annotations[v1alpha1.AnnotationRollouts] {
		writes.InUse = numbers
	}
	return writes
}

// Writes returns the new records and the changed progress alone.
func (h *History) Writes() (writes Writes) {
	h.writePlacements()
	h.writeAdoptions()
	// The newest go first, and those that a decision has acted on last.
	var decided []Record
	for _, r := range slices.Backward(h.All) {
		switch record := (Record{Name: r.Name, Spec: r.Spec, Progress: argocd.JSON(&r.Progress)}); {
		case r.stored == nil:
			writes.Create = slices.Insert(writes.Create, 0, record)
		case record.Progress == r.stored.Progress:
		case r.Decided:
			decided = append(decided, record)
		default:
			writes.Progress = append(writes.Progress, record)
		}
	}
	writes.Progress = append(writes.Progress, decided...)
	return writes
}

// essential returns the rollouts without which a stage could be taken for being somewhere else.
func (h *History) essential() sets.Set[int64] {
	numbers := sets.New(h.Newest().Number(), h.head().Number(), h.Goal().Number())
	for _, stage := range h.Stages {
		numbers.Insert(stage.Target.Number(), stage.Passed.Number(), h.lastBegun(stage).Number())
	}
	for _, r := range h.All {
		if r.Withdrawn && !r.Settled {
			numbers.Insert(r.Number())
		}
	}
	for _, stage := range h.Stages {
		approved := func(r *Rollout) bool { return slices.Contains(r.ApprovedIn, stage.Name) && h.mayBegin(stage, r) }
		numbers.Insert(h.Last(approved).Number())
	}
	return numbers.Delete(0)
}

// inUse adds the rollouts that some cluster has, or takes its values from, and those by which a revert would be known.
func (h *History) inUse(essential sets.Set[int64]) sets.Set[int64] {
	numbers := essential.Clone().Insert(h.Spared().Number())
	for _, r := range h.All {
		for _, group := range r.Targets.Groups {
			numbers.Insert(r.Number(), group.RolledBackFrom)
		}
	}
	// While a stage waits for approval every rollout is in flight, and each would keep the one before it.
	needed := numbers.Clone()
	for _, s := range h.stepsInFlight(true) {
		if needed.Has(s.to.Number()) {
			numbers.Insert(s.from.Number())
		}
	}
	needed = numbers.Clone()
	for _, r := range h.All {
		if !needed.Has(r.Number()) || r == h.Newest() {
			continue
		}
		for _, cluster := range h.Stages.clusters() {
			numbers.Insert(h.viewOf(r, cluster).joined.Number())
		}
	}
	return numbers
}

// surplus returns the rollouts past the history's limit. Quiet ones have a limit of their
// own, so they push no other out.
func (h *History) surplus(essential sets.Set[int64]) (names []string) {
	// While a restore may be under way, what seems to be of no use may not be.
	if goal := h.Goal(); len(h.missing) > 0 || goal == nil || (h.oldestUsable() > 0 && !goal.Completed) {
		return nil
	}
	limit, inUse := int(ptr.Deref(h.workload.Spec.Rollout.HistoryLimit, defaultHistoryLimit)), h.inUse(essential)
	kept := map[bool]int{}
	for _, r := range slices.Backward(h.All) {
		if inUse.Has(r.Number()) {
			continue
		}
		kept[r.Quiet]++
		if kept[r.Quiet] > limit && len(r.Notices) == 0 {
			names = append(names, r.Name)
		}
	}
	return names
}
