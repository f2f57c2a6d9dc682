// Command demo takes two local clusters from "they exist" to "the workload runs", then stops a bad commit
// at a canary and undoes it. It shows each step as kubectl would. Run it with make demo.
// With --keep it then grows the fleet, and serves the dashboard.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/argofleet/argofleet/test/lab"
)

const timeLimit = 10 * time.Minute

func main() {
	keep := flag.Bool("keep", false, "Leave everything running until Ctrl-C.")
	flag.Parse()
	if err := run(*keep); err != nil {
		fmt.Fprintln(os.Stderr, "\ndemo:", err)
		os.Exit(1)
	}
}

func run(keep bool) (err error) {
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	machine, err := lab.New(interrupted, lab.Options{Progress: os.Stderr})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, machine.Close()) }()

	ctx, cancel := context.WithTimeout(interrupted, timeLimit)
	defer cancel()
	demo, began := &story{lab: machine}, time.Now()
	if err := demo.tell(ctx); interrupted.Err() != nil {
		return errors.New("interrupted")
	} else if err != nil {
		machine.KeepFiles()
		return fmt.Errorf("%w\nThe logs are in %s", err, machine.Dir())
	}
	fmt.Printf("\nThe workload was Healthy %s after the start. %s later, the bad commit was undone; prod never had it.\n",
		demo.healthy.Sub(began).Round(time.Second), time.Since(demo.healthy).Round(time.Second))
	if !keep {
		fmt.Println("Stopping everything. To look around instead, run: make demo KEEP=1")
		return nil
	}
	if err = demo.showcase(interrupted); err == nil {
		err = demo.stay(interrupted)
	}
	// Ctrl-C is how it is meant to end.
	if err != nil && interrupted.Err() == nil {
		machine.KeepFiles()
		return fmt.Errorf("%w\nThe logs are in %s", err, machine.Dir())
	}
	return nil
}
