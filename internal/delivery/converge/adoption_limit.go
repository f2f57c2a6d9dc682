package converge

import (
	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/delivery/plan"
)

// refuseTooManyAdoptions takes over none of the Applications that wait, if a record cannot hold what they all keep.
// Taking some would leave a fleet that is hard to split.
func (f *Fleet) refuseTooManyAdoptions() {
	var adopting []*target
	for t := range f.targets {
		if t.adopting {
			adopting = append(adopting, t)
		}
	}
	if len(adopting) == 0 {
		return
	}
	if err := f.History.CheckRoomForAdoptions(); err != nil {
		for _, t := range adopting {
			t.live, t.adopting = nil, false
			t.conflict = plan.Causef(v1alpha1.ReasonConflict, "Application %s is not adopted: %v", t.name, err)
		}
	}
}
