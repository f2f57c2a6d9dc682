package main

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/manifest"
)

// cached returns the cache's setting for the namespaces. None means all.
func (n namespaces) cached() map[string]cache.Config {
	if len(n) == 0 {
		return nil
	}
	configs := map[string]cache.Config{}
	for _, name := range n {
		configs[name] = cache.Config{}
	}
	return configs
}

// watchedOnly makes a live list of all namespaces see what the cache sees, and need no right outside them.
type watchedOnly struct {
	client.Client
	watched namespaces
}

func (c watchedOnly) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	// Any other kind is listed in one namespace, or has none.
	kind, err := c.GroupVersionKindFor(list)
	if err != nil || len(c.watched) == 0 || kind.Group != v1alpha1.GroupVersion.Group || new(client.ListOptions).ApplyOptions(options).Namespace != "" {
		return c.Client.List(ctx, list, options...)
	}
	var all []runtime.Object
	for _, namespace := range c.watched {
		part := manifest.Copy(list)
		if err := c.Client.List(ctx, part, append([]client.ListOption{client.InNamespace(namespace)}, options...)...); err != nil {
			return err
		}
		items, err := meta.ExtractList(part)
		if err != nil {
			return err
		}
		all = append(all, items...)
	}
	return meta.SetList(list, all)
}
