package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/manifest"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

// reportPrinter prints the outcome of a check as text, json or github.
type reportPrinter struct {
	out    io.Writer
	format string
}

func (p reportPrinter) print(report check.Report, source string) error {
	text := render.Text(report, source, coloured(p.out))
	switch p.format {
	case "json":
		return printJSONLine(p.out, report)
	case "github":
		text = render.GitHub(report, source)
	}
	_, err := fmt.Fprintln(p.out, text+terminal.Line(report.Summary()))
	return err
}

// fixed prints a refusal and what became of the file. JSON has room for only
// one report, and that is the one with the fix.
func (p reportPrinter) fixed(before check.Report, source string, after check.Report, file *files.File) error {
	rewritten := fmt.Sprintf("Rewrote %s with the fix.", file.Path)
	switch p.format {
	case "json":
		before.Notes = append(before.Notes, rewritten)
		return p.print(before, source)
	case "text":
		before.Warnings, before.Notes = nil, nil
		fmt.Fprint(p.out, render.Text(before, source, coloured(p.out)))
	}
	after.Notes = append(after.Notes, rewritten)
	return p.print(after, file.Text)
}

// failure annotates a file that is no schema, and passes the error on.
func (p reportPrinter) failure(err error) error {
	if p.format == "github" {
		annotate(p.out, err)
	}
	return err
}

// annotate tells GitHub of the line that an error lies on, if it has one.
func annotate(out io.Writer, err error) {
	if fault, ok := errors.AsType[*files.Fault](err); ok {
		at := check.Remark{File: fault.Path, Line: fault.Position.Line, Column: fault.Position.Column}
		fmt.Fprint(out, render.Annotation("error", "Invalid schema", at, fault.Message))
	} else if fault, ok := errors.AsType[*manifest.Fault](err); ok {
		fmt.Fprint(out, render.Annotation("error", "Invalid manifest", check.Remark{File: fault.Path, Line: fault.Line}, fault.Cause.Error()))
	}
}

func coloured(out io.Writer) bool {
	return terminal.Is(out) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

func printJSONLine[T any](out io.Writer, value T) error {
	text, err := api.Marshal(value)
	if err == nil {
		_, err = fmt.Fprintln(out, terminal.JSON(string(text)))
	}
	return err
}
