package faults

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/test/lab"
	"github.com/argofleet/argofleet/test/rig"
)

// marker is in every credential that the test makes up.
const (
	marker   = "s3cr3t-marker"
	password = marker + "-password"
)

// life is one run of a fleet, from nothing to nothing. It has the clusters canary and prod, which are one API server.
type life struct {
	*testing.T
	*world
	home   *rig.Namespace
	argoCD *lab.ArgoCD
	// credentials holds all that have been seen, and workloads the UID of each Deployment that has to stay.
	credentials map[string]bool
	workloads   map[string]string
	// inherited is true if Argo CD was there before the operator.
	inherited bool
	// revoking is held from a deletion on a cluster until the tokens have been checked.
	revoking sync.Mutex
}

type step struct {
	name string
	// change is what a person does, and await returns once that has had its whole effect.
	change, await func()
}

var (
	clusterNames = []string{"canary", "prod"}
	ourKinds     = []schema.GroupVersionKind{rig.WorkloadKind, rig.InstanceKind, rig.ClusterKind}
)

func newLife(t *testing.T, w *world) *life {
	l := &life{T: t, world: w, home: w.Management.In(t, homeName), credentials: map[string]bool{marker: true, password: true}, workloads: map[string]string{}}
	l.intercept(nil)
	t.Cleanup(func() {
		w.target.Intercept(nil)
		w.second.Intercept(nil)
	})
	return l
}

func (l *life) steps() []step {
	return []step{
		{"install", func() { l.applyInstance("v2.14.21") }, l.awaitInstance},
		{"upgrade", func() { l.applyInstance(lab.ArgoCDVersion()) }, l.awaitInstance},
		{"register", l.register, l.awaitClusters},
		{"deliver", func() { l.startArgoCD(); l.applyWorkload("v1") }, l.awaitWorkload},
		{"rotate", l.rotate, func() { l.awaitRotation(l.clusterSecret("canary").Name); l.awaitClusters() }},
		{"roll out", func() { l.applyWorkload("v2") }, l.awaitWorkload},
		{"drain", l.drain, l.awaitDrain},
		{"delete", l.deleteAll, l.awaitNothing},
	}
}

func (l *life) applyInstance(version string) {
	l.home.Apply(rig.Secret("given", "password", password, "username", "git"), rig.Resource(rig.InstanceKind.Kind, "name: main", "version: "+version+
		", admin: {passwordSecretRef: {name: given, key: password}}, accounts: [{name: ci, token: {secretName: ci}}]"+
		", repositories: [{url: 'https://git.example.com/apps.git', secretRef: {name: given}}], components: {applicationSet: {enabled: false}, notifications: {enabled: false}}"))
}

func (l *life) awaitInstance() { l.home.AwaitReady(rig.InstanceKind, "main") }

// address gives each cluster its own. The serving certificate is good for both names.
func (l *life) address(cluster string) string {
	if cluster == "prod" {
		return strings.Replace(l.target.Server, "127.0.0.1", "localhost", 1)
	}
	return l.target.Server
}

func (l *life) adminToken(cluster *rig.Cluster) string {
	token, err := cluster.AdminToken(l.Context(), "provisioner")
	rig.Must(l, err)
	l.credentials[token] = true
	return token
}

func (l *life) connectTo(name string, cluster *rig.Cluster, server string) {
	l.home.Apply(rig.Connection(name, strings.Replace(string(cluster.Kubeconfig(l.adminToken(cluster))), cluster.Server, server, 1)))
}

func (l *life) connect() {
	for _, name := range clusterNames {
		l.connectTo(name, l.Target, l.address(name))
	}
}

func (l *life) register() {
	l.connect()
	l.home.Apply(rig.Remote("canary", "", "kubeconfigSecret: {name: for-tools}"))
	l.awaitFirstAccount()
	l.home.Apply(rig.Remote("prod", "", "credential: {mode: ExpiringToken}"))
}

// awaitFirstAccount settles which cluster gets the account's plain name.
func (l *life) awaitFirstAccount() {
	rig.Becomes(l, "the canary having an account", true, func() bool { return l.Target.In(l, "kube-system").Exists(manifest.ServiceAccount, "argocd-manager") })
}

func (l *life) awaitClusters() {
	for _, name := range clusterNames {
		l.home.AwaitReady(rig.ClusterKind, name)
	}
}

func (l *life) startArgoCD() {
	var err error
	l.argoCD, err = l.Management.StartArgoCD(l.Context(), homeName)
	rig.Must(l, err)
	l.Cleanup(func() { rig.Must(l, l.argoCD.Stop()) })
}

func (l *life) applyWorkload(version string) {
	app := func(name, fields string) string {
		return fmt.Sprintf(`{name: %s, namespace: "${cluster.name}", source: {repoURL: %q, path: %s/%[1]s}, %[4]s}`, name, l.Git.URL("apps"), version, fields)
	}
	l.home.Apply(rig.Resource(rig.WorkloadKind.Kind, "name: platform", "instanceRef: {name: main}, clusters: {selector: {}}, deletionPolicy: Delete, "+
		"rollout: {stages: [{name: canary, clusters: {names: [canary]}}]}, apps: ["+app("db", "")+", "+app("web", "dependsOn: [db]")+"]"))
}

func commitApps(t *testing.T, w *world) {
	files := map[string]string{}
	for _, version := range []string{"v1", "v2"} {
		for _, name := range []string{"db", "web"} {
			files[version+"/"+name+"/deployment.yaml"] = strings.Replace(rig.Deployment(name), name+":1", name+":"+version, 1)
		}
	}
	_, err := w.Git.Commit(t.Context(), "apps", files)
	rig.Must(t, err)
}

func (l *life) awaitWorkload() {
	l.home.AwaitReady(rig.WorkloadKind, "platform")
	l.checkWorkloads()
	for _, cluster := range clusterNames {
		for _, name := range []string{"db", "web"} {
			l.workloads[cluster+"/"+name] = string(rig.Find[appsv1.Deployment](l.Target.In(l, cluster), name).UID)
		}
	}
}

func (l *life) checkWorkloads() {
	for where, uid := range l.workloads {
		cluster, name, _ := strings.Cut(where, "/")
		rig.Equal(l, "the UID of workload "+where, string(rig.Find[appsv1.Deployment](l.Target.In(l, cluster), name).UID), uid)
	}
}

func (l *life) clusterSecret(name string) *corev1.Secret {
	for _, found := range l.home.List(manifest.Secret, map[string]string{v1alpha1.LabelCluster: name}) {
		return rig.Find[corev1.Secret](l.home, found.GetName())
	}
	return &corev1.Secret{}
}

func (l *life) rotate() {
	l.home.Patch(rig.ClusterKind, "canary", "metadata: {annotations: {"+v1alpha1.AnnotationRotate+": now}}")
}

func (l *life) registration(secret string) (fields map[string]any) {
	_ = json.Unmarshal([]byte(rig.Find[corev1.Secret](l.home, secret).Annotations[v1alpha1.AnnotationRegistration]), &fields)
	return fields
}

func (l *life) awaitRotation(secret string) {
	rig.Becomes(l, "the rotation being recorded", true, func() bool { return l.registration(secret)["rotation"] != nil })
	l.awaitRevocation(secret)
}

// awaitRevocation does not sit out the minute for which an old token is kept.
func (l *life) awaitRevocation(secret string) {
	rig.Eventually(l, func() error {
		if fields := l.registration(secret); fields["revokeAt"] != nil {
			fields["revokeAt"] = time.Unix(1, 0).UTC()
			l.home.Patch(manifest.Secret, secret, fmt.Sprintf("metadata: {annotations: {%s: %q}}", v1alpha1.AnnotationRegistration, rig.JSON(fields)))
			return errors.New("the old token is not revoked")
		}
		return nil
	})
}

func (l *life) drain() {
	delete(l.workloads, "prod/db")
	delete(l.workloads, "prod/web")
	l.home.Patch(rig.ClusterKind, "prod", "spec: {drain: true}")
}

func (l *life) awaitDrain() {
	l.home.Await(rig.ClusterKind, "prod", v1alpha1.ConditionDrained, v1alpha1.ReasonSucceeded)
	l.home.AwaitReady(rig.WorkloadKind, "platform")
}

func (l *life) deleteAll() {
	clear(l.workloads)
	for _, kind := range ourKinds {
		for _, resource := range l.home.List(kind, nil) {
			l.home.Delete(kind, resource.GetName())
		}
	}
}

func (l *life) awaitNothing() {
	// Without its pods, Argo CD would be gone before it could write its Secret again.
	l.home.AwaitGone(rig.WorkloadKind, "platform")
	rig.Must(l, l.argoCD.Stop())
	l.home.AwaitGone(rig.InstanceKind, "main")
}
