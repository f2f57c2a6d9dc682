package lab

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/argofleet/argofleet/hack/toolbox"
)

const (
	operatorNamespace = "argofleet-system"
	operatorName      = "argofleet-manager"
	operatorContainer = "manager"
)

// IsOperator reports whether a user in the audit log is the operator's ServiceAccount, in whichever namespace.
func IsOperator(user string) bool {
	return strings.HasPrefix(user, "system:serviceaccount:") && strings.HasSuffix(user, ":"+operatorName)
}

// OperatorOptions configures an Operator.
type OperatorOptions struct {
	// Binary defaults to bin/manager in the checkout.
	Binary string
	// Namespace is that of its Deployment. Default: config/default's.
	Namespace string
	// Server, if set, is the address at which it reaches its cluster.
	Server string
	// Args come last on the command line, so they override all others.
	Args []string
	// Env holds NAME=value entries that override the Deployment's.
	Env []string
}

// Operator is the manager, running as a process in place of its Deployment's pod.
type Operator struct {
	cluster *Cluster
	options OperatorOptions
	base    command

	mu      sync.Mutex
	process *process
	metrics string
}

// InstallOperator applies config/default and waits until its CRDs are served.
func (c *Cluster) InstallOperator(ctx context.Context) error {
	root, err := toolbox.Root()
	if err != nil {
		return err
	}
	if _, err := c.Kubectl(ctx, "", "apply", "-k", filepath.Join(root, "config", "default")); err != nil {
		return err
	}
	return c.AwaitOperatorCRDs(ctx)
}

// AwaitOperatorCRDs waits until the operator's kinds are served.
func (c *Cluster) AwaitOperatorCRDs(ctx context.Context) error {
	plurals := []string{"argocdinstances", "managedclusters", "workloadapps", "workloadrollouts", "rolloutdecisions"}
	for _, plural := range plurals {
		if err := poll(ctx, c.serves(plural+".argofleet.io")); err != nil {
			return fmt.Errorf("wait for the CRD of %s: %w", plural, err)
		}
	}
	return nil
}

// serves passes once discovery lists a CRD, which follows its being established.
func (c *Cluster) serves(crd string) probe {
	plural, group, _ := strings.Cut(crd, ".")
	return func(ctx context.Context) error {
		served, err := c.Kubectl(ctx, "", "api-resources", "--output=name", "--api-group="+group)
		if err == nil && !slices.Contains(strings.Fields(served), crd) {
			return fmt.Errorf("%s does not list %s", group, plural)
		}
		return err
	}
}

// StartOperator runs the manager with the arguments, environment and ServiceAccount
// of the Deployment that InstallOperator made. It returns once /readyz answers.
func (c *Cluster) StartOperator(ctx context.Context, options OperatorOptions) (*Operator, error) {
	binary, err := managerBinary(options.Binary)
	if err != nil {
		return nil, err
	}
	dir, err := c.lab.newDir(c.dir, "operator")
	if err != nil {
		return nil, err
	}
	o := &Operator{cluster: c, options: options, base: command{name: "manager", dir: dir, path: binary}}
	if err := o.Start(ctx); err != nil {
		return nil, err
	}
	return o, nil
}

func managerBinary(path string) (string, error) {
	if path == "" {
		root, err := toolbox.Root()
		if err != nil {
			return "", err
		}
		path = filepath.Join(root, "bin", "manager")
	}
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("find the manager (run `make build`): %w", err)
	}
	if err := checkEmbedded(path); err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

// Start runs a stopped operator again, and reads its Deployment anew.
func (o *Operator) Start(ctx context.Context) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.process != nil {
		return errors.New("the operator has not been stopped")
	}
	pod, err := o.cluster.readWorkload(ctx, cmp.Or(o.options.Namespace, operatorNamespace), operatorName, operatorContainer)
	if err != nil {
		return err
	}
	kubeconfig := filepath.Join(o.base.dir, "manager.kubeconfig")
	pod.kubeconfig = bytes.Replace(pod.kubeconfig, []byte(o.cluster.Server), []byte(cmp.Or(o.options.Server, o.cluster.Server)), 1)
	if err := pod.writeKubeconfig(kubeconfig); err != nil {
		return err
	}
	return o.cluster.lab.withPorts(ctx, 2, func(ports []port) (err error) {
		manager, health := o.base, ports[0].address()
		o.metrics = ports[1].address()
		manager.env = slices.Concat(pod.env.list(), o.options.Env)
		manager.args = slices.Concat([]string{"--kubeconfig=" + kubeconfig}, pod.args, []string{
			"--leader-elect=false",
			"--metrics-bind-address=" + o.metrics,
			"--health-probe-bind-address=" + health,
			"--allow-loopback",
		}, o.options.Args)
		o.process, err = o.cluster.lab.startReady(ctx, manager, answersOK(plainClient, "http://"+health+"/readyz"))
		return err
	})
}

// AddArgs adds arguments for its next start.
func (o *Operator) AddArgs(args ...string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.options.Args = slices.Concat(o.options.Args, args)
}

// Stop sends SIGTERM and waits. It is an error if the operator had crashed, exits
// badly or has reported a data race. Stopping a stopped operator does nothing.
func (o *Operator) Stop() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	stopping := o.process
	if stopping == nil {
		return nil
	}
	o.process = nil
	err := stopping.terminate()
	if _, report, found := strings.Cut(stopping.output(), "DATA RACE"); found {
		report, _, _ = strings.Cut(report, "==================")
		return errors.Join(fmt.Errorf("the operator reported a DATA RACE:%s", report), err)
	}
	return err
}

// Kill ends it at once, as a lost node would. It is an error if it had crashed already.
func (o *Operator) Kill() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	killed := o.process
	if o.process = nil; killed == nil {
		return nil
	}
	return killed.halt()
}

// PID identifies its process.
func (o *Operator) PID() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.process.child.Pid
}

// Get reads a path of its metrics port, such as /metrics.
func (o *Operator) Get(ctx context.Context, path string) ([]byte, error) {
	o.mu.Lock()
	url := "http://" + o.metrics + path
	o.mu.Unlock()
	return get(ctx, url)
}

func get(ctx context.Context, url string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := plainClient.Do(request)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(response.Body)
	if err = errors.Join(err, response.Body.Close()); err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", response.Status, body)
	}
	return body, err
}

// Log returns what the operator has printed over all its runs, from an offset on.
func (o *Operator) Log(offset int64) (string, error) {
	log, err := readFrom(o.base.logPath(), offset)
	return string(log), err
}
