package avro

import (
	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

func (s *schema) Revise(old compat.Schema, edits []compat.FieldEdit) string {
	editor, fields := jsontree.NewEditor(s.root.at), s.fieldsByPosition()
	var earlier map[compat.Position]*field
	if old, ok := old.(*schema); ok {
		earlier = old.fieldsByPosition()
	}
	for _, edit := range edits {
		f, was := fields[edit.At], earlier[edit.TypeFrom]
		switch {
		case f == nil:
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

func (s *schema) fieldsByPosition() map[compat.Position]*field {
	lines, fields := jsontree.NewLocator(s.src.Text), map[compat.Position]*field{}
	for _, n := range s.types {
		for i := range n.fields {
			if f := &n.fields[i]; s.owns(f.json) {
				fields[lines.Position(f.json.Start())] = f
			}
		}
	}
	return fields
}

// allowNull keeps the branch of the default first, where every client takes it.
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
