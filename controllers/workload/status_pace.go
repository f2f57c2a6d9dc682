package workload

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/delivery"
	"github.com/argofleet/argofleet/internal/delivery/plan"
	"github.com/argofleet/argofleet/internal/delivery/rollout"
	"github.com/argofleet/argofleet/internal/kube/status"
)

// timing says when a pass writes the status of its WorkloadApp and of the records.
type timing struct {
	// onlyCounts is true if it has nothing to tell but how many are ready, and that has just been told.
	onlyCounts bool
	// news is true if it has something to tell that should not wait for the end of a long pass.
	news bool
}

// timeReport has news told soon, and counts at most once in batchTime. A small fleet's are always told.
func (p *pass) timeReport(result *delivery.Result, outcome *status.Outcome) timing {
	last := status.ReadyCondition(p.workload)
	unanswered := func(ruling rollout.Ruling) bool { return !answered(ruling.Decision) }
	if len(result.Transitions) > 0 || slices.ContainsFunc(result.Rulings, unanswered) {
		return timing{news: true}
	}
	soon := timing{news: p.owesReport}
	recent, large := p.Clock.Since(p.reportedAt) < batchTime, len(result.Blocked) > plan.MaxReported
	if !recent || !large || last.Reason != outcome.Reason || last.ObservedGeneration != p.workload.Generation {
		return soon
	}
	next := *p.workload
	reportProgress(&next, result)
	if !equality.Semantic.DeepEqual(withoutCounts(&p.workload.Status), withoutCounts(&next.Status)) {
		return soon
	}
	return timing{onlyCounts: true}
}

func withoutCounts(report *v1alpha1.WorkloadAppStatus) *v1alpha1.WorkloadAppStatus {
	report = report.DeepCopy()
	if report.Summary != nil {
		report.Summary.Ready = 0
	}
	for i := range report.Stages {
		report.Stages[i].Ready = 0
	}
	return report
}

// putsOffReport is true if a later pass is to report instead. One that has given way
// leaves that to the next, which is in a hurry, unless the one before it has done so too.
func (p *pass) putsOffReport() bool {
	return p.timing.onlyCounts || (p.gaveWay.Load() && !p.owesReport)
}

// putOff leaves status as it is, and has a pass come when the next report is due.
func (p *pass) putOff() *status.Outcome {
	p.owesReport = true
	wait := max(batchTime-p.Clock.Since(p.reportedAt), time.Millisecond)
	return status.Undecided("the rollout goes on").RecheckAfter(wait)
}
