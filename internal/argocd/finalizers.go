package argocd

import (
	"slices"
	"strings"
)

// FinalizerCascade makes Argo CD delete what an Application deployed, before the Application goes.
const FinalizerCascade = "resources-finalizer.argocd.argoproj.io"

// IsCascade reports whether a finalizer is one of the forms of FinalizerCascade.
func IsCascade(finalizer string) bool {
	name, _, _ := strings.Cut(finalizer, "/")
	return name == FinalizerCascade
}

// WithoutFinalizers returns the finalizers that are not Argo CD's. Its own make
// a deletion cascade to the workloads, or run delete hooks.
func WithoutFinalizers(finalizers []string) []string {
	return slices.DeleteFunc(slices.Clone(finalizers), func(finalizer string) bool {
		name, _, _ := strings.Cut(finalizer, "/")
		return strings.HasSuffix(name, ".argocd.argoproj.io")
	})
}
