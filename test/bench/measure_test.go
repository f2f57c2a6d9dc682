package bench

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/test/rig"
)

// arrivals is a watch for new objects. It carries only metadata, so that it takes little from what is measured.
type arrivals struct {
	*testing.B
	watch.Interface
}

func (f *fleet) watch(kind schema.GroupVersionKind, labels ...string) arrivals {
	return watchIn(f.B, f.home, kind, labels...)
}

func watchIn(b *testing.B, namespace *rig.Namespace, kind schema.GroupVersionKind, labels ...string) arrivals {
	now := manifest.StubList(kind)
	rig.Must(b, namespace.Cluster.Client.List(b.Context(), now, client.InNamespace(namespace.Name), client.Limit(1)))
	events, err := namespace.Cluster.Client.Watch(b.Context(), manifest.StubList(kind), client.InNamespace(namespace.Name), client.HasLabels(labels),
		&client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: now.ResourceVersion}})
	rig.Must(b, err)
	return arrivals{b, events}
}

// await ends the watch.
func (a arrivals) await(count int) {
	a.Helper()
	defer a.Stop()
	for count > 0 {
		select {
		case event, open := <-a.ResultChan():
			if !open {
				a.Fatalf("the watch ended with %d to come", count)
			} else if event.Type == watch.Added {
				count--
			}
		case <-time.After(2 * time.Minute):
			a.Fatalf("nothing happens, with %d to come", count)
		}
	}
}

// timed returns how long it takes from a change until this many objects have arrived.
func (a arrivals) timed(count int, change func()) float64 {
	a.Helper()
	began := time.Now()
	change()
	a.await(count)
	return time.Since(began).Seconds()
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func residentMiB(b *testing.B, pid int) float64 { return memoryMiB(b, pid, "VmRSS") }

// memoryMiB reads one of Linux's figures for a process, which count the pages of its program too.
func memoryMiB(b *testing.B, pid int, figure string) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	rig.Must(b, err)
	kibibytes, err := strconv.ParseFloat(string(regexp.MustCompile(figure + `:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	rig.Must(b, err)
	return kibibytes / 1024
}

// cpuSeconds reads Linux's count of a process's user and system time, which is in hundredths of a second.
func cpuSeconds(b *testing.B, pid int) (seconds float64) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	rig.Must(b, err)
	_, afterName, _ := strings.Cut(string(stat), ") ")
	for _, field := range strings.Fields(afterName)[11:13] {
		ticks, err := strconv.ParseFloat(field, 64)
		rig.Must(b, err)
		seconds += ticks / 100
	}
	return seconds
}

// cpuDuring returns the seconds of CPU that the operator uses meanwhile, its probes of all clusters included.
func (f *fleet) cpuDuring(work func()) float64 {
	before := cpuSeconds(f.B, f.Operator.PID())
	work()
	return cpuSeconds(f.B, f.Operator.PID()) - before
}
