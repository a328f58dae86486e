package render

import (
	"cmp"
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"github.com/schemaregistry/schema-registry/internal/registry/consumer"
	"github.com/schemaregistry/schema-registry/internal/registry/deprecation"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
	"github.com/schemaregistry/schema-registry/internal/text/when"
)

// Consumers prints a table of declared consumers.
func Consumers(out io.Writer, consumers ...consumer.Consumer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "SUBJECT\tCONSUMER\tREADS WITH\tOWNER\tEXPIRES\tCONTACT")
	for _, c := range consumers {
		reader := "its own schema"
		if c.Version != 0 {
			reader = fmt.Sprint("version ", c.Version)
		}
		expires := cmp.Or(when.Text(c.Expires), "never")
		if c.Expired(time.Now()) {
			expires += " (expired)"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", terminal.Line(string(c.Subject)), terminal.Line(c.Name),
			reader, terminal.Line(c.Owner), expires, terminal.Line(cmp.Or(c.Contact, "-")))
	}
	return table.Flush()
}

// Deprecation prints a deprecation on one line, and its message on another.
func Deprecation(out io.Writer, d deprecation.Deprecation) {
	sunset := "It has no sunset yet."
	switch {
	case d.Sunset.After(time.Now()):
		sunset = fmt.Sprintf("Its sunset is %s.", when.Text(d.Sunset))
	case !d.Sunset.IsZero():
		sunset = fmt.Sprintf("Its sunset, %s, has passed.", when.Text(d.Sunset))
	}
	fmt.Fprintf(out, "Deprecated: %s. %s\n", terminal.Line(d.Target.String()), sunset)
	if d.Message != "" {
		fmt.Fprintf(out, "  message: %s\n", terminal.Line(d.Message))
	}
}
