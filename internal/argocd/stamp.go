package argocd

import (
	"encoding/json"
	"hash/maphash"
	"strconv"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/kube/manifest"
)

// stampSeed differs in each process, so a stamp is never stored, and nobody can make two Applications have the same.
var stampSeed = maphash.MakeSeed()

// Stamp is all that a pass has to read of a WorkloadApp's Application while that is as it was.
type Stamp struct {
	// Content is a digest of all of it but its version, and the time of its last comparison. Argo CD
	// renews those every few minutes. Whether that comparison came after the last sync does count.
	Content uint64
	// Cluster is a digest of the ManagedCluster that it is labelled for, and Project one of its project's name.
	Cluster, Project uint64
	// Rollout is the number in its label, or zero.
	Rollout int64
}

// Stamped returns its stamp. That is worked out now, unless it is from a cache.
func (a *Application) Stamped() Stamp {
	if a.Stamp != (Stamp{}) {
		return a.Stamp
	}
	return StampOf(a)
}

// StampOf works a stamp out.
func StampOf(live *Application) Stamp {
	steady := *live
	steady.ResourceVersion, steady.Generation, steady.ManagedFields = "", 0, nil
	steady.Status.ReconciledAt, steady.Stamp = nil, Stamp{}
	_, stale := staleHealth(live)
	var content maphash.Hash
	content.SetSeed(stampSeed)
	_ = json.NewEncoder(&content).Encode([]any{&steady, stale}) // It came out of JSON.
	cluster, _ := manifest.ClusterOwner.Of(live)
	return Stamp{
		Content: content.Sum64(), Cluster: maphash.Comparable(stampSeed, cluster),
		Project: maphash.String(stampSeed, live.Spec.Project), Rollout: steady.Rollout(),
	}
}

// Rollout returns the number of the rollout that last changed it, or zero.
func (a *Application) Rollout() int64 {
	if a.Stamp != (Stamp{}) {
		return a.Stamp.Rollout
	}
	number, _ := strconv.ParseInt(a.Labels[v1alpha1.LabelRollout], 10, 32)
	return number
}
