package faults

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"

	"github.com/argofleet/argofleet/test/rig"
)

const (
	// maxAlike bounds the crashes at writes to one address in one step. A TokenRequest has to be followed by the cluster Secret in one life.
	maxAlike = 8
	// sampled is the share of crashes that a run without -all has.
	sampled = 0.03
)

var unstamped = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z`)

// crasher kills the operator just before each write, and when that is sent again, just after it. Then it starts another.
type crasher struct {
	*life
	dice    *rand.Rand
	crashed chan struct{}

	mutex sync.Mutex
	// dead is true from a crash until that process is gone.
	dead bool
	// attempts counts how often each write has been sent, and alike the different ones to each address.
	attempts, alike map[string]int
	crashes         int
}

func crashing(l *life) fault {
	c := &crasher{life: l, dice: random(), crashed: make(chan struct{}, 1)}
	total := 0
	l.Cleanup(func() { rig.Equal(l, "there having been a crash", total > 0 || *only != "", true) })
	return func(step step) {
		c.attempts, c.alike, c.crashes = map[string]int{}, map[string]int{}, 0
		ctx, stop := context.WithCancel(l.Context())
		var restarting sync.WaitGroup
		defer func() {
			stop()
			restarting.Wait()
			l.Logf("%s: %d crashes", step.name, c.crashes)
			if total += c.crashes; *everything && c.crashes == 0 {
				l.Errorf("%s: no write was seen", step.name)
			}
		}()
		restarting.Go(func() { c.restartUntil(ctx) })
		l.intercept(c.intercept)
		step.change()
		step.await()
	}
}

func (c *crasher) intercept(response http.ResponseWriter, request *http.Request, server http.Handler) {
	if !isWrite(request) {
		server.ServeHTTP(response, request)
		return
	}
	body, _ := io.ReadAll(request.Body)
	request.Body = io.NopCloser(bytes.NewReader(body))
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.dead || request.Context().Err() != nil {
		panic(http.ErrAbortHandler)
	}
	address := request.Method + request.Host + request.URL.Path
	write := fmt.Sprint(address, sha256.Sum256(unstamped.ReplaceAll(body, nil)))
	// Only a create is told from another by its body. The others may hold a new random value each time.
	if request.Method != http.MethodPost || strings.HasSuffix(address, "/events") {
		write = fmt.Sprint(address, c.alike[address])
	}
	c.attempts[write]++
	attempt, chosen := c.attempts[write], *everything || c.dice.Float64() < sampled
	if attempt >= 2 {
		c.alike[address]++
	}
	if !chosen || attempt > 2 || c.alike[address] > maxAlike {
		server.ServeHTTP(response, request)
		return
	}
	if attempt == 2 || (!*everything && c.dice.IntN(2) == 0) {
		server.ServeHTTP(httptest.NewRecorder(), request)
	}
	c.dead, c.crashes = true, c.crashes+1
	c.crashed <- struct{}{}
	panic(http.ErrAbortHandler)
}

func (c *crasher) restartUntil(ctx context.Context) {
	for {
		select {
		case <-c.crashed:
			c.restart()
		case <-ctx.Done():
			c.life.intercept(nil)
			c.mutex.Lock()
			dead := c.dead
			c.mutex.Unlock()
			if !dead {
				return
			}
		}
	}
}

func (c *crasher) restart() {
	if err := errors.Join(c.Operator.Kill(), c.checkInvariants()); err != nil {
		c.Error("after a crash:", err)
	}
	c.mutex.Lock()
	c.dead = false
	c.mutex.Unlock()
	rig.Progress()
	if err := c.Operator.Start(c.Context()); err != nil {
		c.Error(err)
	}
}
