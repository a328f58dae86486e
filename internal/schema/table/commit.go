package table

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// IcebergCreation is a new Iceberg table.
type IcebergCreation struct {
	Schema     json.RawMessage
	Properties map[string]string
}

// IcebergCommit is one atomic change of an Iceberg table. A catalog does not check that a
// new schema can read the table's files, so all that is checked here.
type IcebergCommit struct {
	Base IcebergBase
	// SchemaID is the schema that the table has afterwards. NewSchema is set if the table has yet to get it.
	SchemaID     int
	NewSchema    json.RawMessage
	LastColumnID int
	// Set and Remove change the table's properties.
	Set    map[string]string
	Remove []string
}

// planCreation numbers the subject's columns as a catalog numbers those of any new table.
func (c *comparer) planCreation(wanted *column) *IcebergCreation {
	c.report(Difference{Kind: missingTable, Status: Mendable}, &column{}, "does not exist.")
	root := &column{}
	wanted.copyChildrenInto(root)
	c.numbers.numberChildren(root)
	for i, child := range root.Children {
		c.noteFields(child, wanted.Children[i])
	}

	format := icebergV2
	if c.Subject.Format == icebergV3.name {
		format = icebergV3
	}
	properties := c.icebergLedger()
	properties["format-version"] = strconv.Itoa(format.icebergVersion())
	return &IcebergCreation{Schema: icebergSchema(root, 0, nil), Properties: properties}
}

// planCommit gives the commit that leads to the mended table, or nil if there is none to make.
func (c *comparer) planCommit(mended *column) (*IcebergCommit, error) {
	metadata := c.live.iceberg
	properties := c.icebergLedger()
	c.checkPartitionNames(mended)
	if err := c.updateNameMapping(mended, properties); err != nil {
		return nil, err
	}
	if c.drift.Has(Blocked) || c.Subject.Subject == "" || c.followsAnother() || c.followsLater() {
		return nil, nil
	}

	commit := &IcebergCommit{Base: metadata.IcebergBase, SchemaID: metadata.SchemaID, LastColumnID: c.numbers.lastID}
	if c.drift.Has(Mendable) {
		commit.SchemaID, commit.NewSchema = metadata.findOrAdd(mended)
		commit.Remove = c.moveColumnProperties(mended, properties)
	}
	maps.DeleteFunc(properties, func(key, value string) bool { return metadata.Properties[key] == value })
	if len(properties) == 0 && commit.SchemaID == metadata.SchemaID {
		return nil, nil
	}
	commit.Set = properties
	return commit, nil
}

// findOrAdd gives the id of the schema with some columns, and its JSON if it is new. A drop or a
// rename can lead back to an earlier schema, and Iceberg fails a commit that adds one again.
func (m *icebergMetadata) findOrAdd(root *column) (id int, schema json.RawMessage) {
	current, _ := m.currentSchema()
	wanted := icebergSchema(root, 0, current.IdentifierIDs)
	for _, earlier := range m.Schemas {
		if earlier.SchemaID == nil {
			continue
		}
		columns, err := readIcebergSchema(mustJSON(earlier))
		if err == nil && bytes.Equal(icebergSchema(columns, 0, earlier.IdentifierIDs), wanted) {
			return *earlier.SchemaID, nil
		}
		id = max(id, *earlier.SchemaID+1)
	}
	return id, icebergSchema(root, id, current.IdentifierIDs)
}

// icebergSchema writes columns that were read from a schema. Version 3 has all types, so it changes none.
func icebergSchema(root *column, id int, identifierIDs []int) json.RawMessage {
	return mustJSON(icebergStruct{
		Type:          record,
		SchemaID:      &id,
		Fields:        icebergV3.icebergFields(root),
		IdentifierIDs: slices.Sorted(slices.Values(identifierIDs)),
	})
}

// checkPartitionNames refuses to give a column the name of a partition field that has another source.
func (c *comparer) checkPartitionNames(mended *column) {
	before := pathsByID(c.live.root)
	partitionFields := c.live.iceberg.partitionFields()
	for next := range mended.descendants() {
		isTaken := func(f icebergLayoutField) bool { return f.Name == next.path && !slices.Contains(f.sources(), next.id) }
		if before[next.id] != next.path && slices.ContainsFunc(partitionFields, isTaken) {
			d := Difference{Kind: takenName, Status: Blocked, Advice: "Give the field another name."}
			c.report(d, next, "would have the name of a partition field, which Iceberg refuses.")
		}
	}
}

// moveColumnProperties makes the properties that are about one column, such as
// write.metadata.metrics.column.PATH, follow its rename. It adds their new keys to set, and returns
// the keys to remove. Iceberg refuses to write to a table whose metrics name an unknown column.
func (c *comparer) moveColumnProperties(mended *column, set map[string]string) (remove []string) {
	const beforePath = ".column."
	after := pathsByID(mended)
	newPaths := map[string]string{} // A dropped column's is empty.
	for id, path := range pathsByID(c.live.root) {
		if after[id] != path {
			newPaths[path] = after[id]
		}
	}
	for key, value := range c.live.properties {
		setting, path, _ := strings.Cut(key, beforePath)
		newPath, moves := newPaths[path]
		if !moves || !strings.HasPrefix(setting, "write.") {
			continue
		}
		remove = append(remove, key)
		if newPath != "" {
			set[setting+beforePath+newPath] = value
		}
	}
	slices.Sort(remove)
	return slices.DeleteFunc(remove, func(key string) bool {
		_, isSetAgain := set[key]
		return isSetAgain
	})
}
