package instance

import (
	"cmp"
	"context"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/install"
	"github.com/argofleet/argofleet/internal/status"
)

// revokeUntrusted takes back what was granted before trust was withdrawn.
// While Argo CD keeps its cluster roles, so does anyone who can write to its namespace.
func (p *pass) revokeUntrusted(ctx context.Context) error {
	if p.Trust.Trusts(p.instance.Namespace) {
		return nil
	}
	return p.prune(ctx, p.home.Cache, clusterScopedKinds(), nil)
}

func (p *pass) checkTrust(ctx context.Context) error {
	if err := p.revokeUntrusted(ctx); err != nil {
		return err
	}
	return notPermitted(cmp.Or(p.Trust.CheckInstance(p.instance), p.Trust.CheckDiscovery(p.instance)))
}

// checkRendered judges the final objects, so that no field can get around it.
func (p *pass) checkRendered(rendered *install.Rendered) error {
	namespace := p.instance.Namespace
	return notPermitted(cmp.Or(p.Trust.CheckPatched(namespace, rendered.Patched), p.Trust.CheckObjects(namespace, rendered.Objects)))
}

func notPermitted(refusal error) error {
	if refusal == nil {
		return nil
	}
	return status.Stalled(v1alpha1.ReasonNotPermitted, "%v", refusal)
}
