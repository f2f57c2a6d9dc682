package argocd

import "strings"

// CleanText drops what an editor adds to a file: a byte order mark, and carriage returns.
func CleanText(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
}
