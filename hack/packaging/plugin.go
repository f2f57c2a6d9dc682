package packaging

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/argofleet/argofleet/hack/scratch"
)

const pluginName = "kubectl-" + product

// pluginArchive is the plugin for one platform, as Krew's manifest describes it.
type pluginArchive struct{ OS, Architecture, Name, Program, Checksum string }

func (b *builder) addPlugin() error {
	programs, _ := filepath.Glob(filepath.Join(b.Programs, "*_*", pluginName+"*"))
	var archives []pluginArchive
	for _, program := range programs {
		platform := filepath.Base(filepath.Dir(program))
		archive := pluginArchive{Name: fmt.Sprintf("%s_%s_%s.tar.gz", pluginName, b.Version, platform), Program: filepath.Base(program)}
		archive.OS, archive.Architecture, _ = strings.Cut(platform, "_")
		license, err := b.read("../LICENSE")
		if err != nil {
			return err
		}
		packed, err := scratch.Tgz(map[string]scratch.File{"/" + archive.Program: scratch.Program(program), "/LICENSE": scratch.Text(string(license))})
		if err != nil {
			return err
		}
		b.Files[archive.Name], archive.Checksum = packed, fmt.Sprintf("%x", sha256.Sum256(packed))
		archives = append(archives, archive)
	}
	var err error
	b.Files["krew.yaml"], err = b.fill("krew/argofleet.yaml.tmpl", fields{"Tag": b.tag(), "Home": homePage, "Archives": archives})
	return err
}
