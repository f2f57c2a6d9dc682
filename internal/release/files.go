package release

import (
	"bytes"
	"compress/gzip"
	"embed"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

// The files of upstream's manifests folder that a release is read from.
const (
	InstallFile = "install.yaml"
	HAFile      = "ha/namespace-install.yaml"
)

//go:embed embedded
var embedded embed.FS

// Embedded returns the releases that were built into this program, one folder each.
func Embedded() fs.FS {
	releases, err := fs.Sub(embedded, "embedded")
	if err != nil {
		panic(err) // only an invalid path fails, and this one is constant
	}
	return releases
}

// Store writes one of a release's files under dir, as a Library reads it.
func Store(dir, version, name string, content []byte) error {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	if _, err := writer.Write(content); err != nil {
		return fmt.Errorf("compressing %s: %w", name, err)
	}
	if err := writer.Close(); err != nil {
		return fmt.Errorf("compressing %s: %w", name, err)
	}
	target := filepath.Join(dir, version, filepath.FromSlash(name)+".gz")
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	return os.WriteFile(target, packed.Bytes(), 0o644)
}

func load(releases fs.FS, version, name string) ([]byte, error) {
	packed, err := fs.ReadFile(releases, path.Join(version, name)+".gz")
	if err != nil {
		return nil, err
	}
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", name, err)
	}
	return io.ReadAll(reader)
}
