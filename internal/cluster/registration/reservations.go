package registration

import (
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/argofleet/argofleet/internal/cluster/connection"
)

// recheckReservation is how soon the loser looks again, since no watch tells of a reservation that is given up.
const recheckReservation = 2 * time.Second

// reservations holds a server for one resource from its first write there until its
// cluster Secret holds it. Otherwise two resources for one server would each make an account.
type reservations struct {
	mutex sync.Mutex
	held  map[types.NamespacedName]reservation
}

type reservation struct {
	instance types.NamespacedName
	// server is in its canonical form.
	server string
}

// reserve returns the resource that holds the server: the one that asks, unless another came first.
func (r *reservations) reserve(cluster, instance types.NamespacedName, server string) types.NamespacedName {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	wanted := reservation{instance, connection.Canonical(server)}
	for holder, held := range r.held {
		if held == wanted {
			return holder
		}
	}
	if r.held == nil {
		r.held = map[types.NamespacedName]reservation{}
	}
	r.held[cluster] = wanted
	return cluster
}

// keepOnly releases a reservation that the resource's source can no longer make good.
func (r *reservations) keepOnly(cluster types.NamespacedName, source *source) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if source.unusable != nil || r.held[cluster].server != connection.Canonical(source.Server) {
		delete(r.held, cluster)
	}
}

func (r *reservations) release(cluster types.NamespacedName) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	delete(r.held, cluster)
}
