package rig

import (
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	authorization "k8s.io/client-go/kubernetes/typed/authorization/v1"
)

// What a cluster makes of a token.
const (
	Allowed      = "allowed"
	Forbidden    = "forbidden"
	Unauthorized = "unauthorized"
)

// Try says whether a token may create Deployments in a namespace.
func (c *Cluster) Try(t testing.TB, token, namespace string) string {
	t.Helper()
	config := c.Config()
	config.BearerToken = token
	reviews, err := authorization.NewForConfig(config)
	Must(t, err)
	review, err := reviews.SelfSubjectAccessReviews().Create(t.Context(), &authorizationv1.SelfSubjectAccessReview{
		Spec: authorizationv1.SelfSubjectAccessReviewSpec{
			ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: "create", Group: "apps", Resource: "deployments", Namespace: namespace},
		},
	}, metav1.CreateOptions{})
	if token == "" || apierrors.IsUnauthorized(err) {
		return Unauthorized
	}
	if Must(t, err); review.Status.Allowed {
		return Allowed
	}
	return Forbidden
}

// AwaitTry waits until Try gives this answer.
func (c *Cluster) AwaitTry(t testing.TB, token, namespace, want string) {
	t.Helper()
	Becomes(t, "the token, in namespace "+namespace+",", want, func() string { return c.Try(t, token, namespace) })
}
