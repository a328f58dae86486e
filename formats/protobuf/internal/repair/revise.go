package repair

import (
	"cmp"
	"strconv"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// Revise makes edits to single fields of a file's source. old may be nil.
func Revise(file, old *tree.File, edits []compat.FieldEdit) string {
	old = cmp.Or(old, &tree.File{})
	r := newRound(Job{Old: old}, file, false, &log{})
	fields, earlier, oldMessages := membersByPosition(file), membersByPosition(old), map[string]*tree.Message{}
	for m := range old.AllMessages() {
		oldMessages[m.Path()] = m
	}
	for _, edit := range edits {
		f, was := fields[edit.At], earlier[edit.TypeFrom]
		switch {
		case f.Field == nil:
		case edit.Name != "":
			r.replace(f.NameAt, edit.Name)
		case edit.Number != 0:
			r.replace(f.NumberAt, strconv.Itoa(edit.Number))
		case edit.Vacate:
			r.draft(cmp.Or(oldMessages[f.holder.Path()], f.holder), f.holder).renumber(f.Field)
		case edit.Optional:
			r.replace(labelSpan(f.Field), labelText(tree.Optional))
		case was.Field != nil:
			r.replace(headSpan(f.Field), old.Source[was.Start:was.NameAt.Start])
		}
	}
	return r.render(r.whole())
}

// member is a field and the message that declares it.
type member struct {
	*tree.Field
	holder *tree.Message
}

func membersByPosition(file *tree.File) map[compat.Position]member {
	members := map[compat.Position]member{}
	for m := range file.AllMessages() {
		for _, f := range m.Declared() {
			members[f.Position()] = member{f, m}
		}
	}
	delete(members, compat.Position{})
	return members
}
