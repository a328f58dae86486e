package diff

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// Sides holds the two files of a comparison by their roles. NewReads is set if the new schema
// is the reader, as in a BACKWARD check.
type Sides struct {
	Writer, Reader *tree.File
	NewReads       bool
}

// Arrange assigns the old and the new file the roles of writer and reader for a direction.
func Arrange(old, changed *tree.File, direction compat.Direction) Sides {
	if direction == compat.OldReadsNew {
		return Sides{Writer: changed, Reader: old}
	}
	return Sides{Writer: old, Reader: changed, NewReads: true}
}

// Reversed returns the sides of the other direction.
func (s Sides) Reversed() Sides {
	return Sides{Writer: s.Reader, Reader: s.Writer, NewReads: !s.NewReads}
}

// OldNew reorders a writer's and a reader's value as old and new. It is its own inverse: given
// an old and a new value, it returns the writer's and the reader's.
func OldNew[T any](s Sides, writer, reader T) (old, changed T) {
	if s.NewReads {
		return writer, reader
	}
	return reader, writer
}

// Names returns the words for the writer's and the reader's schema in messages to users.
func (s Sides) Names() (writer, reader string) { return OldNew(s, "the old schema", "the new schema") }

// Finding converts a change to a finding, with Confluent's error type and path.
func (s Sides) Finding(c Change) compat.Finding {
	path := c.path()
	return compat.Finding{
		ErrorType: c.Rule.ID,
		Path:      path,
		Position:  s.position(c),
		Message:   s.message(c, path),
		OtherType: c.Rule == MessageRemoved && s.readsFirstMessage(),
	}
}

// readsFirstMessage reports whether the reader has the writer's first message, which is the usual record.
func (s Sides) readsFirstMessage() bool {
	for _, written := range s.Writer.Messages {
		if !written.MapEntry {
			read := s.Reader.Message(written.Name)
			return read != nil && read.FullName == written.FullName
		}
	}
	return false
}

// Field is the field of the step, the writer's if it has one.
func (s Step) Field() *tree.Field {
	if s.WriterField != nil {
		return s.WriterField
	}
	return s.ReaderField
}

// path locates a change as Confluent does, such as "#/Outer/Inner/oneof/3".
func (c Change) path() string {
	if c.Removed != nil {
		return "#/" + strings.ReplaceAll(Shorten(c.Removed.Path()), ".", "/")
	}
	if c.Writer == nil {
		return "#/"
	}
	path := "#/" + strings.ReplaceAll(Shorten(c.Writer.Path()), ".", "/")
	field := c.Field()
	if c.Merged != nil {
		return path + "/" + Shorten(c.Oneof.Name)
	}
	if field.Oneof != nil {
		path += "/" + Shorten(field.Oneof.Name)
	}
	return path + "/" + strconv.Itoa(int(field.Number))
}

// Shorten cuts the middle out of a very long name, because many findings may repeat the name.
func Shorten(name string) string {
	const maxLength = 200
	if len(name) <= maxLength {
		return name
	}
	return name[:maxLength/2] + "…" + name[len(name)-maxLength/2:]
}

// position is the place in the new schema's text that a change's finding points at.
func (s Sides) position(c Change) compat.Position {
	_, file := OldNew(s, s.Writer, s.Reader)
	switch {
	case c.Rule == PackageChanged:
		return file.PackageAt.Position()
	case c.Removed != nil && c.Removed.File == file:
		return c.Removed.Position()
	case c.Rule == OneofFieldRemoved && c.Reader.File == file:
		return c.Oneof.Position()
	}
	return s.Position(c.Step)
}

// maxRoute bounds how far a route is followed back through references.
const maxRoute = 64

// Position is the place of a step in the new schema's text. For a step inside a referenced
// file, it is the place of the nearest field that leads there.
func (s Sides) Position(step Step) compat.Position {
	for range maxRoute {
		_, message := OldNew(s, step.Writer, step.Reader)
		_, field := OldNew(s, step.WriterField, step.ReaderField)
		switch {
		case message != nil && !message.File.Referenced && field != nil:
			return field.Position()
		case message != nil && !message.File.Referenced:
			return message.Position()
		case step.Via == nil:
			return compat.Position{}
		}
		step = *step.Via
	}
	return compat.Position{}
}

// Name is the dotted path to a step from the record's message, such as "Order.item.price". It
// uses the new schema's names where it can.
func (s Sides) Name(step Step) string {
	name := ""
	for range maxRoute {
		if _, field := OldNew(s, step.WriterField, step.ReaderField); field != nil {
			name = "." + Shorten(field.RecordName()) + name
		} else if step.Field() != nil {
			name = "." + Shorten(step.Field().RecordName()) + name
		}
		if step.Via == nil {
			break
		}
		step = *step.Via
	}
	_, message := OldNew(s, step.Writer, step.Reader)
	return Shorten(Shorten(message.Path()) + name)
}

// packageName describes a file's package as part of a sentence.
func packageName(f *tree.File) string {
	if f.Package == "" {
		return "no package"
	}
	return "the package " + Shorten(f.Package)
}

// declaration describes a field's type and label for users, such as "optional enum Color".
func declaration(f *tree.Field) string {
	label := Shorten(f.TypeLabel())
	if f.Type.Enum != nil && !f.IsRepeated() {
		label = "enum " + label
	}
	if f.Label == tree.Optional || f.Label == tree.Required {
		return f.Label.String() + " " + label
	}
	return label
}

// message words the message of a finding.
func (s Sides) message(c Change, path string) string {
	writer, reader := s.Names()
	switch c.Rule {
	case PackageChanged:
		old, changed := OldNew(s, s.Writer, s.Reader)
		return fmt.Sprintf("At path '%s' the old schema has %s and the new schema has %s",
			path, packageName(old), packageName(changed))
	case MessageRemoved:
		return fmt.Sprintf("The message at path '%s' is in %s but not in %s", path, writer, reader)
	case RequiredAdded:
		return fmt.Sprintf("The field %s at path '%s' is required in %s, but %s may not write it",
			Shorten(c.ReaderField.Name), path, reader, writer)
	case RequiredRemoved:
		return fmt.Sprintf("The field %s at path '%s' is required in %s, but %s lacks it",
			Shorten(c.WriterField.Name), path, writer, reader)
	case SeveralMovedToOneof, MovedToExistingOneof:
		return fmt.Sprintf("The oneof at path '%s' in %s joins %s and %s, which %s can set together",
			path, reader, Shorten(c.Merged[0].Name), Shorten(c.Merged[1].Name), writer)
	case OneofFieldRemoved:
		return fmt.Sprintf("The field %s at path '%s' is a member of the oneof in %s but not in %s",
			Shorten(c.WriterField.Name), path, writer, reader)
	}
	old, changed := OldNew(s, c.WriterField, c.ReaderField)
	if c.Inner != nil {
		return fmt.Sprintf("The field %s at path '%s' holds the message %s, which %s cannot read as %s writes it",
			Shorten(changed.Name), path, Shorten(changed.Value().Label()), reader, writer)
	}
	return fmt.Sprintf("The field %s at path '%s' is %s in the old schema and %s in the new schema",
		Shorten(changed.Name), path, declaration(old), declaration(changed))
}

// Where names the package, message or field that a change is about.
func (s Sides) Where(c Change) string {
	switch {
	case c.Rule == PackageChanged:
		return "package"
	case c.Removed != nil && !c.Removed.File.Referenced:
		return Shorten(c.Removed.Path())
	case c.Removed != nil:
		return Shorten(c.Removed.FullName)
	}
	return s.Name(c.Step)
}

// Cause explains a change in one sentence. If a field breaks because of a referenced message,
// it explains the change inside that message.
func (s Sides) Cause(c Change) string {
	if c.Inner != nil {
		return s.Cause(*c.Inner)
	}
	where := s.Where(c)
	writer, reader := s.Names()
	switch c.Rule {
	case PackageChanged:
		old, changed := OldNew(s, s.Writer, s.Reader)
		return fmt.Sprintf("The old schema has %s and the new one has %s, which renames every type.",
			packageName(old), packageName(changed))
	case MessageRemoved:
		return fmt.Sprintf("The message %s can be a record of %s, but %s has no message of that name.", where, writer, reader)
	case RequiredAdded:
		return fmt.Sprintf("%s (number %d) is required in %s, but records of %s can lack it.",
			where, c.ReaderField.Number, reader, writer)
	case RequiredRemoved:
		return fmt.Sprintf("%s (number %d) is required in %s, but %s has no field of that number.",
			where, c.WriterField.Number, writer, reader)
	case SeveralMovedToOneof, MovedToExistingOneof:
		return fmt.Sprintf("%s and %s can both be set in %s, but share the oneof %s in %s, which keeps only one.",
			s.Name(Step{Pair: c.Pair, WriterField: c.Merged[0]}),
			Shorten(c.Merged[1].Name), writer, Shorten(c.Oneof.Name), reader)
	case OneofFieldRemoved:
		return fmt.Sprintf("%s (number %d) is a member of the oneof %s in %s, but not in %s, which finds the oneof empty.",
			where, c.WriterField.Number, Shorten(c.Oneof.Name), writer, reader)
	}
	return s.Retyped(c.Step) + "."
}

// wireCompatible ends the cause of a finding about a message that has kept its layout.
const wireCompatible = " The layout is the same, so records stay wire-compatible and only a precaution refuses the change."

// Renamed explains a change that does no more than give a message another name or file. It
// returns an empty string for any other change.
func (s Sides) Renamed(c Change, budget *compat.Budget) string {
	switch {
	case c.Rule == MessageRemoved:
		successor := s.Successor(c, budget)
		if successor == nil {
			return ""
		}
		writer, reader := s.Names()
		if successor.Name == c.Removed.Name {
			return fmt.Sprintf("The message %s is declared in %s, and %s imports it from %s.",
				s.Where(c), writer, reader, Shorten(successor.File.Name)) + wireCompatible
		}
		old, changed := OldNew(s, c.Removed, successor)
		return fmt.Sprintf("The message %s was renamed to %s.", Shorten(old.Path()), Shorten(changed.Path())) + wireCompatible
	case c.Rule == NamedTypeChanged && c.Inner == nil:
		writer, reader := c.WriterField, c.ReaderField
		sameField := writer.Name == reader.Name && writer.IsRepeated() == reader.IsRepeated()
		if sameField && SameLayout(writer.Value().Message, reader.Value().Message, budget) {
			return s.Cause(c) + wireCompatible
		}
	}
	return ""
}

// Retyped describes how the name or type of a step's field changed, as a sentence without its
// full stop.
func (s Sides) Retyped(step Step) string {
	old, changed := OldNew(s, step.WriterField, step.ReaderField)
	if old.Name != changed.Name {
		return fmt.Sprintf("%s (%s) has the number %d, which was that of %s (%s)",
			s.Name(step), declaration(changed), changed.Number, Shorten(old.Name), declaration(old))
	}
	return fmt.Sprintf("%s changed from %s to %s under the same number, %d",
		s.Name(step), declaration(old), declaration(changed), changed.Number)
}
