package repair

import (
	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// Revise makes edits to single fields of a file's source. old may be nil.
func Revise(file, old *tree.File, edits []compat.FieldEdit) string {
	p, fields, earlier := page{source: file.Source}, fieldsByPosition(file), fieldsByPosition(old)
	for _, edit := range edits {
		f, was := fields[edit.At], earlier[edit.TypeFrom]
		switch {
		case f == nil:
		case edit.Name != "":
			p.replace(f.NameAt, edit.Name)
		case edit.Optional:
			p.replace(labelSpan(f), labelText(tree.Optional))
		case was != nil:
			p.replace(headSpan(f), old.Source[was.Start:was.NameAt.Start])
		}
	}
	return p.render(p.whole())
}

func fieldsByPosition(file *tree.File) map[compat.Position]*tree.Field {
	fields := map[compat.Position]*tree.Field{}
	if file == nil {
		return fields
	}
	for m := range file.AllMessages() {
		for _, f := range m.Declared() {
			fields[f.Position()] = f
		}
	}
	delete(fields, compat.Position{})
	return fields
}
