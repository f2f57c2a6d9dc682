package packaging

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"sigs.k8s.io/yaml"

	"github.com/argofleet/argofleet/hack/scratch"
	"github.com/argofleet/argofleet/hack/toolbox"
)

// addSupervisorService adds the file to upload to vCenter, and the imgpkg bundle that it names.
func (b *builder) addSupervisorService(ctx context.Context) error {
	files, err := b.supervisorBundle()
	if err != nil {
		return err
	}
	b.Files.include("supervisor", files)
	labels := map[string]string{"dev.carvel.imgpkg.bundle": "true"}
	image, err := scratch.Image{Architecture: "amd64", Files: files.under("/"), Config: v1.Config{Labels: labels}}.Compressed()
	if err != nil {
		return err
	}
	bundleImage, err := b.publishable("-supervisor", image)
	if err != nil {
		return err
	}
	schema, err := b.valuesSchema(ctx)
	if err != nil {
		return err
	}
	b.Files["supervisor-service.yaml"], err = b.fill("carvel/service.yaml.tmpl", fields{
		"ServiceID": b.ServiceID, "Version": b.Version, "Date": b.Date.UTC().Format(time.RFC3339), "Bundle": b.named("-supervisor", bundleImage), "Schema": schema,
		"Summary": b.summary(), "Maintainer": maintainer, "Home": homePage, "Icon": b.icon, "MinKubernetes": b.about.Spec.MinKubeVersion,
	})
	return err
}

// supervisorBundle locks each image that has a digest. kbld would look up any other while it installs, and imgpkg would not copy it.
func (b *builder) supervisorBundle() (Files, error) {
	lock := func(rendered, pinned string) fields {
		return fields{"image": pinned, "annotations": fields{"kbld.carvel.dev/id": rendered}}
	}
	locked, rules := []fields{lock(b.operator, b.pinnedOperator)}, []fields{}
	for _, image := range slices.Compact(slices.Sorted(maps.Values(b.Images))) {
		// By itself kbld sees only what is under a key named image.
		rules = append(rules, fields{"keyMatcher": fields{"name": "value"}, "valueMatcher": fields{"image": image}})
		if hasDigest(image) {
			locked = append(locked, lock(image, image))
		}
	}
	files := Files{}
	err := errors.Join(
		files.addYAML("config/base.yaml", documents(b.fixed, b.untrusting(b.operator))...),
		files.addYAML("config/kbld.yaml", fields{"apiVersion": "kbld.k14s.io/v1alpha1", "kind": "Config", "searchRules": rules}),
		files.addYAML(".imgpkg/images.yml", fields{"apiVersion": "imgpkg.carvel.dev/v1alpha1", "kind": "ImagesLock", "images": locked}),
	)
	for _, name := range []string{"schema.yaml", "overlay.yaml"} {
		if err == nil {
			files["config/"+name], err = b.read("carvel/" + name)
		}
	}
	return files, err
}

// valuesSchema has ytt describe the values, so that what vCenter shows is what the templates take.
func (b *builder) valuesSchema(ctx context.Context) (json.RawMessage, error) {
	tools, err := toolbox.Ensure(ctx, os.Stderr, "ytt")
	if err != nil {
		return nil, err
	}
	inspect := exec.CommandContext(ctx, tools["ytt"], "--file", b.path("carvel/schema.yaml"), "--data-values-schema-inspect", "--output", "openapi-v3")
	inspect.Stderr = os.Stderr
	output, err := inspect.Output()
	if err != nil {
		return nil, fmt.Errorf("reading config/carvel/schema.yaml with ytt: %w", err)
	}
	var document struct {
		Components struct {
			Schemas struct{ DataValues json.RawMessage }
		}
	}
	err = yaml.Unmarshal(output, &document)
	return document.Components.Schemas.DataValues, err
}
