package delivery

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery/converge"
	"github.com/argofleet/argofleet/internal/delivery/health"
	"github.com/argofleet/argofleet/internal/delivery/plan"
	"github.com/argofleet/argofleet/internal/delivery/prune"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/delivery/rollout"
	"github.com/argofleet/argofleet/internal/delivery/source"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/internal/kube/names"
)

// pass holds one Result in the making.
type pass struct {
	Result
	state     *State
	selection render.Selection
	history   *rollout.History
	fleet     *converge.Fleet
	pruner    *prune.Pruner
	// dependencies are the WorkloadApps in dependsOn, directly or not.
	dependencies []*dependency
	// rolledBack holds the refs of the Applications that follow theirs, and that a person has rolled back.
	rolledBack []string
	// cutback is zero within the limits, and leftOut names the clusters that it costs.
	cutback cutback
	leftOut []string
	// cache is empty unless the state has one. Its history, refs and fleet count only if resumed is true.
	cache   *Cache
	resumed bool
}

// begin connects the packages to one plan, and reads the history.
func begin(state *State) *pass {
	p := &pass{state: state, cache: &Cache{}, Result: Result{Plan: &plan.Plan{Now: state.Now}}}
	assessor := &health.Assessor{
		Plan: p.Plan, Home: state.Home, Find: state.Find, Clusters: state.Clusters,
		Windows: state.Windows, Version: state.Version,
	}
	if assessor.Find == nil {
		assessor.Find = func(string) *argocd.Application { return nil }
	}
	p.history = rollout.Open(p.Plan, state.Workload, state.Home, state.Installed(), state.Records, state.Applications)
	p.history.Found = state.found().Folders
	holds := prune.NewHolds(p.Plan, state.Workload)
	p.fleet = &converge.Fleet{
		Plan: p.Plan, Assessor: assessor, History: p.history, Workload: state.Workload, Holds: holds,
		Causes: state.Causes, Awaits: p.awaits, Repositories: state.Repositories, LacksProject: state.LacksProject,
	}
	p.pruner = &prune.Pruner{
		Plan: p.Plan, Assessor: assessor, Workload: state.Workload, Clusters: state.Clusters, Holds: holds,
		ProjectGone: state.ProjectGone, KeptProjectsGone: state.KeptProjectsGone, KeptBy: p.fleet.KeptBy,
		Dependents: p.dependents, ProjectFor: p.fleet.ProjectFor, KnownApps: sync.OnceValue(p.history.KnownApps),
	}
	return p
}

// next takes all the steps of a pass. Next, in limits.go, calls it.
func (p *pass) next() (*Result, error) {
	state := *p.state
	resolvers, refs, err := p.prepare()
	// A commit may mend what is refused, so the folders still have to be watched.
	if len(state.Workload.Spec.AppsFrom) > 0 && err != nil && errors.Is(err, p.history.Refused) {
		return awaitFolders(state), nil
	} else if err != nil {
		return nil, err
	}
	resolved := resolvers.Read()
	p.search(resolvers, &resolved)
	if !p.history.PinRevisions {
		// A commit that was looked up only for its folders may not have reached the Applications yet.
		maps.DeleteFunc(resolved.Revisions, func(id, _ string) bool { return !slices.Contains(p.rolledBack, id) })
		maps.Copy(resolved.Revisions, refs.Agreed(p.fleet.Reports()))
	}

	// Decisions come first: an Undo withdraws the rollouts that its author could know of.
	decider := &rollout.Decider{History: p.history, Fleet: p.fleet, Verified: state.Verified}
	p.Rulings = decider.Decide(state.Decisions)
	recorder := &rollout.Recorder{
		History: p.history, Fleet: p.fleet, Refs: refs, Resolved: resolved, Request: resolvers.Request,
		Absent: p.fleet.Absent(), After: p.after, Answers: state.Answers, Memo: state.Memo,
		Paused: p.cutback.allChanges,
	}
	p.Refreshed = recorder.Record()
	// While a ref cannot be looked up, the newest rollout may be the very one that a hotfix is for.
	if p.Refreshed && !resolved.LookedUpAt.IsZero() {
		decider.SpendPromotion()
	}
	p.Memo, p.Questions = recorder.Memo, recorder.Questions

	// Orphans are found before the stages advance, since a stage has not passed a removal until it is done.
	p.fleet.FindOrphans(p.pruner)
	p.PendingRemoval = p.pruner.Brake(p.history.Spent(), p.history.FromFolder)
	mayReturn := func(o *prune.Orphan) bool { return o.Stranded || (o.Braked && !o.Overtaken) }
	advancer := &rollout.Advancer{
		History: p.history, Fleet: p.fleet, LookedUpAt: resolved.LookedUpAt, Findings: state.Findings,
		ClustersMayReturn: p.pruner.Any(mayReturn) || len(p.selection.Matched) == 0, Delivered: state.Delivered,
	}
	advancer.Advance()
	p.Rounds = advancer.Rounds

	p.fleet.Converge()
	resolvers.Write(advancer.LookUpFrom)
	if !p.cutback.allChanges && (!p.history.PinRevisions || !p.clustersAway()) {
		resolvers.DropUnused()
	}
	p.fleet.PlanProject(p.pruner, p.fleet.LaidOut(), state.Resolvers)

	p.Stages, p.Rollouts = advancer.Report(), advancer.Close()
	p.Rollout, p.Halt, p.Outbox = p.history.Summary(), p.history.Halt(), p.history.Outbox()
	p.Transitions, p.Listings = p.history.Transitions, p.history.Listings()
	p.Refused, p.Batch = cmp.Or(p.pastLimit(), p.refusal()), p.batch()
	p.leaveCache()
	return p.finish(), nil
}

// prepare takes all the steps that can find the spec wrong. It returns what resolvers does.
func (p *pass) prepare() (*source.Resolvers, source.Refs, error) {
	if err := p.observe(); err != nil {
		return nil, nil, err
	}
	if err := p.findDependencies(); err != nil {
		return nil, nil, err
	}
	return p.resolvers()
}

// clustersAway is true while some cluster is missing or unregistered, as during a restore.
// The refs that it needs are unknown then.
func (p *pass) clustersAway() bool {
	return p.pruner.Any(func(o *prune.Orphan) bool { return o.Stranded }) ||
		slices.ContainsFunc(p.selection.Matched, func(cluster *render.Cluster) bool { return !cluster.Registered() })
}

// observe checks the spec, and finds each target's Application and its health.
func (p *pass) observe() error {
	if err := p.readSpec(); err != nil {
		return err
	}
	p.history.WarnOfSpec()
	p.fleet.LayOut(p.state.Applications, p.cache.fleet)
	return p.fleet.CheckProject(p.state.ProjectGone)
}

// readSpec works out the clusters, the apps and the stages.
func (p *pass) readSpec() (err error) {
	workload, c := p.state.Workload, p.cache
	if c.stages == nil {
		if c.selection, err = render.Select(workload, p.state.Clusters); err != nil {
			return err
		}
	}
	p.selection = c.selection
	if err := p.history.Ask(); err != nil {
		return err
	}
	p.cutBack()
	if c.stages == nil {
		if c.stages, err = rollout.NewStages(&workload.Spec.Rollout, p.selection.Matched); err != nil {
			return err
		}
	}
	if p.resumed = p.history.Resume(c.history); !p.resumed {
		c.refs, c.fleet = nil, nil
	}
	if err := p.checkSize(); err != nil {
		return err
	}
	stages := c.stages.Blank()
	p.history.SetStages(stages)
	p.pruner.Selection, p.pruner.Stages, p.pruner.Apps = p.selection, stages, p.history.Apps(p.history.Asked)
	return nil
}

// resolvers also returns all refs. Without pinRevisions Applications follow those, and only
// one that was rolled back needs a resolver.
func (p *pass) resolvers() (*source.Resolvers, source.Refs, error) {
	resolvers := p.newResolvers()
	if p.cutback.allChanges {
		return resolvers, source.Refs{}, nil
	}
	if !p.resumed || p.history.Revised() {
		p.cache.refs = p.findRefs()
	}
	refs := p.cache.refs
	if !p.history.PinRevisions {
		p.fleet.EachAsked(func(app *render.App, cluster *render.Cluster, live *argocd.Application) {
			if p.fleet.RolledBack(live) {
				resolvers.Refs.AddPinned(app, cluster, p.fleet.DestinationOf(app, cluster))
			}
		})
		p.rolledBack = slices.Collect(maps.Keys(resolvers.Refs))
		p.addListed(resolvers.Refs)
		return resolvers, refs, nil
	}
	resolvers.Refs = refs
	if err := refs.CheckPinnable(); err != nil {
		return nil, nil, tooLarge{err}
	}
	return resolvers, refs, nil
}

// findRefs is for a pass in which no cluster rests.
func (p *pass) findRefs() source.Refs {
	refs := source.Refs{}
	if !p.history.PinRevisions {
		p.fleet.EachAsked(func(app *render.App, _ *render.Cluster, _ *argocd.Application) { refs.AddFollowed(app) })
		return refs
	}
	p.fleet.EachAsked(func(app *render.App, cluster *render.Cluster, _ *argocd.Application) {
		refs.AddPinned(app, cluster, p.fleet.DestinationOf(app, cluster))
	})
	p.addListed(refs)
	return refs
}

func (p *pass) newResolvers() *source.Resolvers {
	workload, digest := p.state.Workload, p.history.Asked.Spec.SpecDigest
	if p.searches() {
		// The asked apps are those of an edit only once its folders are listed, which takes this look-up.
		digest = render.SpecDigest(&workload.Spec)
	}
	return &source.Resolvers{
		Plan: p.Plan, Workload: manifest.Key(workload), Home: p.state.Home,
		Live: p.state.Resolvers, Refs: source.Refs{}, Known: p.history.Resolved(),
		// A new spec may need a commit that was pushed just before it, and a promotion may mean one.
		Request: names.Hash(digest,
			workload.Annotations[v1alpha1.AnnotationPromote], workload.Annotations[v1alpha1.AnnotationRefresh]),
	}
}

func (p *pass) finish() *Result {
	p.Summary, p.Suspects, p.PendingAdoptions = p.fleet.Summary, p.fleet.Suspects, p.fleet.PendingAdoptions
	p.Sort()
	// A copy, so that all else of the pass can be collected while this is carried out.
	return new(p.Result)
}
