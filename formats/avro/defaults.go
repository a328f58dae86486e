package avro

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// checkDefault refuses a default that Confluent refuses. A lenient parse checks only
// numbers in quotes.
func (p *parser) checkDefault(f *field) error {
	if f.hasQuotedNumber() && !p.anyDefault {
		if _, ok := javaDouble(f.def.Str()); !ok {
			return p.errorAt(f.def, `the default of %s must be a number, "NaN", "Infinity" or "-Infinity"`, clip(f.name))
		}
		return nil
	}
	if p.lenient {
		return nil
	}
	switch fits := p.defaults.fits(f.typ.node, f.def); {
	case p.defaults.steps < 0:
		return p.errorAt(f.def, "checking the default of %s against its unions exceeds the work limit; simplify it",
			clip(f.name))
	case p.defaults.enclosing:
		return p.errorAt(f.def,
			"the default of %s holds a record that the field is itself part of; use null or an empty collection",
			clip(f.name))
	case !fits && f.def.Kind() == jsontree.Null:
		return p.errorAt(f.def,
			`the default of %s is null, which its type %s does not allow; make the type a union with "null"`,
			clip(f.name), f.typ.label())
	case !fits:
		return p.errorAt(f.def, "the default of %s, %s, is not a value of its type %s",
			clip(f.name), clip(f.def.String()), f.typ.label())
	}
	return nil
}

// hasQuotedNumber reports whether the default of a float or a double is a string, such as
// "NaN" or "1.5".
func (f *field) hasQuotedNumber() bool {
	return f.def.Kind() == jsontree.String && (f.typ.kind == kindFloat || f.typ.kind == kindDouble)
}

// javaDouble reads a number as Java's Double.valueOf does.
func javaDouble(text string) (float64, bool) {
	text = strings.TrimFunc(text, func(r rune) bool { return r <= ' ' })
	switch text {
	case "NaN", "+NaN", "-NaN":
		return math.NaN(), true
	case "Infinity", "+Infinity":
		return math.Inf(1), true
	case "-Infinity":
		return math.Inf(-1), true
	}
	// Go also accepts underscores, "inf" and "nan", which Java refuses. Java also accepts
	// the suffixes f and d.
	if text == "" || strings.ContainsAny(text, "_nN") {
		return 0, false
	}
	if last := len(text) - 1; strings.Contains("fFdD", text[last:]) {
		text = text[:last]
	}
	f, err := strconv.ParseFloat(text, 64)
	return f, err == nil || errors.Is(err, strconv.ErrRange)
}

// defaultChecker applies Confluent's test of a default, which looks at JSON
// types only: any string passes for an enum or a fixed.
type defaultChecker struct {
	// steps is the work left. Unions of records can make it far more than linear.
	steps int
	// enclosing is set when an object was tried for a record still being defined.
	enclosing bool
}

// newDefaultChecker allows work in proportion to the length of the schema's text.
func newDefaultChecker(text string) defaultChecker {
	return defaultChecker{steps: 1<<20 + 2*len(text)}
}

// fits reports whether v passes as a default of the type n.
func (c *defaultChecker) fits(n *node, v jsontree.Value) bool {
	c.steps--
	if c.steps < 0 {
		return false
	}
	switch n.kind {
	case kindUnion:
		return slices.ContainsFunc(n.inner, func(branch use) bool { return c.fits(branch.node, v) })
	case kindArray:
		for _, element := range v.Elements() {
			if !c.fits(n.element().node, element) {
				return false
			}
		}
		return v.Kind() == jsontree.Array
	case kindMap:
		for _, member := range v.Members() {
			if !c.fits(n.element().node, member) {
				return false
			}
		}
		return v.Kind() == jsontree.Object
	case kindRecord:
		return v.Kind() == jsontree.Object && c.fitsRecord(n, v)
	default:
		return n.kind.takes(v)
	}
}

// takes reports whether a JSON value is of the sort that a scalar kind takes.
func (k kind) takes(v jsontree.Value) bool {
	switch k {
	case kindNull:
		return v.Kind() == jsontree.Null
	case kindBoolean:
		return v.Kind() == jsontree.Bool
	case kindInt:
		_, ok := v.Int(32)
		return ok
	case kindLong:
		_, ok := v.Int(64)
		return ok
	case kindFloat, kindDouble:
		return v.Kind() == jsontree.Number
	default:
		return v.Kind() == jsontree.String
	}
}

// fitsRecord is fits for a record. A field that v leaves out needs a default, which was
// checked when the field was parsed. A name that is not defined yet has no fields, and so
// takes any object.
func (c *defaultChecker) fitsRecord(n *node, v jsontree.Value) bool {
	if n.progress == beingDefined {
		c.enclosing = true
		return false
	}
	c.steps -= v.Len()
	// Count down the fields that have no default and so must be in v.
	missing := n.required
	for key, member := range v.Members() {
		i := n.fieldIndex(key, 0)
		if i < 0 {
			continue
		}
		if !c.fits(n.fields[i].typ.node, member) {
			return false
		}
		if !n.fields[i].def.Exists() {
			missing--
		}
	}
	return missing == 0
}
