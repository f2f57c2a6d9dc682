package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/test/rig"
)

// TestGates has a rig of its own, since its last part kills the operator.
func TestGates(t *testing.T) {
	t.Parallel()
	fleet := startMonitoredFleet(t)
	t.Run("together", func(t *testing.T) {
		for name, story := range map[string]func(*gated){
			"shop":    aHealthyReleaseWithErrorsIsUndoneAndItsFixGoesOut,
			"billing": anOutageEverywhereIsNotBlamedAndProdWaitsForAPersonAndAWindow,
			"search":  noDataPassesNothingAndUndoesNothing,
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				fleet.run(t, name, story)
			})
		}
	})
	t.Run("killed", func(t *testing.T) { fleet.run(t, "cart", killingPrometheusOrTheOperatorChangesNoOutcome) })
}

func aHealthyReleaseWithErrorsIsUndoneAndItsFixGoesOut(g *gated) {
	api := g.on("prod").WatchHistory(&corev1.ConfigMapList{}, "api")
	// Both apps would create these at once, and the sync that lost would not be tried again.
	g.on("canary").Create()
	g.on("prod").Create()
	g.commit(g.chartFiles("api", "1"))
	g.begin("", g.chart("web", "pods: true"), g.chart("api", ""))
	g.gate("soak: 1h, "+checks(g.errorCheck()), "")
	g.awaitReady()

	_, err := g.Git.CommitWithMessage(g.Context(), g.repository, "Cache prices <!channel>\n\nMore.", g.chartFiles("web", "buggy"))
	rig.Must(g, err)
	g.webhook()
	const cause = "errors on canary: 0.21, against 0.002 on 1 unchanged cluster"
	g.awaitRollout(2, v1alpha1.RolloutUndone)
	g.ran("1 buggy 1", "1")
	g.await(v1alpha1.ReasonUndone)
	g.mentions(g.mustRun("rollout", "status", g.name), cause)
	g.awaitMessage(cause, `Cache prices \u0026lt;!channel\u0026gt;`, "kubectl argofleet")
	g.awaitErrorRate("canary", lowErrorRate)
	rig.Equal(g, "the notifications", len(g.slack.received("")), 1)

	// This commit still holds the bug.
	g.commit(g.chartFiles("api", "2"))
	g.awaitRollout(3, v1alpha1.RolloutPending)
	g.ran("1 buggy 1", "1")

	g.push("fixed")
	g.awaitGoodMeasurement(4)
	g.gate(checks(g.errorCheck()), "")
	g.awaitRollout(4, v1alpha1.RolloutComplete)
	g.awaitReady()
	api.Await(g, "prod's other app", "1 2")

	g.push("bad")
	failedSync := g.awaitRollout(5, v1alpha1.RolloutUndone)
	g.mentions(rig.JSON(failedSync.Status.Decisions), `"automatic":true`, "smoke-test")
	g.ran("1 buggy 1 fixed bad fixed", "1 fixed")
	g.awaitMessage("smoke-test")
	rig.Equal(g, "the notifications of the bug", len(g.slack.received("Cache prices")), 1)
}

// teamChecks are good only if the cluster's var team picks out its own series, and its own page.
func (g *gated) teamChecks() (entries []string) {
	const team = "${cluster.vars.team}"
	for _, operator := range []string{"=", "=~"} {
		for _, quote := range []string{`"`, `'`, "`"} {
			query := fmt.Sprintf("sum(last_over_time(team_size{team%s%s}[5m]))", operator, quote+team+quote)
			entries = append(entries, queryCheck(fmt.Sprint("team-", len(entries)), query, `min: "7", max: "7"`))
		}
	}
	return append(entries, fmt.Sprintf(`{name: team-page, http: {url: "%s/teams/%s/healthz?team=%[2]s"}, interval: 1s, failureLimit: 0}`,
		g.exporter.URL, team))
}

// window gives prod an approval, and a window of two hours that opens after some time.
func window(after time.Duration, zone string) string {
	start := time.Now().In(time.FixedZone("Asia/Tokyo", 9*60*60)).Add(after)
	return fmt.Sprintf("approval: true, windows: [{start: %q, end: %q, timeZone: %s}]",
		start.Format("15:04"), start.Add(2*time.Hour).Format("15:04"), zone)
}

func anOutageEverywhereIsNotBlamedAndProdWaitsForAPersonAndAWindow(g *gated) {
	g.outage.Store(true)
	g.begin("", g.chart("web", ""))
	g.awaitErrorRate("canary", highErrorRate)
	canary, prod := checks(append(g.teamChecks(), g.errorCheck())...), ", "+checks(g.errorCheck())
	g.gate(canary, window(3*time.Hour, "Asia/Tokyo")+prod)
	g.awaitReady()

	g.push("2")
	g.await(v1alpha1.ReasonWaitingForApproval)
	g.mentions(g.checkIn("canary", 2).Message, "0.21, against 0.21 on 1 unchanged cluster")
	g.awaitMessage("rollout approve " + g.name)
	g.ran("1 2", "1")

	g.mustRun("rollout", "approve", g.name, "--stage", "prod", "--reason", "CHG-1042")
	g.await(v1alpha1.ReasonWaitingForWindow, "JST")
	opensIn := time.Until(g.status().Stages[1].WindowOpensAt.Time)
	rig.Equal(g, "the hours until the window opens", opensIn.Round(time.Hour), 3*time.Hour)

	g.gate(canary, window(-time.Hour, "Asia/Tokio")+prod)
	g.awaitStalled(`no time zone "Asia/Tokio"`)
	rig.Equal(g, "prod's rollout", g.status().Stages[1].Rollout, 1)
	g.ran("1 2", "1")

	g.gate(canary, window(-time.Hour, "Asia/Tokyo")+prod)
	g.awaitRollout(2, v1alpha1.RolloutComplete)
	g.ran("1 2", "1 2")
	g.mentions(g.checkIn("prod", 2).Message, "0.21, against 0.21 before the change")
}

// impatient has a check halt with its second measurement that has no data.
const impatient = "noDataTimeout: 1s"

// awaitNoData waits until rollout 2 has halted on the canary for a cause, and stays there.
func (g *gated) awaitNoData(cause string) {
	g.Helper()
	g.awaitStalled(cause)
	g.await(v1alpha1.ReasonNoData, cause)
	rig.Equal(g, "the decisions", len(g.awaitRollout(2, v1alpha1.RolloutHalted).Status.Decisions), 0)
	g.ran("1 2", "1")
}

func noDataPassesNothingAndUndoesNothing(g *gated) {
	g.begin("", g.chart("web", ""))
	// This holds up no rollout, and gives the operator cause to write of the address.
	g.slack.hang(true)
	broken := func(query string) string { return checks(queryCheck("errors", query, `max: "0.01"`, impatient)) }
	g.gate(broken(`error_rate{app="misspelt"}`), "")
	g.awaitReady()
	g.push("2")
	g.awaitNoData("no series")
	for query, cause := range map[string]string{"vector(0) / 0": "NaN", "sum(error_rate": "not valid PromQL, at line 1"} {
		g.gate(broken(query), "")
		g.awaitNoData(cause)
	}
	locked := checks(strings.Replace(g.errorCheck(impatient), "query:", "secretRef: {name: prometheus-token}, query:", 1))
	g.gate(locked, "")
	g.awaitNoData("prometheus-token")

	g.aHangingEndpointDelaysNoOtherWorkloadApp()

	g.home.Apply(rig.Secret("prometheus-token", "token", "sample"))
	g.gate(locked, "")
	g.awaitRollout(2, v1alpha1.RolloutComplete)
	g.ran("1 2", "1 2")
	g.awaitMention("warnings", v1alpha1.ReasonNotificationFailed, g.name+"-slack")
}

// The other is measured twice while one and the same request hangs, so it cannot have waited for that.
func (g *gated) aHangingEndpointDelaysNoOtherWorkloadApp() {
	silent, other := startEndpoint(g.T), g.sibling("neighbour")
	silent.hang(true)
	g.gate(checks(fmt.Sprintf(`{name: errors, prometheus: {url: %q, query: up}, max: "1", interval: 1s}`, silent.URL)), "")
	other.commit(other.chartFiles("api", "1"))
	other.apply("canary", "rollout: {stages: [{name: canary, soak: 1h, "+checks(g.errorCheck())+"}]}", other.chart("api", ""))
	other.awaitGoodMeasurement(1)
	rig.Becomes(g, "the other being measured while a request hangs", true, func() bool {
		request := silent.holding()
		other.awaitGoodMeasurement(1)
		other.awaitGoodMeasurement(1)
		return request != nil && request.Context().Err() == nil
	})
	other.home.Patch(rig.WorkloadKind, other.name, "spec: {suspend: true}")
	g.ran("1 2", "1")
}

func killingPrometheusOrTheOperatorChangesNoOutcome(g *gated) {
	g.begin("", g.chart("web", ""))
	g.gate("soak: 1h, "+checks(g.errorCheck()), "")
	g.awaitReady()
	g.push("2")
	end := g.awaitSoak(2)
	rig.Must(g, g.Operator.Kill())
	rig.Must(g, g.Operator.Start(g.Context()))
	g.awaitGoodMeasurement(2)
	rig.Equal(g, "the soak's end", g.awaitSoak(2), end)

	rig.Must(g, g.prometheus.Stop())
	g.gate(checks(g.errorCheck(impatient)), "")
	g.awaitNoData("refused")
	rig.Must(g, g.prometheus.Start(g.Context()))
	g.awaitRollout(2, v1alpha1.RolloutComplete)
	g.awaitMessage("rollout 2 is complete")

	g.gate("soak: 1h, "+checks(g.errorCheck()), "")
	g.awaitReady()
	g.anUndoOutlastsAKillAtEachStep()
}

func (g *gated) anUndoOutlastsAKillAtEachStep() {
	const undo, cause = `\"automatic\":true`, "errors on canary: 0.21"
	stored := func() bool { return strings.Contains(rig.JSON(g.rollouts()[2].Annotations), undo) }
	good := g.application("web", "canary").Spec.Source.TargetRevision
	g.slack.hang(true)

	killBeforeTheRecord := g.holdWrites("workloadrollouts", undo)
	g.push("buggy")
	killBeforeTheRecord()
	rig.Equal(g, "the Undo being stored", stored(), false)
	rig.Equal(g, "the canary's health", g.application("web", "canary").Status.Health.Status, "Healthy")

	killBeforeTheApplication := g.holdWrites("applications", good)
	rig.Must(g, g.Operator.Start(g.Context()))
	killBeforeTheApplication()
	rig.Equal(g, "the Undo being stored", stored(), true)
	g.ran("1 2 buggy", "1 2")

	// With the verdict stored, the way back needs no Prometheus.
	rig.Must(g, g.prometheus.Stop())
	rig.Must(g, g.Operator.Start(g.Context()))
	g.ran("1 2 buggy 2", "1 2")
	rig.Becomes(g, "a notification being under way", true, func() bool { return g.slack.holding() != nil })
	rig.Must(g, g.Operator.Kill())
	g.slack.hang(false)
	rig.Must(g, g.Operator.Start(g.Context()))
	g.awaitMessage(cause)
	g.await(v1alpha1.ReasonUndone)
	rig.Equal(g, "the decisions", len(g.awaitRollout(3, v1alpha1.RolloutUndone).Status.Decisions), 1)
	rig.Equal(g, "the notifications of the Undo", len(g.slack.received(cause)), 1)
	g.ran("1 2 buggy 2", "1 2")
}
