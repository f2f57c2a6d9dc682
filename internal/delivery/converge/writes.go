package converge

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery/health"
	"github.com/argofleet/argofleet/internal/delivery/plan"
	"github.com/argofleet/argofleet/internal/delivery/prune"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/delivery/rollout"
	"github.com/argofleet/argofleet/internal/kube/manifest"
)

// write gives a target another rollout, and with that a new attempt.
func (f *Fleet) write(t *target, d *rollout.Desired) {
	placed := t.cluster.placed
	if t.live == nil {
		t.Health = health.Restored(f.Plan.Now, false, placed[t.app].NeedsSync)
	}
	notes := t.Changed(f.Live(t.cluster.Cluster, t.app), f.Plan.Now)
	placed[t.app] = rollout.Placement{
		Rollout: d.Rollout, Label: d.Rollout.Number(),
		Proving: true, NeedsSync: notes[v1alpha1.AnnotationNeedsSync] != "",
	}
	if t.adopting {
		f.History.Keep(t.cluster.NamespacedName, t.app, f.kept(t), false)
	}
	f.send(t, d, notes)
}

// tryRestore gives a deleted or edited Application what it had, and reports whether it could.
// With no note of that, it gives what the stage has passed, unless the Application may be ahead of that.
func (f *Fleet) tryRestore(t *target) bool {
	placement, stage := t.cluster.placed[t.app], t.cluster.stage
	if placement.Rollout == nil && t.live != nil && placement.Until <= stage.Passed.Number() {
		placement.Rollout, placement.Label = stage.Passed, stage.Passed.Number()
	}
	d := f.desired(t, placement.Rollout)
	if placement.RolledBackFrom != 0 {
		d = f.desiredAtRevisions(t, placement.Rollout)
	}
	if !d.Usable() || t.adopting || f.problem(t, &d) != nil {
		return false
	}
	var notes map[string]string
	switch restored := health.Restored(f.Plan.Now, placement.Failed, placement.NeedsSync); {
	case t.live != nil && t.live.Annotations[v1alpha1.AnnotationSpecHash] != render.SpecHash(d.Spec()):
		notes = t.NewAttempt(t.live, f.Plan.Now)
	case t.live == nil && placement.Proving && !placement.Failed:
		// Most of these were never made, since their pass gave way.
		notes = restored.Changed(nil, f.Plan.Now)
	default:
		// It is the same attempt, so its failure stands, and so does a sync that it owes.
		notes = restored.Notes()
	}
	t.cluster.placed[t.app] = placement
	f.send(t, &d, notes)
	return true
}

// send creates an Application, or gives one a new spec. Clusters share an app's sources, so the result is read-only.
func (f *Fleet) send(t *target, d *rollout.Desired, annotations map[string]string) {
	spec := f.specFor(t, d)
	f.annotate(t, d, false, annotations)
	annotations[v1alpha1.AnnotationSpecHash] = render.SpecHash(spec)
	if t.live != nil {
		f.Plan.Change(plan.Update{
			Live: t.live, Spec: &spec, Labels: f.labels(t), Annotations: annotations,
			Given: d.App.Metadata.PatchFor(t.live),
			Exact: t.adopting, // Only the very version that was compared is adopted.
		})
		return
	}
	maps.DeleteFunc(annotations, func(_, value string) bool { return value == "" })
	f.Plan.Create = append(f.Plan.Create, f.application(t, d.App, spec, annotations))
}

func (f *Fleet) application(
	t *target, app *render.App, spec argocd.ApplicationSpec, annotations map[string]string,
) *argocd.Application {
	application := &argocd.Application{
		TypeMeta: manifest.TypeMeta(argocd.ApplicationKind),
		ObjectMeta: metav1.ObjectMeta{
			Namespace: f.Assessor.Home, Name: t.nameFor(app), Labels: f.labels(t), Annotations: annotations,
		},
		Spec: spec,
	}
	app.Metadata.PatchFor(application).ApplyTo(application)
	return application
}

// specFor fills in what a rollout leaves open: the project, the cluster's address, and people's notes.
func (f *Fleet) specFor(t *target, d *rollout.Desired) argocd.ApplicationSpec {
	spec, where := d.Spec(), f.DestinationOf(d.App, t.cluster.Cluster)
	spec.Project, spec.Destination = where.Project, where.Destination
	if t.live != nil {
		spec.Info = t.live.Spec.Info
	}
	return spec
}

// maintain looks after an Application that keeps its content, and reports whether it rewrites the spec all the same.
// What is desired is nil unless the Application has its stage's rollout.
func (f *Fleet) maintain(t *target, d *rollout.Desired) (rewritten bool) {
	change, retry := plan.Update{Live: t.live, Labels: f.labels(t)}, d != nil && f.retryDue(t)
	// Writing the spec of an edited Application would make the edit pass for ours.
	if d != nil || !t.damaged() {
		change.Spec = f.ungatedSpec(t)
	}
	if d != nil {
		change.Given = d.App.Metadata.PatchFor(t.live)
	}
	switch {
	case retry:
		change.Annotations = t.Retried(t.live, f.Plan.Now)
	case change.Spec != nil:
		// The same revision under another name is no new attempt, so its clock and its failure stand.
		t.Since = cmp.Or(t.Since, f.Plan.Now)
		fallthrough
	default:
		change.Annotations = t.Notes()
	}
	f.annotate(t, d, t.Ready() && change.Spec == nil, change.Annotations)
	if change.Spec != nil {
		change.Annotations[v1alpha1.AnnotationSpecHash], change.Exact = render.SpecHash(*change.Spec), true
	}
	// With a label or another hash, the edit would be undone. It stays until a rollout changes the app.
	if render.EditedUnseen(t.live) {
		delete(change.Labels, v1alpha1.LabelRollout)
		if change.Spec != nil {
			change.Annotations[v1alpha1.AnnotationSpecHash] = render.SpecHash(argocd.WithoutNewerFields(change.Spec))
		}
	}
	f.Plan.Change(change)
	if change.Spec == nil && !retry {
		f.Assessor.Tend(t.live, &t.Health)
	}
	return change.Spec != nil || retry
}

// ungatedSpec returns an Application's spec with what waits for no gate, or nil if it has that: its
// project, its cluster's address and, once pinRevisions is set, the revisions that it has got to.
func (f *Fleet) ungatedSpec(t *target) *argocd.ApplicationSpec {
	kept := f.kept(t)
	spec := kept.Readdressed(t.live, t.cluster.Cluster, f.ProjectFor(t.cluster.Cluster, t.app, t.live, kept))
	if !f.History.PinRevisions {
		return spec
	}
	if reported := render.Reported(t.live); reported != nil {
		return new(render.At(*cmp.Or(spec, &t.live.Spec), reported))
	}
	return spec
}

// labels say whose an Application is. They hold names and not UIDs, so they outlast a restore.
func (f *Fleet) labels(t *target) map[string]string {
	labels := map[string]string{
		v1alpha1.LabelWorkload: f.key.Name, v1alpha1.LabelWorkloadNamespace: f.key.Namespace,
		v1alpha1.LabelCluster: t.cluster.Name, v1alpha1.LabelClusterNamespace: t.cluster.Namespace,
		v1alpha1.LabelApp: t.app,
	}
	if number := t.cluster.placed[t.app].Label; number != 0 {
		labels[v1alpha1.LabelRollout] = strconv.FormatInt(number, 10)
	}
	return labels
}

// annotate adds what an Application keeps, and what its removal will need. What is desired may be nil.
func (f *Fleet) annotate(t *target, d *rollout.Desired, ready bool, annotations map[string]string) {
	annotations[v1alpha1.AnnotationKept] = f.kept(t).String()
	if policy, known := f.policyOf(t, d); known {
		annotations[v1alpha1.AnnotationDeletionPolicy] = string(policy)
	}
	if d == nil {
		return
	}
	if t.cluster.UID != "" {
		annotations[v1alpha1.AnnotationClusterUID] = t.cluster.UID
	}
	needs := f.History.Apps(d.Rollout).Needs(t.app)
	// Until it is ready without them, it may still need what it depended on before.
	if t.live != nil && !ready {
		needs = slices.Concat(needs, prune.NeededBy(t.live))
	}
	annotations[v1alpha1.AnnotationDependsOn] = strings.Join(sets.List(sets.New(needs...)), ",")
}

// policyOf returns what the spec last said of an app's deletion. That is never held back, and never rolled back.
func (f *Fleet) policyOf(t *target, d *rollout.Desired) (policy v1alpha1.WorkloadDeletionPolicy, known bool) {
	if asked := f.desired(t, f.History.Asked); asked.App != nil {
		return asked.App.DeletionPolicy, true
	}
	if t.live != nil || d == nil {
		return "", false
	}
	// It is restored after its app has left the spec, so the last rollout that had the app says it.
	for _, r := range slices.Backward(f.History.All) {
		if last := f.desired(t, r); last.App != nil {
			return last.App.DeletionPolicy, true
		}
	}
	return d.App.DeletionPolicy, true
}

// notePolicy keeps the deletion policy current on an Application that is otherwise left alone.
func (f *Fleet) notePolicy(t *target) {
	if t.live == nil || t.adopting {
		return
	}
	policy, known := f.policyOf(t, nil)
	if known && t.live.Annotations[v1alpha1.AnnotationDeletionPolicy] != string(policy) {
		annotations := map[string]string{v1alpha1.AnnotationDeletionPolicy: string(policy)}
		f.Plan.Update = append(f.Plan.Update, plan.Update{Live: t.live, Annotations: annotations})
	}
}
