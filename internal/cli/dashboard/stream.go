package dashboard

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/http"
	"sync"

	"github.com/argofleet/argofleet/internal/argocd"
)

// parts is a view as JSON, in pieces that change apart: one for each resource, under KIND/NAMESPACE/NAME.
type parts map[string]json.RawMessage

// with returns a copy that has one part more.
func (p parts) with(key string, value any) parts {
	more := parts{key: json.RawMessage(argocd.JSON(value))}
	maps.Copy(more, p)
	return more
}

// since returns the parts that differ from earlier ones. One that is gone is null.
func (p parts) since(earlier parts) parts {
	changed := parts{}
	for key, part := range p {
		if !bytes.Equal(part, earlier[key]) {
			changed[key] = part
		}
	}
	for key := range earlier {
		if p[key] == nil {
			changed[key] = nil
		}
	}
	return changed
}

// stream holds the latest view. A page that is slow skips those between, and holds up no other.
type stream struct {
	mutex  sync.Mutex
	latest parts
	// outdated is closed when there is a later one.
	outdated chan struct{}
	// served is closed once a page has been sent some of the fleet.
	served     chan struct{}
	servedOnce sync.Once
}

func newStream() *stream { return &stream{outdated: make(chan struct{}), served: make(chan struct{})} }

func (s *stream) publish(view parts) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	close(s.outdated)
	s.latest, s.outdated = view, make(chan struct{})
}

func (s *stream) current() (parts, <-chan struct{}) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.latest, s.outdated
}

// ServeHTTP sends a line of JSON with every part, and then one with the changes of each later view.
func (s *stream) ServeHTTP(response http.ResponseWriter, request *http.Request) {
	response.Header().Set("Content-Type", "application/x-ndjson")
	var sent parts
	for {
		latest, outdated := s.current()
		if changed := latest.since(sent); len(changed) > 0 {
			if json.NewEncoder(response).Encode(changed) != nil || http.NewResponseController(response).Flush() != nil {
				return
			}
		}
		// One part is about the connection.
		if sent = latest; len(sent) > 1 {
			s.servedOnce.Do(func() { close(s.served) })
		}
		select {
		case <-outdated:
		case <-request.Context().Done():
			return
		}
	}
}
