// Command tool prints the paths of pinned programs, and builds them first if need be.
//
//	go run ./hack/tool NAME...
//
// Paths go to standard output, one a line, in the order asked. Progress goes to
// standard error. The name "lab" stands for all that the test lab runs.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/argofleet/argofleet/hack/toolbox"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "tool:", err)
		os.Exit(1)
	}
}

func run(names []string) error {
	if len(names) == 0 {
		return fmt.Errorf("name one or more of %s, %s", strings.Join(toolbox.Names(), ", "), toolbox.Lab)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	paths, err := toolbox.Ensure(ctx, os.Stderr, names...)
	if err != nil {
		return err
	}
	for _, name := range toolbox.Expand(names) {
		fmt.Println(paths[name])
	}
	return nil
}
