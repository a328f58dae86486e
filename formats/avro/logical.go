package avro

import (
	"math"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
)

// logical is a valid logical type, such as a date or a decimal. The zero value stands for
// none.
type logical struct {
	name string
	// meaning is the kind that all formats share, and is empty if there is no such kind.
	meaning compat.Kind
	// precision is a decimal's. scale is a decimal's too, or for a time the
	// digits after the second.
	precision, scale int
}

// logical gives the logical type of n. As Avro requires, one that is unknown or does not
// suit the underlying type is ignored.
func (n *node) logical() logical {
	if !n.hasProps {
		return logical{}
	}
	l := logical{name: n.json.Get("logicalType").Str()}
	var suits bool
	switch l.name {
	case "decimal":
		return n.decimal()
	case "uuid":
		l.meaning = compat.KindUUID
		suits = n.kind == kindString || n.kind == kindFixed && n.size == 16
	case "date":
		l.meaning = compat.KindDate
		suits = n.kind == kindInt
	case "time-millis":
		l.meaning = compat.KindTime
		l.scale = 3
		suits = n.kind == kindInt
	case "time-micros":
		l.meaning = compat.KindTime
		l.scale = 6
		suits = n.kind == kindLong
	case "timestamp-millis", "timestamp-micros", "timestamp-nanos":
		l.meaning = compat.KindTimestamp
		l.scale = unitDigits(l.name)
		suits = n.kind == kindLong
	case "local-timestamp-millis", "local-timestamp-micros", "local-timestamp-nanos":
		l.meaning = compat.KindLocalTimestamp
		l.scale = unitDigits(l.name)
		suits = n.kind == kindLong
	case "big-decimal":
		suits = n.kind == kindBytes
	case "duration":
		suits = n.kind == kindFixed && n.size == 12
	case "map":
		suits = n.kind == kindArray && n.element().isPair("key", "value")
	case "variant":
		suits = n.isPair("metadata", "value") && n.fields[0].typ.kind == kindBytes && n.fields[1].typ.kind == kindBytes
	}
	if !suits {
		return logical{}
	}
	return l
}

// unitDigits is how many digits after the second a timestamp type has.
func unitDigits(name string) int {
	switch {
	case strings.HasSuffix(name, "-millis"):
		return 3
	case strings.HasSuffix(name, "-micros"):
		return 6
	default:
		return 9
	}
}

// isPair reports whether the type is a record of just these two fields.
func (n *node) isPair(a, b string) bool {
	return n.kind == kindRecord && len(n.fields) == 2 && n.fieldIndex(a, 0) >= 0 && n.fieldIndex(b, 1) >= 0
}

// decimal gives the logical type of a decimal, or none if its precision or scale is
// invalid.
func (n *node) decimal() logical {
	precision, _ := n.json.Get("precision").Int(32)
	scale, ok := n.json.Get("scale").Int(32)
	fits := n.kind == kindBytes || n.kind == kindFixed && float64(precision) <= math.Log10(2)*(8*float64(n.size)-1)
	scaleIsInteger := ok || !n.json.Get("scale").Exists() // An absent scale is 0.
	validScale := scaleIsInteger && 0 <= scale && scale <= precision
	if !fits || precision <= 0 || !validScale {
		return logical{}
	}
	return logical{name: "decimal", meaning: compat.KindDecimal, precision: int(precision), scale: int(scale)}
}
