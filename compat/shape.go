package compat

import "strconv"

// Shaper is a [Schema] that can describe its records in terms that all formats
// share. Field tables, diffs, table columns and rule checks are built on it.
type Shaper interface {
	// Shape lists the types that a record may have, the usual one first: the
	// root for Avro and JSON Schema, the top-level messages for Protobuf, the structs for Thrift.
	Shape() []*Type
}

// RecordGuesser is a [Schema] that may have to guess which of its types is the record.
type RecordGuesser interface {
	// RecordGuess says which type was guessed, and how an author names the right one.
	// It is empty if the schema leaves no doubt.
	RecordGuess() string
}

// RecordNotes gives what the reader of a schema's records or table must know about the choice of their type.
func RecordNotes(schema Schema) []string {
	if guesser, ok := schema.(RecordGuesser); ok && guesser.RecordGuess() != "" {
		return []string{guesser.RecordGuess()}
	}
	return nil
}

// Describer is a [Shaper] that also knows what its text says outside the types of its records.
type Describer interface {
	Describe() Description
}

// Description is a schema's shape together with the rest of its text.
type Description struct {
	// Roots is the shape; see [Shaper].
	Roots []*Type
	// RootKeyword is what a format that can have several roots calls one, such as "message".
	RootKeyword string
	// Nameless is set if nothing in a record or its frame depends on what its type is called. The first
	// roots of two such schemas are then the same record, unless either has the other's under its name.
	Nameless bool
	// Declarations lists the other types that the schema's own text names, whether a field
	// uses them or not. One that is used is the same pointer here and in the field.
	Declarations []Declaration
	// Attributes belong to the text as a whole, as a Protobuf file's options and services do.
	Attributes []Attribute
	// Incomplete is set if the schema is invalid, or too large to describe in full.
	Incomplete bool
}

// Describe tells as much about a schema as its format can.
func Describe(schema Schema) Description {
	switch s := schema.(type) {
	case Describer:
		return s.Describe()
	case Shaper:
		return Description{Roots: s.Shape()}
	default:
		return Description{Incomplete: true}
	}
}

// Declaration is a type that a text names.
type Declaration struct {
	// Keyword is the format's own word, such as "enum" or "extend" in Protobuf, and "definition" in JSON Schema.
	Keyword string
	// Name is the name within the text, such as "Order.Line".
	Name string
	Type *Type
}

// Attribute is something that a schema says and that has no member of its own in a shape: a
// JSON Schema's bound, a Protobuf option or reservation, an Avro property. Both parts are in
// the format's own words. A name may repeat.
type Attribute struct {
	Name  string
	Value string
}

// Kind is what the values of a [Type] mean.
type Kind string

// The kinds of type.
const (
	KindNull           Kind = "null"
	KindBool           Kind = "bool"
	KindInt32          Kind = "int32"
	KindInt64          Kind = "int64"
	KindUint32         Kind = "uint32"
	KindUint64         Kind = "uint64"
	KindFloat          Kind = "float"
	KindDouble         Kind = "double"
	KindString         Kind = "string"
	KindBytes          Kind = "bytes"
	KindFixed          Kind = "fixed"
	KindEnum           Kind = "enum"
	KindDecimal        Kind = "decimal"
	KindUUID           Kind = "uuid"
	KindDate           Kind = "date"
	KindTime           Kind = "time"
	KindTimestamp      Kind = "timestamp"
	KindLocalTimestamp Kind = "local-timestamp"
	KindRecord         Kind = "record"
	KindList           Kind = "list"
	KindMap            Kind = "map"
	// KindUnion is one of several types. An Avro ["null", T] is a union too.
	KindUnion Kind = "union"
	// KindAny is a JSON value that the schema does not describe further.
	KindAny Kind = "any"
)

// Type is a node in the shape of a schema. Every use of a named type is the
// same pointer, so a shape is a graph: it can have cycles, and far more paths
// than nodes.
type Type struct {
	Kind Kind
	// Name is the full name of a named type.
	Name string
	// Label is the type in the format's own words, such as "sint64",
	// "array<string>" or "timestamp-millis".
	Label string
	Doc   string
	Tags  []string

	// Fields belongs to a record; Open says that it may hold others too.
	Fields []Field
	Open   bool
	// Key belongs to a map, and Element to a list or map.
	Key     *Type
	Element *Type
	// Branches belongs to a union, and Symbols to an enum.
	Branches []*Type
	Symbols  []string
	// Size is the length of a fixed.
	Size int
	// Precision and Scale are a decimal's; Precision is 0 where the schema
	// gives none, and Scale is -1 where each value has its own. For a time or
	// timestamp, Scale is the digits after the second: 3, 6 or 9, or 0 if it is
	// not written as a count of one unit.
	Precision int
	Scale     int

	// Ordered is set if the order of Fields or Symbols is part of the encoding, as in Avro.
	Ordered bool
	// Values has an entry for each of Symbols, in a format that numbers them.
	Values     []EnumValue
	Attributes []Attribute
	// Parts lists the subschemas that the members above leave out. Tables have no columns for
	// them, so that a table's column ids do not depend on how much a shape tells.
	Parts []Part
}

// EnumValue is a numbered symbol of an enum.
type EnumValue struct {
	Name       string
	Number     int
	Doc        string
	Tags       []string
	Attributes []Attribute
}

// Part is a subschema that says more about some values of a [Type], such as a branch of a
// oneOf that stands beside an object's own properties.
type Part struct {
	// Keyword introduces the part, with its key if it has one: "then", "patternProperties ^x-".
	Keyword string
	// Index is the part's place in its keyword's list, counted from 1, or else 0.
	Index int
	// Inner is set if the part describes items or undeclared properties, and not the value itself.
	Inner bool
	Type  *Type
}

// String names the part, as in "oneOf 2".
func (p Part) String() string {
	if p.Index == 0 {
		return p.Keyword
	}
	return p.Keyword + " " + strconv.Itoa(p.Index)
}

// Field is a member of a record.
type Field struct {
	Name string
	Doc  string
	Type *Type
	// Optional is set when a record may lack the field: Protobuf presence, or a
	// JSON property that is not required.
	Optional bool
	// Default is JSON text, or empty if the field has none.
	Default string
	// Number (Protobuf, Thrift) and Aliases (Avro) identify the field across a rename.
	Number  int
	Aliases []string
	Tags    []string
	// Position is zero for a field that comes from a reference.
	Position Position
	// Oneof names the Protobuf oneof that the field is a member of.
	Oneof      string
	Attributes []Attribute
}
