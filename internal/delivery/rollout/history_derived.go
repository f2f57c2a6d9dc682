package rollout

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
)

// Derived is what a History has worked out from its records and the clusters, and that takes longer the more clusters
// there are. The next pass can take it over, for as long as neither has changed.
type Derived struct {
	// placements and adoptions are nil until they are needed.
	placements *placements
	adoptions  *adoptions
	// changes holds the targets in which two rollouts differ in a stage, and differ whether they do at all.
	changes map[stageStep][]target
	differ  map[step]bool
	// outdated holds whether the clusters' values are others than a rollout has recorded.
	outdated map[*Rollout]bool

	// all, asked and refused are the History's, as its pass left them.
	all     []*Rollout
	asked   *Rollout
	refused string
}

type stageStep struct {
	stage string
	step
}

// Resume takes over what the last pass has left, which may be nil, if the records deploy and place just what they
// did then. The caller vouches for the clusters, the spec and the Renderer. It follows Ask.
func (h *History) Resume(last *Derived) (resumed bool) {
	if last == nil || h.revised || !slices.EqualFunc(last.all, h.All, sameContent) ||
		last.refused != fmt.Sprint(h.Refused) || !reflect.DeepEqual(last.asked.Spec, h.Asked.Spec) {
		return false
	}
	// What is derived refers to the last pass's rollouts, so those take on what this one has read.
	renew := func(kept, read *Rollout) *Rollout {
		read.content = kept.content
		*kept = *read
		return kept
	}
	for i := range h.All {
		h.All[i] = renew(last.all[i], h.All[i])
	}
	h.Asked, h.derived = renew(last.asked, h.Asked), last
	return true
}

func sameContent(a, b *Rollout) bool {
	return a.Name == b.Name && a.Spec == b.Spec && slices.Equal(a.Later, b.Later) && bytes.Equal(a.Kept, b.Kept) &&
		reflect.DeepEqual(&a.Targets, &b.Targets)
}

// revise comes before any change to what a rollout has for a target. No later pass takes over what is derived then.
func (h *History) revise() {
	if !h.revised && h.BeforeRevising != nil {
		h.revised = true
		h.BeforeRevising()
	}
	h.revised, h.derived.changes, h.derived.differ, h.derived.outdated = true, nil, nil, nil
}

// Revised reports whether this pass has changed what a rollout has for some target.
func (h *History) Revised() bool { return h.revised }

// Leave returns what the next pass may resume from, or nil. It follows Writes.
func (h *History) Leave() *Derived {
	if h.revised || h.adopted().unsaved {
		return nil
	}
	d := h.derived
	d.all, d.asked, d.refused = h.All, h.Asked, fmt.Sprint(h.Refused)
	d.placements.close()
	return d
}

// once returns what a map has for a key, which it works out the first time.
func once[K comparable, V any](known *map[K]V, key K, work func() V) V {
	value, found := (*known)[key]
	if !found {
		value = work()
		put(known, key, value)
	}
	return value
}
