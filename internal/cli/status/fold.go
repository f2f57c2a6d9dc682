package status

import (
	"slices"
	"strings"

	"github.com/argofleet/argofleet/internal/cli/output"
	"github.com/argofleet/argofleet/internal/fleet"
	"github.com/argofleet/argofleet/internal/kube/names"
)

// How many ready clusters, and how many apps that are on their way for one cause, get a line each.
const (
	maxReadyClusters = 8
	maxWaitingApps   = 3
)

// likeness is what the nodes on one line have in common.
type likeness struct {
	kind, reason, message string
	state                 fleet.State
	healthy               bool
}

// likenessOf also returns how many such nodes get a line each. That is zero if every one does.
func likenessOf(node *fleet.Node) (like likeness, most int) {
	like = likeness{node.Kind, node.Reason, node.Message, node.State, node.Healthy}
	switch {
	case node.Kind == fleet.Cluster.Kind && node.State == fleet.Ready && len(node.Children)+len(node.Targets) == 0:
		return likeness{kind: node.Kind, state: fleet.Ready}, maxReadyClusters
	case node.Kind != fleet.KindApp || node.Name == fleet.AllApps:
	case node.State == fleet.Ready || node.Healthy:
		return like, 1
	case row{Node: node}.colour() == output.Yellow:
		return like, maxWaitingApps
	}
	return likeness{}, 0
}

// fold puts what is well, or waits for the same thing, on one line, so that what is wrong stays on the screen.
func (t tree) fold(nodes []*fleet.Node) (folded []*fleet.Node) {
	members := map[likeness][]string{}
	for _, node := range nodes {
		like, _ := likenessOf(node)
		members[like] = append(members[like], strings.TrimSuffix(node.Name+" on "+node.Cluster, " on "))
	}
	var done []likeness
	for _, node := range nodes {
		switch like, most := likenessOf(node); {
		case t.expand || most == 0 || len(members[like]) <= most:
			folded = append(folded, node)
		case !slices.Contains(done, like):
			done, folded = append(done, like), append(folded, &fleet.Node{
				Name: names.Count(len(members[like]), like.kind), State: like.state, Healthy: like.healthy,
				Reason: like.reason, Message: strings.TrimSuffix(names.List(members[like], 6)+": "+like.message, ": "),
			})
		}
	}
	return folded
}
