// Package docs checks the manual against the product.
package docs

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var checkout = os.DirFS("../..")

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := fs.ReadFile(checkout, name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func glob(patterns ...string) (names []string) {
	for _, pattern := range patterns {
		found, _ := fs.Glob(checkout, pattern)
		names = append(names, found...)
	}
	return names
}

// manual returns the pages in docs, at any depth.
func manual(t *testing.T) (names []string) {
	t.Helper()
	err := fs.WalkDir(checkout, "docs", func(name string, _ fs.DirEntry, err error) error {
		if path.Ext(name) == ".md" {
			names = append(names, name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return names
}

func pages(t *testing.T) []string { return append(glob("*.md", "examples/*/README.md"), manual(t)...) }

// matches returns the first group of each match.
func matches(pattern, text string) (groups []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		groups = append(groups, match[1])
	}
	return groups
}

// links returns a page's links to files of the checkout.
func links(t *testing.T, page string) []string { return matches(`\]\(([\w./#-]+)\)`, read(t, page)) }

func TestTheIndexLeadsToEveryPage(t *testing.T) {
	listed := append(links(t, "docs/README.md"), "README.md")
	for _, page := range manual(t) {
		if !slices.Contains(listed, strings.TrimPrefix(page, "docs/")) {
			t.Errorf("docs/README.md has no link to %s", page)
		}
	}
}

func TestEveryLinkLeadsToAFileAndAHeading(t *testing.T) {
	for _, page := range pages(t) {
		for _, link := range links(t, page) {
			file, heading, _ := strings.Cut(link, "#")
			target := path.Join(path.Dir(page), file)
			if file == "" {
				target = page
			}
			if _, err := fs.Stat(checkout, target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if heading != "" && !slices.Contains(anchors(read(t, target)), heading) {
				t.Errorf("%s: there is no heading %s", page, link)
			}
		}
	}
}

func anchors(text string) []string {
	headings := matches(`(?m)^#+ (.*)$`, strings.ToLower(text))
	for i, heading := range headings {
		headings[i] = strings.ReplaceAll(regexp.MustCompile(`[^\w -]`).ReplaceAllString(heading, ""), " ", "-")
	}
	return headings
}

func TestEachReasonFlagAndMetricIsListed(t *testing.T) {
	for page, names := range map[string][]string{
		"docs/reference/reasons.md": matches(`\bReason\w+ += "(\w+)"`, read(t, "api/v1alpha1/conditions.go")),
		"docs/reference/manager.md": matches(`Var\(&o\.\w+, "([\w-]+)"`, read(t, "cmd/manager/options.go")),
		"docs/guides/monitoring.md": matches(`describe\("(\w+)"`, read(t, "internal/metrics/metrics.go")),
	} {
		if len(names) == 0 {
			t.Errorf("nothing was found for %s to list", page)
		}
		for _, name := range names {
			if !regexp.MustCompile(regexp.QuoteMeta(name) + "[`)]").MatchString(read(t, page)) {
				t.Errorf("%s lacks %s", page, name)
			}
		}
	}
}
