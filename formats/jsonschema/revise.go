package jsonschema

import (
	"cmp"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/document"
)

// declaration is a member of an object's "properties".
type declaration struct {
	object jsontree.Value
	name   string
}

func (d declaration) schema() jsontree.Value { return d.object.Get("properties").Get(d.name) }

func (d declaration) isRequired() bool {
	for _, name := range d.object.Get("required").Elements() {
		if name.Str() == d.name {
			return true
		}
	}
	return false
}

// emptyValues holds the emptiest value of each type.
var emptyValues = map[string]string{"string": `""`, "integer": "0", "number": "0", "boolean": "false", "array": "[]", "object": "{}"}

// emptyValue is a default for the property: its first allowed value, or else the emptiest of its type.
func (d declaration) emptyValue() string {
	property := referent(d.schema())
	firstType := cmp.Or(property.Get("type").Str(), property.Get("type").Index(0).Str())
	return cmp.Or(property.Get("const").Raw(), property.Get("enum").Index(0).Raw(), emptyValues[firstType], "null")
}

// referent is the schema that a "$ref" into the same text names, or else the schema itself.
func referent(schema jsontree.Value) jsontree.Value {
	ref := schema.Get("$ref").Str()
	if !strings.HasPrefix(ref, "#/") {
		return schema
	}
	target := schema.Root()
	for _, segment := range document.Segments(ref) {
		target = target.Get(segment)
	}
	return target
}

// giveDefault adds a default to the property, unless it has one that counts.
func (d declaration) giveDefault(editor *jsontree.Editor) {
	property := d.schema()
	switch {
	case property.True():
		editor.Replace(property, `{"default": null}`)
	case property.Get("$ref").Exists():
		// The rules ignore a default beside a "$ref".
		value := cmp.Or(property.Get("default").Raw(), d.emptyValue())
		editor.Replace(property, `{"allOf": [`+property.Raw()+`], "default": `+value+"}")
	case !property.Get("default").Exists():
		editor.Set(property, "default", d.emptyValue())
	}
}

// requireAll adds quoted names to an object's required properties.
func requireAll(editor *jsontree.Editor, object jsontree.Value, names []string) {
	required := object.Get("required")
	if !required.Exists() {
		editor.Set(object, "required", "["+strings.Join(names, ",")+"]")
		return
	}
	for _, name := range names {
		editor.Append(required, name)
	}
}

// Revise returns the source text with the edits made: a property is renamed, made
// optional, given a default or its old type, or restored. The rest of the text keeps its layout.
func (s *schema) Revise(old compat.Schema, edits []compat.FieldEdit) string {
	root, declared := s.declarations()
	if !root.Exists() {
		return s.source.Text
	}
	var earlier map[compat.Position]declaration
	if old, ok := old.(*schema); ok {
		_, earlier = old.declarations()
	}
	editor := jsontree.NewEditor(root)
	toRequire := map[jsontree.Value][]string{}
	for _, edit := range edits {
		d, found := declared[edit.At]
		if !found {
			continue
		}
		if restored, ok := earlier[edit.Restore]; ok {
			editor.Set(d.object.Get("properties"), restored.name, restored.schema().Raw())
			if restored.isRequired() {
				toRequire[d.object] = append(toRequire[d.object], jsontree.Quote(restored.name))
			}
			continue
		}
		if edit.Default {
			d.giveDefault(editor)
		}
		if was, ok := earlier[edit.TypeFrom]; ok {
			editor.Replace(d.schema(), was.schema().Raw())
		} else if edit.Name != "" {
			editor.Replace(d.object.Get("properties").Key(d.name), jsontree.Quote(edit.Name))
		}
		// The list of required names has to follow the edit.
		required := d.object.Get("required")
		for _, name := range required.Elements() {
			switch {
			case name.Str() != d.name:
			case edit.Optional:
				editor.Remove(required, name)
			case edit.Name != "":
				editor.Replace(name, jsontree.Quote(edit.Name))
			}
		}
	}
	for object, names := range toRequire {
		requireAll(editor, object, names)
	}
	return editor.Text()
}

// declarations returns the root of the schema's own text and all its properties, keyed
// by the positions that Shape reports for them.
func (s *schema) declarations() (jsontree.Value, map[compat.Position]declaration) {
	root, err := document.ParseJSON(s.source.Text)
	if err != nil {
		return jsontree.Value{}, nil
	}
	lines, declared := s.locator(), map[compat.Position]declaration{}
	for queue := []jsontree.Value{root}; len(queue) > 0; queue = queue[1:] {
		v, properties := queue[0], queue[0].Get("properties")
		for name := range properties.Members() {
			position := lines.Position(properties.Key(name).Start())
			declared[position] = declaration{object: v, name: name}
		}
		for _, member := range v.Members() {
			queue = append(queue, member)
		}
		for _, element := range v.Elements() {
			queue = append(queue, element)
		}
	}
	return root, declared
}
