package bench

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/kube/apply"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/test/deliverytest"
	"github.com/argofleet/argofleet/test/lab"
	"github.com/argofleet/argofleet/test/rig"
)

// firstClusters names some, for a YAML list.
func firstClusters(count int) string {
	var names []string
	for i := range count {
		names = append(names, fmt.Sprint("c", i))
	}
	return strings.Join(names, ", ")
}

// deliverInStages installs ten plain folders, and returns their Applications by stage.
func (r *replier) deliverInStages() (stages [3][]argocd.Application) {
	var apps []string
	for i := range 10 {
		apps = append(apps, fmt.Sprintf("{name: app%d, source: {repoURL: %q, path: app%[1]d}}", i, repository))
	}
	canaries := scaled(10)
	r.home.Apply(rig.Resource(rig.WorkloadKind.Kind, "name: platform", fmt.Sprintf(`instanceRef: {name: main}, clusters: {selector: {}}, apps: [%s],
  rollout: {stages: [{name: canary, clusters: {names: [%s]}}, {name: staging, clusters: {selector: {matchLabels: {digit: "1"}}}}, {name: prod}]}`,
		strings.Join(apps, ", "), firstClusters(canaries))))
	r.awaitHealthy(deliverytest.Head, len(apps)*r.clusters)
	r.home.AwaitReady(rig.WorkloadKind, "platform")
	r.home.AwaitPause(2 * time.Second)

	var all argocd.ApplicationList
	rig.Must(r, r.Management.Client.List(r.Context(), &all, client.InNamespace(r.home.Name), client.HasLabels{v1alpha1.LabelWorkload}))
	for _, application := range all.Items {
		var number, stage int
		if _, _ = fmt.Sscanf(application.Labels[v1alpha1.LabelCluster], "c%d", &number); number >= canaries {
			if stage = 2; number%10 == 1 {
				stage = 1
			}
		}
		stages[stage] = append(stages[stage], application)
	}
	return stages
}

// rollOutBare writes each spec once, eight at a time, and waits for each stage. The operator is stopped.
func (r *replier) rollOutBare(stages [3][]argocd.Application, revision string) (seconds float64) {
	began, written := time.Now(), 0
	for _, stage := range stages {
		rig.Must(r, apply.Each(stage, func(application argocd.Application) error {
			application.Spec.Source.TargetRevision = revision
			patch := argocd.JSON([]fields{
				{"op": "add", "path": "/spec", "value": application.Spec},
				{"op": "add", "path": "/metadata/annotations/" + strings.ReplaceAll(v1alpha1.AnnotationSpecHash, "/", "~1"), "value": revision},
			})
			return r.Management.Client.Patch(r.Context(), manifest.Stub(argocd.ApplicationKind, r.home.Name, application.Name), client.RawPatch(types.JSONPatchType, []byte(patch)))
		}))
		written += len(stage)
		r.awaitHealthy(revision, written)
	}
	return time.Since(began).Seconds()
}

// writesSince returns when the operator's requests to some resources arrived, in order.
func (f *fleet) writesSince(since time.Time, counts func(lab.Write) bool) (times []time.Time) {
	for _, write := range f.Management.Writes(f, f.home.Name) {
		if write.Time.After(since) && counts(write) {
			times = append(times, write.Time)
		}
	}
	return slices.SortedFunc(slices.Values(times), time.Time.Compare)
}

func to(applications []argocd.Application) func(lab.Write) bool {
	names := map[string]bool{}
	for i := range applications {
		names[applications[i].Name] = true
	}
	return func(write lab.Write) bool { return write.Resource == "applications" && names[write.Name] }
}

// delayAfter returns the longest time from a stage's last healthy Application to the first write in the next.
func (r *replier) delayAfter(stages [3][]argocd.Application, since time.Time) (seconds float64) {
	for i, stage := range stages[:2] {
		var passed time.Time
		r.mutex.Lock()
		for _, application := range stage {
			if at := r.apps[application.Name].healthyAt; at.After(passed) {
				passed = at
			}
		}
		r.mutex.Unlock()
		seconds = max(seconds, r.writesSince(since, to(stages[i+1]))[0].Sub(passed).Seconds())
	}
	return seconds
}

// undoMidway undoes a rollout while its last stage is being written. It returns the time until the canary's first write.
func (r *replier) undoMidway(stages [3][]argocd.Application, commit int) (seconds float64) {
	before, back := r.read(func() int { return r.specs }), deliverytest.Commit(commit-1)
	restored := r.read(func() int { return r.healthy[back] }) + 1
	r.push(commit)
	r.await("new specs", before+len(stages[0])+len(stages[1])+len(stages[2])/20, func() int { return r.specs })
	var newest string
	for _, record := range r.home.List(rig.RolloutKind, nil) {
		newest = max(newest, record.GetName())
	}
	asked := time.Now()
	r.home.Apply(rig.Resource(rig.DecisionKind.Kind, "name: undo", fmt.Sprintf("action: Undo, rollout: %s, by: %q", newest, lab.AdminUser)))
	decided := time.Now()
	r.awaitHealthy(back, restored)
	rig.Must(r, r.Operator.Stop())
	return r.writesSince(asked, to(stages[0]))[0].Sub(decided).Seconds()
}

func BenchmarkACommitThroughThreeStages(b *testing.B) {
	r := sharedFleet(b).playArgoCD(func(string) bool { return true })
	stages := r.deliverInStages()
	all := slices.Concat(stages[:]...)
	specs, began := r.read(func() int { return r.specs }), time.Now()
	var seconds float64
	cpu := r.cpuDuring(func() {
		r.awaitHealthy(r.push(2), len(all))
		r.home.AwaitReady(rig.WorkloadKind, "platform")
		seconds = time.Since(began).Seconds()
		r.home.AwaitPause(2 * time.Second)
	})
	specs = r.read(func() int { return r.specs }) - specs
	writes, delay := r.writesSince(began, to(all)), r.delayAfter(stages, began)
	reports := r.writesSince(began, func(write lab.Write) bool { return strings.HasPrefix(write.Resource, "workload") })

	undo := r.undoMidway(stages, 3)
	r.await("all answers", 1, func() int { return 1 - min(r.queue.Len(), 1) })
	bare := r.rollOutBare(stages, deliverytest.Commit(4))

	size, count := fmt.Sprintf("%d clusters, 10 apps", r.clusters), float64(len(all))
	report(b, row{work: "A commit through three stages", size: size, figure: seconds, unit: "s", baseline: bare, against: "bare writes"}, timesBaseline(1.5))
	report(b, row{work: "The operator's CPU for that commit", size: size, figure: cpu, unit: "s"})
	report(b, row{work: "Writes of each Application's spec", size: size, figure: float64(specs) / count}, atMost(1))
	report(b, row{work: "All writes to each Application", size: size, figure: float64(len(writes)) / count})
	report(b, row{work: "Writes of records and status", size: size, figure: float64(len(reports)) / seconds, unit: "a second"})
	report(b, row{work: "Those in the busiest second", size: size, figure: float64(busiestSecond(reports))})
	report(b, row{work: "From a stage passing to the first write", size: size, figure: delay, unit: "s"}, atMost(0.1))
	report(b, row{work: "From an Undo to the first write", size: size, figure: undo, unit: "s"}, atMost(0.1))
}

// eventsOfOthers counts those of all WorkloadApps but one. Notifications are made of the same transitions.
func (f *fleet) eventsOfOthers(but string) (count int) {
	var events corev1.EventList
	rig.Must(f, f.Management.Client.List(f.Context(), &events, client.InNamespace(f.home.Name), client.MatchingFields{"involvedObject.kind": rig.WorkloadKind.Kind}))
	return len(slices.DeleteFunc(events.Items, func(event corev1.Event) bool { return event.InvolvedObject.Name == but }))
}

// BenchmarkACommitToAMonorepo gives each WorkloadApp a plain folder and a chart, on ten clusters.
func BenchmarkACommitToAMonorepo(b *testing.B) {
	const clusters, changed = 10, "team0"
	r := sharedFleet(b).playArgoCD(func(folder string) bool { return folder == changed+"/config" })
	teams := scaled(100)
	settle := func() {
		for i := range teams {
			r.home.AwaitReady(rig.WorkloadKind, fmt.Sprint("team", i))
		}
	}
	for i := range teams {
		r.home.Apply(rig.Resource(rig.WorkloadKind.Kind, fmt.Sprint("name: team", i), fmt.Sprintf(`instanceRef: {name: main}, clusters: {names: [%s]}, apps: [
  {name: config, source: {repoURL: %q, path: team%d/config}}, {name: chart, source: {repoURL: %[2]q, path: team%[3]d/chart, helm: {valuesObject: {replicas: 2}}}}],
  rollout: {stages: [{name: canary, clusters: {names: [c0]}}]}`, firstClusters(clusters), repository, i)))
	}
	r.awaitHealthy(deliverytest.Head, 2*clusters*teams)
	settle()
	r.home.AwaitPause(2 * time.Second)

	specs, events, began := r.read(func() int { return r.specs }), r.eventsOfOthers(changed), time.Now()
	r.awaitHealthy(r.push(2), clusters)
	r.await("distinct inputs", 2*(1+clusters)*teams, func() int { return len(r.renderings) })
	settle()
	seconds := time.Since(began).Seconds()
	r.home.AwaitPause(2 * time.Second)

	most := r.read(func() (most int) {
		for _, count := range r.renderings {
			most = max(most, count)
		}
		return most
	})
	rollouts := len(r.home.List(rig.RolloutKind, nil)) - teams - 1
	others := rollouts + r.read(func() int { return r.specs }) - specs - clusters + r.eventsOfOthers(changed) - events
	size := fmt.Sprintf("%d WorkloadApps", teams)
	report(b, row{work: "A commit to a monorepo, until all are Ready", size: size, figure: seconds, unit: "s"})
	report(b, row{work: "Renderings of each distinct input", size: size, figure: float64(most)}, atMost(1))
	report(b, row{work: "Rollouts, writes and events of the others", size: size, figure: float64(others)}, atMost(0))
}
