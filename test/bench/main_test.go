// Package bench measures the running operator, and its peer beside it. Run it with make bench.
//
// Every benchmark runs twice: all at a tenth of their size, and then all at full size. Each takes its sizes from
// scaled, and gives its figures to report. One table of them ends the output.
package bench

import (
	"flag"
	"fmt"
	"os"
	"testing"
)

var (
	onlyTenth = flag.Bool("tenth", false, "Run only at a tenth of the size.")
	onlyFull  = flag.Bool("full", false, "Run only at full size.")
	pprof     = flag.String("pprof", "0", "A loopback address at which the operator serves its profiles.")

	// fullSize is false during the first run.
	fullSize bool
)

func TestMain(m *testing.M) {
	flag.Parse()
	code := 0
	if !*onlyFull {
		code = m.Run()
	}
	if !*onlyTenth && flag.Lookup("test.bench").Value.String() != "" {
		fullSize = true
		code = max(code, m.Run())
	}
	printTable(os.Stdout, reported)
	if err := closeSharedFleet(code != 0); err != nil {
		fmt.Fprintln(os.Stderr, "FAIL:", err)
		code = 1
	}
	os.Exit(code)
}

// scaled returns how many of something this run has.
func scaled(atFullSize int) int {
	if fullSize {
		return atFullSize
	}
	return max(atFullSize/10, 1)
}
