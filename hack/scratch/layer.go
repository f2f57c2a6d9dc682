package scratch

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"time"
)

var epoch = time.Unix(0, 0).UTC()

// File is an entry in an image's file system.
type File struct {
	kind    byte
	mode    int64
	owner   int
	source  string
	content []byte
	target  string
}

// Program is an executable copy of a local file.
func Program(source string) File {
	return File{kind: tar.TypeReg, mode: 0o755, source: source}
}

// Text is a file that everyone may read.
func Text(content string) File {
	return File{kind: tar.TypeReg, mode: 0o644, content: []byte(content)}
}

// Link is a symbolic link.
func Link(target string) File {
	return File{kind: tar.TypeSymlink, mode: 0o777, target: target}
}

// Folder is a folder with Unix mode bits, whose user and group are both owner.
func Folder(mode int64, owner int) File {
	return File{kind: tar.TypeDir, mode: mode, owner: owner}
}

// Tgz packs files as a compressed tar.
func Tgz(files map[string]File) ([]byte, error) {
	plain, err := archive(files)
	if err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	if _, err := writer.Write(plain); err != nil {
		return nil, err
	}
	err = writer.Close()
	return packed.Bytes(), err
}

// archive writes files in order of name, which puts each folder before its contents.
func archive(files map[string]File) ([]byte, error) {
	entries := maps.Clone(files)
	for name := range files {
		if !path.IsAbs(name) || path.Clean(name) != name || name == "/" {
			return nil, fmt.Errorf("%q is not a clean, absolute path", name)
		}
		for dir := path.Dir(name); dir != "/"; dir = path.Dir(dir) {
			if _, listed := entries[dir]; !listed {
				entries[dir] = Folder(0o755, 0)
			}
		}
	}
	var layer bytes.Buffer
	writer := tar.NewWriter(&layer)
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if err := entries[name].write(writer, name[1:]); err != nil {
			return nil, fmt.Errorf("add %s: %w", name, err)
		}
	}
	err := writer.Close()
	return layer.Bytes(), err
}

func (f File) write(writer *tar.Writer, name string) (err error) {
	if f.source != "" {
		if f.content, err = os.ReadFile(f.source); err != nil {
			return err
		}
	}
	err = writer.WriteHeader(&tar.Header{
		Name: name, Typeflag: f.kind, Linkname: f.target, Size: int64(len(f.content)),
		Mode: f.mode, Uid: f.owner, Gid: f.owner, ModTime: epoch,
	})
	if err != nil {
		return err
	}
	_, err = writer.Write(f.content)
	return err
}
