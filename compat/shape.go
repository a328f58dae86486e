package compat

// Shaper is a [Schema] that can describe its records in terms that all formats
// share. Field tables, diffs, table columns and rule checks are built on it.
type Shaper interface {
	// Shape lists the types that a record may have, the usual one first: the
	// root for Avro and JSON Schema, the top-level messages for Protobuf.
	Shape() []*Type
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
	// Number (Protobuf) and Aliases (Avro) identify the field across a rename.
	Number  int
	Aliases []string
	Tags    []string
	// Position is zero for a field that comes from a reference.
	Position Position
}
