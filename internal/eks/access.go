package eks

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	awseks "github.com/aws/aws-sdk-go-v2/service/eks"
)

// SyncAccess makes the access entries tagged with owner match wanted, and calls
// changed after each write. It never touches another entry: one that already has
// the wanted policy will do, and any other is a Conflict. A principal that
// fails does not hold up the rest, and the first failure is returned.
func (s *Service) SyncAccess(ctx context.Context, id Identity, name, owner string, wanted []Grant, changed func(verb, object string)) error {
	grants, err := indexGrants(owner, wanted)
	if err = cmp.Or(err, validateClusterName(name)); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	config, err := s.configFor(ctx, id)
	if err != nil {
		return err
	}
	if changed == nil {
		changed = func(_, _ string) {}
	}
	access := accessAPI{client: awseks.NewFromConfig(config), id: id, cluster: name, owner: owner, changed: changed}
	if failure := access.sync(ctx, grants); failure != nil {
		return s.noted(id, failure)
	}
	return nil
}

func (a accessAPI) sync(ctx context.Context, grants map[string]Grant) *Error {
	entries, failure := a.entries(ctx)
	if failure != nil {
		return failure
	}
	existing := map[string]entry{}
	for _, found := range entries {
		key := strings.ToLower(found.principal)
		if _, isWanted := grants[key]; isWanted {
			existing[key] = found
		} else if found.ours {
			failure = cmp.Or(failure, a.deleteEntry(ctx, found.principal))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(grants)) {
		if found, ok := existing[key]; ok {
			failure = cmp.Or(failure, a.syncPolicies(ctx, found, grants[key]))
		} else {
			failure = cmp.Or(failure, a.add(ctx, grants[key]))
		}
	}
	return failure
}

func (a accessAPI) add(ctx context.Context, grant Grant) *Error {
	if failure := a.createEntry(ctx, grant.PrincipalARN); failure != nil {
		return failure
	}
	return a.associate(ctx, grant.PrincipalARN, grant.policyARN())
}

// syncPolicies leaves alone a policy that no level stands for, as a person added it.
func (a accessAPI) syncPolicies(ctx context.Context, found entry, grant Grant) *Error {
	clusterWide, failure := a.policies(ctx, found.principal)
	if failure != nil {
		return failure
	}
	wanted := grant.policyARN()
	if !found.ours {
		if clusterWide[wanted] {
			return nil
		}
		return a.request("eks:AssociateAccessPolicy", found.principal).failed(Conflict,
			"its access entry is someone else's, and lacks %s for the whole cluster; add that policy, delete the entry, or remove the principal from access", policyOfLevel[grant.Level])
	}
	if !clusterWide[wanted] {
		if failure := a.associate(ctx, found.principal, wanted); failure != nil {
			return failure
		}
	}
	for _, policy := range slices.Sorted(maps.Keys(clusterWide)) {
		if policy != wanted && isLevelPolicy(policy) {
			failure = cmp.Or(failure, a.disassociate(ctx, found.principal, policy))
		}
	}
	return failure
}
