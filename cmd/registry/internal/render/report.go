package render

import (
	"fmt"
	"io"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

// ReportPrinter prints the outcome of a check.
type ReportPrinter struct {
	Out io.Writer
	// Format is "text", "json" or "github".
	Format string
}

// Print prints a report with its summary. source is the text that was judged.
func (p ReportPrinter) Print(report check.Report, source string) error {
	if p.Format == "json" {
		return JSONLine(p.Out, report)
	}
	_, err := fmt.Fprintln(p.Out, p.body(report, source)+terminal.Line(report.Summary()))
	return err
}

// PrintFixed prints the reports from before and after a file was rewritten with a fix.
// source is the text that the file had before.
//
// JSON can hold only one report, and gets the first, which has the fix. GitHub gets only
// the second, since the lines of the first no longer exist.
func (p ReportPrinter) PrintFixed(before check.Report, source string, after check.Report, file *files.File) error {
	rewritten := fmt.Sprintf("Rewrote %s with the fix.", file.Path)
	switch p.Format {
	case "json":
		before.Notes = append(before.Notes, rewritten)
		return p.Print(before, source)
	case "text":
		// The second report has the warnings and notes that still apply.
		before.Warnings = nil
		before.Alternatives = nil
		before.Notes = nil
		fmt.Fprint(p.Out, Text(before, source, UsesColour(p.Out)))
	}
	after.Notes = append(after.Notes, rewritten)
	return p.Print(after, file.Text)
}

// Annotate points GitHub to the line of an invalid file, and returns the error unchanged.
// In the other formats it prints nothing.
func (p ReportPrinter) Annotate(err error) error {
	if p.Format == "github" {
		fmt.Fprint(p.Out, ErrorAnnotation(err))
	}
	return err
}
