package rollout

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/diagnose"
	"github.com/argofleet/argofleet/internal/names"
)

const (
	// MaxBlocked is how many entries status.blocked holds, and so how many are worth a diagnosis.
	MaxBlocked = 20
	// patience is how long an app may be unhealthy before its cluster is asked why.
	patience = 5 * time.Second
)

// describe leaves out the namespace where it is the workload's own.
func (p *planner) describe(key types.NamespacedName) string {
	return strings.TrimPrefix(key.String(), p.key.Namespace+"/")
}

func (p *planner) block(cluster, app string, by *obstacle) {
	p.Blocked = append(p.Blocked, v1alpha1.Blocked{Cluster: cluster, App: app, Reason: by.reason, Message: names.Shorten(by.message, 1024)})
}

func (p *planner) blockSlot(s *slot, by *obstacle) {
	p.block(p.describe(s.site.NamespacedName), s.app(), by)
}

// report counts a slot as ready, or says how it stands.
func (p *planner) report(s *slot) {
	if s.verdict.State == argocd.Ready {
		p.Summary.Ready++
		return
	}
	by := &obstacle{v1alpha1.ReasonProgressing, s.verdict.Message}
	if s.verdict.State == argocd.Failed {
		by.reason = v1alpha1.ReasonApplicationFailed
	} else if s.timedOut {
		by = obstaclef(v1alpha1.ReasonTimedOut, "not ready within its timeout: %s", s.verdict.Message)
	}
	if s.unwell() && s.site.isDestinationOf(s.subject) && !s.site.Unreachable && p.reached(s.since.Add(patience)) {
		p.suspected = append(p.suspected, suspected{s, len(p.Blocked)})
	}
	p.blockSlot(s, by)
}

// unwell is true of an Application whose pods may be the trouble. One that waits for a hook or a wave can read Healthy or Missing.
func (s *standing) unwell() bool {
	health := s.subject.Status.Health.Status
	return !s.since.IsZero() && s.subject.Compared() && (health == "Progressing" || health == "Degraded" || s.subject.Syncing())
}

// suspected is a slot that its cluster could say more about, and its place in Blocked.
type suspected struct {
	*slot
	position int
}

// diagnose picks the slots that have waited longest, and reports what their clusters have said so far.
func (p *planner) diagnose() {
	slices.SortStableFunc(p.suspected, func(a, b suspected) int { return a.since.Compare(b.since) })
	for _, s := range p.suspected[:min(len(p.suspected), MaxBlocked)] {
		key := names.Hash(identify(s.subject), s.since.UTC().String(), digest(s.subject.Status.Sync))
		p.Suspects = append(p.Suspects, Suspect{Key: key, Application: s.subject.Name, Cluster: s.site.Cluster})
		blocked := &p.Blocked[s.position]
		cause, examined := p.state.Causes[key]
		if !examined {
			cause = p.lastFinding(blocked)
		}
		if cause != nil {
			blocked.Reason, blocked.Message = cause.Reason, names.Shorten(cause.Message, 1024)
		}
	}
}

// lastFinding lets a diagnosis stand until the next, so that a restart does not blank it.
func (p *planner) lastFinding(blocked *v1alpha1.Blocked) *diagnose.Cause {
	workload := p.state.Workload
	for _, last := range workload.Status.Blocked {
		if last.Cluster == blocked.Cluster && last.App == blocked.App && isFinding(last.Reason) && workload.Status.ObservedGeneration == workload.Generation {
			return &diagnose.Cause{Reason: last.Reason, Message: last.Message}
		}
	}
	return nil
}

func isFinding(reason string) bool {
	return slices.Contains([]string{v1alpha1.ReasonPodsRefused, v1alpha1.ReasonUnschedulable, v1alpha1.ReasonImagePullFailed, v1alpha1.ReasonContainerFailed}, reason)
}

// reportClusters names the clusters that are wanted, and that Argo CD does not have.
func (p *planner) reportClusters() {
	for _, site := range p.sites {
		if site.Server == "" {
			p.block(p.describe(site.NamespacedName), "",
				&obstacle{v1alpha1.ReasonClusterNotRegistered, strings.TrimSuffix("not registered with Argo CD: "+site.Problem, ": ")})
		}
	}
	stranded := map[string]int{}
	for _, left := range p.leftovers {
		if left.stranded {
			stranded[p.describe(left.key)]++
		}
	}
	for _, name := range p.selection.absent(stranded) {
		message := "no ManagedCluster of this name refers to this instance; create it, or take it out of spec.clusters"
		if count := stranded[name]; count > 0 {
			message = "its ManagedCluster is gone, leaving " + names.Count(count, "Application") + "; create it again, or delete what it left"
		}
		p.block(name, "", &obstacle{v1alpha1.ReasonClusterNotFound, message})
	}
	for _, cluster := range p.selection.leaving {
		p.block(p.describe(cluster.NamespacedName), "", &obstacle{v1alpha1.ReasonClusterNotFound, "its ManagedCluster is being deleted; take it out of spec.clusters"})
	}
}

func (p *planner) sortReport() {
	p.diagnose()
	slices.SortStableFunc(p.Blocked, func(a, b v1alpha1.Blocked) int { return cmp.Compare(urgency(a.Reason), urgency(b.Reason)) })
}

// urgency puts failures first, then what needs a person, then what is under way, and last what only waits for those.
func urgency(reason string) int {
	switch reason {
	case v1alpha1.ReasonApplicationFailed, v1alpha1.ReasonTimedOut:
		return 1
	case v1alpha1.ReasonProgressing, v1alpha1.ReasonDeleting, v1alpha1.ReasonSoaking:
		return 3
	case v1alpha1.ReasonWaitingForDependency:
		return 4
	case v1alpha1.ReasonWaitingForStage, v1alpha1.ReasonWaitingForTurn:
		return 5
	}
	if isFinding(reason) {
		return 0
	}
	return 2
}
