package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/migrate"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

// maxMismatches is how many clashes or differences are printed.
const maxMismatches = 20

// StillLocked reminds the user that a target which has followed a source takes no other writes.
const StillLocked = "The target refuses other writes until `registry migrate --cut-over`."

// Migration prints the outcome of a migration, or of its dry run.
func Migration(out io.Writer, r migrate.Report, dryRun bool) {
	fmt.Fprintf(out, "The source holds %s.\n", r.Source)
	switch {
	case len(r.Clashes) > 0:
		fmt.Fprintln(out, "Stopped before writing, since the target's own data clashes with it:")
		mismatches(out, r.Clashes)
		fmt.Fprintln(out, "Make these agree, or migrate into an empty registry.")
		return
	case dryRun:
		fmt.Fprintln(out, cmp.Or(migrated(r, "Would copy", "change", "remove"), "There is nothing to copy."))
	default:
		fmt.Fprintln(out, cmp.Or(migrated(r, "Copied", "changed", "removed"), "There was nothing to copy."))
	}
	if len(r.Extra) > 0 {
		fmt.Fprintf(out, "The target keeps %s that the source lacks.\n", r.Extra)
	}
	for _, note := range r.Notes {
		fmt.Fprintln(out, "Note:", terminal.Line(note))
	}
	if len(r.Losses) > 0 {
		fmt.Fprintln(out, "Not all of the source can be copied:")
		mismatches(out, r.Losses)
	}
	switch {
	case len(r.Differences) > 0:
		fmt.Fprintln(out, "Compared both sides, and they differ:")
		mismatches(out, r.Differences)
		fmt.Fprintln(out, "Do not switch clients yet. If the source is being written to, make it read-only, and run the command again.")
	case len(r.Losses) > 0:
		fmt.Fprintln(out, "Do not switch clients until you know that none of them needs what is left out.")
	case !dryRun:
		fmt.Fprintln(out, "Compared both sides: the target has all that the source has.")
	}
}

// migrated says in the given verbs what was added, changed and removed. It is empty if nothing was.
func migrated(r migrate.Report, add, change, remove string) string {
	if len(r.Added)+len(r.Changed)+len(r.Removed) == 0 {
		return ""
	}
	parts := []string{add + " " + r.Added.String()}
	if len(r.Changed) > 0 {
		parts = append(parts, change+" "+r.Changed.String())
	}
	if len(r.Removed) > 0 {
		parts = append(parts, remove+" "+r.Removed.String())
	}
	return strings.Join(parts, "; ") + "."
}

func mismatches(out io.Writer, lines []string) {
	for _, line := range lines[:min(len(lines), maxMismatches)] {
		fmt.Fprintln(out, "  "+terminal.Line(line))
	}
	if more := len(lines) - maxMismatches; more > 0 {
		fmt.Fprintf(out, "  And %d more.\n", more)
	}
}

// FollowLog prints the passes of a migration that follows its source. That may run for
// weeks, so a pass is printed only if it copied something or ended unlike the one before.
type FollowLog struct {
	Out, Err io.Writer

	lastLine     string
	printedNotes []string
}

// Started reports whether there has been a pass, and so whether the target is locked.
func (l *FollowLog) Started() bool { return l.lastLine != "" }

// Pass prints the outcome of one pass.
func (l *FollowLog) Pass(report migrate.Report, err error) {
	if !l.Started() {
		fmt.Fprintln(l.Out, "Following.", StillLocked)
	}
	copied := migrated(report, "Copied", "changed", "removed")
	stream := l.Out
	line := cmp.Or(copied, "In step with the source.")
	if err != nil {
		stream = l.Err
		line = "Will try again: " + terminal.Line(err.Error())
	}
	madeProgress := err == nil && copied != ""
	if madeProgress || line != l.lastLine {
		fmt.Fprintln(stream, time.Now().Format(time.TimeOnly), line)
	}
	l.lastLine = line
	for _, note := range slices.Concat(report.Losses, report.Notes) {
		if !slices.Contains(l.printedNotes, note) {
			l.printedNotes = append(l.printedNotes, note)
			fmt.Fprintln(l.Out, "Note:", terminal.Line(note))
		}
	}
}
