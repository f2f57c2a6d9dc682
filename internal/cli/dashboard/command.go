// Package dashboard is the command that serves the fleet as a page on loopback, with the user's own rights.
//
//	feed.go, hub.go   watch the resources, and notice when the hub is lost
//	view.go           what the page is told of them, in parts; pure
//	stream.go         sends each page the parts that have changed
//	actions.go        runs the plugin's own commands, after a dry run that the user has seen
//	rights.go         which of them the user may run
//	server.go         the routes, and who may call them
//	assets/           the page: plain JavaScript modules, with no build step
//
// It may import session, fleet, the commands that it offers, and the layers below.
package dashboard

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/internal/cli/session"
)

// defaultPort stays the same, so that a bookmark works the next day.
const defaultPort = 8467

type command struct {
	*session.Session
	port                               uint16
	allNamespaces, open, allowLoopback bool
}

// Command returns dashboard.
func Command(s *session.Session) *cobra.Command {
	c := &command{Session: s}
	made := &cobra.Command{
		Use:   "dashboard",
		Short: "See the fleet and its rollouts in a browser, and act on them",
		Long: "Serve the fleet and its rollouts as a page on this machine, and open it in a browser.\n" +
			"The page has your own rights, and only the address that is printed gives them. Ctrl-C ends it.",
		Example: "  kubectl argofleet dashboard -n argocd\n  kubectl argofleet dashboard -A --open=false --port 9000",
		Args:    cobra.NoArgs,
		RunE: func(made *cobra.Command, _ []string) error {
			return c.run(made.Context(), made.Flags().Changed("port"))
		},
	}
	flags := made.Flags()
	flags.BoolVarP(&c.allNamespaces, "all-namespaces", "A", false, "Show every namespace")
	flags.Uint16Var(&c.port, "port", defaultPort, "The port on 127.0.0.1; 0 takes any that is free")
	flags.BoolVar(&c.open, "open", true, "Open a browser")
	flags.BoolVar(&c.allowLoopback, "allow-loopback", false, "The operator's flag of this name, for plans")
	return made
}

func (c *command) run(ctx context.Context, portChosen bool) error {
	if err := c.Connect(); err != nil {
		return err
	}
	hub, err := c.newHub()
	if err != nil {
		return err
	}
	listener, err := c.listen(ctx, portChosen)
	if err != nil {
		return err
	}
	go hub.follow(ctx)
	keys := newKeys()
	server := &http.Server{
		Handler:           newHandler(keys, hub.stream, &actor{c.Session, c.allowLoopback}),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second,
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()

	address := "http://" + listener.Addr().String() + "/#token="
	c.Note("The dashboard runs until you press Ctrl-C. Whoever has this address has your rights:")
	if err := c.Print(address + keys.token + "\n"); err != nil {
		return err
	}
	if c.open {
		go c.openBrowser(address + keys.ticket)
	}
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (c *command) newHub() (*hub, error) {
	watcher, err := client.NewWithWatch(c.Cluster.Config, client.Options{Scheme: c.Cluster.Scheme()})
	if err != nil {
		return nil, err
	}
	ping, err := pinger(c.Cluster.Config)
	scope := scope{Server: c.Cluster.Config.Host, Namespace: c.Namespace}
	if c.allNamespaces {
		scope.Namespace = ""
	}
	return &hub{client: watcher, ping: ping, clock: c.Clock, scope: scope, stream: newStream()}, err
}

// listen lets a second dashboard, as for another hub, run beside the first.
func (c *command) listen(ctx context.Context, portChosen bool) (net.Listener, error) {
	var config net.ListenConfig
	listener, err := config.Listen(ctx, "tcp", "127.0.0.1:"+strconv.Itoa(int(c.port)))
	if err != nil && !portChosen {
		listener, err = config.Listen(ctx, "tcp", "127.0.0.1:0")
	}
	if err != nil {
		return nil, fmt.Errorf("%w; choose another --port, or 0 for any", err)
	}
	return listener, nil
}

func (c *command) openBrowser(address string) {
	browser.Stdout, browser.Stderr = io.Discard, io.Discard
	if err := browser.OpenURL(address); err != nil {
		c.Note("No browser could be opened (%v); paste the address into one.", err)
	}
}
