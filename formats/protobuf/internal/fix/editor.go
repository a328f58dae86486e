package fix

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// textEditor collects edits to a source text, and lays new text out like its surroundings. All
// spans refer to the text before any edit.
type textEditor struct {
	source string
	edits  []edit
}

// edit replaces a span of the source with text. An empty span makes it an insertion.
type edit struct {
	tree.Span
	text string
}

// emptySpan is the span for an insertion at an offset.
func emptySpan(offset int32) tree.Span { return tree.Span{Start: offset, End: offset} }

// replace replaces a span with text. Line breaks in the text must be plain "\n".
func (t *textEditor) replace(span tree.Span, text string) {
	t.edits = append(t.edits, edit{Span: span, text: text})
}

// compareEdits orders edits by their start. At the same start an insertion comes first, and
// then the longest replacement, so that it wins over the edits inside it.
func compareEdits(a, b edit) int {
	// These are 0 for an insertion and 1 for a replacement.
	aReplaces := min(a.End-a.Start, 1)
	bReplaces := min(b.End-b.Start, 1)
	return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(aReplaces, bReplaces), cmp.Compare(b.End, a.End))
}

// render returns a part of the source with the edits applied, in the source's own line
// endings. An edit that overlaps an earlier one is dropped.
func (t *textEditor) render(part tree.Span) string {
	slices.SortStableFunc(t.edits, compareEdits)
	newline := "\n"
	if line, _, _ := strings.Cut(part.In(t.source), "\n"); strings.HasSuffix(line, "\r") {
		newline = "\r\n"
	}
	var out strings.Builder
	done := part.Start
	for _, e := range t.edits {
		if e.Start >= done && e.End <= part.End {
			out.WriteString(t.source[done:e.Start])
			out.WriteString(strings.ReplaceAll(e.text, "\n", newline))
			done = e.End
		}
	}
	out.WriteString(t.source[done:part.End])
	return out.String()
}

// whole is the span of the entire source.
func (t *textEditor) whole() tree.Span { return tree.Span{End: int32(len(t.source))} }

// indent returns the blanks before an offset, and whether they start the line.
func (t *textEditor) indent(offset int32) (blanks string, startsLine bool) {
	before := strings.TrimRight(t.source[:offset], " \t")
	return t.source[len(before):offset], before == "" || before == "\uFEFF" || strings.HasSuffix(before, "\n")
}

// lineEnd passes over the blanks and the line comment after an offset, and
// reports whether that is all there is on the line.
func (t *textEditor) lineEnd(offset int32) (end int32, endsLine bool) {
	rest := strings.TrimLeft(t.source[offset:], " \t")
	if strings.HasPrefix(rest, "//") {
		comment, _, _ := strings.Cut(rest, "\n")
		rest = rest[len(strings.TrimSuffix(comment, "\r")):]
	}
	return int32(len(t.source) - len(rest)), rest == "" || rest[0] == '\n' || rest[0] == '\r'
}

// withComments widens a statement's span to include the line comments directly above and after
// it. It leaves the span alone if the statement shares a line with another.
func (t *textEditor) withComments(span tree.Span) tree.Span {
	blanks, startsLine := t.indent(span.Start)
	end, endsLine := t.lineEnd(span.End)
	if !startsLine || !endsLine {
		return span
	}
	span.End = end
	// Walk up over comment lines. A line with "*/" may end a block comment, and so must stay.
	for lineStart := int(span.Start) - len(blanks); lineStart > 0; {
		above := strings.LastIndexByte(t.source[:lineStart-1], '\n') + 1
		comment := strings.TrimLeft(t.source[above:lineStart], " \t")
		if !strings.HasPrefix(comment, "//") || strings.Contains(comment, "*/") {
			break
		}
		span.Start = int32(lineStart - len(comment))
		lineStart = above
	}
	return span
}

// extract returns a part of the edited text without its indentation, ready to be inserted
// elsewhere.
func (t *textEditor) extract(span tree.Span) string {
	text := strings.ReplaceAll(t.render(span), "\r\n", "\n")
	if blanks, startsLine := t.indent(span.Start); startsLine {
		return strings.ReplaceAll(text, "\n"+blanks, "\n")
	}
	return text
}

// remove takes a statement out, with its line if nothing else is on it.
func (t *textEditor) remove(span tree.Span) {
	blanks, startsLine := t.indent(span.Start)
	rest := strings.TrimLeft(t.source[span.End:], " \t\r")
	switch {
	case startsLine && strings.HasPrefix(rest, "\n"):
		span = tree.Span{Start: span.Start - int32(len(blanks)), End: int32(len(t.source) - len(rest) + 1)}
	case !startsLine:
		span.Start -= int32(len(blanks))
	}
	t.replace(span, "")
}

// indented puts blanks before every line of the text.
func indented(blanks, text string) string {
	return blanks + strings.ReplaceAll(text, "\n", "\n"+blanks)
}

// inline prepares text for the middle of a line. If the text ends in a line comment, it adds a
// line break, so that the comment does not swallow what follows.
func inline(text string) string {
	if strings.Contains(text[strings.LastIndexByte(text, '\n')+1:], "//") {
		return text + "\n"
	}
	return text
}

// insertAfter adds a statement after the one at span, on a line of its own if that one has its
// own.
func (t *textEditor) insertAfter(span tree.Span, text string) {
	blanks, startsLine := t.indent(span.Start)
	end, endsLine := t.lineEnd(span.End)
	newline := strings.IndexByte(t.source[end:min(int(end)+2, len(t.source))], '\n')
	if startsLine && endsLine && newline >= 0 {
		t.replace(emptySpan(end+int32(newline)+1), indented(blanks, text)+"\n")
	} else {
		t.replace(emptySpan(span.End), " "+inline(text))
	}
}

// appendToBlock adds a statement at the end of a block in braces.
func (t *textEditor) appendToBlock(block tree.Span, text string) {
	brace := block.End - 1
	if blanks, startsLine := t.indent(brace); startsLine {
		t.replace(emptySpan(brace-int32(len(blanks))), indented(blanks+t.indentUnit(), text)+"\n")
	} else {
		t.replace(emptySpan(brace), inline(text)+" ")
	}
}

// appendToFile adds a declaration at the end of the text, after an empty line if the text has
// such lines between its declarations.
func (t *textEditor) appendToFile(text string) {
	if strings.Contains(t.source, "\n\n") || strings.Contains(t.source, "\n\r\n") {
		text = "\n" + text
	}
	if !strings.HasSuffix(t.source, "\n") {
		text = "\n" + text
	}
	t.replace(emptySpan(t.whole().End), text+"\n")
}

// indentUnit is one level of indentation, taken from the first indented line that is not part
// of a block comment.
func (t *textEditor) indentUnit() string {
	for line := range strings.Lines(t.source[:min(len(t.source), 4096)]) {
		rest := strings.TrimLeft(line, " \t")
		isIndented := len(rest) < len(line) && strings.TrimSpace(rest) != ""
		if isIndented && rest[0] != '*' {
			return line[:len(line)-len(rest)]
		}
	}
	return "  "
}
