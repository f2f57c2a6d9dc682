package toolbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// The environment variables that give the lab another Argo CD than the pinned one.
const (
	ArgoCDVariable    = "ARGOFLEET_LAB_ARGOCD"
	ManifestsVariable = "ARGOFLEET_LAB_MANIFESTS"
	HelmVariable      = "ARGOFLEET_LAB_HELM"
	// OtherVariables names all three, for a message.
	OtherVariables = ArgoCDVariable + ", " + ManifestsVariable + " and " + HelmVariable

	seeOther = `see "Another Argo CD" in docs/contributing/lab.md`
)

// MetricsAddressVariable is what the lab's patch makes the application controller read.
const MetricsAddressVariable = "LAB_METRICS_ADDRESS"

var (
	argoCDImage = regexp.MustCompile(`image: \S+/argocd:(v\d+\.\d+\.\d+)\s`)
	needsHelm3  = regexp.MustCompile(`^v(2|3\.[0-4])\.`)
)

// Other is a release of Argo CD that was built by hand.
type Other struct {
	// Version is exact, as in v3.5.1.
	Version string
	// ArgoCD and Helm are programs, and Manifests is upstream's folder of that name.
	ArgoCD, Helm, Manifests string
}

// VerifyScript is a part of upstream's image. From 3.5 the repo-server runs it for every commit, even with GPG off.
func (o *Other) VerifyScript() string {
	return filepath.Join(o.Manifests, "..", "hack", "git-verify-wrapper.sh")
}

// OtherArgoCD returns the release that the environment names, once its parts are seen to match. With none it returns nil.
func OtherArgoCD(ctx context.Context) (*Other, error) {
	o := &Other{ArgoCD: os.Getenv(ArgoCDVariable), Helm: os.Getenv(HelmVariable), Manifests: os.Getenv(ManifestsVariable)}
	if *o == (Other{}) {
		return nil, nil
	}
	for _, part := range []struct {
		variable string
		check    func(context.Context) error
	}{{ManifestsVariable, o.readVersion}, {ArgoCDVariable, o.checkArgoCD}, {HelmVariable, o.checkHelm}} {
		path := os.Getenv(part.variable)
		if path == "" {
			return nil, fmt.Errorf("%s is not set: set all of %s, or none; %s", part.variable, OtherVariables, seeOther)
		}
		if !filepath.IsAbs(path) {
			return nil, fmt.Errorf("%s=%s: give an absolute path, since each test runs in its own folder", part.variable, path)
		}
		if err := part.check(ctx); err != nil {
			return nil, fmt.Errorf("%s=%s: %w; %s", part.variable, path, err, seeOther)
		}
	}
	return o, nil
}

func (o *Other) readVersion(context.Context) error {
	text, err := os.ReadFile(filepath.Join(o.Manifests, "install.yaml"))
	if err == nil {
		_, err = os.Stat(filepath.Join(o.Manifests, "ha", "namespace-install.yaml"))
	}
	if err == nil {
		_, err = exec.LookPath(o.VerifyScript())
	}
	if err != nil {
		return fmt.Errorf("name the folder manifests in a checkout of Argo CD: %w", err)
	}
	image := argoCDImage.FindSubmatch(text)
	if image == nil {
		return errors.New("its install.yaml has no image like argocd:v3.5.1, so take the folder from a release's tag")
	}
	o.Version = string(image[1])
	return nil
}

func (o *Other) checkArgoCD(ctx context.Context) error {
	program, err := os.ReadFile(o.ArgoCD)
	if err != nil {
		return fmt.Errorf("name the program argocd: %w", err)
	}
	if !bytes.Contains(program, []byte(MetricsAddressVariable)) {
		return fmt.Errorf("it lacks the patch that reads %s, and would listen on every interface", MetricsAddressVariable)
	}
	found, err := askVersion(ctx, o.ArgoCD, "version", "--client", "--short")
	if err == nil && "v"+found != o.Version {
		return fmt.Errorf("it is v%s, and the manifests are those of %s", found, o.Version)
	}
	return err
}

func (o *Other) checkHelm(ctx context.Context) error {
	major := "4"
	if needsHelm3.MatchString(o.Version) {
		major = "3"
	}
	found, err := askVersion(ctx, o.Helm, "version", "--short")
	if err == nil && !strings.HasPrefix(found, major+".") {
		return fmt.Errorf("it is v%s, and Argo CD %s needs Helm %s", found, o.Version, major)
	}
	return err
}
