package e2e

import (
	"fmt"
	"hash/fnv"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/argocd/install"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/test/lab"
	"github.com/argofleet/argofleet/test/rig"
)

const twoShards = "components: {controller: {replicas: 2}}"

// sharded has a rollout from the cluster canary, on shard 0, to apac, on shard 1. Argo CD places the two edges.
type sharded struct {
	*staged
	argoCD *lab.ArgoCD
	// names holds the clusters by address.
	names map[string]string
}

func TestTwoShardsSplitTheClustersAndARolloutCrossesBoth(t *testing.T) {
	t.Parallel()
	home, names := shared.Namespace(t), map[string]string{}
	home.Apply(rig.Instance(twoShards))
	for name, pin := range map[string][]string{"canary": {"shard: 0"}, "apac": {"shard: 1"}, "edge-a": nil, "edge-b": nil} {
		access := shared.Target.Provision(t, home.Name)
		home.Apply(rig.Connection(name, access.Kubeconfig), rig.Remote(name, "ring: "+name, pin...))
		names[access.Server] = name
	}
	home.AwaitInstalled()
	rig.Equal(t, "the controller's replicas", *rig.Find[appsv1.StatefulSet](home, install.ControllerName).Spec.Replicas, 2)
	d := newDelivery(t, &shared, home.Name, "shards")
	s := &sharded{staged: d.staged(), argoCD: startArgoCD(t, home), names: names}
	s.prod = d.on("apac").WatchHistory(&corev1.ConfigMapList{}, "web")
	for _, name := range names {
		home.AwaitReady(rig.ClusterKind, name)
	}
	s.eachSyncsOnlyItsOwnClusters()
	s.aRotationMovesNoCluster()
	s.aStoppedShardStallsOnlyItsOwnClusters()
	s.aRestoreKeepsPinsAndTheAlgorithmPlacesTheRest()
}

func (s *sharded) secret(cluster string) *corev1.Secret {
	return rig.Find[corev1.Secret](s.home, rig.Find[v1alpha1.ManagedCluster](s.home, cluster).Status.SecretName)
}

// awaitSplit goes by the clusters that each shard names in a metric of its own.
func (s *sharded) awaitSplit(metric string, shardOf map[string]int) {
	s.Helper()
	series := regexp.MustCompile(`(?m)^` + metric + `\{.*dest_server="([^"]+)"`)
	for shard := range 2 {
		want := slices.DeleteFunc(slices.Sorted(maps.Keys(shardOf)), func(name string) bool { return shardOf[name] != shard })
		rig.Becomes(s, fmt.Sprint("the clusters in ", metric, " of shard ", shard), strings.Join(want, " "), func() string {
			text, err := s.argoCD.ShardMetrics(s.Context(), shard)
			rig.Must(s, err)
			found := map[string]bool{}
			for _, match := range series.FindAllSubmatch(text, -1) {
				found[s.names[string(match[1])]] = true
			}
			return strings.Join(slices.Sorted(maps.Keys(found)), " ")
		})
		s.Logf("%s of shard %d: %v", metric, shard, want)
	}
}

// byDefault is what the algorithm legacy gives.
func (s *sharded) byDefault() map[string]int {
	shardOf := map[string]int{"canary": 0, "apac": 1}
	for _, name := range []string{"edge-a", "edge-b"} {
		hash := fnv.New32a()
		_, _ = hash.Write([]byte(s.secret(name).UID))
		shardOf[name] = int(hash.Sum32() % 2)
	}
	return shardOf
}

func (s *sharded) eachSyncsOnlyItsOwnClusters() {
	s.push("1")
	edges := s.sibling("edges")
	edges.commit(map[string]string{"edge/settings.yaml": settings("edge", "version", "1")})
	edges.apply("edge-a, edge-b", "", edges.app("edge", "edge"))
	s.apply("canary, apac", "rollout: {"+stages("")+"}", s.chart("web", ""))
	edges.awaitReady()
	s.awaitReady()
	s.awaitSplit("argocd_app_sync_total", s.byDefault())
}

func (s *sharded) aRotationMovesNoCluster() {
	before := s.byDefault()
	for _, name := range []string{"apac", "edge-a"} {
		old := s.secret(name)
		s.home.Patch(rig.ClusterKind, name, "metadata: {annotations: {"+v1alpha1.AnnotationRotate+": now}}")
		rig.Becomes(s, name+" having a new token", true, func() bool { return !slices.Equal(s.secret(name).Data["config"], old.Data["config"]) })
		rig.Equal(s, "its Secret's UID", s.secret(name).UID, old.UID)
	}
	s.push("2")
	s.awaitRollout(2, v1alpha1.RolloutComplete)
	s.ran("1 2", "1 2")
	s.awaitSplit("argocd_app_reconcile_count", before)
}

func (s *sharded) aStoppedShardStallsOnlyItsOwnClusters() {
	// The resolver has to leave the shard that stops, or the canary would never hear of the commit.
	resolvers := s.home.List(argocd.ApplicationKind, map[string]string{v1alpha1.LabelResolvesFor: s.name})
	rig.Must(s, s.argoCD.StopShard(1))
	s.home.Patch(argocd.ApplicationKind, resolvers[0].GetName(), "spec: {destination: "+rig.JSON(s.application("web", "apac").Spec.Destination)+"}")
	revision := s.push("3")
	s.lookUp()
	rig.Becomes(s, "apac's Application having the commit", true, func() bool {
		return strings.Contains(rig.JSON(s.application("web", "apac").Spec), revision)
	})
	s.awaitRollout(3, v1alpha1.RolloutProgressing)
	s.ran("1 2 3", "1 2")

	rig.Must(s, s.argoCD.StartShard(s.Context(), 1))
	s.awaitRollout(3, v1alpha1.RolloutComplete)
	s.ran("1 2 3", "1 2 3")
}

// A cluster Secret that is made again has another UID, as a restored one has.
func (s *sharded) aRestoreKeepsPinsAndTheAlgorithmPlacesTheRest() {
	for shard := range 2 {
		rig.Must(s, s.argoCD.StopShard(shard))
	}
	for _, name := range s.names {
		lost := s.secret(name)
		s.home.Delete(manifest.Secret, lost.Name)
		rig.Becomes(s, name+" having a Secret again", true, func() bool {
			uid := rig.Find[corev1.Secret](s.home, lost.Name).UID
			return uid != "" && uid != lost.UID
		})
	}
	s.home.Apply(rig.Instance(twoShards, "params: {controller.sharding.algorithm: round-robin}"))
	s.home.Patch(rig.ClusterKind, "canary", "spec: {shard: 7}")
	s.home.AwaitInstalled()
	s.home.Await(rig.ClusterKind, "canary", v1alpha1.ConditionReady, v1alpha1.ReasonSucceeded, "shard 0 has it")
	for shard := range 2 {
		rig.Must(s, s.argoCD.StartShard(s.Context(), shard))
	}

	var uids []string
	for _, secret := range s.home.List(manifest.Secret, argocd.ClusterSecretLabels()) {
		uids = append(uids, string(secret.GetUID()))
	}
	slices.Sort(uids)
	inTurn := func(name string) int { return slices.Index(uids, string(s.secret(name).UID)) % 2 }
	s.awaitSplit("argocd_app_info", map[string]int{"canary": 0, "apac": 1, "edge-a": inTurn("edge-a"), "edge-b": inTurn("edge-b")})
}
