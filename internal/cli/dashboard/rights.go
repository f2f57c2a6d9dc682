package dashboard

import (
	"cmp"
	"context"
	"fmt"

	authorizationv1 "k8s.io/api/authorization/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
)

// rights returns the verbs that the user's RBAC allows on a WorkloadApp, or on a whole cluster.
// It only decides what the page offers: the API server judges each action again.
func (a *actor) rights(ctx context.Context, of subject) ([]verb, error) {
	allowed := []verb{}
	if of.Workload == "" {
		patches, err := a.may(ctx, "patch", "managedclusters", of.Namespace, of.Cluster)
		if patches {
			allowed = append(allowed, hold, release)
		}
		return allowed, err
	}
	patches, patchErr := a.may(ctx, "patch", "workloadapps", of.Namespace, of.Workload)
	decides, decideErr := a.may(ctx, "create", "rolloutdecisions", of.Namespace, "")
	if patches {
		allowed = append(allowed, hold, release)
	}
	if decides {
		allowed = append(allowed, approve)
	}
	// The admission policy leaves the other decisions to those who could make them by editing the spec.
	if decides && patches {
		allowed = append(allowed, undo, retry, promote)
	}
	return allowed, cmp.Or(patchErr, decideErr)
}

func (a *actor) may(ctx context.Context, verb, resource, namespace, name string) (bool, error) {
	review := &authorizationv1.SelfSubjectAccessReview{}
	review.Spec.ResourceAttributes = &authorizationv1.ResourceAttributes{
		Verb: verb, Group: v1alpha1.GroupVersion.Group, Resource: resource, Namespace: namespace, Name: name,
	}
	if err := a.Cluster.Create(ctx, review); err != nil {
		return false, fmt.Errorf("asking whether you may %s %s: %w", verb, resource, err)
	}
	return review.Status.Allowed, nil
}
