package bench

import (
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/test/rig"
)

// prometheus gives every query the same value at once, and notes when each came.
type prometheus struct {
	mutex sync.Mutex
	asked []time.Time
}

func (p *prometheus) ServeHTTP(response http.ResponseWriter, _ *http.Request) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.asked = append(p.asked, time.Now())
	rig.Progress()
	_, _ = io.WriteString(response, `{"status":"success","data":{"resultType":"vector","result":[{"metric":{},"value":[1,"0.002"]}]}}`)
}

func (p *prometheus) since(began time.Time) []time.Time {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	first, _ := slices.BinarySearchFunc(p.asked, began, time.Time.Compare)
	return slices.Clone(p.asked[first:])
}

// awaitRoundsEnd returns once a round has been asked, and there has been time to record it.
func (p *prometheus) awaitRoundsEnd(b *testing.B) {
	began := time.Now()
	for {
		time.Sleep(time.Second)
		if asked := p.since(began); len(asked) > 0 && time.Since(asked[len(asked)-1]) > 10*time.Second {
			return
		} else if time.Since(began) > 3*time.Minute {
			b.Fatalf("no round has ended, after %d queries", len(asked))
		}
	}
}

// busiestSecond returns the most that there are within any one second.
func busiestSecond(times []time.Time) (most int) {
	for first, at := range times {
		end, _ := slices.BinarySearchFunc(times, at.Add(time.Second), time.Time.Compare)
		most = max(most, end-first)
	}
	return most
}

// BenchmarkChecks watches one interval of a soak, with a query for each cluster.
func BenchmarkChecks(b *testing.B) {
	f, queries := sharedFleet(b), &prometheus{}
	server := httptest.NewTLSServer(queries)
	defer server.Close()
	f.home.Apply(rig.Secret("prometheus", "token", "bench", "ca.crt", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))))
	f.watch(argocd.ApplicationKind).timed(f.clusters, func() {
		f.home.Apply(rig.Resource(rig.WorkloadKind.Kind, "name: platform", fmt.Sprintf(`instanceRef: {name: main}, clusters: {selector: {}},
  apps: [{name: web, source: {repoURL: %q, path: web, targetRevision: %s}}],
  rollout: {stages: [{name: prod, soak: 1h, checks: [{name: errors, max: "0.01", interval: 1m, prometheus: {
    url: %q, query: 'sum(rate(errors_total{cluster="${cluster.name}"}[5m]))', secretRef: {name: prometheus}}}]}]}`,
			repository, strings.Repeat("a", 40), server.URL)))
	})
	f.turnGreen()
	// The first round has only the clusters that were ready first.
	queries.awaitRoundsEnd(b)
	queries.awaitRoundsEnd(b)

	began, earlier := time.Now(), len(f.Management.Writes(b, f.home.Name))
	cpu := f.cpuDuring(func() { time.Sleep(time.Minute) })
	asked, writes := queries.since(began), f.Management.Writes(b, f.home.Name)[earlier:]
	size := fmt.Sprint(f.clusters, " clusters")
	report(b, row{work: "Checks: CPU in an interval", size: size, figure: cpu, unit: "s"})
	report(b, row{work: "Checks: queries in an interval", size: size, figure: float64(len(asked))}, atMost(float64(f.clusters)))
	report(b, row{work: "Checks: queries in the busiest second", size: size, figure: float64(busiestSecond(asked))}, atMost(50))
	report(b, row{work: "Checks: writes in an interval", size: size, figure: float64(len(writes))}, atMost(2))
}
