// Command lab starts three empty clusters and a Git server, and keeps them until it is interrupted.
// docs/tutorial.md is written for it. Run it with make lab.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/argofleet/argofleet/hack/toolbox"
	"github.com/argofleet/argofleet/test/lab"
)

const greeting = `The clusters hub, canary and prod are running, until you press Ctrl-C. In another terminal, run:
  . ` + envFile + "\n"

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "lab:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	checkout, err := toolbox.Root()
	if err != nil {
		return err
	}
	machine, err := lab.New(ctx, lab.Options{Progress: os.Stderr})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, machine.Close()) }()

	hub, err := setUp(ctx, machine, checkout)
	if ctx.Err() != nil {
		return errors.New("interrupted")
	} else if err != nil {
		machine.KeepFiles()
		return fmt.Errorf("%w\nThe logs are in %s", err, machine.Dir())
	}
	fmt.Print(greeting)
	runInstalled(ctx, hub, func(name string, err error) {
		if err != nil {
			fmt.Fprintf(os.Stderr, "%s: %v\n", name, err)
		} else {
			fmt.Printf("Started %s.\n", name)
		}
	})
	return nil
}
