package rollout

import (
	"cmp"
	"slices"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery/plan"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/delivery/source"
	"github.com/argofleet/argofleet/internal/kube/names"
)

// comparison finds out what a draft's revisions change.
//
// A target that renders as it did stays at its earlier revisions. So from here on, a commit
// to another folder and a revert are plain to see: they make the same Application as before.
type comparison struct {
	*Recorder
	next  *Rollout
	steps []step
	asked map[string]bool
	// verdicts says, for each step and app that has other revisions now, whether those revert it.
	verdicts map[stepOfApp]*source.Verdict
	// differs holds, for each rollout that has undone itself, the apps that have been seen to render otherwise.
	differs map[*Rollout]map[string]bool
}

type stepOfApp struct {
	step
	app string
}

// compare puts what is known into a draft, and what is not into Questions.
func (r *Recorder) compare(next *Rollout) {
	c := &comparison{
		Recorder: r, next: next, steps: r.stepsInFlight(false),
		asked: map[string]bool{}, verdicts: map[stepOfApp]*source.Verdict{}, differs: map[*Rollout]map[string]bool{},
	}
	undone := []*Rollout{r.Last(func(earlier *Rollout) bool { return earlier.Withdrawn })}
	for _, earlier := range r.All {
		if earlier.Withdrawn && earlier.Automatic && !earlier.Settled && len(earlier.Stages) > 0 {
			undone, c.differs[earlier] = append(undone, earlier), map[string]bool{}
		}
	}
	for _, stage := range r.Stages {
		earlier := []*Rollout{r.head(), stage.Target, stage.Passed, r.passedBefore(stage, stage.Passed)}
		earlier = append(earlier, undone...)
		for cluster, app := range r.eachTarget(stage.Clusters, next, nil) {
			if cluster.Registered() {
				c.compareTarget(stage, target{cluster, app}, earlier)
			}
		}
	}
	for key, verdict := range c.verdicts {
		switch number := key.to.Number(); {
		case verdict == nil || *verdict == source.Maybe:
			next.MayTakeBack = append(next.MayTakeBack, number)
		case *verdict == source.Yes:
			next.TakesBack = append(next.TakesBack, number)
		}
	}
	// After an automatic Undo nobody need approve a fix, so it has to be shown to be one.
	for failed, differs := range c.differs {
		told := func(app string) bool { return differs[app] }
		next.HoldsUndone = next.HoldsUndone || r.mayHold(next, failed, r.beforeUndone(failed), r.Goal(), told)
	}
}

// compareTarget looks for revisions, among those of some rollouts, at which a target renders as it will in the draft.
func (c *comparison) compareTarget(stage *Stage, t target, rollouts []*Rollout) {
	cluster, app := t.cluster, t.app
	wanted := c.Desired(c.next, cluster, app)
	if !wanted.Usable() || wanted.Revisions == nil {
		return
	}
	var earlier []Desired
	for _, r := range rollouts {
		before := c.Desired(r, cluster, app)
		if !before.Usable() || !before.App.SameAs(wanted.App) {
			continue
		}
		if c.hasSeen(&before, wanted.Revisions) {
			c.keepRevisions(c.next, cluster, app, &before)
			return
		}
		earlier = append(earlier, before)
	}
	question, steps := &source.Question{After: wanted.Revisions}, []step(nil)
	question.Changes, steps = c.changesOf(cluster, app, &wanted)
	live := c.Fleet.Live(cluster, app)
	if live == nil || cluster.Unreachable || !live.Compared() || !sameRepositories(live, wanted.App) {
		return
	}
	// Argo CD renders only the spec that an Application has.
	if spec := wanted.Spec(); argocd.SameButForRevisions(live.Spec.AllSources(), spec.AllSources()) {
		running := wanted.App.Running(live)
		earlier = distinct(append(earlier, Desired{Revisions: running, origin: running}), wanted.Revisions)
	} else {
		earlier = nil
	}
	for _, before := range earlier {
		question.Earlier = append(question.Earlier, before.Revisions)
	}
	answer, known := c.ask(question, live)
	if known {
		c.takeLikeness(cluster, app, earlier, answer.Likeness)
		c.takeDifferences(t, earlier, answer.Likeness)
		c.takeVerdicts(stage, t, steps, answer.TakesBack)
	}
}

// hasSeen reports whether some revisions are the latest that a rollout knows for a target.
func (c *comparison) hasSeen(d *Desired, revisions []string) bool {
	return slices.Equal(revisionsFor(d.App, c.contentOf(d.Rollout).latest, nil), revisions)
}

// distinct leaves out the revisions that need no rendering: unknown ones, repeats, and the wanted ones themselves.
func distinct(earlier []Desired, wanted []string) (kept []Desired) {
	for _, one := range earlier {
		same := func(other Desired) bool { return slices.Equal(other.Revisions, one.Revisions) }
		if one.Revisions != nil && !slices.Equal(one.Revisions, wanted) && !slices.ContainsFunc(kept, same) {
			kept = append(kept, one)
		}
	}
	return kept
}

// sameRepositories is true if Argo CD could render an Application at the app's revisions at all.
func sameRepositories(live *argocd.Application, app *render.App) bool {
	return slices.EqualFunc(live.Spec.AllSources(), app.Spec.AllSources(), func(a, b v1alpha1.Source) bool {
		return a.RepoURL == b.RepoURL && a.Chart == b.Chart
	})
}

// changesOf returns the revisions in flight for a target that the draft's might revert.
func (c *comparison) changesOf(
	cluster *render.Cluster, app string, wanted *Desired,
) (changes []source.Change, steps []step) {
	head := c.Desired(c.head(), cluster, app)
	if head.App != nil && c.hasSeen(&head, wanted.Revisions) {
		return nil, nil // These revisions were judged when they came.
	}
	for _, s := range c.steps {
		from, to := c.Desired(s.from, cluster, app), c.Desired(s.to, cluster, app)
		alike := func(d *Desired) bool { return d.Usable() && slices.Equal(d.App.Refs, wanted.App.Refs) }
		if !alike(&from) || !alike(&to) ||
			slices.Equal(from.Revisions, to.Revisions) || slices.Equal(to.Revisions, wanted.Revisions) {
			continue
		}
		changes, steps = append(changes, source.Change{From: from.Revisions, To: to.Revisions}), append(steps, s)
		// No answer counts as a revert. But an app that only dead clusters have would then stop every rollout.
		if _, known := c.verdicts[stepOfApp{s, app}]; !known && !cluster.Unreachable {
			c.verdicts[stepOfApp{s, app}] = nil
		}
	}
	return changes, steps
}

// ask returns the answer once there is one, and until then adds the question to Questions.
func (c *comparison) ask(question *source.Question, live *argocd.Application) (source.Answer, bool) {
	if len(question.Earlier)+len(question.Changes) == 0 {
		return source.Answer{}, false
	}
	question.Application, question.Subject = live, subjectOf(live)
	key := question.Key()
	answer, known := c.Answers[key]
	if !known && !c.asked[key] {
		c.asked[key], c.Questions = true, append(c.Questions, question)
	}
	c.next.Uncompared = cmp.Or(c.next.Uncompared, names.Shorten(answer.Failure, plan.MaxMessage))
	// A stage that lags is also asked about commits that earlier rollouts brought.
	brought := func(resolved v1alpha1.ResolvedRevision) bool { return resolved.Revision == answer.Commit.ID }
	if head := c.head(); answer.Commit.ID != "" && head != nil && !slices.ContainsFunc(head.revisions(), brought) {
		c.next.Subject = cmp.Or(c.next.Subject, answer.Commit.Subject)
	}
	return answer, known
}

// subjectOf lets one Application speak for others only if it is a plain folder. A chart can
// see its cluster's version and APIs.
func subjectOf(live *argocd.Application) string {
	sources := argocd.WithoutRevisions(live.Spec.AllSources())
	if live.Status.SourceType == "Directory" && len(live.Spec.Sources) == 0 && sources[0].Directory == nil {
		return render.Digest(sources)
	}
	return live.Name + " " + render.Digest(sources)
}

// takeLikeness notes in the draft the first earlier revisions that render the same, or else the same but for Secrets.
func (c *comparison) takeLikeness(cluster *render.Cluster, app string, earlier []Desired, likeness []source.Likeness) {
	compared := &c.recordedCluster(c.next, cluster).compared
	if i := slices.Index(likeness, source.Same); i >= 0 {
		put(compared, app, &v1alpha1.RecordedComparison{SameAs: earlier[i].Revisions})
	} else if i := slices.Index(likeness, source.SameButForSecrets); i >= 0 {
		put(compared, app, &v1alpha1.RecordedComparison{SameAs: earlier[i].origin, ButForSecrets: true})
	}
}

// takeDifferences lets one cluster speak for all, so that a dead one keeps no fix waiting.
func (c *comparison) takeDifferences(t target, earlier []Desired, likeness []source.Likeness) {
	for failed, differs := range c.differs {
		revisions := c.Desired(failed, t.cluster, t.app).Revisions
		i := slices.IndexFunc(earlier, func(before Desired) bool { return slices.Equal(before.Revisions, revisions) })
		differs[t.app] = differs[t.app] || (i >= 0 && likeness[i] == source.Different)
	}
}

// takeVerdicts lets one Yes decide, and one No speak for the clusters for which it could not be told.
func (c *comparison) takeVerdicts(stage *Stage, t target, steps []step, verdicts []source.Verdict) {
	for i, verdict := range verdicts {
		key, begun := stepOfApp{steps[i], t.app}, steps[i].to.Stages[stage.Name]
		// A step for which Argo CD found nothing to sync changed no Secret that could be reverted.
		if verdict == source.Hidden && begun != nil && c.Fleet.Untouched(t.cluster, t.app, key.to, begun.StartedAt) {
			verdict = source.No
		} else if verdict == source.Hidden {
			verdict = source.Maybe
		}
		if known := c.verdicts[key]; known == nil || *known == source.Maybe || verdict == source.Yes {
			c.verdicts[key] = &verdict
		}
	}
}

// keepRevisions gives a draft's target what an earlier rollout knows of it.
func (r *Recorder) keepRevisions(next *Rollout, cluster *render.Cluster, app string, before *Desired) {
	m, own := r.recordedCluster(next, cluster), r.Desired(next, cluster, app).Revisions
	switch {
	case m == nil || !next.Spec.Pinned:
	case !slices.Equal(before.Revisions, own):
		put(&m.compared, app, &v1alpha1.RecordedComparison{SameAs: before.Revisions})
	case !slices.Equal(before.origin, own):
		put(&m.compared, app, &v1alpha1.RecordedComparison{SameAs: before.origin, ButForSecrets: true})
	}
}
