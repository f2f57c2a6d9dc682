package workload

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery/source"
)

func TestQuestionsOfOneSubjectShareTheirRenderings(t *testing.T) {
	var questions []*source.Question
	for _, subject := range []string{"db", "web"} {
		for _, earlier := range [][]source.Revisions{{{"a"}}, {{"b"}}, {{"a"}, {"b"}}} {
			questions = append(questions, &source.Question{Subject: subject, After: []string{"c"}, Earlier: earlier})
		}
	}
	var renderings atomic.Int32
	c := &comparison{answers: answers{}}
	c.answerAll(questions, noCommit, func(*argocd.Application, []string) ([]string, error) { renderings.Add(1); return nil, nil })
	equal(t, "answers and renderings", fmt.Sprint(len(c.answers), renderings.Load()), "6 6")
}

func TestASlowComparisonIsSeenThroughOnlyWhileItIsOnCourseAndFindsNoChange(t *testing.T) {
	const subjects = 40
	for name, test := range map[string]struct {
		each       time.Duration
		changes    bool
		took       time.Duration
		allAreTold bool
	}{
		"a busy server": {10 * time.Second, false, 200 * time.Second, true},
		"a change":      {7 * time.Second, true, 30 * time.Second, false},
		"a hung server": {time.Hour, false, 30 * time.Second, false},
		"a slow server": {25 * time.Second, false, 43500 * time.Millisecond, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			var questions []*source.Question
			for i := range subjects {
				questions = append(questions, &source.Question{Subject: fmt.Sprint(i), After: []string{"b"}, Earlier: []source.Revisions{{"a"}}})
			}
			c := &comparison{answers: answers{}, began: time.Now()}
			c.expect(subjects)
			c.answerAll(questions, noCommit, func(_ *argocd.Application, at []string) ([]string, error) {
				// So that all that ends at one moment is counted before anything begins.
				time.Sleep(time.Microsecond)
				ctx, cancel := c.withDeadline(t.Context())
				defer cancel()
				select {
				case <-time.After(test.each):
				case <-ctx.Done():
					return nil, context.Cause(ctx)
				}
				if test.changes {
					return []string{fmt.Sprintf(`{"revision": %q}`, at[0])}, nil
				}
				return nil, nil
			})
			told := 0
			for _, answer := range c.answers {
				if answer.Failure == "" {
					told++
				}
			}
			equal(t, "with "+name+", the time", time.Since(c.began).Truncate(time.Millisecond), test.took)
			equal(t, "with "+name+", all being told", told == subjects, test.allAreTold)
		})
	}
}

func noCommit(*source.Question) source.Commit { return source.Commit{} }
