package packaging

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"text/template"

	"sigs.k8s.io/yaml"

	"github.com/argofleet/argofleet/hack/scratch"
)

// Files holds contents by relative path, with forward slashes.
type Files map[string][]byte

// Write saves the files under a folder.
func (f Files) Write(dir string) error {
	for name, content := range f {
		target := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(target, content, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// ReadFiles reads all that is under a folder.
func ReadFiles(dir string) (Files, error) {
	files, tree := Files{}, os.DirFS(dir)
	return files, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name], err = fs.ReadFile(tree, name)
		}
		return err
	})
}

func (f Files) include(folder string, others Files) {
	for name, content := range others {
		f[path.Join(folder, name)] = content
	}
}

// under returns the files as entries of an archive, in a folder.
func (f Files) under(folder string) map[string]scratch.File {
	entries := map[string]scratch.File{}
	for name, content := range f {
		entries[path.Join("/", folder, name)] = scratch.Text(string(content))
	}
	return entries
}

// addYAML appends documents to a file. It leaves out a status, which Go's types write even when it is empty.
func (f Files) addYAML(name string, documents ...any) error {
	for _, document := range documents {
		text, err := json.Marshal(document)
		if err != nil {
			return err
		}
		var fields map[string]json.RawMessage
		if err := json.Unmarshal(text, &fields); err != nil {
			return err
		}
		delete(fields, "status")
		if text, err = yaml.Marshal(fields); err != nil {
			return err
		}
		if len(f[name]) > 0 {
			f[name] = append(f[name], "---\n"...)
		}
		f[name] = append(f[name], text...)
	}
	return nil
}

func documents(objects []object, more ...any) []any {
	all := make([]any, 0, len(objects)+len(more))
	for _, object := range objects {
		all = append(all, object)
	}
	return append(all, more...)
}

// fill runs one of config's templates. In it, json writes a value so that YAML reads it back as it was.
func (s *source) fill(name string, values any) ([]byte, error) {
	asJSON := func(value any) (string, error) {
		text, err := json.Marshal(value)
		return string(text), err
	}
	parsed, err := template.New(path.Base(name)).Funcs(template.FuncMap{"json": asJSON}).Option("missingkey=error").ParseFiles(s.path(name))
	if err != nil {
		return nil, err
	}
	var filled bytes.Buffer
	err = parsed.Execute(&filled, values)
	return filled.Bytes(), err
}
