package jsontree

import "strings"

// layout is how a document spaces its tokens.
type layout struct {
	*document
	// colon and comma are those marks with the space around them on one line.
	colon, comma string
}

// layoutOf infers a document's spacing from its first object member, or from its commas if
// it has no member.
func layoutOf(d *document) layout {
	for at := range uint32(len(d.nodes)) {
		if key := (Value{doc: d, at: at}).first(Object); key != 0 {
			if colon := d.text[d.nodes[key].end:d.nodes[key+1].start]; colon == ": " || colon == " : " {
				return layout{document: d, colon: colon, comma: ", "}
			}
			return layout{document: d, colon: ":", comma: ","}
		}
	}
	if strings.Contains(d.text, ", ") {
		return layout{document: d, colon: ": ", comma: ", "}
	}
	return layout{document: d, colon: ":", comma: ","}
}

// respace gives compact JSON the document's spacing. Other text stays as it is.
func (l layout) respace(text string) string {
	var out strings.Builder
	quoted, escaped := false, false
	for i := range len(text) {
		switch c := text[i]; {
		case quoted:
			closes := c == '"' && !escaped
			quoted = !closes
			escaped = c == '\\' && !escaped
			out.WriteByte(c)
		case c == ':':
			out.WriteString(l.colon)
		case c == ',':
			out.WriteString(l.comma)
		case c <= ' ' || c == '/':
			return text
		default:
			quoted = c == '"'
			out.WriteByte(c)
		}
	}
	return out.String()
}

// item is an element or a member as it stands in the source.
type item struct {
	at         uint32
	start, end int
	// lead is the white space in front of it, if there is nothing else between
	// it and the comma or bracket before.
	lead string
	// comma is the offset of the comma after it, or 0.
	comma   int
	removed bool
}

// items locates the items of an array or object in the text, and marks those that the edit
// removes.
func (l layout) items(list Value, edit *listEdit) []item {
	var items []item
	from := list.Start() + 1
	for at := list.first(list.Kind()); at != 0; at = l.nodes[at].next {
		it := item{at: at, start: int(l.nodes[at].start), end: int(l.nodes[at].end), removed: edit.removed[at]}
		if list.Kind() == Object {
			// A member ends with its value, and all uses of a repeated key go together.
			it.end = int(l.nodes[at+1].end)
			it.removed = edit.removed[list.find(l.str(at))]
		}
		if gap := l.text[from:it.start]; strings.Trim(gap, whiteSpace) == "" {
			it.lead = gap
		}
		if l.nodes[at].next != 0 {
			it.comma = l.nextToken(it.end)
			from = it.comma + 1
		}
		items = append(items, it)
	}
	return items
}

// nextToken is the offset of the first token at or after offset.
func (l layout) nextToken(offset int) int {
	p := parser{document: l.document, Options: Options{Comments: true}, pos: offset}
	p.skip()
	return p.pos
}

// separator is the white space to put after a new comma in a list. It copies the line
// break and indentation, or the spaces, in front of the last item.
func (l layout) separator(items []item) string {
	if len(items) == 0 {
		return l.comma[1:]
	}
	before := l.text[:items[len(items)-1].start]
	space := before[len(strings.TrimRight(before, whiteSpace)):]
	switch lineEnd := strings.LastIndexAny(space, "\r\n"); {
	case lineEnd >= 0:
		return space[len(strings.TrimSuffix(space[:lineEnd], "\r")):]
	case len(items) == 1:
		return l.comma[1:]
	default:
		return space
	}
}

// render gives the text of each addition. Of several with the same key only the last
// counts, and it is left out if it has no text.
func (l layout) render(additions []addition) []string {
	last := map[string]int{}
	for i, a := range additions {
		last[a.key] = i
	}
	var texts []string
	for i, a := range additions {
		switch {
		case a.key == "":
			texts = append(texts, l.respace(a.text))
		case a.text != "" && last[a.key] == i:
			texts = append(texts, a.key+l.colon+l.respace(a.text))
		}
	}
	return texts
}

// splices turns the changes to one list into changes to the text.
func (l layout) splices(list Value, edit *listEdit) []splice {
	items := l.items(list, edit)
	separator := l.separator(items)
	var (
		out     []splice
		pending []string // New items that wait for an old one to stand before.
		kept    *item    // The latest item that stays.
	)
	for i := range items {
		it := &items[i]
		pending = append(pending, l.render(edit.before[it.at])...)
		if it.removed {
			out = append(out, removal(items, i, kept == nil)...)
			continue
		}
		for _, text := range pending {
			out = append(out, splice{start: it.start, end: it.start, text: text + "," + separator})
		}
		pending = nil
		kept = it
	}
	tail := strings.Join(append(pending, l.render(edit.before[0])...), ","+separator)
	return append(out, l.ending(list, items, kept, separator, tail)...)
}

// removal removes item i with its comma and the white space on one side. That is the space
// before it, unless it is leading (no earlier item stays). Then it is the space after it,
// so that the next item moves up into its place.
func removal(items []item, i int, leading bool) []splice {
	it := items[i]
	if !leading {
		it.start -= len(it.lead)
	}
	out := []splice{{start: it.start, end: it.end}}
	if it.comma != 0 {
		comma := splice{start: it.comma, end: it.comma + 1}
		if leading {
			comma.end += len(items[i+1].lead)
		}
		out = append(out, comma)
	}
	return out
}

// ending adds tail, the new items at the end of a list, after kept, the last item that
// stays. It leaves a comma after kept only if there is a tail.
func (l layout) ending(list Value, items []item, kept *item, separator, tail string) []splice {
	if kept == nil {
		at := list.Start() + 1
		if len(items) > 0 {
			at = items[0].start
		}
		return []splice{{start: at, end: at, text: tail}}
	}
	var out []splice
	if kept.comma != 0 {
		out = append(out, splice{start: kept.comma, end: kept.comma + 1})
	}
	if tail == "" {
		return out
	}
	// A comment at the end of the line stays with the item that it is about.
	at := kept.end
	if kept.comma == 0 && strings.ContainsAny(separator, "\r\n") {
		at = len(strings.TrimRight(l.text[:list.End()-1], whiteSpace))
	}
	return append(out,
		splice{start: kept.end, end: kept.end, text: ","},
		splice{start: at, end: at, text: separator + tail},
	)
}
