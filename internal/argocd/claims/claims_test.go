package claims

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/argofleet/argofleet/internal/argocd"
)

var (
	asker   = types.NamespacedName{Namespace: "fleet", Name: "asker"}
	prod    = argocd.Cluster{Name: "prod", Server: "https://prod.invalid"}
	errLost = errors.New("the answer was lost")
)

// home has no watch, so its index hears only what a test tells it.
type home struct {
	client.Client
	t     *testing.T
	clock *clocktesting.FakePassiveClock
	index *Index
	lists atomic.Int32
	down  bool
}

func newHome(t *testing.T) *home {
	scheme := runtime.NewScheme()
	h := &home{t: t, clock: clocktesting.NewFakePassiveClock(time.Now())}
	h.must(corev1.AddToScheme(scheme))
	h.Client = fake.NewClientBuilder().WithScheme(scheme).Build()
	h.index = New(h, "argocd", h.clock)
	h.expectRivals()
	return h
}

func (h *home) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	h.lists.Add(1)
	return h.Client.List(ctx, list, options...)
}

func (h *home) Get(ctx context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	if h.down {
		return errLost
	}
	return h.Client.Get(ctx, key, into)
}

func (h *home) must(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Error(err)
	}
}

func (h *home) write(name string, cluster argocd.Cluster) *corev1.Secret {
	secret, err := cluster.Secret("argocd", name)
	h.must(errors.Join(err, h.Create(h.t.Context(), secret)))
	return secret
}

func (h *home) expectRivals(want ...string) {
	h.t.Helper()
	rivals, err := h.index.Rivals(h.t.Context(), asker, prod)
	var got []string
	for _, rival := range rivals {
		got = append(got, rival.Name)
	}
	if err != nil || fmt.Sprint(got) != fmt.Sprint(want) {
		h.t.Errorf("the rivals are %v, %v, want %v", got, err, want)
	}
}

func TestOfManyAtOnceOnlyOneTakesANameOrAnAddress(t *testing.T) {
	h := newHome(t)
	var workers sync.WaitGroup
	for i := range 64 {
		// Groups of four want one name, or one address in several spellings.
		group := i / 4
		cluster := argocd.Cluster{Name: fmt.Sprint("group-", group), Server: fmt.Sprintf("https://%d.invalid", i)}
		if group%2 == 1 {
			cluster = argocd.Cluster{Name: fmt.Sprint(i), Server: fmt.Sprint("https://g", group, []string{".invalid", ".INVALID", ".invalid:443", ".invalid/"}[i%4])}
		}
		workers.Go(func() {
			_, err := h.index.Rivals(t.Context(), asker, cluster)
			h.must(errors.Join(err, h.index.Take(asker, func() (string, error) {
				if rivals, err := h.index.Rivals(t.Context(), asker, cluster); err != nil || len(rivals) > 0 {
					return "", err
				}
				return h.write(fmt.Sprint("secret-", i), cluster).Name, nil
			})))
		})
	}
	workers.Wait()
	var written corev1.SecretList
	h.must(h.Client.List(t.Context(), &written))
	if len(written.Items) != 16 || h.lists.Load() != 1 {
		t.Errorf("%d Secrets after %d lists, want 16 after 1", len(written.Items), h.lists.Load())
	}
}

func TestASecretIsFound(t *testing.T) {
	for how, bringAbout := range map[string]func(*home){
		"whose write seemed to fail": func(h *home) {
			_ = h.index.Take(asker, func() (string, error) { return h.write("rival", prod).Name, errLost })
		},
		"that was written just before a crash": func(h *home) {
			h.write("rival", prod)
			h.index = New(h, "argocd", h.clock)
		},
		"that a watch has named": func(h *home) { h.index.Changed(h.write("rival", prod).Name) },
		"that a broken watch has not": func(h *home) {
			h.write("rival", prod)
			h.clock.SetTime(h.clock.Now().Add(listLife + time.Second))
		},
		"that changed after more others than are noted": func(h *home) {
			for i := range 2 * maxChanged {
				h.index.Changed(fmt.Sprint(i))
			}
			h.index.Changed(h.write("rival", prod).Name)
			if noted := h.index.changed.Len(); noted != maxChanged {
				h.t.Errorf("%d changes are noted", noted)
			}
		},
		"that could not be read at first": func(h *home) {
			h.index.Changed(h.write("rival", prod).Name)
			h.down = true
			if _, err := h.index.Rivals(t.Context(), asker, prod); !errors.Is(err, errLost) {
				h.t.Errorf("a failed read gave %v", err)
			}
			h.down = false
		},
	} {
		t.Run(how, func(t *testing.T) {
			h := newHome(t)
			bringAbout(h)
			h.expectRivals("rival")
		})
	}
}

func TestASecretThatGoesFreesAtOnceAndWakesOnlyThoseThatItBlocked(t *testing.T) {
	h := newHome(t)
	rival := h.write("rival", prod)
	h.index.Changed("rival")
	h.index.Changed(h.write("other", argocd.Cluster{Name: "other", Server: "https://other.invalid"}).Name)
	h.expectRivals("rival")
	h.must(h.Delete(t.Context(), rival))
	h.expectRivals()
	if woken := fmt.Sprint(h.index.Unblocked("other"), h.index.Unblocked("rival"), h.index.Unblocked("rival")); woken != "[] [fleet/asker] []" {
		t.Errorf("woken are %s", woken)
	}
}

func TestNothingIsKeptOfAClusterThatIsGone(t *testing.T) {
	h, other := newHome(t), types.NamespacedName{Name: "other"}
	h.index.Await(asker, "own", "shared")
	h.index.Await(other, "shared")
	h.index.Renew(asker, prod)
	h.index.Forget(asker)
	if kept := fmt.Sprint(h.index.blocked, h.index.renewals); kept != "map[shared:map[/other:{}]] map[]" {
		t.Errorf("kept are %s", kept)
	}
}

func TestARenewalHoldsOnlyForTheAddressAskedAboutAndUntilASecretIsWritten(t *testing.T) {
	h := newHome(t)
	renew := func(of argocd.Cluster, lists int32) {
		t.Helper()
		h.clock.SetTime(h.clock.Now().Add(renewalGap))
		wait := h.index.Renew(asker, of)
		if h.expectRivals(); wait != 0 || h.lists.Load() != lists {
			t.Errorf("a wait of %s after %d lists, want none after %d", wait, h.lists.Load(), lists)
		}
	}
	renew(argocd.Cluster{Name: prod.Name, Server: "https://earlier.invalid"}, 2)
	renew(prod, 3)
	renew(prod, 3)
	h.must(h.index.Take(asker, func() (string, error) { return "written", nil }))
	renew(prod, 4)
}
