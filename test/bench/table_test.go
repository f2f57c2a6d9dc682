package bench

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"text/tabwriter"
)

// released names the version that a baseline is from, where no run can measure one.
const released = "at 91ed059"

// row is one figure, of which less is better.
type row struct {
	// work is the same at both sizes, and pairs them.
	work, size string
	figure     float64
	unit       string
	// baseline is in the same unit, and against says what it is: "bare creates", or released.
	baseline float64
	against  string

	targets []target
	// tenth is the figure at a tenth of the size. Only a row at full size has it.
	tenth float64
}

// target is a limit on something that is worked out from a row. That is not finite if the row does not tell.
type target struct {
	limit float64
	words string
	of    func(row) float64
}

// atMost limits the figure itself.
func atMost(limit float64) target {
	return target{limit, "", func(r row) float64 { return r.figure }}
}

// timesBaseline limits its ratio to the baseline.
func timesBaseline(limit float64) target { return target{limit, "× baseline", row.ratio} }

// timesTenth limits its growth from a tenth of the size.
func timesTenth(limit float64) target { return target{limit, "× a tenth", row.growth} }

func (r row) ratio() float64  { return r.figure / r.baseline }
func (r row) growth() float64 { return r.figure / r.tenth }

var reported []row

// report adds a row to the table. A missed target fails nothing, since machines differ.
func report(b *testing.B, r row, targets ...target) {
	b.Helper()
	r.targets = targets
	at := slices.IndexFunc(reported, func(earlier row) bool { return earlier.work == r.work })
	if at < 0 {
		reported = append(reported, r)
	} else {
		r.tenth = reported[at].figure
		reported = slices.Insert(reported, at+1, r)
	}
	b.Log(strings.Join(r.cells(), " | "))
	// The time of a whole benchmark means nothing.
	b.ReportMetric(0, "ns/op")
}

func (r row) cells() []string {
	baseline, met := "", ""
	if r.against != "" {
		baseline = fmt.Sprintf("%s (%s)", amount(r.baseline, r.unit), r.against)
	}
	var targets []string
	for _, target := range r.targets {
		targets = append(targets, amount(target.limit, cmp.Or(target.words, r.unit)))
		if value := target.of(r); finite(value) && value > target.limit {
			met = "No"
		} else if finite(value) {
			met = cmp.Or(met, "Yes")
		}
	}
	return []string{
		r.work, r.size, amount(r.figure, r.unit), baseline, amount(r.ratio(), ""), amount(r.growth(), ""),
		strings.Join(targets, ", "), met,
	}
}

func finite(value float64) bool { return !math.IsNaN(value) && !math.IsInf(value, 0) }

// amount keeps three digits.
func amount(value float64, unit string) string {
	if !finite(value) {
		return ""
	}
	rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.3g", value), 64)
	return strings.TrimSpace(strconv.FormatFloat(rounded, 'f', -1, 64) + " " + unit)
}

// printTable writes Markdown.
func printTable(to io.Writer, rows []row) {
	if len(rows) == 0 {
		return
	}
	table := tabwriter.NewWriter(to, 0, 0, 1, ' ', 0)
	line := func(cells ...string) { _, _ = fmt.Fprintf(table, "| %s\t|\n", strings.Join(cells, "\t| ")) }
	line("Work", "Size", "Figure", "Baseline", "Ratio", "Growth", "Target", "Met")
	line(slices.Repeat([]string{"---"}, 8)...)
	for _, r := range rows {
		line(r.cells()...)
	}
	_ = table.Flush()
}
