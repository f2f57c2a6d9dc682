package patch

import (
	"context"
	"errors"
	"fmt"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/test/clitest"
	"github.com/argofleet/argofleet/test/deliverytest"
)

// application has no owner if workload is empty.
func application(name, workload, cluster, server, status string) string {
	labels := ""
	if workload != "" {
		labels = fmt.Sprintf("argofleet.io/workload: %s, argofleet.io/workload-namespace: argocd, argofleet.io/app: %s, "+
			"argofleet.io/cluster: %s, argofleet.io/cluster-namespace: argocd", workload, name, cluster)
	}
	return fmt.Sprintf("{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: %s-%s, labels: {%s}}, "+
		"spec: {destination: {server: %q}}, status: {%s}}", name, cluster, labels, server, status)
}

func twoClusters(t *testing.T) *clitest.Shell {
	const spec = "instanceRef: {name: main}, clusters: {selector: {}}, "
	return clitest.New(t, clitest.Resource("ArgoCDInstance", "name: main", "", ""),
		clitest.Resource("ManagedCluster", "name: prod", "instanceRef: {name: main}", "server: https://prod"),
		clitest.Resource("ManagedCluster", "name: dev", "instanceRef: {name: main}", "server: https://dev"),
		clitest.Resource("WorkloadApp", `name: shop, annotations: {argofleet.io/hold: '[{"app":"db"}]'}`,
			spec+"apps: [{name: db}, {name: web, source: {repoURL: r, targetRevision: main}}, {name: root}, {name: later}]", ""),
		clitest.Resource("WorkloadApp", "name: old", spec+"suspend: true", ""),
		application("db", "shop", "prod", "https://prod", ""), application("web", "shop", "prod", "https://prod", ""),
		application("web", "shop", "dev", "https://dev", ""), application("dns", "old", "prod", "https://prod", ""),
		application("root", "shop", "prod", "https://kubernetes.default.svc",
			"resources: [{group: argoproj.io, kind: Application, namespace: argocd, name: child-prod}]"),
		application("child", "", "prod", "https://prod", ""), application("mine", "", "prod", "https://prod", ""),
		application("mine", "", "dev", "https://dev", ""))
}

func TestADrainListsWhatItDeletesAndLeavesBeforeItAsks(t *testing.T) {
	const want = `
It deletes:
  shop/root (Application root-prod, with child-prod)
  shop/web (Application web-prod).
It leaves:
  old/dns (Application dns-prod), while its WorkloadApp is suspended
  shop/db (Application db-prod), while it is held
  Application mine-prod, which no WorkloadApp made
  all else on the cluster, and its registration with Argo CD.
`
	shell := twoClusters(t)
	shell.Run(Drain, "prod --dry-run").Ends(0, want)
	shell.Run(Drain, "prod").Ends(2, want, "pass --yes")
	shell.Intercept(interceptor.Funcs{List: func(context.Context, client.WithWatch, client.ObjectList, ...client.ListOption) error {
		return apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("no"))
	}})
	shell.Run(Drain, "prod -y").Ends(0, "cannot be told", "Requested").Hides("Nothing was found")
}

func TestReleasingAClusterOrAnApplicationNamesWhatComesBackThere(t *testing.T) {
	shell := twoClusters(t)
	record := func(number int, status string) string {
		return clitest.Resource("WorkloadRollout", fmt.Sprintf("name: shop-%d, labels: {argofleet.io/workload: shop}", number),
			fmt.Sprintf("number: %d, pinned: true, apps: [{name: web, source: {repoURL: r, targetRevision: main}}], "+
				"revisions: [{repoURL: r, targetRevision: main, revision: '%[1]d%039d'}]", number, 0), status)
	}
	shell.Put(record(1, "phase: Complete, stages: [{name: (rest), phase: Passed}]"),
		record(2, "phase: Undone, stages: [{name: (rest), phase: Passed}]"), record(3, "phase: Pending"))
	for _, argument := range []string{"amc/prod", "app/web-prod"} {
		shell.Run(Hold, argument).Ends(0)
		shell.Run(Release, argument).Ends(0, "shop/web on prod: 1000000, of rollout 1; rollout 3 follows").Hides("dev", "shop/db")
	}
}

func TestWithARemoteHomeADrainGoesByTheRollouts(t *testing.T) {
	s := deliverytest.NewScript(t, "prod").Settle()
	workload := s.Workload.DeepCopy()
	workload.Spec.InstanceRef.Name = "main"
	shell := clitest.New(t, clitest.Resource("ArgoCDInstance", "name: main", "home: {}", ""),
		clitest.Resource("ManagedCluster", "name: prod", "instanceRef: {name: main}", ""))
	objects := []client.Object{workload}
	for _, record := range s.Records {
		objects = append(objects, &v1alpha1.WorkloadRollout{Spec: *record.Spec, ObjectMeta: metav1.ObjectMeta{
			Namespace: workload.Namespace, Name: record.Name, Labels: map[string]string{v1alpha1.LabelWorkload: workload.Name},
			Annotations: map[string]string{v1alpha1.AnnotationProgress: record.Progress},
		}})
	}
	for _, object := range objects {
		object.SetResourceVersion("")
		if err := shell.Cluster.Create(t.Context(), object); err != nil {
			t.Fatal(err)
		}
	}
	shell.Run(Drain, "prod --dry-run").Ends(0, "It deletes:\n  platform/dns", "\n  platform/web").Hides("(Application")
}

func TestAReleaseThatLetsARemovalGoOnSaysSo(t *testing.T) {
	const main = "instanceRef: {name: main}"
	for want, change := range map[string]string{
		"shop/web on prod: its cluster is drained, so it is DELETED": clitest.Resource("ManagedCluster", "name: prod", main+", drain: true", ""),
		"shop/web on dev, prod: rollout 1 has no such app, so it is removed": clitest.Resource("WorkloadRollout",
			"name: shop-1, labels: {argofleet.io/workload: shop}", "number: 1, apps: [{name: db}]", "stages: [{name: (rest), phase: Passed}]"),
		"shop/web on gone: that cannot be told": application("web", "shop", "gone", "https://gone", ""),
	} {
		shell := twoClusters(t)
		shell.Put(change)
		shell.Run(Hold, "shop/web").Ends(0)
		shell.Run(Release, "shop/web").Ends(0, want)
	}

	shell := twoClusters(t)
	shell.Put(clitest.Resource("WorkloadApp", "name: shop, finalizers: [a/b], annotations: {argofleet.io/hold: 'true'}", main, ""))
	if err := shell.Cluster.Delete(t.Context(), &v1alpha1.WorkloadApp{ObjectMeta: metav1.ObjectMeta{Namespace: clitest.Namespace, Name: "shop"}}); err != nil {
		t.Fatal(err)
	}
	shell.Run(Release, "shop").Ends(0, "shop/web on dev, prod: its WorkloadApp is being deleted")
}
