package delivery

import (
	"math"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery/render"
)

// minUnready keeps small rollouts, whose passes cost little, from waiting for anything.
const minUnready = 16

// Batch says how much of Argo CD's progress one later pass can take in together, because nothing follows from it.
// A stage of 9,000 Applications would otherwise be planned again for each of them, to learn that it has not passed.
type Batch struct {
	// Size is how many Applications have to become ready before anything follows. With zero, there is no batch.
	Size int
	// Clusters are those on which nothing waits for an Application. On any other, each one counts.
	Clusters sets.Set[types.NamespacedName]
}

// batch goes by the report, which has an entry for each target that is on its way, or waits on its cluster.
func (p *pass) batch() Batch {
	if len(p.Blocked) < minUnready {
		return Batch{}
	}
	progressing, waiting := map[string]int{}, sets.New[string]()
	for i := range p.Blocked {
		switch blocked := &p.Blocked[i]; blocked.Reason {
		case v1alpha1.ReasonWaitingForTurn:
			return Batch{Size: 1}
		case v1alpha1.ReasonProgressing:
			progressing[blocked.Cluster]++
		default:
			waiting.Insert(blocked.Cluster)
		}
	}
	batch := Batch{Size: math.MaxInt, Clusters: sets.New[types.NamespacedName]()}
	for _, stage := range p.history.Stages {
		var counts []int
		for _, cluster := range stage.Clusters {
			// The last stage does not wait for a cluster that is out of reach.
			name := p.describe(cluster.NamespacedName)
			if progressing[name] > 0 && !waiting.Has(name) && !cluster.OutOfReach() {
				counts = append(counts, progressing[name])
				batch.Clusters.Insert(cluster.NamespacedName)
			}
		}
		if len(counts) > 0 {
			batch.Size = min(batch.Size, leastToPass(counts, int(stage.MaxUnavailable)))
		}
	}
	if len(batch.Clusters) == 0 {
		return Batch{Size: 1}
	}
	return batch
}

// leastToPass takes how many Applications each cluster waits for. Those with the most may be the ones that lag.
func leastToPass(counts []int, mayLag int) (least int) {
	slices.Sort(counts)
	for _, count := range counts[:max(len(counts)-mayLag, 1)] {
		least += count
	}
	return least
}

// Routine reports whether a change of an Application is only a step on its way to being ready, and whether it is
// the last. A failure, a hold, a hand edit, a deletion and any change of a settled one are not routine.
// It takes nil for one that is new or gone.
func Routine(before, after *argocd.Application) (routine, ready bool) {
	if after == nil || after.DeletionTimestamp != nil || v1alpha1.IsHeld(after) {
		return false, false
	}
	state, wasReady := argocd.Judge(after).State, before != nil && argocd.Judge(before).State == argocd.Ready
	// Until its notes are off, it is still on its way: the write that removes them must not start a pass.
	settled := wasReady && before.Rollout() == after.Rollout() &&
		before.Annotations[v1alpha1.AnnotationUnproven]+before.Annotations[v1alpha1.AnnotationReminded] == ""
	if settled || state == argocd.Failed || render.Edited(after) {
		return false, false
	}
	return true, state == argocd.Ready && !wasReady
}
