package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"k8s.io/client-go/dynamic"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	runtimemetrics "sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/argofleet/argofleet/controllers/cluster"
	"github.com/argofleet/argofleet/controllers/discovery"
	"github.com/argofleet/argofleet/controllers/instance"
	"github.com/argofleet/argofleet/controllers/workload"
	"github.com/argofleet/argofleet/internal/argocd/chart"
	"github.com/argofleet/argofleet/internal/argocd/home"
	"github.com/argofleet/argofleet/internal/argocd/upstream"
	"github.com/argofleet/argofleet/internal/cloud/providers"
	"github.com/argofleet/argofleet/internal/cluster/registration"
	"github.com/argofleet/argofleet/internal/cluster/remote"
	"github.com/argofleet/argofleet/internal/kube/index"
	"github.com/argofleet/argofleet/internal/metrics"
	"github.com/argofleet/argofleet/internal/tenancy"
)

// addControllers gives each controller what it needs. They share clients and homes, and none calls another.
func addControllers(ctx context.Context, mgr manager.Manager, options *options) error {
	direct, err := client.New(mgr.GetConfig(), client.Options{
		HTTPClient: mgr.GetHTTPClient(), Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper(),
	})
	if err != nil {
		return fmt.Errorf("making a client: %w", err)
	}
	releases, err := upstream.NewLibrary(upstream.Embedded(), options.manifestsURL, options.manifestsCache)
	if err != nil {
		return err
	}
	if err := awaitKinds(ctx, mgr.GetRESTMapper()); err != nil {
		return err
	}
	secrets, err := index.SecretsByCluster(ctx, mgr.GetCache())
	if err := errors.Join(err, index.AddInstanceRefs(ctx, mgr.GetFieldIndexer())); err != nil {
		return err
	}
	live, clouds := watchedOnly{direct, options.watchNamespaces}, providers.All()
	trust := tenancy.Policy{
		Trusted: options.trustedNamespaces, Watched: options.watchNamespaces,
		AllowedVersions: options.allowedVersions, ForbiddenVersions: options.forbiddenVersions,
		Own: accountNamespace(mgr.GetConfig().BearerToken),
	}
	now := clock.RealClock{}
	guard := remote.Guard{AllowLoopback: options.allowLoopback}
	homes := home.NewRegistry(mgr, live, trust, guard)
	// Each controller has its own, since a probe wakes the resource that asked for it.
	registrar := func() *registration.Registrar {
		return &registration.Registrar{
			Clock: now, Live: live, Cache: secrets, Trust: trust, Clouds: clouds,
			Guard: guard, Probes: &remote.Prober{Guard: guard},
		}
	}
	instances := &instance.Controller{
		Clock: now, Live: live, Homes: homes, Trust: trust, Registrar: registrar(),
		Releases: releases, Charts: &chart.Library{Dir: options.manifestsCache, Dialer: guard.Dialer()},
		Clouds: clouds, RelatedImages: relatedImages(os.Environ()),
	}
	clusters := &cluster.Controller{Clock: now, Live: live, Homes: homes, Registrar: registrar()}
	untyped, err := dynamic.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return err
	}
	discoverer := &discovery.Controller{Clock: now, Live: live, Cache: mgr.GetCache(), Dynamic: untyped, Trust: trust}
	workloads := &workload.Controller{
		Clock: now, Live: live, Cache: mgr.GetCache(), Homes: homes, Trust: trust,
		Guard: guard, Transitions: metrics.NewTransitions(),
	}
	return errors.Join(
		mgr.Add(homes),
		runtimemetrics.Registry.Register(metrics.Collector{Cache: mgr.GetCache()}),
		runtimemetrics.Registry.Register(workloads.Transitions),
		instances.SetupWithManager(ctx, mgr),
		clusters.SetupWithManager(ctx, mgr),
		discoverer.SetupWithManager(ctx, mgr),
		workloads.SetupWithManager(ctx, mgr),
	)
}
