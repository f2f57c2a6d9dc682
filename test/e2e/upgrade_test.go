//go:build upgrade

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"golang.org/x/mod/semver"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/hack/toolbox"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/test/lab"
	"github.com/argofleet/argofleet/test/rig"
)

// upgrade is an Argo CD that goes from the pinned release to the lab's, under a WorkloadApp that runs.
type upgrade struct {
	*staged
	argoCD *lab.ArgoCD
	// tokens were all made before the upgrade.
	tokens map[string]string
}

func TestUpgradeOfArgoCD(t *testing.T) {
	pinned, err := toolbox.Version("argocd")
	rig.Must(t, err)
	if semver.Compare(lab.ArgoCDVersion(), "v3.5") < 0 {
		t.Fatalf(`this test upgrades %s to v3.5 or later, and the lab has %s: set %s, as "Another Argo CD" in docs/contributing/lab.md says`,
			pinned, lab.ArgoCDVersion(), toolbox.OtherVariables)
	}
	// A cluster's CRDs never go back, so the rig is its own.
	r := rig.New(t, rig.Options{Target: shared.Target, Nodes: true})
	home := r.Namespace(t)
	u := &upgrade{staged: newDelivery(t, r, home.Name, "running").staged()}
	u.install(pinned)
	u.deliver()
	u.makeTokens()

	before := u.state()
	applyInstance(home, accounts(deployerAccount))
	// The change of a CRD ends every watch of its kind, so these begin after it.
	checkUndisturbed := u.watch()
	u.restartArgoCD()
	u.checkTokens()
	// Only the operator's own account can tell that this commit changes no app.
	u.pushREADME()
	checkUndisturbed()
	rig.Equal(t, "the Applications and the pods", u.state(), before)
	rig.Equal(t, "the number of rollouts", len(u.rollouts()), 1)
	rig.Equal(t, "the warnings", home.Field(rig.WorkloadKind, u.name, "status", "warnings"), "null")
	u.aCommitPassesTheStages()

	t.Run("tags", func(t *testing.T) { onlyTagsWithThePrefixAreStaged(newDelivery(t, r, home.Name, "tags")) })
}

func (u *upgrade) install(version string) {
	u.home.Apply(rig.Resource(rig.InstanceKind.Kind, "name: main", "version: "+version+", "+accounts(deployerAccount)))
	for _, name := range []string{"canary", "prod"} {
		u.home.Apply(rig.Connection(name, u.Target.Provision(u, u.home.Name).Kubeconfig), rig.Remote(name, "ring: "+name))
	}
	u.home.AwaitInstalled()
	var err error
	u.argoCD, err = u.Management.StartPinnedArgoCD(u.Context(), u.home.Name)
	rig.Must(u, err)
	u.Cleanup(func() { rig.Must(u, u.argoCD.Stop()) })
	u.awaitRunning(version)
	u.home.AwaitReady(rig.ClusterKind, "canary")
	u.home.AwaitReady(rig.ClusterKind, "prod")
}

func (u *upgrade) awaitRunning(version string) {
	rig.Eventually(u, func() error {
		_, answer, err := u.argoCD.Call(u.Context(), "", http.MethodGet, "/api/version", nil)
		if err == nil && !strings.Contains(string(answer), version) {
			return fmt.Errorf("argocd-server says %s, want %s", answer, version)
		}
		return err
	})
}

// deliver has one app with pods, and one whose nulls remove defaults of a chart and of its subchart.
func (u *upgrade) deliver() {
	// The two would race to create these, and neither retries.
	u.on("canary").Create()
	u.on("prod").Create()
	u.commit(map[string]string{
		"nulls/Chart.yaml":             "{apiVersion: v2, name: nulls, version: 1.0.0}",
		"nulls/values.yaml":            "{limits: {cpu: 1, memory: 2}, sub: {cpu: null}}",
		"nulls/templates/all.yaml":     "{apiVersion: v1, kind: ConfigMap, metadata: {name: nulls}, data: {values: {{ toJson .Values | quote }} }}",
		"nulls/charts/sub/Chart.yaml":  "{apiVersion: v2, name: sub, version: 1.0.0}",
		"nulls/charts/sub/values.yaml": "{cpu: 1}",
	})
	u.begin("1h", u.chart("web", "pods: true"), u.chart("nulls", "limits: {cpu: null}, sub: {cpu: null}"))
	rig.Equal(u, "the values", u.on("prod").Setting("nulls", "values"), `{"limits":{"memory":2},"sub":{"global":{}}}`)
}

func (u *upgrade) makeTokens() {
	admin := loginAsAdmin(u.T, u.argoCD, u.home.Secret("main-cluster", "admin.password"))
	u.tokens = map[string]string{
		"the admin's session": admin.token,
		"a person's token":    admin.makeToken("account/deployer").token,
		"the spec's token":    u.home.Secret("deployer-token", "token"),
	}
}

func (u *upgrade) checkTokens() {
	admin := loginAsAdmin(u.T, u.argoCD, u.home.Secret("main-cluster", "admin.password"))
	for what, token := range u.tokens {
		admin.with(token).checkAccepted(what)
	}
	rig.Equal(u, "the spec's token being the same", u.home.Secret("deployer-token", "token") == u.tokens["the spec's token"], true)
}

func (u *upgrade) applications() (names []string) {
	for _, found := range u.home.List(argocd.ApplicationKind, map[string]string{v1alpha1.LabelWorkload: u.name}) {
		names = append(names, found.GetName())
	}
	rig.Equal(u, "the number of Applications", len(names), 4)
	return names
}

// state is each pod, and each Application's last sync and its health, with the time when that last changed.
func (u *upgrade) state() (text string) {
	for _, name := range u.applications() {
		text += rig.ContentOf(rig.Find[argocd.Application](u.home, name)) + u.home.Field(argocd.ApplicationKind, name, "status", "health")
	}
	for _, cluster := range []string{"canary", "prod"} {
		pods := u.on(cluster).List(manifest.Pod, nil)
		rig.Equal(u, "the number of pods on "+cluster, len(pods), 1)
		text += rig.JSON(pods)
	}
	return text
}

// watch returns a check that the new Argo CD has compared each Application, and none has had another state, however briefly.
func (u *upgrade) watch() (checkUndisturbed func()) {
	histories := map[string]*rig.History{}
	for _, name := range u.applications() {
		histories[name] = u.home.WatchHistory(&argocd.ApplicationList{}, name)
	}
	return func() {
		for name := range histories {
			caller{t: u.T, argoCD: u.argoCD, token: u.tokens["the admin's session"]}.awaitSynced(name)
		}
		u.awaitReady()
		u.home.AwaitSilence()
		for name, held := range histories {
			rig.Equal(u, "the states of "+name, held.String(), rig.ContentOf(rig.Find[argocd.Application](u.home, name)))
		}
	}
}

func (u *upgrade) restartArgoCD() {
	rig.Must(u, u.argoCD.Stop())
	u.argoCD = startArgoCD(u.T, u.home)
	u.awaitRunning(lab.ArgoCDVersion())
}

func (u *upgrade) aCommitPassesTheStages() {
	u.push("2")
	u.awaitSoak(2)
	u.ran("1 2", "1")
	u.soakFor("1s")
	u.awaitRollout(2, v1alpha1.RolloutComplete)
	u.ran("1 2", "1 2")
}

func onlyTagsWithThePrefixAreStaged(d *delivery) {
	s := d.staged()
	release := func(version, tag string) (revision string) {
		revision = s.pushUnnoticed(version)
		rig.Must(s, s.Git.Tag(s.Context(), s.repository, tag))
		return revision
	}
	first := release("1", "web/1.0.0")
	release("unprefixed", "1.8.0")
	app := strings.Replace(s.chart("web", ""), "helm:", `targetRevision: "1.*", tagPrefix: web/, helm:`, 1)
	s.deploy("", app)
	s.awaitReady()
	s.soakFor("1h")

	release("another's", "api/1.9.0")
	s.lookUp()
	rig.Equal(s, "the rollouts after another prefix's tag", len(s.rollouts()), 1)

	second := release("2", "web/1.1.0")
	s.webhook()
	s.awaitSoak(2)
	s.ran("1 2", "1")
	rig.Equal(s, "prod's restored revision", s.deleteApplication("prod").Status.Sync.Revision, first)
	s.plans(1, []string{s.name}, "Already on 1 cluster: canary", `+ data.version: "2"`)
	s.soakFor("")
	s.awaitReady()
	s.ran("1 2", "1 2")
	rig.Equal(s, "prod's revision", s.application("web", "prod").Spec.Source.TargetRevision, second)
}
