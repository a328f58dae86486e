package diff

import (
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// SameLayout reports whether two messages differ in nothing but the names of their types, so
// that a record of one is a record of the other. It reports false if the budget runs out.
func SameLayout(a, b *tree.Message, budget *compat.Budget) bool {
	queue := [][2]*tree.Message{{a, b}}
	seen := map[[2]*tree.Message]bool{queue[0]: true}
	sameField := func(x, y *tree.Field) bool {
		if inner := [2]*tree.Message{x.Type.Message, y.Type.Message}; inner[0] != inner[1] && !seen[inner] {
			seen[inner] = true
			queue = append(queue, inner)
		}
		sameType := x.Type.Encoding() == y.Type.Encoding() && x.Key == y.Key && x.Group == y.Group
		return sameType && x.Name == y.Name && x.Number == y.Number && x.Label == y.Label && InSameOneof(x, y)
	}
	for i := 0; i < len(queue); i++ {
		x, y := queue[i][0], queue[i][1]
		if x == nil || y == nil || !budget.Spend(1+len(x.Wire)/4) {
			return false
		}
		if SwapsTimeTypes(x, y) || !slices.EqualFunc(x.Wire, y.Wire, sameField) {
			return false
		}
	}
	return true
}

// InSameOneof reports whether two fields are in oneofs of the same name, or both in none.
func InSameOneof(a, b *tree.Field) bool {
	if a.Oneof == nil || b.Oneof == nil {
		return a.Oneof == b.Oneof
	}
	return a.Oneof.Name == b.Oneof.Name
}

// SwapsTimeTypes reports whether one message is Google's Timestamp and the other its Duration.
// The two have the same fields. Either message may be nil.
func SwapsTimeTypes(a, b *tree.Message) bool {
	isTime := func(m *tree.Message) bool {
		return m != nil && (m.FullName == "google.protobuf.Timestamp" || m.FullName == "google.protobuf.Duration")
	}
	return isTime(a) && isTime(b) && a.FullName != b.FullName
}

// Reinterpreted reports whether the step's field holds a message whose bytes mean something
// else to the reader: a Timestamp as a Duration, or a value under another field's name.
func (s Step) Reinterpreted() bool {
	if s.WriterField == nil || s.ReaderField == nil {
		return false
	}
	writer, reader := s.WriterField.Value().Message, s.ReaderField.Value().Message
	if writer == nil || reader == nil {
		return false
	}
	return SwapsTimeTypes(writer, reader) || slices.ContainsFunc(writer.Wire, func(w *tree.Field) bool {
		r := reader.Wire.Get(w.Number)
		return r != nil && r.Name != w.Name
	})
}

// Successor returns the reader's message that is the removed message of a change under another
// name, or in an imported file, with the same layout. It returns nil if there is none.
func (s Sides) Successor(c Change, budget *compat.Budget) *tree.Message {
	budget.Spend(len(s.Reader.Imports) / 8)
	for _, moved := range s.Reader.Imported(c.Removed.Name) {
		if c.Removed.Parent == nil && SameLayout(c.Removed, moved, budget) {
			return moved
		}
	}
	// All empty messages have the same layout, which is no sign of a rename.
	if len(c.Removed.Wire) == 0 {
		return nil
	}
	writer, reader := &s.Writer.Scope, &s.Reader.Scope
	if c.Writer != nil {
		writer, reader = &c.Writer.Scope, &c.Reader.Scope
	}
	budget.Spend(len(reader.ByName) / 8)
	for _, m := range reader.ByName {
		isCandidate := len(m.Wire) == len(c.Removed.Wire) && writer.Message(m.Name) == nil
		if isCandidate && SameLayout(c.Removed, m, budget) {
			return m
		}
	}
	return nil
}
