package table

import (
	"encoding/json"
	"slices"
	"strconv"
)

// deltaNames has Delta's names for the types that it does not name as Iceberg does.
var deltaNames = map[kind]string{
	integer:     "integer",
	timeOfDay:   "long",
	timestampTZ: "timestamp",
	timestamp:   "timestamp_ntz",
	variant:     "string",
	list:        "array",
}

// The types below are the JSON of a schema in Delta's transaction log.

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
	// Generation is the SQL that computes a column from others. Only a live table has any.
	Generation string `json:"delta.generationExpression,omitempty"`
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

// deltaType is a column's type: a name for a primitive, and otherwise an object.
func (f Format) deltaType(c *column) json.RawMessage {
	switch c.Type.Kind {
	case record:
		fields := make([]deltaField, len(c.Children))
		for i, child := range c.Children {
			fields[i] = deltaField{
				Name:     child.Name,
				Type:     f.deltaType(child),
				Nullable: !f.requires(child),
				Metadata: f.deltaMetadata(child),
			}
		}
		return mustJSON(deltaStruct{Type: record, Fields: fields})
	case list:
		element := c.Children[0]
		return mustJSON(deltaArray{Type: deltaNames[list], Element: f.deltaType(element), Nullable: !f.requires(element)})
	case mapping:
		key, value := c.Children[0], c.Children[1]
		return mustJSON(deltaMap{Type: mapping, Key: f.deltaType(key), Value: f.deltaType(value), Nullable: !f.requires(value)})
	}
	return mustJSON(f.typeName(c.Type))
}

func (f Format) deltaMetadata(c *column) deltaMetadata {
	metadata := deltaMetadata{Comment: c.doc}
	if f.has(columnIDs) {
		metadata.ID = c.id
		metadata.PhysicalName = "col-" + strconv.Itoa(c.id)
	}
	if f.has(typeWidening) {
		metadata.TypeChanges = f.typeChanges(c, "")
	}
	return metadata
}

// typeChanges lists how a field has been widened. It includes the elements, keys and
// values inside the field, since those have no metadata of their own.
func (f Format) typeChanges(c *column, path string) []typeChange {
	var changes []typeChange
	types := append(slices.Clip(c.earlierTypes), c.Type)
	for i := 1; i < len(types); i++ {
		from, to := f.typeName(types[i-1]), f.typeName(types[i])
		if from != to {
			changes = append(changes, typeChange{From: from, To: to, Path: path})
		}
	}
	if c.isCollection() {
		for _, child := range c.Children {
			changes = append(changes, f.typeChanges(child, joinPath(path, child.Name))...)
		}
	}
	return changes
}
