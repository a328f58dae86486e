package main

import (
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

// textOrJSON is the flag of the commands that print for people or for programs.
type textOrJSON struct {
	Format string `enum:"text,json" default:"text" placeholder:"FORMAT" help:"Print text or json."`
}

func (f textOrJSON) json() bool { return f.Format == "json" }

// pastFlag is the flag of the commands that can read an earlier state.
type pastFlag struct {
	AsOf string `placeholder:"REVISION|TIME" help:"Answer as of a revision or an RFC 3339 time."`
}

// printIndented prints a value as JSON.
func printIndented[T any](out io.Writer, value T) error {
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

// withQuery adds parameters, given as names and values in turn, to a path. It
// leaves out the empty ones.
func withQuery(path string, pairs ...string) string {
	query := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			query.Set(pairs[i], pairs[i+1])
		}
	}
	if len(query) == 0 {
		return path
	}
	return path + "?" + query.Encode()
}

// whenSet is the value of a query parameter that stands for a flag.
func whenSet(flag bool) string {
	if flag {
		return "true"
	}
	return ""
}

// asRefusal prints the registry's "no" to a write and turns it into errRefused.
// Any other error, which means that there is no answer, is passed on.
func asRefusal(std streams, err error) error {
	if status := errcode.Of(err).Status(); status != http.StatusConflict && status != http.StatusUnprocessableEntity {
		return err
	}
	fmt.Fprintln(std.err, "refused:", terminal.Lines(err.Error()))
	return errRefused
}
