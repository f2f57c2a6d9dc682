package lab

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"
)

const (
	// readyTimeout is generous because several labs may share two cores.
	readyTimeout = 3 * time.Minute
	probeTimeout = 5 * time.Second
	pollInterval = 100 * time.Millisecond
)

// probe returns nil once something is ready, and until then the reason why not.
type probe func(context.Context) error

// poll repeats a probe until it passes or time runs out.
func poll(ctx context.Context, ready probe) error {
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	for {
		reason := ready.try(ctx)
		if reason == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w: %w", ctx.Err(), reason)
		case <-time.After(pollInterval):
		}
	}
}

// await polls, but gives up as soon as the process exits.
func (p *process) await(ctx context.Context, ready probe) error {
	err := poll(ctx, func(ctx context.Context) error {
		if !p.running() {
			return nil
		}
		return ready(ctx)
	})
	if err != nil {
		return p.failure(fmt.Errorf("not ready: %w", err))
	}
	return p.checkRunning()
}

func (ready probe) try(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	return ready(ctx)
}

// plainClient has its own transport so that proxy settings do not apply.
var plainClient = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

func answersOK(client *http.Client, url string) probe {
	return func(ctx context.Context) error {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, http.NoBody)
		if err != nil {
			return err
		}
		response, err := client.Do(request)
		if err != nil {
			return err
		}
		if response.StatusCode != http.StatusOK {
			err = fmt.Errorf("%s answered %s", url, response.Status)
		}
		return errors.Join(err, response.Body.Close())
	}
}

func accepts(p port) probe {
	return acceptsAt(p.address())
}

func acceptsAt(address string) probe {
	return func(ctx context.Context) error {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
		if err != nil {
			return err
		}
		return conn.Close()
	}
}
