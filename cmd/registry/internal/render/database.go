package render

import (
	"fmt"
	"io"
	"time"

	"github.com/schemaregistry/schema-registry/internal/text/terminal"
	"github.com/schemaregistry/schema-registry/storage"
)

// Database prints, under a title, what a verified database or backup holds.
func Database(out io.Writer, title string, r storage.Report) {
	fmt.Fprintln(out, terminal.Line(title))
	fmt.Fprintln(out, "  registry ", terminal.Line(r.ID))
	fmt.Fprintln(out, "  revision ", r.Revision)
	if !r.Time.IsZero() {
		fmt.Fprintln(out, "  as of    ", r.Time.Format(time.RFC3339))
	}
	fmt.Fprintln(out, "  contexts ", r.Contexts)
	fmt.Fprintln(out, "  subjects ", r.Subjects)
	fmt.Fprintln(out, "  versions ", r.Versions)
	fmt.Fprintln(out, "  schemas  ", r.Schemas)
	for _, warning := range r.Warnings {
		fmt.Fprintln(out, "warning:", terminal.Line(warning))
	}
}
