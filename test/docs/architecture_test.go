package docs

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing"
)

func TestThePictureOfTheTreeHasEveryFolder(t *testing.T) {
	picture := matches("(?s)```text(.*?)```", read(t, "docs/contributing/architecture.md"))[0]
	for _, file := range glob("cmd/*/*.go", "controllers/*/*.go", "internal/*/*.go", "internal/*/*/*.go") {
		if folder := path.Dir(file); !strings.Contains(picture, path.Base(folder)+"/") {
			t.Fatalf("docs/contributing/architecture.md does not show %s", folder)
		}
	}
}

func TestEachPathInTheArchitectureExists(t *testing.T) {
	// These are what the page gives paths from.
	roots := []string{
		".", "api/v1alpha1", "internal", "internal/cli", "internal/cloud", "internal/cluster/registration",
		"internal/delivery", "internal/delivery/gate",
	}
	for _, name := range matches("`((?:[\\w-]+/)+[\\w.-]+|\\w+\\.go)`", read(t, "docs/contributing/architecture.md")) {
		exists := slices.ContainsFunc(roots, func(root string) bool {
			_, err := fs.Stat(checkout, path.Join(root, name))
			return err == nil
		})
		if !exists && name != "testing/synctest" {
			t.Errorf("docs/contributing/architecture.md names %s, which does not exist", name)
		}
	}
}
