package cli

import (
	"encoding/json"
	"errors"
	"io"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"github.com/argofleet/argofleet/internal/manifest"
)

// format is the value of -o. Empty is a command's own form.
type format string

const (
	formatJSON format = "json"
	formatYAML format = "yaml"
)

func (f *format) String() string { return string(*f) }

func (*format) Type() string { return "json|yaml" }

func (f *format) Set(value string) error {
	if *f = format(value); *f != formatJSON && *f != formatYAML {
		return errors.New("it must be json or yaml")
	}
	return nil
}

func (f *format) addFlag(command *cobra.Command) {
	command.Flags().VarP(f, "output", "o", "Output format")
	completeFlag(command, "output", cobra.FixedCompletions([]string{string(formatJSON), string(formatYAML)}, cobra.ShellCompDirectiveNoFileComp))
}

// print starts YAML with a separator, so that values can follow one another in either format.
func (f format) print(out io.Writer, value any) error {
	if f == formatJSON {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(value)
	}
	text, err := yaml.Marshal(value)
	if err == nil {
		_, err = out.Write(append([]byte("---\n"), text...))
	}
	return err
}

// printObjects writes what kubectl apply can read: YAML documents, or a JSON List.
func printObjects[T manifest.Object](out io.Writer, as format, objects []T) error {
	if as == formatJSON {
		return as.print(out, map[string]any{"apiVersion": "v1", "kind": "List", "items": append([]T{}, objects...)})
	}
	for _, object := range objects {
		if err := as.print(out, object); err != nil {
			return err
		}
	}
	return nil
}
