package argocd

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/argofleet/argofleet/api/v1alpha1"
)

const (
	// PhaseTerminating ends an operation when it is written as its phase.
	PhaseTerminating = "Terminating"
	// PhaseFailed is that of a sync that a resource or a hook has failed. An error within Argo CD has another.
	PhaseFailed = "Failed"
)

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

	// The rest is only read. Each makes a sync leave out the hooks, or more.
	DryRun    bool          `json:"dryRun,omitempty"`
	Resources Present       `json:"resources,omitempty"`
	Strategy  *SyncStrategy `json:"syncStrategy,omitempty"`
}

// SyncStrategy says how objects are applied.
type SyncStrategy struct {
	Apply Present `json:"apply,omitempty"`
}

// Present keeps of a field only that it is there. It cannot be sent.
type Present bool

// UnmarshalJSON takes null and an empty list for absence.
func (p *Present) UnmarshalJSON(text []byte) error {
	*p = Present(string(text) != "null" && string(text) != "[]")
	return nil
}

// Whole is true of a sync of every object, with hooks. Self-healing is not one.
func (s *SyncOperation) Whole() bool {
	return !s.DryRun && !bool(s.Resources) && (s.Strategy == nil || !bool(s.Strategy.Apply))
}

// Initiator tells an automated sync from a person's, for which other sync windows hold.
type Initiator struct {
	Automated bool   `json:"automated,omitempty"`
	Username  string `json:"username,omitempty"`
}

// ByPerson goes by the name too. Argo CD merges each operation's state into the last one's, so
// a sync that was started with kubectl still reads as automated if the one before it was.
func (o *Operation) ByPerson() bool { return o.InitiatedBy.Username != "" || !o.InitiatedBy.Automated }

// Info is a note on an operation, or on an Application.
type Info struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Unfinished is true of a sync that runs, waits for a retry, or is being ended. The state may be nil.
func (s *OperationState) Unfinished() bool {
	return s != nil && !slices.Contains([]string{"Succeeded", "Failed", "Error"}, s.Phase)
}

// Failed is true of a sync that has ended badly. The state may be nil.
func (s *OperationState) Failed() bool { return s != nil && !s.Unfinished() && s.Phase != "Succeeded" }

// Terminated is true of a sync that was ended before its time. Only its message says so.
func (s *OperationState) Terminated() bool {
	return s.Failed() &&
		(strings.HasPrefix(s.Message, "Operation terminated") || strings.HasPrefix(s.Message, "Operation termination"))
}

// LackedProject is true of a sync that never began, as Argo CD's cache did not have a new project yet.
func (s *OperationState) LackedProject() bool {
	return s.Failed() && strings.HasPrefix(s.Message, "InvalidSpecError: Application referencing project")
}

// SyncEnded identifies the last sync by the time at which it ended. It is empty if there is none, or it has not.
func (a *Application) SyncEnded() string {
	state := a.Status.OperationState
	if state == nil || state.Unfinished() || state.FinishedAt == nil {
		return ""
	}
	return state.FinishedAt.UTC().Format(time.RFC3339)
}

// Syncing reports whether a sync is running, and nobody has asked it to end.
func (a *Application) Syncing() bool {
	state := a.Status.OperationState
	return state.Unfinished() && state.Phase != PhaseTerminating
}

// All returns the sources that were synced, and the revision of each.
func (r *SyncResult) All() ([]v1alpha1.Source, []string) {
	if len(r.Sources) > 0 {
		return r.Sources, r.Revisions
	}
	return []v1alpha1.Source{r.Source}, []string{r.Revision}
}

// LastSyncIsCurrent goes by revisions, not by how they are named: a commit is the same by its hash and as HEAD.
func (a *Application) LastSyncIsCurrent() bool {
	result := a.Status.OperationState.SyncResult
	if result == nil {
		return false
	}
	sources, revisions := result.All()
	return slices.Equal(revisions, a.Status.Sync.AllRevisions()) && SameButForRevisions(sources, a.Spec.AllSources())
}

// SameButForRevisions compares sources, whatever their targetRevision.
func SameButForRevisions(a, b []v1alpha1.Source) bool {
	return sameSources(WithoutRevisions(a), WithoutRevisions(b))
}

// WithoutRevisions returns a copy of some sources, with no targetRevision.
func WithoutRevisions(sources []v1alpha1.Source) []v1alpha1.Source {
	sources = slices.Clone(sources)
	for i := range sources {
		sources[i].TargetRevision = ""
	}
	return sources
}

// Superseded says what has replaced the automated sync that is running: a spec, or only a revision.
func (a *Application) Superseded() (bySpec, byRevision bool) {
	state := a.Status.OperationState
	if !a.Syncing() || state.Operation.ByPerson() || state.SyncResult == nil || !a.Compared() || a.LastSyncIsCurrent() {
		return false, false
	}
	sources, _ := state.SyncResult.All()
	bySpec = !sameSources(sources, a.Spec.AllSources())
	// After a failed comparison, the revision in status may be an unresolved name.
	return bySpec, !bySpec && findCondition(a, "ComparisonError") == nil
}

// Retries counts the syncs that the operator has started in a row, up to the last one.
func (a *Application) Retries() (count int) {
	if state := a.Status.OperationState; state != nil {
		for _, info := range state.Operation.Info {
			if number, err := strconv.Atoi(info.Value); err == nil && info.Name == retryInfo {
				count = max(number, 0)
			}
		}
	}
	return count
}

// WholeSync returns the operation that auto-sync would start, as the operator's retry of some number.
func (a *Application) WholeSync(retry int) *Operation {
	policy := a.Spec.SyncPolicy
	return &Operation{
		Sync: SyncOperation{
			Revision: a.Status.Sync.Revision, Revisions: a.Status.Sync.Revisions,
			Prune: policy.Automated.Prune, SyncOptions: policy.SyncOptions,
		},
		InitiatedBy: Initiator{Automated: true},
		Info:        []Info{{Name: retryInfo, Value: strconv.Itoa(retry)}},
	}
}

// Request is an Operation to send. It names the sources, which are not worth caching for one that is read.
type Request struct {
	*Operation
	Sync struct {
		SyncOperation
		Source  v1alpha1.Source   `json:"source,omitzero"`
		Sources []v1alpha1.Source `json:"sources,omitempty"`
	} `json:"sync"`
}

// Of ties an operation to a spec. Argo CD would otherwise sync its revision with
// whichever spec it finds later, which is a mixture that no stage has seen.
func (o *Operation) Of(spec *ApplicationSpec) Request {
	request := Request{Operation: o}
	request.Sync.SyncOperation, request.Sync.Source, request.Sync.Sources = o.Sync, spec.Source, spec.Sources
	return request
}
