package install

import (
	"fmt"

	"golang.org/x/mod/semver"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/manifest"
)

func (r *rendering) writeRepositories() error {
	declared := map[string]int{}
	for i, repository := range r.spec.Repositories {
		if err := argocd.CheckRepository(repository); err != nil {
			return fmt.Errorf("spec.repositories[%d]: %w", i, err)
		}
		if argocd.RepositoryType(repository) == v1alpha1.RepositoryOCI && semver.Compare(semver.MajorMinor(r.Version), "v3.1") < 0 {
			return fmt.Errorf("spec.repositories[%d]: type oci needs Argo CD 3.1; for charts, set type: helm", i)
		}
		name := argocd.RepositorySecretName(repository)
		if earlier, twice := declared[name]; twice {
			return fmt.Errorf("spec.repositories[%d] and [%d] are the same repository; remove one", earlier, i)
		}
		declared[name] = i

		if credentials, read := r.Credentials.Repositories[i]; read || repository.SecretRef == nil {
			r.add(argocd.RepositorySecret(r.Home, repository, credentials))
		} else {
			r.Kept = append(r.Kept, manifest.Stub(manifest.Secret, r.Home, name))
		}
	}
	return nil
}
