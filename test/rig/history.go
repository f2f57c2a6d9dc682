package rig

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/internal/argocd"
)

// History is all that one object on a cluster has held, however briefly.
type History struct {
	mutex sync.Mutex
	held  []string
}

// WatchHistory follows a ConfigMap, a Secret or an Application, which need not exist yet, until the test ends.
func (n *Namespace) WatchHistory(list client.ObjectList, name string) *History {
	n.t.Helper()
	watcher, err := n.Cluster.Client.Watch(n.t.Context(), list,
		client.InNamespace(n.Name), client.MatchingFields{"metadata.name": name})
	Must(n.t, err)
	n.t.Cleanup(watcher.Stop)
	h := &History{}
	go func() {
		for event := range watcher.ResultChan() {
			if event.Type == watch.Deleted {
				h.add("deleted")
			} else {
				h.add(ContentOf(event.Object))
			}
		}
		// A watch that broke must not pass for one that saw nothing.
		h.add("(the watch ended)")
	}()
	return h
}

// ContentOf gives the version, and the size after a slash if there is one. Of an Application it gives the state.
func ContentOf(object runtime.Object) string {
	switch typed := object.(type) {
	case *corev1.ConfigMap:
		return strings.TrimSuffix(typed.Data["version"]+"/"+typed.Data["size"], "/")
	case *corev1.Secret:
		return string(typed.Data["version"])
	case *argocd.Application:
		status := typed.Status
		return fmt.Sprintln(status.Sync.Status, status.Health.Status, JSON(typed.Operation), JSON(status.OperationState))
	default:
		return JSON(object)
	}
}

func (h *History) add(content string) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if len(h.held) == 0 || h.held[len(h.held)-1] != content {
		h.held = append(h.held, content)
	}
}

func (h *History) String() string {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return strings.Join(h.held, " ")
}

// Last returns what it holds now, or "".
func (h *History) Last() string {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if len(h.held) == 0 {
		return ""
	}
	return h.held[len(h.held)-1]
}

// Await waits until the object has held exactly these contents. One that has held another never will.
func (h *History) Await(t testing.TB, what, want string) {
	t.Helper()
	Eventually(t, func() error {
		got := h.String()
		if got == want {
			return nil
		}
		err := fmt.Errorf("%s has run %q, want %q", what, got, want)
		if got != "" && !strings.HasPrefix(want, got+" ") {
			t.Fatal(err)
		}
		return err
	})
}
