package session

import (
	"context"
	"fmt"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/argocd/home"
	"github.com/argofleet/argofleet/internal/cluster/connection"
	"github.com/argofleet/argofleet/internal/kube/apply"
	"github.com/argofleet/argofleet/internal/kube/manifest"
)

// FieldOwner marks the fields that the plugin writes.
const FieldOwner = "kubectl-argofleet"

// remoteTimeout bounds a request to a remote home, which may not be reachable from the user's machine.
const remoteTimeout = 30 * time.Second

// Client calls one cluster.
type Client struct {
	client.Client
	// Config is for what needs another sort of client, such as the discovery that a chart asks for.
	Config *rest.Config
}

// NewClient returns a client that knows argofleet's kinds and Argo CD's. It makes no request.
func NewClient(config *rest.Config) (*Client, error) {
	scheme := runtime.NewScheme()
	kinds := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, v1alpha1.AddToScheme, argocd.AddToScheme)
	if err := kinds.AddToScheme(scheme); err != nil {
		return nil, err
	}
	config = rest.CopyConfig(config)
	// A diff makes two requests an object, and the server has its own limits.
	config.QPS = -1
	made, err := client.New(config, client.Options{Scheme: scheme, FieldOwner: FieldOwner})
	if err != nil {
		return nil, err
	}
	return &Client{Client: made, Config: config}, nil
}

// Username returns the name that the API server knows the user by. Before Kubernetes 1.28 it does not tell.
func (c *Client) Username(ctx context.Context) (string, error) {
	var review authenticationv1.SelfSubjectReview
	err := c.Create(ctx, &review)
	return review.Status.UserInfo.Username, err
}

// Home returns the cluster that an instance's Argo CD runs in. A remote one is called with the operator's own token
// for it, and is nil until the operator has made that.
func (c *Client) Home(ctx context.Context, instance *v1alpha1.ArgoCDInstance) (*Client, error) {
	if instance.Spec.Home == nil {
		return c, nil
	}
	var secret corev1.Secret
	key := home.CredentialKey(manifest.Key(instance))
	if err := c.Get(ctx, key, &secret); err != nil {
		return nil, client.IgnoreNotFound(
			fmt.Errorf("reading the way into the home of ArgoCDInstance %s: %w", manifest.Key(instance), err))
	}
	stored, err := argocd.ReadCluster(&secret)
	var kubeconfig []byte
	if err == nil {
		kubeconfig, err = connection.Kubeconfig(key.Name, stored.Connection())
	}
	if err != nil {
		return nil, fmt.Errorf("reading Secret %s: %w", key, err)
	}
	config, err := clientcmd.RESTConfigFromKubeConfig(kubeconfig)
	if err != nil {
		return nil, err
	}
	config.Timeout = remoteTimeout
	return NewClient(config)
}

// ReadLive returns what the cluster has in the place of an object. That is nil if it has no such object or kind,
// and for a nil client, which stands for a remote home that cannot be reached yet.
func (c *Client) ReadLive(ctx context.Context, object manifest.Object) (*unstructured.Unstructured, error) {
	if c == nil {
		return nil, nil
	}
	live := &unstructured.Unstructured{}
	live.SetGroupVersionKind(manifest.KindOf(object))
	if err := c.Get(ctx, manifest.Key(object), live); apply.Absent(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("reading %s: %w", manifest.Describe(object), err)
	}
	return live, nil
}
