package plan

import (
	"time"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
)

const (
	remindAfter = 10 * time.Second
	// maxReminders is for one pass. When thousands are unanswered, Argo CD is only still working through them.
	maxReminders = 16
)

// Remind changes an Application once more if a request that was made at some time is still unanswered 10 seconds later.
//
// Argo CD's controller puts the answer to each of its own patches into its cache (writeBackToInformer). If a write of
// ours lands just after that patch, the answer can replace our newer version there. Argo CD then does not see our write
// until the object changes again, or its periodic refresh comes minutes later. Any change will do, so this one asks for
// nothing. It names the request, so it is made only once, however long Argo CD is down.
func (p *Plan) Remind(live *argocd.Application, askedAt time.Time) {
	request := askedAt.UTC().Format(time.RFC3339)
	neverPatched := live.Status.Sync.Status == ""
	// The annotation only moves forward, and such times sort as text. Two parents that share a child may each
	// have a request for it, and would otherwise take turns to write theirs.
	if neverPatched || live.Annotations[v1alpha1.AnnotationReminded] >= request {
		return
	}
	switch {
	case !p.ReachedOrRecheck(askedAt.Add(remindAfter)):
	case p.reminders == maxReminders:
		p.RecheckAt(p.Now.Add(time.Second))
	default:
		p.reminders++
		reminder := map[string]string{v1alpha1.AnnotationReminded: request}
		p.Update = append(p.Update, Update{Live: live, Annotations: reminder})
	}
}
