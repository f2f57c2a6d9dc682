package e2e

import (
	"fmt"
	"strings"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/test/rig"
)

const canaryStage = "name: canary, clusters: {selector: {matchLabels: {ring: canary}}}"

// secondWave keeps a sync running until the pods of the first are ready.
const secondWave = `{apiVersion: v1, kind: ConfigMap,
  metadata: {name: later, annotations: {argocd.argoproj.io/sync-wave: '1'}}}`

func aBadCommitReachesOnlyTheCanaryAndItsFixEveryStage(d *delivery) {
	good := d.commit(map[string]string{"web/a.yaml": settings("web", "version", "1")})
	// With endless retries, Argo CD by itself would never get past the bad commit.
	d.apply("canary, prod", "rollout: {stages: [{"+canaryStage+"}]}", d.app("web", "web", "syncPolicy: {retry: {limit: -1}}"))
	d.awaitReady()

	d.commit(map[string]string{"web/a.yaml": settings("web", "version", "2"), "web/b.yaml": settings("other", "not a key", "")})
	d.await(v1alpha1.ReasonProgressing, "web on cluster canary", "not a key", "retrying")
	rig.Equal(d, "the canary's version", d.on("canary").Setting("web", "version"), "2")
	d.home.Delete(argocd.ApplicationKind, d.application("web", "prod").Name)
	rig.Becomes(d, "the revision of prod's restored Application", good, func() string { return d.application("web", "prod").Status.Sync.Revision })
	rig.Equal(d, "prod's version", d.on("prod").Setting("web", "version"), "1")

	fix := d.commit(map[string]string{"web/a.yaml": settings("web", "version", "3"), "web/b.yaml": settings("other", "key", "")})
	rig.Becomes(d, "prod's version", "3", func() string { return d.on("prod").Setting("web", "version") })
	d.awaitReady()
	rig.Equal(d, "prod's revision", d.application("web", "prod").Spec.Source.TargetRevision, fix)
	rig.Equal(d, "the canary's revision", d.application("web", "canary").Spec.Source.TargetRevision, fix)
}

func anUnschedulablePodIsNamedAndItsStuckSyncBlocksNoFix(d *delivery) {
	d.commit(map[string]string{
		"bad/d.yaml": unschedulable("web"), "bad/later.yaml": secondWave,
		"good/d.yaml": rig.Deployment("web"), "good/later.yaml": secondWave,
	})
	d.apply("prod", "", d.app("web", "bad"))
	d.await(v1alpha1.ReasonUnschedulable, "web on cluster prod: Deployment "+d.on("prod").Name+"/web")
	table, err := shared.Management.Kubectl(d.Context(), "", "-n", d.home.Name, "get", "wapp", d.name)
	if rig.Must(d, err); !strings.Contains(table, "0/1 nodes are available: 1 node(s) didn't match Pod's node affinity/selector") {
		d.Errorf("kubectl shows:\n%s", table)
	}
	rig.Equal(d, "the sync running", d.application("web", "prod").Syncing(), true)

	d.apply("prod", "", d.app("web", "good"))
	d.awaitReady()
	d.home.AwaitEvent(d.name, v1alpha1.EventChanged, "ended the sync")
}

func aSyncThatRanOutOfRetriesIsTriedAgain(d *delivery) {
	d.commit(map[string]string{"web/a.yaml": settings("web", "version", "1")})
	d.apply("prod", "", d.app("web", "web", "syncPolicy: {retry: {limit: 1, backoff: {duration: 1s}}, "+noNamespace+"}"))
	d.await(v1alpha1.ReasonApplicationFailed, "not found")
	d.on("prod").Create()
	d.awaitReady()
	d.home.AwaitEvent(d.name, v1alpha1.EventChanged, "retried the sync")
}

func aHoldKeepsHandEditsUntilItIsLifted(d *delivery) {
	d.commit(map[string]string{"v1/a.yaml": settings("web", "version", "1"), "v2/a.yaml": settings("web", "version", "2")})
	d.apply("prod", "", d.app("web", "v1"))
	d.awaitReady()
	name := d.application("web", "prod").Name

	d.home.Patch(argocd.ApplicationKind, name, "metadata: {annotations: {argofleet.io/hold: incident}}")
	d.await(v1alpha1.ReasonHeld, "incident", "release app/"+name)
	d.home.Patch(argocd.ApplicationKind, name, "spec: {revisionHistoryLimit: 9}")
	d.on("prod").Patch(manifest.ConfigMap, "web", "data: {version: by-hand}")
	d.apply("prod", "", d.app("web", "v2"))
	d.await(v1alpha1.ReasonHeld)
	d.home.AwaitField(argocd.ApplicationKind, name, `"OutOfSync"`, "status", "sync", "status")
	held := d.application("web", "prod")
	rig.Equal(d, "what is held", fmt.Sprintln(held.Spec.RevisionHistoryLimit, held.Spec.Source.Path, held.Spec.SyncPolicy.Automated, held.Operation), "9 v1 <nil> <nil>\n")
	rig.Equal(d, "the edit on the cluster", d.on("prod").Setting("web", "version"), "by-hand")

	d.home.Patch(argocd.ApplicationKind, name, "metadata: {annotations: {argofleet.io/hold: null}}")
	d.awaitReady()
	rig.Equal(d, "the version", d.on("prod").Setting("web", "version"), "2")
}
