package rig

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/argofleet/argofleet/test/lab"
)

// quiet is how long the operator has to write nothing to count as settled.
const quiet = 3 * time.Second

// Writes lists the operator's writes to the cluster, in a namespace or, given none, anywhere.
func (c *Cluster) Writes(t testing.TB, namespace string) []lab.Write {
	t.Helper()
	writes, err := c.Cluster.Writes()
	Must(t, err)
	return slices.DeleteFunc(writes, func(write lab.Write) bool {
		// In another cluster the operator is whoever the credential says, and only its user agent tells.
		operator := lab.IsOperator(write.User) || write.UserAgent == "argofleet"
		return !operator || (namespace != "" && write.Namespace != namespace)
	})
}

// AwaitSilence shows that there is no loop of writes. Unlike Settle, it cannot take a slow pass for one.
func (n *Namespace) AwaitSilence() {
	n.t.Helper()
	n.awaitPause(2 * quiet)
}

// AwaitPause gives the operator a moment to finish what follows Ready.
func (n *Namespace) AwaitPause() {
	n.t.Helper()
	n.awaitPause(time.Second)
}

func (n *Namespace) awaitPause(length time.Duration) []lab.Write {
	n.t.Helper()
	settled := n.Cluster.Writes(n.t, n.Name)
	Eventually(n.t, func() error {
		time.Sleep(length)
		now := n.Cluster.Writes(n.t, n.Name)
		recent := now[len(settled):]
		if settled = now; len(recent) > 0 {
			return fmt.Errorf("the operator keeps writing: %v", recent)
		}
		return nil
	})
	return settled
}

// Settle waits until the operator has stopped writing, and returns a check that it has not written since.
func (n *Namespace) Settle() (stillSilent func()) {
	n.t.Helper()
	settled := n.awaitPause(2 * quiet)
	return func() {
		n.t.Helper()
		time.Sleep(quiet)
		if recent := n.Cluster.Writes(n.t, n.Name)[len(settled):]; len(recent) > 0 {
			n.t.Errorf("the operator wrote to %s while settled: %v", n.Cluster.Name, recent)
		}
	}
}

// RestartOperator returns once the new process has found this many resources Ready.
func (r *Rig) RestartOperator(t testing.TB, ready int) {
	t.Helper()
	Must(t, r.Operator.Stop())
	before := r.OperatorLog(t)
	Must(t, r.Operator.Start(t.Context()))
	Becomes(t, "the number of resources found Ready", ready, func() int {
		resources := map[string]bool{}
		for line := range strings.Lines(r.OperatorLog(t)[len(before):]) {
			if _, fields, ended := strings.Cut(line, `"msg":"pass ended"`); ended && strings.Contains(fields, `"reason":"Succeeded"`) {
				identity, _, _ := strings.Cut(fields, `"reconcileID"`)
				resources[identity] = true
			}
		}
		return len(resources)
	})
}

// OperatorLog returns all that the operator has printed, at the level debug.
func (r *Rig) OperatorLog(t testing.TB) string {
	t.Helper()
	text, err := r.Operator.Log()
	Must(t, err)
	return text
}
