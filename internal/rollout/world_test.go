package rollout_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/manifest"
	"github.com/argofleet/argofleet/internal/rollout"
)

// carryOut does to a state what the controller would do to the cluster. What it stores passes through JSON.
// It stops, as a crash would, once alive returns false.
func carryOut(t *testing.T, state *rollout.State, plan *rollout.Plan, alive func() bool) {
	t.Helper()
	if plan.Ledger != nil {
		if !alive() {
			return
		}
		state.Ledger = clone(t, *plan.Ledger)
		state.Specs = manifest.Merge(state.Specs, map[string][]v1alpha1.App{rollout.SpecDigest(state.Workload.Spec.Apps): clone(t, state.Workload.Spec.Apps)})
		maps.DeleteFunc(state.Specs, func(digest string, _ []v1alpha1.App) bool { return !state.Ledger.Specs().Has(digest) })
	}
	state.Applications = slices.Clone(state.Applications)
	edit := func(seen *argocd.Application, exact bool, change func(*argocd.Application)) {
		if live := named(state, seen.Name); live != nil && live.UID == seen.UID && (!exact || live.ResourceVersion == seen.ResourceVersion) && alive() {
			mutate(live, change)
		}
	}
	for _, orphan := range plan.Orphan {
		if alive() {
			remove(state, orphan.Name)
		}
	}
	for _, update := range plan.Update {
		edit(update.Live, update.Exact, func(live *argocd.Application) { applyUpdate(t, live, update) })
	}
	for _, created := range plan.Create {
		if named(state, created.Name) == nil && alive() {
			live := clone(t, *created)
			live.UID = types.UID(fmt.Sprint(live.Name, state.Now.UnixNano()))
			state.Applications = append(state.Applications, live)
		}
	}
	for _, seen := range plan.Terminate {
		edit(seen, true, func(live *argocd.Application) { live.Status.OperationState.Phase = argocd.PhaseTerminating })
	}
	for _, retry := range plan.Retry {
		edit(retry.Live, true, func(live *argocd.Application) { live.Operation = retry.Operation })
	}
	for _, deletion := range plan.Delete {
		edit(deletion.Live, false, func(live *argocd.Application) {
			live.DeletionTimestamp, live.Finalizers = &metav1.Time{Time: state.Now}, []string{argocd.FinalizerCascade}
		})
	}
}

func always() bool { return true }

// mutate leaves earlier copies of an Application as they were, and gives it a new version.
func mutate(live *argocd.Application, change func(*argocd.Application)) {
	*live = *live.DeepCopy()
	change(live)
	version, _ := strconv.Atoi(live.ResourceVersion)
	live.ResourceVersion = strconv.Itoa(version + 1)
}

func applyUpdate(t *testing.T, live *argocd.Application, update rollout.Update) {
	if update.Spec != nil {
		live.Spec = clone(t, *update.Spec)
	}
	if update.StopAutoSync {
		live.Spec.SyncPolicy.Automated = nil
	}
	if update.DropCascade {
		live.Finalizers = slices.DeleteFunc(live.Finalizers, argocd.IsCascade)
	}
	live.Labels, live.Annotations = manifest.Merge(live.Labels, update.Labels), manifest.Merge(live.Annotations, update.Annotations)
	maps.DeleteFunc(live.Annotations, func(_, value string) bool { return value == "" })
}

func named(state *rollout.State, name string) *argocd.Application {
	if i := slices.IndexFunc(state.Applications, func(live argocd.Application) bool { return live.Name == name }); i >= 0 {
		return &state.Applications[i]
	}
	return nil
}

func remove(state *rollout.State, name string) {
	state.Applications = slices.DeleteFunc(slices.Clone(state.Applications), func(live argocd.Application) bool { return live.Name == name })
}

// head is the commit that every ref names until a test says otherwise.
var head = commit(1)

func commit(number int) string { return fmt.Sprintf("%040d", number) }

// compare makes an Application's status that of a comparison just now, with its refs at a commit.
func compare(live *argocd.Application, at time.Time, ref, health string) {
	live.Status.Sync = argocd.SyncStatus{Status: "Synced", ComparedTo: *live.Spec.Compared.DeepCopy()}
	for _, source := range live.Spec.AllSources() {
		revision := source.TargetRevision
		if argocd.Moves(&source) {
			revision = ref
		}
		if len(live.Spec.Sources) > 0 {
			live.Status.Sync.Revisions = append(live.Status.Sync.Revisions, revision)
		} else {
			live.Status.Sync.Revision = revision
		}
	}
	live.Status.Health.Status, live.Status.ReconciledAt = health, &metav1.Time{Time: at.Truncate(time.Second)}
}

// settle plans and acts until nothing is left to do, with an Argo CD in which all that is written turns green at once.
func settle(t *testing.T, state rollout.State) rollout.State {
	t.Helper()
	for range 50 {
		plan := next(t, state)
		if !acts(plan) {
			return state
		}
		carryOut(t, &state, plan, always)
		for i := range state.Applications {
			if live := &state.Applications[i]; !live.Compared() {
				compare(live, state.Now, head, "Healthy")
			}
		}
	}
	t.Fatalf("it does not settle: %+v", outlineOf(next(t, state)))
	return state
}

func acts(plan *rollout.Plan) bool {
	return plan.Ledger != nil || len(plan.Create)+len(plan.Update)+len(plan.Orphan)+len(plan.Delete)+len(plan.Terminate)+len(plan.Retry)+len(plan.Refresh) > 0
}

func clone[T any](t *testing.T, value T) (copied T) {
	t.Helper()
	if err := json.Unmarshal([]byte(encode(t, value)), &copied); err != nil {
		t.Fatal(err)
	}
	return copied
}

// rewritten returns the Applications that a plan gives a new spec or new labels.
func rewritten(plan *rollout.Plan) (applications []*argocd.Application) {
	for _, update := range plan.Update {
		if update.Spec != nil || len(update.Labels) > 0 {
			applications = append(applications, update.Live)
		}
	}
	return applications
}
