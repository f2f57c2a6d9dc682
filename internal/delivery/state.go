package delivery

import (
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery/check"
	"github.com/argofleet/argofleet/internal/delivery/converge"
	"github.com/argofleet/argofleet/internal/delivery/notify"
	"github.com/argofleet/argofleet/internal/delivery/plan"
	"github.com/argofleet/argofleet/internal/delivery/render"
	"github.com/argofleet/argofleet/internal/delivery/rollout"
	"github.com/argofleet/argofleet/internal/delivery/source"
	"github.com/argofleet/argofleet/internal/diagnose"
)

// State is all that a pass is planned from. It comes from shared caches, so planning changes none of it.
type State struct {
	Workload *v1alpha1.WorkloadApp
	// Applications are the ones labelled as the workload's, and Resolvers the ones that look up its refs.
	Applications, Resolvers []*argocd.Application
	// Records are its WorkloadRollouts, and Decisions the RolloutDecisions about them, in any order.
	Records   []rollout.Record
	Decisions []v1alpha1.RolloutDecision
	// Verified is true when the admission policy vouches for each decision's author.
	Verified bool

	// Home is the namespace that Argo CD runs in.
	Home string
	// Clusters are the ones that the workload may select from.
	Clusters []render.Cluster
	// Find returns any Application in the home, or nil.
	Find func(name string) *argocd.Application
	// Peers are the WorkloadApps that it depends on or that depend on it, directly or not.
	Peers map[types.NamespacedName]Peer
	// ProjectGone is true when spec.project names one that does not exist.
	ProjectGone bool
	// LacksProject reports whether a project that an app names does not exist. It may be nil.
	LacksProject func(name string) bool
	// KeptProjectsGone names the other projects that Applications are in, and that do not exist.
	KeptProjectsGone []string
	// Windows are those of all these projects, by name.
	Windows map[string]argocd.SyncWindows
	// Destinations are those that the projects permit in which folders are listed, by name.
	Destinations map[string][]argocd.Destination
	// Repositories are those that the instance declares.
	Repositories []v1alpha1.Repository
	// Version is that of Argo CD.
	Version string
	// Schema returns that of an Application's spec in its CRD. It may be nil, and may return nil.
	Schema func() (*argocd.Schema, error)

	// Memo is that of the last Result.
	Memo rollout.Memo
	// Answers holds what is known of its Questions, and Causes of its Suspects, each by its Key.
	Answers map[string]source.Answer
	Causes  map[string]*diagnose.Cause
	// Found answers an earlier Search, or is nil.
	Found *source.Found
	// Findings holds those of its Rounds that have been measured, likewise.
	Findings map[string]check.Findings
	// Delivered holds the ID of the last notice that each webhook has got, by the webhook's ID.
	Delivered map[string]string
	// Cache may be nil. It is the one part that Next changes. With one, replace the other parts, and never edit them.
	Cache *Cache
	// Now is the time of the whole pass.
	Now time.Time
}

// Installed says which fields its Argo CD takes from this WorkloadApp.
func (s *State) Installed() *render.Installed {
	tenant := s.Workload.Namespace != s.Workload.Instance().Namespace
	return &render.Installed{Version: s.Version, Schema: s.Schema, Tenant: tenant}
}

// Peer is another WorkloadApp of the same instance, with all that is needed to tell where it is ready.
type Peer struct {
	Workload     *v1alpha1.WorkloadApp
	Applications []*argocd.Application
	Records      []rollout.Record
}

// Result is what to write, what to find out, and what to report.
type Result struct {
	*plan.Plan
	// Rollouts is stored before anything else is done, holds aside.
	Rollouts rollout.Writes
	// Rulings answer the decisions, and Transitions become events and metrics.
	Rulings     []rollout.Ruling
	Transitions []rollout.Transition
	// Outbox holds the next notice for each webhook, by its ID. None may be sent until Rollouts is stored.
	Outbox map[string]notify.Notice

	// Memo, and what is learned of Questions, Suspects and Rounds between passes, go into the next State.
	Memo      rollout.Memo
	Questions []*source.Question
	Suspects  []converge.Suspect
	Rounds    []*check.Round
	// Batch says which changes need no pass of their own.
	Batch Batch
	// Search is nil unless there are folders to list.
	Search *source.Search

	// These go into the WorkloadApp's status.
	Summary          v1alpha1.WorkloadSummary
	Rollout          *v1alpha1.RolloutSummary
	Stages           []v1alpha1.StageStatus
	Listings         []v1alpha1.Listing
	PendingRemoval   *v1alpha1.PendingRemoval
	PendingAdoptions []v1alpha1.PendingAdoption
	// Refreshed is true when the refs have been looked up as last asked, and what was found is on record.
	Refreshed bool
	// Halt says which rollout has halted where, if one has.
	Halt string
	// Refused says why spec.apps cannot be used, or which limit it is past. Delivery goes on with what is recorded.
	Refused error
}
