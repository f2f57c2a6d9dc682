package lab

import (
	"context"
	"sync"
	"time"
)

// repeat runs task in the background until stop, which waits for it and may be called again.
func repeat(interval time.Duration, task func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(interval):
				task(ctx)
			}
		}
	})
	return func() {
		cancel()
		running.Wait()
	}
}
