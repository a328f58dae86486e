package jsontree

import (
	"cmp"
	"slices"
	"strings"
)

const whiteSpace = " \t\r\n"

// Editor collects changes to a document and applies them to its source text. What is not
// changed keeps its bytes, and what is added takes on the spacing, indentation and line
// endings of its neighbours.
//
// Changes refer to values of the original document, so their order does not matter, except
// that a later change to the same value wins. A change inside a value that is replaced or
// removed is lost with it, and one to an absent value or to another document is ignored.
// New text is JSON, best given in compact form.
type Editor struct {
	doc *document
	// replaced and lists hold the changes by the node that they apply to.
	replaced map[uint32]string
	lists    map[uint32]*listEdit
}

// listEdit holds the changes to the items of one array or object.
type listEdit struct {
	// removed holds elements, or the keys of members.
	removed map[uint32]bool
	// before holds the new items in front of each old one, and under 0 those at
	// the end.
	before map[uint32][]addition
}

// addition is a new item: an element, or a member with its quoted key. A key without text
// cancels the earlier additions of that key.
type addition struct{ key, text string }

// NewEditor edits the document that v belongs to.
func NewEditor(v Value) *Editor {
	return &Editor{doc: v.doc, replaced: map[uint32]string{}, lists: map[uint32]*listEdit{}}
}

// owns reports whether v is in the editor's document and of the given kind.
func (e *Editor) owns(v Value, kind Kind) bool { return v.doc == e.doc && v.Kind() == kind }

// list gives the changes to an array or object, which start out empty.
func (e *Editor) list(v Value) *listEdit {
	if e.lists[v.at] == nil {
		e.lists[v.at] = &listEdit{removed: map[uint32]bool{}, before: map[uint32][]addition{}}
	}
	return e.lists[v.at]
}

// Replace puts text in the place of a value, or of a [Value.Key].
func (e *Editor) Replace(v Value, text string) {
	if v.doc == e.doc {
		e.replaced[v.at] = text
	}
}

// Set replaces the value of an object's member, or adds the member at the end.
func (e *Editor) Set(object Value, key, text string) {
	if !e.owns(object, Object) {
		return
	}
	list := e.list(object)
	if at := object.find(key); at != 0 {
		delete(list.removed, at)
		e.Replace(e.doc.valueOf(at), text)
		return
	}
	list.before[0] = append(list.before[0], addition{key: Quote(key), text: text})
}

// Delete removes an object's member, in all its uses.
func (e *Editor) Delete(object Value, key string) {
	if !e.owns(object, Object) {
		return
	}
	list := e.list(object)
	if at := object.find(key); at != 0 {
		list.removed[at] = true
	} else {
		list.before[0] = append(list.before[0], addition{key: Quote(key)})
	}
}

// Append adds an element at the end of an array.
func (e *Editor) Append(array Value, text string) { e.Insert(array, Value{}, text) }

// Insert adds an element to an array in front of the element next, or at the
// end if next is absent.
func (e *Editor) Insert(array, next Value, text string) {
	if e.owns(array, Array) {
		list := e.list(array)
		list.before[next.at] = append(list.before[next.at], addition{text: text})
	}
}

// Remove takes an element out of an array.
func (e *Editor) Remove(array, element Value) {
	if e.owns(array, Array) && element.doc == e.doc {
		e.list(array).removed[element.at] = true
	}
}

// splice replaces the bytes from start to end.
type splice struct {
	start, end int
	text       string
}

// Text is the whole source text with the changes so far.
func (e *Editor) Text() string {
	layout := layoutOf(e.doc)
	var splices []splice
	for at, text := range e.replaced {
		v := Value{doc: e.doc, at: at}
		splices = append(splices, splice{start: v.Start(), end: v.End(), text: layout.respace(text)})
	}
	for at, list := range e.lists {
		splices = append(splices, layout.splices(Value{doc: e.doc, at: at}, list)...)
	}
	// At one offset, insertions come first and then the widest change.
	slices.SortStableFunc(splices, func(a, b splice) int {
		insertionFirst := min(a.end-a.start, 1) - min(b.end-b.start, 1)
		widestFirst := b.end - a.end
		return cmp.Or(a.start-b.start, insertionFirst, widestFirst)
	})
	var out strings.Builder
	done := 0
	for _, s := range splices {
		// A splice that starts earlier lies inside text that has been replaced already.
		if s.start >= done {
			out.WriteString(e.doc.text[done:s.start])
			out.WriteString(s.text)
			done = s.end
		}
	}
	out.WriteString(e.doc.text[done:])
	return out.String()
}
