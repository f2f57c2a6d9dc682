package bench

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/kube/apply"
	"github.com/argofleet/argofleet/test/lab"
	"github.com/argofleet/argofleet/test/rig"
)

const repository = "https://git.example.com/apps.git"

func (f *fleet) deliver(apps int) (seconds float64) {
	var entries []string
	for i := range apps {
		entries = append(entries, fmt.Sprintf(`name: app%d, source: {repoURL: %q, path: app%[1]d, helm: {valuesObject: {cluster: "${cluster.name}"}}}`, i, repository))
	}
	seconds = f.watch(argocd.ApplicationKind).timed(apps*f.clusters, func() { f.home.Apply(rig.Workload("selector: {}", entries...)) })
	f.home.AwaitPause(6 * time.Second)
	return seconds
}

func (f *fleet) restore() (medianSeconds float64) {
	var times []float64
	for _, application := range f.home.List(argocd.ApplicationKind, map[string]string{"argofleet.io/app": "app0"})[:11] {
		times = append(times, f.watch(argocd.ApplicationKind).timed(1, func() { f.home.Delete(argocd.ApplicationKind, application.GetName()) }))
		f.home.AwaitPause(time.Second)
	}
	return median(times)
}

// createBare sends copies of the operator's Applications, eight at once, to a namespace that nothing else watches.
func (f *fleet) createBare() (seconds float64) {
	var applications argocd.ApplicationList
	rig.Must(f, f.Management.Client.List(f.Context(), &applications))
	bare := f.Namespace(f.B)
	return watchIn(f.B, bare, argocd.ApplicationKind).timed(len(applications.Items), func() {
		rig.Must(f, apply.Each(applications.Items, func(application argocd.Application) error {
			application.Namespace, application.ResourceVersion, application.UID, application.ManagedFields = bare.Name, "", "", nil
			return f.Management.Client.Create(f.Context(), &application)
		}))
	})
}

// deliverByPeer has an ApplicationSet make as many, for the same clusters. The operator is stopped.
func (f *fleet) deliverByPeer(apps int) (seconds, memory float64) {
	rig.Must(f, f.Operator.Stop())
	_, err := f.Management.Kubectl(f.Context(), "", "delete", "--raw=/apis/argoproj.io/v1alpha1/namespaces/"+f.home.Name+"/applications")
	rig.Must(f, err)
	f.home.Apply("{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: peer}, spec: {}}")
	pid, stop, err := f.Management.StartApplicationSets(f.Context(), f.home.Name)
	rig.Must(f, err)
	var elements []string
	for i := range apps {
		elements = append(elements, fmt.Sprintf("{app: app%d}", i))
	}
	seconds = f.watch(argocd.ApplicationKind).timed(apps*f.clusters, func() {
		f.home.Apply(fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: peer}, spec: {
  generators: [{matrix: {generators: [{clusters: {selector: {matchLabels: {fleet: bench}}}}, {list: {elements: [%s]}}]}}],
  template: {metadata: {name: "{{name}}-{{app}}"}, spec: {project: peer, destination: {server: "{{server}}", namespace: "{{app}}"},
    source: {repoURL: %q, path: "{{app}}", helm: {values: "cluster: {{name}}"}}, syncPolicy: {automated: {prune: true, selfHeal: true}}}}}}`, strings.Join(elements, ", "), repository))
	})
	f.home.AwaitPause(6 * time.Second)
	memory = residentMiB(f.B, pid)
	rig.Must(f, stop())
	return seconds, memory
}

func BenchmarkCreatingApplications(b *testing.B) {
	const apps = 5
	f := newFleet(b)
	f.grow(scaled(200))
	size := fmt.Sprintf("%d clusters × %d apps", f.clusters, apps)
	var ours float64
	cpu, memory := f.cpuDuring(func() { ours = f.deliver(apps) }), residentMiB(b, f.Operator.PID())
	before := cpuSeconds(b, os.Getpid())
	bare := f.createBare()
	bareCPU := cpuSeconds(b, os.Getpid()) - before
	report(b, row{work: "Creating Applications", size: size, figure: ours, unit: "s", baseline: bare, against: "bare creates"}, timesBaseline(1.1))
	report(b, row{work: "Creating Applications: CPU, until idle", size: size, figure: cpu, unit: "s", baseline: bareCPU, against: "the bare client"})
	peer, peerMemory := f.deliverByPeer(apps)
	report(b, row{work: "The same, beside the peer", size: size, figure: ours, unit: "s", baseline: peer, against: "ApplicationSet"})
	report(b, row{work: "Memory with those, and no status", size: size, figure: memory, unit: "MiB", baseline: peerMemory, against: "ApplicationSet"}, atMost(100))
}

func BenchmarkMemory(b *testing.B) {
	const apps = 10
	f := greenFleet(b)
	size := fmt.Sprintf("%d clusters × %d apps", f.clusters, apps)
	f.home.AwaitPause(6 * time.Second)
	peak := func(work string, baseline float64) {
		figure := memoryMiB(b, f.Operator.PID(), "VmHWM")
		report(b, row{work: work, size: size, figure: figure, unit: "MiB", baseline: baseline, against: "2,000 " + released}, atMost(300))
	}
	peak("Peak memory, with 20 KB of status each", 144)
	began := time.Now()
	f.restart()
	restored := f.awaitRestoration()
	report(b, row{work: "From a restart until it restores an Application", size: size, figure: time.Since(began).Seconds(), unit: "s"})
	f.awaitIdle()
	others := f.writesSince(began, func(write lab.Write) bool { return write.Resource == "applications" && write.Name != restored })
	report(b, row{work: "Writes to the others after that restart", size: size, figure: float64(len(others))}, atMost(0))
	peak("Peak memory of that restart", 184)
	report(b, row{work: "Restoring a deleted Application", size: size, figure: f.restore(), unit: "s"}, atMost(0.1))
}
