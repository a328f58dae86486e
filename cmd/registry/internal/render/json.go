package render

import (
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

// JSON prints a value as indented JSON.
func JSON[T any](out io.Writer, value T) error {
	encoded, err := api.Marshal(value)
	if err != nil {
		return err
	}
	indented := jsontext.Value(encoded)
	if err := indented.Indent(jsontext.WithIndent("  ")); err != nil {
		return err
	}
	_, err = fmt.Fprintln(out, terminal.JSON(string(indented)))
	return err
}

// JSONLine prints a value as JSON on one line.
func JSONLine[T any](out io.Writer, value T) error {
	encoded, err := api.Marshal(value)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(out, terminal.JSON(string(encoded)))
	return err
}
