package home

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/argocd/claims"
	"github.com/argofleet/argofleet/internal/kube/apply"
	"github.com/argofleet/argofleet/internal/kube/index"
	"github.com/argofleet/argofleet/internal/kube/manifest"
)

// +kubebuilder:rbac:groups="",resources=serviceaccounts;configmaps;secrets;services;pods,verbs=list;watch
// +kubebuilder:rbac:groups=apps,resources=deployments;statefulsets,verbs=list;watch
// +kubebuilder:rbac:groups=networking.k8s.io,resources=ingresses;networkpolicies,verbs=list;watch
// +kubebuilder:rbac:groups=rbac.authorization.k8s.io,resources=roles;rolebindings;clusterroles;clusterrolebindings,verbs=list;watch
// +kubebuilder:rbac:groups=apiextensions.k8s.io,resources=customresourcedefinitions,verbs=list;watch
// +kubebuilder:rbac:groups=argoproj.io,resources=applications;appprojects,verbs=list;watch

// crdRecheck finds CRDs that another installer made without Argo CD's usual label.
const crdRecheck = 30 * time.Second

// Kinds lists the built-in kinds that an instance is made of.
func Kinds() []schema.GroupVersionKind {
	return []schema.GroupVersionKind{
		manifest.Deployment, manifest.StatefulSet, manifest.Service, manifest.Ingress, manifest.NetworkPolicy,
		manifest.ConfigMap, manifest.Secret, manifest.ServiceAccount,
		manifest.RoleBinding, manifest.Role, manifest.ClusterRoleBinding, manifest.ClusterRole,
	}
}

// OwnedKinds lists what an instance prunes by its owner labels. It leaves out add-ons, which are not cached.
func OwnedKinds() []schema.GroupVersionKind { return append(Kinds(), argocd.ProjectKind) }

// open prepares a home. It makes no request: informers start in run.
func open(e *entry, via access) (*Home, error) {
	instance := e.instance
	home := &Home{
		Instance: instance, Namespace: e.namespace, Remote: via.remote, Live: via.live,
		Claims: claims.New(via.live, e.namespace, clock.RealClock{}),
		access: via, instanceUID: e.uid, crdChanged: make(chan struct{}, 1),
	}
	applications, err := newApplicationSource(via, e.namespace)
	if err != nil {
		return nil, err
	}
	own := cache.ByObject{Label: labels.SelectorFromSet(manifest.InstanceOwner.Labels(instance))}
	argoCDs := cache.ByObject{Label: labels.SelectorFromSet(labels.Set{"app.kubernetes.io/part-of": "argocd"})}
	options := cache.Options{
		HTTPClient:                  via.http,
		Scheme:                      via.scheme,
		Mapper:                      via.mapper,
		DefaultNamespaces:           map[string]cache.Config{e.namespace: {}},
		DefaultTransform:            slim,
		NewInformer:                 home.keepStore(applications.newInformer),
		ReaderFailOnMissingInformer: true,
	}
	// A cluster has many of these that are nothing to this instance.
	options.ByObject = map[client.Object]cache.ByObject{
		manifest.Stub(manifest.ClusterRole, "", ""):        own,
		manifest.Stub(manifest.ClusterRoleBinding, "", ""): own,
		manifest.Stub(manifest.Pod, "", ""):                own,
		manifest.Stub(manifest.CRD, "", ""):                argoCDs,
	}
	if home.cache, err = cache.New(via.config, options); err != nil {
		return nil, fmt.Errorf("making the cache of %s: %w", instance, err)
	}
	home.Discovery, err = discovery.NewDiscoveryClientForConfigAndClient(via.config, via.http)
	return home, err
}

// run fills a home's cache, and keeps it current until ctx ends.
func (r *Registry) run(ctx context.Context, home *Home) error {
	go func() {
		if err := home.cache.Start(ctx); err != nil {
			log.FromContext(ctx).Error(err, "a home's cache has stopped")
		}
	}()
	var builtIn []client.Object
	for _, kind := range append(Kinds(), manifest.Pod, manifest.CRD) {
		builtIn = append(builtIn, manifest.Stub(kind, "", ""))
	}
	if err := r.watch(ctx, home, builtIn...); err != nil {
		return err
	}
	var err error
	if home.Cache, err = index.SecretsByCluster(ctx, home.cache); err != nil {
		return err
	}
	home.synced.Store(true)
	r.notify(Event{Home: home})

	// Argo CD's CRDs may come much later: installing them is one of the instance's own steps.
	for ctx.Err() == nil {
		err := r.watchArgoCD(ctx, home)
		if err == nil {
			home.serving.Store(true)
			r.notify(Event{Home: home})
			return nil
		}
		delay := crdRecheck
		if !apply.Absent(err) && ctx.Err() == nil {
			log.FromContext(ctx).Error(err, "cannot watch Argo CD's kinds")
			delay = time.Second
		} else if !home.crdsMissing.Load() {
			home.crdsMissing.Store(true)
			r.notify(Event{Home: home})
		}
		home.awaitCRD(ctx, delay)
	}
	return ctx.Err()
}

// awaitCRD also returns shortly after a CRD's last change, because the API
// server may announce a CRD as established just before it serves it.
func (h *Home) awaitCRD(ctx context.Context, delay time.Duration) {
	if h.followUps > 0 {
		h.followUps--
		delay = 200 * time.Millisecond
	}
	select {
	case <-h.crdChanged:
		h.followUps = 10
	case <-time.After(delay):
	case <-ctx.Done():
	}
}

// watchArgoCD starts the informers of Argo CD's kinds, unless one is not served yet.
func (r *Registry) watchArgoCD(ctx context.Context, home *Home) error {
	for _, kind := range []schema.GroupVersionKind{argocd.ApplicationKind, argocd.ProjectKind} {
		err := home.Live.List(ctx, manifest.StubList(kind), client.InNamespace(home.Namespace), client.Limit(1))
		if err != nil {
			return err
		}
	}
	// The operator reads no ApplicationSets, but their controller restarts if it starts before its CRD.
	applicationSet := schema.GroupKind{Group: argocd.GroupVersion.Group, Kind: "ApplicationSet"}
	_, err := home.Live.RESTMapper().RESTMapping(applicationSet, argocd.GroupVersion.Version)
	if err != nil {
		return err
	}
	home.Applications, err = client.New(home.config, client.Options{
		HTTPClient: terse(home.http), Scheme: home.scheme, Mapper: home.mapper,
		FieldOwner: manifest.WorkloadOwner.FieldManager,
		Cache:      &client.CacheOptions{Reader: home.cache, EnableReadYourWritesConsistency: new(true)},
	})
	if err != nil {
		return err
	}
	// Other people's Applications are cached too. They may be an appOfApps' children, and
	// only one watch shows a parent and its children in the order in which they changed.
	if err := r.watch(ctx, home, &argocd.Application{}, manifest.Stub(argocd.ProjectKind, "", "")); err != nil {
		return err
	}
	return home.indexResolvers(ctx)
}

// Watch adds a kind to a home's cache, unless it has it. The error is a no-match if the cluster does not serve it.
func (r *Registry) Watch(ctx context.Context, home *Home, kind schema.GroupVersionKind) error {
	if _, watched := home.addOns.Load(kind); watched {
		return nil
	}
	if _, err := home.mapper.RESTMapping(kind.GroupKind(), kind.Version); err != nil {
		return err
	}
	// The handler comes only once the informer has filled, so that a try that fails leaves none behind.
	informer, err := home.cache.GetInformer(ctx, manifest.Stub(kind, "", ""))
	if err == nil {
		_, err = informer.AddEventHandler(r.handler(home, kind))
	}
	if err != nil {
		return fmt.Errorf("watching %ss: %w", kind.Kind, err)
	}
	home.addOns.Store(kind, true)
	return nil
}

// watch starts informers that report to the subscribers, and waits until they are filled.
func (r *Registry) watch(ctx context.Context, home *Home, blanks ...client.Object) error {
	var informers []cache.Informer
	for _, blank := range blanks {
		kind, err := home.Live.GroupVersionKindFor(blank)
		if err != nil {
			return err
		}
		informer, err := home.cache.GetInformer(ctx, blank, cache.BlockUntilSynced(false))
		if err == nil {
			_, err = informer.AddEventHandler(r.handler(home, kind))
		}
		if err != nil {
			return fmt.Errorf("watching %ss: %w", kind.Kind, err)
		}
		informers = append(informers, informer)
	}
	// The cache's own wait looks only every 100 ms, which is longer than filling it takes.
	for _, informer := range informers {
		select {
		case <-informer.HasSyncedChecker().Done():
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// handler leaves out the objects that fill the cache. One Event for the whole home follows those.
func (r *Registry) handler(home *Home, kind schema.GroupVersionKind) toolscache.ResourceEventHandler {
	changed := func(before, after any) {
		if kind == manifest.CRD {
			signal(home.crdChanged)
		}
		event := Event{Home: home, Kind: kind}
		event.Before, _ = before.(client.Object)
		event.After, _ = after.(client.Object)
		r.notify(event)
	}
	return toolscache.ResourceEventHandlerDetailedFuncs{
		AddFunc: func(object any, initial bool) {
			if !initial {
				changed(nil, object)
			}
		},
		UpdateFunc: changed,
		DeleteFunc: func(object any) {
			if tombstone, missed := object.(toolscache.DeletedFinalStateUnknown); missed {
				object = tombstone.Obj
			}
			changed(object, nil)
		},
	}
}

// signal never blocks. With room for one in the channel, signals that nobody has received yet count as one.
func signal(to chan<- struct{}) {
	select {
	case to <- struct{}{}:
	default:
	}
}

// slim drops what no controller reads. Other tools' annotations can hold a copy of a Secret's data.
func slim(cached any) (any, error) {
	object, ok := cached.(metav1.Object)
	if !ok {
		return cached, nil
	}
	var annotations map[string]string
	if application, is := cached.(*argocd.Application); is {
		annotations = argocd.GivenMetadata(application).Annotations
		shareSources(application)
	}
	for key, value := range object.GetAnnotations() {
		ours := strings.HasPrefix(key, v1alpha1.GroupVersion.Group+"/")
		if ours || key == argocd.AnnotationRefresh || key == argocd.AnnotationTracking {
			annotations = manifest.Merge(annotations, map[string]string{key: value})
		}
	}
	object.SetAnnotations(annotations)
	applied := slices.DeleteFunc(object.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Operation != metav1.ManagedFieldsOperationApply || !strings.HasPrefix(entry.Manager, "argofleet-")
	})
	// The copy lets go of the memory of those that were deleted.
	object.SetManagedFields(slices.Clone(applied))
	if application, is := cached.(*argocd.Application); is && application.StoredSpec == "" {
		application.Stamp = argocd.StampOf(application)
	}
	return cached, nil
}
