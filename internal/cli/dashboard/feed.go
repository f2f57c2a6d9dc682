package dashboard

import (
	"context"
	"sync/atomic"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
)

// kind is one that the dashboard watches. Secrets are not among them.
type kind struct {
	plural string
	object client.Object
	list   client.ObjectList
}

var (
	ownKinds = []*kind{
		{"ArgoCDInstances", &v1alpha1.ArgoCDInstance{}, &v1alpha1.ArgoCDInstanceList{}},
		{"ManagedClusters", &v1alpha1.ManagedCluster{}, &v1alpha1.ManagedClusterList{}},
		{"WorkloadApps", &v1alpha1.WorkloadApp{}, &v1alpha1.WorkloadAppList{}},
		{"WorkloadRollouts", &v1alpha1.WorkloadRollout{}, &v1alpha1.WorkloadRolloutList{}},
	}
	applications = &kind{"Applications", &argocd.Application{}, &argocd.ApplicationList{}}
)

// source is one kind in one namespace, or with none, in all. RBAC may allow any one without the others.
type source struct {
	*kind
	namespace string
}

// feed holds a source's objects, and keeps them current.
type feed struct {
	store    toolscache.Store
	informer toolscache.Controller
	// failure is that of the last request, until a watch has begun again.
	failure atomic.Pointer[error]
	// changed is called after each change of an object, or of whether the source can be read.
	changed func()
}

func newFeed(from client.WithWatch, of source, changed func()) *feed {
	f := &feed{changed: changed}
	f.store, f.informer = toolscache.NewInformerWithOptions(toolscache.InformerOptions{
		ListerWatcher: f.requests(from, of),
		ObjectType:    of.object,
		Transform:     cache.TransformStripManagedFields(),
		Handler: toolscache.ResourceEventHandlerFuncs{
			AddFunc:    func(any) { changed() },
			UpdateFunc: func(_, _ any) { changed() },
			DeleteFunc: func(any) { changed() },
		},
	})
	return f
}

// start returns once all has been read. The feed is kept current until the context ends.
func (f *feed) start(ctx context.Context) {
	// The page reports failures, so the terminal need not fill with them.
	go f.informer.RunWithContext(logr.NewContext(ctx, logr.Discard()))
	select {
	case <-f.informer.HasSyncedChecker().Done():
		f.changed()
	case <-ctx.Done():
	}
}

// requests notes each failure, since an informer retries some of them without a word.
func (f *feed) requests(from client.WithWatch, of source) toolscache.ListerWatcher {
	note := func(err error) {
		f.failure.Store(&err)
		f.changed()
	}
	prepare := func(raw metav1.ListOptions) (client.ObjectList, client.ListOption) {
		list, _ := of.list.DeepCopyObject().(client.ObjectList)
		return list, &client.ListOptions{Namespace: of.namespace, Limit: raw.Limit, Continue: raw.Continue, Raw: &raw}
	}
	return toolscache.ToListWatcherWithWatchListSemantics(&toolscache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, raw metav1.ListOptions) (runtime.Object, error) {
			list, options := prepare(raw)
			err := from.List(ctx, list, options)
			if err != nil {
				note(err)
			}
			return list, err
		},
		WatchFuncWithContext: func(ctx context.Context, raw metav1.ListOptions) (watch.Interface, error) {
			list, options := prepare(raw)
			events, err := from.Watch(ctx, list, options)
			// An older server cannot begin a watch with what exists. The informer then lists.
			if err == nil || raw.SendInitialEvents == nil {
				note(err)
			}
			return events, err
		},
	}, from)
}

func (f *feed) err() error {
	if failure := f.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

// refused is true of a source that the user may not read, or that the hub does not have.
func (f *feed) refused() bool {
	err := f.err()
	return apierrors.IsForbidden(err) || apierrors.IsNotFound(err) || meta.IsNoMatchError(err)
}

func (f *feed) readable() bool { return f.informer.HasSynced() && !f.refused() }

func (f *feed) loading() bool { return !f.informer.HasSynced() && !f.refused() }
