package e2e

import (
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/test/rig"
)

// Both clusters have the var switch, "false", which the chart shows as its size.
func anUpgradeKeepsWhatASpecMeantUntilItIsEdited(d *delivery) {
	s := d.staged()
	app := func(automated, size string) string {
		return strings.Replace(s.chart("web", "size: '"+size+"'"), "syncPolicy: {", "syncPolicy: {automated: "+automated+", ", 1)
	}
	deploy := func(clusters, app string) { s.apply(clusters, "rollout: {pinRevisions: true}", app) }
	first := s.push("1")
	deploy("canary", app("{prune: true, selfHeal: true}", "${cluster.vars.switch|string}"))
	s.awaitReady()
	// Format 1 made the same Application of this.
	old := app("{}", "${cluster.vars.switch}")
	var before *argocd.Application
	s.whileStopped(func() {
		deploy("canary", old)
		s.storeAsFormat1(first)
		before = s.application("web", "canary")
	})

	s.awaitReady()
	s.awaitMention("warnings", v1alpha1.ReasonMeaningChanged, "${cluster.vars.switch|bool}")
	rig.Equal(s, "the Application", rig.JSON(s.application("web", "canary").Spec), rig.JSON(before.Spec))
	s.push("2")
	s.canary.Await(s, "the canary", "1/false 2/false")
	committed := s.awaitNewest(v1alpha1.RolloutComplete)
	s.deleteApplication("canary")
	deploy("canary, prod", old)
	s.awaitReady()
	s.mustDecide(v1alpha1.ActionUndo, committed, "")
	s.ran("1/false 2/false 1/false", "2/false 1/false")
	for _, cluster := range []string{"canary", "prod"} {
		rig.Equal(s, cluster+"'s policy", rig.JSON(s.application("web", cluster).Spec.SyncPolicy), rig.JSON(before.Spec.SyncPolicy))
	}
}

// storeAsFormat1 replaces the records by a ledger in which the canary has passed the spec. That
// format stored the apps without an empty automated.
func (s *staged) storeAsFormat1(revision string) {
	ours := map[string]string{v1alpha1.LabelWorkload: s.name, v1alpha1.LabelWorkloadNamespace: s.home.Name}
	rig.Must(s, s.Management.Client.DeleteAllOf(s.Context(), &v1alpha1.WorkloadRollout{},
		client.InNamespace(s.home.Name), client.MatchingLabels{v1alpha1.LabelWorkload: s.name}))
	s.home.Patch(rig.WorkloadKind, s.name, "metadata: {annotations: {"+v1alpha1.AnnotationRollouts+": null}}")
	s.home.Patch(argocd.ApplicationKind, s.application("web", "canary").Name,
		"metadata: {labels: {"+v1alpha1.LabelRollout+": null}}")

	apps := strings.Replace(rig.JSON(rig.Find[v1alpha1.WorkloadApp](s.home, s.name).Spec.Apps), `"automated":{},`, "", 1)
	digest := storedDigest([]string{apps})
	uid := rig.Find[corev1.Namespace](s.Target.In(s, ""), "kube-system").UID
	for name, data := range map[string]string{
		"spec-" + digest: `{"apps":` + apps + `}`,
		"ledger-1": fmt.Sprintf(`{"ledger": {"versions": [{"id": "v", "spec": %q, "pins": {%q: %q}}],
  "stages": {"(rest)": {"proven": "v"}}, "placements": [{"apps": {"web": "v"}, "clusters": {%q: %q}}]}}`,
			digest, storedDigest([]string{s.Git.URL(s.repository), "", "HEAD"}), revision,
			storedDigest([]string{s.home.Name, "canary"}), storedDigest([]string{string(uid)})),
	} {
		rig.Must(s, s.Management.Client.Create(s.Context(), &appsv1.ControllerRevision{
			ObjectMeta: metav1.ObjectMeta{Namespace: s.home.Name, Name: s.name + "-" + name, Labels: ours},
			Data:       runtime.RawExtension{Raw: []byte(data)},
		}))
	}
}
