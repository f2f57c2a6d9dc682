package workload

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd/home"
	"github.com/argofleet/argofleet/internal/delivery"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/kube/index"
	"github.com/argofleet/argofleet/internal/kube/manifest"
)

func TestPassesShareTheListOfClustersUntilAWatchTellsOfAChange(t *testing.T) {
	f := newFixture(t)
	f.clusterLists.watched = true
	f.apply("platform", web)
	prod := func() *render.Cluster {
		clusters, err := f.pass().cachedClusters(t.Context())
		f.must(err)
		return &clusters[0]
	}
	equal(t, "the cluster of the second pass", prod(), prod())

	secret := &corev1.Secret{}
	f.must(f.Live.Get(t.Context(), types.NamespacedName{Namespace: namespace, Name: "cluster-prod"}, secret))
	secret.Annotations[v1alpha1.AnnotationServer] = "https://moved.example.com"
	f.must(f.Live.Update(t.Context(), secret))
	workloads := index.Finder{Cache: f.Cache, Blank: &v1alpha1.WorkloadAppList{}}
	f.concerned(t.Context(), workloads, home.Event{Home: f.home, Kind: manifest.Secret, Before: secret, After: secret})
	equal(t, "its address", prod().Server, "https://moved.example.com")

	// A pass that began in a home which has closed since may store its list after the last event.
	f.must(f.Live.Delete(t.Context(), secret))
	f.home = &home.Home{Instance: instanceKey, Namespace: namespace, Live: f.Live, Cache: f.Cache}
	equal(t, "its being registered in a home that has opened again", prod().Registered(), false)
}

func TestAPassLeavesTheNextWhatItFoundOfASettledCluster(t *testing.T) {
	f := newFixture(t)
	f.deliver()
	f.turnGreen()
	for range 3 {
		f.run(web, v1alpha1.ReasonSucceeded, "")
	}
	// The fixture's run edits the spec, which these do not.
	p := f.pass()
	equal(t, "the work after an edit", p.cache.Work, delivery.Work{Rendered: 1, Judged: 1})
	equal(t, "the outcome", p.run(t.Context()).Reason, v1alpha1.ReasonSucceeded)
	equal(t, "the work after none", p.cache.Work, delivery.Work{})
}
