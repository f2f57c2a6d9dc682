// Command embed copies Argo CD's manifests to where the manager's build embeds
// them from. They come out of the Go modules that the project depends on, so
// go.sum vouches for them. Run it from the root of the checkout.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/argofleet/argofleet/internal/release"
)

const target = "internal/release/embedded"

// dependencies maps each Argo CD module to the folder whose go.mod pins it.
var dependencies = map[string]string{
	"github.com/argoproj/argo-cd/v2": ".",
	"github.com/argoproj/argo-cd/v3": "hack/tools/argocd",
}

func main() {
	log.SetFlags(0)
	if err := run(context.Background()); err != nil {
		log.Fatal("embed: ", err)
	}
}

func run(ctx context.Context) error {
	var versions []string
	for module, pinnedIn := range dependencies {
		version, err := copyFromModule(ctx, module, pinnedIn)
		if err != nil {
			return fmt.Errorf("%s: %w", module, err)
		}
		versions = append(versions, version)
	}
	return removeOthers(versions)
}

func copyFromModule(ctx context.Context, module, pinnedIn string) (version string, err error) {
	command := exec.CommandContext(ctx, "go", "mod", "download", "-json", module)
	command.Dir, command.Stderr = pinnedIn, os.Stderr
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("downloading: %w: %s", err, output)
	}
	var download struct{ Version, Dir string }
	if err := json.Unmarshal(output, &download); err != nil {
		return "", fmt.Errorf("reading the answer of go mod download: %w", err)
	}
	files := map[string]string{"LICENSE": "LICENSE", release.InstallFile: "manifests/" + release.InstallFile}
	for name, source := range files {
		content, err := os.ReadFile(filepath.Join(download.Dir, source))
		if err != nil {
			return "", err
		}
		if err := release.Store(target, download.Version, name, content); err != nil {
			return "", err
		}
	}
	return download.Version, nil
}

// removeOthers keeps an earlier build's releases out of this one.
func removeOthers(versions []string) error {
	entries, err := os.ReadDir(target)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.IsDir() && !slices.Contains(versions, entry.Name()) {
			if err := os.RemoveAll(filepath.Join(target, entry.Name())); err != nil {
				return err
			}
		}
	}
	return nil
}
