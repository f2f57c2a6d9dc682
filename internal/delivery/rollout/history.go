package rollout

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery/plan"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/kube/manifest"
)

// History is a WorkloadApp's rollouts and stages during one pass.
type History struct {
	// All holds the rollouts, oldest first.
	All []*Rollout
	// Stages are set by SetStages.
	Stages Stages
	// PinRevisions is rollout.pinRevisions.
	PinRevisions bool
	// Asked is what the spec and the clusters call for now. It is no record, and has no revisions.
	Asked *Rollout
	// Refused says why spec.apps cannot be used. Asked then has the apps that were recorded last.
	Refused error
	// Found holds the folders of spec.appsFrom, if they have been listed since the operator started. Ask reads it.
	Found render.Folders
	// Transitions lists what has happened in this pass.
	Transitions []Transition
	// Renderer may be replaced before Ask, by one that an earlier pass has used.
	Renderer *render.Renderer
	// BeforeRevising, if set, is called once, before the pass first changes what a rollout has for any target.
	BeforeRevising func()

	plan     *plan.Plan
	workload *v1alpha1.WorkloadApp
	// folders are those that Ask went by, and wholeApps makes the apps of them and of the spec, at most once a pass.
	folders   render.Folders
	wholeApps func() ([]v1alpha1.App, error)
	// derived is for this pass alone once revised is true.
	derived *Derived
	revised bool
	// keptApps holds what each rendered app comes to for a target that has adopted an Application.
	keptApps map[keptApp]*render.App
	// highest is the greatest number that is known to have been used.
	highest int64
	// missing holds the rollouts that were in use and are gone, until a new one has taken note of them.
	missing []int64
	// unrecorded is true while a change has been seen and has no rollout yet.
	unrecorded bool
}

// Open reads the records. Applications show whether some are missing. Installed may be nil.
func Open(
	p *plan.Plan, workload *v1alpha1.WorkloadApp, home string, installed *render.Installed,
	records []Record, live []*argocd.Application,
) *History {
	h := &History{
		plan: p, workload: workload, PinRevisions: workload.PinsRevisions(), derived: &Derived{},
		Renderer: &render.Renderer{Home: home, Workload: manifest.Key(workload), Installed: installed},
	}
	h.wholeApps = sync.OnceValues(func() ([]v1alpha1.App, error) { return render.AllApps(&workload.Spec, h.folders) })
	for i := range records {
		r := &Rollout{Name: records[i].Name, Spec: records[i].Spec, stored: &records[i]}
		// One whose progress cannot be read is as good as lost, and is missed like one.
		if json.Unmarshal([]byte(records[i].Progress), &r.Progress) == nil {
			h.All, r.imported = append(h.All, r), r.Phase == ""
		}
		h.highest = max(h.highest, r.Number())
	}
	slices.SortFunc(h.All, func(a, b *Rollout) int {
		return cmp.Or(cmp.Compare(a.Number(), b.Number()), cmp.Compare(a.Name, b.Name))
	})
	h.findMissing(live)
	h.settleUndos()
	return h
}

// settleUndos ends the caution that follows an Undo, once the approval of a later change of
// spec or source has been stored. After an automatic one, it is enough that such a change is complete.
func (h *History) settleUndos() {
	approved := h.Last(func(r *Rollout) bool { return r.Approved && !r.Withdrawn && r.Spec.BasedOn == 0 })
	completed := h.Last(func(r *Rollout) bool { return r.Completed && !r.Withdrawn && r.Spec.BasedOn == 0 })
	for _, r := range h.All {
		over := r.Number() < approved.Number() || (r.Automatic && r.Number() < completed.Number())
		r.Settled = r.Settled || (r.Withdrawn && over)
	}
}

// findMissing notices a loss, and a restore that has not brought everything back yet.
func (h *History) findMissing(live []*argocd.Application) {
	var inUse []int64
	for word := range strings.SplitSeq(h.workload.Annotations[v1alpha1.AnnotationRollouts], ",") {
		if number, err := strconv.ParseInt(word, 10, 32); err == nil {
			inUse = append(inUse, number)
		}
	}
	// An annotation from before the last complete rollout comes of applying an old export.
	if len(inUse) > 0 && slices.Max(inUse) < h.Last(func(r *Rollout) bool { return r.Completed }).Number() {
		inUse = nil
	}
	// The annotation may be lost too. Applications then tell of a later rollout, or just that there was one.
	labelled := int64(0)
	for i := range live {
		labelled = max(labelled, live[i].Rollout())
	}
	if labelled > h.Newest().Number() || (len(h.All) == 0 && len(live) > 0 && len(inUse) == 0) {
		inUse = append(inUse, labelled)
	}
	for _, number := range inUse {
		h.highest = max(h.highest, number)
		noted := slices.ContainsFunc(h.All, func(r *Rollout) bool { return slices.Contains(r.Lost, number) })
		if h.Find(number) == nil && !noted && !slices.Contains(h.missing, number) {
			h.missing = append(h.missing, number)
		}
	}
	// One that waits because of a loss speaks for whatever else goes.
	newest := h.Newest()
	if newest != nil && newest.Number() == h.highest && len(newest.Lost) > 0 && len(newest.Stages) == 0 {
		newest.Lost, h.missing = append(newest.Lost, h.missing...), nil
	}
	// A restore may have brought some back since.
	for _, r := range h.All {
		r.Lost = slices.DeleteFunc(r.Lost, func(number int64) bool { return h.Find(number) != nil })
	}
}

// Ask works out what the spec calls for. Only an edit or a folder brings other apps than the last ones
// recorded, so a new default or a new refusal touches no commit, no new cluster and no Undo.
func (h *History) Ask() error {
	head := h.head()
	spec := &v1alpha1.WorkloadRolloutSpec{
		Number: h.highest + 1, SpecDigest: render.SpecDigest(&h.workload.Spec), Pinned: h.PinRevisions,
	}
	h.Asked = &Rollout{Spec: spec}
	h.Refused = h.chooseFolders()
	changed := h.Edited() || h.relisted()
	if h.Refused == nil && h.Edited() {
		h.Refused = h.read(h.Asked)
	} else if h.Refused == nil && changed {
		h.Refused = h.readFolders(h.Asked)
	}
	if head == nil || (changed && h.Refused == nil) {
		return h.Refused
	}
	h.askAsBefore()
	return nil
}

// Refuse goes on with the apps that were recorded last, if there are any. It follows Ask.
func (h *History) Refuse(cause error) {
	if h.head() != nil && (h.Edited() || h.relisted()) {
		h.Refused = cause
		h.askAsBefore()
	}
}

func (h *History) askAsBefore() {
	spec, head := h.Asked.Spec, h.head().Spec
	spec.SpecDigest, spec.Listings = head.SpecDigest, head.Listings
	spec.Apps, h.Asked.content = head.Apps, nil
}

// Knows reports whether the newest rollout has a cluster of this name, which may have been rebuilt since.
func (h *History) Knows(cluster *render.Cluster) bool {
	return h.Newest() != nil && h.contentOf(h.Newest()).members[h.describe(cluster)] != nil
}

// read gives a draft the apps of the spec, as this operator understands them.
func (h *History) read(draft *Rollout) error {
	apps, err := h.wholeApps()
	draft.Spec.Apps = render.WithDefaults(apps)
	return cmp.Or(err, render.CheckNew(draft.Spec.Apps), h.contentOf(draft).err, h.Apps(draft).CheckFields())
}

// Edited reports whether what the spec says of apps has changed since it was last recorded. It follows Ask.
func (h *History) Edited() bool {
	return h.head() == nil || h.head().Spec.SpecDigest != h.Asked.Spec.SpecDigest
}

// Find returns nil if no rollout that is kept has this number.
func (h *History) Find(number int64) *Rollout {
	return h.Last(func(r *Rollout) bool { return r.Number() == number })
}

// Newest is nil while there is none.
func (h *History) Newest() *Rollout { return h.Last(func(*Rollout) bool { return true }) }

// Last returns the newest rollout of which something is true, or nil.
func (h *History) Last(holds func(*Rollout) bool) *Rollout {
	for _, r := range slices.Backward(h.All) {
		if holds(r) {
			return r
		}
	}
	return nil
}

// head is the newest rollout that has what the spec asked for at the time, or nil. It is the newest of all,
// except after an Undo, when a change to clusters is based on an earlier rollout.
func (h *History) head() *Rollout {
	return h.Last(func(r *Rollout) bool { return r.Spec.BasedOn == 0 })
}

// oldestUsable is the oldest rollout that stages may go by. With some missing, one
// that is older than those could take a stage back, or bring back what was undone.
func (h *History) oldestUsable() int64 {
	if len(h.missing) > 0 {
		return math.MaxInt64
	}
	// That is the first to have taken note of the latest loss.
	latest := h.Last(func(r *Rollout) bool { return len(r.Lost) > 0 })
	return first(h.All, func(r *Rollout) bool { return latest != nil && slices.Equal(r.Lost, latest.Lost) }).Number()
}

// awaitsApproval returns why no stage may begin a rollout, or "".
func (h *History) awaitsApproval(r *Rollout) string {
	undone := func(earlier *Rollout) bool {
		return earlier.Withdrawn && !earlier.Settled && !earlier.Automatic && earlier.Number() < r.Number()
	}
	switch {
	case r.Approved || r.Withdrawn || len(r.Stages) > 0:
		return ""
	case r.HoldsUndone:
		return "it still holds a change that was undone"
	case r.Spec.BasedOn == 0 && h.Last(undone) != nil:
		return "it follows the Undo of " + h.Last(undone).String() + ", whose change may still be in it"
	case len(r.Lost) > 0:
		return "earlier rollouts are missing, so it cannot be told whether it holds a change that was undone"
	default:
		return ""
	}
}

// admitted is true of a rollout that stages may begin, as their gates allow.
func (h *History) admitted(r *Rollout) bool { return !r.Withdrawn && h.awaitsApproval(r) == "" }

// overtakenIn reports whether a stage has gone on from a rollout, or past it, without having passed it.
func (h *History) overtakenIn(stage *Stage, r *Rollout) bool {
	if progress := r.Stages[stage.Name]; progress != nil && progress.Left {
		return true
	}
	return !r.Passed(stage) && h.lastBegun(stage).Number() > r.Number()
}

// overtaken is true of a rollout that can no longer reach every stage.
func (h *History) overtaken(r *Rollout) bool {
	return !r.Completed && slices.ContainsFunc(h.Stages, func(stage *Stage) bool { return h.overtakenIn(stage, r) })
}

// approvable is true of a rollout that no stage has begun, and that a person may yet let into the first.
func (h *History) approvable(r *Rollout) bool {
	return len(h.Stages) > 0 && h.Stages[0].Approval && len(r.Stages) == 0 && h.mayBegin(h.Stages[0], r)
}

// Goal is the rollout that the whole fleet is heading for. After an Undo, that is what it went back to.
func (h *History) Goal() *Rollout {
	oldestUsable := h.oldestUsable()
	return h.Last(func(r *Rollout) bool { return r.Number() >= oldestUsable && h.admitted(r) && !h.overtaken(r) })
}

// InForce says which targets should exist in the end. It runs ahead of the records, except after an Undo.
func (h *History) InForce() *Rollout {
	if head := h.head(); head != nil && !h.admitted(head) && h.Goal() != nil {
		return h.Goal()
	}
	return h.Asked
}

// Spared returns, after an Undo, the newest rollout that a stage has begun and that is not withdrawn. The
// fleet may go back further than that, but an app that it added was not undone, and is not removed.
func (h *History) Spared() *Rollout {
	if h.InForce() == h.Asked {
		return nil
	}
	return h.Last(func(r *Rollout) bool { return !r.Withdrawn && r.Spec.BasedOn == 0 && len(r.Stages) > 0 })
}

// Resolved returns the last known revision of each ref, by render.RefID.
func (h *History) Resolved() map[string]string {
	if h.head() == nil {
		return nil
	}
	return h.contentOf(h.head()).latest
}

// takenBackBy returns the rollout that keeps another from going any further, if there is one.
func (h *History) takenBackBy(r *Rollout) *Rollout {
	return first(h.All, func(later *Rollout) bool {
		return !later.Withdrawn &&
			(slices.Contains(later.TakesBack, r.Number()) || slices.Contains(later.MayTakeBack, r.Number()))
	})
}

// first returns nil if something is true of none.
func first[T any](items []*T, holds func(*T) bool) *T {
	if i := slices.IndexFunc(items, holds); i >= 0 {
		return items[i]
	}
	return nil
}

func (h *History) describe(cluster *render.Cluster) string {
	return render.Describe(cluster.NamespacedName, h.workload.Namespace)
}

// Spent returns what has been made of the WorkloadApp's annotations, for the caller to keep current.
func (h *History) Spent() *Spent {
	if newest := h.Newest(); newest != nil {
		return &newest.Spent
	}
	return &Spent{}
}
