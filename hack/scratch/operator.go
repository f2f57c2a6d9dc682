package scratch

import (
	"debug/elf"
	"fmt"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

var architectures = map[elf.Machine]string{elf.EM_X86_64: "amd64", elf.EM_AARCH64: "arm64"}

// Operator describes the operator's image. The manager has CA roots compiled in, so it is the only file.
func Operator(binary string) (Image, error) {
	architecture, err := staticArchitecture(binary)
	if err != nil {
		return Image{}, err
	}
	return Image{
		Architecture: architecture,
		Files:        map[string]File{"/manager": Program(binary)},
		Config: v1.Config{
			// A number, because the kubelet cannot check runAsNonRoot against a name.
			User:       "65532:65532",
			Entrypoint: []string{"/manager"},
			Labels: map[string]string{
				"org.opencontainers.image.source":   "https://github.com/argofleet/argofleet",
				"org.opencontainers.image.licenses": "Apache-2.0",
			},
		},
	}, nil
}

// staticArchitecture refuses now what would otherwise fail in a pod, with a misleading "no such file".
func staticArchitecture(binary string) (string, error) {
	program, err := elf.Open(binary)
	if err != nil {
		return "", fmt.Errorf("%s is not a Linux program; build it with GOOS=linux, as `make dist` does: %w", binary, err)
	}
	defer func() { _ = program.Close() }() // It was only read.
	for _, segment := range program.Progs {
		if segment.Type == elf.PT_INTERP {
			return "", fmt.Errorf("%s needs shared libraries, and the image has none; build it with CGO_ENABLED=0, as `make dist` does", binary)
		}
	}
	architecture, known := architectures[program.Machine]
	if !known {
		return "", fmt.Errorf("%s is for %s; build it for amd64 or arm64", binary, program.Machine)
	}
	return architecture, nil
}
