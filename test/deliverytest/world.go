package deliverytest

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery"
	"github.com/argofleet/argofleet/internal/delivery/plan"
	"github.com/argofleet/argofleet/internal/delivery/rollout"
	"github.com/argofleet/argofleet/internal/delivery/source"
	"github.com/argofleet/argofleet/internal/kube/manifest"
)

// CarryOut does to a state what the controller would do to the cluster, in its order. What
// it stores passes through JSON. It stops, as a crash would, once alive returns false.
func CarryOut(t testing.TB, state *delivery.State, result *delivery.Result, alive func() bool) {
	t.Helper()
	storeRollouts(t, state, &result.Rollouts, alive)
	state.Applications, state.Resolvers = Copies(state.Applications), Copies(state.Resolvers)
	edit := func(seen *argocd.Application, exact bool, change func(*argocd.Application)) {
		if live := Named(state, seen.Name); live != nil && live.UID == seen.UID && (!exact || live.ResourceVersion == seen.ResourceVersion) && alive() {
			Mutate(live, change)
		}
	}
	for _, orphan := range result.Orphan {
		if alive() {
			Remove(state, orphan.Name)
		}
	}
	for _, update := range result.Update {
		edit(update.Live, update.Exact, func(live *argocd.Application) { applyUpdate(t, live, update) })
	}
	Create(t, state, &state.Resolvers, result.CreateResolvers, alive)
	Create(t, state, &state.Applications, result.Create, alive)
	for _, seen := range result.Terminate {
		edit(seen, true, func(live *argocd.Application) { live.Status.OperationState.Phase = argocd.PhaseTerminating })
	}
	for _, sync := range result.Sync {
		edit(sync.Live, true, func(live *argocd.Application) {
			// The request names the sources, so they are settled from here on.
			result := &argocd.SyncResult{Source: live.Spec.Source, Revision: sync.Operation.Sync.Revision}
			live.Operation, live.Status.OperationState = sync.Operation, &argocd.OperationState{Operation: *sync.Operation, Phase: "Running", StartedAt: &metav1.Time{Time: state.Now}, SyncResult: result}
		})
	}
	for _, seen := range result.Refresh {
		edit(seen, false, func(live *argocd.Application) {
			metav1.SetMetaDataAnnotation(&live.ObjectMeta, argocd.AnnotationRefresh, argocd.RefreshNormal)
		})
	}
	for _, deletion := range result.Delete {
		edit(deletion.Live, false, func(live *argocd.Application) {
			live.DeletionTimestamp, live.Finalizers = &metav1.Time{Time: state.Now}, []string{argocd.FinalizerCascade}
		})
	}
	reportRollouts(t, state, result, alive)
}

// Create adds the Applications that do not exist yet.
func Create(t testing.TB, state *delivery.State, into *[]*argocd.Application, all []*argocd.Application, alive func() bool) {
	for _, created := range all {
		if Named(state, created.Name) == nil && alive() {
			live := Clone(t, *created)
			live.UID, live.CreationTimestamp = types.UID(fmt.Sprint(live.Name, state.Now.UnixNano())), metav1.NewTime(state.Now.Truncate(time.Second))
			*into = append(*into, &live)
		}
	}
}

func storeRollouts(t testing.TB, state *delivery.State, writes *rollout.Writes, alive func() bool) {
	state.Records = slices.Clone(state.Records)
	for _, record := range writes.Create {
		if alive() {
			state.Records = append(state.Records, Clone(t, record))
		}
	}
	for _, record := range writes.Progress {
		if alive() {
			recordNamed(state, record.Name).Progress = record.Progress
		}
	}
	if writes.InUse != "" && alive() {
		metav1.SetMetaDataAnnotation(&state.Workload.ObjectMeta, v1alpha1.AnnotationRollouts, writes.InUse)
	}
}

func reportRollouts(t testing.TB, state *delivery.State, result *delivery.Result, alive func() bool) {
	for _, record := range result.Rollouts.Status {
		if alive() {
			recordNamed(state, record.Name).Status = Clone(t, record.Status)
		}
	}
	state.Decisions = slices.Clone(state.Decisions)
	for _, ruling := range result.Rulings {
		i := slices.IndexFunc(state.Decisions, func(decision v1alpha1.RolloutDecision) bool { return decision.Name == ruling.Decision.Name })
		if !ruling.Accepted() && alive() {
			state.Decisions[i].Annotations = map[string]string{v1alpha1.AnnotationRefused: ruling.Annotation()}
		}
	}
	for _, name := range result.Rollouts.Prune {
		if alive() {
			state.Decisions = slices.DeleteFunc(state.Decisions, func(decision v1alpha1.RolloutDecision) bool { return decision.Spec.Rollout == name })
			state.Records = slices.DeleteFunc(state.Records, func(record rollout.Record) bool { return record.Name == name })
		}
	}
	// What is in memory ends with a crash.
	if state.Memo = result.Memo; !alive() {
		state.Memo, state.Answers, state.Found = rollout.Memo{}, nil, nil
	}
}

func recordNamed(state *delivery.State, name string) *rollout.Record {
	return &state.Records[slices.IndexFunc(state.Records, func(record rollout.Record) bool { return record.Name == name })]
}

// Copies returns Applications that Mutate can change without changing these.
func Copies(applications []*argocd.Application) []*argocd.Application {
	copies := slices.Clone(applications)
	for i, live := range copies {
		copies[i] = new(*live)
	}
	return copies
}

// Always is for a CarryOut that does not crash.
func Always() bool { return true }

// Mutate leaves earlier copies of an Application as they were, and gives it a new version.
func Mutate(live *argocd.Application, change func(*argocd.Application)) {
	*live = *live.DeepCopy()
	change(live)
	version, _ := strconv.Atoi(live.ResourceVersion)
	live.ResourceVersion = strconv.Itoa(version + 1)
}

func applyUpdate(t testing.TB, live *argocd.Application, update plan.Update) {
	if update.Spec != nil {
		live.Spec = Clone(t, *update.Spec)
	}
	if update.StopAutoSync {
		live.Spec.SyncPolicy.Automated = nil
	}
	if update.DropCascade {
		live.Finalizers = slices.DeleteFunc(live.Finalizers, argocd.IsCascade)
	}
	update.Metadata().ApplyTo(live)
}

// Named returns an Application or a resolver, or nil.
func Named(state *delivery.State, name string) *argocd.Application {
	for _, list := range [][]*argocd.Application{state.Applications, state.Resolvers} {
		for i := range list {
			if list[i].Name == name {
				return list[i]
			}
		}
	}
	return nil
}

// Remove deletes an Application or a resolver.
func Remove(state *delivery.State, name string) {
	for _, list := range []*[]*argocd.Application{&state.Applications, &state.Resolvers} {
		*list = slices.DeleteFunc(Copies(*list), func(live *argocd.Application) bool { return live.Name == name })
	}
}

// Head is the commit that every ref names until a test says otherwise.
var Head = Commit(1)

// Commit returns the commit of some number.
func Commit(number int) string { return fmt.Sprintf("%07d%033d", number, 0) }

// Compare makes an Application's status that of a comparison just now, with its refs at a commit.
func Compare(live *argocd.Application, at time.Time, ref, health string) {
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
	live.Status.Conditions = nil
	delete(live.Annotations, argocd.AnnotationRefresh)
}

// Repository is Git and argocd-server together.
type Repository struct {
	// Ref is the commit at every ref.
	Ref string
	// Files holds each app's settings by commit. An app that it lacks has the commit as its one setting.
	Files map[string]map[string]map[string]string
	// Folders holds those that match any entry of appsFrom, by commit.
	Folders map[string][]string
	// Secretive apps also hold a Secret.
	Secretive           []string
	GitDown, ServerDown bool
	// Rendered counts what argocd-server has been asked to render.
	Rendered int
}

// Serve does what Argo CD does between passes, for resolvers that were asked and for
// questions. It reports whether there was anything.
func (r *Repository) Serve(state *delivery.State, result *delivery.Result) (busy bool) {
	for i := range state.Resolvers {
		if live := state.Resolvers[i]; live.Refreshing() || !live.Compared() {
			r.LookUp(live, state.Now)
			busy = true
		}
	}
	if len(result.Questions) == 0 {
		state.Answers = nil
	}
	answers := map[string]source.Answer{}
	for _, alike := range source.BySubject(result.Questions) {
		renderings := source.Renderings{Manifests: func(revisions []string) ([]string, error) { return r.manifests(alike[0].Application, revisions[0]) }}
		for _, question := range alike {
			answers[question.Key()] = renderings.Answer(question)
		}
	}
	if len(answers) > 0 {
		state.Answers, busy = manifest.Merge(state.Answers, answers), true
	}
	return r.search(state, result.Search) || busy
}

// search answers once for each commit, as the controller's pool does, and again after a failure.
func (r *Repository) search(state *delivery.State, search *source.Search) (news bool) {
	before := state.Found
	switch {
	case search == nil || (search.Entries == nil && before != nil && before.Key != search.Key):
		state.Found = nil
	case search.Entries == nil:
	case before == nil || before.Passing || before.Key != search.Key || !slices.Equal(before.Commits, search.Commits()):
		state.Found = search.Answer(func(_ string, git v1alpha1.GitDirectories) ([]string, error) {
			if r.ServerDown {
				return nil, fmt.Errorf("argocd-server does not answer")
			}
			return r.Folders[git.TargetRevision], nil
		})
	}
	return !reflect.DeepEqual(before, state.Found)
}

// LookUp has Argo CD compare a resolver.
func (r *Repository) LookUp(resolver *argocd.Application, at time.Time) {
	Mutate(resolver, func(live *argocd.Application) {
		if Compare(live, at, r.Ref, "Healthy"); r.GitDown {
			live.Status.Sync.Revisions, live.Status.Conditions = nil, []argocd.Condition{{Type: "ComparisonError", Message: "connection refused"}}
		}
	})
}

// Settings returns what an app renders to at a revision.
func (r *Repository) Settings(app, revision string) map[string]string {
	if settings, listed := r.Files[revision][app]; listed {
		return settings
	}
	return map[string]string{"commit": revision}
}

func (r *Repository) manifests(live *argocd.Application, revision string) ([]string, error) {
	if r.Rendered++; r.ServerDown {
		return nil, fmt.Errorf("argocd-server does not answer")
	}
	app := live.Labels[v1alpha1.LabelApp]
	text, err := json.Marshal(map[string]any{"apiVersion": "v1", "kind": "ConfigMap", "data": r.Settings(app, revision)})
	if slices.Contains(r.Secretive, app) {
		return []string{string(text), `{"apiVersion":"v1","kind":"Secret","data":{"password":"++++++++"}}`}, err
	}
	return []string{string(text)}, err
}

// CatchUp plans and acts until all that has changed is on record, and returns each result.
// No Application's status changes meanwhile.
func CatchUp(t testing.TB, state *delivery.State, git *Repository) (results []*delivery.Result) {
	t.Helper()
	for range 30 {
		result := Next(t, *state)
		results = append(results, result)
		CarryOut(t, state, result, Always)
		recording := slices.ContainsFunc(result.Blocked, func(blocked v1alpha1.Blocked) bool {
			return blocked.Cluster == "" && (blocked.Reason == v1alpha1.ReasonProgressing || blocked.Reason == v1alpha1.ReasonResolving)
		})
		switch served := git.Serve(state, result); {
		case served:
		case recording || result.RecheckAfter == time.Millisecond:
			state.Now = state.Now.Add(result.RecheckAfter)
		default:
			return results
		}
	}
	t.Fatalf("it records nothing: %v", results[len(results)-1].Blocked)
	return nil
}

// Settle plans and acts until nothing is left to do, with an Argo CD in which all that is written turns green at once.
func Settle(t testing.TB, state delivery.State) delivery.State {
	t.Helper()
	return settleWith(t, state, &Repository{Ref: Head})
}

func settleWith(t testing.TB, state delivery.State, git *Repository) delivery.State {
	t.Helper()
	for range 50 {
		if results := CatchUp(t, &state, git); len(results) == 1 && !Acts(results[0]) {
			return state
		}
		for i := range state.Applications {
			if live := state.Applications[i]; !live.Compared() {
				Compare(live, state.Now, git.Ref, "Healthy")
			}
		}
	}
	t.Fatalf("it does not settle: %+v", OutlineOf(Next(t, state)))
	return state
}

// Acts reports whether a result writes, asks or announces anything.
func Acts(r *delivery.Result) bool {
	stored := len(r.Rollouts.Create) + len(r.Rollouts.Progress) + len(r.Rollouts.InUse) + len(r.Rollouts.Status) + len(r.Rollouts.Prune)
	written := len(r.Create) + len(r.CreateResolvers) + len(r.Update) + len(r.Orphan) + len(r.Delete)
	return stored+written+len(r.Terminate)+len(r.Sync)+len(r.Refresh)+len(r.Questions)+len(r.Transitions) > 0
}

// Clone copies a value through JSON, as storing it would.
func Clone[T any](t testing.TB, value T) (copied T) {
	t.Helper()
	if err := json.Unmarshal([]byte(Encode(t, value)), &copied); err != nil {
		t.Fatal(err)
	}
	return copied
}

func isResolver(live *argocd.Application) bool { return live.Labels[v1alpha1.LabelResolvesFor] != "" }

// Rewritten returns the Applications that a plan gives a new spec or new labels.
func Rewritten(result *delivery.Result) (applications []*argocd.Application) {
	for _, update := range result.Update {
		if (update.Spec != nil || len(update.Labels) > 0) && !isResolver(update.Live) {
			applications = append(applications, update.Live)
		}
	}
	return applications
}
