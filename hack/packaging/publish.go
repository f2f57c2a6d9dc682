package packaging

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// Publish pushes the artifacts, and says so for each.
func (d *Dist) Publish(report io.Writer, options ...remote.Option) error {
	for _, artifact := range d.Artifacts {
		if err := artifact.push(options); err != nil {
			return fmt.Errorf("pushing %s (log in with docker login, or set DOCKER_CONFIG): %w", artifact.Name, err)
		}
		if _, err := fmt.Fprintln(report, "Pushed", artifact.Name); err != nil {
			return err
		}
	}
	return nil
}

func (a Artifact) push(options []remote.Option) error {
	tag, err := name.NewTag(a.Name)
	if err != nil {
		return err
	}
	if chart, isChart := a.Artifact.(*chartArtifact); isChart {
		for _, blob := range chart.blobs {
			if err := remote.WriteLayer(tag.Repository, blob, options...); err != nil {
				return err
			}
		}
		return remote.Put(tag, chart, options...)
	}
	return remote.Push(tag, a.Artifact, options...)
}

// chartArtifact is a chart as Helm keeps it in a registry. Its configuration is not an image's, so it is no v1.Image.
type chartArtifact struct {
	// Layer holds the manifest.
	v1.Layer
	manifest []byte
	blobs    []v1.Layer
}

func newChartArtifact(config, archive []byte) *chartArtifact {
	chart := &chartArtifact{blobs: []v1.Layer{
		static.NewLayer(config, "application/vnd.cncf.helm.config.v1+json"),
		static.NewLayer(archive, "application/vnd.cncf.helm.chart.content.v1.tar+gzip"),
	}}
	// Neither describing bytes in memory nor encoding a manifest can fail.
	configuration, _ := partial.Descriptor(chart.blobs[0])
	content, _ := partial.Descriptor(chart.blobs[1])
	chart.manifest, _ = json.Marshal(v1.Manifest{SchemaVersion: 2, MediaType: types.OCIManifestSchema1, Config: *configuration, Layers: []v1.Descriptor{*content}})
	chart.Layer = static.NewLayer(chart.manifest, types.OCIManifestSchema1)
	return chart
}

// RawManifest returns what a registry stores under the tag.
func (c *chartArtifact) RawManifest() ([]byte, error) { return c.manifest, nil }
