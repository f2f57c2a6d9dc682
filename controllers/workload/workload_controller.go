// Package workload reconciles WorkloadApps: it keeps one Argo CD Application for each app and cluster.
//
// All deciding is package delivery's. This one reads and writes for it, in four steps that have their files:
//
//	observe  read the clusters, Applications, rollouts and decisions into a delivery.State
//	plan     have delivery turn that into a Result, or into a lesser one if the spec is refused
//	act      write the Result: holds first, then the rollouts' records, then the Applications
//	status   say how it stands
//
// What is too slow for a pass runs in the background, and is observed by a later one: comparison.go has
// argocd-server render new commits, diagnosis.go asks a cluster why pods do not come, checks.go measures,
// folders.go has folders listed, and notifications.go tells webhooks. In a large rollout, pace.go gathers
// changes into fewer passes, and act_yield.go cuts a long one short.
//
// It may import api and the packages under internal, but for cli.
package workload

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/argocd/home"
	"github.com/argofleet/argofleet/internal/cluster/remote"
	"github.com/argofleet/argofleet/internal/delivery"
	"github.com/argofleet/argofleet/internal/delivery/check"
	"github.com/argofleet/argofleet/internal/delivery/rollout"
	"github.com/argofleet/argofleet/internal/delivery/source"
	"github.com/argofleet/argofleet/internal/diagnose"
	"github.com/argofleet/argofleet/internal/kube/apply"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/internal/kube/pool"
	"github.com/argofleet/argofleet/internal/kube/status"
	"github.com/argofleet/argofleet/internal/measure"
	"github.com/argofleet/argofleet/internal/metrics"
	"github.com/argofleet/argofleet/internal/tenancy"
)

// +kubebuilder:rbac:groups=argofleet.io,resources=workloadapps,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=argofleet.io,resources=workloadapps/status,verbs=patch
// +kubebuilder:rbac:groups=argofleet.io,resources=managedclusters,verbs=get;list;watch
// +kubebuilder:rbac:groups=argoproj.io,resources=applications;appprojects,verbs=get;list;create;patch;delete

// Controller reconciles WorkloadApps.
type Controller struct {
	Clock clock.PassiveClock
	// Live is an uncached client of the operator's own cluster, and Cache its cache.
	Live  client.Client
	Cache client.Reader
	Homes *home.Registry
	Trust tenancy.Policy
	// Guard connects to managed clusters, to what checks ask, and to webhooks.
	Guard remote.Guard
	// Transitions counts what happens to rollouts, for Prometheus.
	Transitions metrics.Transitions

	// checks has no Limit, so that a server that hangs delays no other WorkloadApp.
	checks      pool.Pool[struct{}, check.Findings]
	comparisons pool.Pool[struct{}, struct{}]
	searches    pool.Pool[*source.Search, *source.Found]
	diagnoses   pool.Pool[struct{}, *diagnose.Cause]
	// notifications has a job for each webhook, whose input is the ID of the notice to send.
	notifications pool.Pool[string, *attempt]
	turns         turns
	pacer         pacer
	clusterLists  clusterLists
	// recordSets holds a recordSet for each WorkloadApp. The passes of those that depend on it use it too.
	recordSets sync.Map
	// memories holds a *memory for each WorkloadApp.
	memories sync.Map
}

// memory is what one pass of a WorkloadApp leaves for the next. Losing it only costs some work.
// It needs no lock, since a resource has one pass at a time.
type memory struct {
	memo  rollout.Memo
	cache delivery.Cache
	// project is its own as it was last applied, and projectVersion the one that the cache had of it just before.
	project        *argocd.Project
	projectVersion string
	// projects is what was last read of its projects, by name.
	projects map[string]projectRules
	// comparison is nil unless a change is being compared.
	comparison *comparison
	// pace is shared by all its rounds of checks.
	pace measure.Pace
	// reportedAt is when status was last brought up to date, and owesReport is true if a pass has put that off since.
	reportedAt time.Time
	owesReport bool
}

// pass is one reconciliation of one WorkloadApp.
type pass struct {
	*Controller
	*memory
	key      types.NamespacedName
	workload *v1alpha1.WorkloadApp
	home     *home.Home
	// instance is nil in a pass that only orphans.
	instance *v1alpha1.ArgoCDInstance
	applier  *apply.Applier
	journal  *status.Journal
	// records are the workload's, with this pass's writes.
	records recordSet
	// unread says why the Application CRD could not be read, if planning asked for it.
	unread error
	// decisions are those that it knows of.
	decisions sets.Set[types.UID]
	// written counts its writes to Applications. It may leave some out, for the next pass's sake or in order to report.
	written                 atomic.Int32
	gaveWay, stoppedForNews atomic.Bool
	plannedAt               time.Time
	timing                  timing
}

func (c *Controller) begin(workload *v1alpha1.WorkloadApp, where *home.Home, journal *status.Journal) *pass {
	p := &pass{
		Controller: c, key: manifest.Key(workload), workload: workload, home: where, journal: journal,
		applier: where.Applier(manifest.WorkloadOwner, workload, journal),
	}
	remembered, _ := c.memories.LoadOrStore(p.key, &memory{})
	p.memory, _ = remembered.(*memory)
	return p
}

// Sync runs a pass in the home of the WorkloadApp's instance, once that is installed and takes it.
func (c *Controller) Sync(
	ctx context.Context, workload *v1alpha1.WorkloadApp, journal *status.Journal,
) *status.Outcome {
	target, err := c.Homes.Resolve(ctx, workload)
	if err != nil {
		return status.Of(err)
	}
	p := c.begin(workload, target.Home, journal)
	p.instance = target.Resource
	return p.run(ctx)
}

// run observes, plans, acts, and reports on what it observed.
func (p *pass) run(ctx context.Context) *status.Outcome {
	p.pacer.begin(p.key)
	defer p.pacer.planned(p.key, delivery.Batch{})
	state, err := p.observe(ctx)
	if err != nil {
		return status.Of(err)
	}
	if err := p.migrate(ctx, &state); err != nil {
		return status.Of(err)
	}
	p.restoreAtOnce(ctx, &state)

	planned, err := p.plan(ctx, state, p.decide)
	// Without the CRD, the plan would take a good spec for a wrong one.
	if err := cmp.Or(err, p.unread); err != nil {
		return status.Of(err)
	}
	rest := p.pacer.planned(p.key, planned.Batch)
	outcome := p.carryOut(ctx, &state, planned)
	if !p.gaveWay.Load() && !p.stoppedForNews.Load() {
		if outcome.After > 0 {
			outcome.After = max(outcome.After, rest)
		}
		return outcome
	}
	// The plan counts on all its writes, such as those of a deletionPolicy.
	if outcome.Kind == status.KindReady {
		outcome = status.Waiting(v1alpha1.ReasonProgressing, "Applications are still being updated")
	}
	return outcome.RecheckAfter(time.Millisecond)
}

// carryOut acts on a plan, starts what it needs from the background, and reports.
func (p *pass) carryOut(ctx context.Context, state *delivery.State, planned planned) *status.Outcome {
	result := planned.Result
	outcome := cmp.Or(planned.refusal, conclude(result))
	p.plannedAt, p.timing = p.Clock.Now(), p.timeReport(result, outcome)

	recorded, err := p.act(ctx, result)
	if recorded {
		p.memo = result.Memo
		p.compare(result.Questions)
		p.search(result.Search)
		p.measure(result.Rounds)
		if planned.refusal == nil {
			p.notify(state, result)
		}
	}
	if err == nil {
		p.diagnose(result.Suspects)
		if p.putsOffReport() {
			return p.putOff().RecheckAfter(result.RecheckAfter)
		}
	}
	// People see what waits even when a write has failed, but no rollout that has not been stored.
	p.reportBlocked(result)
	if recorded && planned.refusal == nil {
		reportProgress(p.workload, result)
	}
	if err != nil {
		return status.Of(err)
	}
	p.reportedAt, p.owesReport = p.Clock.Now(), false
	return outcome.RecheckAfter(result.RecheckAfter)
}

// Forget drops what is held in memory for a WorkloadApp, and ends its work in the background.
func (c *Controller) Forget(key types.NamespacedName) {
	c.recordSets.Delete(key)
	c.memories.Delete(key)
	c.pacer.forget(key)
	c.Transitions.Forget(key)
	c.cancelJobs(key)
}

// cancelJobs ends all of a WorkloadApp's work in the background.
func (c *Controller) cancelJobs(key types.NamespacedName) {
	c.checks.CancelAll(key)
	c.comparisons.CancelAll(key)
	c.searches.CancelAll(key)
	c.notifications.CancelAll(key)
	c.diagnoses.CancelAll(key)
}
