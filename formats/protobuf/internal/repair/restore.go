package repair

import (
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/text"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// restoreMessage copies an old message into the new text, beside its twin if it has one.
func (r *round) restoreMessage(m, twin *tree.Message) {
	if r.restored[m.Path()] {
		return
	}
	r.restored[m.Path()] = true
	scope, parent := counterpart(r.file, m.Parent)
	if scope == nil {
		return
	}
	for _, e := range scope.Enums {
		if e.Name == m.Name {
			r.remove(e.Span)
		}
	}
	old := page{source: m.File.Source}
	tree.Visitor{
		Type: func(_ string, t *tree.Type, _ tree.Place) { old.replace(t.At, r.borrow(*t)) },
		Field: func(_ string, f *tree.Field) {
			if label := r.label(f); label != f.Label && f.Key == 0 {
				old.replace(labelSpan(f), labelText(label))
			}
		},
	}.Message(m)
	r.declare(parent, old.lift(m.Span))
	if twin != nil {
		r.did("keep the message %s beside %s", diff.Shorten(m.Path()), diff.Shorten(twin.Name))
	} else {
		r.undid("keep the message %s", diff.Shorten(m.Path()))
	}
}

// declare adds a type last, which leaves the indexes of the others as they are.
func (r *round) declare(parent *tree.Message, text string) {
	if parent == nil {
		r.append(text)
	} else {
		r.last(parent.Span, text)
	}
}

// borrow spells a type of the old schema for the new text, and puts back
// whatever that needs.
func (r *round) borrow(t tree.Type) string {
	_, file := t.Definition()
	if file == nil {
		return t.Name
	}
	if file.Referenced {
		r.restoreImport(file.Name)
		return t.Name
	}
	var outermost *tree.Message
	within(&t, func(m *tree.Message) bool {
		scope, _ := counterpart(r.file, m)
		if scope == nil {
			outermost = m
		}
		return scope != nil
	})
	switch {
	case outermost != nil:
		r.restoreMessage(outermost, nil)
	case t.Enum != nil:
		return r.borrowEnum(t)
	}
	return t.Name
}

func (r *round) borrowEnum(t tree.Type) string {
	e := t.Enum
	scope, parent := counterpart(r.file, e.Parent)
	r.budget.Spend(len(scope.Enums) / 8)
	if r.restored[e.Path()] || slices.ContainsFunc(scope.Enums, func(other *tree.Enum) bool { return other.Name == e.Name }) {
		return t.Name
	}
	for _, other := range scope.Enums {
		// Siblings cannot share a value, so this is the enum under a new name.
		if len(other.Values) > 0 && len(e.Values) > 0 && other.Values[0].Name == e.Values[0].Name {
			return strings.TrimSuffix(t.Name, e.Name) + other.Name
		}
	}
	r.restored[e.Path()] = true
	r.declare(parent, (&page{source: e.File.Source}).lift(e.Span))
	r.undid("keep the enum %s", diff.Shorten(e.Path()))
	return t.Name
}

func (r *round) restoreImport(path string) {
	statement := "import " + text.PrintValue(tree.Value{Kind: tree.Quoted, Text: path}) + ";"
	if r.restored[statement] {
		return
	}
	r.restored[statement] = true
	after := r.file.SyntaxAt
	if r.file.Package != "" {
		after = r.file.PackageAt
	}
	for _, i := range r.file.Imports {
		if after = i.Place; i.Path == path {
			return
		}
	}
	r.header(after, statement)
}
