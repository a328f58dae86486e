package repair

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/document"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/graph"
)

// editor collects the edits of one round, and applies them together at its end. Until
// then, every site still shows the text as the round began.
type editor struct {
	*progress
	*jsontree.Editor
	// current is the graph of the new text as the round began.
	current *graph.Traced
	// done keeps two findings from making one change twice.
	done      map[change]bool
	additions []addition
	// bytesLeft is how many more bytes may be copied from the old schema.
	bytesLeft int
}

// change identifies an edit by the value that it applies to and a label.
type change struct {
	at   jsontree.Value
	what string
}

// once reports whether this is the round's first request for a change, and marks the
// change as made.
func (e *editor) once(at jsontree.Value, what string) bool {
	key := change{at: at, what: what}
	first := !e.done[key]
	e.done[key] = true
	return first
}

// addition collects the items for a keyword that the text does not have yet, so that
// flush can write the keyword once. brackets is "{}" or "[]".
type addition struct {
	object            jsontree.Value
	keyword, brackets string
	items             []string
}

// add is like insert, but adds an item only once if several findings ask for it.
func (e *editor) add(object jsontree.Value, keyword string, name *string, text string) {
	what := text
	if name != nil {
		what = *name
	}
	if e.once(object, keyword+"/"+what) {
		e.insert(object, keyword, name, text)
	}
}

// insert adds an item under a keyword of an object: a member if it has a name, and
// otherwise an element of a list.
func (e *editor) insert(object jsontree.Value, keyword string, name *string, text string) {
	container := object.Get(keyword)
	brackets, item := "[]", text
	if name != nil {
		brackets, item = "{}", jsontree.Quote(*name)+":"+text
	}
	switch {
	case container.Exists() && name == nil:
		e.Append(container, text)
	case container.Exists():
		e.Set(container, *name, indentLike(container, text))
	default:
		i := slices.IndexFunc(e.additions, func(a addition) bool { return a.object == object && a.keyword == keyword })
		if i < 0 {
			i = len(e.additions)
			e.additions = append(e.additions, addition{object: object, keyword: keyword, brackets: brackets})
		}
		e.additions[i].items = append(e.additions[i].items, item)
	}
}

// indentLike spreads a new member's value over several lines if the object's other values
// are, with their indentation and line ending.
func indentLike(object jsontree.Value, text string) string {
	// Indenting multiplies a deep text, so a large one stays on its line.
	const (
		maxText         = 4 << 10
		maxSiblingBytes = 64 << 10
		maxIndentation  = 80
		maxStep         = 8
	)
	if len(text) > maxText {
		return text
	}
	for _, sibling := range object.Members() {
		if sibling.End()-object.Start() > maxSiblingBytes {
			break
		}
		lines := strings.Split(sibling.Raw(), "\n")
		if len(lines) < 3 {
			continue
		}
		indentation := func(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }
		outer, inner := indentation(lines[len(lines)-1]), indentation(lines[1])
		if len(outer) > maxIndentation || len(inner) > len(outer)+maxStep {
			break
		}
		var indented bytes.Buffer
		if err := json.Indent(&indented, []byte(text), outer, strings.TrimPrefix(inner, outer)); err != nil {
			return text
		}
		if strings.HasSuffix(lines[0], "\r") {
			return strings.ReplaceAll(indented.String(), "\n", "\r\n")
		}
		return indented.String()
	}
	return text
}

// flush writes the keywords that insert has collected.
func (e *editor) flush() {
	for _, a := range e.additions {
		e.Set(a.object, a.keyword, a.brackets[:1]+strings.Join(a.items, ",")+a.brackets[1:])
	}
}

// note describes an edit. The format's first verb takes the field. It always returns
// true, so that it can end a function that reports whether it made an edit.
func (e *editor) note(field string, safety compat.Safety, format string, args ...any) bool {
	name := field
	if field == diff.RootField {
		name = "the root"
	}
	text := fmt.Sprintf(format, append([]any{name}, args...)...)
	e.notes = append(e.notes, note{field: field, text: text, safety: safety})
	return true
}

// sides sorts a writer's and a reader's node into the old and the new one.
func (e *editor) sides(writer, reader *graph.Node) (older, newer *graph.Node) {
	if e.NewReads {
		return writer, reader
	}
	return reader, writer
}

// finding is a finding of package diff, with its writer and reader sorted into the old
// and the new schema.
type finding struct {
	*diff.Finding
	oldNode, newNode *graph.Node
	old, new         document.Site
}

// field names the finding's place in a record, such as "lines[].sku".
func (f finding) field() string { return f.Field("") }

// locate locates a finding in the old and the new text.
func (e *editor) locate(cause *diff.Finding) finding {
	cause = liftToMember(cause)
	f := finding{Finding: cause}
	f.oldNode, f.newNode = e.sides(cause.Writer, cause.Reader)
	f.old = e.Old.Sites[f.oldNode]
	f.new = e.current.Sites[f.newNode]
	return f
}

// liftToMember moves a finding inside a member that only one side declares up to that
// member. The other side's schema there applies to all undeclared members, so it is
// the wrong thing to edit.
func liftToMember(f *diff.Finding) *diff.Finding {
	for i, step := range f.Trail {
		if step.Way != diff.Property && step.Way != diff.Item {
			continue
		}
		w, r := f.Trail[i-1].Writer.Target(), f.Trail[i-1].Reader.Target()
		if w.Member(step.Name) == nil || r.Member(step.Name) == nil {
			return &diff.Finding{
				Rule:   diff.Properties.AddedNotCovered,
				Trail:  f.Trail[:i],
				Writer: w,
				Reader: r,
				Name:   step.Name,
				Member: true,
			}
		}
	}
	return f
}
