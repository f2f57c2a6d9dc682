package toolbox

import (
	"fmt"
	"strings"
	"sync"
	"time"
)

const heartbeatInterval = 30 * time.Second

// progressMu keeps the heartbeat and the builder from writing at once.
var progressMu sync.Mutex

func (b box) say(format string, args ...any) {
	progressMu.Lock()
	defer progressMu.Unlock()
	_, _ = fmt.Fprintf(b.progress, format+"\n", args...) // A lost progress line must not fail a build.
}

func (b box) announce(missing []pin) {
	var total time.Duration
	names := make([]string, len(missing))
	for i, p := range missing {
		names[i] = p.String()
		total += p.buildTime
	}
	b.say("Missing tools: %s.", strings.Join(names, ", "))
	b.say("Building them takes %s on two cores, once. They are kept in %s.", roughly(total), b.cache)
}

// heartbeat shows signs of life until the returned function is called.
func (b box) heartbeat(label string, started time.Time) (stop func()) {
	done := make(chan struct{})
	var beating sync.WaitGroup
	beating.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(heartbeatInterval):
				b.say("%s: %s so far", label, time.Since(started).Round(time.Second))
			}
		}
	})
	return func() {
		close(done)
		beating.Wait()
	}
}

func roughly(d time.Duration) string {
	switch {
	case d < time.Minute:
		return "under a minute"
	case d < 90*time.Second:
		return "about a minute"
	default:
		return fmt.Sprintf("about %.0f minutes", d.Round(time.Minute).Minutes())
	}
}
