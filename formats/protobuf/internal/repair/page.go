package repair

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// page collects edits to a source text, and lays new text out like its
// surroundings. All spans refer to the text before any edit.
type page struct {
	source string
	edits  []edit
}

type edit struct {
	tree.Span
	text string
}

func at(offset int32) tree.Span { return tree.Span{Start: offset, End: offset} }

func (p *page) replace(span tree.Span, text string) { p.edits = append(p.edits, edit{span, text}) }

// render returns a part of the edited text. An edit inside another is dropped.
func (p *page) render(part tree.Span) string {
	slices.SortStableFunc(p.edits, func(a, b edit) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(min(a.End-a.Start, 1), min(b.End-b.Start, 1)), cmp.Compare(b.End, a.End))
	})
	newline := "\n"
	if line, _, _ := strings.Cut(part.In(p.source), "\n"); strings.HasSuffix(line, "\r") {
		newline = "\r\n"
	}
	var out strings.Builder
	done := part.Start
	for _, e := range p.edits {
		if e.Start >= done && e.End <= part.End {
			out.WriteString(p.source[done:e.Start])
			out.WriteString(strings.ReplaceAll(e.text, "\n", newline))
			done = e.End
		}
	}
	out.WriteString(p.source[done:part.End])
	return out.String()
}

func (p *page) whole() tree.Span { return tree.Span{End: int32(len(p.source))} }

// indent returns the blanks before an offset, and whether they start the line.
func (p *page) indent(offset int32) (blanks string, startsLine bool) {
	before := strings.TrimRight(p.source[:offset], " \t")
	return p.source[len(before):offset], before == "" || before == "\uFEFF" || strings.HasSuffix(before, "\n")
}

// lineEnd passes over the blanks and the line comment after an offset, and
// reports whether that is all there is on the line.
func (p *page) lineEnd(offset int32) (end int32, endsLine bool) {
	rest := strings.TrimLeft(p.source[offset:], " \t")
	if strings.HasPrefix(rest, "//") {
		comment, _, _ := strings.Cut(rest, "\n")
		rest = rest[len(strings.TrimSuffix(comment, "\r")):]
	}
	return int32(len(p.source) - len(rest)), rest == "" || rest[0] == '\n' || rest[0] == '\r'
}

// withComments widens a statement that has its lines to itself to the line
// comments right above and after it.
func (p *page) withComments(span tree.Span) tree.Span {
	blanks, startsLine := p.indent(span.Start)
	end, endsLine := p.lineEnd(span.End)
	if !startsLine || !endsLine {
		return span
	}
	span.End = end
	for lineStart := int(span.Start) - len(blanks); lineStart > 0; {
		above := strings.LastIndexByte(p.source[:lineStart-1], '\n') + 1
		comment := strings.TrimLeft(p.source[above:lineStart], " \t")
		if !strings.HasPrefix(comment, "//") || strings.Contains(comment, "*/") {
			break
		}
		span.Start, lineStart = int32(lineStart-len(comment)), above
	}
	return span
}

// lift returns a part of the edited text as if it stood at the left margin.
func (p *page) lift(span tree.Span) string {
	text := strings.ReplaceAll(p.render(span), "\r\n", "\n")
	if blanks, startsLine := p.indent(span.Start); startsLine {
		return strings.ReplaceAll(text, "\n"+blanks, "\n")
	}
	return text
}

// remove takes a statement out, with its line if nothing else is on it.
func (p *page) remove(span tree.Span) {
	blanks, startsLine := p.indent(span.Start)
	rest := strings.TrimLeft(p.source[span.End:], " \t\r")
	switch {
	case startsLine && strings.HasPrefix(rest, "\n"):
		span = tree.Span{Start: span.Start - int32(len(blanks)), End: int32(len(p.source) - len(rest) + 1)}
	case !startsLine:
		span.Start -= int32(len(blanks))
	}
	p.replace(span, "")
}

func indented(blanks, text string) string {
	return blanks + strings.ReplaceAll(text, "\n", "\n"+blanks)
}

// inline is a statement for the middle of a line, which a comment must not swallow.
func inline(text string) string {
	if strings.Contains(text[strings.LastIndexByte(text, '\n')+1:], "//") {
		return text + "\n"
	}
	return text
}

// after adds a statement behind another.
func (p *page) after(span tree.Span, text string) {
	blanks, startsLine := p.indent(span.Start)
	end, endsLine := p.lineEnd(span.End)
	newline := strings.IndexByte(p.source[end:min(int(end)+2, len(p.source))], '\n')
	if startsLine && endsLine && newline >= 0 {
		p.replace(at(end+int32(newline)+1), indented(blanks, text)+"\n")
	} else {
		p.replace(at(span.End), " "+inline(text))
	}
}

// last adds a statement at the end of a block.
func (p *page) last(block tree.Span, text string) {
	brace := block.End - 1
	if blanks, startsLine := p.indent(brace); startsLine {
		p.replace(at(brace-int32(len(blanks))), indented(blanks+p.step(), text)+"\n")
	} else {
		p.replace(at(brace), inline(text)+" ")
	}
}

// append adds a declaration at the end of the text.
func (p *page) append(text string) {
	if !strings.HasSuffix(p.source, "\n") {
		text = "\n" + text
	}
	p.replace(at(p.whole().End), text+"\n")
}

// step is one level of indentation, as the start of the text has it.
func (p *page) step() string {
	for line := range strings.Lines(p.source[:min(len(p.source), 4096)]) {
		if rest := strings.TrimLeft(line, " \t"); len(rest) < len(line) && strings.TrimSpace(rest) != "" && rest[0] != '*' {
			return line[:len(line)-len(rest)]
		}
	}
	return "  "
}
