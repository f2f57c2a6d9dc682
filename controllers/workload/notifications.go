package workload

import (
	"context"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/argocd/home"
	"github.com/argofleet/argofleet/internal/delivery"
	"github.com/argofleet/argofleet/internal/delivery/notify"
	"github.com/argofleet/argofleet/internal/delivery/plan"
	"github.com/argofleet/argofleet/internal/kube/pool"
)

const (
	// A webhook that fails is tried again after a second, and then ever more slowly. Secrets are
	// not watched, so maxNotifyBackoff is also how long a mended one may go unnoticed.
	maxNotifyBackoff = time.Minute
	// subjectTime is how long a message, or a rollout, waits for its commit's subject.
	subjectTime = 5 * time.Second
)

// attempt is how the last call of a webhook has ended.
type attempt struct {
	// delivered is the ID of the notice that it took.
	delivered string
	failure   string
}

// observeDelivered returns the notice that each webhook has taken, and that its record may still hold.
func (p *pass) observeDelivered() map[string]string {
	delivered := map[string]string{}
	for id, last := range p.notifications.Results(p.key) {
		delivered[id] = last.delivered
	}
	return delivered
}

// notify has each webhook's next notice sent in the background, and adds a warning for each that fails. A job sends
// one notice. Its result brings a pass, which strikes that from the record and only then asks for the next.
func (p *pass) notify(state *delivery.State, result *delivery.Result) {
	var ids []string
	for _, to := range notify.Destinations(p.workload.Spec.Rollout.Notify, "") {
		ids = append(ids, to.ID())
		message := &notify.Message{Notice: result.Outbox[to.ID()], Workload: p.key}
		last := p.notifications.Ask(p.key, p.notifyJob(to, message, commitReader(p.home, state, &message.Notice)))
		if failure := p.failureOf(to, last); failure != "" {
			result.Warn("", "", &plan.Cause{Reason: v1alpha1.ReasonNotificationFailed, Message: failure})
		}
	}
	p.notifications.CancelAll(p.key, ids...)
}

// failureOf lets a warning stand until there is an attempt to go by, so that a restart changes no status.
func (p *pass) failureOf(to notify.Destination, last *attempt) string {
	prefix := "cannot notify " + to.String() + ": "
	if last == nil {
		for _, warning := range p.workload.Status.Warnings {
			if strings.HasPrefix(warning.Message, prefix) {
				return warning.Message
			}
		}
	}
	if last == nil || last.failure == "" {
		return ""
	}
	return prefix + last.failure
}

// notifyJob only reads the Secret if the message holds no notice, so that a fault is named before it costs one.
func (c *Controller) notifyJob(
	to notify.Destination, message *notify.Message, readCommit func(context.Context) string,
) pool.Job[string, *attempt] {
	run := func(ctx context.Context, round int) (*attempt, time.Time) {
		wait := min(time.Second<<min(round, 10), maxNotifyBackoff)
		hook, err := c.readWebhook(ctx, message.Workload.Namespace, to)
		if err == nil && message.ID != "" {
			message.CommitMessage = readCommit(ctx)
			var asked time.Duration
			asked, err = hook.send(ctx, &c.turns, message)
			wait = max(wait, asked)
		}
		if err != nil {
			return &attempt{failure: err.Error()}, time.Now().Add(wait)
		}
		return &attempt{delivered: message.ID}, time.Time{}
	}
	return pool.Job[string, *attempt]{Key: to.ID(), Input: message.ID, Run: run}
}

// commitReader returns a function that asks argocd-server for the message of a notice's commit, or gives "".
func commitReader(where *home.Home, state *delivery.State, notice *notify.Notice) func(context.Context) string {
	commit := notice.Commit()
	through, source := findRepository(notice.Revision.RepoURL, state.Resolvers, state.Applications)
	return func(ctx context.Context) string {
		if commit == "" || through == nil {
			return ""
		}
		return commitMessage(ctx, where, through, source, commit)
	}
}

// commitMessage gives "" if argocd-server does not tell in time. Nothing depends on it.
func commitMessage(
	ctx context.Context, where *home.Home, through *argocd.Application, source int, commit string,
) (message string) {
	ctx, cancel := context.WithTimeout(ctx, subjectTime)
	defer cancel()
	server, err := where.API(ctx)
	if err == nil {
		message, err = server.CommitMessage(ctx, through, source, commit)
	}
	if err != nil {
		log.FromContext(ctx).V(1).Info("a commit's subject cannot be read", "cause", err.Error())
	}
	return message
}

// findRepository returns an Application that has a repository among its sources, and as which.
func findRepository(repoURL string, lists ...[]*argocd.Application) (*argocd.Application, int) {
	if repoURL == "" {
		return nil, 0
	}
	isIt := func(source v1alpha1.Source) bool { return source.RepoURL == repoURL }
	for _, list := range lists {
		for i := range list {
			if source := slices.IndexFunc(list[i].Spec.AllSources(), isIt); source >= 0 {
				return list[i].DeepCopy(), source
			}
		}
	}
	return nil, 0
}
