package table

import (
	"bytes"
	"encoding/json"
)

// typeName is the format's own word for a type.
func (f Format) typeName(t columnType) string {
	if name, ok := deltaNames[t.Kind]; ok && f.has(delta) {
		return name
	}
	if t.Kind == variant && !f.has(version3) {
		return string(text)
	}
	return f.stored(t).String()
}

// schemaJSON is the table's schema as its format writes it.
func (f Format) schemaJSON(t state) string {
	var schema json.RawMessage
	if f.has(delta) {
		schema = f.deltaType(t.root)
	} else {
		schema = mustJSON(icebergStruct{Type: record, SchemaID: new(0), Fields: f.icebergFields(t.root)})
	}
	var indented bytes.Buffer
	if err := json.Indent(&indented, schema, "", "  "); err != nil {
		panic(err) // The JSON comes from mustJSON, so it is valid.
	}
	return indented.String() + "\n"
}

// mustJSON encodes a value compactly, leaving the <, > and & of users' text as they are.
func mustJSON[T any](value T) json.RawMessage {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err) // Only a type that JSON cannot hold gets here.
	}
	return bytes.TrimSpace(encoded.Bytes())
}
