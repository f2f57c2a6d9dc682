package deliverytest

import (
	"fmt"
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
)

// Rings returns clusters of which a hundredth are in the ring canary, a tenth in staging, and the rest in prod.
func Rings(count int) (clusters []render.Cluster) {
	for i := range count {
		member := Cluster(fmt.Sprint("c", i))
		member.UID, member.Labels["ring"] = "first", "prod"
		if i%100 == 0 {
			member.Labels["ring"] = "canary"
		} else if i%10 == 1 {
			member.Labels["ring"] = "staging"
		}
		clusters = append(clusters, member)
	}
	return clusters
}

// Work counts what the operator has done.
type Work struct {
	Passes, Specs, OtherWrites, RecordWrites, Transitions int
}

// Large is one WorkloadApp on many Rings, with Git and an Argo CD that takes up to ten seconds to compare
// an Application, and as many for its pods. Unlike a Script, it spends nothing on the Applications that stay as they are.
type Large struct {
	testing.TB
	delivery.State
	Repository
	Work
	// Plan is the last one.
	Plan *delivery.Result

	random *rand.Rand
	// positions are those in Applications, and due holds the ones that Argo CD gets to, by the second.
	positions map[string]int
	due       map[int64][]int
	// woken is true if something has changed since the last pass.
	woken     bool
	recheckAt time.Time
}

// NewLarge returns one that is installed. Its apps are plain folders of one repository.
func NewLarge(t testing.TB, name string, clusters []render.Cluster, apps int) *Large {
	l := &Large{
		TB: t, State: Fresh(), Repository: Repository{Ref: Head}, random: rand.New(rand.NewPCG(1, 2)),
		positions: map[string]int{}, due: map[int64][]int{}, woken: true,
	}
	spec := &l.Workload.Spec
	l.Workload.Name, l.Clusters, l.Cache, spec.Apps = name, clusters, &delivery.Cache{}, nil
	for i := range apps {
		app := fmt.Sprint(name, "-", i)
		spec.Apps = append(spec.Apps, v1alpha1.App{Name: app, Source: &v1alpha1.Source{RepoURL: "https://git/all", Path: app}})
	}
	for _, ring := range []string{"canary", "staging", "prod"} {
		selector := &metav1.LabelSelector{MatchLabels: map[string]string{"ring": ring}}
		spec.Rollout.Stages = append(spec.Rollout.Stages, v1alpha1.Stage{Name: ring, Clusters: &v1alpha1.ClusterSelection{Selector: selector}})
	}
	l.Finish()
	l.Work, l.Rendered = Work{}, 0
	return l
}

// Push tells Argo CD of a commit, as a webhook would. It changes each app that Files does not list for it.
func (l *Large) Push(number int) {
	l.Ref, l.Resolvers, l.woken = Commit(number), Copies(l.Resolvers), true
	for _, resolver := range l.Resolvers {
		l.LookUp(resolver, l.Now)
	}
}

// Finish runs until nothing is left to do.
func (l *Large) Finish() {
	for l.Tick() {
	}
}

// Tick lets a second go by, and runs passes until they cause no more. It reports whether anything is left to do.
func (l *Large) Tick() bool {
	l.Now = l.Now.Add(time.Second)
	for _, position := range l.due[l.Now.Unix()] {
		l.reply(position)
	}
	delete(l.due, l.Now.Unix())
	for l.woken || (!l.recheckAt.IsZero() && !l.Now.Before(l.recheckAt)) {
		l.pass()
	}
	if l.Now.Sub(Now) > time.Hour {
		l.Fatalf("it does not end: %v", l.Plan.Blocked[:min(len(l.Plan.Blocked), 3)])
	}
	return len(l.Plan.Blocked) > 0
}

func (l *Large) schedule(position int) {
	at := l.Now.Unix() + 1 + l.random.Int64N(9)
	l.due[at] = append(l.due[at], position)
}

func (l *Large) edit(position int, change func(*argocd.Application)) {
	live := l.Applications[position].DeepCopy()
	change(live)
	version, _ := strconv.Atoi(live.ResourceVersion)
	live.ResourceVersion, l.Applications[position] = strconv.Itoa(version+1), live
	live.Stamp = argocd.StampOf(live)
}

func (l *Large) reply(position int) {
	health := "Healthy"
	if !l.Applications[position].Compared() {
		health = "Progressing"
		l.schedule(position)
	}
	l.edit(position, func(live *argocd.Application) {
		Compare(live, l.Now, l.Ref, health)
		live.Status.SourceType = "Directory"
	})
	l.woken = true
}

// pass is followed by the next within the second only if it has no Batch, as in the controller.
func (l *Large) pass() {
	var err error
	if l.Plan, err = delivery.Next(l.State); err != nil {
		l.Fatal(err)
	}
	records, applications, rest := &l.Plan.Rollouts, slices.Clone(l.Applications), *l.Plan.Plan
	l.Passes, l.Transitions = l.Passes+1, l.Transitions+len(l.Plan.Transitions)
	l.RecordWrites += len(records.Create) + len(records.Progress) + len(records.Status)

	// CarryOut looks through all Applications for each write, so it gets only the resolvers.
	rest.Create, rest.Update, l.Applications = nil, nil, applications
	for _, update := range l.Plan.Update {
		position, known := l.positions[update.Live.Name]
		switch {
		case !known:
			rest.Update = append(rest.Update, update)
			continue
		case update.Spec != nil:
			l.Specs++
			l.schedule(position)
		default:
			l.OtherWrites++
		}
		l.edit(position, func(live *argocd.Application) { applyUpdate(l, live, update) })
	}
	for _, created := range l.Plan.Create {
		l.positions[created.Name] = len(applications)
		l.schedule(len(applications))
		applications = append(applications, Clone(l, created))
	}
	others := *l.Plan
	others.Plan, l.Applications = &rest, nil
	CarryOut(l, &l.State, &others, Always)
	l.Applications, l.recheckAt = applications, time.Time{}
	if l.Plan.RecheckAfter > 0 {
		l.recheckAt = l.Now.Add(l.Plan.RecheckAfter)
	}
	l.woken = l.Serve(&l.State, l.Plan) || (Acts(l.Plan) && l.Plan.Batch.Size == 0)
}
