package table

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// DeltaMetadata is the metaData action of a Delta table's log.
type DeltaMetadata struct {
	Schema           string            `json:"schemaString"`
	PartitionColumns []string          `json:"partitionColumns"`
	Configuration    map[string]string `json:"configuration"`
}

// DeltaProtocol is the protocol action of a Delta table's log.
type DeltaProtocol struct {
	ReaderVersion  int      `json:"minReaderVersion"`
	WriterFeatures []string `json:"writerFeatures"`
}

// supports reports whether the table has a feature, or a preview of it.
func (p *DeltaProtocol) supports(feature string) bool {
	return slices.Contains(p.WriterFeatures, feature) || slices.Contains(p.WriterFeatures, feature+"-preview")
}

// Delta has two integers that are narrower than any subject's.
const (
	deltaByte  kind = "byte"
	deltaShort kind = "short"
)

// ReadDelta reads the latest metadata and protocol of a Delta table.
func ReadDelta(metadata DeltaMetadata, protocol DeltaProtocol) (*Live, error) {
	if protocol.ReaderVersion < 1 || protocol.ReaderVersion > 3 {
		return nil, fmt.Errorf("it needs reader version %d, and only 1 to 3 are known", protocol.ReaderVersion)
	}
	if slices.ContainsFunc([]string{"catalogManaged", "catalogOwned", "coordinatedCommits"}, protocol.supports) {
		return nil, errors.New("a catalog manages its commits, so the log may lack the latest ones")
	}
	if metadata.Schema == "" {
		return nil, errors.New("its metadata has no schema; write to the table first, or create it with the statement of --as spark-sql")
	}
	root, err := readDeltaSchema(json.RawMessage(metadata.Schema))
	if err != nil {
		return nil, err
	}
	live := &Live{root: root, format: fullDelta, properties: metadata.Configuration, delta: &protocol}
	if live.isOn("delta.enableIcebergCompatV1") || live.isOn("delta.enableIcebergCompatV2") {
		live.format.features &^= typeWidening // It can widen only as Iceberg does.
	}

	// Delta numbers no elements, keys and values, and without column mapping nothing at all.
	var numbers evolution
	numbers.numberChildren(root)
	live.lastID = numbers.lastID

	for _, c := range root.Children {
		if slices.Contains(metadata.PartitionColumns, c.Name) {
			c.forbid("the table is partitioned by it", changeDrop)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(metadata.Configuration)) {
		if name, isConstraint := strings.CutPrefix(key, "delta.constraints."); isConstraint {
			root.protectUsedBy(metadata.Configuration[key], fmt.Sprintf("the constraint %.80q uses it", name))
		}
	}
	return live, nil
}

// isOn reports whether a property of the table is true.
func (l *Live) isOn(property string) bool { return strings.EqualFold(l.properties[property], "true") }

// protectUsedBy marks the columns that an SQL expression seems to use. Delta changes none of them.
func (c *column) protectUsedBy(expression, reason string) {
	expression = fold(strings.ReplaceAll(expression, "`", ""))
	for inner := range c.descendants() {
		if mentions(expression, fold(inner.path)) {
			inner.forbid(reason, changeDrop, changeRename, changeType)
		}
	}
}

// mentions reports whether a path occurs in an expression, other than as a piece of another name.
func mentions(expression, path string) bool {
	inName := func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	for start := 0; start < len(expression); start++ {
		offset := strings.Index(expression[start:], path)
		if offset < 0 {
			return false
		}
		start += offset
		before, _ := utf8.DecodeLastRuneInString(expression[:start])
		after, _ := utf8.DecodeRuneInString(expression[start+len(path):])
		if !inName(before) && before != '.' && !inName(after) {
			return true
		}
	}
	return false
}

// deltaReader reads the types of one schema.
type deltaReader struct {
	// generated lists the columns that are computed from others.
	generated []generatedColumn
}

type generatedColumn struct{ path, expression string }

func readDeltaSchema(schema json.RawMessage) (*column, error) {
	var reader deltaReader
	root := &column{written: &written{}}
	if err := reader.readType(root, schema, 0); err != nil {
		return nil, err
	}
	if root.Type.Kind != record {
		return nil, errors.New("its schema is not a struct")
	}
	for _, g := range reader.generated {
		root.protectUsedBy(g.expression, fmt.Sprintf("the column %.200q is generated from it", g.path))
	}
	return root, nil
}

// readType gives a column its type and its children.
func (r *deltaReader) readType(c *column, encoded json.RawMessage, depth int) error {
	if depth > maxWrittenDepth {
		return errTooDeep
	}
	if json.Unmarshal(encoded, &c.written.typeName) == nil {
		return c.setPrimitive(icebergNameOf(c.written.typeName))
	}
	name, fields, err := deltaChildren(encoded)
	if err != nil {
		return fmt.Errorf("the type of %.200q is malformed: %w", c.path, err)
	}
	c.Type.Kind = kind(icebergNameOf(name))
	c.written.typeName = name
	for _, field := range fields {
		child := c.newChild(field.Name, !field.Nullable)
		child.doc = field.Metadata.Comment
		child.written.physicalPath = joinPath(c.written.physicalPath, cmp.Or(field.Metadata.PhysicalName, field.Name))
		if field.Metadata.Generation != "" {
			r.generated = append(r.generated, generatedColumn{path: child.path, expression: field.Metadata.Generation})
		}
		if err := r.readType(child, field.Type, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// icebergNameOf translates the name of a Delta type.
func icebergNameOf(name string) string {
	for _, k := range []kind{integer, timestampTZ, timestamp, list} {
		if deltaNames[k] == name {
			return string(k)
		}
	}
	return name
}

// deltaChildren reads a type that is written as an object, and gives all that it holds as fields.
func deltaChildren(encoded json.RawMessage) (name string, fields []deltaField, err error) {
	var s deltaStruct
	if err := json.Unmarshal(encoded, &s); err != nil {
		return "", nil, err
	}
	switch s.Type {
	case record:
		fields = s.Fields
	case "array":
		var a deltaArray
		err = json.Unmarshal(encoded, &a)
		fields = []deltaField{{Name: "element", Type: a.Element, Nullable: a.Nullable}}
	case mapping:
		var m deltaMap
		err = json.Unmarshal(encoded, &m)
		fields = []deltaField{{Name: "key", Type: m.Key}, {Name: "value", Type: m.Value, Nullable: m.Nullable}}
	case "udt": // One of Spark's user-defined types, which no subject has.
	default:
		err = fmt.Errorf("%.80q is no struct, array or map", s.Type)
	}
	return string(s.Type), fields, err
}
