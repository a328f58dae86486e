package render

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/internal/schema/route"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

// maxDetail bounds the characters of an example or message that is printed.
const maxDetail = 2000

// style is the parameters of an ANSI escape.
type style string

const (
	bold       style = "1"
	faint      style = "2"
	red        style = "31"
	green      style = "32"
	boldRed    style = "1;31"
	boldYellow style = "1;33"
	boldGreen  style = "1;32"
)

// UsesColour reports whether a stream is a terminal whose user has not turned colour off.
func UsesColour(out io.Writer) bool {
	return terminal.Is(out) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

// Text renders a report for a person at a terminal, without its summary line.
// source is the text that was judged. No line starts with a user's text, since
// CI runners take some lines of a log for commands.
func Text(report check.Report, source string, colour bool) string {
	p := page{source: source, colour: colour}
	findingStyle, findingKind := boldRed, "error"
	if report.Accepted {
		findingStyle, findingKind = boldYellow, "accepted"
	}
	for _, f := range report.Findings {
		p.remark(findingStyle, findingKind, f.ErrorType, f.Remark)
		if f.Breaks != "" {
			p.details(check.Detail{Label: "breaks", Text: f.Breaks})
		}
		p.details(f.Details(report.Fix)...)
		p.WriteByte('\n')
	}
	for _, w := range report.Warnings {
		p.remark(boldYellow, "warning", w.ID, w.Remark)
		p.details(w.Details()...)
		p.WriteByte('\n')
	}
	p.waysOut(report)
	p.route(report.Route)
	for _, note := range report.Notes {
		p.line(p.paint(bold, "note:"), " ", terminal.Line(note))
	}
	return p.String()
}

// page collects the lines of a report.
type page struct {
	strings.Builder
	source string
	colour bool
}

func (p *page) line(parts ...string) {
	p.WriteString(strings.Join(parts, "") + "\n")
}

// paint escapes a text and, if colour is on, gives it a style.
func (p *page) paint(s style, text string) string {
	text = terminal.Line(text)
	if !p.colour {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// remark writes the message of a finding or warning. If its place is known, the line of
// the source follows, with a caret under the column.
func (p *page) remark(s style, kind, id string, r check.Remark) {
	if id != "" {
		kind += " " + id
	}
	p.line(p.paint(s, kind+":"), " ", p.paint(bold, phrase.Clip(r.Message, maxDetail)))
	if r.Line == 0 {
		return
	}
	place := fmt.Sprintf("%s:%d", cmp.Or(r.File, "schema"), r.Line)
	if r.Column == 0 {
		p.line("  at ", terminal.Line(place))
		return
	}
	p.line("  at ", terminal.Line(fmt.Sprintf("%s:%d", place, r.Column)))
	if text, indent, ok := excerpt(p.source, r.Line, r.Column); ok {
		p.line(p.paint(faint, fmt.Sprintf("%6d | ", r.Line)), text)
		p.line(p.paint(faint, "       | "), indent, p.paint(s, "^"))
	}
}

func (p *page) details(details ...check.Detail) {
	for _, d := range details {
		p.line("  ", p.paint(faint, fmt.Sprintf("%-10s", d.Label+":")), terminal.Line(phrase.Clip(d.Text, maxDetail)))
	}
}

// waysOut writes the remedy and the fixes of a refused schema. The alternatives to a safe fix
// get a line each. Without a safe fix the reader has to choose, and so sees every diff.
func (p *page) waysOut(report check.Report) {
	if report.Remedy != "" {
		p.line(p.paint(boldGreen, "remedy:"), " ", p.paint(bold, report.Remedy), "\n")
	}
	if report.Fix == nil {
		if !report.Compatible && !report.Accepted && report.Remedy == "" {
			p.line(p.paint(bold, "fix:"), " none was found that passes\n")
		}
		return
	}
	p.line(p.paint(boldGreen, "fix:"), " ", p.paint(bold, phrase.Clip(report.Fix.Description, maxDetail)))
	p.details(report.Fix.Details()...)
	p.diff(*report.Fix)
	for _, alternative := range report.Alternatives {
		p.line(p.paint(bold, alternativeLabel(alternative)), " ", terminal.Line(phrase.Clip(alternative.Description, maxDetail)))
		if report.Fix.Safety != compat.SafeFix {
			p.diff(alternative)
		}
	}
	p.WriteByte('\n')
}

// alternativeLabel starts the line of a further fix, such as "or a guess:".
func alternativeLabel(fix check.Fix) string { return "or a " + string(fix.Safety) + ":" }

// route writes the steps of a route, each with the lines in which it differs from the source.
func (p *page) route(r *route.Route) {
	if r == nil {
		return
	}
	p.line(p.paint(boldGreen, "route:"), " ", p.paint(bold, routeHeading(r)))
	p.details(check.Detail{Label: "upgrade", Text: r.Upgrade})
	for i, step := range r.Steps {
		p.details(check.Detail{Label: fmt.Sprint("step ", i+1), Text: step.Description})
		if step.Note != "" {
			p.details(check.Detail{Label: "also", Text: step.Note})
		}
		if i < len(r.Steps)-1 {
			p.diff(check.Fix{Schema: step.Schema})
		}
	}
	p.WriteByte('\n')
}

func routeHeading(r *route.Route) string {
	return fmt.Sprintf("reach this schema in %d compatible versions", len(r.Steps))
}

// diff writes the lines that a fix changes.
func (p *page) diff(fix check.Fix) {
	for _, l := range fixDiff(p.source, fix) {
		number := fmt.Sprint(l.Number)
		s := faint
		switch l.Mark {
		case Removed:
			s = red
		case Added:
			s = green
		case Gap:
			number = ""
		}
		text := fmt.Sprintf("%6s %c %s", number, cmp.Or(l.Mark, '|'), l.Text)
		p.line(p.paint(s, strings.TrimRight(text, " ")))
	}
}

// fixDiff lists the lines that a fix changes. The fix for a translated file, such as Avro IDL,
// has no text, and so no lines.
func fixDiff(source string, fix check.Fix) []DiffLine {
	if fix.Schema == "" {
		return nil
	}
	return Diff(source, fix.Schema)
}

// excerpt is a line of a text, escaped and cut to the part around a column,
// with the blanks that lead up to that column.
func excerpt(source string, number, column int) (text, indent string, ok bool) {
	for line := range strings.Lines(source) {
		number--
		if number > 0 {
			continue
		}
		runes := []rune(strings.TrimRight(line, "\r\n"))
		before, after := splitAround(runes, min(max(column-1, 0), len(runes)))
		before = terminal.Line(before)
		return before + terminal.Line(after), strings.Map(blank, before), true
	}
	return "", "", false
}

// blank keeps tabs, so that the caret lines up whatever their width.
func blank(r rune) rune {
	if r == '\t' {
		return r
	}
	return ' '
}
