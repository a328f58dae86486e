package idl

import (
	"cmp"
	"slices"

	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// logicalTypes lists the keywords that stand for a primitive with a logical type.
var logicalTypes = map[string]struct{ primitive, name string }{
	"date":               {primitive: "int", name: "date"},
	"time_ms":            {primitive: "int", name: "time-millis"},
	"timestamp_ms":       {primitive: "long", name: "timestamp-millis"},
	"local_timestamp_ms": {primitive: "long", name: "local-timestamp-millis"},
	"uuid":               {primitive: "string", name: "uuid"},
	"decimal":            {primitive: "bytes", name: "decimal"},
}

// fieldType is a type as it is written. If it has a "?", its JSON depends on the field's default.
type fieldType struct {
	value    *value
	nullable bool
}

// withDefault gives the JSON of the type for a field with a default, which may be nil.
// A union's default must fit its first branch, so "?" puts null last if the default is not null.
func (t fieldType) withDefault(defaultValue *value) *value {
	if !t.nullable {
		return t.value
	}
	null := stringAt(t.value.at, "null")
	if defaultValue != nil && defaultValue.kind != jsontree.Null {
		return arrayAt(t.value.at, t.value, null)
	}
	return arrayAt(t.value.at, null, t.value)
}

// typ reads a type, whose annotations have been read already.
func (p *parser) typ(notes annotations) fieldType {
	defer p.nest()()
	typ := p.plainType()
	if len(notes) > 0 {
		if typ.kind == jsontree.String {
			typ = objectAt(typ.at, "type", typ.text)
		}
		if typ.kind != jsontree.Object {
			p.fail(notes[0].at, "a union or the name of a type takes no annotations; "+
				"to annotate the field, write @%.80s before the field's name", notes[0].key)
		}
		p.annotate(typ, notes, typeKeys)
	}
	return fieldType{value: typ, nullable: p.accept("?")}
}

func (p *parser) plainType() *value {
	t := p.next
	written := p.name("a type")
	logical, isLogical := logicalTypes[t.text]
	switch {
	case slices.Contains(primitives, t.text):
		return written
	case isLogical:
		typ := objectAt(t.at, "type", logical.primitive)
		typ.add("logicalType", stringAt(t.at, logical.name))
		if t.text == "decimal" {
			p.decimal(typ)
		}
		return typ
	case t.text == "array":
		return p.container(written, "items")
	case t.text == "map":
		return p.container(written, "values")
	case t.text == "union":
		union := arrayAt(t.at)
		p.expect("{")
		p.list("}", func() { union.elements = append(union.elements, p.innerType()) })
		return union
	default:
		return p.library.refer(t.at, p.namespace, written.text)
	}
}

// innerType reads a type inside an array, a map or a union.
func (p *parser) innerType() *value { return p.typ(p.annotations()).withDefault(nil) }

// container reads what follows the keyword "array" or "map".
func (p *parser) container(keyword *value, key string) *value {
	typ := objectAt(keyword.at, "type", keyword.text)
	p.expect("<")
	typ.add(key, p.innerType())
	p.expect(">")
	return typ
}

// decimal reads a precision and an optional scale into a type.
func (p *parser) decimal(typ *value) {
	p.expect("(")
	typ.add("precision", p.integer("the decimal's precision"))
	scale := &value{at: typ.at, kind: jsontree.Number, text: "0"}
	if p.accept(",") {
		scale = p.integer("the decimal's scale")
	}
	typ.add("scale", scale)
	p.expect(")")
}

// annotations are the "@name(value)" before something. Most become properties in its JSON.
type annotations []member

// The keys that have a meaning in the JSON of a type and of a field, which no property may take.
var (
	typeKeys  = []string{"type", "name", "namespace", "doc", "aliases", "fields", "symbols", "size", "items", "values"}
	fieldKeys = []string{"type", "name", "doc", "default"}
)

func (p *parser) annotations() annotations {
	var notes annotations
	for p.next.text == "@" {
		at := p.take().at
		key := p.name("the annotation's name").text
		p.expect("(")
		notes = append(notes, member{at: at, key: key, value: p.literal()})
		p.expect(")")
	}
	return notes
}

// remove takes out the annotations of a name, and returns the value of the last one or nil.
func (a *annotations) remove(key string) (last *value) {
	*a = slices.DeleteFunc(*a, func(m member) bool {
		if m.key == key {
			last = m.value
		}
		return m.key == key
	})
	return last
}

// annotate adds annotations to an object as its properties.
func (p *parser) annotate(object *value, notes annotations, reserved []string) {
	present := map[string]*value{}
	for _, m := range object.members {
		present[m.key] = m.value
	}
	for _, note := range notes {
		switch earlier := present[note.key]; {
		case note.key == "aliases":
			p.fail(note.at, "write @aliases after the field's type, before its name")
		case slices.Contains(reserved, note.key):
			p.fail(note.at, "%q has a meaning in Avro, so it cannot be an annotation here", note.key)
		case earlier == nil:
			present[note.key] = note.value
			object.members = append(object.members, note)
		case !earlier.equal(note.value):
			p.fail(note.at, "%.80q already has another value here; remove the annotation", note.key)
		}
	}
}

// qualify gives the name of a declaration its namespace: the one in the name, or else that
// of a @namespace, which it removes from the annotations, or else the enclosing one.
func (p *parser) qualify(written *value, notes *annotations) name {
	namespace := cmp.Or(notes.remove("namespace"), stringAt(written.at, p.namespace))
	if namespace.kind != jsontree.String {
		p.fail(namespace.at, "@namespace takes a string, not %s", namespace.kind)
	}
	return nameIn(namespace.text, written.text)
}
