package rollout

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/manifest"
)

// content is a spec without its project and its cluster's address. Those two are
// never held back: with the old ones, Argo CD may not be able to manage the app at all.
func content(spec argocd.ApplicationSpec) argocd.ApplicationSpec {
	spec.Project, spec.Destination.Server, spec.Destination.Name = "", "", ""
	return spec
}

// enclose fills in what content leaves out.
func (p *planner) enclose(spec argocd.ApplicationSpec, from *entry, cluster *Cluster) argocd.ApplicationSpec {
	spec.Project, spec.Destination = p.projectName(), p.destination(from, cluster)
	return spec
}

func (p *planner) destination(from *entry, cluster *Cluster) argocd.Destination {
	if from.appOfApps {
		return argocd.Destination{Server: argocd.InClusterServer, Namespace: from.spec.Destination.Namespace}
	}
	return argocd.Destination{Server: cluster.Server, Namespace: from.spec.Destination.Namespace}
}

// edited reports whether an Application's spec is not the one that the operator wrote.
func edited(live *argocd.Application) bool {
	return live.Annotations[v1alpha1.AnnotationSpecHash] != digest(content(live.Spec))
}

func (p *planner) labels(app string, cluster *Cluster) map[string]string {
	return map[string]string{
		v1alpha1.LabelWorkload: p.key.Name, v1alpha1.LabelWorkloadNamespace: p.key.Namespace,
		v1alpha1.LabelCluster: cluster.Name, v1alpha1.LabelClusterNamespace: cluster.Namespace,
		v1alpha1.LabelApp: app,
	}
}

// marks returns the annotations of an Application that has, or is getting, an entry.
func (p *planner) marks(site *site, from *entry, live *argocd.Application, standing *standing) map[string]string {
	marks := map[string]string{
		v1alpha1.AnnotationUnproven:       standing.note(),
		v1alpha1.AnnotationDependsOn:      from.template.needsText,
		v1alpha1.AnnotationDeletionPolicy: string(from.deletionPolicy),
	}
	if site.UID != "" {
		marks[v1alpha1.AnnotationClusterUID] = site.UID
	}
	// Until it is ready without them, it may still need what it depended on before.
	if live != nil && standing.verdict.State != argocd.Ready && live.Annotations[v1alpha1.AnnotationDependsOn] != from.template.needsText {
		marks[v1alpha1.AnnotationDependsOn] = strings.Join(sets.List(sets.New(neededBy(live)...).Insert(from.template.needs...)), ",")
	}
	return marks
}

func neededBy(live *argocd.Application) []string {
	return strings.FieldsFunc(live.Annotations[v1alpha1.AnnotationDependsOn], func(char rune) bool { return char == ',' })
}

// write creates an Application, or gives one a new spec. Clusters share an entry's sources, so the result is read-only.
func (p *planner) write(site *site, from *entry, spec argocd.ApplicationSpec, live *argocd.Application) {
	spec = p.enclose(spec, from, site.Cluster)
	labels, marks := p.labels(from.template.app.Name, site.Cluster), p.marks(site, from, live, &standing{since: p.state.Now})
	if live != nil {
		if sameAttempt := live.Annotations[v1alpha1.AnnotationSpecHash] == digest(content(spec)); sameAttempt && markedFailed(live) {
			delete(marks, v1alpha1.AnnotationUnproven)
		}
		p.update(Update{Live: live, Spec: &spec, Labels: labels, Annotations: marks})
		return
	}
	marks[v1alpha1.AnnotationSpecHash] = digest(content(spec))
	maps.DeleteFunc(marks, func(_, value string) bool { return value == "" })
	p.Create = append(p.Create, &argocd.Application{
		TypeMeta:   manifest.TypeMeta(argocd.ApplicationKind),
		ObjectMeta: metav1.ObjectMeta{Namespace: p.state.Home, Name: from.template.applicationName(from, site.Cluster), Labels: labels, Annotations: marks},
		Spec:       spec,
	})
}

// update plans the part of a change that the Application does not have already.
func (p *planner) update(change Update) {
	live := change.Live
	if change.Spec != nil {
		change.Annotations = manifest.Merge(change.Annotations, map[string]string{v1alpha1.AnnotationSpecHash: digest(content(*change.Spec))})
	}
	maps.DeleteFunc(change.Labels, func(key, value string) bool { return live.Labels[key] == value })
	maps.DeleteFunc(change.Annotations, func(key, value string) bool { return live.Annotations[key] == value })
	// With this finalizer, as an adopted Application may have it, any deletion would take the workloads along.
	change.DropCascade = slices.ContainsFunc(live.Finalizers, argocd.IsCascade)
	if change.Spec != nil || len(change.Labels)+len(change.Annotations) > 0 || change.DropCascade {
		p.Update = append(p.Update, change)
	}
}

// notePolicy keeps the deletion policy current on an Application that is otherwise left alone.
func (p *planner) notePolicy(s *slot) {
	if s.live == nil || s.adopting || s.entry == nil || s.live.Annotations[v1alpha1.AnnotationDeletionPolicy] == string(s.entry.deletionPolicy) {
		return
	}
	p.Update = append(p.Update, Update{Live: s.live, Annotations: map[string]string{v1alpha1.AnnotationDeletionPolicy: string(s.entry.deletionPolicy)}})
}

// touchUp looks after an Application that waits with an older spec.
func (p *planner) touchUp(s *slot) {
	change := Update{Live: s.live, Labels: p.labels(s.app(), s.site.Cluster), Annotations: map[string]string{v1alpha1.AnnotationUnproven: s.note()}}
	if s.entry != nil {
		change.Annotations[v1alpha1.AnnotationDeletionPolicy] = string(s.entry.deletionPolicy)
	}
	if !edited(s.live) {
		if change.Spec = p.readdressed(s.live, s.site.Cluster, p.projectName()); change.Spec == nil {
			change.Spec = p.frozen(s)
		}
	}
	p.update(change)
	if change.Spec == nil {
		p.tend(s.live, &s.standing)
	}
}

// readdressed returns an Application's spec with this project and its cluster's address, or nil if it has them.
func (p *planner) readdressed(live *argocd.Application, cluster *Cluster, project string) *argocd.ApplicationSpec {
	spec := live.Spec
	spec.Project = project
	if isParent := aimedAtHome(live) && spec.Destination.Namespace == p.state.Home; !isParent {
		spec.Destination.Server, spec.Destination.Name = cmp.Or(cluster.Server, spec.Destination.Server), ""
	}
	if spec.Project == live.Spec.Project && spec.Destination == live.Spec.Destination {
		return nil
	}
	return &spec
}

func (p *planner) stopAutoSync(live *argocd.Application) {
	if live != nil && live.Spec.SyncPolicy != nil && live.Spec.SyncPolicy.Automated != nil {
		p.Update = append(p.Update, Update{Live: live, StopAutoSync: true})
	}
}
