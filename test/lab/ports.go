package lab

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
)

const (
	loopback = "127.0.0.1"
	// These lie below the ports that Linux and macOS give to outgoing
	// connections, so a stopped server finds its port free again.
	firstPort, lastPort = 20000, 32000
	startAttempts       = 5
)

var errPortTaken = errors.New("another program took its port")

// port is a TCP port on loopback.
type port int

func (p port) String() string {
	return strconv.Itoa(int(p))
}

func (p port) address() string {
	return p.on(loopback)
}

func (p port) on(host string) string {
	return net.JoinHostPort(host, p.String())
}

// withPorts calls start with free ports, and again with others if one was lost.
func (l *Lab) withPorts(ctx context.Context, count int, start func([]port) error) (err error) {
	for range startAttempts {
		ports := make([]port, count)
		for i := range ports {
			if ports[i], err = l.reservePort(ctx); err != nil {
				return err
			}
		}
		if err = start(ports); !errors.Is(err, errPortTaken) {
			break
		}
	}
	return err
}

func (l *Lab) reservePort(ctx context.Context) (port, error) {
	var err error
	for range 100 {
		p := port(firstPort + rand.IntN(lastPort-firstPort))
		var claim net.PacketConn
		if claim, err = claimPort(ctx, p); err == nil {
			return p, l.onClose(claim.Close)
		}
	}
	return 0, fmt.Errorf("find a free port: %w", err)
}

// claimPort holds the UDP port of the same number. That keeps every lab on the
// machine away from the TCP port, also while its server is not listening.
func claimPort(ctx context.Context, p port) (net.PacketConn, error) {
	var config net.ListenConfig
	claim, err := config.ListenPacket(ctx, "udp", p.address())
	if err != nil {
		return nil, err
	}
	listener, err := config.Listen(ctx, "tcp", p.address())
	if err == nil {
		err = listener.Close()
	}
	if err != nil {
		return nil, errors.Join(err, claim.Close())
	}
	return claim, nil
}
