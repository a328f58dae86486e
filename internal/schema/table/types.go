package table

import (
	"cmp"
	"fmt"

	"github.com/schemaregistry/schema-registry/compat"
)

// kind is what a column holds. The values are Iceberg's type names, and are stored in outlines.
type kind string

const (
	boolean     kind = "boolean"
	integer     kind = "int"
	long        kind = "long"
	float       kind = "float"
	double      kind = "double"
	decimal     kind = "decimal"
	text        kind = "string"
	binary      kind = "binary"
	fixed       kind = "fixed"
	uuid        kind = "uuid"
	date        kind = "date"
	timeOfDay   kind = "time"
	timestamp   kind = "timestamp"
	timestampTZ kind = "timestamptz"
	// variant is any JSON value. Most formats store it as JSON text. A string in that
	// text has quotes, so a variant column can never continue a string column.
	variant kind = "variant"
	record  kind = "struct"
	list    kind = "list"
	mapping kind = "map"
)

// columnType is a type without its children.
type columnType struct {
	Kind kind `json:"kind"`
	// Precision and Scale belong to a decimal, and Length to a fixed.
	Precision int `json:"precision,omitzero"`
	Scale     int `json:"scale,omitzero"`
	Length    int `json:"length,omitzero"`
	// Nanos is set for a timestamp that counts nanoseconds.
	Nanos bool `json:"nanos,omitzero"`
}

// String is the type as Iceberg v3 writes it.
func (t columnType) String() string {
	switch {
	case t.Kind == decimal:
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	case t.Kind == fixed:
		return fmt.Sprintf("fixed[%d]", t.Length)
	case t.Nanos:
		return string(t.Kind) + "_ns"
	}
	return string(t.Kind)
}

// maxPrecision is the most digits that a decimal column can have.
const maxPrecision = 38

// simpleKinds maps the kinds of type that take no parameters.
var simpleKinds = map[compat.Kind]kind{
	compat.KindBool:   boolean,
	compat.KindInt32:  integer,
	compat.KindInt64:  long,
	compat.KindUint32: long,
	compat.KindFloat:  float,
	compat.KindDouble: double,
	compat.KindString: text,
	compat.KindEnum:   text,
	compat.KindBytes:  binary,
	compat.KindUUID:   uuid,
	compat.KindDate:   date,
	compat.KindTime:   timeOfDay,
	compat.KindRecord: record,
	compat.KindList:   list,
	compat.KindMap:    mapping,
}

// typeOf gives the column type for a schema's type, other than null or a union.
func typeOf(t *compat.Type) columnType {
	switch t.Kind {
	case compat.KindUint64:
		return columnType{Kind: decimal, Precision: 20} // A long is too small.
	case compat.KindFixed:
		return columnType{Kind: fixed, Length: t.Size}
	case compat.KindTimestamp:
		return columnType{Kind: timestampTZ, Nanos: t.Scale == 9}
	case compat.KindLocalTimestamp:
		return columnType{Kind: timestamp, Nanos: t.Scale == 9}
	case compat.KindDecimal:
		precision := cmp.Or(t.Precision, maxPrecision)
		fits := precision <= maxPrecision && t.Scale >= 0 && t.Scale <= precision
		if !fits {
			return columnType{Kind: text}
		}
		return columnType{Kind: decimal, Precision: precision, Scale: t.Scale}
	}
	return columnType{Kind: cmp.Or(simpleKinds[t.Kind], variant)}
}
