package status

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/cli/output"
	"github.com/argofleet/argofleet/internal/cli/session"
	"github.com/argofleet/argofleet/internal/fleet"
)

const (
	pollInterval = 2 * time.Second
	// stallGrace outlasts the moment in which one resource of a file is applied, and another that it needs is not.
	stallGrace = 5 * time.Second
)

// follow reads the fleet again and again. Under --wait it returns why that did not become ready,
// and under --watch alone it ends only when it is interrupted.
func (c *statusCommand) follow(ctx context.Context) error {
	if c.wait {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.timeout)
		defer cancel()
	}
	w := waiter{revision: c.revision, notStalledAt: c.Clock.Now(), told: map[string]bool{}}
	for {
		if c.watch {
			if err := c.show(ctx); err != nil {
				return err
			}
		}
		if over, verdict := w.observe(c.current, c.Clock.Now()); over && c.wait {
			return verdict
		}
		if !c.watch {
			for _, news := range w.newWaits(c.current) {
				c.Note("%s", news)
			}
		}
		select {
		case <-ctx.Done():
			if c.wait {
				return session.No{Why: w.giveUp(c.current)}
			}
			return nil
		case <-time.After(pollInterval):
		}
		// A rollout outlasts a restart of the API server.
		if next, err := c.query.Read(ctx, c.Cluster); err == nil {
			c.current = next
		} else if ctx.Err() == nil {
			c.Note("warning: %v", err)
		}
	}
}

// waiter decides when --wait is over. It does no I/O, and is told the time.
type waiter struct {
	// revision is empty for a wait until all is ready.
	revision string
	// notStalledAt is when the wait began, or last saw nothing stalled.
	notStalledAt time.Time
	// told holds what newWaits has returned.
	told map[string]bool
}

// newWaits tells once of each wait for an approval or a window. Those can take days, and would look like a hang.
func (w *waiter) newWaits(current *fleet.Fleet) (news []string) {
	gated := []string{v1alpha1.ReasonWaitingForApproval, v1alpha1.ReasonWaitingForWindow}
	for _, instance := range current.Instances {
		for _, workload := range instance.Children {
			for _, cause := range workload.Children {
				line := output.OneLine(fmt.Sprintf("%s %s: %s", workload.Kind, workload.Name, cause.Message))
				if slices.Contains(gated, cause.Reason) && !w.told[line] {
					w.told[line], news = true, append(news, line)
				}
			}
		}
	}
	return news
}

// observe takes in one look at the fleet. The verdict is nil if the wait has succeeded, or is not over.
func (w *waiter) observe(current *fleet.Fleet, now time.Time) (over bool, verdict error) {
	state, why := w.judge(current)
	if state != fleet.Stalled {
		w.notStalledAt = now
	} else if now.Sub(w.notStalledAt) > stallGrace {
		return true, session.No{Why: why}
	}
	return state == fleet.Ready, nil
}

// judge also says why, for what is stalled.
func (w *waiter) judge(current *fleet.Fleet) (state fleet.State, why string) {
	switch stalled := current.First(fleet.Stalled); {
	case w.revision != "":
		return w.judgeRevision(current)
	case current.Ready:
		return fleet.Ready, ""
	case stalled != nil:
		why = fmt.Sprintf("%s %s is stalled: %s", stalled.Kind, stalled.Name, stalled.Message)
		return fleet.Stalled, output.OneLine(why)
	default:
		return fleet.Waiting, ""
	}
}

// judgeRevision disregards a WorkloadApp that is stalled by something else: the revision may be the fix.
func (w *waiter) judgeRevision(current *fleet.Fleet) (state fleet.State, why string) {
	for _, state := range []fleet.State{fleet.Stalled, fleet.Waiting} {
		for _, delivery := range current.Deliveries {
			if delivery.State == state {
				return state, describe(delivery, w.revision)
			}
		}
	}
	switch {
	case len(current.Missing) > 0:
		return fleet.Waiting, current.Missing[0] + " does not exist"
	case len(current.Deliveries) == 0:
		return fleet.Waiting, "no WorkloadApp here follows a branch, a tag or a range of versions; check -n"
	default:
		return fleet.Ready, ""
	}
}

// giveUp says what was still in the way when the time ran out.
func (w *waiter) giveUp(last *fleet.Fleet) string {
	if w.revision != "" {
		state, why := w.judgeRevision(last)
		if state == fleet.Waiting {
			return "gave up waiting: " + why
		}
		return why
	}
	if node := cmp.Or(last.First(fleet.Stalled), last.First(fleet.Waiting)); node != nil {
		return fmt.Sprintf("gave up waiting for %s %s: %s", node.Kind, node.Name, node.Reason)
	}
	return "gave up waiting for " + cmp.Or(strings.Join(last.Missing, ", "), "any resource") + " to exist"
}

// describe says how far one WorkloadApp has got with the revision.
func describe(delivery fleet.Delivery, revision string) string {
	verb := "has not delivered"
	if delivery.State == fleet.Ready {
		verb = "has delivered"
	}
	return output.OneLine(fmt.Sprintf("WorkloadApp %s %s %s: %s", delivery.Workload, verb, revision, delivery.Message))
}
