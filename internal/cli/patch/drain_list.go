package patch

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/cli/output"
	"github.com/argofleet/argofleet/internal/cli/session"
	"github.com/argofleet/argofleet/internal/delivery/health"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/fleet"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/internal/kube/names"
)

// drainList is what a drain would delete and leave, an Application to a line.
type drainList struct {
	resources *fleet.Resources
	cluster   *v1alpha1.ManagedCluster
	// others holds the home's Applications that have no line yet. It is nil if they cannot be read.
	others        map[string]*argocd.Application
	deleted, left []string
}

// listDrained never fails, since a drain needs no right but to its ManagedCluster. It says what it cannot tell.
func listDrained(ctx context.Context, s *session.Session, cluster *v1alpha1.ManagedCluster) string {
	resources, err := readReaching(ctx, s, cluster)
	if err != nil {
		return ".\nWhat that is cannot be told: " + output.OneLine(err.Error())
	}
	l := drainList{resources: resources, cluster: cluster}
	l.others = maps.Clone(resources.Applications[cluster.Instance().Namespace])
	for _, workload := range resources.Reaching(manifest.Key(cluster)) {
		for _, target := range resources.Targets(workload, s.Clock.Now()) {
			if target.Cluster == manifest.Key(cluster) && (target.Application != "" || target.Rollout != 0) {
				l.add(workload, target, target.Held != "")
			}
		}
	}
	return l.String()
}

// readReaching reads the WorkloadApps of all the instance's tenants, since one may use another's cluster.
func readReaching(ctx context.Context, s *session.Session, cluster *v1alpha1.ManagedCluster) (*fleet.Resources, error) {
	resources, err := fleet.ReadResources(ctx, s.Cluster, cluster.Namespace)
	if err != nil {
		return nil, err
	}
	if instance := resources.Instances[cluster.Instance()]; instance != nil {
		for _, tenant := range instance.Spec.Tenants {
			if err := resources.ListPermitted(ctx, s.Cluster, tenant.Namespace); err != nil {
				return nil, err
			}
		}
	}
	for _, workload := range resources.Reaching(manifest.Key(cluster)) {
		if err := resources.ListTargets(ctx, s.Cluster, workload); err != nil {
			return nil, err
		}
	}
	return resources, nil
}

func (l *drainList) add(workload *v1alpha1.WorkloadApp, target fleet.Target, held bool) {
	line := render.Describe(manifest.Key(workload), l.cluster.Namespace) + "/" + target.App
	if target.Revision != "" {
		line += " at " + target.Revision
	}
	if live := l.others[target.Application]; live != nil {
		line += " (Application " + live.Name + l.childrenOf(live) + ")"
		delete(l.others, live.Name)
	}
	switch {
	case workload.Suspended():
		l.left = append(l.left, line+", while its WorkloadApp is suspended")
	case held:
		l.left = append(l.left, line+", while it is held")
	default:
		l.deleted = append(l.deleted, line)
	}
}

// childrenOf names the Applications that an app of apps has on the cluster, since those go with it.
func (l *drainList) childrenOf(parent *argocd.Application) string {
	home := l.resources.Applications[parent.Namespace]
	assessor := health.Assessor{
		Home: parent.Namespace, Clusters: []render.Cluster{*l.destination()},
		Find: func(name string) *argocd.Application { return home[name] },
	}
	var children []string
	assessor.VisitChildren(parent, func(name string, child *argocd.Application) {
		if child != nil && l.destination().IsDestinationOf(child) {
			children = append(children, name)
			delete(l.others, name)
		}
	})
	if len(children) == 0 {
		return ""
	}
	return ", with " + names.List(children, maxNamed)
}

func (l *drainList) destination() *render.Cluster {
	return &render.Cluster{Server: l.cluster.Status.Server, DisplayName: argocd.DisplayName(l.cluster)}
}

func (l *drainList) String() string {
	for _, name := range slices.Sorted(maps.Keys(l.others)) {
		live := l.others[name]
		owner, owned := manifest.WorkloadOwner.Of(live)
		switch _, resolves := live.Labels[v1alpha1.LabelResolvesFor]; {
		case owned && render.ClusterKey(live) == manifest.Key(l.cluster):
			l.deleted = append(l.deleted, fmt.Sprintf("Application %s, of WorkloadApp %s", name, owner))
		case !owned && !resolves && l.destination().IsDestinationOf(live):
			l.left = append(l.left, "Application "+name+", which no WorkloadApp made")
		}
	}
	text := lines("It deletes", l.deleted)
	if len(l.deleted) == 0 {
		text = ".\nNothing was found that it would delete now"
	}
	if hidden := l.resources.Hidden; l.others == nil && len(hidden) > 0 {
		text += ".\nIt may delete more, since you may not read namespaces " + names.List(hidden, maxNamed)
	}
	const rest = "all else on the cluster, and its registration with Argo CD"
	return text + lines("It leaves", append(l.left, rest))
}
