package table

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Live is a table that exists, as its catalog or its log describes it. [ReadIceberg] and
// [ReadDelta] make one.
type Live struct {
	root *column
	// format says which changes the table can take, if need be after a feature is switched on.
	format Format
	// lastID is the highest column id that the table has ever used.
	lastID     int
	properties map[string]string

	// Exactly one of iceberg and delta is set.
	iceberg *icebergMetadata
	delta   *DeltaProtocol
}

// FormatFor names the format in which a subject's table must be derived, to be compared with
// this one. preferred is the format that the user or the policy names. It counts only if it is
// a sink's, since a table's metadata says all else.
func (l *Live) FormatFor(preferred string) string {
	if preferred == sinkTable.name && l.iceberg != nil {
		return preferred
	}
	return l.format.name
}

// written is what a table's schema says of a column, beyond what a subject's outline has.
type written struct {
	// typeName is the type in the schema's own words.
	typeName string
	// initialDefault and writeDefault are Iceberg's, in JSON.
	initialDefault, writeDefault json.RawMessage
	// physicalPath names a Delta column in the table's files. A rename does not change it.
	physicalPath string
	// forbidden has the reason for each change that the column must not undergo.
	// A reason is a clause such as "it identifies the table's rows".
	forbidden map[changeKind]string
}

// forbid rules out some changes of a column that was read from a schema.
func (c *column) forbid(reason string, changes ...changeKind) {
	if c.written.forbidden == nil {
		c.written.forbidden = map[changeKind]string{}
	}
	for _, change := range changes {
		c.written.forbidden[change] = reason
	}
}

// forbids gives the reason why a column must not undergo a change, or an empty text. To drop a
// column, or to let it be null, does the same to all that is inside it.
func (c *column) forbids(change changeKind) string {
	if reason := c.written.forbidden[change]; reason != "" {
		return reason
	}
	if change != changeDrop && change != changeOptional {
		return ""
	}
	for inner := range c.descendants() {
		if reason := inner.written.forbidden[change]; reason != "" {
			return fmt.Sprintf("it holds %.200q, and %s", inner.path, reason)
		}
	}
	return ""
}

// maxWrittenDepth bounds the nesting of a schema that is read. It leaves room above [maxDepth]
// for the columns of other writers.
const maxWrittenDepth = 2 * maxDepth

var errTooDeep = fmt.Errorf("it is nested more than %d levels deep", maxWrittenDepth)

// newChild adds a column to one that is being read.
func (c *column) newChild(name string, required bool) *column {
	child := &column{Name: name, Required: required, path: joinPath(c.path, name), written: &written{}}
	c.Children = append(c.Children, child)
	return child
}

// setPrimitive gives a column the type that Iceberg calls name. A type that no subject has,
// such as a geometry, is a kind of its own.
func (c *column) setPrimitive(name string) error {
	if slices.Contains([]kind{"", record, list, mapping, decimal, fixed}, kind(name)) {
		return fmt.Errorf("the column %.200q has the incomplete type %q", c.path, name)
	}
	c.Type = parsePrimitive(name)
	return nil
}

func parsePrimitive(name string) columnType {
	compact := strings.ReplaceAll(name, " ", "")
	number := columnType{Kind: decimal}
	if _, err := fmt.Sscanf(compact, "decimal(%d,%d)", &number.Precision, &number.Scale); err == nil {
		return number
	}
	bytes := columnType{Kind: fixed}
	if _, err := fmt.Sscanf(compact, "fixed[%d]", &bytes.Length); err == nil {
		return bytes
	}
	if base := kind(strings.TrimSuffix(name, "_ns")); base == timestamp || base == timestampTZ {
		return columnType{Kind: base, Nanos: string(base) != name}
	}
	return columnType{Kind: kind(name)}
}

// tree reads the columns of a derived table back from its schema, with the ids of its list of columns.
func (t Table) tree() (*column, error) {
	read := readIcebergSchema
	if t.As == "delta" {
		read = readDeltaSchema
	}
	root, err := read(json.RawMessage(t.Text))
	if err != nil {
		return nil, fmt.Errorf("the subject's table cannot be read: %w", err)
	}
	columns := slices.Collect(root.descendants())
	if len(columns) != len(t.Columns) || len(t.Names) == 0 {
		return nil, errors.New("the subject's table comes without the history of its columns; upgrade the registry")
	}
	for i, c := range columns {
		c.id = t.Columns[i].ID
	}
	return root, nil
}
