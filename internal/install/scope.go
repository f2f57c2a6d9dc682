package install

import (
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/manifest"
	"github.com/argofleet/argofleet/internal/names"
)

func (r *rendering) applyScope() error {
	if r.spec.Scope == v1alpha1.ScopeCluster {
		r.renameClusterRoles()
		return nil
	}
	r.drop(func(object manifest.Object) bool { return manifest.ClusterScoped(manifest.KindOf(object)) })
	return r.confine()
}

// renameClusterRoles lets several instances share a cluster.
func (r *rendering) renameClusterRoles() {
	suffix := "-" + names.Hash(r.Home)
	for _, object := range r.objects {
		switch object := object.(type) {
		case *rbacv1.ClusterRole:
			object.Name += suffix
		case *rbacv1.ClusterRoleBinding:
			object.Name += suffix
			object.RoleRef.Name += suffix
			for i := range object.Subjects {
				object.Subjects[i].Namespace = r.Home
			}
		}
	}
}

// confine lets Argo CD deploy into its own namespace, which upstream's roles do
// not. It gets the built-in edit role: no more than the resource's author has.
func (r *rendering) confine() error {
	inCluster, err := argocd.InCluster(r.spec.Scope, r.Home).Secret(r.Home, argocd.InClusterSecretName)
	if err != nil {
		return err
	}
	r.add(inCluster, &rbacv1.RoleBinding{
		TypeMeta:   manifest.TypeMeta(manifest.RoleBinding),
		ObjectMeta: r.meta("argocd-edit"),
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: manifest.ClusterRole.Kind, Name: "edit"},
		Subjects: []rbacv1.Subject{
			{Kind: rbacv1.ServiceAccountKind, Namespace: r.Home, Name: ControllerName},
			{Kind: rbacv1.ServiceAccountKind, Namespace: r.Home, Name: ServerName},
		},
	})
	return nil
}
