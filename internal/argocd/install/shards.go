package install

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/argoproj/argo-cd/v2/common"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

var shardingAlgorithms = []string{
	common.LegacyShardingAlgorithm, common.RoundRobinShardingAlgorithm,
	common.ConsistentHashingWithBoundedLoadsAlgorithm,
}

// checkShards goes by the controller's final variables, whether params, env, a patch or a chart has set them.
func (r *rendering) checkShards() error {
	for _, workload := range r.Objects {
		if !IsWorkload(workload) || !strings.HasSuffix(workload.GetName(), "application-controller") {
			continue
		}
		pod := &podTemplate(workload).Spec
		algorithm := r.variable(pod, common.EnvControllerShardingAlgorithm)
		if algorithm != "" && !slices.Contains(shardingAlgorithms, algorithm) {
			r.noEffect("Argo CD takes the sharding algorithm %q for legacy; write one of %s",
				algorithm, strings.Join(shardingAlgorithms, ", "))
		}
		shard, err := strconv.Atoi(r.variable(pod, common.EnvControllerShard))
		if err == nil && shard >= 0 && ptr.Deref(*replicas(workload), 1) > 1 {
			return fmt.Errorf("%s would make every replica of the controller shard %d, and leave the other shards' "+
				"clusters unsynced; remove it, as each replica knows its shard by its pod's name",
				common.EnvControllerShard, shard)
		}
		_, stateful := workload.(*appsv1.StatefulSet)
		if stateful && strings.EqualFold(r.variable(pod, common.EnvEnableDynamicClusterDistribution), "true") {
			return fmt.Errorf("with %s the controller starts only as a Deployment, and it is a StatefulSet; "+
				"remove it, or install from the chart with controller.dynamicClusterDistribution",
				common.EnvEnableDynamicClusterDistribution)
		}
	}
	return nil
}

// variable is empty unless a container's value for it is known before the pod starts.
func (r *rendering) variable(pod *corev1.PodSpec, name string) (value string) {
	for _, container := range pod.Containers {
		for _, variable := range container.Env {
			if variable.Name == name {
				referenced, _ := r.referencedValue(variable.ValueFrom)
				value = variable.Value + referenced
			}
		}
	}
	return value
}
