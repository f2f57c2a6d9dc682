package toolbox

import (
	"fmt"
	"os"
	"path/filepath"
)

// Root returns the top of the checkout that holds the working directory.
func Root() (string, error) {
	start, err := os.Getwd()
	if err != nil {
		return "", fmt.Errorf("find the checkout: %w", err)
	}
	for dir := start; ; dir = filepath.Dir(dir) {
		// A go.mod would not tell the root from a tool's module.
		if _, err := os.Stat(filepath.Join(dir, "hack", "toolbox")); err == nil {
			return dir, nil
		}
		if dir == filepath.Dir(dir) {
			return "", fmt.Errorf("%s is not inside a checkout of argofleet", start)
		}
	}
}
