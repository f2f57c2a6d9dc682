package delivery

import (
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/kube/names"
)

// MaxApplications is the most that one WorkloadApp may render. A pass over a new rollout goes through them all.
const MaxApplications = 10_000

// tooLarge says which limit a WorkloadApp is past.
type tooLarge struct{ error }

// cutback is what a pass leaves out to stay within the limits. All that runs is still looked after.
type cutback struct {
	// newClusters get nothing, newApps are not recorded, and with allChanges nothing is.
	newClusters, newApps, allChanges bool
	// cause is the limit that the whole spec is past.
	cause error
}

// cutbacks are tried in turn. New clusters go first, so that registering one keeps no fix from the others.
// The last is for labels or vars that have changed on the clusters that it has.
var cutbacks = []cutback{
	{newClusters: true},
	{newApps: true},
	{newClusters: true, newApps: true},
	{newClusters: true, newApps: true, allChanges: true},
}

// Next plans one pass. An error means that the spec is wrong, and that Standstill is all that can be done.
// Past a limit, it plans for as much as fits, and the Result says what is refused.
func Next(state State) (*Result, error) {
	return withinLimits(state, (*pass).next)
}

// withinLimits takes some steps of a pass, and takes them again with each cutback until they fit.
func withinLimits[T any](state State, steps func(*pass) (T, error)) (T, error) {
	result, err := steps(beginCached(state))
	cause := err
	for _, cut := range cutbacks {
		if _, past := errors.AsType[tooLarge](err); !past {
			break
		}
		p := begin(&state)
		if p.history.Newest() == nil {
			break
		}
		p.cutback, p.cutback.cause = cut, cause
		result, err = steps(p)
	}
	return result, err
}

// cutBack narrows what the spec asks for. It follows Select and Ask.
func (p *pass) cutBack() {
	if p.cutback.newApps {
		p.history.Refuse(p.cutback.cause)
	}
	if !p.cutback.newClusters {
		return
	}
	// Leaving out a cluster that has Applications would remove them.
	served := sets.New[types.NamespacedName]()
	for i := range p.state.Applications {
		served.Insert(render.ClusterKey(p.state.Applications[i]))
	}
	p.selection.Matched = slices.DeleteFunc(slices.Clone(p.selection.Matched), func(cluster *render.Cluster) bool {
		isNew := !served.Has(cluster.NamespacedName) && !p.history.Knows(cluster)
		if isNew {
			p.leftOut = append(p.leftOut, p.describe(cluster.NamespacedName))
		}
		return isNew
	})
}

// checkSize counts targets only if there could be too many, since an app may be for only some clusters.
func (p *pass) checkSize() error {
	apps, total := p.history.Apps(p.history.Asked).Names, 0
	if len(apps)*len(p.selection.Matched) <= MaxApplications || p.cutback.allChanges || p.resumed {
		return nil
	}
	for _, cluster := range p.selection.Matched {
		for _, app := range apps {
			if p.history.Wants(p.history.Asked, cluster, app) {
				total++
			}
		}
	}
	if total > MaxApplications {
		return tooLarge{fmt.Errorf(
			"%d apps on %d clusters make %d Applications, and the limit is %d; split this WorkloadApp",
			len(apps), len(p.selection.Matched), total, MaxApplications)}
	}
	return nil
}

// pastLimit says which limit the pass has cut back for, and what waits because of it. It is nil within the limits.
func (p *pass) pastLimit() error {
	switch cut := p.cutback; {
	case cut.cause == nil:
		return nil
	case cut.allChanges:
		return fmt.Errorf("%w. Until then what runs stays, and no change is recorded", cut.cause)
	case cut.newApps:
		return fmt.Errorf("%w. Until then it goes on with the apps that were recorded last", cut.cause)
	default:
		return fmt.Errorf("%w. Until then its new clusters get nothing: %s", cut.cause, names.List(p.leftOut, 5))
	}
}
