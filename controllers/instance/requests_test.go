package instance

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/internal/kube/apply"
	"github.com/argofleet/argofleet/internal/kube/manifest"
)

// counting stands for the API server, and counts what does not go to the cache.
type counting struct {
	client.Client
	gets, lists, dryRuns, applies atomic.Int32
}

func (c *counting) Get(ctx context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	c.gets.Add(1)
	return c.Client.Get(ctx, key, into)
}

func (c *counting) List(ctx context.Context, into client.ObjectList, options ...client.ListOption) error {
	c.lists.Add(1)
	return c.Client.List(ctx, into, options...)
}

// Apply treats apply.NoVersion as an API server does, which test/operator shows. The fake client gives objects that version.
func (c *counting) Apply(ctx context.Context, object runtime.ApplyConfiguration, options ...client.ApplyOption) error {
	dryRun := len((&client.ApplyOptions{}).ApplyOptions(options).DryRun) > 0
	map[bool]*atomic.Int32{true: &c.dryRuns, false: &c.applies}[dryRun].Add(1)
	if sent, _ := object.(client.Object); sent.GetResourceVersion() == apply.NoVersion {
		if c.Client.Get(ctx, manifest.Key(sent), manifest.Stub(sent.GetObjectKind().GroupVersionKind(), "", "")) == nil {
			return apierrors.NewConflict(schema.GroupResource{}, sent.GetName(), errors.New("it exists"))
		}
		sent.SetResourceVersion("")
	}
	if dryRun {
		return nil
	}
	return c.Client.Apply(ctx, object, options...)
}

func (c *counting) expect(t *testing.T, what string, gets, lists, dryRuns, applies int) {
	t.Helper()
	got := fmt.Sprint(c.gets.Swap(0), c.lists.Swap(0), c.dryRuns.Swap(0), c.applies.Swap(0))
	if want := fmt.Sprint(gets, lists, dryRuns, applies); got != want {
		t.Errorf("the gets, lists, dry runs and applies of %s are %s, want %s", what, got, want)
	}
}

func TestAnObjectTakesTwoRequestsAtFirstAndThenOnlyASecretIsRead(t *testing.T) {
	f := newFixture(t)
	live := &counting{Client: f.cluster}
	f.controller.Live = live
	run := func() (objects, secrets int) {
		p := f.pass()
		p.home.Live, p.applier.Live = live, live
		wanted, err := p.plan(t.Context())
		must(t, err)
		if planned := live.gets.Swap(0) + live.lists.Swap(0); planned > 12 {
			t.Errorf("planning takes %d requests", planned)
		}
		// The fake client cannot apply these two kinds.
		_, builtIn := split(wanted.Objects, func(object manifest.Object) bool {
			return isProject(object) || manifest.KindOf(object) == manifest.NetworkPolicy
		})
		must(t, p.applier.Rehearse(t.Context(), builtIn...))
		must(t, p.applier.Apply(t.Context(), builtIn...))
		p.outputs.Live = f.cluster
		must(t, p.outputs.Apply(t.Context(), wanted.Outputs...))
		withValues, _ := split(builtIn, func(object manifest.Object) bool {
			_, is := object.(*corev1.Secret)
			return is
		})
		return len(builtIn), len(withValues)
	}
	objects, secrets := run()
	live.expect(t, "an install", 0, 0, objects, objects)
	run()
	live.expect(t, "a settled pass", secrets, 0, 0, 0)
}
