//go:build pods && linux

package pods

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"

	"github.com/argofleet/argofleet/hack/toolbox"
)

// release is a version of Argo CD that the toolbox can build.
type release struct {
	version string
	// tool names both the toolbox's entry and its folder under hack/tools.
	tool   string
	module string
}

var (
	current  = release{version: "v3.2.11", tool: "argocd", module: "github.com/argoproj/argo-cd/v3"}
	previous = release{version: "v2.14.21", tool: "argocd-v2", module: "github.com/argoproj/argo-cd/v2"}

	redisImageLine = regexp.MustCompile(`image: (\S*redis:\S+)`)
)

func (r release) argoCDTag() string {
	return "quay.io/argoproj/argocd:" + r.version
}

// source returns the release's folder in the module cache.
func (r release) source(ctx context.Context) (string, error) {
	root, err := toolbox.Root()
	if err != nil {
		return "", err
	}
	download := exec.CommandContext(ctx, "go", "mod", "download", "-json", r.module)
	download.Dir, download.Stderr = filepath.Join(root, "hack", "tools", r.tool), os.Stderr
	output, err := download.Output()
	if err != nil {
		return "", fmt.Errorf("download %s: %w\n%s", r.module, err, output)
	}
	var module struct{ Version, Dir string }
	if err := json.Unmarshal(output, &module); err != nil {
		return "", fmt.Errorf("read the answer of go mod download: %w", err)
	}
	if module.Version != r.version {
		return "", fmt.Errorf("hack/tools/%s pins %s; change %s in test/pods to match", r.tool, module.Version, r.version)
	}
	return module.Dir, nil
}

// redisTag is the image that a release's manifests ask for.
func redisTag(source string) (string, error) {
	manifests, err := os.ReadFile(filepath.Join(source, "manifests", "namespace-install.yaml"))
	if err != nil {
		return "", err
	}
	match := redisImageLine.FindSubmatch(manifests)
	if match == nil {
		return "", fmt.Errorf("the manifests in %s name no Redis image", source)
	}
	tag := string(match[1])
	if filepath.Base(tag) == tag {
		tag = "docker.io/library/" + tag
	}
	return tag, nil
}
