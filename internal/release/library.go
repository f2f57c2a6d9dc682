// Package release finds upstream's objects for a version of Argo CD.
package release

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/semver"

	"github.com/argofleet/argofleet/internal/install"
)

// Library holds the releases at hand, each parsed once, on first use.
type Library struct {
	versions []string
	embedded map[string]func() (*install.Release, error)
}

// NewLibrary returns a library of the releases in a tree such as Embedded's.
func NewLibrary(releases fs.FS) (*Library, error) {
	folders, err := fs.ReadDir(releases, ".")
	if err != nil {
		return nil, fmt.Errorf("listing the embedded releases: %w", err)
	}
	library := &Library{embedded: map[string]func() (*install.Release, error){}}
	for _, folder := range folders {
		if version := folder.Name(); semver.IsValid(version) {
			library.versions = append(library.versions, version)
			library.embedded[version] = sync.OnceValues(func() (*install.Release, error) { return parse(releases, version) })
		}
	}
	semver.Sort(library.versions)
	return library, nil
}

// Choice is a spec's version, worked out.
type Choice struct {
	// Version is the exact version to run.
	Version string
	// Manifests is the release whose objects it runs with.
	Manifests string
}

// Choose works out a version as a user wrote it.
func (l *Library) Choose(written string) (Choice, error) {
	version := "v" + strings.TrimLeft(written, "vV")
	if l.embedded[version] != nil {
		return Choice{Version: version, Manifests: version}, nil
	}
	for _, embedded := range slices.Backward(l.versions) {
		switch semver.MajorMinor(embedded) {
		case version:
			return Choice{Version: embedded, Manifests: embedded}, nil
		case semver.MajorMinor(version):
			return Choice{Version: version, Manifests: embedded}, nil
		}
	}
	return Choice{}, fmt.Errorf("version %s is unknown; %s", written, l.describe())
}

// Get returns the objects of a chosen version.
func (l *Library) Get(choice Choice) (*install.Release, error) {
	return l.embedded[choice.Manifests]()
}

func (l *Library) describe() string {
	if len(l.versions) == 0 {
		return "this operator was built with no release embedded"
	}
	return "this operator embeds " + strings.Join(l.versions, ", ")
}

func parse(releases fs.FS, version string) (*install.Release, error) {
	text, err := load(releases, version, InstallFile)
	if err != nil {
		return nil, err
	}
	return install.ParseRelease(version, text)
}
