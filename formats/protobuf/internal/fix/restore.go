package fix

import (
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/text"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// restoreMessage copies an old message into the new text. renamed is the message that the
// author has renamed it to, or nil.
func (r *round) restoreMessage(m, renamed *tree.Message) {
	if r.restored[m.Path()] {
		return
	}
	r.restored[m.Path()] = true
	scope, parent := counterpart(r.file, m.Parent)
	// A message that has moved to an import cannot be declared a second time.
	sameName := func(other *tree.Message) bool { return other.FullName == m.FullName }
	if scope == nil || slices.ContainsFunc(r.file.Imported(m.Name), sameName) {
		return
	}
	// An enum that has taken the message's name must go.
	for _, e := range scope.Enums {
		if e.Name == m.Name {
			r.remove(e.Span)
			r.noteRevert("leave out the enum %s", diff.Shorten(e.Path()))
		}
	}
	// Adapt the old text to the new file: restore the types that it uses, and change the labels
	// that the new syntax does not allow.
	old := textEditor{source: m.File.Source}
	tree.Visitor{
		Type: func(_ string, t *tree.Type, _ tree.Place) { old.replace(t.At, r.restoreType(*t)) },
		Field: func(_ string, f *tree.Field) {
			if label := r.allowedLabel(f); label != f.Label && f.Key == 0 {
				old.replace(labelSpan(f), labelText(label))
			}
		},
	}.Message(m)
	r.declare(parent, old.extract(old.withComments(m.Span)))
	if renamed != nil {
		r.noteSafe("keep the message %s beside %s", diff.Shorten(m.Path()), diff.Shorten(renamed.Name))
	} else {
		r.noteRevert("keep the message %s", diff.Shorten(m.Path()))
	}
}

// declare adds a type at the end of parent, or of the file if parent is nil. Adding it last
// keeps the indexes by which records name the other messages.
func (r *round) declare(parent *tree.Message, text string) {
	if parent == nil {
		r.appendToFile(text)
	} else {
		r.appendToBlock(parent.Span, text)
	}
}

// restoreType returns the name under which the new text can use a type of the old schema. It
// restores the import, message or enum that the name needs.
func (r *round) restoreType(t tree.Type) string {
	_, file := t.Definition()
	if file == nil {
		return t.Name
	}
	if file.Referenced {
		r.restoreImport(file.Name)
		return t.Name
	}
	// Find the outermost message around the type that the new schema lacks.
	var outermost *tree.Message
	findEnclosing(&t, func(m *tree.Message) bool {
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
		return r.restoreEnum(t)
	}
	return t.Name
}

// restoreEnum returns the name of an old enum in the new text, and declares the enum again if
// it is gone.
func (r *round) restoreEnum(t tree.Type) string {
	e := t.Enum
	scope, parent := counterpart(r.file, e.Parent)
	r.budget.Spend(len(scope.Enums) / 8)
	sameName := func(other *tree.Enum) bool { return other.Name == e.Name }
	if r.restored[e.Path()] || slices.ContainsFunc(scope.Enums, sameName) {
		return t.Name
	}
	for _, other := range scope.Enums {
		// Enums in one scope cannot share the name of a value, so this is the enum renamed.
		if len(other.Values) > 0 && len(e.Values) > 0 && other.Values[0].Name == e.Values[0].Name {
			return strings.TrimSuffix(t.Name, e.Name) + other.Name
		}
	}
	r.restored[e.Path()] = true
	r.declare(parent, (&textEditor{source: e.File.Source}).extract(e.Span))
	r.noteRevert("keep the enum %s", diff.Shorten(e.Path()))
	return t.Name
}

// restoreImport adds an import after the last one, unless the new text has it already.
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
		if i.Path == path {
			return
		}
		after = i.Place
	}
	r.addHeader(after, statement)
}
