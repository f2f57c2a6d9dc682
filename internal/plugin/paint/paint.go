// Package paint colours text for a terminal, and leaves it alone for anything else.
package paint

import (
	"io"

	"k8s.io/cli-runtime/pkg/printers"
)

// Colour is an ANSI code.
type Colour string

// The colours.
const (
	Plain  Colour = ""
	Red    Colour = "31"
	Green  Colour = "32"
	Yellow Colour = "33"
)

// Painter is true when it colours.
type Painter bool

// For honours NO_COLOR and TERM=dumb, and knows which Windows consoles can take colour.
func For(out io.Writer) Painter {
	return Painter(printers.AllowsColorOutput(out))
}

// In returns text in a colour.
func (p Painter) In(colour Colour, text string) string {
	if !p || colour == Plain {
		return text
	}
	return "\x1b[" + string(colour) + "m" + text + "\x1b[0m"
}
