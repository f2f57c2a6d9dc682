package rollout_test

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/manifest"
	"github.com/argofleet/argofleet/internal/rollout"
)

const (
	faultyTicks = 150
	calmTicks   = 1500
)

var seeds = flag.Uint64("seeds", 10, "how many fleets to simulate")

// build is what runs for one app: the version from the spec, and a commit.
type build struct {
	version int
	commit  string
}

// simulation is a fleet, an Argo CD and an operator. Its invariants go by what really runs on the clusters, never by status.
type simulation struct {
	*testing.T
	random *rand.Rand
	// state is the truth, and seen is the operator's cache of its Applications.
	state  rollout.State
	seen   map[string]argocd.Application
	faulty bool

	// apps holds every app that the spec may have. The last comes and goes.
	apps []v1alpha1.App
	// history holds the version of each app, for each spec that there has been.
	history []map[string]int
	commits int
	// bad holds the versions and commits that never become healthy, or whose sync never ends.
	bad map[string]string

	// running and healthy go by "cluster/app". Proven holds each build that was ever healthy there, and rebuilt those since the last rebuild.
	running         map[string]build
	healthy         map[string]bool
	proven, rebuilt map[string][]build
	dead            map[string]bool
	// doomed holds the Applications that a person has agreed to delete, or whose app was taken out of the spec.
	doomed map[string]bool
	// damaged holds the places whose Application was edited or deleted since the ledger was lost. It is nil until then.
	damaged map[string]bool
}

func TestASimulatedFleetKeepsItsOrderUnderFaultsAndEndsOnceTheyStop(t *testing.T) {
	for i := range *seeds {
		// 60 brings a dropped app back, and in 242 a cluster lags behind its stage.
		seed := cmp.Or(map[uint64]uint64{1: 60, 60: 1, 2: 242, 242: 2}[i], i)
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			s := newSimulation(t, seed)
			for range faultyTicks {
				s.disturb()
				s.tick(s.nextAfterRestorations)
			}
			s.mend()
			s.runUntil("the rollout ends", rollout.Next, s.everythingIsCurrent)

			s.state.Workload.DeletionTimestamp = &metav1.Time{Time: s.state.Now}
			teardown := func(state rollout.State) (*rollout.Plan, error) { return rollout.Teardown(state), nil }
			s.runUntil("the deletion ends", teardown, func() bool { return len(s.state.Applications) == 0 })
			if deletes := s.state.Workload.Spec.DeletionPolicy == v1alpha1.WorkloadDelete; deletes != (len(s.running) == 0) {
				t.Errorf("under %s, %d workloads are left", s.state.Workload.Spec.DeletionPolicy, len(s.running))
			}
		})
	}
}

func newSimulation(t *testing.T, seed uint64) *simulation {
	s := &simulation{
		T: t, random: rand.New(rand.NewPCG(seed, 5)), state: fresh(), faulty: true, commits: 1, seen: map[string]argocd.Application{}, bad: map[string]string{},
		running: map[string]build{}, healthy: map[string]bool{}, proven: map[string][]build{}, rebuilt: map[string][]build{}, dead: map[string]bool{}, doomed: map[string]bool{},
	}
	s.state.Clusters = nil
	for i, ring := range []string{"0", "0", "1", "1", "1", "2", "2", "2"} {
		member := cluster(fmt.Sprint("c", i))
		member.Labels, member.UID, member.DeletionTimeout = map[string]string{"ring": ring, "name": member.Name}, "first", time.Hour
		s.state.Clusters = append(s.state.Clusters, member)
	}
	for i := range 4 {
		entry := v1alpha1.App{Name: fmt.Sprint("a", i), Source: &v1alpha1.Source{RepoURL: "https://git/all", Path: "1"}, Timeout: &metav1.Duration{Duration: time.Minute}}
		for _, earlier := range s.apps {
			if s.chance(2) {
				entry.DependsOn = append(entry.DependsOn, earlier.Name)
			}
		}
		s.apps = append(s.apps, entry)
	}
	spec := &s.state.Workload.Spec
	for ring := range s.random.IntN(3) {
		spec.Rollout.Stages = append(spec.Rollout.Stages, v1alpha1.Stage{
			Name: strconv.Itoa(ring), Clusters: &v1alpha1.ClusterSelection{Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"ring": strconv.Itoa(ring)}}},
			Soak: &metav1.Duration{Duration: time.Duration(s.random.IntN(10)) * time.Second}, MaxUnavailable: s.random.Int32N(2),
		})
	}
	spec.Rollout.MaxConcurrent, spec.Rollout.PinRevisions = []int32{0, 0, 2, 3}[s.random.IntN(4)], new(!s.chance(4))
	spec.DeletionPolicy = []v1alpha1.WorkloadDeletionPolicy{v1alpha1.WorkloadOrphan, v1alpha1.WorkloadDelete, v1alpha1.WorkloadDelete}[s.random.IntN(3)]
	s.writeSpec(len(s.apps))
	return s
}

func (s *simulation) chance(oneIn int) bool { return s.random.IntN(oneIn) == 0 }

func (s *simulation) writeSpec(apps int) {
	versions := map[string]int{}
	for _, entry := range s.apps {
		versions[entry.Name], _ = strconv.Atoi(entry.Source.Path)
	}
	s.state.Workload.Spec.Apps, s.history = clone(s.T, s.apps[:apps]), append(s.history, versions)
}

// changeSpec gives some apps a version that none has had.
func (s *simulation) changeSpec(oneIn, apps int) (version string) {
	version = strconv.Itoa(len(s.history) + 1)
	for i := range s.apps {
		if s.chance(oneIn) {
			s.apps[i].Source.Path = version
		}
	}
	s.writeSpec(apps)
	return version
}

func (s *simulation) disturb() {
	spec, victim := &s.state.Workload.Spec, &s.state.Clusters[s.random.IntN(len(s.state.Clusters))]
	fate := []string{"", "", "", "degrades", "hangs"}[s.random.IntN(5)]
	switch s.random.IntN(150) {
	case 0, 1:
		s.bad[s.changeSpec(2, len(spec.Apps))] = fate
	case 2, 3, 4:
		s.commits++
		s.bad[commit(s.commits)] = fate
	case 5:
		s.writeSpec(2*len(s.apps) - 1 - len(spec.Apps))
	case 6, 7:
		s.dead[victim.Name] = len(s.dead) == 0
		if victim.Unreachable = s.dead[victim.Name]; !victim.Unreachable {
			s.revive()
		}
	case 8:
		s.rebuild(victim)
	case 9:
		s.state.Ledger, s.state.Specs, s.damaged = rollout.Ledger{}, nil, manifest.Merge(s.damaged)
	case 10:
		spec.Clusters.Selector.MatchExpressions = []metav1.LabelSelectorRequirement{{Key: "name", Operator: metav1.LabelSelectorOpNotIn, Values: []string{"c6", "c7"}}}
	case 11:
		spec.Clusters.Selector.MatchLabels = map[string]string{"typo": "yes"}
	case 12, 13, 14, 15, 16, 17:
		spec.Clusters.Selector = &metav1.LabelSelector{}
	case 18, 19, 20, 21:
		if len(s.state.Applications) > 0 {
			live := &s.state.Applications[s.random.IntN(len(s.state.Applications))]
			if s.damaged != nil {
				s.damaged[place(live)] = true
			}
			if s.chance(2) {
				mutate(live, func(live *argocd.Application) { live.Spec.RevisionHistoryLimit++ })
			} else if live.DeletionTimestamp == nil {
				remove(&s.state, live.Name)
			}
		}
	}
}

func (s *simulation) revive() {
	clear(s.dead)
	for i := range s.state.Clusters {
		s.state.Clusters[i].Unreachable = false
	}
}

func (s *simulation) rebuild(victim *rollout.Cluster) {
	victim.UID = s.state.Now.String()
	for _, entry := range s.apps {
		where := victim.Name + "/" + entry.Name
		delete(s.running, where)
		delete(s.healthy, where)
		delete(s.rebuilt, where)
	}
}

// mend does what a team would: it fixes the spec and the repository, and touches nothing else.
func (s *simulation) mend() {
	s.faulty, s.state.Workload.Spec.Clusters.Selector = false, &metav1.LabelSelector{}
	s.revive()
	s.changeSpec(1, len(s.apps))
	s.commits++
}

func (s *simulation) runUntil(what string, decide func(rollout.State) (*rollout.Plan, error), done func() bool) {
	var plan *rollout.Plan
	for range calmTicks {
		if plan = s.tick(decide); done() && !acts(plan) && len(plan.Blocked) == 0 {
			return
		}
	}
	s.Fatalf("gave up waiting until %s: %+v\n%v\n%s", what, outlineOf(plan), plan.Blocked, encode(s.T, s.state.Ledger))
}

func (s *simulation) everythingIsCurrent() bool {
	for _, member := range s.state.Clusters {
		for app, version := range s.history[len(s.history)-1] {
			if where := member.Name + "/" + app; s.running[where] != (build{version, commit(s.commits)}) || !s.healthy[where] {
				return false
			}
		}
	}
	return true
}

// tick lets Argo CD work on each Application, and then runs one pass of the operator, which may crash.
func (s *simulation) tick(decide func(rollout.State) (*rollout.Plan, error)) *rollout.Plan {
	s.state.Now = s.state.Now.Add(time.Duration(s.random.IntN(3000)+1) * time.Millisecond)
	for _, live := range slices.Clone(s.state.Applications) {
		s.runArgoCD(named(&s.state, live.Name))
	}
	view := s.state
	view.Applications = nil
	for _, live := range s.state.Applications {
		if cached, known := s.seen[live.Name]; !known || cached.UID != live.UID || !s.faulty || s.chance(2) {
			s.seen[live.Name] = live
		}
		view.Applications = append(view.Applications, s.seen[live.Name])
	}
	plan, err := decide(view)
	if err != nil {
		s.Fatal(err)
	}
	s.review(plan)
	before, crashed := s.state, false
	carryOut(s.T, &s.state, plan, func() bool {
		crashed = crashed || (s.faulty && s.chance(30))
		return !crashed
	})
	for _, live := range s.state.Applications {
		// The cache has seen the operator's own writes.
		if earlier := named(&before, live.Name); earlier == nil || earlier.ResourceVersion != live.ResourceVersion {
			s.seen[live.Name] = live
		}
	}
	return plan
}

// nextAfterRestorations checks that the short cut creates nothing that the whole plan would not. Only a leader's pin may differ.
func (s *simulation) nextAfterRestorations(state rollout.State) (*rollout.Plan, error) {
	plan, err := rollout.Next(state)
	for _, restored := range rollout.Restorations(state) {
		if err == nil && !slices.ContainsFunc(plan.Create, func(created *argocd.Application) bool {
			return created.Name == restored.Name && created.Spec.Source.Path == restored.Spec.Source.Path
		}) {
			s.Fatalf("%s is restored, which the plan does not do", place(restored))
		}
	}
	return plan, err
}

// review plays the person who sometimes approves a removal, and checks each deletion.
func (s *simulation) review(plan *rollout.Plan) {
	workload := s.state.Workload
	if pending := plan.PendingRemoval; pending != nil && s.chance(10) {
		workload.Annotations = map[string]string{v1alpha1.AnnotationApproveRemoval: pending.ID}
		for _, live := range s.state.Applications {
			s.doomed[string(live.UID)] = s.doomed[string(live.UID)] || slices.Contains(pending.Clusters, live.Labels[v1alpha1.LabelCluster])
		}
	}
	for _, deletion := range plan.Delete {
		cluster, app, _ := strings.Cut(place(deletion.Live), "/")
		dropped := !slices.ContainsFunc(workload.Spec.Apps, func(entry v1alpha1.App) bool { return entry.Name == app })
		if workload.Spec.DeletionPolicy != v1alpha1.WorkloadDelete || (!dropped && !s.doomed[string(deletion.Live.UID)] && workload.DeletionTimestamp == nil) {
			s.Fatalf("%s/%s is deleted without approval", cluster, app)
		}
		for _, live := range s.state.Applications {
			if other := live.Labels[v1alpha1.LabelApp]; place(&live) == cluster+"/"+other && slices.Contains(s.needs(other), app) {
				s.Fatalf("%s/%s is deleted before %s, which depends on it", cluster, app, other)
			}
		}
	}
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

// checkOrder is called as a build is about to be deployed.
func (s *simulation) checkOrder(where string, next build) {
	name, app, _ := strings.Cut(where, "/")
	spec := &s.state.Workload.Spec
	like := func(version int) func(build) bool {
		return func(b build) bool {
			return b.version == version && (b.commit == next.commit || !*spec.Rollout.PinRevisions)
		}
	}
	for _, dependency := range s.needs(app) {
		// With no record of what it had, an Application is restored at its stage's proven version, and waits for nothing.
		if !s.damaged[where] && !slices.ContainsFunc(s.history, func(versions map[string]int) bool {
			return versions[app] == next.version && slices.ContainsFunc(s.rebuilt[name+"/"+dependency], func(b build) bool {
				return b.version >= versions[dependency] && (b.commit >= next.commit || !*spec.Rollout.PinRevisions)
			})
		}) {
			s.Fatalf("%s gets %v, and its dependency %s has only proven %v", where, next, dependency, s.rebuilt[name+"/"+dependency])
		}
	}
	own := s.state.Clusters[slices.IndexFunc(s.state.Clusters, func(member rollout.Cluster) bool { return member.Name == name })].Labels["ring"]
	for _, stage := range spec.Rollout.Stages {
		unproven := int32(0)
		for _, member := range s.state.Clusters {
			if stage.Name < own && member.Labels["ring"] == stage.Name && !slices.ContainsFunc(s.proven[member.Name+"/"+app], like(next.version)) {
				unproven++
			}
		}
		if unproven > stage.MaxUnavailable {
			s.Fatalf("%s gets %v, which %d clusters of stage %s have not proven", where, next, unproven, stage.Name)
		}
	}
}
