package toolbox

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// patch replaces one piece of text in the module that provides a tool.
type patch struct {
	file, from, to string
}

// patchedModFile copies the tool's source into work, patches the copy, and
// returns a go.mod that builds from it. The module cache is read-only.
func (p pin) patchedModFile(ctx context.Context, work string) (string, error) {
	if _, err := p.runGo(ctx, "mod", "download", p.provider); err != nil {
		return "", err
	}
	original, err := p.runGo(ctx, "list", "-m", "-f", "{{.Dir}}", p.provider)
	if err != nil {
		return "", err
	}
	source, module := filepath.Join(work, "source"), filepath.Join(work, "module")
	if err := os.CopyFS(source, os.DirFS(strings.TrimSpace(string(original)))); err != nil {
		return "", fmt.Errorf("copy the source: %w", err)
	}
	if err := p.patch.apply(source); err != nil {
		return "", err
	}
	if err := os.CopyFS(module, os.DirFS(p.moduleDir)); err != nil {
		return "", fmt.Errorf("copy the tool's module: %w", err)
	}
	modFile := filepath.Join(module, "go.mod")
	_, err = p.runGo(ctx, "mod", "edit", "-replace", p.provider+"="+source, modFile)
	return modFile, err
}

func (p *patch) apply(source string) error {
	path := filepath.Join(source, p.file)
	text, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("patch: %w", err)
	}
	if count := strings.Count(string(text), p.from); count != 1 {
		return fmt.Errorf("patch: %s holds %s %d times, not once", p.file, p.from, count)
	}
	return os.WriteFile(path, []byte(strings.Replace(string(text), p.from, p.to, 1)), 0o644)
}
