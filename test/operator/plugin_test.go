package operator

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/argocd/home"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/test/clitest"
	"github.com/argofleet/argofleet/test/rig"
)

const repositoryPassword = "correct-horse"

// pluginUser has applied some files, and goes on to use each command on them.
type pluginUser struct {
	shell
	access rig.Access
	files  []string
}

func TestThePluginShowsAndControlsAFleet(t *testing.T) {
	t.Parallel()
	namespace := shared.Namespace(t)
	u := &pluginUser{shell: newShell(t, namespace), access: shared.Target.Provision(t, namespace.Name)}
	u.files = []string{
		rig.Instance("components: {notifications: {enabled: false}}", "accounts: [{name: ci, token: {secretName: ci-token}}]", "deletionTimeout: 600s",
			"repositories: [{url: 'https://git.example.com/apps.git', secretRef: {name: login}}]", "config: {exec.enabled: 'true'}"),
		rig.Secret("login", "username", "git", "password", repositoryPassword),
		rig.Connection("prod", u.access.Kubeconfig), rig.Remote("prod", "env: prod", "vars: {region: eu}"), rig.InCluster(),
		rig.Resource(rig.WorkloadKind.Kind, "name: platform", `instanceRef: {name: main}, clusters: {selector: {matchLabels: {env: prod}}}, deletionPolicy: Delete,
  apps: [{name: db, source: {repoURL: r, path: v1, helm: {valuesObject: {region: "${cluster.vars.region}"}}}}, {name: web, dependsOn: [db], source: {repoURL: r, path: v1}}]`),
	}
	for _, step := range []struct {
		name string
		run  func(*testing.T, *rig.Namespace)
	}{
		{"status", u.status}, {"render", u.render}, {"diff", u.diff}, {"rotate", u.rotate}, {"hold and release", u.hold},
		{"promote", u.promote}, {"approve-removal", u.approveRemoval}, {"add-cluster and drain", u.addAndDrain},
	} {
		if !t.Run(step.name, func(t *testing.T) { step.run(t, shared.Management.In(t, namespace.Name)) }) {
			return
		}
	}
}

// edited returns the files with some text replaced, as old and new in turn.
func (u *pluginUser) edited(pairs ...string) string {
	return strings.NewReplacer(pairs...).Replace(strings.Join(u.files, "\n---\n"))
}

func (u *pluginUser) status(t *testing.T, namespace *rig.Namespace) {
	u.run(t, "diff -f -", u.files...).Ends(1, "+++ wanted/Deployment/"+namespace.Name+"/argocd-server", "+++ wanted/Application/")
	namespace.Apply(u.files...)
	namespace.AwaitNotReady(rig.WorkloadKind, "platform", v1alpha1.ReasonProgressing, "db on cluster prod")
	namespace.AwaitReady(rig.ClusterKind, "prod")
	u.run(t, "status").Ends(0, "├─ ManagedCluster prod", u.access.Server, "└─ App web on prod", "WaitingForDependency", "waiting for app db", "0 of 2 Applications ready").Hides("\x1b")

	turnGreen(t, namespace, "db")
	turnGreen(t, namespace, "web")
	namespace.AwaitReady(rig.WorkloadKind, "platform")

	_, viewer := namespace.As("view")
	u.run(t, "status platform amc/prod --wait -o json --as "+viewer).Ends(0, `"ready": true`, "2 Applications synced and healthy")
}

func (u *pluginUser) render(t *testing.T, namespace *rig.Namespace) {
	printed := u.run(t, "render -o json -f -", u.files...).Ends(0).
		Hides(repositoryPassword, u.access.Token, base64.StdEncoding.EncodeToString([]byte(repositoryPassword)))
	var rendered unstructured.UnstructuredList
	rig.Must(t, rendered.UnmarshalJSON([]byte(printed.Out)))
	made := map[string]unstructured.Unstructured{}
	for _, kind := range append(home.Kinds(), argocd.ProjectKind, argocd.ApplicationKind) {
		for _, object := range namespace.List(kind, nil) {
			ours := func(owner manifest.OwnerKind) bool { return object.GetLabels()[owner.NamespaceLabel] == namespace.Name }
			if slices.ContainsFunc(manifest.OwnerKinds(), ours) {
				made[manifest.Describe(&object)] = object
			}
		}
	}
	for _, object := range rendered.Items {
		name := manifest.Describe(&object)
		live := made[name].Object
		if delete(made, name); object.GetKind() == "Secret" {
			live = withStringData(t, live)
		}
		if difference := cmp.Diff(object.Object, within(object.Object, live)); difference != "" {
			t.Errorf("%s differs (-rendered +made):\n%s", name, difference)
		}
	}
	for name := range made {
		t.Errorf("the operator made %s, which was not rendered", name)
	}
}

func withStringData(t *testing.T, fields map[string]any) map[string]any {
	t.Helper()
	var secret corev1.Secret
	rig.Must(t, json.Unmarshal([]byte(rig.JSON(fields)), &secret))
	text := map[string]any{}
	for key, value := range secret.Data {
		text[key] = string(value)
	}
	return manifest.Merge(fields, map[string]any{"stringData": text})
}

// within returns what live has in the places that rendered has. The rest is the API server's defaults, and diff's to judge.
func within(rendered, live any) any {
	switch typed := rendered.(type) {
	case map[string]any:
		fields, _ := live.(map[string]any)
		kept := map[string]any{}
		for key := range typed {
			kept[key] = within(typed[key], fields[key])
		}
		return kept
	case []any:
		items, _ := live.([]any)
		kept := append([]any{}, items...)
		for i := range min(len(items), len(typed)) {
			kept[i] = within(typed[i], items[i])
		}
		return kept
	case string:
		if typed == "***" && live != nil {
			return typed
		}
	}
	return live
}

func (u *pluginUser) diff(t *testing.T, namespace *rig.Namespace) {
	settled := u.run(t, "diff -f -", u.files...).Ends(0)
	rig.Equal(t, "the output when settled", settled.Out+settled.ErrOut, "")

	encoded := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	u.run(t, "diff -f -", u.edited("exec.enabled: 'true'", "", "notifications", "applicationSet", "region: eu", "region: us", encoded(repositoryPassword), encoded("another"))).
		Ends(1, `-  exec.enabled: "true"`, "+++ wanted/Deployment/"+namespace.Name+"/argocd-notifications-controller", "region: us",
			"--- live/Deployment/"+namespace.Name+"/argocd-applicationset-controller\n+++ /dev/null", "--- live/Application/", "+  password: '*** (after)'").
		Hides(repositoryPassword, encoded(repositoryPassword), encoded("another"))
	rig.Equal(t, "the setting after a diff", namespace.Setting("argocd-cm", "exec.enabled"), "true")

	staged := strings.NewReplacer(", {name: web, dependsOn: [db], source: {repoURL: r, path: v1}}", "",
		"deletionPolicy: Delete", "deletionPolicy: Delete, rollout: {stages: [{name: canary, clusters: {names: [other]}}]}").
		Replace(u.files[len(u.files)-1])
	u.run(t, "diff -f -", staged).Ends(1, "its workloads are deleted too")

	// The WorkloadApp is not in this file.
	unlabelled := u.run(t, "diff -f -", rig.Remote("prod", "env: dev")).Ends(1, "wait for approve-removal")
	rig.Equal(t, "Applications that would be deleted", strings.Count(unlabelled.Out, "its workloads are deleted too"), 2)
	u.run(t, "diff -f -", strings.Replace(rig.InCluster(), "name: local", "name: prod", 1)).Ends(2, "(stdin):1", "ManagedCluster "+namespace.Name+"/prod")
	u.run(t, "diff -f -", rig.Resource(rig.InstanceKind.Kind, "name: main", "version: v2.14")).Ends(2, "does not support going back")
}

func (u *pluginUser) rotate(t *testing.T, namespace *rig.Namespace) {
	token := func() string {
		return clusterSecret(namespace, clusterStatus(namespace, "prod").SecretName).Config.BearerToken
	}
	before := token()
	u.run(t, "rotate prod").Ends(0, "will make a new token")
	rig.Becomes(t, "the token being the old one", false, func() bool { return token() == before })
}

func (u *pluginUser) hold(t *testing.T, namespace *rig.Namespace) {
	automated := func() bool { return applicationOf(namespace, "db").Spec.SyncPolicy.Automated != nil }
	for _, resource := range []string{"platform", "amc/prod", "app/" + applicationOf(namespace, "db").Name} {
		u.run(t, "hold "+resource).Ends(0)
		rig.Becomes(t, "auto-sync while "+resource+" is held", false, automated)
		u.run(t, "release "+resource).Ends(0, "undo hand edits")
		rig.Becomes(t, "auto-sync once "+resource+" is released", true, automated)
	}

	user := namespace.Name + "-on-call"
	namespace.Apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: on-call},
  rules: [{apiGroups: [argofleet.io], resources: [workloadapps], resourceNames: [platform], verbs: [get, patch]}]}`,
		`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: on-call},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: on-call}, subjects: [{kind: User, name: `+user+`}]}`)
	rig.Becomes(t, "the role being in force", 0, func() int { return u.run(t, "hold platform --dry-run --as "+user).Code })
	u.run(t, "hold platform/db --on prod --reason mine --as "+user).Ends(0)
	namespace.AwaitNotReady(rig.WorkloadKind, "platform", v1alpha1.ReasonHeld, "db on cluster prod: held by "+user, "mine")
	u.run(t, "hold --all").Ends(0)
	u.run(t, "release --all").Ends(0, "Still held", "platform/web on prod").Hides("platform/db on prod")
	rig.Becomes(t, "auto-sync under the hold that the freeze has left", false, automated)
	u.run(t, "release platform/db --on prod --as "+user).Ends(0, "undo hand edits")
	rig.Becomes(t, "auto-sync once that is released", true, automated)
}

func (u *pluginUser) promote(t *testing.T, namespace *rig.Namespace) {
	path := func(app string) func() string {
		return func() string { return applicationOf(namespace, app).Spec.Source.Path }
	}
	namespace.Apply(strings.ReplaceAll(u.files[len(u.files)-1], "path: v1", "path: v2"))
	rig.Becomes(t, "db's path", "v2", path("db"))
	rig.Equal(t, "web's path, while it waits for db", path("web")(), "v1")
	u.run(t, "promote platform").Ends(0, "will go to all its clusters", "Accepted: ")
	rig.Becomes(t, "web's path", "v2", path("web"))
}

// finishDeletions does Argo CD's part, once an app is being deleted with its workloads.
func finishDeletions(t *testing.T, namespace *rig.Namespace, apps ...string) {
	t.Helper()
	for _, app := range apps {
		rig.Becomes(t, app+" being deleted", true, func() bool { return applicationOf(namespace, app).DeletionTimestamp != nil })
		namespace.Patch(argocd.ApplicationKind, applicationOf(namespace, app).Name, "metadata: {finalizers: null}")
	}
}

func (u *pluginUser) approveRemoval(t *testing.T, namespace *rig.Namespace) {
	namespace.Apply(rig.Remote("prod", "env: dev"))
	namespace.AwaitNotReady(rig.WorkloadKind, "platform", v1alpha1.ReasonRemovalPending)
	u.run(t, "approve-removal platform --yes").Ends(0, "DELETE", "1 cluster: prod")
	finishDeletions(t, namespace, "web", "db")
	awaitApplications(t, namespace)
}

// leftBehind names what add-cluster has made, and not removed, for a ManagedCluster.
func leftBehind(t *testing.T, namespace *rig.Namespace, printed clitest.Outcome) (left []string) {
	t.Helper()
	_, rest, _ := strings.Cut(printed.ErrOut, "Made the temporary account kube-system/")
	account, _, _ := strings.Cut(rest, " ")
	for name, exists := range map[string]bool{
		"the account": shared.Target.In(t, "kube-system").Exists(manifest.ServiceAccount, account),
		"its binding": shared.Target.In(t, "").Exists(manifest.ClusterRoleBinding, account),
		"its token":   len(namespace.List(manifest.Secret, map[string]string{"app.kubernetes.io/managed-by": "kubectl-argofleet"})) > 0,
	} {
		if exists {
			left = append(left, name)
		}
	}
	return left
}

func (u *pluginUser) addAndDrain(t *testing.T, namespace *rig.Namespace) {
	access := u.addContext(t, "admin@Edge")
	clash := u.run(t, "add-cluster admin@Edge --name twin --address "+u.access.Server).Ends(2, "already registered by ManagedCluster")
	added := u.run(t, "add-cluster admin@Edge --label env=prod --var region=ap").Ends(0, "ManagedCluster edge is registered").Hides(access.Token)
	rig.Equal(t, "what is left behind", fmt.Sprint(leftBehind(t, namespace, clash), leftBehind(t, namespace, added)), "[] []")
	namespace.Await(rig.ClusterKind, "edge", v1alpha1.ConditionSourceValid, v1alpha1.ReasonSecretNotFound)
	namespace.AwaitReady(rig.ClusterKind, "edge")
	rig.Equal(t, "the address in Argo CD", clusterSecret(namespace, clusterStatus(namespace, "edge").SecretName).Server, access.Server)
	awaitApplications(t, namespace, "db@edge")

	u.run(t, "drain edge --yes").Ends(0, "DELETE")
	finishDeletions(t, namespace, "db")
	namespace.Await(rig.ClusterKind, "edge", v1alpha1.ConditionDrained, v1alpha1.ReasonSucceeded)
	u.run(t, "drain edge --undo").Ends(0)
	awaitApplications(t, namespace, "db@edge")
}
