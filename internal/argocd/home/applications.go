package home

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"reflect"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/argofleet/argofleet/internal/argocd"
)

// pageSize makes a page of some 2 MB, for Applications with 20 KB of status.
const pageSize = 100

// applicationSource fills a home's cache with Applications, most of whose bytes are status that nobody reads.
// The usual source holds the text of a whole list at once, and scans that of each event a dozen times.
type applicationSource struct {
	api       rest.Interface
	namespace string
}

func newApplicationSource(via access, namespace string) (applicationSource, error) {
	codecs := serializer.NewCodecFactory(via.scheme)
	api, err := apiutil.RESTClientForGVK(argocd.ApplicationKind, true, false, via.config, codecs, via.http)
	return applicationSource{api, namespace}, err
}

// newInformer leaves all other kinds as they are.
func (s applicationSource) newInformer(
	usual toolscache.ListerWatcher, blank runtime.Object, resync time.Duration, indexers toolscache.Indexers,
) toolscache.SharedIndexInformer {
	if _, is := blank.(*argocd.Application); is {
		usual = &toolscache.ListWatch{ListWithContextFunc: s.list, WatchFuncWithContext: s.watch}
	}
	return toolscache.NewSharedIndexInformer(usual, blank, resync, indexers)
}

func (s applicationSource) request(options metav1.ListOptions) *rest.Request {
	return s.api.Get().Namespace(s.namespace).Resource("applications").VersionedParams(&options, metav1.ParameterCodec)
}

// list is for an API server that cannot stream one through a watch. It asks for the latest, whatever the informer
// would settle for: an answer from the server's own cache is not paged.
func (s applicationSource) list(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
	all := &argocd.ApplicationList{}
	for {
		var page argocd.ApplicationList
		next := metav1.ListOptions{Limit: pageSize, Continue: all.Continue}
		if err := s.request(next).Do(ctx).Into(&page); err != nil {
			return nil, err
		}
		for i := range page.Items {
			_, _ = slim(&page.Items[i]) // It cannot fail.
		}
		all.ListMeta, all.Items = page.ListMeta, append(all.Items, page.Items...)
		if all.Continue == "" {
			return all, nil
		}
	}
}

func (s applicationSource) watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	options.Watch, options.AllowWatchBookmarks = true, true
	body, err := s.request(options).Stream(ctx)
	if utilnet.IsProbableEOF(err) || utilnet.IsTimeout(err) {
		return watch.NewEmptyWatch(), nil // The informer then resumes, where an error would have it list again.
	} else if err != nil {
		return nil, err
	}
	reporter := apierrors.NewClientErrorReporter(http.StatusInternalServerError, http.MethodGet, "ClientWatchDecoding")
	return watch.NewStreamWatcher(&eventDecoder{body: body, text: json.NewDecoder(body)}, reporter), nil
}

// eventDecoder reads a watch of Applications.
type eventDecoder struct {
	body io.Closer
	text *json.Decoder
}

func (d *eventDecoder) Decode() (watch.EventType, runtime.Object, error) {
	var event struct {
		Type   watch.EventType `json:"type"`
		Object json.RawMessage `json:"object"`
	}
	if err := d.text.Decode(&event); err != nil {
		return "", nil, err
	}
	if event.Type == watch.Error {
		failure := &metav1.Status{}
		return event.Type, failure, json.Unmarshal(event.Object, failure)
	}
	application := &argocd.Application{}
	err := application.UnmarshalJSON(event.Object)
	application.TypeMeta = metav1.TypeMeta{} // As a typed client leaves it.
	return event.Type, application, err
}

func (d *eventDecoder) Close() { _ = d.body.Close() }

// shareSources keeps one copy of the Helm values that a settled Application has three times. Nobody edits a cache.
func shareSources(application *argocd.Application) {
	spec, status := &application.Spec.Compared, &application.Status
	share(&status.Sync.ComparedTo, spec)
	if state := status.OperationState; state != nil && state.SyncResult != nil {
		share(&state.SyncResult.Source, &spec.Source)
		share(&state.SyncResult.Sources, &spec.Sources)
	}
}

func share[T any](duplicate, original *T) {
	if reflect.DeepEqual(duplicate, original) {
		*duplicate = *original
	}
}
