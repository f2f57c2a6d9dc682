package home

import (
	"context"
	"fmt"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/cluster"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/argofleet/argofleet/api/v1alpha1"
)

// reopenDelay spaces out attempts to open a home while its API server fails.
const reopenDelay = 2 * time.Second

// Registry keeps one Home open for each ArgoCDInstance. It is a single Runnable
// because neither a manager's Runnables nor a controller's watches can be taken back.
type Registry struct {
	cluster cluster.Cluster
	live    client.Client

	mutex       sync.RWMutex
	homes       map[types.NamespacedName]*Home
	stops       map[types.NamespacedName]context.CancelFunc
	added       map[types.NamespacedName]time.Time
	subscribers []func(Event)
}

// NewRegistry returns a registry for the instances of the operator's own cluster. Add it to the manager.
func NewRegistry(own cluster.Cluster, live client.Client) *Registry {
	return &Registry{
		cluster: own,
		live:    live,
		homes:   map[types.NamespacedName]*Home{},
		stops:   map[types.NamespacedName]context.CancelFunc{},
		added:   map[types.NamespacedName]time.Time{},
	}
}

// Start opens and closes homes as instances come and go, until ctx ends.
func (r *Registry) Start(ctx context.Context) error {
	informer, err := r.cluster.GetCache().GetInformer(ctx, &v1alpha1.ArgoCDInstance{})
	if err != nil {
		return fmt.Errorf("watching ArgoCDInstances: %w", err)
	}
	keyed := func(do func(types.NamespacedName)) func(any) {
		return func(object any) {
			if name, err := toolscache.DeletionHandlingObjectToName(object); err == nil {
				do(name.AsNamespacedName())
			}
		}
	}
	_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc:    keyed(func(instance types.NamespacedName) { r.add(ctx, instance) }),
		DeleteFunc: keyed(r.remove),
	})
	if err != nil {
		return fmt.Errorf("watching ArgoCDInstances: %w", err)
	}
	<-ctx.Done()
	return nil
}

// Get never blocks. It returns nil while the home's cache is filling; an Event follows when it is full.
func (r *Registry) Get(instance types.NamespacedName) *Home {
	r.mutex.RLock()
	defer r.mutex.RUnlock()
	if home := r.homes[instance]; home != nil && home.synced.Load() {
		return home
	}
	return nil
}

func (r *Registry) add(ctx context.Context, instance types.NamespacedName) {
	ctx, stop := context.WithCancel(ctx)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.stops[instance], r.added[instance] = stop, time.Now()
	go func() {
		for ctx.Err() == nil {
			if err := r.keepOpen(ctx, instance); err != nil && ctx.Err() == nil {
				log.FromContext(ctx).Error(err, "cannot open an instance's home", "instance", instance)
				time.Sleep(reopenDelay)
			}
		}
	}()
}

func (r *Registry) keepOpen(ctx context.Context, instance types.NamespacedName) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	home, err := r.open(instance)
	if err != nil {
		return err
	}
	r.mutex.Lock()
	if ctx.Err() == nil {
		r.homes[instance] = home
	}
	r.mutex.Unlock()
	if err := r.run(ctx, home); err != nil {
		return err
	}
	<-ctx.Done()
	return nil
}

func (r *Registry) remove(instance types.NamespacedName) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if stop := r.stops[instance]; stop != nil {
		stop()
	}
	delete(r.stops, instance)
	delete(r.added, instance)
	delete(r.homes, instance)
}
