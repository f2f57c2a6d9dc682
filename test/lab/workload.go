package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// workload is what a process needs to stand in for a container of a Deployment or StatefulSet.
type workload struct {
	args []string
	env  environment
	// kubeconfig holds a token of the pod's ServiceAccount, and its namespace.
	kubeconfig []byte
}

// readWorkload reads the named container, or the first if none has that name.
func (c *Cluster) readWorkload(ctx context.Context, namespace, name, containerName string) (*workload, error) {
	template, err := c.podTemplate(ctx, namespace, name)
	if err != nil {
		return nil, fmt.Errorf("read the workload %s/%s: %w", namespace, name, err)
	}
	pod := &template.Spec
	index := slices.IndexFunc(pod.Containers, func(c corev1.Container) bool { return c.Name == containerName })
	container := &pod.Containers[max(index, 0)]
	resolver := envResolver{
		namespace: namespace, podName: name + "-0", annotations: template.Annotations,
		configMap: c.configMaps(namespace), secret: c.secrets(namespace),
	}
	env, err := resolver.resolve(ctx, container)
	if err != nil {
		return nil, fmt.Errorf("read the environment of %s/%s: %w", namespace, name, err)
	}
	token, err := c.Token(ctx, namespace, cmp.Or(pod.ServiceAccountName, "default"))
	if err != nil {
		return nil, err
	}
	return &workload{args: programArgs(container, env), env: env, kubeconfig: c.kubeconfigIn(namespace, token)}, nil
}

// podTemplate goes by the end of a name, since a chart puts its release's name before upstream's.
func (c *Cluster) podTemplate(ctx context.Context, namespace, name string) (*corev1.PodTemplateSpec, error) {
	deployments, err := c.client.AppsV1().Deployments(namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	for _, deployment := range deployments.Items {
		if strings.HasSuffix(deployment.Name, name) {
			return &deployment.Spec.Template, nil
		}
	}
	sets, err := c.client.AppsV1().StatefulSets(namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	for _, set := range sets.Items {
		if strings.HasSuffix(set.Name, name) {
			return &set.Spec.Template, nil
		}
	}
	return nil, errors.New("no Deployment or StatefulSet has that name")
}

// programArgs is the container's command line without the program, which Argo CD
// names in its first argument and others in command or in the image.
func programArgs(container *corev1.Container, env environment) []string {
	args := slices.Concat(container.Command, container.Args)
	if len(container.Command) > 0 || len(args) > 0 && path.IsAbs(args[0]) {
		args = args[1:]
	}
	for i, arg := range args {
		args[i] = env.expand(arg)
	}
	return args
}

func (w *workload) writeKubeconfig(file string) error {
	return os.WriteFile(file, w.kubeconfig, 0o600)
}

func (c *Cluster) configMaps(namespace string) dataReader {
	return func(ctx context.Context, name string) (map[string]string, error) {
		configMap, err := c.client.CoreV1().ConfigMaps(namespace).Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return nil, err
		}
		return configMap.Data, nil
	}
}

func (c *Cluster) secrets(namespace string) dataReader {
	return func(ctx context.Context, name string) (map[string]string, error) {
		secret, err := c.client.CoreV1().Secrets(namespace).Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return nil, err
		}
		data := make(map[string]string, len(secret.Data))
		for key, value := range secret.Data {
			data[key] = string(value)
		}
		return data, nil
	}
}
