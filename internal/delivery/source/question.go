package source

import (
	"cmp"
	"slices"
	"strings"

	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/kube/manifest"
)

// Revisions holds one for each source of an Application.
type Revisions = []string

// Question asks what new revisions do to one Application. Only argocd-server can say, so it is answered between passes.
type Question struct {
	// Application is rendered with the spec that it has.
	Application *argocd.Application `json:"-"`
	// Subject is the same for Applications that render alike.
	Subject string
	After   Revisions
	// Earlier are compared with After.
	Earlier []Revisions
	// Changes are those that After may take back.
	Changes []Change
}

// Change is what one rollout did to an Application's revisions.
type Change struct{ From, To Revisions }

// Verdict says whether a revision takes a change back, which cannot always be told.
type Verdict int

// The verdicts, the weakest first.
const (
	No Verdict = iota
	// Hidden means that only the data of Secrets could tell.
	Hidden
	// Maybe means that something could not be rendered. It counts as a revert, which is the safe side.
	Maybe
	Yes
)

// Answer has an entry for each of a Question's.
type Answer struct {
	Likeness  []Likeness
	TakesBack []Verdict
	// Failure says why some could not be told.
	Failure string
	// Commit is blank unless the new revisions make a difference, and its message could be read.
	Commit Commit
}

// Commit is one in Git, with the first line of its message.
type Commit struct{ ID, Subject string }

// NewCommit returns the first source that would get another commit than its Application has, or -1.
func (q *Question) NewCommit() int {
	sources, running := q.Application.Spec.AllSources(), q.Application.Status.Sync.AllRevisions()
	for i := range min(len(sources), len(running), len(q.After)) {
		if sources[i].Chart == "" && argocd.IsCommit(q.After[i]) && q.After[i] != running[i] {
			return i
		}
	}
	return -1
}

// Key identifies a question, so that a later pass that has the same one finds the answer.
func (q *Question) Key() string { return render.Digest(q) }

// Changed is true if the new revisions are known to render like none of the earlier ones.
func (a *Answer) Changed() bool {
	return len(a.Likeness) > 0 && !slices.ContainsFunc(a.Likeness, func(l Likeness) bool { return l != Different })
}

// BySubject groups the questions that one Application's renderings can answer, in the order of their first.
func BySubject(questions []*Question) (groups [][]*Question) {
	positions := map[string]int{}
	for _, question := range questions {
		if _, known := positions[question.Subject]; !known {
			positions[question.Subject], groups = len(groups), append(groups, nil)
		}
		groups[positions[question.Subject]] = append(groups[positions[question.Subject]], question)
	}
	return groups
}

// Renderings answers questions of one subject, and renders each of their revisions once.
type Renderings struct {
	Manifests func(Revisions) ([]string, error)

	known map[string]attempt
}

// attempt has a rendering, or says why not.
type attempt struct {
	rendering *Rendering
	failure   string
}

func (r *Renderings) at(revisions Revisions) attempt {
	key := strings.Join(revisions, " ")
	one, tried := r.known[key]
	if tried {
		return one
	}
	texts, err := r.Manifests(revisions)
	if err == nil {
		one.rendering, err = parse(texts)
	}
	if err != nil {
		one.failure = err.Error()
	}
	r.known = manifest.Merge(r.known, map[string]attempt{key: one})
	return one
}

// Answer is Unknown or Maybe where a rendering fails.
func (r *Renderings) Answer(q *Question) (answer Answer) {
	at := func(revisions Revisions) *Rendering {
		one := r.at(revisions)
		answer.Failure = cmp.Or(answer.Failure, one.failure)
		return one.rendering
	}
	for _, earlier := range q.Earlier {
		answer.Likeness = append(answer.Likeness, compare(at(earlier), at(q.After)))
	}
	for _, change := range q.Changes {
		answer.TakesBack = append(answer.TakesBack, reverts(at(change.From), at(change.To), at(q.After)))
	}
	return answer
}
