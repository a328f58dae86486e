package render

import (
	"fmt"
	"io"

	"github.com/schemaregistry/schema-registry/internal/schema/table"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

// Drift prints how a live table differs from its subject, one difference to a line, and a summary.
// The subject's warnings go to diagnostics.
func Drift(out, diagnostics io.Writer, drift table.Drift) {
	tableFindings(diagnostics, "warning", drift.Warnings)
	for _, d := range drift.Mended {
		fmt.Fprintln(out, "mended:  ", terminal.Line(d.Mending()))
	}
	for _, d := range drift.Differences {
		fmt.Fprintf(out, "%-9s %s\n", d.Status+":", terminal.Line(d.Message))
		if d.Advice != "" {
			fmt.Fprintln(out, "  advice:", terminal.Line(d.Advice))
		}
	}
	for _, note := range drift.Notes {
		fmt.Fprintln(out, "note:    ", terminal.Line(note))
	}
	fmt.Fprintln(out, terminal.Line(driftSummary(drift)))
}

func driftSummary(drift table.Drift) string {
	version := fmt.Sprint("version ", drift.Version)
	if drift.Subject != "" {
		version += " of " + drift.Subject
	}
	if drift.InStep {
		return fmt.Sprintf("The table %s is in step with %s.", drift.Table, version)
	}
	count := 0
	for _, d := range drift.Differences {
		if d.Status != table.Harmless {
			count++
		}
	}
	summary := fmt.Sprintf("The table %s has %s from %s.", drift.Table, phrase.Count(count, "difference"), version)
	switch {
	case drift.Has(table.Blocked):
		summary += " Nothing is mended while one is blocked."
	case drift.Has(table.Mendable) && len(drift.Statements) == 0:
		summary += " --sync mends what is mendable."
	}
	return summary
}

// Statements prints SQL statements, each ended by a semicolon.
func Statements(out io.Writer, statements []string) {
	for _, statement := range statements {
		fmt.Fprintln(out, terminal.Lines(statement)+";")
	}
}
