package delivery_test

import (
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery"
	"github.com/argofleet/argofleet/internal/delivery/rollout"
	"github.com/argofleet/argofleet/test/deliverytest"
)

// witness keeps its own account of what has happened, for the invariants to go by. Places are "cluster/app".
type witness struct {
	// proven holds when each build was first synced and healthy at each place, and sinceRebuild
	// only those since the last rebuild.
	proven       map[string]map[build]time.Time
	sinceRebuild map[string][]build
	// written holds what each place's Application was last given.
	written map[string]build
	// recorded holds each rollout's builds by app, and numbers its number by name.
	recorded map[int64]map[string]build
	numbers  map[string]int64
	// promoted holds the builds that a person has taken past gates, and undone those that one
	// has withdrawn. Both go by app.
	promoted, undone map[string][]build
	// reverted holds the changes that were taken back before the first stage had soaked them.
	reverted map[string]bool
	// doomed holds the Applications that a person has agreed to delete.
	doomed map[string]bool
	// orphaned holds the clusters on which workloads have been left.
	orphaned map[string]bool
	// acted holds the decisions that have been accepted.
	acted     map[string]bool
	decisions int
	// lost is true once records have been lost.
	lost bool
}

func newWitness() witness {
	return witness{
		proven: map[string]map[build]time.Time{}, sinceRebuild: map[string][]build{}, written: map[string]build{},
		recorded: map[int64]map[string]build{}, numbers: map[string]int64{}, promoted: map[string][]build{}, undone: map[string][]build{},
		reverted: map[string]bool{}, doomed: map[string]bool{}, acted: map[string]bool{}, orphaned: map[string]bool{},
	}
}

func (s *simulation) prove(where string, b build) {
	if s.proven[where] == nil {
		s.proven[where] = map[build]time.Time{}
	}
	if _, before := s.proven[where][b]; !before {
		s.proven[where][b] = s.state.Now
	}
	s.sinceRebuild[where] = append(s.sinceRebuild[where], b)
}

// like disregards what passes no gate: a commit on a ref that is followed, and the vars that a new cluster comes with.
func (s *simulation) like(a build) func(build) bool {
	return func(b build) bool {
		return a.version == b.version && (a.files == b.files || !s.pinned()) && (a.size == b.size || !s.steady)
	}
}

// soaked reports whether all but maxUnavailable of a stage's clusters have proven such a build, at least a soak ago.
func (s *simulation) soaked(stage *v1alpha1.Stage, app string, such func(build) bool) bool {
	unproven := int32(0)
	for _, member := range s.state.Clusters {
		proven := s.proven[member.Name+"/"+app]
		longAgo := func(b build) bool { return such(b) && !proven[b].Add(stage.Soak.Duration).After(s.state.Now) }
		if member.Labels["ring"] == stage.Name && !slices.ContainsFunc(slices.Collect(maps.Keys(proven)), longAgo) {
			unproven++
		}
	}
	return unproven <= stage.MaxUnavailable
}

// checkGates is the first invariant: no cluster ever runs what its stage's gates have not admitted.
func (s *simulation) checkGates(where string, next build) {
	name, app, _ := strings.Cut(where, "/")
	if slices.ContainsFunc(s.promoted[app], s.like(next)) {
		return
	}
	for _, stage := range s.state.Workload.Spec.Rollout.Stages {
		if stage.Name >= s.clusterNamed(name).Labels["ring"] {
			continue
		}
		if !s.soaked(&stage, app, s.like(next)) {
			s.Fatalf("%s runs %v, which stage %s has not proven and soaked\n%s", where, next, stage.Name, s.describeRecords())
		}
		s.checkChecks(&stage, where, next)
		if s.reverted[next.version] || (s.reverted[next.files] && s.pinned()) || (s.reverted[next.size] && s.steady) {
			s.Fatalf("%s runs %v, which was reverted during the first stage's soak\n%s", where, next, s.describeRecords())
		}
	}
}

func (s *simulation) noteRevert(number string) {
	stages := s.state.Workload.Spec.Rollout.Stages
	holds := func(b build) bool { return b.version == number || b.files == number || b.size == number }
	// Going back to what no rollout ever held cannot be told from going on.
	unrecorded := func(app v1alpha1.App) bool {
		now := s.asked(&app, s.git.Ref, s.state.Clusters[0].Vars["size"])
		return !slices.ContainsFunc(slices.Collect(maps.Values(s.recorded)), func(builds map[string]build) bool {
			return builds[app.Name] == now
		})
	}
	if len(stages) > 0 && stages[0].Soak.Duration > 0 && !slices.ContainsFunc(s.state.Workload.Spec.Apps, unrecorded) {
		s.reverted[number] = !slices.ContainsFunc(s.apps, func(app v1alpha1.App) bool { return s.soaked(&stages[0], app.Name, holds) })
	}
}

// review takes note of a plan before it is carried out, and plays the person who sometimes approves a removal.
func (s *simulation) review(result *delivery.Result) {
	for _, ruling := range result.Rulings {
		if ruling.Accepted() && !s.acted[ruling.Decision.Name] {
			s.noteDecision(ruling.Decision)
		}
	}
	for _, record := range result.Rollouts.Create {
		s.noteRecord(record)
	}
	if pending := result.PendingRemoval; pending != nil && s.chance(10) {
		metav1.SetMetaDataAnnotation(&s.state.Workload.ObjectMeta, v1alpha1.AnnotationApproveRemoval, pending.ID)
		for _, live := range s.state.Applications {
			s.doomed[string(live.UID)] = s.doomed[string(live.UID)] || slices.Contains(pending.Clusters, live.Labels[v1alpha1.LabelCluster])
		}
	}
	for _, live := range result.Orphan {
		_, left := s.running[deliverytest.Place(live)]
		s.orphaned[live.Labels[v1alpha1.LabelCluster]] = s.orphaned[live.Labels[v1alpha1.LabelCluster]] || left
	}
	for _, deletion := range result.Delete {
		s.checkDeletion(deletion.Live)
	}
}

func (s *simulation) noteRecord(record rollout.Record) {
	spec, revision, size := record.Spec, "", ""
	for _, resolved := range spec.Revisions {
		revision = resolved.Revision
	}
	for _, value := range spec.Values {
		size = value.Value
	}
	s.numbers[record.Name], s.recorded[spec.Number] = spec.Number, map[string]build{}
	for i := range spec.Apps {
		s.recorded[spec.Number][spec.Apps[i].Name] = s.asked(&spec.Apps[i], revision, size)
	}
}

// noteDecision forgets what was reverted or undone: a person may have brought it back.
func (s *simulation) noteDecision(decision *v1alpha1.RolloutDecision) {
	number := s.numbers[decision.Spec.Rollout]
	if stage := decision.Spec.Stage; stage != "" && decision.Spec.Action == v1alpha1.ActionApprove {
		for app, b := range s.recorded[number] {
			s.approved[stage+"/"+app] = append(s.approved[stage+"/"+app], b)
		}
		return
	}
	clear(s.reverted)
	if decision.Spec.Action != v1alpha1.ActionUndo {
		clear(s.undone)
	}
	if decision.Spec.Action == v1alpha1.ActionPromote {
		for app, b := range s.recorded[number] {
			s.promoted[app] = append(s.promoted[app], b)
		}
	}
}

// noteStored waits until a decision is in its rollout's progress. One that a crash has interrupted acts again.
func (s *simulation) noteStored() {
	for _, decision := range s.state.Decisions {
		i := slices.IndexFunc(s.state.Records, func(record rollout.Record) bool { return record.Name == decision.Spec.Rollout })
		if s.acted[decision.Name] || i < 0 || !strings.Contains(s.state.Records[i].Progress, `"name":"`+decision.Name+`"`) {
			continue
		}
		if s.acted[decision.Name] = true; decision.Spec.Action != v1alpha1.ActionUndo {
			continue
		}
		first := s.numbers[decision.Spec.Rollout]
		for app, b := range s.recorded[first] {
			if s.steady && s.keptNowhere(app, b, first) {
				s.undone[app] = append(s.undone[app], b)
			}
		}
	}
}

// checkWrites looks at each Application that the operator has just given another build.
func (s *simulation) checkWrites(before *delivery.State) {
	s.noteStored()
	s.checkAutomaticUndos()
	had := maps.Clone(s.written)
	for _, live := range s.state.Applications {
		if earlier := deliverytest.Named(before, live.Name); earlier != nil && earlier.ResourceVersion == live.ResourceVersion {
			continue
		}
		// The cache has seen the operator's own writes.
		s.seen[live.Name] = *live
		where, app := deliverytest.Place(live), live.Labels[v1alpha1.LabelApp]
		next := s.buildOf(app, &live.Spec.Source, live.Spec.Source.TargetRevision)
		if s.written[where] == next || live.DeletionTimestamp != nil {
			continue
		}
		if s.written[where] = next; slices.ContainsFunc(s.undone[app], s.like(next)) && !s.hadWithdrawn(where) {
			s.Fatalf("%s gets %v, which was undone\n%s", where, next, s.describeRecords())
		}
		s.checkOrder(live, next)
		s.checkOpening(where, next, had, before.Records)
	}
}

// hadWithdrawn is true of a place that a build was on its way to when it was undone. There it is only restored.
func (s *simulation) hadWithdrawn(where string) bool {
	name, _, _ := strings.Cut(where, "/")
	return slices.ContainsFunc(s.state.Records, func(record rollout.Record) bool {
		return strings.Contains(record.Progress, `"withdrawn":true`) && strings.Contains(record.Progress, rollout.ClusterID(deliverytest.Key("argocd", name)))
	})
}

// checkOrder wants each dependency proven with what the same rollout has for it, or a later one.
func (s *simulation) checkOrder(live *argocd.Application, next build) {
	name, app, number := live.Labels[v1alpha1.LabelCluster], live.Labels[v1alpha1.LabelApp], live.Rollout()
	// With no record of what it had, an Application is restored at what its stage has passed, and waits for nothing.
	// Nor is anything known of a failed hook on a cluster that was orphaned, and is selected again.
	if s.lost || s.orphaned[name] || slices.ContainsFunc(s.promoted[app], s.like(next)) {
		return
	}
	for _, dependency := range s.needs(app) {
		proven := false
		for other, builds := range s.recorded {
			proven = proven || (other >= number && slices.ContainsFunc(s.sinceRebuild[name+"/"+dependency], s.like(builds[dependency])))
		}
		if !proven {
			s.Fatalf("%s gets %v of rollout %d, and its dependency %s has only proven %v\n%s",
				deliverytest.Place(live), next, number, dependency, s.sinceRebuild[name+"/"+dependency], s.describeRecords())
		}
	}
}

func (s *simulation) checkDeletion(doomed *argocd.Application) {
	workload := s.state.Workload
	cluster, app, _ := strings.Cut(deliverytest.Place(doomed), "/")
	// Only the last app is ever dropped, by the spec or by an Undo.
	wanted := s.doomed[string(doomed.UID)] || workload.DeletionTimestamp != nil || s.dropped(app)
	if workload.Spec.DeletionPolicy != v1alpha1.WorkloadDelete || !wanted {
		s.Fatalf("%s is deleted without approval", deliverytest.Place(doomed))
	}
	for _, live := range s.state.Applications {
		if other := live.Labels[v1alpha1.LabelApp]; deliverytest.Place(live) == cluster+"/"+other && slices.Contains(s.needs(other), app) {
			s.Fatalf("%s is deleted before %s, which depends on it", deliverytest.Place(doomed), other)
		}
	}
}

func (s *simulation) dropped(app string) bool {
	return slices.ContainsFunc(s.state.Records, func(record rollout.Record) bool {
		return !slices.ContainsFunc(record.Spec.Apps, func(entry v1alpha1.App) bool { return entry.Name == app })
	}) || !slices.ContainsFunc(s.state.Workload.Spec.Apps, func(entry v1alpha1.App) bool { return entry.Name == app })
}

func (s *simulation) needs(app string) (all []string) {
	for _, entry := range s.apps {
		for _, dependency := range entry.DependsOn {
			if entry.Name == app {
				all = append(append(all, dependency), s.needs(dependency)...)
			}
		}
	}
	return all
}
