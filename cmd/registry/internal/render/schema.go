package render

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/registry/sources"
	"github.com/schemaregistry/schema-registry/internal/schema/diff"
	"github.com/schemaregistry/schema-registry/internal/schema/formats"
	"github.com/schemaregistry/schema-registry/internal/schema/table"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

// Schema prints a schema's text, indented if it is JSON.
func Schema(out io.Writer, text string) error {
	text = escapeUnlessSaved(out, formats.LaidOut(text))
	_, err := fmt.Fprintln(out, strings.TrimSuffix(text, "\n"))
	return err
}

// Source prints a schema as its author wrote it, and says on diagnostics what that leaves out.
func Source(out, diagnostics io.Writer, original sources.Original) error {
	if !original.Kept {
		fmt.Fprintln(diagnostics, "note: This version has no source apart from its stored text, which follows.")
		return Schema(out, original.Text)
	}
	if n := len(original.Imports); n > 0 {
		fmt.Fprintf(diagnostics, "note: The source imports %s; `registry export` writes them all.\n", phrase.Count(n, "file"))
	}
	_, err := io.WriteString(out, escapeUnlessSaved(out, original.Text))
	return err
}

// escapeUnlessSaved escapes a schema that does not go into a file. What needs escaping stands in
// strings and comments, and JSON and Protobuf read the escapes, so a program gets the same schema.
func escapeUnlessSaved(out io.Writer, text string) string {
	if isSaved(out) {
		return text
	}
	return terminal.JSON(text)
}

// isSaved reports whether a stream goes straight into a file, which must get users' text
// unchanged. A pipe does not count, since it may end in a CI log.
func isSaved(out io.Writer) bool {
	file, ok := out.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}

// Differences prints how two schemas differ, field by field. The changed lines of the
// text follow if withLines is set, or if no field differs.
func Differences(out io.Writer, d api.Diff, withLines bool) {
	if d.From == nil {
		fmt.Fprintf(out, "Version %d has no live version before it.\n", d.To.Version)
		return
	}
	if d.To.Subject != "" {
		fmt.Fprintf(out, "%s: version %d -> %d\n", terminal.Line(d.To.Subject), d.From.Version, d.To.Version)
	}
	for _, difference := range d.Differences {
		fmt.Fprintln(out, terminal.Line(diff.Line(difference)))
	}
	for _, note := range d.Notes {
		fmt.Fprintln(out, "note:", terminal.Line(note))
	}
	inTextOnly := len(d.Differences) > 0 && d.Differences[0].Aspect == "text"
	if len(d.Differences) == 0 {
		fmt.Fprintln(out, "No field differs.")
	} else if !withLines && !inTextOnly {
		return
	}
	for _, line := range Diff(formats.LaidOut(d.From.Text), formats.LaidOut(d.To.Text)) {
		text := fmt.Sprintf("  %c %s", cmp.Or(line.Mark, ' '), terminal.Line(line.Text))
		fmt.Fprintln(out, strings.TrimRight(text, " "))
	}
}

// Table prints a table's schema or SQL to out, which a query engine may be reading.
// Findings, warnings and notes go to diagnostics.
func Table(out, diagnostics io.Writer, derived table.Table) error {
	tableFindings(diagnostics, "warning", derived.Warnings)
	tableFindings(diagnostics, "error", derived.Findings)
	for _, note := range derived.Notes {
		fmt.Fprintln(diagnostics, "note:", terminal.Line(note))
	}
	if derived.Text == "" && len(derived.Findings) == 0 {
		fmt.Fprintf(diagnostics, "note: No column changes from version %d to version %d.\n", derived.Since, derived.Version)
	}
	_, err := io.WriteString(out, escapeUnlessSaved(out, derived.Text))
	return err
}

func tableFindings(out io.Writer, severity string, findings []table.Finding) {
	for _, f := range findings {
		fmt.Fprintf(out, "%s %s in version %d: %s\n", severity, terminal.Line(f.ErrorType), f.Version, terminal.Line(f.Message))
		fmt.Fprintf(out, "  advice: %s\n", terminal.Line(f.Advice))
	}
}
