package patch

import (
	"context"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/cli/session"
	"github.com/argofleet/argofleet/internal/fleet"
)

// Drain returns the command that deletes all that WorkloadApps deployed to a cluster, or under --undo, ends that.
func Drain(s *session.Session) *cobra.Command {
	var undo bool
	command := patcher{
		use: "drain MANAGEDCLUSTER", short: "Delete all that WorkloadApps deployed to a cluster",
		kinds: []fleet.Kind{fleet.Cluster}, asks: true,
		plan: func(resource client.Object) (step, error) { return drain(resource, undo) },
	}.command(s)
	command.Flags().BoolVar(&undo, "undo", false, "Install the apps again")
	return command
}

// drain changes the spec, unlike the other commands: being drained is a lasting state, and belongs in Git. An undo
// deletes nothing, so it is not confirmed.
func drain(resource client.Object, undo bool) (step, error) {
	cluster, _ := resource.(*v1alpha1.ManagedCluster)
	switch {
	case undo && !cluster.Spec.Drain:
		return step{effect: "it is not drained"}, nil
	case undo:
		const effect = "the WorkloadApps that select it will install their apps again, in order"
		return step{effect: effect, patch: setDrain(nil)}, nil
	case cluster.Spec.Drain:
		return step{effect: "it has spec.drain already"}, nil
	}
	effect := "Argo CD will DELETE all that WorkloadApps deployed there, in reverse order, " +
		"whatever their deletionPolicy"
	if v1alpha1.IsHeld(cluster) {
		effect += ", once you release it"
	}
	details := func(ctx context.Context, s *session.Session) string { return listDrained(ctx, s, cluster) }
	planned := step{effect: effect, patch: setDrain(true), destructive: true, details: details}
	return planned, session.CheckActive(cluster)
}

func setDrain(value any) session.MergePatch {
	return session.MergePatch{"spec": session.MergePatch{"drain": value}}
}
