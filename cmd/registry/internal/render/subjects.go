package render

import (
	"fmt"
	"io"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/upstream"
	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

// SubjectDiff prints how the latest versions of two subjects differ.
func SubjectDiff(out io.Writer, d upstream.SubjectDiff, withLines bool) {
	switch {
	case d.To == nil:
		fmt.Fprintf(out, "Only in the first: %s\n", terminal.Line(d.From.Subject))
		return
	case d.From == nil:
		fmt.Fprintf(out, "Only in the second: %s\n", terminal.Line(d.To.Subject))
		return
	}
	fmt.Fprintf(out, "Version %d of %s -> version %d of %s\n",
		d.From.Version, terminal.Line(d.From.Subject), d.To.Version, terminal.Line(d.To.Subject))
	if d.Same {
		fmt.Fprintln(out, "The schemas, metadata and rules are the same.")
		return
	}
	// Without a subject, Differences prints no heading of its own.
	Differences(out, api.Diff{From: d.From, To: api.Schema{Content: d.To.Content}, Differences: d.Differences}, withLines)
	for _, name := range d.Imports {
		fmt.Fprintf(out, "~ reference %s: its text differs\n", terminal.Line(name))
	}
}

// ContextDiff prints the subjects in which two contexts differ, and counts the others.
func ContextDiff(out io.Writer, diffs []upstream.SubjectDiff, withLines bool) {
	same := 0
	for _, d := range diffs {
		if d.Same {
			same++
			continue
		}
		SubjectDiff(out, d, withLines)
		fmt.Fprintln(out)
	}
	fmt.Fprintf(out, "Subjects: %d different, %d the same. Earlier versions and settings were not compared.\n", len(diffs)-same, same)
}
