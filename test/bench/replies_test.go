package bench

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/metadata/metadatainformer"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/argocd/apiclient"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/test/deliverytest"
	"github.com/argofleet/argofleet/test/rig"
)

// replier plays Argo CD, as fast as the API server lets it. It answers each new spec
// twice, as syncing and then as healthy, looks refs up, and renders.
type replier struct {
	*fleet
	queue workqueue.TypedInterface[string]
	// changes reports whether the commits after the first change a folder.
	changes func(folder string) bool

	mutex sync.Mutex
	head  string
	apps  map[string]*replied
	// specs counts the new specs that it has seen, healthy the Applications that are so by revision,
	// and renderings the requests for each distinct input.
	specs               int
	healthy, renderings map[string]int
}

// replied is how far it has got with one Application.
type replied struct {
	// last is the Application as it was last read, and syncing is true until its spec has had both answers.
	last      *argocd.Application
	syncing   bool
	healthyAt time.Time
}

// playArgoCD goes on until the benchmark ends.
func (f *fleet) playArgoCD(changes func(folder string) bool) *replier {
	r := &replier{
		fleet: f, queue: workqueue.NewTyped[string](), changes: changes, head: deliverytest.Head,
		apps: map[string]*replied{}, healthy: map[string]int{}, renderings: map[string]int{},
	}
	server, ctx := httptest.NewTLSServer(r), f.Context()
	f.home.Patch(manifest.Service, "argocd-server", fmt.Sprintf("metadata: {annotations: {%s: %q}}", apiclient.AnnotationLoopback, server.Listener.Addr()))

	// An informer, since the API server ends a plain watch that falls behind.
	informer := metadatainformer.NewFilteredMetadataInformer(metadata.NewForConfigOrDie(f.Management.Config()),
		argocd.GroupVersion.WithResource("applications"), f.home.Name, 0, nil, nil).Informer()
	_, err := informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc:    func(added any) { r.notice(&metav1.ObjectMeta{}, added.(metav1.Object)) },
		UpdateFunc: func(before, after any) { r.notice(before.(metav1.Object), after.(metav1.Object)) },
	})
	rig.Must(f, err)
	var running sync.WaitGroup
	running.Go(func() { informer.RunWithContext(ctx) })
	for range 8 {
		running.Go(func() { r.work(ctx) })
	}
	f.Cleanup(func() {
		r.queue.ShutDown()
		running.Wait()
		server.Close()
		patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"metadata": {"annotations": {%q: null}}}`, apiclient.AnnotationLoopback))
		rig.Must(f, f.Management.Client.Patch(context.WithoutCancel(ctx), manifest.Stub(manifest.Service, f.home.Name, "argocd-server"), patch))
	})
	return r
}

func (r *replier) notice(before, after metav1.Object) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	rig.Progress()
	name, annotations := after.GetName(), after.GetAnnotations()
	if annotations[v1alpha1.AnnotationSpecHash] != before.GetAnnotations()[v1alpha1.AnnotationSpecHash] {
		r.specs++
		r.apps[name] = &replied{last: cmp.Or(r.apps[name], &replied{}).last}
		r.queue.Add(name)
	} else if annotations[argocd.AnnotationRefresh] != "" {
		r.queue.Add(name)
	}
}

func (r *replier) work(ctx context.Context) {
	for name, ended := r.queue.Get(); !ended && ctx.Err() == nil; name, ended = r.queue.Get() {
		if err := r.reply(ctx, name); err != nil && ctx.Err() == nil {
			r.Logf("answering %s again: %v", name, err)
			time.Sleep(time.Second)
			r.queue.Add(name)
		} else {
			rig.Progress()
		}
		r.queue.Done(name)
	}
}

// reply is never called twice at once for one name.
func (r *replier) reply(ctx context.Context, name string) error {
	r.mutex.Lock()
	app, head := r.apps[name], r.head
	r.mutex.Unlock()
	live := &argocd.Application{}
	if app != nil && app.syncing {
		live = app.last
	} else if err := r.Management.Client.Get(ctx, types.NamespacedName{Namespace: r.home.Name, Name: name}, live); err != nil {
		return err
	}
	if app == nil {
		return r.write(ctx, name, fields{
			"sync": fields{"status": "Synced", "comparedTo": live.Spec.Compared, "revisions": []string{head}}, "health": fields{"status": "Healthy"},
		})
	}
	// A first install is not measured, and gets only the last answer.
	done := app.syncing || app.last == nil
	r.mutex.Lock()
	app.last = live
	r.mutex.Unlock()
	if err := r.write(ctx, name, shortStatus(live, done)); err != nil {
		return err
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if app.syncing = !done; done {
		app.healthyAt = time.Now()
		r.healthy[live.Spec.Source.TargetRevision]++
	} else {
		r.queue.Add(name)
	}
	return nil
}

func (r *replier) write(ctx context.Context, name string, status fields) error {
	patch := argocd.JSON(fields{"metadata": fields{"annotations": fields{argocd.AnnotationRefresh: nil}}, "status": status})
	return r.Management.Client.Patch(ctx, manifest.Stub(argocd.ApplicationKind, r.home.Name, name), client.RawPatch(types.MergePatchType, []byte(patch)))
}

// shortStatus lists no resources and no history, which would make all writes slower alike, and flatter the operator.
func shortStatus(live *argocd.Application, done bool) fields {
	source, now := live.Spec.Source, time.Now().UTC()
	began, kind := now.Add(-time.Second).Format(time.RFC3339), "Directory"
	if source.Helm != nil {
		kind = "Helm"
	}
	synced, health, phase, finishedAt := "OutOfSync", "Progressing", "Running", (*string)(nil)
	if done {
		synced, health, phase, finishedAt = "Synced", "Healthy", "Succeeded", &began
	}
	return fields{
		"sourceType": kind, "reconciledAt": now.Format(time.RFC3339), "health": fields{"status": health},
		"sync": fields{"status": synced, "revision": source.TargetRevision, "comparedTo": live.Spec.Compared},
		"operationState": fields{
			"phase": phase, "startedAt": began, "finishedAt": finishedAt,
			"operation":  fields{"initiatedBy": fields{"automated": true}, "sync": fields{"revision": source.TargetRevision}},
			"syncResult": fields{"revision": source.TargetRevision, "source": source},
		},
	}
}

// ServeHTTP is argocd-server. A plain folder is one input on all clusters. A chart can see its cluster, so it is one for each.
func (r *replier) ServeHTTP(response http.ResponseWriter, request *http.Request) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	app, revision := r.apps[path.Base(path.Dir(request.URL.Path))], request.URL.Query().Get("revision")
	if app == nil || app.last == nil || path.Base(request.URL.Path) != "manifests" {
		http.NotFound(response, request)
		return
	}
	source := app.last.Spec.Source
	input := source.Path
	if source.Helm != nil {
		input = app.last.Name
	}
	r.renderings[input+" "+revision]++
	if !r.changes(source.Path) {
		revision = deliverytest.Head
	}
	rig.Progress()
	_ = json.NewEncoder(response).Encode(fields{"manifests": []string{argocd.JSON(fields{"kind": "ConfigMap", "data": fields{"commit": revision}})}})
}

// push makes a commit, and has each resolver looked up, as a webhook does.
func (r *replier) push(number int) (revision string) {
	r.mutex.Lock()
	r.head = deliverytest.Commit(number)
	r.mutex.Unlock()
	resolvers := manifest.StubList(argocd.ApplicationKind)
	rig.Must(r, r.Management.Client.List(r.Context(), resolvers, client.InNamespace(r.home.Name), client.HasLabels{v1alpha1.LabelResolvesFor}))
	for _, resolver := range resolvers.Items {
		r.queue.Add(resolver.Name)
	}
	return deliverytest.Commit(number)
}

// read returns what get finds under the lock.
func (r *replier) read(get func() int) int {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return get()
}

// await waits until a count has reached a number, for as long as it keeps rising.
func (r *replier) await(what string, want int, count func() int) {
	r.Helper()
	for last, since := 0, time.Now(); last < want; time.Sleep(2 * time.Millisecond) {
		if now := r.read(count); now != last {
			last, since = now, time.Now()
		} else if time.Since(since) > 3*time.Minute {
			r.Fatalf("%s: %d of %d, and no more come", what, last, want)
		}
	}
}

func (r *replier) awaitHealthy(revision string, count int) {
	r.Helper()
	r.await("healthy Applications", count, func() int { return r.healthy[revision] })
}
