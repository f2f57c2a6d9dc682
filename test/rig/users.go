package rig

import (
	"fmt"

	authorizationv1 "k8s.io/api/authorization/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// As binds a new user to one of the built-in roles in this namespace only, and returns that user's view of it, and name.
func (n *Namespace) As(role string) (*Namespace, string) {
	n.t.Helper()
	user := n.Name + "-" + role
	n.Apply(fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: %s},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %s}, subjects: [{kind: User, name: %[1]s}]}`, user, role))
	config := n.Cluster.Config()
	config.Impersonate.UserName = user
	limited, err := client.NewWithWatch(config, client.Options{Scheme: n.Cluster.Client.Scheme(), Mapper: n.Cluster.Client.RESTMapper()})
	Must(n.t, err)
	Becomes(n.t, user+" having its role", true, func() bool {
		return n.May(user, authorizationv1.ResourceAttributes{Namespace: n.Name, Verb: "list", Group: InstanceKind.Group, Resource: "workloadapps"})
	})
	return (&Cluster{Cluster: n.Cluster.Cluster, Client: limited}).In(n.t, n.Name), user
}

// May asks the API server whether a user, with no group, may do something.
func (n *Namespace) May(user string, action authorizationv1.ResourceAttributes) bool {
	n.t.Helper()
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{User: user, ResourceAttributes: &action}}
	Must(n.t, n.Cluster.Client.Create(n.t.Context(), review))
	return review.Status.Allowed
}
