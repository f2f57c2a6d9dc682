package delivery_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/test/deliverytest"
)

const (
	faultyTicks = 300
	calmTicks   = 1500
)

var (
	seeds     = flag.Uint64("seeds", 16, "how many fleets to simulate")
	firstSeed = flag.Uint64("first-seed", 0, "the seed of the first")
)

// build is what runs for one app: a version from the spec, the commit that last changed its
// files, and its cluster's var.
type build struct{ version, files, size string }

// simulation is a fleet, Git, an Argo CD and an operator. Its invariants go by what really
// runs on the clusters, never by status.
type simulation struct {
	*testing.T
	random *rand.Rand
	// state is the truth, and seen is the operator's cache of its Applications.
	state delivery.State
	seen  map[string]argocd.Application
	git   deliverytest.Repository
	// faulty is true until the team mends everything. Steady fleets keep their clusters. In lucky ones
	// every change works and nobody decides anything, so that many get as far as a soak.
	faulty, steady, lucky bool

	// apps holds every app that the spec may have. The last comes and goes.
	apps []v1alpha1.App
	// changes counts all changes, and gives each new version, commit and var its number.
	changes int
	// revert takes the last change back.
	revert func()
	// bad holds what never becomes healthy, whose sync never ends, whose hook fails or that errs, by that number.
	bad  map[string]string
	dead map[string]bool
	// overlooked holds when Argo CD lost each version of an Application, or zero if it did not.
	overlooked map[string]time.Time
	mendedAt   time.Time

	// running and healthy go by "cluster/app".
	running map[string]build
	healthy map[string]bool
	witness
	gateWitness
}

func TestASimulatedFleetKeepsItsGatesUnderFaultsAndEndsOnceTheyStop(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			s := newSimulation(t, seed)
			s.runUntil("the first install ends", s.next, s.everythingIsCurrent)
			s.faulty = true
			for range faultyTicks {
				s.disturb()
				s.tick(s.nextAfterRestorations)
			}
			s.mend()
			s.runUntil("the rollout ends", s.next, s.everythingIsCurrent)
			s.runUntil("all clusters rest", s.next, func() bool { return deliverytest.CacheOf(t, &s.state).Work.Judged == 0 })

			s.state.Workload.DeletionTimestamp = &metav1.Time{Time: s.state.Now}
			teardown := func(state delivery.State) (*delivery.Result, error) { return delivery.Teardown(state), nil }
			s.runUntil("the deletion ends", teardown, func() bool { return len(s.state.Applications) == 0 })
			if deletes := s.state.Workload.Spec.DeletionPolicy == v1alpha1.WorkloadDelete; deletes != (len(s.running) == 0) {
				t.Errorf("under %s, %d workloads are left", s.state.Workload.Spec.DeletionPolicy, len(s.running))
			}
		})
	}
}

func newSimulation(t *testing.T, seed uint64) *simulation {
	s := &simulation{
		T: t, random: rand.New(rand.NewPCG(seed, 5)), state: deliverytest.Fresh(), steady: seed%2 == 0, lucky: seed%3 == 0, changes: 1, witness: newWitness(), gateWitness: newGateWitness(),
		seen: map[string]argocd.Application{}, bad: map[string]string{}, dead: map[string]bool{},
		running: map[string]build{}, healthy: map[string]bool{}, overlooked: map[string]time.Time{},
		git: deliverytest.Repository{Ref: deliverytest.Head, Files: map[string]map[string]map[string]string{deliverytest.Head: {}}},
	}
	s.state.Clusters = nil
	for i, ring := range []string{"0", "0", "1", "1", "2", "2"} {
		member := deliverytest.Cluster(fmt.Sprint("c", i))
		member.Labels, member.Vars = map[string]string{"ring": ring, "name": member.Name}, map[string]string{"size": "1"}
		member.UID, member.DeletionTimeout = "first", time.Hour
		s.state.Clusters = append(s.state.Clusters, member)
	}
	for i := range 3 {
		s.addApp(fmt.Sprint("a", i))
	}
	s.apps[1].Source.Helm = &v1alpha1.HelmSource{Parameters: []v1alpha1.HelmParameter{{Name: "size", Value: "${cluster.vars.size}"}}}
	s.choosePolicy()
	s.chooseGates()
	s.state.Workload.Spec.Apps = deliverytest.Clone(t, s.apps)
	return s
}

func (s *simulation) addApp(name string) {
	entry := v1alpha1.App{Name: name, Source: &v1alpha1.Source{RepoURL: "https://git/all", Path: "1"}, Timeout: &metav1.Duration{Duration: time.Minute}}
	for _, earlier := range s.apps {
		if s.chance(2) {
			entry.DependsOn = append(entry.DependsOn, earlier.Name)
		}
	}
	if s.chance(4) {
		s.git.Secretive = append(s.git.Secretive, name)
	}
	s.apps, s.git.Files[deliverytest.Head][name] = append(s.apps, entry), map[string]string{"files": "1"}
}

func (s *simulation) choosePolicy() {
	spec := &s.state.Workload.Spec
	for ring := range []int{0, 1, 1, 2, 2}[s.random.IntN(5)] {
		selector := &metav1.LabelSelector{MatchLabels: map[string]string{"ring": strconv.Itoa(ring)}}
		spec.Rollout.Stages = append(spec.Rollout.Stages, v1alpha1.Stage{
			Name: strconv.Itoa(ring), Clusters: &v1alpha1.ClusterSelection{Selector: selector},
			Soak: &metav1.Duration{Duration: time.Duration(s.random.IntN(4)) * 10 * time.Second}, MaxUnavailable: s.random.Int32N(3) / 2,
		})
	}
	spec.Rollout.MaxConcurrent, spec.Rollout.PinRevisions = []int32{0, 0, 2, 3}[s.random.IntN(4)], new(!s.chance(5))
	spec.Rollout.HistoryLimit = new(s.random.Int32N(4))
	if spec.DeletionPolicy = v1alpha1.WorkloadDelete; s.chance(3) {
		spec.DeletionPolicy = v1alpha1.WorkloadOrphan
	}
}

func (s *simulation) chance(oneIn int) bool { return s.random.IntN(oneIn) == 0 }

func (s *simulation) pinned() bool { return s.state.Workload.PinsRevisions() }

// mend does what a team would: it fixes the spec, the repository and the vars, and touches nothing else.
func (s *simulation) mend() {
	s.faulty, s.state.Workload.Spec.Clusters.Selector = false, &metav1.LabelSelector{}
	s.git.GitDown, s.git.ServerDown, s.prometheusDown = false, false, false
	s.mendedAt = s.state.Now
	s.revive()
	s.changeSpec(1, "")
	s.state.Workload.Spec.Apps = deliverytest.Clone(s.T, s.apps)
	s.changeFiles(1, "")
	s.changeVars("")
}

func (s *simulation) runUntil(what string, decide func(delivery.State) (*delivery.Result, error), done func() bool) {
	var result *delivery.Result
	for range calmTicks {
		if result = s.tick(decide); done() && !deliverytest.Acts(result) && len(result.Blocked) == 0 {
			return
		}
		if pending := s.rolloutIn(v1alpha1.RolloutPending); pending != "" && s.chance(10) {
			s.decide(v1alpha1.ActionApprove, pending, "")
		}
		// A sync that failed for no reason just before the faults stopped may undo the very last change.
		if result.Rollout != nil && result.Rollout.Phase == v1alpha1.RolloutUndone && s.chance(30) {
			s.decide(v1alpha1.ActionRetry, result.Rollout.Name, "")
		}
	}
	s.Fatalf("gave up waiting until %s: %+v\n%v\n%s", what, deliverytest.OutlineOf(result), result.Blocked, s.describeRecords())
}

func (s *simulation) describeRecords() (text string) {
	for _, record := range s.state.Records {
		text += fmt.Sprintln(record.Name, record.Spec.Cause, record.Spec.BasedOn, s.recorded[record.Spec.Number], record.Progress)
	}
	return text
}

func (s *simulation) everythingIsCurrent() bool {
	for _, member := range s.state.Clusters {
		for i := range s.apps {
			where := member.Name + "/" + s.apps[i].Name
			if s.running[where] != s.asked(&s.apps[i], s.git.Ref, member.Vars["size"]) || !s.healthy[where] {
				return false
			}
		}
	}
	return true
}

func (s *simulation) asked(app *v1alpha1.App, revision, size string) build {
	b := s.buildOf(app.Name, app.Source, revision)
	if b.size != "" {
		b.size = size
	}
	return b
}

func (s *simulation) buildOf(app string, source *v1alpha1.Source, revision string) build {
	b := build{version: source.Path, files: s.git.Files[revision][app]["files"]}
	if source.Helm != nil {
		b.size = source.Helm.Parameters[0].Value
	}
	return b
}

// tick lets Argo CD work on each Application, and then runs one pass of the operator, which may crash.
func (s *simulation) tick(decide func(delivery.State) (*delivery.Result, error)) *delivery.Result {
	s.state.Now = s.state.Now.Add(time.Duration(s.random.IntN(3000)+1) * time.Millisecond)
	for _, live := range slices.Clone(s.state.Applications) {
		s.runArgoCD(deliverytest.Named(&s.state, live.Name))
	}
	s.scrape()
	view := s.state
	view.Applications = nil
	for _, live := range s.state.Applications {
		if cached, known := s.seen[live.Name]; !known || cached.UID != live.UID || !s.faulty || s.chance(2) {
			s.seen[live.Name] = *live
		}
		view.Applications = append(view.Applications, new(s.seen[live.Name]))
	}
	result, err := decide(view)
	if err != nil {
		s.Fatal(err)
	}
	s.review(result)
	before, crashed := s.state, false
	deliverytest.CarryOut(s.T, &s.state, result, func() bool {
		crashed = crashed || (s.faulty && s.chance(40))
		return !crashed
	})
	s.checkWrites(&before)
	s.runResolvers(result, crashed)
	s.attend(result)
	if s.state.Findings = nil; !crashed {
		s.measure(result)
	}
	return result
}

// runResolvers answers late, and by itself finds a commit only now and then.
func (s *simulation) runResolvers(result *delivery.Result, crashed bool) {
	if !crashed && s.chance(2) {
		s.git.Serve(&s.state, result)
	} else if len(result.Questions) == 0 {
		s.state.Answers = nil
	}
	for i := range s.state.Resolvers {
		if s.chance(15) {
			s.git.LookUp(s.state.Resolvers[i], s.state.Now)
		}
	}
}

// nextAfterRestorations runs the short cut first, as the controller does.
func (s *simulation) nextAfterRestorations(state delivery.State) (*delivery.Result, error) {
	before := s.state
	s.state.Applications = deliverytest.Copies(s.state.Applications)
	deliverytest.Create(s.T, &s.state, &s.state.Applications, delivery.Restorations(state), deliverytest.Always)
	state.Applications = append(state.Applications, deliverytest.Copies(s.state.Applications[len(before.Applications):])...)
	s.checkWrites(&before)
	return s.next(state)
}

// next plans each pass with the cache and without it.
func (s *simulation) next(state delivery.State) (*delivery.Result, error) {
	for _, live := range state.Applications {
		live.Stamp = argocd.StampOf(live)
	}
	return deliverytest.NextChecked(s.T, state)
}

func (s *simulation) clusterNamed(name string) *render.Cluster {
	return &s.state.Clusters[slices.IndexFunc(s.state.Clusters, func(member render.Cluster) bool { return member.Name == name })]
}

func (s *simulation) number(fate string) string {
	s.changes++
	s.bad[strconv.Itoa(s.changes)] = fate
	return strconv.Itoa(s.changes)
}

// changeSpec gives some apps a version that none has had.
func (s *simulation) changeSpec(oneIn int, fate string) {
	before, version := deliverytest.Clone(s.T, s.apps), s.number(fate)
	for i := range s.apps {
		if s.chance(oneIn) {
			s.apps[i].Source.Path = version
		}
	}
	apply := func() { s.state.Workload.Spec.Apps = deliverytest.Clone(s.T, s.apps[:len(s.state.Workload.Spec.Apps)]) }
	apply()
	s.changed(version, func() {
		s.apps = before
		apply()
	})
}

// changeFiles makes a commit. It may well change no app.
func (s *simulation) changeFiles(oneIn int, fate string) {
	before, number := s.git.Files[s.git.Ref], s.number(fate)
	files := maps.Clone(before)
	for _, app := range s.apps {
		if s.chance(oneIn) {
			files[app.Name] = map[string]string{"files": number}
		}
	}
	push := func(files map[string]map[string]string) {
		s.git.Ref = deliverytest.Commit(len(s.git.Files) + 1)
		s.git.Files[s.git.Ref] = files
	}
	push(files)
	s.changed(number, func() { push(before) })
}

func (s *simulation) changeVars(fate string) {
	before, size := s.state.Clusters[0].Vars, s.number(fate)
	set := func(vars map[string]string) {
		s.state.Clusters = slices.Clone(s.state.Clusters)
		for i := range s.state.Clusters {
			s.state.Clusters[i].Vars = vars
		}
	}
	set(map[string]string{"size": size})
	s.changed(size, func() { set(before) })
}

func (s *simulation) changed(number string, takeBack func()) {
	// A change that follows a revert before that has been seen makes it an ordinary change.
	clear(s.reverted)
	s.revert = func() {
		takeBack()
		s.noteRevert(number)
		s.revert = nil
	}
}
