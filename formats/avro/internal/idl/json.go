package idl

import (
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsonmap"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

var (
	jsonOptions = jsontree.Options{Comments: true, ByteOrderMark: true}
	primitives  = []string{"null", "boolean", "int", "long", "float", "double", "bytes", "string"}
)

// RecognizeProtocol reports whether a text is a protocol in JSON.
func RecognizeProtocol(text string) bool {
	root, err := jsontree.Parse(text, jsonOptions)
	if err != nil || root.Get("protocol").Kind() != jsontree.String {
		return false
	}
	return root.Get("types").Index(0).Get("type").Exists() || root.Get("messages").Kind() == jsontree.Object
}

// readSchema adds the named types of a schema in JSON.
func (l *library) readSchema(doc compat.Document) error {
	root, err := jsontree.Parse(doc.Text, jsonOptions)
	if err != nil {
		return err
	}
	_, err = l.jsonReader(doc).typ(root, "")
	return err
}

// readProtocol adds the named types in the "types" of a protocol in JSON.
func (l *library) readProtocol(doc compat.Document) error {
	root, err := jsontree.Parse(doc.Text, jsonOptions)
	if err != nil {
		return err
	}
	r := l.jsonReader(doc)
	protocol := root.Get("protocol")
	if protocol.Kind() != jsontree.String {
		return jsonmap.Errorf(r.origin(root), `a protocol is an object with its name under the key "protocol"`)
	}
	types := root.Get("types")
	if types.Exists() && types.Kind() != jsontree.Array {
		return jsonmap.Errorf(r.origin(types), `the "types" of a protocol must be an array, not %s`, types.Kind())
	}
	namespace := nameIn(root.Get("namespace").Str(), protocol.Str()).namespace
	for _, v := range types.Elements() {
		if _, err := r.typ(v, namespace); err != nil {
			return err
		}
	}
	return nil
}

// jsonReader moves the named types of a JSON document into a library. What is not a
// well-formed type is copied as it is, for the schema's parser to refuse.
type jsonReader struct {
	library *library
	path    string
	locator *jsontree.Locator
}

func (l *library) jsonReader(doc compat.Document) jsonReader {
	return jsonReader{library: l, path: doc.Path, locator: jsontree.NewLocator(doc.Text)}
}

func (r jsonReader) origin(v jsontree.Value) compat.Origin {
	return compat.Origin{Path: r.path, Position: r.locator.Position(v.Start())}
}

// converter turns JSON inside a namespace into a value.
type converter func(v jsontree.Value, namespace string) (*value, error)

func (r jsonReader) typ(v jsontree.Value, namespace string) (*value, error) {
	if v.Kind() == jsontree.Array {
		return r.array(v, namespace, r.typ)
	}
	keyword := v
	if v.Kind() == jsontree.Object {
		keyword = v.Get("type")
	}
	if keyword.Kind() != jsontree.String || slices.Contains(primitives, keyword.Str()) {
		return r.plain(v, namespace)
	}
	switch v.Get("type").Str() {
	case "record", "error", "enum", "fixed":
		return r.named(v, namespace)
	case "array":
		return r.object(v, namespace, "items", r.typ)
	case "map":
		return r.object(v, namespace, "values", r.typ)
	default:
		return r.library.refer(r.origin(v), namespace, keyword.Str()), nil
	}
}

// named defines a type, and returns a reference to it.
func (r jsonReader) named(v jsontree.Value, namespace string) (*value, error) {
	text := v.Get("name")
	if text.Str() == "" {
		return nil, jsonmap.Errorf(r.origin(v), `this %s needs a "name"`, v.Get("type").Str())
	}
	if own := v.Get("namespace"); own.Kind() == jsontree.String {
		namespace = own.Str()
	}
	d := &definition{name: nameIn(namespace, text.Str()), nameAt: r.origin(text)}
	d.body = objectAt(r.origin(v), "type", v.Get("type").Str())
	if err := r.library.define(d); err != nil {
		return nil, err
	}
	written, err := r.object(v, d.name.namespace, "fields", r.fields)
	if err != nil {
		return nil, err
	}
	for _, m := range written.members {
		if m.key != "type" && m.key != "name" && m.key != "namespace" {
			d.body.members = append(d.body.members, m)
		}
	}
	return r.library.refer(d.body.at, d.name.namespace, d.name.short), nil
}

func (r jsonReader) fields(v jsontree.Value, namespace string) (*value, error) {
	if v.Kind() != jsontree.Array {
		return r.plain(v, namespace)
	}
	return r.array(v, namespace, r.field)
}

func (r jsonReader) field(v jsontree.Value, namespace string) (*value, error) {
	if v.Kind() != jsontree.Object {
		return r.plain(v, namespace)
	}
	return r.object(v, namespace, "type", r.typ)
}

// plain copies JSON that holds no types.
func (r jsonReader) plain(v jsontree.Value, namespace string) (*value, error) {
	switch v.Kind() {
	case jsontree.Array:
		return r.array(v, namespace, r.plain)
	case jsontree.Object:
		return r.object(v, namespace, "", r.plain)
	case jsontree.String:
		return stringAt(r.origin(v), v.Str()), nil
	default:
		return &value{at: r.origin(v), kind: v.Kind(), text: v.Raw()}, nil
	}
}

func (r jsonReader) array(v jsontree.Value, namespace string, convert converter) (*value, error) {
	array := arrayAt(r.origin(v))
	for _, element := range v.Elements() {
		converted, err := convert(element, namespace)
		if err != nil {
			return nil, err
		}
		array.elements = append(array.elements, converted)
	}
	return array, nil
}

// object copies an object in which only the member under typedKey can hold types.
func (r jsonReader) object(v jsontree.Value, namespace, typedKey string, convertTyped converter) (*value, error) {
	object := &value{at: r.origin(v), kind: jsontree.Object}
	for key, item := range v.Members() {
		convert := r.plain
		if key == typedKey {
			convert = convertTyped
		}
		converted, err := convert(item, namespace)
		if err != nil {
			return nil, err
		}
		object.members = append(object.members, member{at: r.origin(v.Key(key)), key: key, value: converted})
	}
	return object, nil
}
