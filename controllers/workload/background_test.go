package workload

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery/converge"
	"github.com/argofleet/argofleet/internal/delivery/source"
)

// wakes waits for the background to be idle, and takes what is in the queue.
func (f *fixture) wakes() (count int) {
	synctest.Wait()
	for ; f.queue.Len() > 0; count++ {
		request, _ := f.queue.Get()
		f.queue.Done(request)
	}
	return count
}

// readThrough has the home's live reads call read, and fail with what that returns.
func (f *fixture) readThrough(read func(context.Context) error) {
	f.home.Live = interceptor.NewClient(f.Live.(client.WithWatch), interceptor.Funcs{
		Get: func(ctx context.Context, _ client.WithWatch, _ client.ObjectKey, _ client.Object, _ ...client.GetOption) error {
			return read(ctx)
		},
		List: func(ctx context.Context, _ client.WithWatch, _ client.ObjectList, _ ...client.ListOption) error {
			return read(ctx)
		},
	})
}

func TestADiagnosisIsRepeatedEverMoreSlowlyWhileAPassAsksForIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		f.apply("platform", web)
		var reads atomic.Int32
		f.readThrough(func(context.Context) error { reads.Add(1); return errors.New("no answer") })
		p, suspects := f.pass(), []converge.Suspect{{Key: "web", Application: "web"}}
		for round, seconds := range []time.Duration{5, 10, 20, 40, 60, 60} {
			p.diagnose(suspects)
			equal(t, "a wake for the result", f.wakes() == 1, round == 0)
			time.Sleep(seconds*time.Second - time.Millisecond)
			equal(t, "wakes before it expires", f.wakes(), 0)
			time.Sleep(time.Millisecond)
			equal(t, "wakes when it does", f.wakes(), 1)
		}
		time.Sleep(time.Hour)
		equal(t, "reads", reads.Load(), 6)
		equal(t, "results", len(f.diagnoses.Results(p.key)), 1)
		p.diagnose(nil)
		equal(t, "results once it is healthy", len(f.diagnoses.Results(p.key)), 0)
	})
}

func TestDiagnosesThatOutlastTheirPauseStillExpireTogether(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		f.apply("platform", web)
		var reads atomic.Int64
		f.readThrough(func(context.Context) error {
			time.Sleep(firstPause + time.Duration(reads.Add(1))*time.Second)
			return errors.New("no answer")
		})
		p, suspects := f.pass(), []converge.Suspect{{Key: "db", Application: "db"}, {Key: "web", Application: "web"}}
		p.diagnose(suspects)
		for range 2*firstPause/time.Second - 1 {
			time.Sleep(time.Second)
			if f.wakes() > 0 {
				p.diagnose(suspects)
			}
		}
		equal(t, "results", len(f.diagnoses.Results(p.key)), 2)
		equal(t, "reads before the second pause is over", reads.Load(), 2)
		time.Sleep(time.Second)
		equal(t, "wakes when it is", f.wakes(), 1)
		time.Sleep(time.Hour)
		equal(t, "later wakes", f.wakes(), 0)
	})
}

func TestAnAnswerDoesNotWaitForTheRestOfItsBatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		f.apply("platform", web)
		quick := &source.Question{Earlier: []source.Revisions{{"quick"}}}
		slow := &source.Question{Subject: "slow", Earlier: []source.Revisions{{"slow"}}}
		p := f.pass()
		p.comparison = &comparison{answers: answers{}}
		go p.comparison.answerAll([]*source.Question{slow, quick}, noCommit, func(_ *argocd.Application, at []string) ([]string, error) {
			if slices.Contains(at, "slow") {
				<-t.Context().Done()
			}
			return nil, nil
		})
		synctest.Wait()
		found := f.pass().observeAnswers()
		equal(t, "answers", len(found), 1)
		equal(t, "likenesses of the quick one", len(found[quick.Key()].Likeness), 1)
	})
}

func TestAllQuestionsAboutOneChangeShareOneDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		f.apply("platform", web)
		var batches atomic.Int32
		f.readThrough(func(ctx context.Context) error { batches.Add(1); <-ctx.Done(); return ctx.Err() })
		questions := []*source.Question{
			{Subject: "db", Earlier: []source.Revisions{{"a"}}}, {Subject: "web", Earlier: []source.Revisions{{"a"}}},
		}
		for _, open := range [][]*source.Question{questions[:1], questions[:1], questions} {
			equal(t, "answers so far", len(f.pass().observeAnswers()), 0)
			f.pass().compare(open)
			time.Sleep(comparisonTime / 3)
		}
		equal(t, "wakes", f.wakes(), 1)
		equal(t, "batches", batches.Load(), 2)
		for _, question := range questions {
			failure := f.pass().observeAnswers()[question.Key()].Failure
			equal(t, "the deadline being named in "+failure, strings.Contains(failure, "comparing took over 30s"), true)
		}

		// The next change has its own time, and none of these answers.
		f.pass().compare(nil)
		f.pass().compare(questions)
		equal(t, "wakes", f.wakes(), 0)
		equal(t, "answers", len(f.pass().observeAnswers()), 0)
	})
}

func TestADiagnosisReadsOnlyWorkloadsAndForATenantOnlyInItsAppsNamespace(t *testing.T) {
	f := newFixture(t)
	f.apply("platform", web)
	// The fake client would drop the fields that the Application's type lacks.
	f.home.Live = interceptor.NewClient(f.Live.(client.WithWatch), interceptor.Funcs{
		Get: func(_ context.Context, _ client.WithWatch, _ client.ObjectKey, into client.Object, _ ...client.GetOption) error {
			into.(*unstructured.Unstructured).Object = *parse[map[string]any](t, `{spec: {destination: {namespace: shop}}, status: {
  resources: [{kind: Service, namespace: shop, name: web}, {group: apps, kind: Deployment, namespace: shop, name: web},
    {kind: Pod, namespace: kube-system, name: etcd}],
  operationState: {syncResult: {resources: [{group: apps, kind: Deployment, namespace: shop, name: web, status: Synced},
    {group: batch, kind: Job, namespace: shop, name: hook}]}}}}`)
			return nil
		},
	})
	for instanceNamespace, want := range map[string]string{namespace: "web etcd hook", "someone-elses": "web hook"} {
		p := f.pass()
		p.instance.Namespace = instanceNamespace
		resources, err := p.resourcesWithPods(t.Context(), "web")
		f.must(err)
		var names []string
		for _, resource := range resources {
			names = append(names, resource.Name)
		}
		equal(t, "with the instance in "+instanceNamespace, strings.Join(names, " "), want)
	}
}
