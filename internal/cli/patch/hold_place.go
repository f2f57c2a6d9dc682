package patch

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/cli/output"
	"github.com/argofleet/argofleet/internal/cli/session"
	"github.com/argofleet/argofleet/internal/fleet"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/internal/kube/names"
)

// place refuses where nothing would carry a hold out. A person who believed in it would go on to edit by hand.
func (h *holder) place(ctx context.Context, resource client.Object) (v1alpha1.Holds, string, error) {
	holds, hold := v1alpha1.HoldsOf(resource), h.asked
	var err error
	// A cluster's hold is carried out by its WorkloadApps, so it works while the cluster is suspended.
	switch typed := resource.(type) {
	case *argocd.Application:
		if _, owned := manifest.WorkloadOwner.Of(typed); !owned {
			err = errors.New("no WorkloadApp made it, so a hold would do nothing; turn its auto-sync off in Argo CD")
		}
	case *v1alpha1.WorkloadApp:
		if !hold.Freeze {
			hold.Cluster, err = h.checkTarget(ctx, typed)
		}
	}
	if err != nil {
		return nil, "", err
	}
	for _, old := range holds {
		repeated := sameScope(old, hold) && old.Freeze == hold.Freeze && old.By == hold.By &&
			(hold.Reason == "" || hold.Reason == old.Reason)
		if repeated || old.Malformed {
			return holds, "it is held already" + list("Its holds", resource, holds), nil
		}
	}
	effect := "the operator will turn auto-sync off for " + scope(resource, hold) +
		", and keep hand edits, until you run release. A sync under way goes on"
	if hold.Freeze && session.CheckActive(resource) != nil {
		effect = "it is suspended, so Argo CD GOES ON SYNCING it. The freeze acts once you remove spec.suspend"
	}
	return append(holds, hold), effect + list("Its other holds", resource, holds), nil
}

// checkTarget refuses a typo, and returns the cluster's name as the operator has it.
func (h *holder) checkTarget(ctx context.Context, workload *v1alpha1.WorkloadApp) (string, error) {
	if err := session.CheckActive(workload); err != nil || h.asked.Covers("", "") {
		return "", err
	}
	known, err := fleet.ReadNames(ctx, h.Cluster, workload)
	if app := h.asked.App; app != "" && !known.Apps.Has(app) {
		return "", fmt.Errorf("it has no app %q; %s", app, choices(sets.List(known.Apps)))
	}
	if h.asked.Cluster == "" {
		return "", nil
	}
	clusters := sets.List(known.Clusters)
	cluster, ambiguous := fleet.FindCluster(h.asked.Cluster, workload.Namespace, clusters)
	switch {
	case cluster != "" || ambiguous != nil:
		return cluster, ambiguous
	case err == nil:
		return "", h.noSuchCluster(choices(clusters))
	}
	return h.trustCluster(workload, err)
}

// trustCluster is for a user who may read nothing but the WorkloadApp. Its spec still says where its clusters are.
func (h *holder) trustCluster(workload *v1alpha1.WorkloadApp, unread error) (string, error) {
	cluster, err := fleet.FindCluster(h.asked.Cluster, workload.Namespace, fleet.Namesakes(workload, h.asked.Cluster))
	if cluster == "" && err == nil {
		return "", h.noSuchCluster("check spec.clusters")
	} else if err == nil {
		h.Note("warning: check in status that it has a cluster %s, since its rollouts cannot be read: %v",
			cluster, unread)
	}
	return cluster, err
}

func (h *holder) noSuchCluster(advice string) error {
	return fmt.Errorf("it has no cluster %q; %s", h.asked.Cluster, advice)
}

func choices(known []string) string {
	if len(known) == 0 {
		return "it has none yet"
	}
	return "it has " + output.OneLine(names.List(known, maxNamed))
}
