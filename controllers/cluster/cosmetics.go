package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/status"
)

// maxVarLength keeps all vars together below the limit on annotations.
const maxVarLength = 2048

// checkCosmetics sets a bad name or var aside. If either failed the write of the cluster Secret, its token would not be renewed.
func (p *pass) checkCosmetics(ctx context.Context, current *publication) error {
	for _, key := range slices.Sorted(maps.Keys(p.cluster.Spec.Vars)) {
		if err := checkVar(key, p.cluster.Spec.Vars[key]); err != nil {
			p.problem = cmp.Or(p.problem, status.Stalled(v1alpha1.ReasonInvalidSpec, "%v", err))
		}
	}
	if current == nil || current.Name == "" || current.Name == p.displayName() {
		return nil
	}
	renamed := *current
	renamed.Name = p.displayName()
	err := p.checkFree(ctx, &renamed)
	if refusal, refused := errors.AsType[*status.Outcome](err); refused {
		p.problem, p.keptName, err = cmp.Or(p.problem, refusal), current.Name, nil
	}
	return err
}

// checkVar allows no prefix, so that a var cannot be one of Argo CD's or the operator's own annotations.
func checkVar(key, value string) error {
	if strings.Contains(key, "/") || len(validation.IsQualifiedName(key)) > 0 {
		return fmt.Errorf("spec.vars has key %q; use at most 63 letters, digits, -, _ and dots, with a letter or a digit at each end", key)
	}
	if len(value) > maxVarLength {
		return fmt.Errorf("spec.vars.%s has %d bytes, and the limit is %d", key, len(value), maxVarLength)
	}
	return nil
}

func (p *pass) displayName() string {
	if p.cluster.Spec.Connection.InCluster != nil {
		return argocd.InClusterName
	}
	return cmp.Or(p.keptName, p.cluster.Spec.DisplayName, p.cluster.Name)
}
