package lab

import (
	"context"
	"fmt"

	"time"

	"k8s.io/client-go/kubernetes"
)

const (
	serviceRange = "10.96.0.0/16"
	// kubernetesServiceIP is the first of serviceRange, where pods look for the API server.
	kubernetesServiceIP = "10.96.0.1"
)

func (c *Cluster) startEtcd(ctx context.Context) error {
	return c.lab.withPorts(ctx, 2, func(ports []port) error {
		c.etcdPort = ports[0]
		clients, peers := "http://"+ports[0].address(), "http://"+ports[1].address()
		_, err := c.lab.startReady(ctx, c.command("etcd",
			"--data-dir="+c.path("etcd"),
			"--listen-client-urls="+clients,
			"--advertise-client-urls="+clients,
			"--listen-peer-urls="+peers,
			"--initial-advertise-peer-urls="+peers,
			"--initial-cluster=default="+peers,
			"--unsafe-no-fsync",
			// The benchmarks write more than the default 2 GiB between two compactions.
			"--quota-backend-bytes=8589934592",
			"--log-level=warn",
		), answersOK(plainClient, clients+"/health"))
		return err
	})
}

// startFirstAPIServer chooses the address that the cluster keeps for life.
func (c *Cluster) startFirstAPIServer(ctx context.Context) error {
	if err := writeFiles(c.dir, map[string]string{auditPolicyFile: auditPolicy}); err != nil {
		return err
	}
	return c.lab.withPorts(ctx, 1, func(ports []port) (err error) {
		c.apiPort, c.Server = ports[0], "https://"+ports[0].on(c.lab.host)
		if c.KubeconfigPath, err = c.writeKubeconfig(AdminUser); err != nil {
			return err
		}
		if c.client, err = kubernetes.NewForConfig(c.Config()); err != nil {
			return fmt.Errorf("make a client: %w", err)
		}
		return c.StartAPIServer(ctx)
	})
}

// StartAPIServer brings a stopped API server back, with the same address and data.
func (c *Cluster) StartAPIServer(ctx context.Context) (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.apiServer != nil {
		return nil
	}
	began := time.Now()
	defer func() { c.startUps = append(c.startUps, span{began, time.Now()}) }()
	c.apiServer, err = c.lab.startReady(ctx, c.apiServerCommand(), func(ctx context.Context) error {
		return c.client.Discovery().RESTClient().Get().AbsPath("/readyz").MaxRetries(0).Do(ctx).Error()
	})
	return err
}

// StopAPIServer kills the API server, so that connections to it are refused.
func (c *Cluster) StopAPIServer() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	stopping := c.apiServer
	if stopping == nil {
		return nil
	}
	c.apiServer = nil
	return stopping.halt()
}

func (c *Cluster) apiServerCommand() command {
	reconciler := "none" // Endpoints may not hold a loopback address.
	if c.lab.hasRealPods() {
		reconciler = "lease"
	}
	server := c.command("kube-apiserver",
		"--etcd-servers=http://"+c.etcdPort.address(),
		"--bind-address="+c.lab.host,
		"--advertise-address="+c.lab.host,
		"--secure-port="+c.apiPort.String(),
		"--endpoint-reconciler-type="+reconciler,
		"--service-cluster-ip-range="+serviceRange,
		"--tls-cert-file="+c.path(servingCertFile),
		"--tls-private-key-file="+c.path(servingKeyFile),
		"--client-ca-file="+c.path(caFile),
		"--token-auth-file="+c.path(tokenFile),
		"--authorization-mode=RBAC",
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file="+c.path(signingKeyFile),
		"--service-account-signing-key-file="+c.path(signingKeyFile),
		// No node lifecycle controller runs to lift the taint of a new node.
		"--disable-admission-plugins=TaintNodesByCondition",
		"--allow-privileged",
		// These cost processor time, and serve only a crowded or monitored cluster.
		"--enable-priority-and-fairness=false",
		"--etcd-count-metric-poll-period=0",
		"--feature-gates=SizeBasedListCostEstimate=false",
		"--audit-policy-file="+c.path(auditPolicyFile),
		"--audit-log-path="+c.path(auditLogFile),
		"--audit-log-mode=blocking",
		// In megabytes. Rotation would hide earlier requests from Writes.
		"--audit-log-maxsize=1000000",
	)
	server.args = append(server.args, c.webhookFlags...)
	return server
}
