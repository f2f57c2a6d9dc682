package registration

import (
	"cmp"
	"context"
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/argocd/claims"
	"github.com/argofleet/argofleet/internal/kube/status"
)

// become makes another ManagedCluster the owner, for the first cluster at a path of its own.
func (w *world) become(name, displayName, path string) {
	*w.owner = v1alpha1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Namespace: "fleet", Name: name}}
	w.request.Identity, w.request.DisplayName, w.request.Store.Name = []string{name}, displayName, "cluster-"+name
	w.pointAt(&fakeCluster{server: w.first.server + path})
}

// countReads counts those of the operator's own cluster from now on.
func (w *world) countReads() (gets, lists *int) {
	gets, lists = new(0), new(0)
	live := interceptor.NewClient(w.own.(client.WithWatch), interceptor.Funcs{
		Get: func(ctx context.Context, from client.WithWatch, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
			*gets++
			return from.Get(ctx, key, into)
		},
		List: func(ctx context.Context, from client.WithWatch, into client.ObjectList, options ...client.ListOption) error {
			*lists++
			return from.List(ctx, into, options...)
		},
	})
	w.registrar.Live, w.request.Store.Live, w.request.ArgoCD.Claims = live, live, claims.New(live, "argocd", w.clock)
	return gets, lists
}

func TestRegisteringTakesNoMoreRequestsInAFleetThanAlone(t *testing.T) {
	w := registered(t)
	gets, lists := w.countReads()
	register := func(i int) int {
		*gets = 0
		w.become(fmt.Sprint("c", i), fmt.Sprint("c", i), fmt.Sprint("/", i))
		w.sync()
		expect(t, w.sync(), v1alpha1.ReasonSucceeded)
		return *gets
	}
	register(0)
	second := register(1)
	for i := 2; i < 20; i++ {
		equal(t, "the number of reads", register(i), second)
	}
	equal(t, "the number of lists", *lists, 1)
	*gets = 0
	w.sync()
	equal(t, "the reads of a settled pass: its source and its cluster Secret", *gets, 2)
}

func TestClustersWithNothingToAdoptShareAListThatIsNewerThanThey(t *testing.T) {
	w := newWorld(t)
	_, lists := w.countReads()
	w.request.ArgoCD.Adopt = true
	sync := func(i int) *status.Outcome {
		w.become(fmt.Sprint("c", i), fmt.Sprint("c", i), fmt.Sprint("/", i))
		return w.sync()
	}
	expect(t, sync(0), v1alpha1.ReasonSucceeded)
	equal(t, "the lists for the first", *lists, 2)

	// No watch tells of this one.
	byHand, err := argocd.Cluster{Name: "c7", Server: w.first.server + "/7"}.Secret("argocd", "by-hand")
	must(t, cmp.Or(err, w.own.Create(t.Context(), byHand)))
	for i := 1; i < 20; i++ {
		equal(t, "the wait", expect(t, sync(i), v1alpha1.ReasonProgressing, "to adopt").After, 2*time.Second)
	}
	equal(t, "accounts meanwhile", w.accounts(w.first), 1)
	w.wait(2 * time.Second)
	for i := 1; i < 20; i++ {
		expect(t, sync(i), v1alpha1.ReasonSucceeded)
		equal(t, "its having adopted", w.owner.Status.SecretName == "by-hand", i == 7)
	}
	equal(t, "the lists for all", *lists, 3)
}

// No watch runs here, and the cache never sees a Secret.
func TestANameOrAnAddressIsTakenOnceWhateverTheCacheSays(t *testing.T) {
	w := newWorld(t)
	w.request.Store.Cache = fakeClient(t, "behind")
	expect(t, w.sync(), v1alpha1.ReasonSucceeded)
	for range 2 {
		w.become("same-name", "prod", "/elsewhere")
		expect(t, w.sync(), v1alpha1.ReasonConflict, "the name prod is already registered by ManagedCluster fleet/prod")
		w.become("same-address", "other", "/")
		expect(t, w.sync(), v1alpha1.ReasonConflict, "is already registered by ManagedCluster fleet/prod; remove")
		w.request.ArgoCD.Claims = claims.New(w.own, "argocd", w.clock) // As after a crash.
	}
	equal(t, "accounts", w.accounts(w.first), 1)

	byHand, err := argocd.Cluster{Name: "legacy", Server: w.first.server + "/legacy"}.Secret("argocd", "by-hand")
	must(t, err)
	w.sync()
	must(t, w.own.Create(t.Context(), byHand))
	w.become("heir", "legacy", "/legacy")
	w.request.ArgoCD.Adopt = true
	for range 2 {
		expect(t, w.sync(), v1alpha1.ReasonSucceeded)
		equal(t, "its Secret", w.owner.Status.SecretName, "by-hand")
	}
}

// Such as the Secret of an in-cluster ManagedCluster that is being deleted, which Argo CD no longer sees.
func TestASecretThatOnlyHasTheSameNameWakesTheClusterAsItGoes(t *testing.T) {
	w := newWorld(t)
	must(t, w.own.Create(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "argocd", Name: "cluster-prod"}}))
	expect(t, w.sync(), v1alpha1.ReasonConflict, "remove one of the two")
	equal(t, "who is woken", fmt.Sprint(w.request.ArgoCD.Claims.Unblocked("cluster-prod")), "[fleet/prod]")
	w.sync()
	w.registrar.Forget(client.ObjectKeyFromObject(w.owner))
	equal(t, "who is woken once the cluster is gone", len(w.request.ArgoCD.Claims.Unblocked("cluster-prod")), 0)
}
