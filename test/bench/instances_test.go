package bench

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/argofleet/argofleet/internal/kube/apply"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/test/rig"
)

// instanceObjects returns what the plugin says that the operator would apply for an instance.
func instanceObjects(b *testing.B) (objects []*unstructured.Unstructured) {
	plugin, err := rig.Program("kubectl-argofleet")
	rig.Must(b, err)
	render := exec.CommandContext(b.Context(), plugin, "render", "--namespace=bare", "--filename=-")
	render.Stdin = strings.NewReader(rig.Instance())
	text, err := render.Output()
	rig.Must(b, err)
	for document := range strings.SplitSeq(string(text), "\n---\n") {
		object := &unstructured.Unstructured{}
		rig.Must(b, yaml.Unmarshal([]byte(document), object))
		objects = append(objects, object)
	}
	return objects
}

// install gives so many new namespaces an Argo CD, all at once, and times that until its workloads are there.
func (f *fleet) install(count int, into func(*rig.Namespace) error) (seconds float64) {
	var namespaces []*rig.Namespace
	for range count {
		namespaces = append(namespaces, f.Namespace(f.B))
	}
	f.awaitIdle()
	everywhere := f.Management.In(f.B, "")
	deployments, sets := watchIn(f.B, everywhere, manifest.Deployment), watchIn(f.B, everywhere, manifest.StatefulSet)
	return deployments.timed(5*count, func() {
		var all errgroup.Group
		for _, namespace := range namespaces {
			all.Go(func() error { return into(namespace) })
		}
		rig.Must(f, all.Wait())
		sets.await(count)
	})
}

func BenchmarkInstances(b *testing.B) {
	f, objects := newFleet(b), instanceObjects(b)
	ours := func(namespace *rig.Namespace) error { return namespace.TryApply(rig.Instance()) }
	send := func(namespace *rig.Namespace, options ...client.ApplyOption) error {
		options = append(options, client.FieldOwner("bare"))
		return apply.Each(objects, func(object *unstructured.Unstructured) error {
			object = object.DeepCopy()
			object.SetNamespace(namespace.Name)
			return f.Management.Client.Apply(b.Context(), client.ApplyConfigurationFromUnstructured(object), options...)
		})
	}
	bare := func(namespace *rig.Namespace) error { return send(namespace) }
	tried := func(namespace *rig.Namespace) error {
		return errors.Join(send(namespace, client.DryRunAll), bare(namespace))
	}
	var one, oneBare []float64
	for range 3 {
		one, oneBare = append(one, f.install(1, ours)), append(oneBare, f.install(1, bare))
	}
	report(b, row{work: "An instance's objects", size: fmt.Sprint(len(objects), " objects"), figure: median(one), unit: "s", baseline: median(oneBare), against: "bare apply"}, timesBaseline(1.2))

	count, many := scaled(20), 0.0
	size, manyBare := fmt.Sprint(count, " instances"), f.install(count, bare)
	manyTried := f.install(count, tried)
	cpu := f.cpuDuring(func() {
		many = f.install(count, ours)
		f.awaitIdle()
	})
	report(b, row{work: "Instances at once", size: size, figure: many, unit: "s", baseline: manyBare, against: "bare apply"}, timesBaseline(1.2))
	report(b, row{work: "Instances at once: a bare dry run and apply", size: size, figure: manyTried, unit: "s", baseline: manyBare, against: "bare apply"})
	report(b, row{work: "Instances at once: CPU for each, until idle", size: size, figure: cpu / float64(count), unit: "s"})
	f.Management.In(b, "").AwaitPause(6 * time.Second)
	report(b, row{work: "Writes after a restart, with instances", size: size, figure: f.writesAfterRestart()}, atMost(0))
}
