package lab

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/alicebob/miniredis/v2"
)

// startRedis prefers an installed redis-server to the imitation.
func (l *Lab) startRedis(ctx context.Context, dir, password string) (address string, stop func() error, err error) {
	program, err := exec.LookPath("redis-server")
	if err != nil {
		return l.startMiniredis(password)
	}
	err = l.withPorts(ctx, 1, func(ports []port) error {
		config := fmt.Sprintf("bind %s\nport %s\nrequirepass %q\nsave \"\"\n", loopback, ports[0], password)
		if err := writeFiles(dir, map[string]string{"redis.conf": config}); err != nil {
			return err
		}
		server := command{name: "redis", dir: dir, path: program, args: []string{filepath.Join(dir, "redis.conf")}}
		redis, err := l.startReady(ctx, server, accepts(ports[0]))
		if err != nil {
			return err
		}
		address, stop = ports[0].address(), redis.halt
		return nil
	})
	return address, stop, err
}

func (l *Lab) startMiniredis(password string) (address string, stop func() error, err error) {
	redis := miniredis.NewMiniRedis()
	redis.RequireAuth(password)
	if err := redis.StartAddr(loopback + ":0"); err != nil {
		return "", nil, fmt.Errorf("start miniredis: %w", err)
	}
	address = redis.Addr()
	// Its keys expire only when it is told that time has passed.
	last := time.Now()
	stopClock := repeat(250*time.Millisecond, func(context.Context) {
		now := time.Now()
		redis.FastForward(now.Sub(last))
		last = now
	})
	stop = func() error {
		stopClock()
		redis.Close()
		return nil
	}
	return address, stop, l.onClose(stop)
}
