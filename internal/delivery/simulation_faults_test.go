package delivery_test

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/delivery/rollout"
	"github.com/argofleet/argofleet/test/deliverytest"
)

// disturb does, now and then, one thing that people or the world do to a fleet.
func (s *simulation) disturb() {
	fate := []string{"", "", "", "", "", "degrades", "hangs", "hook", "hook", "errs", "errs"}[s.random.IntN(11)]
	if s.lucky {
		fate = ""
	}
	switch roll := s.random.IntN(300); {
	case roll < 2:
		s.changeSpec(2, fate)
	case roll < 7:
		s.changeFiles(2, fate)
	case roll < 10:
		s.changeFiles(1000, "") // a README
	case roll < 12:
		s.changeVars(fate)
	case s.revert != nil && (roll < 15 || (roll >= 250 && s.soaking()) || (roll >= 290 && s.rolloutIn(v1alpha1.RolloutHalted) != "")):
		s.revert()
	case roll == 20:
		spec := &s.state.Workload.Spec
		spec.Apps = deliverytest.Clone(s.T, s.apps[:2*len(s.apps)-1-len(spec.Apps)])
	case roll > 20 && roll < 27 && !s.lucky:
		s.decideAnything()
	case roll >= 27 && roll < 42:
		s.damage()
	case roll >= 42 && roll < 60:
		s.disturbOperator(roll - 42)
	case roll >= 60 && roll < 80 && !s.steady:
		s.disturbClusters(roll - 60)
	}
}

func (s *simulation) soaking() bool {
	return slices.ContainsFunc(s.state.Records, func(record rollout.Record) bool {
		return len(record.Status.Stages) > 0 && record.Status.Stages[0].Phase == v1alpha1.RolloutStageSoaking
	})
}

func (s *simulation) disturbOperator(roll int) {
	switch roll {
	case 0:
		s.state.Records, s.state.Decisions, s.lost = nil, nil, true
	case 1, 2:
		// A restart after a restore.
		s.state.Records, s.state.Memo, s.state.Answers = slices.Clone(s.state.Records), rollout.Memo{}, nil
		for i := range s.state.Records {
			s.state.Records[i].Status = v1alpha1.WorkloadRolloutStatus{}
		}
	case 3:
		s.git.GitDown = true
	case 4:
		s.git.ServerDown = true
	case 5, 6:
		s.prometheusDown = true
	default:
		s.git.GitDown, s.git.ServerDown, s.prometheusDown = false, false, false
	}
}

func (s *simulation) disturbClusters(roll int) {
	s.state.Clusters = slices.Clone(s.state.Clusters)
	selector, victim := s.state.Workload.Spec.Clusters.Selector, &s.state.Clusters[s.random.IntN(len(s.state.Clusters))]
	switch roll {
	case 0, 1, 2:
		if len(s.dead) == 0 {
			s.dead[victim.Name], victim.Unreachable = true, true
		} else {
			s.revive()
		}
	case 3, 4:
		s.rebuild(victim)
	case 5:
		selector.MatchExpressions = []metav1.LabelSelectorRequirement{{Key: "name", Operator: metav1.LabelSelectorOpNotIn, Values: []string{"c4", "c5"}}}
	case 6:
		selector.MatchLabels = map[string]string{"typo": "yes"}
	default:
		*selector = metav1.LabelSelector{}
	}
}

// damage edits or deletes an Application, and prefers one that has failed.
func (s *simulation) damage() {
	all := s.state.Applications
	if len(all) == 0 {
		return
	}
	s.state.Applications = deliverytest.Copies(all)
	i := slices.IndexFunc(all, func(live *argocd.Application) bool { return live.Status.OperationState.Failed() })
	if i < 0 || s.chance(2) {
		i = s.random.IntN(len(all))
	}
	if live := s.state.Applications[i]; s.chance(3) {
		deliverytest.Mutate(live, func(live *argocd.Application) { live.Spec.RevisionHistoryLimit++ })
	} else if live.DeletionTimestamp == nil && s.noticed(live) {
		deliverytest.Remove(&s.state, live.Name)
	}
}

// noticed is false while the operator has not yet noted a sync of an Application. It cannot
// know of one that is deleted first.
func (s *simulation) noticed(live *argocd.Application) bool {
	seen := s.seen[live.Name]
	settled := seen.Name != "" && argocd.Judge(&seen).State == argocd.Ready && seen.Annotations[v1alpha1.AnnotationUnproven] == ""
	return live.Status.OperationState == nil || live.Annotations[v1alpha1.AnnotationNeedsSync] != "" || settled
}

func (s *simulation) revive() {
	clear(s.dead)
	for i := range s.state.Clusters {
		if member := &s.state.Clusters[i]; member.Unreachable {
			member.Unreachable, member.ReachableSince = false, s.state.Now
		}
	}
}

func (s *simulation) rebuild(victim *render.Cluster) {
	victim.UID = s.state.Now.String()
	for _, entry := range s.apps {
		where := victim.Name + "/" + entry.Name
		delete(s.running, where)
		delete(s.healthy, where)
		delete(s.sinceRebuild, where)
		delete(s.written, where)
	}
}

// decideAnything makes a decision that may well be refused.
func (s *simulation) decideAnything() {
	records, stages := s.state.Records, s.state.Workload.Spec.Rollout.Stages
	if len(records) == 0 {
		return
	}
	name := records[len(records)-1].Name
	if s.chance(3) {
		name = records[s.random.IntN(len(records))].Name
	}
	switch roll := s.random.IntN(8); {
	case roll < 3:
		s.decide(v1alpha1.ActionUndo, name, "")
	case roll == 3 && len(stages) > 0:
		s.decide(v1alpha1.ActionApprove, name, stages[s.random.IntN(len(stages))].Name)
	case roll < 5:
		s.decide(v1alpha1.ActionApprove, name, "")
	case roll == 5:
		s.decide(v1alpha1.ActionRetry, name, "")
	case roll == 6 && len(stages) > 0:
		s.decide(v1alpha1.ActionPromote, name, stages[s.random.IntN(len(stages))].Name)
	default:
		s.decide(v1alpha1.ActionPromote, name, "")
	}
}

func (s *simulation) decide(action v1alpha1.DecisionAction, name, stage string) {
	s.decisions++
	s.state.Decisions = append(slices.Clone(s.state.Decisions), v1alpha1.RolloutDecision{
		ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("d", s.decisions), CreationTimestamp: metav1.Time{Time: s.state.Now}},
		Spec:       v1alpha1.RolloutDecisionSpec{Rollout: name, Action: action, Stage: stage},
	})
}

// rolloutIn names the newest rollout in a phase, if there is one.
func (s *simulation) rolloutIn(phase v1alpha1.RolloutPhase) string {
	for _, record := range slices.Backward(s.state.Records) {
		if record.Status.Phase == phase {
			return record.Name
		}
	}
	return ""
}
