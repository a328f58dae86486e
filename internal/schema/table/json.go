package table

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
)

var deltaNames = map[kind]string{
	integer: "integer", timeOfDay: "long", timestampTZ: "timestamp", timestamp: "timestamp_ntz", variant: "string", list: "array",
}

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
func (f Format) schemaJSON(t table) string {
	var schema json.RawMessage
	if f.has(delta) {
		schema = f.deltaType(t.root)
	} else {
		schema = raw(icebergStruct{Type: record, SchemaID: new(0), Fields: f.icebergFields(t.root)})
	}
	var indented bytes.Buffer
	if err := json.Indent(&indented, schema, "", "  "); err != nil {
		panic(err) // raw has made it.
	}
	return indented.String() + "\n"
}

func raw[T any](value T) json.RawMessage {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err) // Only a type that JSON cannot hold gets here.
	}
	return bytes.TrimSpace(encoded.Bytes())
}

type icebergStruct struct {
	Type     kind           `json:"type"`
	SchemaID *int           `json:"schema-id,omitempty"`
	Fields   []icebergField `json:"fields"`
}

type icebergField struct {
	ID             int             `json:"id"`
	Name           string          `json:"name"`
	Required       bool            `json:"required"`
	Type           json.RawMessage `json:"type"`
	Doc            string          `json:"doc,omitempty"`
	InitialDefault json.RawMessage `json:"initial-default,omitempty"`
	WriteDefault   json.RawMessage `json:"write-default,omitempty"`
}

type icebergList struct {
	Type     kind            `json:"type"`
	ID       int             `json:"element-id"`
	Required bool            `json:"element-required"`
	Element  json.RawMessage `json:"element"`
}

type icebergMap struct {
	Type     kind            `json:"type"`
	KeyID    int             `json:"key-id"`
	Key      json.RawMessage `json:"key"`
	ValueID  int             `json:"value-id"`
	Required bool            `json:"value-required"`
	Value    json.RawMessage `json:"value"`
}

func (f Format) icebergType(c *column) json.RawMessage {
	switch c.Type.Kind {
	case record:
		return raw(icebergStruct{Type: record, Fields: f.icebergFields(c)})
	case list:
		element := c.Children[0]
		return raw(icebergList{list, element.id, f.requires(element), f.icebergType(element)})
	case mapping:
		key, value := c.Children[0], c.Children[1]
		return raw(icebergMap{mapping, key.id, f.icebergType(key), value.id, f.requires(value), f.icebergType(value)})
	}
	return raw(f.typeName(c.Type))
}

func (f Format) icebergFields(parent *column) (fields []icebergField) {
	for _, c := range parent.Children {
		field := icebergField{ID: c.id, Name: c.Name, Required: f.requires(c), Type: f.icebergType(c), Doc: c.doc}
		if c.initial != "" && f.has(version3) {
			field.InitialDefault, field.WriteDefault = json.RawMessage(c.initial), json.RawMessage(cmp.Or(c.Default, c.initial))
		}
		fields = append(fields, field)
	}
	return fields
}

type deltaStruct struct {
	Type   kind         `json:"type"`
	Fields []deltaField `json:"fields"`
}

type deltaField struct {
	Name     string          `json:"name"`
	Type     json.RawMessage `json:"type"`
	Nullable bool            `json:"nullable"`
	Metadata deltaMetadata   `json:"metadata"`
}

type deltaMetadata struct {
	Comment      string       `json:"comment,omitempty"`
	ID           int          `json:"delta.columnMapping.id,omitempty"`
	PhysicalName string       `json:"delta.columnMapping.physicalName,omitempty"`
	TypeChanges  []typeChange `json:"delta.typeChanges,omitempty"`
}

type typeChange struct {
	From string `json:"fromType"`
	To   string `json:"toType"`
	Path string `json:"fieldPath,omitempty"`
}

type deltaArray struct {
	Type     string          `json:"type"`
	Element  json.RawMessage `json:"elementType"`
	Nullable bool            `json:"containsNull"`
}

type deltaMap struct {
	Type     kind            `json:"type"`
	Key      json.RawMessage `json:"keyType"`
	Value    json.RawMessage `json:"valueType"`
	Nullable bool            `json:"valueContainsNull"`
}

func (f Format) deltaType(c *column) json.RawMessage {
	switch c.Type.Kind {
	case record:
		fields := make([]deltaField, len(c.Children))
		for i, child := range c.Children {
			fields[i] = deltaField{child.Name, f.deltaType(child), !f.requires(child), f.deltaMetadata(child)}
		}
		return raw(deltaStruct{record, fields})
	case list:
		return raw(deltaArray{deltaNames[list], f.deltaType(c.Children[0]), !f.requires(c.Children[0])})
	case mapping:
		return raw(deltaMap{mapping, f.deltaType(c.Children[0]), f.deltaType(c.Children[1]), !f.requires(c.Children[1])})
	}
	return raw(f.typeName(c.Type))
}

func (f Format) deltaMetadata(c *column) deltaMetadata {
	metadata := deltaMetadata{Comment: c.doc}
	if f.has(columnIDs) {
		metadata.ID, metadata.PhysicalName = c.id, "col-"+strconv.Itoa(c.id)
	}
	if f.has(typeWidening) {
		metadata.TypeChanges = f.typeChanges(c, "")
	}
	return metadata
}

// typeChanges lists the widenings of a field and of its collections' parts,
// which have no metadata of their own.
func (f Format) typeChanges(c *column, path string) (changes []typeChange) {
	types := append(slices.Clip(c.earlier), c.Type)
	for i, to := range types[1:] {
		if change := (typeChange{f.typeName(types[i]), f.typeName(to), path}); change.From != change.To {
			changes = append(changes, change)
		}
	}
	for _, child := range c.Children {
		if c.collection() {
			changes = append(changes, f.typeChanges(child, join(path, child.Name))...)
		}
	}
	return changes
}
