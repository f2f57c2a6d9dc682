package argocd

import (
	"slices"
	"strconv"

	"github.com/argofleet/argofleet/api/v1alpha1"
)

// PhaseTerminating ends an operation when it is written as its phase.
const PhaseTerminating = "Terminating"

// retryInfo counts the operator's retries. Argo CD keeps an operation's info with its result, and shows it in the UI.
const retryInfo = "argofleet retry"

// Operation is a sync that was asked for.
//
// +kubebuilder:object:generate=true
type Operation struct {
	Sync        SyncOperation `json:"sync"`
	InitiatedBy Initiator     `json:"initiatedBy"`
	Info        []Info        `json:"info,omitempty"`
}

// SyncOperation says what to sync. Argo CD takes these from the operation, not from the sync policy.
//
// +kubebuilder:object:generate=true
type SyncOperation struct {
	Revision    string   `json:"revision,omitempty"`
	Revisions   []string `json:"revisions,omitempty"`
	Prune       bool     `json:"prune,omitempty"`
	SyncOptions []string `json:"syncOptions,omitempty"`
}

// Initiator tells an automated sync from a person's, for which other sync windows hold.
type Initiator struct {
	Automated bool `json:"automated,omitempty"`
}

// Info is a note on an operation.
type Info struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

func (s *OperationState) unfinished() bool {
	return s != nil && !slices.Contains([]string{"Succeeded", "Failed", "Error"}, s.Phase)
}

// Syncing reports whether a sync is running, and nobody has asked it to end.
func (a *Application) Syncing() bool {
	state := a.Status.OperationState
	return state.unfinished() && state.Phase != PhaseTerminating
}

func (r *SyncResult) all() ([]v1alpha1.Source, []string) {
	if len(r.Sources) > 0 {
		return r.Sources, r.Revisions
	}
	return []v1alpha1.Source{r.Source}, []string{r.Revision}
}

// lastSyncIsCurrent goes by revisions, not by how they are named: a commit is the same whether it is pinned or is HEAD.
func (a *Application) lastSyncIsCurrent() bool {
	result := a.Status.OperationState.SyncResult
	if result == nil {
		return false
	}
	sources, revisions := result.all()
	return slices.Equal(revisions, a.Status.Sync.AllRevisions()) && sameSources(unnamed(sources), unnamed(a.Spec.AllSources()))
}

func unnamed(sources []v1alpha1.Source) []v1alpha1.Source {
	sources = slices.Clone(sources)
	for i := range sources {
		sources[i].TargetRevision = ""
	}
	return sources
}

// Superseded says what has replaced the automated sync that is running: a spec, or only a revision.
func (a *Application) Superseded() (bySpec, byRevision bool) {
	state := a.Status.OperationState
	if !a.Syncing() || !state.Operation.InitiatedBy.Automated || state.SyncResult == nil || !a.Compared() || a.lastSyncIsCurrent() {
		return false, false
	}
	sources, _ := state.SyncResult.all()
	bySpec = !sameSources(sources, a.Spec.AllSources())
	// After a failed comparison, the revision in status may be an unresolved name.
	return bySpec, !bySpec && findCondition(a, "ComparisonError") == nil
}

// Retry returns the operation that tries an automated sync again once Argo CD has
// given up on it, and how many such retries came before. It returns nil otherwise.
func (a *Application) Retry() (retry *Operation, earlier int) {
	state, policy := a.Status.OperationState, a.Spec.SyncPolicy
	if _, failed := failedSync(a); !failed || state.unfinished() || state.FinishedAt == nil || !state.Operation.InitiatedBy.Automated ||
		a.Operation != nil || a.DeletionTimestamp != nil || policy == nil || policy.Automated == nil || !a.Compared() {
		return nil, 0
	}
	for _, info := range state.Operation.Info {
		if count, err := strconv.Atoi(info.Value); err == nil && info.Name == retryInfo {
			earlier = max(count, 0)
		}
	}
	return &Operation{
		Sync: SyncOperation{
			Revision: a.Status.Sync.Revision, Revisions: a.Status.Sync.Revisions, Prune: policy.Automated.Prune, SyncOptions: policy.SyncOptions,
		},
		InitiatedBy: Initiator{Automated: true},
		Info:        []Info{{Name: retryInfo, Value: strconv.Itoa(earlier + 1)}},
	}, earlier
}
