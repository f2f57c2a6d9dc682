// Package crd holds the generated CRDs, for programs that validate resources without an API server.
package crd

import "embed"

// Bases has one file in the folder bases for each kind.
//
//go:embed bases/*.yaml
var Bases embed.FS
