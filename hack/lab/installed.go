package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/test/lab"
)

const pollInterval = 500 * time.Millisecond

// program is the operator or an Argo CD. Its pods are simulated, so the lab runs it in their place.
type program struct {
	// version changes when its pods may be replaced.
	version string
	// start is nil until it is wholly installed.
	start starter
	stop  func() error
}

type starter func(context.Context) (stop func() error, err error)

// runInstalled runs what is installed in the hub until ctx ends, and reports each start and each failure.
// What has failed to start is tried again when its resource changes.
func runInstalled(ctx context.Context, hub *lab.Cluster, report func(name string, err error)) {
	reader, err := newReader(hub)
	if err != nil {
		report("the hub", err)
		return
	}
	running := map[string]program{}
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		installed, err := findInstalled(ctx, hub, reader)
		if err != nil {
			return // A look that fails says nothing about what is installed.
		}
		for name, old := range running {
			if installed[name].version != old.version {
				delete(running, name)
				if err := old.stop(); err != nil {
					report(name, err)
				}
			}
		}
		for name, next := range installed {
			if _, ok := running[name]; ok || next.start == nil {
				continue
			}
			if next.stop, err = next.start(ctx); ctx.Err() != nil {
				return
			} else if err != nil {
				next.stop = func() error { return nil }
			}
			running[name] = next
			report(name, err)
		}
	}, pollInterval)
}

func newReader(hub *lab.Cluster) (client.Reader, error) {
	log.SetLogger(logr.Discard())
	kinds := runtime.NewScheme()
	if err := errors.Join(scheme.AddToScheme(kinds), v1alpha1.AddToScheme(kinds)); err != nil {
		return nil, err
	}
	return client.New(hub.Config(), client.Options{Scheme: kinds})
}

// findInstalled returns the hub's programs by name.
func findInstalled(ctx context.Context, hub *lab.Cluster, reader client.Reader) (map[string]program, error) {
	var operators appsv1.DeploymentList
	if err := reader.List(ctx, &operators, client.MatchingFields{"metadata.name": "argofleet-manager"}); err != nil {
		return nil, err
	}
	var instances v1alpha1.ArgoCDInstanceList
	if err := reader.List(ctx, &instances); client.IgnoreNotFound(err) != nil && !meta.IsNoMatchError(err) {
		return nil, err
	}
	installed := map[string]program{}
	for _, operator := range operators.Items {
		installed["the operator in "+operator.Namespace] = program{
			version: versionOf(&operator), start: startOperator(hub, operator.Namespace),
		}
	}
	for _, instance := range instances.Items {
		argoCD := program{version: versionOf(&instance)}
		applied := meta.FindStatusCondition(instance.Status.Conditions, v1alpha1.ConditionInstalled)
		if instance.Spec.Home == nil && applied != nil && applied.Status == metav1.ConditionTrue &&
			applied.ObservedGeneration == instance.Generation {
			argoCD.start = startArgoCD(hub, instance.Namespace)
		}
		installed[fmt.Sprintf("Argo CD %s/%s", instance.Namespace, instance.Name)] = argoCD
	}
	return installed, nil
}

func versionOf(object client.Object) string {
	return fmt.Sprint(object.GetUID(), "/", object.GetGeneration())
}

func startOperator(hub *lab.Cluster, namespace string) starter {
	return func(ctx context.Context) (func() error, error) {
		if err := hub.AwaitOperatorCRDs(ctx); err != nil {
			return nil, err
		}
		operator, err := hub.StartOperator(ctx, lab.OperatorOptions{Namespace: namespace})
		return operator.Stop, err
	}
}

func startArgoCD(hub *lab.Cluster, namespace string) starter {
	return func(ctx context.Context) (func() error, error) {
		argoCD, err := hub.StartArgoCD(ctx, namespace)
		return argoCD.Stop, err
	}
}
