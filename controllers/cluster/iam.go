package cluster

import (
	"context"

	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/connection"
	"github.com/argofleet/argofleet/internal/remote"
	"github.com/argofleet/argofleet/internal/status"
)

// registerIAM lets the role in before Argo CD is told to use it. An earlier account is removed as an old token would be.
func (p *pass) registerIAM(ctx context.Context, source *source, current *publication) (*publication, *status.Outcome) {
	found, role := source.aws, p.cluster.Spec.Credential.RoleARN
	endpoint := connection.Endpoint{Server: found.Endpoint, CA: found.CA}
	if found.problem != nil && current != nil {
		endpoint = current.Connection().Endpoint
	}
	// The operator does not have Argo CD's credential, and a refusal shows as well that the cluster answers.
	var probe remote.Probe
	if endpoint.Server != "" {
		probe = p.probe(rolePublished, connection.Connection{Endpoint: endpoint})
	}
	p.reportReachable(probe)
	if found.problem != nil {
		return nil, p.keepDespite(ctx, current, found.problem)
	}
	next, err := p.successor(ctx, current, endpoint)
	if err == nil && (current == nil || current.Server != next.Server) {
		err = p.checkFree(ctx, next)
	}
	if err == nil {
		next.Config.AWS = &argocd.AWSConfig{ClusterName: found.name, RoleARN: role}
		_, err = p.grantAccess(ctx, source, next)
	}
	if err != nil {
		return nil, p.keepDespite(ctx, current, status.Of(err))
	}
	if next.record = next.withoutToken(); current.hasToken() {
		next.scheduleRevocation()
	}
	if err := p.publish(ctx, current, next); err != nil {
		return nil, status.Of(err)
	}
	switch probe.Health {
	case remote.Unknown:
		return next, status.Undecided("checking %s", next.Server)
	case remote.Unreachable:
		return next, unreachable(next.Server, probe).RecheckAfter(retryRemote)
	default:
		return next, status.Ready("registered as %s; %s is let in, and only Argo CD can show that it may assume that role", next.Name, role)
	}
}
