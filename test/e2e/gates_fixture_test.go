package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/api"
	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/test/lab"
	"github.com/argofleet/argofleet/test/rig"
)

// monitoredFleet is a rig with Argo CD, the clusters canary and prod, and a Prometheus that knows their error rates.
type monitoredFleet struct {
	rig        *rig.Rig
	exporter   *exporter
	prometheus *lab.Prometheus
	// proxy stands between the operator and its own cluster.
	proxy *lab.Proxy
	// namespace is trusted, as plain http asks.
	namespace string
}

func startMonitoredFleet(t *testing.T) *monitoredFleet {
	r := rig.New(t, rig.Options{Bare: true, Target: shared.Target, Nodes: true, StubApplicationSets: true})
	// The shared rig chooses the name, since the apps' namespaces on its target are named after it.
	f := &monitoredFleet{rig: r, exporter: startExporter(t), namespace: shared.Namespace(t).Name}
	var err error
	f.prometheus, err = r.Lab.StartPrometheus(t.Context(), f.exporter.Listener.Addr().String())
	rig.Must(t, err)
	f.proxy, err = r.Management.StartProxy(t.Context())
	rig.Must(t, errors.Join(err, r.Management.InstallOperator(t.Context())))
	rig.Must(t, r.StartOperator(t.Context(),
		lab.OperatorOptions{Server: f.proxy.Server, Args: []string{"--trusted-namespaces=" + f.namespace}}))

	home := r.Management.In(t, f.namespace).Create()
	home.Apply(rig.Instance())
	for _, name := range []string{"canary", "prod"} {
		vars := fmt.Sprintf("vars: {prometheus: %q, team: %q}", f.prometheus.URL, hostileTeam)
		home.Apply(rig.Connection(name, r.Target.Provision(t, f.namespace).Kubeconfig), rig.Remote(name, "ring: "+name, vars))
	}
	home.AwaitInstalled()
	startArgoCD(t, home)
	home.AwaitReady(rig.ClusterKind, "canary")
	home.AwaitReady(rig.ClusterKind, "prod")
	return f
}

// gated is a WorkloadApp whose app web has a high error rate wherever it runs version "buggy".
type gated struct {
	*staged
	*monitoredFleet
	slack *endpoint
	// outage raises the error rate on every cluster.
	outage atomic.Bool
}

// run gives a story a WorkloadApp and a webhook of its own, and sees that the webhook's address stays secret.
func (f *monitoredFleet) run(t *testing.T, name string, story func(*gated)) {
	g := &gated{staged: newDelivery(t, f.rig, f.namespace, name).staged(), monitoredFleet: f, slack: startEndpoint(t)}
	for cluster, ran := range map[string]*rig.History{"canary": g.canary, "prod": g.prod} {
		f.exporter.gauge("error_rate", prometheus.Labels{"app": name, "cluster": cluster}, func() float64 {
			if g.outage.Load() || ran.Last() == "buggy" {
				return highErrorRate
			}
			return lowErrorRate
		})
	}
	g.home.Apply(rig.Secret(name+"-slack", "url", g.slack.URL+"/services/"+webhookKey+"\n"))
	story(g)

	stored, err := g.Management.Kubectl(t.Context(), "", "get", "-n", f.namespace, "--output=json",
		"workloadapps,workloadrollouts,events")
	rig.Must(t, err)
	for _, secret := range []string{webhookKey, g.slack.Listener.Addr().String()} {
		rig.Equal(t, secret+" being in a status or an event", strings.Contains(stored, secret), false)
		rig.Equal(t, secret+" being in the log", strings.Contains(g.OperatorLog(t), secret), false)
	}
	// Its checks would go on costing the others.
	g.home.Patch(rig.WorkloadKind, name, "spec: {suspend: true}")
}

// errorRate looks back past a scrape that a busy machine has let time out.
func (g *gated) errorRate(cluster string) string {
	return fmt.Sprintf(`last_over_time(error_rate{app=%q, cluster=%q}[5m])`, g.name, cluster)
}

// errorCheck has a limit and a control group, and fails with its first bad measurement.
func (g *gated) errorCheck(fields ...string) string {
	return queryCheck("errors", g.errorRate("${cluster.name}"), append(fields, `max: "0.01", maxIncreasePercent: 20`)...)
}

func queryCheck(name, query string, fields ...string) string {
	return fmt.Sprintf(`{name: %s, prometheus: {url: "${cluster.vars.prometheus}", query: %q}, interval: 1s, failureLimit: 0, %s}`,
		name, query, strings.Join(fields, ", "))
}

func checks(entries ...string) string { return "checks: [" + strings.Join(entries, ", ") + "]" }

// gate sets the fields of the two stages, with onFailure: Undo and every notification.
func (g *gated) gate(canary, prod string) {
	g.Helper()
	g.home.Patch(rig.WorkloadKind, g.name, fmt.Sprintf(`spec: {rollout: {onFailure: Undo,
  stages: [{%s, %s}, {name: prod, %s}], notify: [{format: Slack, secretRef: {name: %s-slack}}]}}`,
		canaryStage, canary, prod, g.name))
}

// awaitErrorRate waits until Prometheus has had this rate for a cluster long enough that no check can see an earlier one.
func (g *gated) awaitErrorRate(cluster string, want float64) {
	g.Helper()
	client, err := api.NewClient(api.Config{Address: g.prometheus.URL})
	rig.Must(g, err)
	rig.Eventually(g, func() error {
		// A record's times are cut to the second.
		got, _, err := promv1.NewAPI(client).Query(g.Context(), g.errorRate(cluster), time.Now().Add(-time.Second))
		if err == nil && !strings.Contains(got.String(), fmt.Sprintf("=> %v @", want)) {
			err = fmt.Errorf("Prometheus has %q for %s, want %v", got, cluster, want)
		}
		return err
	})
}

// checkIn returns what a stage's first check has found of a rollout, or a blank.
func (d *delivery) checkIn(stage string, number int64) v1alpha1.CheckStatus {
	d.Helper()
	for _, record := range d.rollouts() {
		for _, one := range record.Status.Stages {
			if record.Spec.Number == number && one.Name == stage && len(one.Checks) > 0 {
				return one.Checks[0]
			}
		}
	}
	return v1alpha1.CheckStatus{}
}

// awaitGoodMeasurement waits for one on the canary that is made from now on.
func (d *delivery) awaitGoodMeasurement(number int64) {
	d.Helper()
	began := time.Now()
	rig.Eventually(d, func() error {
		check := d.checkIn("canary", number)
		for _, one := range check.Measurements {
			if one.At.After(began) && one.Verdict == v1alpha1.VerdictGood {
				return nil
			}
		}
		return fmt.Errorf("%s has no good measurement after %s: %s", d.name, began, rig.JSON(check))
	})
}

// awaitMessage waits for a notification with the first phrase, which must have the others too.
func (g *gated) awaitMessage(phrase string, others ...string) {
	g.Helper()
	rig.Eventually(g, func() error {
		if len(g.slack.received(phrase)) == 0 {
			return fmt.Errorf("no notification has %q: %q", phrase, g.slack.received(""))
		}
		return nil
	})
	g.mentions(g.slack.received(phrase)[0], others...)
}

// mustRun returns what the plugin prints.
func (d *delivery) mustRun(args ...string) string {
	d.Helper()
	output, err := d.plugin(args...)
	if d.Logf("$ kubectl argofleet %s\n%s", strings.Join(args, " "), output); err != nil {
		d.Fatal(err)
	}
	return output
}

// holdWrites keeps from the API server each of the operator's writes to a resource that holds a phrase.
// The function that it returns waits for one, and kills the operator with it unsent.
func (g *gated) holdWrites(resource, phrase string) (killAtOne func()) {
	var held atomic.Bool
	g.proxy.Intercept(func(response http.ResponseWriter, request *http.Request, server http.Handler) {
		if request.Method != http.MethodGet && strings.Contains(request.URL.Path, "/"+resource+"/") {
			body, _ := io.ReadAll(request.Body)
			if bytes.Contains(body, []byte(phrase)) {
				held.Store(true)
				<-request.Context().Done()
				panic(http.ErrAbortHandler)
			}
			request.Body = io.NopCloser(bytes.NewReader(body))
		}
		server.ServeHTTP(response, request)
	})
	return func() {
		g.Helper()
		rig.Becomes(g, "a write to "+resource+" having come", true, held.Load)
		rig.Must(g, g.Operator.Kill())
		g.proxy.Intercept(nil)
	}
}
