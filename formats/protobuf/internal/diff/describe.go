package diff

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// Sides is the two files of a comparison, and which of them is the new one.
type Sides struct {
	Writer, Reader *tree.File
	NewReads       bool
}

// Arrange says who writes and who reads in a direction.
func Arrange(old, changed *tree.File, direction compat.Direction) Sides {
	if direction == compat.OldReadsNew {
		return Sides{Writer: changed, Reader: old}
	}
	return Sides{Writer: old, Reader: changed, NewReads: true}
}

// OldNew puts the writer's and the reader's part in the order old, new. Applied
// to old and new it gives writer and reader.
func OldNew[T any](s Sides, writer, reader T) (old, changed T) {
	if s.NewReads {
		return writer, reader
	}
	return reader, writer
}

// Names is what to call the writer's and the reader's schema.
func (s Sides) Names() (writer, reader string) { return OldNew(s, "the old schema", "the new schema") }

// Finding puts a change in Confluent's terms.
func (s Sides) Finding(c Change) compat.Finding {
	path := c.path()
	return compat.Finding{ErrorType: c.Rule.ID, Path: path, Position: s.position(c), Message: s.message(c, path)}
}

// Field is the field of the step, the writer's if it has one.
func (s Step) Field() *tree.Field {
	if s.W != nil {
		return s.W
	}
	return s.R
}

func (c Change) path() string {
	if c.Removed != nil {
		return "#/" + strings.ReplaceAll(Shorten(c.Removed.Path()), ".", "/")
	}
	if c.Writer == nil {
		return "#/"
	}
	path, field := "#/"+strings.ReplaceAll(Shorten(c.Writer.Path()), ".", "/"), c.Field()
	if c.Crowd != nil {
		return path + "/" + Shorten(c.Oneof.Name)
	}
	if field.Oneof != nil {
		path += "/" + Shorten(field.Oneof.Name)
	}
	return path + "/" + strconv.Itoa(int(field.Number))
}

// Shorten keeps a name from swelling the many messages that repeat it.
func Shorten(name string) string {
	const most = 200
	if len(name) <= most {
		return name
	}
	return name[:most/2] + "…" + name[len(name)-most/2:]
}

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

// Position is the nearest place to a step in the new schema's own text.
func (s Sides) Position(step Step) compat.Position {
	for range maxRoute {
		_, message := OldNew(s, step.Writer, step.Reader)
		_, field := OldNew(s, step.W, step.R)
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

// Name locates a step by the new schema's names, from the record's type on.
func (s Sides) Name(step Step) string {
	name := ""
	for range maxRoute {
		if _, field := OldNew(s, step.W, step.R); field != nil {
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

func packageName(f *tree.File) string {
	if f.Package == "" {
		return "no package"
	}
	return "the package " + Shorten(f.Package)
}

// declaration is a field's type for people, with any label.
func declaration(f *tree.Field) string {
	label := Shorten(f.TypeLabel())
	if f.Type.Enum != nil && !f.Many() {
		label = "enum " + label
	}
	if f.Label == tree.Optional || f.Label == tree.Required {
		return f.Label.String() + " " + label
	}
	return label
}

func (s Sides) message(c Change, path string) string {
	writer, reader := s.Names()
	switch c.Rule {
	case PackageChanged:
		old, changed := OldNew(s, s.Writer, s.Reader)
		return fmt.Sprintf("At path '%s' the old schema has %s and the new schema has %s", path, packageName(old), packageName(changed))
	case MessageRemoved:
		return fmt.Sprintf("The message at path '%s' is in %s but not in %s", path, writer, reader)
	case RequiredAdded:
		return fmt.Sprintf("The field %s at path '%s' is required in %s, but %s may not write it", Shorten(c.R.Name), path, reader, writer)
	case RequiredRemoved:
		return fmt.Sprintf("The field %s at path '%s' is required in %s, but %s lacks it", Shorten(c.W.Name), path, writer, reader)
	case SeveralMovedToOneof, MovedToExistingOneof:
		return fmt.Sprintf("The oneof at path '%s' in %s joins %s and %s, which %s can set together",
			path, reader, Shorten(c.Crowd[0].Name), Shorten(c.Crowd[1].Name), writer)
	case OneofFieldRemoved:
		return fmt.Sprintf("The field %s at path '%s' is a member of the oneof in %s but not in %s", Shorten(c.W.Name), path, writer, reader)
	}
	old, changed := OldNew(s, c.W, c.R)
	if c.Inner != nil {
		return fmt.Sprintf("The field %s at path '%s' holds the message %s, which %s cannot read as %s writes it",
			Shorten(changed.Name), path, Shorten(changed.Value().Label()), reader, writer)
	}
	return fmt.Sprintf("The field %s at path '%s' is %s in the old schema and %s in the new schema",
		Shorten(changed.Name), path, declaration(old), declaration(changed))
}

// Where locates a change by name.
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

// Cause names the fault behind a change, also where it lies in a referenced message.
func (s Sides) Cause(c Change) string {
	if c.Inner != nil {
		return s.Cause(*c.Inner)
	}
	where := s.Where(c)
	writer, reader := s.Names()
	switch c.Rule {
	case PackageChanged:
		old, changed := OldNew(s, s.Writer, s.Reader)
		return fmt.Sprintf("The old schema has %s and the new one has %s, which renames every type.", packageName(old), packageName(changed))
	case MessageRemoved:
		return fmt.Sprintf("The message %s can be a record of %s, but %s has no message of that name.", where, writer, reader)
	case RequiredAdded:
		return fmt.Sprintf("%s (number %d) is required in %s, but records of %s can lack it.", where, c.R.Number, reader, writer)
	case RequiredRemoved:
		return fmt.Sprintf("%s (number %d) is required in %s, but %s has no field of that number.", where, c.W.Number, writer, reader)
	case SeveralMovedToOneof, MovedToExistingOneof:
		return fmt.Sprintf("%s and %s can both be set in %s, but share the oneof %s in %s, which keeps only one.",
			s.Name(Step{Pair: c.Pair, W: c.Crowd[0]}), Shorten(c.Crowd[1].Name), writer, Shorten(c.Oneof.Name), reader)
	case OneofFieldRemoved:
		return fmt.Sprintf("%s (number %d) is a member of the oneof %s in %s, but not in %s, which finds the oneof empty.",
			where, c.W.Number, Shorten(c.Oneof.Name), writer, reader)
	}
	return s.Retyped(c.Step) + "."
}

// Retyped says how the field of a step changed, without a full stop.
func (s Sides) Retyped(step Step) string {
	old, changed := OldNew(s, step.W, step.R)
	if old.Name != changed.Name {
		return fmt.Sprintf("%s (%s) has the number %d, which was that of %s (%s)",
			s.Name(step), declaration(changed), changed.Number, Shorten(old.Name), declaration(old))
	}
	return fmt.Sprintf("%s changed from %s to %s under the same number, %d", s.Name(step), declaration(old), declaration(changed), changed.Number)
}
