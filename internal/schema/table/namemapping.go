package table

import (
	"encoding/json"
	"fmt"
	"slices"
)

// nameMappingProperty gives ids to the columns of files that were imported without any.
// Iceberg's Kafka Connect sink also finds its columns there.
const nameMappingProperty = "schema.name-mapping.default"

// mappedField is an entry of a name mapping. One without an id names a column that the table lacks.
type mappedField struct {
	ID     *int           `json:"field-id,omitempty"`
	Names  []string       `json:"names"`
	Fields []*mappedField `json:"fields,omitempty"`
}

// updateNameMapping adds the mended table's name mapping to some properties, if it has one and that changes.
func (c *comparer) updateNameMapping(mended *column, properties map[string]string) error {
	text, hasMapping := c.live.properties[nameMappingProperty]
	if !hasMapping || !c.needed[changeAdd] && !c.needed[changeRename] {
		return nil
	}
	var root mappedField
	if err := json.Unmarshal([]byte(text), &root.Fields); err != nil {
		return fmt.Errorf("the table's property %s is malformed (%w); correct or remove it", nameMappingProperty, err)
	}
	names := map[int]string{}
	for have := range c.live.root.descendants() {
		names[have.id] = have.Name
	}
	c.mapChildren(&root, mended, names)
	properties[nameMappingProperty] = string(mustJSON(root.Fields))
	return nil
}

// mapChildren gives an entry the new names of the columns inside parent. A renamed column keeps
// its earlier names, which its files have. oldNames has the live table's names by id.
func (c *comparer) mapChildren(entry *mappedField, parent *column, oldNames map[int]string) {
	entries := map[int]*mappedField{}
	holders := map[string]*mappedField{}
	for _, field := range entry.Fields {
		if field == nil {
			continue
		}
		if field.ID != nil {
			entries[*field.ID] = field
		}
		for _, name := range field.Names {
			holders[name] = field
		}
	}

	for _, next := range parent.Children {
		own := entries[next.id]
		if oldNames[next.id] != next.Name {
			if holder := holders[next.Name]; holder != nil && holder != own {
				// Taking the name away would make the imported files' values appear in the wrong column.
				d := Difference{Kind: takenName, Status: Blocked}
				d.Advice = "If no imported file has that column, remove the name from the table's property " + nameMappingProperty + "."
				c.report(d, next, "needs a name that the table's name mapping gives to another column.")
				continue
			}
			if own == nil {
				own = &mappedField{ID: &next.id}
				entry.Fields = append(entry.Fields, own)
			}
			if !slices.Contains(own.Names, next.Name) {
				own.Names = append(own.Names, next.Name)
			}
		}
		if own != nil {
			c.mapChildren(own, next, oldNames)
		}
	}
}
