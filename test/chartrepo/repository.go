// Package chartrepo serves Helm charts on loopback, as a repository and as an OCI registry, and assembles one of Argo CD.
package chartrepo

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"sigs.k8s.io/yaml"
)

// Username is the user of a Repository that has a password.
const Username = "reader"

// Repository is a Helm repository and an OCI registry at one https address.
type Repository struct {
	*httptest.Server
	// OCI is its address as a registry, and CA the PEM certificate to trust.
	OCI, CA string

	t        testing.TB
	password string
	mutex    sync.Mutex
	entries  map[string][]map[string]any
	archives map[string][]byte
}

// Start serves until the test ends. With a password, every request needs it.
func Start(t testing.TB, password string) *Repository {
	r := &Repository{t: t, password: password, entries: map[string][]map[string]any{}, archives: map[string][]byte{}}
	images := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	r.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
		switch user, given, _ := request.BasicAuth(); {
		case password != "" && (user != Username || given != password):
			response.Header().Set("WWW-Authenticate", `Basic realm="charts"`)
			response.WriteHeader(http.StatusUnauthorized)
		case strings.HasPrefix(request.URL.Path, "/v2/"):
			images.ServeHTTP(response, request)
		default:
			r.serveFile(response, request)
		}
	}))
	r.Config.ErrorLog = log.New(io.Discard, "", 0)
	r.StartTLS()
	t.Cleanup(r.Close)
	r.OCI, r.CA = strings.Replace(r.URL, "https", "oci", 1), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: r.Certificate().Raw}))
	return r
}

func (r *Repository) serveFile(response http.ResponseWriter, request *http.Request) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	content := r.archives[request.URL.Path]
	if request.URL.Path == "/index.yaml" {
		content, _ = yaml.Marshal(map[string]any{"apiVersion": "v1", "entries": r.entries})
	}
	if content == nil {
		response.WriteHeader(http.StatusNotFound)
	}
	_, _ = response.Write(content)
}

// Add publishes a chart in both forms. Its files are by their path inside it, and Chart.yaml is made unless it is among them.
func (r *Repository) Add(chart, version string, files map[string]string) {
	r.t.Helper()
	inFolder := map[string]string{chart + "/Chart.yaml": fmt.Sprintf("{apiVersion: v2, name: %s, version: %s}", chart, version)}
	for path, content := range files {
		inFolder[chart+"/"+path] = content
	}
	archive, file := Archive(r.t, inFolder), chart+"-"+version+".tgz"
	r.Push("charts/"+chart+":"+version, "application/vnd.cncf.helm.chart.content.v1.tar+gzip", archive)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.archives["/"+file] = archive
	r.entries[chart] = append(r.entries[chart], map[string]any{
		"apiVersion": "v2", "name": chart, "version": version, "urls": []string{file}, "digest": fmt.Sprintf("%x", sha256.Sum256(archive)),
	})
}

// Push publishes an image of one layer.
func (r *Repository) Push(reference string, layerType types.MediaType, layer []byte) (digest string) {
	r.t.Helper()
	image, err := mutate.AppendLayers(mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON), static.NewLayer(layer, layerType))
	must(r.t, err)
	tag, err := name.NewTag(strings.TrimPrefix(r.URL, "https://") + "/" + reference)
	must(r.t, err)
	must(r.t, remote.Write(tag, image, remote.WithTransport(r.Client().Transport), remote.WithAuth(&authn.Basic{Username: Username, Password: r.password})))
	hash, err := image.Digest()
	must(r.t, err)
	return hash.String()
}

// Archive packs files, by path, as a .tgz.
func Archive(t testing.TB, files map[string]string) []byte {
	t.Helper()
	var packed bytes.Buffer
	compressed, err := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	must(t, err)
	writer := tar.NewWriter(compressed)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		must(t, writer.WriteHeader(&tar.Header{Name: path, Mode: 0o644, Size: int64(len(files[path]))}))
		_, err := io.WriteString(writer, files[path])
		must(t, err)
	}
	must(t, writer.Close())
	must(t, compressed.Close())
	return packed.Bytes()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
