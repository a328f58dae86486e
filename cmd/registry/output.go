package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

// textOrJSON is the flag of the commands that print for people or for programs.
type textOrJSON struct {
	Format string `enum:"text,json" default:"text" placeholder:"FORMAT" help:"Print text or json."`
}

func (f textOrJSON) json() bool { return f.Format == "json" }

// printError prints the error that ends a command, and advice if there is any.
func printError(out io.Writer, err error) {
	fmt.Fprint(out, "registry: ")
	for _, line := range errorLines(err) {
		fmt.Fprintln(out, terminal.Line(withoutPasswords(line)))
	}
	if errors.Is(err, errcode.NoRoute) {
		fmt.Fprintln(out, "Check --url. Some commands work only with this registry, and some only with its later releases")
	}
}

// errorLines splits an error's text only at the line breaks before the errors that it wraps
// or joins. Any other may have come with a user's text, and stays in its line to be escaped.
func errorLines(err error) []string {
	rest := err.Error()
	var lines []string
	for _, cause := range causes(err) {
		if i := strings.Index(rest, "\n"+cause.Error()); i >= 0 {
			lines = append(lines, rest[:i])
			rest = rest[i+1:]
		}
	}
	return append(lines, rest)
}

// causes lists all that an error wraps or joins, at any depth, in the order of its text.
func causes(err error) []error {
	direct := []error{errors.Unwrap(err)}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		direct = joined.Unwrap()
	}
	var all []error
	for _, cause := range direct {
		if cause != nil {
			all = append(all, cause)
			all = append(all, causes(cause)...)
		}
	}
	return all
}

// asRefusal prints the registry's refusal of a write and turns it into errRefused.
// Any other error means that there is no answer, and is returned unchanged.
func asRefusal(std streams, err error) error {
	status := errcode.Of(err).Status()
	if status != http.StatusConflict && status != http.StatusUnprocessableEntity {
		return err
	}
	fmt.Fprintln(std.err, "refused:", terminal.Line(err.Error()))
	return errRefused
}
