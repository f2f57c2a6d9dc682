package lab

import (
	"context"
	"fmt"
	"io"
	"net"
)

// StartBlackHole returns the https URL of a listener that accepts connections
// and never answers, as a dead cluster does.
func (l *Lab) StartBlackHole() (url string, err error) {
	ctx, cancel := context.WithCancel(context.Background())
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(loopback, "0"))
	if err != nil {
		cancel()
		return "", fmt.Errorf("start a black hole: %w", err)
	}
	go func() {
		defer cancel()
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go swallow(ctx, conn)
		}
	}()
	return "https://" + listener.Addr().String(), l.onClose(listener.Close)
}

func swallow(ctx context.Context, conn net.Conn) {
	hangUp := func() { _ = conn.Close() }
	defer hangUp()
	defer context.AfterFunc(ctx, hangUp)()
	_, _ = io.Copy(io.Discard, conn) // It ends when either side hangs up.
}
