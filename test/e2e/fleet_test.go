package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/test/chartrepo"
	"github.com/argofleet/argofleet/test/rig"
)

// TestWorkloadApps shares one Argo CD, and its clusters canary and prod, among many WorkloadApps.
func TestWorkloadApps(t *testing.T) {
	t.Parallel()
	home, charts := shared.Namespace(t), chartrepo.Start(t, "")
	private := chartrepo.Start(t, "sample")
	home.Apply(typedSecret("basic-auth", "charts", "password: sample, username: "+chartrepo.Username), rig.Instance(rollingSyncs, fmt.Sprintf(
		"tlsCerts: {127.0.0.1: %q}, repositories: [{url: %q, type: helm, name: private, secretRef: {name: charts}}]", charts.CA, private.URL)))
	for _, name := range []string{"canary", "prod"} {
		home.Apply(rig.Connection(name, shared.Target.Provision(t, home.Name).Kubeconfig), rig.Remote(name, "ingress: 'false', ring: "+name))
	}
	home.AwaitInstalled()
	argoCD := startArgoCD(t, home)
	// A cluster that came late would make a rollout of its own, and tests go by their numbers.
	home.AwaitReady(rig.ClusterKind, "canary")
	home.AwaitReady(rig.ClusterKind, "prod")
	for name, test := range map[string]func(*delivery){
		"order":     aCRDAndItsUserAreInstalledChangedAndDeletedInOrder,
		"between":   oneWorkloadAppWaitsForAnotherAndOutlastsIt,
		"commits":   aBadCommitReachesOnlyTheCanaryAndItsFixEveryStage,
		"release":   addingHelmOptionsDoesNotRenameAReleaseByAccident,
		"parent":    aParentIsReadyOnlyOnceItsChildIs,
		"pending":   anUnschedulablePodIsNamedAndItsStuckSyncBlocksNoFix,
		"retry":     aSyncThatRanOutOfRetriesIsTriedAgain,
		"metadata":  labelsAndAnnotationsComeAndGoWithNoSync,
		"hold":      aHoldKeepsHandEditsUntilItIsLifted,
		"incident":  aHoldOnOneAppOrClusterLeavesTheRestAlone,
		"adoption":  adoptingAnApplicationRestartsNoPod,
		"kept":      anAdoptedApplicationStaysFrozenAlsoWhenItIsRestored,
		"shop":      aMigrationThatDiffersWaitsUntilItIsMendedOrApproved,
		"import":    func(d *delivery) { applicationSetsAreHandedOverWithNoSyncAndNoRestart(d, argoCD) },
		"orphan":    orphaningLeavesEverythingAndRunsNoHook,
		"drain":     aDrainRemovesTheLoadBalancerBeforeTheClusterGoes,
		"refused":   aRefusedDeletionIsWaitedForAndTheLoadBalancerBehindItGoes,
		"project":   deletionEndsThoughItsProjectWentFirst,
		"revert":    aRevertedCommitNeverReachesProdAndAREADMEAsksForNothing,
		"hotfix":    aPromotionShipsTheHotfixAndNotWhatItFixes,
		"secret":    aCommitToASecretIsAChangeAndAREADMEBesideItIsNot,
		"ref-name":  aValueFileNamedAfterTheRefIsFoundThoughTheRefIsPinned,
		"hook":      aFailedHookOutlastsAnUnrelatedCommitAndItsApplication,
		"degraded":  aChangeBackMendsProdWithoutWaitingForTheCanary,
		"no-retry":  aSyncThatMayNotRetryWaitsForAPerson,
		"terminate": aSyncThatAPersonEndedStaysEnded,
		"window":    aClosedSyncWindowIsWaitedFor,
		"old-error": anErrorAboutAnEarlierSpecHaltsNoLaterRollout,
		"warnings":  argoCDsOwnWarningsAreInStatus,
		"newcomer":  aNewOrRebuiltClusterGetsWhatItsNeighboursHave,
		"replace":   nothingReachesASecondLiveClusterUntilItIsNamed,
		"undo":      prodCanBeScaledAfterAnUndoWithoutTheBadCommit,
		"rollback":  aRollbackByHandOutlastsItsHold,
		"refusals":  aRefusedDecisionSaysWhyAndChangesNothing,
		"switch":    aSwitchThatIsOffDeploysNothingAndAGivenPolicyPrunesNothing,
		"fields":    newerFieldsAndTypedVariablesReachArgoCD,
		"plan":      aPlanShowsWhatARolloutOrAFileWouldChangeAndChangesNothing,
		"folders":   aNewFolderPassesTheStagesAndARenamedOneDeletesNothingBeforeApproval,
		"unlisted":  foldersAreListedOnlyInARepositoryThatTheProjectPermits,
		"private":   func(d *delivery) { privateChartsServeAnySpellingAndAnyDependency(d, private) },
		"sources":   func(d *delivery) { chartsImagesAndKustomizationsArePinnedAndDelivered(d, charts) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newDelivery(t, &shared, home.Name, name))
		})
	}
}

// delivery is one test's WorkloadApp, with a repository of its own, and a namespace of its own on each cluster.
type delivery struct {
	*testing.T
	*rig.Rig
	home             *rig.Namespace
	name, repository string
	// restarts are those that it may still take part in.
	restarts []share
}

func newDelivery(t *testing.T, r *rig.Rig, home, name string) *delivery {
	return &delivery{T: t, Rig: r, home: r.Management.In(t, home), name: name, repository: home + "-" + name}
}

// sibling is another WorkloadApp, with the same repository and namespaces.
func (d *delivery) sibling(suffix string) *delivery {
	other := *d
	other.name += "-" + suffix
	return &other
}

func (d *delivery) commit(files map[string]string) (revision string) {
	d.Helper()
	revision, err := d.Git.Commit(d.Context(), d.repository, files)
	rig.Must(d, err)
	d.webhook()
	return revision
}

// webhook does what Git's would: it asks Argo CD to look at the Applications, and at the resolvers.
func (d *delivery) webhook() {
	d.Helper()
	for _, label := range []string{v1alpha1.LabelWorkload, v1alpha1.LabelResolvesFor} {
		for _, application := range d.home.List(argocd.ApplicationKind, map[string]string{label: d.name}) {
			d.home.Patch(argocd.ApplicationKind, application.GetName(),
				"metadata: {annotations: {"+argocd.AnnotationRefresh+": normal}}")
		}
	}
}

func (d *delivery) source(path string) string {
	return fmt.Sprintf("repoURL: %q, path: %s", d.Git.URL(d.repository), path)
}

// app returns an entry of spec.apps that deploys a folder of the repository.
func (d *delivery) app(name, path string, fields ...string) string {
	fields = append(fields, fmt.Sprintf(`name: %s, namespace: "%s-${cluster.name}", source: {%s}`, name, d.repository, d.source(path)))
	return "{" + strings.Join(fields, ", ") + "}"
}

func (d *delivery) apply(clusters, fields string, apps ...string) {
	d.Helper()
	d.home.Apply(rig.Resource(rig.WorkloadKind.Kind, "name: "+d.name,
		fmt.Sprintf("instanceRef: {name: main}, clusters: {names: [%s]}, apps: [%s], %s", clusters, strings.Join(apps, ", "), fields)))
}

func (d *delivery) on(cluster string) *rig.Namespace {
	return d.Target.In(d, d.repository+"-"+cluster)
}

func (d *delivery) awaitReady() {
	d.Helper()
	d.home.AwaitReady(rig.WorkloadKind, d.name)
}

func (d *delivery) await(reason string, phrases ...string) {
	d.Helper()
	d.home.AwaitNotReady(rig.WorkloadKind, d.name, reason, phrases...)
}

func (d *delivery) annotate(key, value string) {
	d.Helper()
	d.home.Patch(rig.WorkloadKind, d.name, fmt.Sprintf("metadata: {annotations: {%s: %q}}", key, value))
}

func (d *delivery) status() v1alpha1.WorkloadAppStatus {
	return rig.Find[v1alpha1.WorkloadApp](d.home, d.name).Status
}

// application returns a blank one if there is none.
func (d *delivery) application(app, cluster string) *argocd.Application {
	d.Helper()
	labels := map[string]string{v1alpha1.LabelWorkload: d.name, v1alpha1.LabelApp: app, v1alpha1.LabelCluster: cluster}
	for _, found := range d.home.List(argocd.ApplicationKind, labels) {
		return rig.Find[argocd.Application](d.home, found.GetName())
	}
	return &argocd.Application{}
}

func settings(name, key, value string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {%q: %q}}", name, key, value)
}

// lingering is a ConfigMap that cannot go until a test lets it.
const lingering = "{apiVersion: v1, kind: ConfigMap, metadata: {name: lingering, finalizers: [example.com/cleanup]}}"

// letGo waits for its deletion first. Until then Argo CD would put the finalizer back.
func (d *delivery) letGo(cluster string) {
	d.Helper()
	rig.Becomes(d, "the ConfigMap being deleted", true, func() bool {
		return d.on(cluster).Field(manifest.ConfigMap, "lingering", "metadata", "deletionTimestamp") != "null"
	})
	d.on(cluster).Patch(manifest.ConfigMap, "lingering", "metadata: {finalizers: null}")
}

// unschedulable is a Deployment that stays Progressing.
func unschedulable(name string) string {
	return strings.Replace(rig.Deployment(name), "spec: {containers", "spec: {nodeSelector: {pool: missing}, containers", 1)
}
