package dashboard

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/test/clitest"
)

// listing tells an informer that the fake cannot begin a watch with what exists.
type listing struct{ client.WithWatch }

func (listing) IsWatchListSemanticsUnSupported() bool { return true }

func TestTheViewFollowsTheHubThroughALossAndARefusal(t *testing.T) {
	const secret, main = "hunter2", "instanceRef: {name: main}"
	shell := clitest.New(t, clitest.Resource("ArgoCDInstance", "name: main", "", ""),
		clitest.Resource("ManagedCluster", "name: prod, annotations: {note: "+secret+"}", main+", vars: {key: "+secret+"}", ""),
		clitest.Resource("WorkloadApp", "name: platform", main+`, clusters: {selector: {}, fromNamespaces: [argocd]}, apps: [{name: web, source: {helm: {values: "key: `+secret+`"}}}]`, ""))
	// One of these paces errors by the real clock, and in a bubble would sleep for years.
	utilruntime.ErrorHandlers = nil
	synctest.Test(t, func(t *testing.T) {
		var lost, forbidden atomic.Bool
		forbidden.Store(true)
		h := &hub{clock: clock.RealClock{}, scope: scope{Namespace: clitest.Namespace}, stream: newStream()}
		h.client = listing{interceptor.NewClient(shell.Cluster, interceptor.Funcs{
			List: func(ctx context.Context, c client.WithWatch, list client.ObjectList, options ...client.ListOption) error {
				if _, is := list.(*v1alpha1.WorkloadAppList); is && forbidden.Load() {
					return apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("no"))
				}
				return c.List(ctx, list, options...)
			},
		})}
		h.ping = func(context.Context) error { return map[bool]error{true: errors.New("no route")}[lost.Load()] }
		go h.follow(t.Context())
		expect := func(phrases ...string) {
			t.Helper()
			time.Sleep(2 * time.Minute)
			latest, _ := h.stream.current()
			text := argocd.JSON(latest)
			for _, phrase := range append(phrases, "!"+secret) {
				if phrase, unwanted := strings.CutPrefix(phrase, "!"); strings.Contains(text, phrase) == unwanted {
					t.Errorf("the view having %s is %t: %s", phrase, unwanted, text)
				}
			}
		}
		expect(`"loaded":true`, `"kind":"WorkloadApps","namespace":"argocd","why":"forbidden"`, "cluster/argocd/prod", `!"lost"`)
		forbidden.Store(false)
		expect("!forbidden", "workload/argocd/platform", `"app":"web"`, `"fromNamespaces":["argocd"]`)

		lost.Store(true)
		expect(`"lost":"no route"`, "cluster/argocd/prod")
		shell.Put(clitest.Resource("ManagedCluster", "name: new", main, ""))
		expect("!cluster/argocd/new")
		lost.Store(false)
		expect(`!"lost"`, "cluster/argocd/new")

		t.Cleanup(func() { time.Sleep(time.Minute) })
	})
}

func TestApplicationsAreReadOnlyOnceTheFirstViewIsServed(t *testing.T) {
	shell := clitest.New(t, clitest.Resource("ArgoCDInstance", "name: main", "", ""),
		clitest.Resource("WorkloadApp", "name: platform", "instanceRef: {name: main}, clusters: {selector: {}}", ""))
	for _, hasPage := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			var read atomic.Bool
			h := &hub{clock: clock.RealClock{}, scope: scope{Namespace: clitest.Namespace}, stream: newStream()}
			h.client = listing{interceptor.NewClient(shell.Cluster, interceptor.Funcs{
				List: func(ctx context.Context, c client.WithWatch, list client.ObjectList, options ...client.ListOption) error {
					switch list.(type) {
					case *v1alpha1.ManagedClusterList:
						time.Sleep(2 * time.Second)
					case *argocd.ApplicationList:
						read.Store(true)
					}
					return c.List(ctx, list, options...)
				},
			})}
			h.ping = func(context.Context) error { return nil }
			go h.follow(t.Context())
			if hasPage {
				go h.stream.ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil))
			}
			expect := func(when string, wait time.Duration, want bool) {
				if time.Sleep(wait); read.Load() != want {
					t.Errorf("with a page %t, Applications being read %s is %t", hasPage, when, !want)
				}
			}
			expect("before there is a view", time.Second, false)
			expect("once there is one", 2*time.Second, hasPage)
			expect("in the end", maxHeadStart, true)
			t.Cleanup(func() { time.Sleep(time.Minute) })
		})
	}
}

func TestAPageIsSentOnlyWhatHasChanged(t *testing.T) {
	before := parts{}.with("same", 1).with("changed", 1).with("gone", 1)
	changes := parts{}.with("same", 1).with("changed", 2).with("new", 1).since(before)
	if got := argocd.JSON(changes); got != `{"changed":2,"gone":null,"new":1}` {
		t.Errorf("the changes are %s", got)
	}
}
