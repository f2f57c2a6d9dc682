package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// step is a command of a page, and what it prints.
type step struct{ command, output string }

var (
	consoleBlock = regexp.MustCompile("(?s)```console\n(.*?)```")
	prompt       = regexp.MustCompile(`(?m)^\$ `)
)

// readSteps returns the commands of a page's console blocks. One is a line, and the here-document that it opens.
func readSteps(page string) (steps []step) {
	for _, block := range consoleBlock.FindAllStringSubmatch(page, -1) {
		for _, text := range prompt.Split(block[1], -1)[1:] {
			end := "\n"
			if first, _, _ := strings.Cut(text, "\n"); strings.HasSuffix(first, "<<EOF") {
				end = "\nEOF\n"
			}
			command, output, _ := strings.Cut(text, end)
			steps = append(steps, step{command: command + end, output: output})
		}
	}
	return steps
}

var (
	commit = regexp.MustCompile(`\b[0-9a-f]{7}([0-9a-f]{33})?\b`)
	// varying matches a generated name, a port, a time and an age.
	varying = regexp.MustCompile(`bootstrap-\w+|127\.0\.0\.1:\d+|\d{4}-\d\d-\d\d \d\d:\d\d:\d\d UTC|\b(\d+[hms])+\b`)
	// endOfLife depends on the day, and on which Argo CD the lab was given.
	endOfLife = regexp.MustCompile(`; warning: Argo CD .* end of life.*`)
	// blanks pad a table's columns, whose widths follow the ages.
	blanks = regexp.MustCompile(` +`)
)

// masker takes out of a run's output what differs between runs.
type masker struct{ commits []string }

// mask numbers the commits as they appear, so that the wrong one is still a difference.
func (m *masker) mask(output string) string {
	output = commit.ReplaceAllStringFunc(output, func(hash string) string {
		if !slices.Contains(m.commits, hash[:7]) {
			m.commits = append(m.commits, hash[:7])
		}
		return fmt.Sprintf("<commit %d>", slices.Index(m.commits, hash[:7]))
	})
	output = blanks.ReplaceAllString(varying.ReplaceAllString(endOfLife.ReplaceAllString(output, ""), "*"), " ")
	return strings.ReplaceAll(output, " \n", "\n")
}

// agrees compares two masked outputs. On the page, a line [...] stands for any lines.
func agrees(page, run string) bool {
	pattern := strings.ReplaceAll(regexp.QuoteMeta(page), regexp.QuoteMeta("[...]\n"), `(.*\n)+`)
	return regexp.MustCompile("^" + pattern + "$").MatchString(run)
}

func TestOnlyWhatVariesBetweenRunsMayDiffer(t *testing.T) {
	const page = "1  aaaaaaa  9s  127.0.0.1:1\n[...]\n2  bbbbbbb  Undone, back to aaaaaaa\n"
	for run, want := range map[string]bool{
		"1  1111111  1m10s  127.0.0.1:22\nx\ny\n2  2222222  Undone, back to 1111111\n":  true,
		"1  1111111  9s  127.0.0.1:22\nx\n2  2222222  Undone, back to 2222222\n":        false,
		"1  1111111  9s  127.0.0.1:22\nx\n2  2222222  Halted, back to 1111111\n":        false,
		"1  1111111  9s  127.0.0.1:22\nx\n2  2222222  Undone, back to 1111111\nerror\n": false,
	} {
		if got := agrees(new(masker).mask(page), new(masker).mask(run)); got != want {
			t.Errorf("agreeing is %v for:\n%s", got, run)
		}
	}
}
