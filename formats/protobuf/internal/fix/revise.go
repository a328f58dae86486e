package fix

import (
	"cmp"
	"strconv"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// Revise makes edits to single fields of a file's source. old may be nil.
func Revise(file, old *tree.File, edits []compat.FieldEdit) string {
	old = cmp.Or(old, &tree.File{})
	r := newRound(Job{Old: old}, file, false, &stepLog{})
	fields := membersByPosition(file)
	oldFields := membersByPosition(old)
	oldMessages := map[string]*tree.Message{}
	for m := range old.AllMessages() {
		oldMessages[m.Path()] = m
	}
	for _, edit := range edits {
		f, oldField := fields[edit.At], oldFields[edit.TypeFrom]
		restored := oldFields[edit.Restore]
		switch {
		// An edit that names no field is ignored.
		case f.Field == nil:
		case restored.Field != nil:
			r.editorFor(restored.message, f.message).restore(restored.Field)
		case edit.Name != "":
			r.replace(f.NameAt, edit.Name)
		case edit.Number != 0:
			r.replace(f.NumberAt, strconv.Itoa(edit.Number))
		case edit.Vacate:
			r.editorFor(cmp.Or(oldMessages[f.message.Path()], f.message), f.message).renumber(f.Field)
		case edit.Optional:
			r.replace(labelSpan(f.Field), labelText(tree.Optional))
		case oldField.Field != nil:
			r.replace(headSpan(f.Field), old.Source[oldField.Start:oldField.NameAt.Start])
		}
	}
	for _, m := range r.order {
		m.finish()
	}
	return r.render(r.whole())
}

// member is a field and the message that declares it.
type member struct {
	*tree.Field
	message *tree.Message
}

// membersByPosition indexes a file's fields by their position in its source, which is how
// edits name them.
func membersByPosition(file *tree.File) map[compat.Position]member {
	members := map[compat.Position]member{}
	for m := range file.AllMessages() {
		for _, f := range m.Declared() {
			members[f.Position()] = member{Field: f, message: m}
		}
	}
	delete(members, compat.Position{})
	return members
}
