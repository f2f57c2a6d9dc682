package rollout

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
)

const (
	defaultTimeout = 10 * time.Minute
	// maxNesting bounds how deep Applications are followed into those that they made.
	maxNesting = 5
)

// standing is how an Application is doing with the spec that it has.
type standing struct {
	verdict argocd.Verdict
	// subject is the Application that the verdict is about: itself, or one that it made.
	subject *argocd.Application
	// since is when it stopped being ready. It is zero while no time limit runs.
	since    time.Time
	timedOut bool
	// failed lasts until it is ready or is changed, so that a retry or a crash loop does not lift a halt.
	failed bool
}

func (p *planner) assess(s *slot) {
	s.current = p.hasCandidate(s)
	if s.live == nil || s.adopting {
		return
	}
	timeout := defaultTimeout
	if s.entry != nil {
		timeout = s.entry.timeout
	}
	s.standing = p.judge(s.live)
	if s.current && s.verdict.State == argocd.Ready {
		if s.live.Spec.Destination != p.destination(s.entry, s.site.Cluster) {
			s.verdict = argocd.Verdict{State: argocd.Progressing, Message: argocd.NotComparedMessage}
		} else if p.strays(s) {
			s.verdict = argocd.Verdict{
				State: argocd.Progressing, Message: "waiting for Argo CD to look for a newer revision", RefreshFrom: p.ledger.ReportedAt.Add(time.Second),
			}
		}
	}
	if s.held == "" {
		p.startClock(&s.standing, s.live, timeout)
	}
	// Neither a hold nor a hand edit undoes a failure.
	interfered := (s.held != "" || edited(s.live)) && s.site.placed.Apps[s.app()] == p.candidate.ID
	s.halts = (s.current && s.failed) || (interfered && markedFailed(s.live))
}

// judge gives a parent the verdict of its worst child. Its own health passes over one that is Missing or Unknown.
func (p *planner) judge(live *argocd.Application) standing {
	worst := standing{verdict: argocd.Judge(live), subject: live}
	if !live.Compared() || live.DeletionTimestamp != nil {
		return worst
	}
	// Between equals a child wins: it can say more than the parent's "Progressing".
	severity, settled := map[argocd.State]int{argocd.Progressing: 1, argocd.Failed: 2}, worst.verdict.RefreshFrom.IsZero()
	p.visitChildren(live, func(name string, child *argocd.Application) {
		verdict := argocd.Verdict{State: argocd.Progressing, Message: "it is not in Argo CD's namespace, " + p.state.Home}
		if child != nil {
			verdict = argocd.Judge(child)
		}
		worse := severity[verdict.State] - severity[worst.verdict.State]
		if worse > 0 || (worse == 0 && verdict.State != argocd.Ready && worst.subject == live && settled && !hasOwnFault(live)) {
			verdict.Message = fmt.Sprintf("its Application %s: %s", name, verdict.Message)
			worst = standing{verdict: verdict, subject: cmp.Or(child, live)}
		}
	})
	return worst
}

func hasOwnFault(parent *argocd.Application) bool {
	return parent.Status.Sync.Status != "Synced" || len(parent.Status.Conditions) > 0
}

// visitChildren calls visit for the Applications that a parent made, and theirs. One that cannot be found is nil.
func (p *planner) visitChildren(parent *argocd.Application, visit func(name string, child *argocd.Application)) {
	if len(parent.Status.Children) == 0 {
		return
	}
	seen := map[string]bool{parent.Name: true}
	for level, depth := []*argocd.Application{parent}, 0; len(level) > 0 && depth < maxNesting; depth++ {
		var next []*argocd.Application
		for _, application := range level {
			for _, resource := range application.Status.Children {
				if seen[resource.Name] || !aimedAtHome(application) {
					continue
				}
				seen[resource.Name] = true
				var child *argocd.Application
				if resource.Namespace == p.state.Home {
					child = p.state.find(resource.Name)
				}
				if visit(resource.Name, child); child != nil {
					next = append(next, child)
				}
			}
		}
		level = next
	}
}

// startClock carries on from the Application's own note, which outlasts the operator.
func (p *planner) startClock(s *standing, live *argocd.Application, timeout time.Duration) {
	if s.verdict.State == argocd.Ready || s.verdict.Manual {
		return
	}
	noted, _, _ := strings.Cut(live.Annotations[v1alpha1.AnnotationUnproven], " ")
	var err error
	if s.since, err = time.Parse(time.RFC3339, noted); err != nil {
		s.since = p.state.Now.Truncate(time.Second)
	}
	s.timedOut = s.verdict.State != argocd.Failed && p.reached(s.since.Add(timeout))
	s.failed = s.verdict.State == argocd.Failed || s.timedOut || markedFailed(live)
}

func markedFailed(live *argocd.Application) bool {
	return strings.HasSuffix(live.Annotations[v1alpha1.AnnotationUnproven], " failed")
}

// note returns the value of AnnotationUnproven.
func (s *standing) note() string {
	switch {
	case s.since.IsZero():
		return ""
	case s.failed:
		return s.since.UTC().Format(time.RFC3339) + " failed"
	default:
		return s.since.UTC().Format(time.RFC3339)
	}
}

// changing reports whether it is on its way, and needs nobody.
func (s *standing) changing() bool {
	return !s.since.IsZero() && !s.failed
}
