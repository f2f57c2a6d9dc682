package workload

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/argocd/home"
	"github.com/argofleet/argofleet/internal/delivery/notify"
	"github.com/argofleet/argofleet/internal/delivery/source"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/internal/kube/pool"
)

const (
	// comparisonTime bounds how long a commit waits to be recorded. What has not been compared
	// by then counts as changed.
	comparisonTime = 30 * time.Second
	// patienceTime is the most that is added while renderings keep coming, and show no change.
	patienceTime = 270 * time.Second
	// maxRenderings is how many one batch of questions asks of argocd-server at once.
	maxRenderings = 4
)

var errComparisonTime = errors.New("comparing took over " + comparisonTime.String())

// answers are by the key of their question.
type answers = map[string]source.Answer

// comparison is the questions about one change, which several passes may add to.
type comparison struct {
	asked sets.Set[string]
	began time.Time

	// Each answer is stored as it comes, and not as its job's result: the job may still be
	// waiting for a question that no pass has any more.
	mutex   sync.Mutex
	answers answers
	// rendered counts the renderings that have come, of about as many as are needed.
	rendered, needed int
	changed          bool
}

// renderFunc returns the manifests of an Application at other revisions.
type renderFunc func(application *argocd.Application, revisions []string) ([]string, error)

// commitFunc returns the commit that a question is about, if it can.
type commitFunc func(*source.Question) source.Commit

// compare has argocd-server answer, in the background, the questions that are new. With none open, the
// comparison is over. A pass's questions make one job, so that they share a client and cause one more pass.
func (p *pass) compare(questions []*source.Question) {
	if len(questions) == 0 {
		p.comparison = nil
		p.comparisons.CancelAll(p.key)
		return
	}
	if p.comparison == nil {
		// Later questions get no time of their own, or a stream of commits would keep any from being recorded.
		p.comparison = &comparison{asked: sets.New[string](), began: p.Clock.Now(), answers: answers{}}
	}
	var fresh []*source.Question
	for _, question := range questions {
		if key := question.Key(); !p.comparison.asked.Has(key) {
			p.comparison.asked.Insert(key)
			fresh = append(fresh, question)
		}
	}
	if len(fresh) == 0 {
		return
	}
	where, current := p.home, p.comparison
	current.expect(len(fresh))
	run := func(ctx context.Context, _ int) (struct{}, time.Time) {
		current.answerAll(fresh, commitsOf(ctx, where), current.rendererOf(ctx, where))
		return struct{}{}, time.Time{}
	}
	p.comparisons.Ask(p.key, pool.Job[struct{}, struct{}]{Key: fresh[0].Key(), Run: run})
}

// observeAnswers returns what the comparison has found so far.
func (p *pass) observeAnswers() answers {
	if p.comparison == nil {
		return nil
	}
	p.comparison.mutex.Lock()
	defer p.comparison.mutex.Unlock()
	return maps.Clone(p.comparison.answers)
}

func (c *comparison) expect(questions int) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.needed += 2 * questions
}

// withDeadline bounds one request. Each rendering earns its share of patienceTime, so a comparison that is
// slow only because a hundred WorkloadApps follow one repository is seen through, and a server that hangs is not.
// Once something is known to have changed there will be a rollout anyway, and that is kept waiting no longer.
func (c *comparison) withDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	deadline := c.began.Add(comparisonTime)
	if !c.changed && c.needed > 0 {
		deadline = deadline.Add(patienceTime * time.Duration(min(c.rendered, c.needed)) / time.Duration(c.needed))
	}
	return context.WithDeadlineCause(ctx, deadline, errComparisonTime)
}

// answerAll answers every question. A failure is part of its answer, so that the commit is recorded anyway.
func (c *comparison) answerAll(questions []*source.Question, commit commitFunc, render renderFunc) {
	var group errgroup.Group
	group.SetLimit(maxRenderings)
	for _, alike := range source.BySubject(questions) {
		group.Go(func() error {
			renderings := source.Renderings{Manifests: func(revisions []string) ([]string, error) {
				manifests, err := render(alike[0].Application, revisions)
				if err == nil {
					c.noteRendering()
				}
				return manifests, err
			}}
			for _, question := range alike {
				answer := renderings.Answer(question)
				if slices.Contains(answer.Likeness, source.Different) {
					answer.Commit = commit(question)
				}
				c.noteAnswer(question.Key(), answer)
			}
			return nil
		})
	}
	_ = group.Wait()
}

func (c *comparison) noteRendering() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.rendered++
}

func (c *comparison) noteAnswer(key string, answer source.Answer) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.answers[key], c.changed = answer, c.changed || answer.Changed()
}

// rendererOf looks for a home's argocd-server once. If there is none to be had, each rendering says why.
func (c *comparison) rendererOf(ctx context.Context, where *home.Home) renderFunc {
	lookUp, cancel := c.withDeadline(ctx)
	defer cancel()
	server, unavailable := where.API(lookUp)
	return func(application *argocd.Application, revisions []string) ([]string, error) {
		ctx, cancel := c.withDeadline(ctx)
		defer cancel()
		if err := errors.Join(unavailable, context.Cause(ctx)); err != nil {
			return nil, err
		}
		manifests, err := server.Manifests(ctx, application, revisions)
		if err != nil {
			return nil, err
		}
		return manifests, checkUnchanged(ctx, where, application)
	}
}

// commitsOf tells of each commit only the first time, which is enough for the rollout that brings it.
func commitsOf(ctx context.Context, where *home.Home) commitFunc {
	var seen sync.Map
	return func(question *source.Question) source.Commit {
		at := question.NewCommit()
		if at < 0 {
			return source.Commit{}
		}
		id := question.After[at]
		if _, again := seen.LoadOrStore(id, true); again {
			return source.Commit{}
		}
		return source.Commit{ID: id, Subject: notify.Subject(commitMessage(ctx, where, question.Application, at, id))}
	}
}

// checkUnchanged makes sure that what was rendered is the spec that the question is about.
func checkUnchanged(ctx context.Context, where *home.Home, asked *argocd.Application) error {
	now := &argocd.Application{}
	if err := where.Applications.Get(ctx, manifest.Key(asked), now); err != nil {
		return err
	}
	if !argocd.SameButForRevisions(now.Spec.AllSources(), asked.Spec.AllSources()) {
		return errors.New("the spec of Application " + asked.Name + " changed meanwhile")
	}
	return nil
}
