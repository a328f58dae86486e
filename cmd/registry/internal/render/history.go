package render

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/schemaregistry/schema-registry/internal/registry/history"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

// Change prints a change from the history: who made it and when, its message and its edits.
func Change(out io.Writer, change history.Change) {
	when := change.Time.Format(time.RFC3339)
	heading := fmt.Sprintf("revision %d  %s  %s  %s", change.Revision, when, change.Actor, change.Action)
	fmt.Fprintln(out, terminal.Line(heading))
	for line := range strings.Lines(change.Message) {
		fmt.Fprintln(out, "  >", terminal.Line(strings.TrimRight(line, "\r\n")))
	}
	Edits(out, change)
}

// Edits prints what a change did, one edit to a line.
func Edits(out io.Writer, change history.Change) {
	for _, edit := range change.Edits {
		fmt.Fprintln(out, " ", terminal.Line(edit.Summary))
		for _, detail := range edit.Details {
			fmt.Fprintln(out, "    -", terminal.Line(detail))
		}
	}
	if change.Omitted > 0 {
		fmt.Fprintf(out, "  and %d more, which `registry history --revision %d` lists\n", change.Omitted, change.Revision)
	}
}

// Refusal prints a refused registration: who tried it, why it was refused, and the schema.
func Refusal(out io.Writer, attempt history.RefusedAttempt, withSubject bool) {
	when := attempt.Time.Format(time.RFC3339)
	heading := fmt.Sprintf("%s  %s  %s  error %d", when, attempt.Actor, attempt.Client, attempt.Code)
	if withSubject {
		heading = fmt.Sprintf("%s  %s", attempt.Subject, heading)
	}
	if attempt.Count > 1 {
		heading += fmt.Sprintf("  (%d times since %s)", attempt.Count, attempt.FirstTime.Format(time.RFC3339))
	}
	fmt.Fprintln(out, terminal.Line(heading))
	body := terminal.Lines(attempt.Message + "\n" + strings.TrimSpace(attempt.Text))
	fmt.Fprintln(out, " ", strings.ReplaceAll(body, "\n", "\n  "))
}
