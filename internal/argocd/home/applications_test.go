package home

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"

	"github.com/argofleet/argofleet/internal/argocd"
)

func applicationText(i int) string {
	return fmt.Sprintf(`{"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "spec": {"project": "p"},
		"metadata": {"name": "a%d", "namespace": "argocd", "resourceVersion": "7", "annotations": {"others": "large"}}}`, i)
}

func sourceAt(t *testing.T, serve http.HandlerFunc) applicationSource {
	t.Helper()
	server, scheme := httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
		response.Header().Set("Content-Type", "application/json")
		serve(response, request)
	})), runtime.NewScheme()
	t.Cleanup(server.Close)
	if err := argocd.AddToScheme(scheme); err != nil {
		t.Fatal(err)
	}
	source, err := newApplicationSource(access{config: &rest.Config{Host: server.URL, QPS: -1}, http: server.Client(), scheme: scheme}, "argocd")
	if err != nil {
		t.Fatal(err)
	}
	return source
}

// The server is like an old Kubernetes: it streams no list, and its cache ignores a limit.
func TestWithoutStreamingTheCacheIsFilledInPages(t *testing.T) {
	const total = 2*pageSize + 1
	var largest atomic.Int64
	source := sourceAt(t, func(response http.ResponseWriter, request *http.Request) {
		query := request.URL.Query()
		switch {
		case query.Has("sendInitialEvents"):
			http.Error(response, "resourceVersionMatch is forbidden for watch", http.StatusUnprocessableEntity)
			return
		case query.Has("watch"):
			<-request.Context().Done()
			return
		}
		from, _ := strconv.Atoi(query.Get("continue"))
		to, next := total, ""
		if limit, _ := strconv.Atoi(query.Get("limit")); limit > 0 && from+limit < total && query.Get("resourceVersion") != "0" {
			to, next = from+limit, fmt.Sprint(from+limit)
		}
		var items []string
		for i := from; i < to; i++ {
			items = append(items, applicationText(i))
		}
		largest.Store(max(largest.Load(), int64(len(items))))
		_, _ = fmt.Fprintf(response, `{"apiVersion": "argoproj.io/v1alpha1", "kind": "ApplicationList",
			"metadata": {"resourceVersion": "9", "continue": %q}, "items": [%s]}`, next, strings.Join(items, ","))
	})
	informer := source.newInformer(nil, &argocd.Application{}, 0, toolscache.Indexers{})
	go informer.RunWithContext(t.Context())
	<-informer.HasSyncedChecker().Done()
	cached := informer.GetStore().List()
	if first, _ := cached[0].(*argocd.Application); len(cached) != total || largest.Load() != pageSize || first.Annotations != nil {
		t.Errorf("%d are cached, from pages of up to %d, such as %+v", len(cached), largest.Load(), first)
	}
}

func TestAWatchGivesApplicationsBookmarksAndErrors(t *testing.T) {
	source := sourceAt(t, func(response http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(response, `{"object": %s, "type": "MODIFIED"}
			{"type": "BOOKMARK", "object": {"metadata": {"resourceVersion": "8", "annotations": {"k8s.io/initial-events-end": "true"}}}}
			{"type": "ERROR", "object": {"kind": "Status", "status": "Failure", "reason": "Expired", "code": 410}}
			{"type": "DELETED", "object": {"metadata": {"name": "cut sh`, applicationText(1))
	})
	events, err := source.watch(t.Context(), metav1.ListOptions{})
	if err != nil {
		t.Fatal(err)
	}
	var seen []string
	for event := range events.ResultChan() {
		if failure, is := event.Object.(*metav1.Status); is && event.Type == watch.Error {
			seen = append(seen, string(failure.Reason))
		} else if application, is := event.Object.(*argocd.Application); is {
			seen = append(seen, fmt.Sprintf("%s %s %v%s", event.Type, application.ResourceVersion, application.Annotations, application.StoredSpec))
		}
	}
	want := `MODIFIED 7 map[others:large]{"project": "p"} BOOKMARK 8 map[k8s.io/initial-events-end:true] Expired`
	if got := strings.Join(seen, " "); got != want {
		t.Errorf("the events are\n%s, want\n%s", got, want)
	}
}

// Whatever a list lacks would count as deleted.
func TestAListThatFailsHalfWayGivesNothing(t *testing.T) {
	for text, code := range map[string]int{
		`{"apiVersion": "v1", "kind": "Status", "status": "Failure", "reason": "Expired", "code": 410}`: http.StatusGone,
		`{"apiVersion": "argoproj.io/v1alpha1", "kind": "ApplicationList", "items": [{"metadata": {"na`: http.StatusOK,
		"": http.StatusOK,
	} {
		source := sourceAt(t, func(response http.ResponseWriter, request *http.Request) {
			if request.URL.Query().Has("continue") {
				response.WriteHeader(code)
				_, _ = fmt.Fprint(response, text)
				return
			}
			_, _ = fmt.Fprintf(response, `{"apiVersion": "argoproj.io/v1alpha1", "kind": "ApplicationList",
				"metadata": {"continue": "1"}, "items": [%s]}`, applicationText(0))
		})
		if list, err := source.list(t.Context(), metav1.ListOptions{}); err == nil || list != nil {
			t.Errorf("a second page of %q gave %v, %v", text, list, err)
		}
	}
}
