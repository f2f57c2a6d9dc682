package scratch

import (
	"archive/tar"
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

const tag = "registry.example.com/argofleet:dev"

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// fakeProgram writes just the headers of an executable, so that the tests run on any system.
func fakeProgram(t *testing.T, machine elf.Machine, segment elf.ProgType) string {
	t.Helper()
	header := elf.Header64{
		Type: uint16(elf.ET_EXEC), Machine: uint16(machine), Version: 1,
		Ehsize: 64, Phoff: 64, Phentsize: 56, Phnum: 1,
	}
	copy(header.Ident[:], elf.ELFMAG+"\x02\x01\x01")
	content := must(binary.Append(nil, binary.LittleEndian, header))(t)
	content = must(binary.Append(content, binary.LittleEndian, elf.Prog64{Type: uint32(segment)}))(t)
	path := filepath.Join(t.TempDir(), "manager")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func save(t *testing.T, image Image) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "new", "image.tar")
	if err := image.Write(path, tag); err != nil {
		t.Fatal(err)
	}
	return path
}

func load(t *testing.T, path string) v1.Image {
	t.Helper()
	return must(tarball.ImageFromPath(path, new(must(name.NewTag(tag))(t))))(t)
}

func expectFiles(t *testing.T, image v1.Image, want ...string) {
	t.Helper()
	var got []string
	for _, layer := range must(image.Layers())(t) {
		reader := tar.NewReader(must(layer.Uncompressed())(t))
		for {
			header, err := reader.Next()
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				t.Fatal(err)
			}
			got = append(got, fmt.Sprintf("%s %o %d %d%s", header.Name, header.Mode, header.Uid, header.Size, header.Linkname))
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got the files %q, want %q", got, want)
	}
}

func TestOperatorImageHoldsOnlyTheManagerAndIsNotRoot(t *testing.T) {
	image := load(t, save(t, must(Operator(fakeProgram(t, elf.EM_AARCH64, elf.PT_LOAD)))(t)))
	expectFiles(t, image, "manager 755 0 120")
	file := must(image.ConfigFile())(t)
	got := fmt.Sprint(file.Platform(), " ", file.Config.User, " ", file.Config.Entrypoint)
	if want := "linux/arm64 65532:65532 [/manager]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestSameBinaryGivesSameBytes(t *testing.T) {
	first, second := fakeProgram(t, elf.EM_X86_64, elf.PT_LOAD), fakeProgram(t, elf.EM_X86_64, elf.PT_LOAD)
	if err := errors.Join(os.Chmod(second, 0o700), os.Chtimes(second, time.Time{}, time.Now().Add(-time.Hour))); err != nil {
		t.Fatal(err)
	}
	one, other := save(t, must(Operator(first))(t)), save(t, must(Operator(second))(t))
	if !bytes.Equal(must(os.ReadFile(one))(t), must(os.ReadFile(other))(t)) {
		t.Error("the tarballs differ")
	}
	if created := must(load(t, one).ConfigFile())(t).Created; created.Unix() != 0 {
		t.Errorf("the image holds the time %s", created)
	}
}

func TestFoldersComeBeforeTheirFiles(t *testing.T) {
	image := load(t, save(t, Image{Files: map[string]File{
		"/home/user/notes": Text("abc"), "/home/user": Folder(0o700, 999), "/bin/link": Link("->target"),
	}}))
	expectFiles(t, image, "bin 755 0 0", "bin/link 777 0 0->target", "home 755 0 0", "home/user 700 999 0", "home/user/notes 644 0 3")
}

func TestUnfitBinaryIsRefusedWithTheFix(t *testing.T) {
	for path, fix := range map[string]string{
		fakeProgram(t, elf.EM_X86_64, elf.PT_INTERP): "CGO_ENABLED=0",
		fakeProgram(t, elf.EM_MIPS, elf.PT_LOAD):     "amd64 or arm64",
		filepath.Join(t.TempDir(), "absent"):         "make dist",
		"operator.go":                                "GOOS=linux",
	} {
		if _, err := Operator(path); err == nil || !strings.Contains(err.Error(), fix) {
			t.Errorf("got %v, want a mention of %s", err, fix)
		}
	}
}

func TestBadNamesWriteNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "image.tar")
	if err := (Image{}).Write(path, "argofleet"); err == nil {
		t.Error("a name with no registry or tag was accepted")
	}
	if err := (Image{Files: map[string]File{"manager": Text("")}}).Write(path, tag); err == nil {
		t.Error("a relative path was accepted")
	}
	if _, err := os.Stat(path); err == nil {
		t.Error("a tarball was written")
	}
}
