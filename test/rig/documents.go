package rig

import (
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd/upstream"
	"github.com/argofleet/argofleet/test/lab"
)

// The operator's kinds.
var (
	InstanceKind = v1alpha1.GroupVersion.WithKind("ArgoCDInstance")
	ClusterKind  = v1alpha1.GroupVersion.WithKind("ManagedCluster")
	WorkloadKind = v1alpha1.GroupVersion.WithKind("WorkloadApp")
	RolloutKind  = v1alpha1.GroupVersion.WithKind("WorkloadRollout")
	DecisionKind = v1alpha1.GroupVersion.WithKind("RolloutDecision")
)

// ApplicationSetStub is the CRD of Options.StubApplicationSets.
const ApplicationSetStub = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: applicationsets.argoproj.io, labels: {app.kubernetes.io/part-of: argocd}}
spec:
  group: argoproj.io
  scope: Namespaced
  names: {kind: ApplicationSet, plural: applicationsets}
  versions:
  - {name: v1alpha1, served: true, storage: true, subresources: {status: {}},
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}`

// Resource returns one of the operator's resources. The spec is the inside of a YAML flow mapping.
func Resource(kind, metadata, spec string) string {
	return fmt.Sprintf("{apiVersion: argofleet.io/v1alpha1, kind: %s, metadata: {%s}, spec: {%s}}", kind, metadata, spec)
}

// Instance returns the ArgoCDInstance main, at the lab's version and with these other fields.
func Instance(fields ...string) string {
	return Resource(InstanceKind.Kind, "name: main", strings.Join(append(fields, "version: "+lab.ArgoCDVersion()), ", "))
}

// Remote returns a ManagedCluster with these labels that reads the Secret <name>-connection.
func Remote(name, labels string, fields ...string) string {
	fields = append(fields, fmt.Sprintf("instanceRef: {name: main}, connection: {secretRef: {name: %s-connection}}", name))
	return Resource(ClusterKind.Kind, fmt.Sprintf("name: %s, labels: {%s}", name, labels), strings.Join(fields, ", "))
}

// InCluster returns the ManagedCluster local, for the cluster that Argo CD runs in.
func InCluster() string {
	return Resource(ClusterKind.Kind, "name: local", "instanceRef: {name: main}, connection: {inCluster: {}}")
}

// Workload returns the WorkloadApp platform. Each app is the inside of a flow mapping.
func Workload(clusters string, apps ...string) string {
	return Resource(WorkloadKind.Kind, "name: platform",
		fmt.Sprintf("instanceRef: {name: main}, clusters: {%s}, apps: [{%s}]", clusters, strings.Join(apps, "}, {")))
}

// Secret returns a Secret with these keys and values, in turn.
func Secret(name string, pairs ...string) string {
	data := map[string][]byte{}
	for i := 0; i < len(pairs); i += 2 {
		data[pairs[i]] = []byte(pairs[i+1])
	}
	return fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: %s}, data: %s}", name, JSON(data))
}

// Connection returns the Secret <name>-connection, as Crossplane writes it.
func Connection(name, kubeconfig string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Secret, type: connection.crossplane.io/v1alpha1, metadata: {name: %s-connection}, data: {kubeconfig: %q}}",
		name, base64.StdEncoding.EncodeToString([]byte(kubeconfig)))
}

// Deployment returns a workload to put in Git.
func Deployment(name string) string {
	return fmt.Sprintf(`apiVersion: apps/v1
kind: Deployment
metadata: {name: %[1]s}
spec: {selector: {matchLabels: {app: %[1]s}},
  template: {metadata: {labels: {app: %[1]s}}, spec: {containers: [{name: main, image: "registry.example.com/%[1]s:1"}]}}}`, name)
}

// UpstreamInstall returns upstream's install.yaml, less the documents that hold one of these phrases.
func UpstreamInstall(t testing.TB, without ...string) string {
	t.Helper()
	packed, err := upstream.Embedded().Open(lab.ArgoCDVersion() + "/install.yaml.gz")
	Must(t, err)
	unzipped, err := gzip.NewReader(packed)
	Must(t, err)
	text, err := io.ReadAll(unzipped)
	Must(t, err)
	documents := slices.DeleteFunc(strings.Split(string(text), "\n---\n"), func(document string) bool {
		return slices.ContainsFunc(without, func(phrase string) bool { return strings.Contains(document, phrase) })
	})
	return strings.Join(documents, "\n---\n")
}

// Access is a provisioner's way into a cluster, at an address of its own.
type Access struct {
	*lab.Relay
	Token      string
	Kubeconfig string
}

// Provision makes an administrator named account, and a new address, so that one cluster can stand for many.
func (c *Cluster) Provision(t testing.TB, account string) Access {
	t.Helper()
	relay, err := c.StartRelay(t.Context())
	Must(t, err)
	token, err := c.AdminToken(t.Context(), account)
	Must(t, err)
	return Access{Relay: relay, Token: token, Kubeconfig: strings.Replace(string(c.Kubeconfig(token)), c.Server, relay.Server, 1)}
}
