package avro

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

const (
	// maxNesting bounds every walk that follows names, which can lead far deeper
	// than the nesting of any one text.
	maxNesting = 10_000
	// maxScan is the most fields, symbols or branches searched without an index.
	maxScan = 32
)

// kind is one of Avro's primitive or complex types.
type kind uint8

// The order matters: the primitives come first, with the numbers from narrow to
// wide, and the named kinds come last.
const (
	kindNull kind = iota
	kindBoolean
	kindInt
	kindLong
	kindFloat
	kindDouble
	kindBytes
	kindString
	kindArray
	kindMap
	kindUnion
	kindRecord
	kindEnum
	kindFixed
)

// kindNames holds Avro's name for each kind, in the order of the constants.
var kindNames = [...]string{
	"null", "boolean", "int", "long", "float", "double", "bytes", "string",
	"array", "map", "union", "record", "enum", "fixed",
}

func (k kind) String() string { return kindNames[k] }

func (k kind) primitive() bool { return k <= kindString }

// named reports whether types of this kind have names: records, enums and fixed types.
func (k kind) named() bool { return k >= kindRecord }

// promotes reports whether Avro lets a reader of kind k read another, written kind: a
// narrower number, bytes as a string, or a string as bytes.
func (k kind) promotes(written kind) bool {
	switch written {
	case kindInt, kindLong, kindFloat:
		return written < k && k <= kindDouble
	case kindBytes:
		return k == kindString
	default:
		return written == kindString && k == kindBytes
	}
}

// barePrimitives are shared by all primitives that have no properties.
var barePrimitives = [...]node{
	{kind: kindNull}, {kind: kindBoolean}, {kind: kindInt}, {kind: kindLong},
	{kind: kindFloat}, {kind: kindDouble}, {kind: kindBytes}, {kind: kindString},
}

// primitiveNamed is the bare primitive of that name, or nil.
func primitiveNamed(name string) *node {
	if i := slices.Index(kindNames[:len(barePrimitives)], name); i >= 0 {
		return &barePrimitives[i]
	}
	return nil
}

// node is a type in a schema's graph. Docs and properties stay in its JSON until they are
// asked for.
type node struct {
	kind kind
	// hasProps is set when the JSON has keys beyond Avro's own, such as logicalType.
	hasProps bool
	json     jsontree.Value
	// inner holds a union's branches, or the one type in an array or map.
	inner []use
	// definition is nil for a type without a name.
	*definition
}

// use is one occurrence of a type in a schema's text. All uses of a name share one node,
// so at holds the JSON value that names or defines the type here.
type use struct {
	*node
	at jsontree.Value
}

// definition is what only a record, an enum or a fixed has.
type definition struct {
	// Only the fields that suit the kind are set: fields for a record, symbols for an
	// enum, and size for a fixed.
	name    name
	aliases []name
	fields  []field
	symbols []string
	// index maps a field's name or a symbol to its position plus one. It is nil unless
	// there are more than maxScan of them.
	index map[string]int
	// defaultSymbol is an enum's default, or empty.
	defaultSymbol string
	size          int
	// required counts the fields without a default.
	required int
	// ordinal numbers the named types of one schema from 0.
	ordinal  int
	progress progress
	// referenced marks the top-level type of a reference.
	referenced bool
}

// progress is how far the parser has come with a named type.
type progress uint8

const (
	notDefined progress = iota // Used, but not defined so far.
	beingDefined
	defined
)

// field is a field of a record.
type field struct {
	name string
	typ  use
	json jsontree.Value
	// def is the field's default, and absent if it has none.
	def     jsontree.Value
	aliases []string
}

// name is a type's name or alias.
type name struct{ full, namespace, short string }

// makeName splits a dotted name, and puts any other into the given namespace.
func makeName(text, namespace string) name {
	dot := strings.LastIndexByte(text, '.')
	if dot > 0 {
		return name{full: text, namespace: text[:dot], short: text[dot+1:]}
	}
	if dot == 0 { // A leading dot says that the name has no namespace.
		text, namespace = text[1:], ""
	}
	if namespace == "" {
		return name{full: text, short: text}
	}
	return name{full: namespace + "." + text, namespace: namespace, short: text}
}

// within is how to write the name inside a namespace: short where that is unambiguous, and
// otherwise in full.
func (n name) within(namespace string) string {
	if n.namespace == namespace && !slices.Contains(kindNames[:], n.short) {
		return n.short
	}
	return n.full
}

// element is the type of an array's items or of a map's values.
func (n *node) element() use { return n.inner[0] }

// elementKey is the key under which an array or a map has its element.
func (n *node) elementKey() string {
	if n.kind == kindMap {
		return "values"
	}
	return "items"
}

// branches lists what a value may be: a union's branches, or the type itself.
func (u use) branches() []use {
	if u.kind == kindUnion {
		return u.inner
	}
	return []use{u}
}

// fieldIndex finds a field, looking at index hint first. It is -1 if there is none.
func (d *definition) fieldIndex(name string, hint int) int {
	if hint < len(d.fields) && d.fields[hint].name == name {
		return hint
	}
	if d.index != nil {
		return d.index[name] - 1
	}
	for i := range d.fields {
		if d.fields[i].name == name {
			return i
		}
	}
	return -1
}

// symbolIndex finds a symbol. It is -1 if there is none.
func (d *definition) symbolIndex(symbol string) int {
	if d.index != nil {
		return d.index[symbol] - 1
	}
	return slices.Index(d.symbols, symbol)
}

// lacks reports whether an enum does not have a symbol.
func (d *definition) lacks(symbol string) bool { return d.symbolIndex(symbol) < 0 }

// symbolsNotIn lists the symbols that another enum lacks.
func (d *definition) symbolsNotIn(other *definition) []string {
	var missing []string
	for _, symbol := range d.symbols {
		if other.lacks(symbol) {
			missing = append(missing, symbol)
		}
	}
	return missing
}

// sourceOf finds the source of a reader's field f: the field of the writer's record d that
// gives f its value. hits counts how many of f's name and aliases the writer has, so 0
// means no source and more than 1 is ambiguous.
func (d *definition) sourceOf(f *field, hint int) (index, hits int) {
	index = d.fieldIndex(f.name, hint)
	if index >= 0 {
		hits++
	}
	for _, alias := range f.aliases {
		if i := d.fieldIndex(alias, hint); i >= 0 {
			hits++
			if hits == 1 {
				index = i
			}
		}
	}
	return index, hits
}

// acceptsName reports whether a reader's type takes data written under a name, by its own
// short name or by an alias. An alias without a namespace counts as being in the type's,
// because that is what it means in the stored text.
func (d *definition) acceptsName(written name) bool {
	return d.name.short == written.short || slices.ContainsFunc(d.aliases, func(alias name) bool {
		return alias.short == written.short && cmp.Or(alias.namespace, d.name.namespace) == written.namespace
	})
}

// matches reports whether a reader's type has the kind of the writer's and accepts its
// name. It does not look inside the types.
func (n *node) matches(written *node) bool {
	return n.kind == written.kind && (!n.kind.named() || n.acceptsName(written.name))
}

// uses yields every use of a type below u, and u itself, depth first. It enters
// each named type once.
func (u use) uses() iter.Seq[use] {
	return func(yield func(use) bool) {
		entered := map[*node]bool{}
		for stack := []use{u}; len(stack) > 0; {
			next := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			if !yield(next) {
				return
			}
			for _, inner := range slices.Backward(next.inner) {
				stack = append(stack, inner)
			}
			if next.kind == kindRecord && !entered[next.node] {
				entered[next.node] = true
				for i := range slices.Backward(next.fields) {
					stack = append(stack, next.fields[i].typ)
				}
			}
		}
	}
}

// ownTypes lists the named types that the schema's own text defines, depth first.
func (s *schema) ownTypes() []*node {
	var types []*node
	listed := make([]bool, len(s.types))
	for u := range s.root.uses() {
		if u.kind.named() && !listed[u.ordinal] && s.owns(u.json) {
			listed[u.ordinal] = true
			types = append(types, u.node)
		}
	}
	return types
}

// isProperty reports whether a key of a type's JSON is one of the user's own.
func (k kind) isProperty(key string) bool {
	switch key {
	case "type", "name", "namespace", "doc", "aliases", "fields", "symbols", "items", "values", "size":
		return false
	default:
		return key != "default" || k != kindEnum
	}
}

// isFieldProperty reports whether a key of a field's JSON is one of the user's own.
func isFieldProperty(key string) bool {
	switch key {
	case "name", "type", "doc", "default", "order", "aliases":
		return false
	default:
		return true
	}
}
