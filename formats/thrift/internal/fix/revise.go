package fix

import (
	"cmp"
	"fmt"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/thrift/internal/tree"
)

// Revise makes edits to single fields of a file's source. old may be nil.
func Revise(file, old *tree.File, edits []compat.FieldEdit) string {
	old = cmp.Or(old, &tree.File{})
	e := newEditor(old, file)
	fields, oldFields := membersByPosition(file), membersByPosition(old)
	for _, edit := range edits {
		f := fields[edit.At]
		switch {
		case f.Field == nil: // An edit that names no field is ignored.
		case oldFields[edit.Restore].Field != nil:
			e.restoreField(oldFields[edit.Restore].Field, f.owner)
		case oldFields[edit.TypeFrom].Field != nil:
			e.restoreType(f.Field, oldFields[edit.TypeFrom].Field, f.owner)
		case edit.Name != "":
			e.replace(f.NameAt, edit.Name)
		case edit.Number != 0:
			e.setID(f.Field, edit.Number)
		case edit.Optional:
			e.setRequiredness(f.Field, tree.Optional)
		case edit.Vacate:
			e.vacate(f, old.Type(f.owner.Name))
		}
	}
	return e.text()
}

// vacate gives a field a new id. Thrift cannot reserve the one that it had, so a comment does.
func (e *editor) vacate(f member, oldOwner *tree.Type) {
	id := e.unusedID(oldOwner, f.owner)
	if id == 0 {
		return
	}
	note := fmt.Sprintf("/* The id %d is reserved. */ ", f.ID)
	if margin, startsLine := e.margin(f.Span.Start); startsLine {
		note = fmt.Sprintf("// The id %d is reserved.\n%s", f.ID, margin)
	}
	e.insert(f.Span.Start, note)
	e.setID(f.Field, id)
}

// member is a field and the struct that declares it.
type member struct {
	*tree.Field
	owner *tree.Type
}

// membersByPosition indexes a file's fields by their position, which is how edits name them.
func membersByPosition(file *tree.File) map[compat.Position]member {
	members := map[compat.Position]member{}
	for _, t := range file.Structs {
		for _, f := range t.Fields {
			members[f.Position] = member{Field: f, owner: t}
		}
	}
	return members
}
