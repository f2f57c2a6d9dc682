// Package bench measures the running operator. Run it with make bench.
package bench

import (
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/test/rig"
)

// BenchmarkRestoreApplication times from the request to delete an Application to the news of its successor.
func BenchmarkRestoreApplication(b *testing.B) {
	own := rig.New(b, rig.Options{Manager: "manager", Args: []string{"--log-level=info"}})
	home := own.Namespace(b)
	home.Apply(rig.Instance(), rig.InCluster())
	home.AwaitInstalled()
	events, err := home.Cluster.Client.Watch(b.Context(), &argocd.ApplicationList{}, client.InNamespace(home.Name))
	rig.Must(b, err)
	defer events.Stop()
	home.Apply(rig.Workload("names: [local]", "name: web, source: {repoURL: 'https://git.example.com/apps.git', path: web}"))
	name := nextAdded(b, events)
	home.AwaitSilence()

	var times []time.Duration
	for b.Loop() {
		began := time.Now()
		home.Delete(argocd.ApplicationKind, name)
		nextAdded(b, events)
		times = append(times, time.Since(began))
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(times[len(times)-1].Seconds()*1000, "max-ms")
}

func nextAdded(b *testing.B, events watch.Interface) (name string) {
	b.Helper()
	for event := range events.ResultChan() {
		if application, ok := event.Object.(*argocd.Application); ok && event.Type == watch.Added {
			return application.Name
		}
	}
	b.Fatal("the watch ended")
	return ""
}
