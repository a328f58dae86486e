package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

// maxDetail bounds the characters of an example or message that is printed.
const maxDetail = 2000

// style is the parameters of an ANSI escape.
type style string

const (
	bold    style = "1"
	faint   style = "2"
	red     style = "31"
	green   style = "32"
	alarm   style = "1;31"
	caution style = "1;33"
	success style = "1;32"
)

// Text renders a report for a person at a terminal, without its [Summary].
// source is the text that was judged. No line starts with a user's text, since
// CI runners take some lines of a log for commands.
func Text(report check.Report, source string, colour bool) string {
	p := page{source: source, colour: colour}
	for _, f := range report.Findings {
		p.remark(alarm, "error", f.ErrorType, f.Remark)
		if f.Breaks != "" {
			p.details(check.Detail{Label: "breaks", Text: f.Breaks})
		}
		p.details(f.Details(report.Fix)...)
		p.WriteByte('\n')
	}
	for _, w := range report.Warnings {
		p.remark(caution, "warning", w.ID, w.Remark)
		p.details(w.Details()...)
		p.WriteByte('\n')
	}
	if report.Fix != nil {
		p.fix(*report.Fix)
	} else if !report.Compatible {
		p.line(p.paint(bold, "fix:"), " none was found that passes\n")
	}
	for _, note := range report.Notes {
		p.line(p.paint(bold, "note:"), " ", terminal.Line(note))
	}
	return p.String()
}

type page struct {
	strings.Builder
	source string
	colour bool
}

func (p *page) line(parts ...string) {
	p.WriteString(strings.Join(parts, "") + "\n")
}

// paint also makes the text safe.
func (p *page) paint(s style, text string) string {
	if text = terminal.Line(text); !p.colour {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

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

func (p *page) fix(fix check.Fix) {
	p.line(p.paint(success, "fix:"), " ", p.paint(bold, phrase.Clip(fix.Description, maxDetail)))
	for _, l := range Diff(p.source, fix.Schema) {
		number, s := fmt.Sprint(l.Number), faint
		switch l.Mark {
		case Removed:
			s = red
		case Added:
			s = green
		case Gap:
			number = ""
		}
		p.line(p.paint(s, strings.TrimRight(fmt.Sprintf("%6s %c %s", number, cmp.Or(l.Mark, '|'), l.Text), " ")))
	}
	p.WriteByte('\n')
}

// excerpt is a line of a text, made safe and cut to the part around a column,
// with the blanks that lead up to that column.
func excerpt(source string, number, column int) (text, indent string, ok bool) {
	for line := range strings.Lines(source) {
		if number--; number > 0 {
			continue
		}
		runes := []rune(strings.TrimRight(line, "\r\n"))
		before, after := window(runes, min(max(column-1, 0), len(runes)))
		before = terminal.Line(before)
		return before + terminal.Line(after), strings.Map(blank, before), true
	}
	return "", "", false
}

func blank(r rune) rune {
	if r == '\t' {
		return r
	}
	return ' '
}
