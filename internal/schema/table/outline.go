package table

import (
	"cmp"

	"github.com/schemaregistry/schema-registry/compat"
)

// A shape is a graph, and a table has a column for each path through it. So without
// limits a short schema could ask for any number of columns, or of copies of a long text.
const (
	maxColumns = 10_000
	maxDepth   = 100
	// maxWeight bounds the bytes of all paths, docs and defaults, plus nodeWeight
	// for each type that is visited.
	maxWeight   = 32 << 20
	nodeWeight  = 64
	maxFindings = 100
)

// wrapperName names the only column of a schema whose root is not a record.
const wrapperName = "value"

// buildOutline makes the outline of a schema, or says why it has none. Of several
// top-level types, the first is the table.
func buildOutline(schema compat.Schema) (*column, []compat.Finding) {
	var roots []*compat.Type
	if shaper, ok := schema.(compat.Shaper); ok {
		roots = shaper.Shape()
	}
	root := &column{}
	shape := &compat.Type{Kind: compat.KindRecord}
	if len(roots) > 0 {
		shape = roots[0]
		root.Name = shape.Name
		for _, other := range roots[1:] {
			root.otherRoots = append(root.otherRoots, other.Name)
		}
	}
	if shape.Kind != compat.KindRecord {
		shape = &compat.Type{Kind: compat.KindRecord, Fields: []compat.Field{{Name: wrapperName, Type: shape}}}
	}

	b := outlineBuilder{ancestors: map[*compat.Type]bool{}, readBytes: bytesReader(schema.Format())}
	b.fill(root, shape)
	if len(b.findings) == 0 {
		b.checkPaths(root)
	}
	if len(b.findings) > 0 {
		return nil, b.findings
	}
	return root, nil
}

// outlineBuilder expands a shape into columns, depth first.
type outlineBuilder struct {
	// ancestors holds the types on the way from the root to the current column.
	ancestors map[*compat.Type]bool
	readBytes readBytes
	// columns and weight count towards maxColumns and maxWeight.
	columns, weight int
	findings        []compat.Finding
	// stopped is set once a limit is reached.
	stopped bool
}

func (b *outlineBuilder) refuse(rule compat.Rule, at *column, format string, args ...any) {
	if b.stopped {
		return
	}
	b.findings = append(b.findings, finding(rule, at, format, args...))
	b.stopped = rule == tooLarge || len(b.findings) == maxFindings
}

// spend counts one type with some bytes of text against the limits, and reports
// whether the work may go on.
func (b *outlineBuilder) spend(at *column, bytes int) bool {
	b.weight += nodeWeight + bytes
	switch {
	case b.columns > maxColumns:
		b.refuse(tooLarge, at, "takes the table past %d columns.", maxColumns)
	case len(b.ancestors) > maxDepth:
		b.refuse(tooLarge, at, "is nested more than %d levels deep.", maxDepth)
	case b.weight > maxWeight:
		b.refuse(tooLarge, at, "takes the table's description past %d MiB.", maxWeight>>20)
	}
	return !b.stopped
}

// add gives parent a column for a field, and reports whether it did. A field that
// is always null gets none.
func (b *outlineBuilder) add(parent *column, f compat.Field) bool {
	c := &column{
		Name:     f.Name,
		Required: !f.Optional,
		Number:   f.Number,
		Aliases:  f.Aliases,
		path:     joinPath(parent.path, f.Name),
		doc:      f.Doc,
		position: cmp.Or(f.Position, parent.position),
	}
	b.columns++
	bytes := len(c.path) + len(c.doc) + len(f.Default) + nodeWeight*len(f.Aliases)
	if !b.spend(c, bytes) {
		return false
	}
	if !b.fill(c, f.Type) {
		return false
	}
	if c.Required && f.Default != "" {
		c.Default = icebergDefault(c, f.Default, b.readBytes)
	}
	parent.Children = append(parent.Children, c)
	return true
}

// fill gives a column its type and children, and reports whether it can hold a value.
func (b *outlineBuilder) fill(c *column, t *compat.Type) bool {
	if b.ancestors[t] {
		b.refuse(recursive, c, "has the type %.80s inside itself, so it would nest for ever.", cmp.Or(t.Name, t.Label))
		return true
	}
	b.ancestors[t] = true
	defer delete(b.ancestors, t)

	c.Type = typeOf(t)
	c.shapes = append(c.shapes, t)
	switch {
	case t.Kind == compat.KindNull:
		return false
	case t.Kind == compat.KindUnion:
		return b.fillUnion(c, t)
	case c.Type.Kind == record:
		b.fillStruct(c, t.Fields)
	case c.Type.Kind == list:
		return b.add(c, compat.Field{Name: "element", Type: t.Element})
	case c.Type.Kind == mapping:
		return b.add(c, compat.Field{Name: "key", Type: t.Key}) && b.add(c, compat.Field{Name: "value", Type: t.Element})
	case c.Type.Kind == variant:
		c.Required = false // Any JSON value includes null.
	case t.Kind != compat.KindDecimal:
		c.Digits = t.Scale // Outside a decimal, the scale is the unit of a time.
	}
	return true
}

// fillStruct makes a column a struct, and refuses fields that engines cannot tell apart.
func (b *outlineBuilder) fillStruct(c *column, fields []compat.Field) {
	c.Type = columnType{Kind: record}
	for _, f := range fields {
		b.add(c, f)
		if b.stopped {
			return
		}
	}
	if len(c.Children) == 0 {
		b.refuse(emptyStruct, c, "has no field that can hold a value, and Parquet cannot store an empty struct.")
	}
	seen := make(map[string]*column, len(c.Children))
	for _, child := range c.Children {
		name := fold(child.Name)
		if name == "" {
			b.refuse(badName, c, "has a field with an empty name.")
		} else if other := seen[name]; other != nil {
			b.refuse(nameClash, child, "differs from %.80q only in letter case, which engines ignore.", other.Name)
		}
		seen[name] = child
	}
}

// checkPaths refuses two columns with one path, such as a field "a.b" beside a
// struct "a" with a field "b".
func (b *outlineBuilder) checkPaths(root *column) {
	seen := make(map[string]bool, b.columns)
	for c := range root.descendants() {
		path := fold(c.path)
		if seen[path] {
			b.refuse(nameClash, c, "is spelt like another one, since a name has a dot in it.")
		}
		seen[path] = true
	}
}
