package registration

import (
	"cmp"
	"context"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/internal/kube/status"
)

// checkFree refuses a name or an address that Argo CD already knows.
// Under adopt, next takes a hand-made Secret's place.
func (r *Registration) checkFree(ctx context.Context, next *clusterSecret) error {
	if r.ArgoCD == nil {
		return nil // Argo CD never sees its Secret.
	}
	if r.Connection.InCluster == nil {
		if err := argocd.CheckRemote(next.Cluster); err != nil {
			return status.Stalled(v1alpha1.ReasonInvalidSpec, "%v", err)
		}
	}
	// Only an owner that has no cluster Secret yet can adopt one.
	mayAdopt := r.ArgoCD.Adopt && next.secretName == ""
	rivals, err := r.ArgoCD.Claims.Rivals(ctx, manifest.Key(r.Owner), next.Cluster)
	if err == nil && mayAdopt && len(rivals) == 0 {
		// The one to adopt may have been made just now, and there would be no second chance.
		if wait := r.ArgoCD.Claims.Renew(manifest.Key(r.Owner), next.Cluster); wait > 0 {
			return status.Undecided("looking for a cluster Secret to adopt").RecheckAfter(wait)
		}
		rivals, err = r.ArgoCD.Claims.Rivals(ctx, manifest.Key(r.Owner), next.Cluster)
	}
	if err != nil {
		return err
	}
	adopted, err := next.CheckFree(rivals, cmp.Or(next.secretName, r.Store.Name), mayAdopt)
	if err != nil {
		return conflict("%v", err)
	}
	if adopted != nil {
		// It keeps its name, and its spelling of the server, by which Applications know the cluster.
		next.secretName, next.Server = adopted.Name, string(adopted.Data["server"])
		r.applier.Takes = func(object manifest.Object) bool { return object.GetName() == adopted.Name }
	}
	return nil
}

// conflict is Stalled, since only a person can say which of the two is to go.
func conflict(format string, args ...any) error {
	return status.Stalled(v1alpha1.ReasonConflict, format, args...)
}
