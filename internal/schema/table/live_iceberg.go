package table

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// icebergMetadata is the part of an Iceberg table's metadata that bears on its columns.
type icebergMetadata struct {
	FormatVersion int `json:"format-version"`
	IcebergBase
	Schemas    []icebergStruct   `json:"schemas"`
	Specs      []icebergLayout   `json:"partition-specs"`
	SortOrders []icebergLayout   `json:"sort-orders"`
	Properties map[string]string `json:"properties"`
}

// IcebergBase is the state of an Iceberg table that a commit was planned for. The commit
// must fail if any of it has changed.
type IcebergBase struct {
	// UUID may be empty in format version 1.
	UUID         string `json:"table-uuid"`
	SchemaID     int    `json:"current-schema-id"`
	LastColumnID int    `json:"last-column-id"`
	SpecID       int    `json:"default-spec-id"`
	SortOrderID  int    `json:"default-sort-order-id"`
}

// icebergLayout is a partition spec or a sort order.
type icebergLayout struct {
	Fields []icebergLayoutField `json:"fields"`
}

type icebergLayoutField struct {
	// Name is empty in a sort order.
	Name string `json:"name"`
	// A transform of several columns has SourceIDs in place of SourceID.
	SourceID  int   `json:"source-id"`
	SourceIDs []int `json:"source-ids"`
}

// ReadIceberg reads a table's metadata, as a REST catalog gives it.
func ReadIceberg(metadata []byte) (*Live, error) {
	var m icebergMetadata
	if err := json.Unmarshal(metadata, &m); err != nil {
		return nil, err
	}
	live := &Live{format: icebergV2, lastID: m.LastColumnID, properties: m.Properties, iceberg: &m}
	switch m.FormatVersion {
	case 1, 2: // They have the same types, and evolve alike.
	case 3:
		live.format = icebergV3
	default:
		return nil, fmt.Errorf("it has format version %d, and only 1 to 3 are known", m.FormatVersion)
	}
	current, found := m.currentSchema()
	if !found {
		return nil, errors.New("it lacks its current schema")
	}
	var err error
	live.root, err = readIcebergSchema(mustJSON(current))
	if err != nil {
		return nil, err
	}

	columns := map[int]*column{}
	for c := range live.root.descendants() {
		if columns[c.id] != nil || c.id > m.LastColumnID {
			return nil, fmt.Errorf("the id %d of the column %.200q is used twice, or is above the last column id", c.id, c.path)
		}
		columns[c.id] = c
	}
	m.protect(columns, current.IdentifierIDs)
	return live, nil
}

func (m *icebergMetadata) currentSchema() (icebergStruct, bool) {
	i := slices.IndexFunc(m.Schemas, func(s icebergStruct) bool { return s.SchemaID != nil && *s.SchemaID == m.SchemaID })
	if i < 0 {
		return icebergStruct{}, false
	}
	return m.Schemas[i], true
}

// protect marks the columns that the table's layout depends on. Earlier partition specs and
// sort orders count too, since files that were written with them may remain.
func (m *icebergMetadata) protect(columns map[int]*column, identifierIDs []int) {
	forbid := func(ids []int, reason string, changes ...changeKind) {
		for _, id := range ids {
			if c := columns[id]; c != nil {
				c.forbid(reason, changes...)
			}
		}
	}
	for _, order := range m.SortOrders {
		for _, field := range order.Fields {
			forbid(field.sources(), "a sort order uses it", changeDrop)
		}
	}
	for _, field := range m.partitionFields() {
		forbid(field.sources(), "a partition spec uses it", changeDrop)
	}
	forbid(identifierIDs, "it is an identifier field", changeDrop, changeOptional)
}

func (m *icebergMetadata) partitionFields() []icebergLayoutField {
	var all []icebergLayoutField
	for _, spec := range m.Specs {
		all = append(all, spec.Fields...)
	}
	return all
}

func (f icebergLayoutField) sources() []int {
	if len(f.SourceIDs) > 0 {
		return f.SourceIDs
	}
	return []int{f.SourceID}
}

func readIcebergSchema(schema json.RawMessage) (*column, error) {
	root := &column{written: &written{}}
	if err := root.readIcebergType(schema, 0); err != nil {
		return nil, err
	}
	if root.Type.Kind != record {
		return nil, errors.New("its schema is not a struct")
	}
	return root, nil
}

// readIcebergType gives a column its type and its children.
func (c *column) readIcebergType(encoded json.RawMessage, depth int) error {
	if depth > maxWrittenDepth {
		return errTooDeep
	}
	if json.Unmarshal(encoded, &c.written.typeName) == nil {
		return c.setPrimitive(c.written.typeName)
	}
	nested, fields, err := icebergChildren(encoded)
	if err != nil {
		return fmt.Errorf("the type of %.200q is malformed: %w", c.path, err)
	}
	c.Type.Kind = nested
	c.written.typeName = string(nested)
	for _, field := range fields {
		child := c.newChild(field.Name, field.Required)
		child.id = field.ID
		child.doc = field.Doc
		child.written.initialDefault = field.InitialDefault
		child.written.writeDefault = field.WriteDefault
		if err := child.readIcebergType(field.Type, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// icebergChildren reads a struct, a list or a map, and gives all that it holds as fields.
func icebergChildren(encoded json.RawMessage) (kind, []icebergField, error) {
	var s icebergStruct
	if err := json.Unmarshal(encoded, &s); err != nil {
		return "", nil, err
	}
	switch s.Type {
	case record:
		return record, s.Fields, nil
	case list:
		var l icebergList
		err := json.Unmarshal(encoded, &l)
		return list, []icebergField{{ID: l.ID, Name: "element", Required: l.Required, Type: l.Element}}, err
	case mapping:
		var m icebergMap
		err := json.Unmarshal(encoded, &m)
		return mapping, []icebergField{
			{ID: m.KeyID, Name: "key", Required: true, Type: m.Key},
			{ID: m.ValueID, Name: "value", Required: m.Required, Type: m.Value},
		}, err
	}
	return "", nil, fmt.Errorf("%.80q is no struct, list or map", s.Type)
}
