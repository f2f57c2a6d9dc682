package bench

import (
	"fmt"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/kube/apply"
	"github.com/argofleet/argofleet/test/rig"
)

const (
	// changeFor is how long changes go on, and afterChange leaves time for the passes that the operator's own writes bring.
	changeFor   = 15 * time.Second
	afterChange = 60 * time.Millisecond
	// changing is how many Applications take turns.
	changing = 50
)

// BenchmarkOneChangeOfHealth has 500 Applications in the first run, so its growth is from those to 10,000.
func BenchmarkOneChangeOfHealth(b *testing.B) {
	for _, variant := range []struct {
		name, value string
		released    float64
	}{{"with a variable", "${cluster.name}", 987}, {"with no variable", "any", 110}} {
		b.Run(variant.name, func(b *testing.B) {
			selector, targets := "selector: {}", []target{timesTenth(2)}
			if !fullSize {
				selector, targets = `selector: {matchExpressions: [{key: digit, operator: In, values: ["0", "1", "2", "3", "4"]}]}`, []target{atMost(10)}
			}
			var f *fleet
			var names []string
			var count int
			if fullSize && variant.value != "any" {
				f = greenFleet(b)
				names, count = f.someApplications(), 10*f.clusters
			} else {
				f = sharedFleet(b)
				names, count = f.deliverGreen(selector, variant.value)
			}
			report(b, row{
				work: "CPU for one change of health, " + variant.name, size: fmt.Sprint(count, " Applications"),
				figure: f.changeHealth(names, count), unit: "ms", baseline: variant.released, against: "500 " + released,
			}, targets...)
		})
	}
}

// someApplications names those of the first few clusters.
func (f *fleet) someApplications() (names []string) {
	for i := range changing / 10 {
		for _, application := range f.home.List(argocd.ApplicationKind, map[string]string{v1alpha1.LabelCluster: fmt.Sprint("c", i)}) {
			names = append(names, application.GetName())
		}
	}
	return names
}

// deliverGreen returns the Applications that are to change, which have 20 KB of status. That of the others
// lacks the history and the lists of resources, which the operator does not keep and which take long to write.
func (f *fleet) deliverGreen(selector, value string) (names []string, count int) {
	var entries []string
	for i := range 10 {
		entries = append(entries, fmt.Sprintf(`name: app%d, source: {repoURL: %q, path: app%[1]d, helm: {valuesObject: {cluster: %[3]q}}}`, i, repository, value))
	}
	if count = 10 * f.clusters; !fullSize {
		count /= 2
	}
	f.watch(argocd.ApplicationKind).timed(count, func() { f.home.Apply(rig.Workload(selector, entries...)) })
	var applications argocd.ApplicationList
	rig.Must(f, f.Management.Client.List(f.Context(), &applications, client.InNamespace(f.home.Name)))
	step := count / changing
	rig.Must(f, apply.Each(numbers(0, count), func(i int) error {
		status := fullStatus(&applications.Items[i], "Healthy")
		if i%step != 0 {
			status["history"], status["resources"] = nil, nil
			status["operationState"].(fields)["syncResult"].(fields)["resources"] = nil
		}
		return f.patchStatus(applications.Items[i].Name, status)
	}))
	for i := 0; i < count; i += step {
		names = append(names, applications.Items[i].Name)
	}
	f.awaitIdle()
	return names, count
}

// changeHealth turns Applications Degraded and Healthy again, each time until the WorkloadApp's status says so.
// It returns the milliseconds of CPU for one change, less what the operator uses in as long a time without any.
func (f *fleet) changeHealth(names []string, count int) float64 {
	statuses, err := f.Management.Client.Watch(f.Context(), &v1alpha1.WorkloadAppList{}, client.InNamespace(f.home.Name))
	rig.Must(f, err)
	defer statuses.Stop()
	f.awaitReady(statuses, count)
	changes, busy, idle := 0, 0.0, 0.0
	// Changes and pauses alternate quickly, so that a wave of the clusters' probes falls on both alike.
	for spent := time.Duration(0); spent < changeFor; {
		began := time.Now()
		busy += f.cpuDuring(func() {
			for ; time.Since(began) < changeFor/30 || changes%2 == 1; changes++ {
				health := []string{"Degraded", "Healthy"}[changes%2]
				rig.Must(f, f.patchStatus(names[changes/2%len(names)], fields{"health": fields{"status": health}}))
				f.awaitReady(statuses, count-1+changes%2)
				time.Sleep(afterChange)
			}
		})
		took := time.Since(began)
		idle += f.cpuDuring(func() { time.Sleep(took) })
		spent += took
	}
	f.Logf("%d changes take %.2f s of CPU, and as long a pause %.2f s", changes, busy, idle)
	return 1000 * (busy - idle) / float64(changes)
}

func (f *fleet) awaitReady(statuses watch.Interface, count int) {
	for {
		select {
		case event, open := <-statuses.ResultChan():
			workload, _ := event.Object.(*v1alpha1.WorkloadApp)
			if !open || workload == nil {
				f.Fatal("the watch has ended: ", event.Object)
			} else if summary := workload.Status.Summary; summary != nil && int(summary.Ready) == count {
				return
			}
		case <-time.After(2 * time.Minute):
			f.Fatalf("status does not say that %d are ready", count)
		}
	}
}
