package avro

import (
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// datum is a value of a type.
type datum struct {
	typ *node
	// number is a boolean, an int or a long, or the index of a symbol or branch.
	number int64
	// real is a float or a double.
	real float64
	// text holds a string, bytes or a fixed.
	text string
	// items holds a record's fields, the items of an array or map, or the one
	// value of a union.
	items []datum
	// keys holds a map's key for each item.
	keys []string
}

// inBranch wraps a value as that of a union's branch.
func inBranch(union *node, index int, value datum) datum {
	return datum{typ: union, number: int64(index), items: []datum{value}}
}

// valueBudget is the number of values that may still be made, and is negative once it has
// been exceeded. It stops recursive types, and short schemas whose smallest record has
// billions of values.
type valueBudget int

// take subtracts from the budget, and reports whether there was enough.
func (a *valueBudget) take(values int) bool {
	*a -= valueBudget(values)
	return *a >= 0
}

// fromDefault makes the value that a default stands for. It is stricter than
// defaultChecker, and fails on whatever a reader could not use.
func (a *valueBudget) fromDefault(n *node, v jsontree.Value) (datum, bool) {
	d := datum{typ: n, text: v.Str(), real: v.Float()}
	if !a.take(1 + len(d.text)/64) {
		return d, false
	}
	ok := n.kind.takes(v)
	switch n.kind {
	case kindUnion:
		for i, branch := range n.inner {
			if value, ok := a.fromDefault(branch.node, v); ok || *a < 0 {
				return inBranch(n, i, value), ok
			}
		}
		return d, false
	case kindArray, kindMap:
		return a.collectionFromDefault(n, v)
	case kindRecord:
		return a.recordFromDefault(n, v)
	case kindEnum:
		d.number = int64(n.symbolIndex(d.text))
		return d, d.number >= 0
	case kindBytes, kindFixed:
		raw, intact := latin1(d.text)
		d.text = raw
		rightSize := n.kind == kindBytes || len(raw) == n.size
		return d, ok && intact && rightSize
	}
	d.number, _ = v.Int(64)
	if v.True() {
		d.number = 1
	}
	return d, ok
}

// latin1 gives the bytes that a default's characters stand for. It fails on a character
// above U+00FF.
func latin1(text string) (string, bool) {
	var raw strings.Builder
	for _, r := range text {
		if r > 0xFF {
			return "", false
		}
		raw.WriteByte(byte(r))
	}
	return raw.String(), true
}

// fieldDefault is fromDefault for a field's own default, which may also be a number in
// quotes.
func (a *valueBudget) fieldDefault(f *field) (datum, bool) {
	if f.hasQuotedNumber() {
		number, ok := javaDouble(f.def.Str())
		return datum{typ: f.typ.node, real: number}, ok && a.take(1)
	}
	return a.fromDefault(f.typ.node, f.def)
}

// collectionFromDefault is fromDefault for an array or a map.
func (a *valueBudget) collectionFromDefault(n *node, v jsontree.Value) (datum, bool) {
	d := datum{typ: n}
	isArray := n.kind == kindArray && v.Kind() == jsontree.Array
	isMap := n.kind == kindMap && v.Kind() == jsontree.Object
	ok := isArray || isMap
	add := func(member jsontree.Value) bool {
		if ok {
			var item datum
			item, ok = a.fromDefault(n.element().node, member)
			d.items = append(d.items, item)
		}
		return ok
	}
	for _, element := range v.Elements() {
		if !add(element) {
			break
		}
	}
	for key, member := range v.Members() {
		d.keys = append(d.keys, key)
		if !add(member) {
			break
		}
	}
	return d, ok
}

// recordFromDefault is fromDefault for a record. Fields that v leaves out take their own
// defaults.
func (a *valueBudget) recordFromDefault(n *node, v jsontree.Value) (d datum, ok bool) {
	d = datum{typ: n}
	ok = v.Kind() == jsontree.Object
	for i := 0; ok && i < len(n.fields); i++ {
		var item datum
		if member := v.Get(n.fields[i].name); member.Exists() {
			item, ok = a.fromDefault(n.fields[i].typ.node, member)
		} else {
			item, ok = a.fieldDefault(&n.fields[i])
		}
		d.items = append(d.items, item)
	}
	return d, ok
}

// readAs resolves a written value to a reader's type, as Avro's readers do.
func (a *valueBudget) readAs(r *node, d datum) (datum, bool) {
	w := d.typ
	switch {
	case w.kind == kindUnion:
		return a.readAs(r, d.items[0])
	case r.kind == kindUnion:
		i := takenBranch(r.inner, w)
		if i < 0 {
			return d, false
		}
		value, ok := a.readAs(r.inner[i].node, d)
		return inBranch(r, i, value), ok
	case !r.matches(w) && !r.kind.promotes(w.kind):
		return d, false
	case r.kind == kindRecord:
		return a.readRecordAs(r, d)
	case r.kind == kindArray || r.kind == kindMap:
		d.typ = r
		d.items = slices.Clone(d.items)
		ok := true
		for i := 0; ok && i < len(d.items); i++ {
			d.items[i], ok = a.readAs(r.element().node, d.items[i])
		}
		return d, ok
	default:
		return readScalarAs(r, d)
	}
}

// readScalarAs is readAs for a primitive, an enum or a fixed.
func readScalarAs(r *node, d datum) (datum, bool) {
	switch w := d.typ; {
	case r.kind == kindEnum:
		d.number = int64(r.symbolIndex(w.symbols[d.number]))
		if d.number < 0 {
			d.number = int64(r.symbolIndex(r.defaultSymbol))
		}
	case r.kind == kindString:
		d.text = strings.ToValidUTF8(d.text, "\uFFFD")
	case w.kind == kindInt || w.kind == kindLong:
		d.real = float64(d.number)
	}
	d.typ = r
	unknownSymbol := r.kind == kindEnum && d.number < 0
	wrongSize := r.kind == kindFixed && r.size != len(d.text)
	return d, !unknownSymbol && !wrongSize
}

// readRecordAs is readAs for a record. Fields without a source take their defaults.
func (a *valueBudget) readRecordAs(r *node, d datum) (seen datum, ok bool) {
	seen = datum{typ: r}
	ok = a.take(len(r.fields))
	for i := 0; ok && i < len(r.fields); i++ {
		var item datum
		if source, hits := d.typ.sourceOf(&r.fields[i], i); hits > 0 {
			item, ok = a.readAs(r.fields[i].typ.node, d.items[source])
		} else {
			item, ok = a.fieldDefault(&r.fields[i])
		}
		seen.items = append(seen.items, item)
	}
	return seen, ok
}

// takenBranch is the branch that a real reader takes for a written type, or -1.
// It goes by kind and name, and does not try another if that one fails.
func takenBranch(branches []use, w *node) int {
	for _, suits := range [...]func(use) bool{
		func(b use) bool { return b.kind == w.kind && b.kind.named() && b.name.full == w.name.full },
		func(b use) bool { return b.matches(w) },
		func(b use) bool { return b.kind.promotes(w.kind) },
	} {
		if i := slices.IndexFunc(branches, suits); i >= 0 {
			return i
		}
	}
	return -1
}
