package faults

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/test/rig"
)

const fewComponents = "components: {applicationSet: {enabled: false}, notifications: {enabled: false}}"

// What the inherited Argo CD has of its own. The operator has defaults for the first two settings.
var (
	ownSettings = map[string]string{
		"application.resourceTrackingMethod": "label",
		"resource.compareoptions":            "ignoreResourceStatusField: all\n",
		"accounts.theirs":                    "apiKey",
	}
	ownCredentials = []struct{ secret, key, value string }{
		{"argocd-redis", "auth", marker + "-redis"},
		{"argocd-secret", "server.secretkey", marker + "-key"},
		{"argocd-secret", "admin.password", marker + "-hash"},
	}
)

// fleet is a life that begins with an Argo CD, two cluster Secrets and two Applications, all made by hand.
type fleet struct {
	*life
	// What the app web has been on the canary, on prod, and on the cluster that replaces prod.
	canary, prod, replacement *rig.History
	// before tells the hand-made objects from later ones of their names, and an Application's sync from a later one.
	before map[string]string
}

func inheritedFleet(l *life) []step {
	l.inherited = true
	f := &fleet{
		life: l, before: map[string]string{},
		canary:      l.Target.In(l, "canary").WatchHistory(&corev1.ConfigMapList{}, "web"),
		prod:        l.Target.In(l, "prod").WatchHistory(&corev1.ConfigMapList{}, "web"),
		replacement: l.Management.In(l, "prod").WatchHistory(&corev1.ConfigMapList{}, "web"),
	}
	return slices.Concat([]step{
		{"adopt Argo CD", f.adoptArgoCD, l.awaitInstance},
		{"adopt clusters", f.adoptClusters, f.awaitAdoptedClusters},
		{"adopt Applications", f.adoptApplications, f.awaitDifference},
		{"approve an adoption", f.approveAdoption, f.awaitAdoptedApplications},
	}, f.decisions(), f.replacing(), []step{{"delete", l.deleteAll, f.awaitNothing}})
}

func (f *fleet) adoptArgoCD() {
	_, err := f.Management.Kubectl(f.Context(), rig.UpstreamInstall(f, "\nkind: CustomResourceDefinition\n", "\nkind: ClusterRole"), "apply", "-n", homeName, "-f", "-")
	rig.Must(f, err)
	f.home.Apply(rig.Secret("argocd-redis"))
	f.home.Patch(manifest.ConfigMap, "argocd-cm", "data: "+rig.JSON(ownSettings))
	for _, own := range ownCredentials {
		f.home.Patch(manifest.Secret, own.secret, fmt.Sprintf("stringData: {%s: %s}", own.key, own.value))
	}
	f.home.Apply(rig.Instance("adopt: true", fewComponents))
}

func (f *fleet) adoptClusters() {
	f.push("1")
	f.home.Apply(`{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: theirs}, spec: {sourceRepos: ["*"],
  destinations: [{server: "*", namespace: "*"}], clusterResourceWhitelist: [{group: "", kind: Namespace}]}}`)
	config := rig.JSON(argocd.ClusterConfig{BearerToken: f.adminToken(f.Target), TLS: argocd.TLSConfig{CAData: f.Target.CA}})
	for name, differing := range map[string]string{"canary": "", "prod": "ignoreDifferences: [{kind: ConfigMap, jsonPointers: [/data/other]}]"} {
		f.home.Apply(fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: %s, labels: %s}, stringData: {name: %[1]s, server: %[3]q, config: %q}}",
			name, rig.JSON(argocd.ClusterSecretLabels()), f.address(name), config),
			fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: %s-web, finalizers: [resources-finalizer.argocd.argoproj.io]},
  spec: {project: theirs, destination: {name: %[1]s, namespace: %[1]s}, source: {repoURL: %q, path: web},
    syncPolicy: {retry: {limit: 0}, syncOptions: [CreateNamespace=true]}, %s}}`, name, f.Git.URL("inherited"), differing))
	}
	f.startArgoCD()
	for _, name := range clusterNames {
		// A sync just as Argo CD starts may not find its project, and would not be tried again.
		f.home.AwaitField(argocd.ApplicationKind, name+"-web", `"OutOfSync"`, "status", "sync", "status")
		f.home.Patch(argocd.ApplicationKind, name+"-web", "spec: {syncPolicy: {automated: {prune: true, selfHeal: true}}}")
		f.home.AwaitField(argocd.ApplicationKind, name+"-web", `"Succeeded"`, "status", "operationState", "phase")
		f.before[name] = f.identity(name)
	}
	f.connect()
	f.home.Apply(rig.Remote("canary", "", "adopt: true"))
	f.awaitFirstAccount()
	f.home.Apply(rig.Remote("prod", "", "adopt: true"))
}

func (f *fleet) identity(cluster string) string {
	return f.home.Field(manifest.Secret, cluster, "metadata", "uid") + f.home.Field(argocd.ApplicationKind, cluster+"-web", "metadata", "uid") +
		f.home.Field(argocd.ApplicationKind, cluster+"-web", "status", "operationState", "startedAt")
}

func (f *fleet) checkUndisturbed() {
	for _, name := range clusterNames {
		rig.Equal(f, name+"'s Secret, Application and last sync", f.identity(name), f.before[name])
	}
}

func (f *fleet) awaitAdoptedClusters() {
	f.awaitClusters()
	for _, name := range clusterNames {
		rig.Equal(f, name+"'s cluster Secret", f.clusterSecret(name).Name, name)
	}
	f.checkUndisturbed()
}

func (f *fleet) adoptApplications() {
	f.home.Apply(rig.Resource(rig.WorkloadKind.Kind, "name: platform", fmt.Sprintf(`instanceRef: {name: main}, clusters: {selector: {}}, adopt: true,
  deletionPolicy: Delete, rollout: {%s}, apps: [{name: web, applicationName: "${cluster.name}-web", namespace: "${cluster.name}", source: {repoURL: %q, path: web}}]`,
		stages(false), f.Git.URL("inherited"))))
}

func (f *fleet) awaitDifference() {
	f.home.AwaitNotReady(rig.WorkloadKind, "platform", v1alpha1.ReasonAdoptionPending)
	f.home.AwaitField(argocd.ApplicationKind, "canary-web", `"platform"`, "metadata", "labels", v1alpha1.LabelWorkload)
	f.awaitPassed(1, "canary")
	rig.Equal(f, "the labels of the one that differs", f.home.Field(argocd.ApplicationKind, "prod-web", "metadata", "labels"), "null")
}

func (f *fleet) approveAdoption() {
	pending := rig.Find[v1alpha1.WorkloadApp](f.home, "platform").Status.PendingAdoptions
	if len(pending) != 1 {
		f.Fatalf("the pending adoptions are %v, want one", pending)
	}
	f.annotate(rig.WorkloadKind, "platform", v1alpha1.AnnotationApproveAdoption, pending[0].ID+"=prod")
}

func (f *fleet) awaitAdoptedApplications() {
	f.home.AwaitReady(rig.WorkloadKind, "platform")
	f.awaitState("1", "1", "1 Complete")
	f.checkUndisturbed()
	for _, name := range clusterNames {
		f.checkKept(name)
	}
}

func (f *fleet) checkKept(cluster string) {
	adopted := rig.Find[argocd.Application](f.home, cluster+"-web")
	rig.Equal(f, "the project, destination and finalizers of "+adopted.Name,
		fmt.Sprintf("%s %s %v", adopted.Spec.Project, adopted.Spec.Destination.Name, adopted.Finalizers), "theirs "+cluster+" []")
}

func (f *fleet) awaitNothing() {
	f.life.awaitNothing()
	f.canary.Await(f, "the canary", "1 2 3 2 deleted")
	f.replacement.Await(f, "the new prod", "2 deleted")
	f.prod.Await(f, "the old prod", "1 2 3 2")
	rig.Equal(f, "the number of decisions", len(f.home.List(rig.DecisionKind, nil)), 0)
	f.Target.In(f, "prod").Delete(manifest.ConfigMap, "web")
	f.home.Delete(argocd.ProjectKind, "theirs")
}
