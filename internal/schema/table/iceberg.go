package table

import (
	"cmp"
	"encoding/json"
)

// The types below are the JSON of a schema in Iceberg's table metadata.

type icebergStruct struct {
	Type     kind           `json:"type"`
	SchemaID *int           `json:"schema-id,omitempty"`
	Fields   []icebergField `json:"fields"`
	// IdentifierIDs lists the columns that identify a row. Only a live table has any.
	IdentifierIDs []int `json:"identifier-field-ids,omitempty"`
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

// icebergType is a column's type: a name for a primitive, and otherwise an object.
func (f Format) icebergType(c *column) json.RawMessage {
	switch c.Type.Kind {
	case record:
		return mustJSON(icebergStruct{Type: record, Fields: f.icebergFields(c)})
	case list:
		element := c.Children[0]
		return mustJSON(icebergList{
			Type:     list,
			ID:       element.id,
			Required: f.requires(element),
			Element:  f.icebergType(element),
		})
	case mapping:
		key, value := c.Children[0], c.Children[1]
		return mustJSON(icebergMap{
			Type:     mapping,
			KeyID:    key.id,
			Key:      f.icebergType(key),
			ValueID:  value.id,
			Required: f.requires(value),
			Value:    f.icebergType(value),
		})
	}
	return mustJSON(f.typeName(c.Type))
}

func (f Format) icebergFields(parent *column) []icebergField {
	var fields []icebergField
	for _, c := range parent.Children {
		field := icebergField{ID: c.id, Name: c.Name, Required: f.requires(c), Type: f.icebergType(c), Doc: c.doc}
		if c.written != nil {
			field.InitialDefault = c.written.initialDefault
			field.WriteDefault = c.written.writeDefault
		} else if c.initialDefault != "" && f.has(version3) {
			// Older rows keep the default that the column was added with, and new rows get the current one.
			field.InitialDefault = json.RawMessage(c.initialDefault)
			field.WriteDefault = json.RawMessage(cmp.Or(c.Default, c.initialDefault))
		}
		fields = append(fields, field)
	}
	return fields
}
