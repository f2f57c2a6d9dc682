package e2e

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/argofleet/argofleet/test/rig"
)

// artifacts is a Helm repository and an OCI registry, at one address.
type artifacts struct {
	*httptest.Server
	routes *http.ServeMux
}

func startArtifacts(t *testing.T) *artifacts {
	routes := http.NewServeMux()
	routes.Handle("/v2/", registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	server := httptest.NewTLSServer(routes)
	t.Cleanup(server.Close)
	return &artifacts{server, routes}
}

// trust returns the field of an instance that makes Argo CD trust the server.
func (a *artifacts) trust() string {
	return fmt.Sprintf("tlsCerts: {127.0.0.1: %q}", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: a.Certificate().Raw}))
}

func (a *artifacts) serve(path string, content []byte) {
	a.routes.HandleFunc(path, func(response http.ResponseWriter, _ *http.Request) { _, _ = response.Write(content) })
}

func (a *artifacts) push(t testing.TB, reference string, archive []byte) (digest string) {
	image, err := mutate.AppendLayers(mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON), static.NewLayer(archive, types.OCILayer))
	rig.Must(t, err)
	tag, err := name.NewTag(strings.TrimPrefix(a.URL, "https://") + "/" + reference)
	rig.Must(t, err)
	rig.Must(t, remote.Write(tag, image, remote.WithTransport(a.Client().Transport)))
	hash, err := image.Digest()
	rig.Must(t, err)
	return hash.String()
}

func archive(t testing.TB, files map[string]string) []byte {
	var packed bytes.Buffer
	compressed := gzip.NewWriter(&packed)
	writer := tar.NewWriter(compressed)
	for path, content := range files {
		rig.Must(t, writer.WriteHeader(&tar.Header{Name: path, Mode: 0o644, Size: int64(len(content))}))
		_, err := io.WriteString(writer, content)
		rig.Must(t, err)
	}
	rig.Must(t, writer.Close())
	rig.Must(t, compressed.Close())
	return packed.Bytes()
}

func (a *artifacts) chartsImagesAndKustomizationsArePinnedAndDelivered(d *delivery) {
	a.serve("/charts/index.yaml", []byte("{apiVersion: v1, entries: {greeting: [{apiVersion: v2, name: greeting, version: 1.2.3, urls: [greeting-1.2.3.tgz]}]}}"))
	a.serve("/charts/greeting-1.2.3.tgz", archive(d, map[string]string{
		"greeting/Chart.yaml": "{apiVersion: v2, name: greeting, version: 1.2.3}", "greeting/templates/greeting.yaml": greetingChart,
	}))
	digest := a.push(d, "manifests:stable", archive(d, map[string]string{"a.yaml": settings("image", "from", "oci")}))
	commit := d.commit(map[string]string{"base/kustomization.yaml": "resources: [a.yaml]", "base/a.yaml": settings("base", "from", "git")})
	// The longest name that an app may have is also its Helm release's.
	long := strings.Repeat("g", 53)
	d.apply("canary, prod", "rollout: {stages: [{"+canaryStage+"}]}", fmt.Sprintf(`{name: %s, namespace: "%s-${cluster.name}", sources: [
  {repoURL: %q, chart: greeting, targetRevision: 1.x, helm: {valuesObject: {greeting: hello, audience: all}}},
  {repoURL: %q, targetRevision: stable, path: .}, {%s, kustomize: {namePrefix: "${cluster.name}-"}}]}`,
		long, d.repository, a.URL+"/charts", strings.Replace(a.URL, "https", "oci", 1)+"/manifests", d.source("base")))
	d.awaitReady()

	prod := d.on("prod")
	rig.Equal(d, "what prod has", prod.Setting(long, "greeting")+" "+prod.Setting("image", "from")+" "+prod.Setting("prod-base", "from"), "hello oci git")
	for i, want := range []string{"1.2.3", digest, commit} {
		rig.Equal(d, "prod's pin", d.application(long, "prod").Spec.Sources[i].TargetRevision, want)
	}
}
