package lab

import (
	"context"
	"fmt"
	"strconv"
)

// shard is a replica of the application controller.
type shard struct {
	*process
	metrics string
}

// startShards starts as many as the controller's own variable says that there are.
func (a *ArgoCD) startShards(ctx context.Context) error {
	pod, err := a.cluster.readWorkload(ctx, a.namespace, controllerName, controllerName)
	if err != nil {
		return err
	}
	count, _ := strconv.Atoi(pod.env["ARGOCD_CONTROLLER_REPLICAS"]) // Upstream's manifests may lack it.
	for number := range max(count, 1) {
		a.onStop(func() error {
			if _, running := a.shards.Load(number); !running {
				return nil
			}
			return a.StopShard(number)
		})
		if err := a.StartShard(ctx, number); err != nil {
			return err
		}
	}
	return nil
}

// StartShard starts a replica of the controller that is stopped, with the settings that the workload has now.
func (a *ArgoCD) StartShard(ctx context.Context, number int) error {
	if _, running := a.shards.Load(number); running {
		return fmt.Errorf("shard %d is already running", number)
	}
	return a.cluster.lab.withPorts(ctx, 2, func(ports []port) error {
		controller, err := a.component(ctx, controllerName,
			"--repo-server="+a.repoServer, "--metrics-port="+ports[0].String(),
			// Nothing listens there; the default is a name that only a cluster resolves.
			"--commit-server="+ports[1].address())
		if err != nil {
			return err
		}
		if number > 0 {
			controller.name += fmt.Sprint("-", number)
		}
		// In a pod it takes the number from its host's name.
		controller.env = append(controller.env, fmt.Sprint("ARGOCD_CONTROLLER_SHARD=", number))
		running, err := a.cluster.lab.startReady(ctx, controller, healthy(ports[0]))
		if err == nil {
			a.shards.Store(number, shard{running, ports[0].address()})
		}
		return err
	})
}

// StopShard kills one replica of the controller, as a lost node would.
func (a *ArgoCD) StopShard(number int) error {
	running, found := a.shards.LoadAndDelete(number)
	if !found {
		return fmt.Errorf("shard %d is not running", number)
	}
	return running.(shard).halt()
}

// ShardMetrics returns what one replica of the controller tells Prometheus.
func (a *ArgoCD) ShardMetrics(ctx context.Context, number int) ([]byte, error) {
	running, found := a.shards.Load(number)
	if !found {
		return nil, fmt.Errorf("shard %d is not running", number)
	}
	return get(ctx, "http://"+running.(shard).metrics+"/metrics")
}
