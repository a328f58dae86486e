package table

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/schemaregistry/schema-registry/compat"
)

// A shape is a graph, and a table has a column for each path through it. So a
// short schema can ask for any number of columns, or of copies of a long text.
const (
	maxColumns = 10_000
	maxDepth   = 100
	// maxWeight bounds the bytes of all paths, docs and defaults, together with
	// nodeWeight for each node that is visited.
	maxWeight    = 32 << 20
	nodeWeight   = 64
	maxFindings  = 100
	maxPrecision = 38
)

// wrapperName is the one column of a schema whose root is no record.
const wrapperName = "value"

var plainKinds = map[compat.Kind]kind{
	compat.KindBool: boolean, compat.KindInt32: integer, compat.KindInt64: long, compat.KindUint32: long,
	compat.KindFloat: float, compat.KindDouble: double, compat.KindString: text, compat.KindEnum: text,
	compat.KindBytes: binary, compat.KindUUID: uuid, compat.KindDate: date, compat.KindTime: timeOfDay,
	compat.KindRecord: record, compat.KindList: list, compat.KindMap: mapping,
}

// typeOf maps any type but null and a union.
func typeOf(t *compat.Type) columnType {
	switch t.Kind {
	case compat.KindUint64:
		return columnType{Kind: decimal, Precision: 20}
	case compat.KindFixed:
		return columnType{Kind: fixed, Length: t.Size}
	case compat.KindTimestamp:
		return columnType{Kind: timestampTZ, Nanos: t.Scale == 9}
	case compat.KindLocalTimestamp:
		return columnType{Kind: timestamp, Nanos: t.Scale == 9}
	case compat.KindDecimal:
		precision := cmp.Or(t.Precision, maxPrecision)
		if precision > maxPrecision || t.Scale < 0 || t.Scale > precision {
			return columnType{Kind: text}
		}
		return columnType{Kind: decimal, Precision: precision, Scale: t.Scale}
	}
	return columnType{Kind: cmp.Or(plainKinds[t.Kind], variant)}
}

// unfold makes the outline of a schema, or says why it has none.
func unfold(schema compat.Schema) (*column, []compat.Finding) {
	shape, root := &compat.Type{Kind: compat.KindRecord}, &column{}
	if shaper, ok := schema.(compat.Shaper); ok {
		if roots := shaper.Shape(); len(roots) > 0 {
			shape, root.Name = roots[0], roots[0].Name
			for _, other := range roots[1:] {
				root.passedOver = append(root.passedOver, other.Name)
			}
		}
	}
	if shape.Kind != compat.KindRecord {
		shape = &compat.Type{Kind: compat.KindRecord, Fields: []compat.Field{{Name: wrapperName, Type: shape}}}
	}
	u := unfolder{open: map[*compat.Type]bool{}}
	if u.fill(root, shape); len(u.findings) == 0 {
		u.checkPaths(root)
	}
	if len(u.findings) > 0 {
		return nil, u.findings
	}
	return root, nil
}

type unfolder struct {
	// open holds the types on the way from the root.
	open            map[*compat.Type]bool
	columns, weight int
	findings        []compat.Finding
	stopped         bool
}

func (u *unfolder) refuse(rule compat.Rule, at *column, format string, args ...any) {
	if !u.stopped {
		u.findings = append(u.findings, finding(rule, at, format, args...))
		u.stopped = rule == tooLarge || len(u.findings) == maxFindings
	}
}

// spend reports whether the work may go on.
func (u *unfolder) spend(at *column, bytes int) bool {
	switch u.weight += nodeWeight + bytes; {
	case u.columns > maxColumns:
		u.refuse(tooLarge, at, "takes the table past %d columns.", maxColumns)
	case len(u.open) > maxDepth:
		u.refuse(tooLarge, at, "is nested more than %d levels deep.", maxDepth)
	case u.weight > maxWeight:
		u.refuse(tooLarge, at, "takes the table's description past %d MiB.", maxWeight>>20)
	}
	return !u.stopped
}

// add gives parent a column for a field, unless the field is always null.
func (u *unfolder) add(parent *column, f compat.Field) bool {
	c := &column{
		Name: f.Name, Required: !f.Optional, Number: f.Number, Aliases: f.Aliases,
		path: join(parent.path, f.Name), doc: f.Doc, position: cmp.Or(f.Position, parent.position),
	}
	u.columns++
	if !u.spend(c, len(c.path)+len(c.doc)+len(f.Default)+nodeWeight*len(f.Aliases)) || !u.fill(c, f.Type) {
		return false
	}
	if c.Required && f.Default != "" {
		c.Default = icebergDefault(c, f.Default)
	}
	parent.Children = append(parent.Children, c)
	return true
}

// fill gives a column its type, and reports whether it can hold anything.
func (u *unfolder) fill(c *column, t *compat.Type) bool {
	if u.open[t] {
		u.refuse(recursive, c, "has the type %.80s inside itself, so it would nest for ever.", cmp.Or(t.Name, t.Label))
		return true
	}
	u.open[t] = true
	defer delete(u.open, t)
	switch c.Type = typeOf(t); {
	case t.Kind == compat.KindNull:
		return false
	case t.Kind == compat.KindUnion:
		return u.union(c, t)
	case c.Type.Kind == record:
		u.record(c, t.Fields)
	case c.Type.Kind == list:
		return u.add(c, compat.Field{Name: "element", Type: t.Element})
	case c.Type.Kind == mapping:
		return u.add(c, compat.Field{Name: "key", Type: t.Key}) && u.add(c, compat.Field{Name: "value", Type: t.Element})
	case c.Type.Kind == variant:
		c.Required = false
	case t.Kind != compat.KindDecimal:
		c.Digits = t.Scale
	}
	return true
}

func (u *unfolder) record(c *column, fields []compat.Field) {
	c.Type = columnType{Kind: record}
	for _, f := range fields {
		if u.add(c, f); u.stopped {
			return
		}
	}
	if len(c.Children) == 0 {
		u.refuse(emptyStruct, c, "has no field that can hold a value, and Parquet cannot store an empty struct.")
	}
	seen := make(map[string]*column, len(c.Children))
	for _, child := range c.Children {
		if child.Name == "" {
			u.refuse(badName, c, "has a field with an empty name.")
		} else if other := seen[fold(child.Name)]; other != nil {
			u.refuse(nameClash, child, "differs from %.80q only in letter case, which engines ignore.", other.Name)
		}
		seen[fold(child.Name)] = child
	}
}

// union makes a column of one branch, and of several a struct with an optional
// field for each. The fields are named after their types, since a name that
// told a position would change its meaning when branches are reordered.
func (u *unfolder) union(c *column, t *compat.Type) bool {
	branches := u.branches(c, t)
	fields, named := branchFields(branches, shortName)
	if !named {
		fields, named = branchFields(branches, func(name string) string { return name })
	}
	switch {
	case len(branches) == 0:
		return false
	case !named:
		c.Type, c.Required = columnType{Kind: variant}, false
	case len(fields) == 1:
		return u.fill(c, fields[0].Type)
	default:
		u.record(c, fields)
	}
	return true
}

// branches flattens nested unions, and turns null into an optional column.
func (u *unfolder) branches(c *column, union *compat.Type) (flat []*compat.Type) {
	seen := map[*compat.Type]bool{}
	for queue := []*compat.Type{union}; len(queue) > 0; queue = queue[1:] {
		switch t := queue[0]; {
		case seen[t] || !u.spend(c, len(t.Name)+nodeWeight*len(t.Branches)):
		case t.Kind == compat.KindNull:
			c.Required = false
		case t.Kind == compat.KindUnion:
			queue = append(queue, t.Branches...)
		default:
			flat = append(flat, t)
		}
		seen[queue[0]] = true
	}
	return flat
}

// branchFields fails if names cannot tell the branches apart. Branches with one
// name and one plain type, such as a list of constants, share a field.
func branchFields(branches []*compat.Type, spell func(string) string) (fields []compat.Field, ok bool) {
	taken := map[string]columnType{}
	for _, branch := range branches {
		t := typeOf(branch)
		name := cmp.Or(identifier(spell(branch.Name)), string(t.Kind))
		other, clash := taken[fold(name)]
		if t.Kind == variant || clash && (other != t || slices.Contains([]kind{record, list, mapping}, t.Kind)) {
			return nil, false
		}
		if taken[fold(name)] = t; !clash {
			fields = append(fields, compat.Field{Name: name, Type: branch, Optional: true})
		}
	}
	return fields, true
}

// shortName drops a namespace, or the ending of a file that names a type.
func shortName(name string) string {
	name = strings.TrimSuffix(strings.TrimSuffix(name, ".json"), ".schema")
	return name[strings.LastIndexByte(name, '.')+1:]
}

// identifier makes a name that every engine takes.
func identifier(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return '_'
	}, name)
}

// checkPaths finds a name with a dot that spells the path of another column.
func (u *unfolder) checkPaths(root *column) {
	seen := make(map[string]bool, u.columns)
	for c := range root.descendants() {
		path := fold(c.path)
		if seen[path] {
			u.refuse(nameClash, c, "is spelt like another one, since a name has a dot in it.")
		}
		seen[path] = true
	}
}
