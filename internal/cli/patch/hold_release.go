package patch

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/cli/output"
	"github.com/argofleet/argofleet/internal/fleet"
)

// release ends only holds of the resource's own, and of just the scope that was named.
func (h *holder) release(ctx context.Context, resource client.Object) (v1alpha1.Holds, string, error) {
	holds, asked := v1alpha1.HoldsOf(resource), h.asked
	if len(holds) > 0 && holds[0].Malformed && !asked.Covers("", "") {
		return nil, "", errors.New(output.OneLine(holds[0].Reason) +
			" with kubectl edit, or run release with no app and no --on, which removes it")
	}
	if workload, is := resource.(*v1alpha1.WorkloadApp); is && asked.Cluster != "" {
		known, _ := fleet.ReadNames(ctx, h.Cluster, workload) // Without its rollouts, its holds are enough to go by.
		for _, hold := range holds {
			known.Clusters.Insert(hold.Cluster)
		}
		cluster, err := fleet.FindCluster(asked.Cluster, workload.Namespace, known.Clusters.UnsortedList())
		if err != nil {
			return nil, "", err
		} else if cluster == "" {
			return nil, "", h.noSuchCluster("status names what holds each app")
		}
		asked.Cluster = cluster
	}
	ended, left := split(holds, asked)
	var effect string
	switch {
	case len(holds) == 0:
		effect = "it has no hold of its own; status names what holds each app"
	case len(ended) == 0 && asked.Freeze:
		effect = "it is not in a freeze"
	case len(ended) == 0:
		effect = "it has no hold on just " + output.OneLine(scope(resource, asked))
	case left.Covers(asked.App, asked.Cluster):
		effect = "nothing will change yet, since another hold remains"
	default:
		effect = "the operator will undo hand edits to " + scope(resource, asked) + ", and turn auto-sync on again, " +
			"unless another hold remains. An Application that was synced back by hand to an earlier rollout " +
			"stays there, until a newer rollout or a retry reaches it" + h.comesBack(ctx, resource, asked, left)
	}
	heading := "This ends"
	if len(ended) > 0 && ended[0].Malformed {
		heading = "This removes the annotation, which cannot be read, and so ends"
		effect += lines("Its text", []string{resource.GetAnnotations()[v1alpha1.AnnotationHold]})
	}
	if asked.Reason != "" {
		heading += fmt.Sprintf(" (%q)", asked.Reason)
	}
	return left, effect + list(heading, resource, ended) + list("Still held", resource, left), nil
}

// split ends the user's own holds if there are any, else other people's, and only then a freeze. So whoever is done
// with their work does not end another's with it.
func split(holds v1alpha1.Holds, asked v1alpha1.Hold) (ended, left v1alpha1.Holds) {
	for _, ends := range []func(v1alpha1.Hold) bool{
		func(hold v1alpha1.Hold) bool { return !asked.Freeze && !hold.Freeze && hold.By == asked.By },
		func(hold v1alpha1.Hold) bool { return !asked.Freeze && !hold.Freeze },
		func(hold v1alpha1.Hold) bool { return hold.Freeze },
	} {
		left = slices.DeleteFunc(slices.Clone(holds), func(hold v1alpha1.Hold) bool {
			if !sameScope(hold, asked) || !ends(hold) {
				return false
			}
			ended = append(ended, hold)
			return true
		})
		if len(ended) > 0 {
			break
		}
	}
	return ended, left
}
