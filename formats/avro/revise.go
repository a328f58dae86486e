package avro

import (
	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// Revise gives the schema's source text with edits to its fields. An edit renames a field,
// makes it optional, gives it the type and default that it has in old, or restores a field of old.
func (s *schema) Revise(old compat.Schema, edits []compat.FieldEdit) string {
	editor := jsontree.NewEditor(s.root.at)
	fields := s.fieldsByPosition()
	var earlier map[compat.Position]recordField
	var copier *printer
	if old, ok := old.(*schema); ok {
		earlier = old.fieldsByPosition()
		copier = old.copier(typesByName(s))
	}
	for _, edit := range edits {
		f, record := fields[edit.At].field, fields[edit.At].record
		was, restored := earlier[edit.TypeFrom].field, earlier[edit.Restore].field
		switch {
		case f == nil:
		case restored != nil:
			// It goes last, after the definition of any type that it names.
			copier.buf = copier.buf[:0]
			copier.field(record, restored, record.name.namespace)
			editor.Append(record.json.Get("fields"), string(copier.buf))
		case edit.Name != "":
			editor.Set(f.json, "name", jsontree.Quote(edit.Name))
		case edit.Optional:
			allowNull(editor, f)
		case was != nil:
			editor.Set(f.json, "type", was.json.Get("type").Raw())
			if was.def.Exists() {
				editor.Set(f.json, "default", was.def.Raw())
			} else {
				editor.Delete(f.json, "default")
			}
		}
	}
	return editor.Text()
}

// recordField is a field and the record that declares it.
type recordField struct {
	field  *field
	record *node
}

// fieldsByPosition lists the fields of the schema's own text by where they start.
func (s *schema) fieldsByPosition() map[compat.Position]recordField {
	lines := jsontree.NewLocator(s.src.Text)
	fields := map[compat.Position]recordField{}
	for _, n := range s.types {
		for i := range n.fields {
			if f := &n.fields[i]; s.owns(f.json) {
				fields[lines.Position(f.json.Start())] = recordField{field: f, record: n}
			}
		}
	}
	return fields
}

// allowNull adds null to a field's type. If the field has a default, null goes last,
// because many clients accept a default only for the first branch.
func allowNull(editor *jsontree.Editor, f *field) {
	switch written := f.json.Get("type"); {
	case written.Kind() == jsontree.Array:
		editor.Append(written, `"null"`)
	case f.def.Exists():
		editor.Replace(written, "["+written.Raw()+`, "null"]`)
	default:
		editor.Replace(written, `["null", `+written.Raw()+"]")
		editor.Set(f.json, "default", "null")
	}
}
