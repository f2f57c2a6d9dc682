package lab

import (
	"context"
	_ "embed"
	"fmt"
	"runtime"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const nodeName = "node-1"

//go:embed stages.yaml
var kwokStages string

// StartNodes adds a scheduler and one simulated node, whose pods become Ready
// without running anything. It does nothing if the cluster has them.
func (c *Cluster) StartNodes(ctx context.Context) error {
	tools, err := c.lab.tools(ctx, "kube-scheduler", "kwok")
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.hasNodes {
		return nil
	}
	kwok, err := c.startKwok(ctx, tools["kwok"])
	if err != nil {
		return err
	}
	if err := c.startScheduler(ctx, tools["kube-scheduler"]); err != nil {
		kwok.kill()
		return err
	}
	c.hasNodes = true
	return nil
}

// StartScheduler adds only the scheduler, for a caller that brings a node of its own.
func (c *Cluster) StartScheduler(ctx context.Context) error {
	tools, err := c.lab.tools(ctx, "kube-scheduler")
	if err != nil {
		return err
	}
	return c.startScheduler(ctx, tools["kube-scheduler"])
}

func (c *Cluster) startKwok(ctx context.Context, program string) (*process, error) {
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: nodeName, Labels: map[string]string{
		corev1.LabelHostname:   nodeName,
		corev1.LabelOSStable:   "linux",
		corev1.LabelArchStable: runtime.GOARCH,
	}}}
	if _, err := c.client.CoreV1().Nodes().Create(ctx, node, metav1.CreateOptions{}); err != nil && !apierrors.IsAlreadyExists(err) {
		return nil, fmt.Errorf("create a node: %w", err)
	}
	kubeconfig, err := c.writeKubeconfig(kwokUser)
	if err != nil {
		return nil, err
	}
	if err := writeFiles(c.dir, map[string]string{"stages.yaml": kwokStages}); err != nil {
		return nil, err
	}
	return c.lab.startReady(ctx, command{name: "kwok", dir: c.dir, path: program, args: []string{
		"--kubeconfig=" + kubeconfig,
		"--config=" + c.path("stages.yaml"),
		"--manage-all-nodes",
		"--node-lease-duration-seconds=0",
	}}, c.nodeIsRunning)
}

func (c *Cluster) nodeIsRunning(ctx context.Context) error {
	node, err := c.client.CoreV1().Nodes().Get(ctx, nodeName, metav1.GetOptions{})
	if err == nil && node.Status.Phase != corev1.NodeRunning {
		return fmt.Errorf("%s is not running yet", nodeName)
	}
	return err
}

func (c *Cluster) startScheduler(ctx context.Context, program string) error {
	kubeconfig, err := c.writeKubeconfig(schedulerUser)
	if err != nil {
		return err
	}
	scheduler, err := c.lab.start(command{name: "kube-scheduler", dir: c.dir, path: program, args: []string{
		"--kubeconfig=" + kubeconfig,
		"--leader-elect=false",
		"--secure-port=0",
		"--kube-api-qps=500",
		"--kube-api-burst=1000",
	}})
	if err != nil {
		return err
	}
	// With no port to probe, the log is the only sign that it got past its flags.
	const banner = "Starting Kubernetes Scheduler"
	err = scheduler.await(ctx, func(context.Context) error {
		if !strings.Contains(scheduler.output(), banner) {
			return fmt.Errorf("it has not logged %q", banner)
		}
		return nil
	})
	if err != nil {
		scheduler.kill()
	}
	return err
}
