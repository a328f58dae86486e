package avro

// This is the only file that uses hamba/avro, as the witness that examples are
// true. The library is no longer maintained, so it is kept on a short lead: its
// schemas are built node by node and never parsed, which leaves its process-wide
// caches alone; every checker is new; what reaches it is small; and a panic in it
// counts as no proof.

import (
	"crypto/sha256"
	"fmt"
	"math/big"
	"strings"
	"time"

	hamba "github.com/hamba/avro/v2"

	"github.com/schemaregistry/schema-registry/compat"
)

// The library takes quadratic time over the lists of a reader's schema, and over
// the nesting of types without names.
const (
	maxSquaredLength = 1 << 24
	maxWitnessName   = 100
)

// testimony is what the library makes of a record.
type testimony uint8

const (
	unproven testimony = iota
	// impossible is for a record that the writer's schema has no values for.
	impossible
	accepted
	rejected
)

// witness holds the two schemas of a comparison in the library's terms.
type witness struct{ reader, writer hamba.Schema }

// attempt runs code of the library, and gives the zero T if that panics.
func attempt[T any](run func() T) (result T) {
	defer func() { _ = recover() }()
	return run()
}

// must turns a refusal by the library into a panic for attempt.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newWitness gives nil for schemas that the library cannot be trusted with.
func newWitness(r roles) *witness {
	return attempt(func() *witness {
		reader := translator{reading: true, named: make([]hamba.Schema, len(r.reader.types))}
		writer := translator{named: make([]hamba.Schema, len(r.writer.types))}
		return &witness{reader: reader.translate(r.reader.root.node, 0), writer: writer.translate(r.writer.root.node, 0)}
	})
}

// encode writes a value in Avro's binary encoding.
func encode(d datum) []byte {
	w := hamba.NewWriter(nil, 64)
	write(w, d)
	return w.Buffer()
}

func write(w *hamba.Writer, d datum) {
	switch d.typ.kind {
	case kindNull:
	case kindBoolean:
		w.WriteBool(d.number != 0)
	case kindInt, kindLong, kindEnum, kindUnion:
		w.WriteLong(d.number)
	case kindFloat:
		w.WriteFloat(float32(d.real))
	case kindDouble:
		w.WriteDouble(d.real)
	case kindBytes, kindString:
		w.WriteString(d.text)
	case kindFixed:
		_, _ = w.Write([]byte(d.text)) // It only appends to a buffer.
	case kindArray, kindMap:
		writeBlock(w, d)
		return
	case kindRecord:
	}
	for _, item := range d.items {
		write(w, item)
	}
}

func writeBlock(w *hamba.Writer, d datum) {
	if len(d.items) > 0 {
		w.WriteLong(int64(len(d.items)))
	}
	for i, item := range d.items {
		if d.typ.kind == kindMap {
			w.WriteString(d.keys[i])
		}
		write(w, item)
	}
	w.WriteLong(0)
}

// testify has the library decode a record with the writer's schema, and then
// resolve it to the reader's. The library resolves schemas and not records, so
// it is given the writer's schema cut down to what this record holds.
func (w *witness) testify(d datum, encoded []byte) testimony {
	return attempt(func() testimony {
		const endMark = 0x2A
		in := hamba.NewReader(nil, 0).Reset(append(encoded[:len(encoded):len(encoded)], endMark<<1))
		if in.ReadNext(w.writer); in.ReadLong() != endMark || in.Error != nil {
			return unproven
		}
		if hamba.NewSchemaCompatibility().Compatible(w.reader, schemaOf(d)) != nil {
			return rejected
		}
		return accepted
	})
}

// misreads reports whether the library decodes a scalar to one value with its
// own type and to another with the reader's.
func misreads(r *node, d datum) bool {
	return attempt(func() bool {
		writer := scalarSchema(d.typ, meaningOf(d.typ))
		resolved := must(hamba.NewSchemaCompatibility().Resolve(scalarSchema(r, meaningOf(r)), writer))
		return valueOf(writer, encode(d)) != valueOf(resolved, encode(d))
	})
}

// valueOf decodes a scalar to a text that is equal for equal values of any type.
func valueOf(schema hamba.Schema, encoded []byte) string {
	var value any
	must(value, hamba.Config{DisableCaching: true}.Freeze().Unmarshal(schema, encoded, &value))
	switch value := value.(type) {
	case float32:
		return new(big.Rat).SetFloat64(float64(value)).RatString()
	case float64:
		return new(big.Rat).SetFloat64(value).RatString()
	case *big.Rat:
		return value.RatString()
	case time.Time:
		return value.UTC().String()
	case string:
		return strings.ToValidUTF8(value, "\uFFFD")
	case []byte:
		return string(value)
	default:
		return fmt.Sprint(value)
	}
}

// meaningOf is the library's logical type for a scalar, or nil if it has none.
// A local time is left without its zone, which would be that of this machine.
func meaningOf(n *node) hamba.LogicalSchema {
	switch l := n.logical(); {
	case l.meaning == compat.KindDecimal && l.scale > maxPlainScale:
		panic("the library would compute 10 to the power of this scale")
	case l.meaning == compat.KindDecimal:
		return hamba.NewDecimalLogicalSchema(l.precision, l.scale)
	case l.meaning == "" || l.meaning == compat.KindUUID || strings.HasSuffix(l.name, "-nanos"):
		return nil
	default:
		return hamba.NewPrimitiveLogicalSchema(hamba.LogicalType(strings.TrimPrefix(l.name, "local-")))
	}
}

// plain stands in for a name that the library would refuse, or copy too often.
func plain(text string) string {
	valid := len(text) <= maxWitnessName
	for part := range strings.SplitSeq(text, ".") {
		valid = valid && validName(part, false)
	}
	if valid || text == "" {
		return text
	}
	return fmt.Sprintf("_%x", sha256.Sum256([]byte(text)))
}

// plainMember is plain for a field or an alias of one, where dots are no use.
func plainMember(text string) string { return plain(strings.ReplaceAll(text, ".", "-.") + "_") }

func aliasesOf(n *node) hamba.SchemaOption {
	aliases := make([]string, len(n.aliases))
	for i, alias := range n.aliases {
		aliases[i] = makeName(plainMember(alias.short), plain(alias.space)).full
	}
	return hamba.WithAliases(aliases)
}

func scalarSchema(n *node, meaning hamba.LogicalSchema) hamba.Schema {
	switch n.kind {
	case kindNull:
		return hamba.NewNullSchema()
	case kindFixed:
		return must(hamba.NewFixedSchema(plainMember(n.name.short), plain(n.name.space), n.size, meaning, aliasesOf(n)))
	default:
		return hamba.NewPrimitiveSchema(hamba.Type(n.kind.String()), meaning)
	}
}

func collectionSchema(k kind, element hamba.Schema) hamba.Schema {
	if k == kindMap {
		return hamba.NewMapSchema(element)
	}
	return hamba.NewArraySchema(element)
}

func enumSchema(n *node, symbols []string, fallback string) hamba.Schema {
	names := make([]string, len(symbols))
	for i, symbol := range symbols {
		names[i] = plainMember(symbol)
	}
	if len(names) == 0 {
		names = []string{unwritten}
	}
	if fallback != "" {
		fallback = plainMember(fallback)
	}
	return must(hamba.NewEnumSchema(plainMember(n.name.short), plain(n.name.space), names, aliasesOf(n), hamba.WithDefault(fallback)))
}

// schemaOf is the narrowest schema of a value in which each array and map has at
// most one item: no other branches, no other symbols.
func schemaOf(d datum) hamba.Schema {
	switch n := d.typ; n.kind {
	case kindUnion:
		return schemaOf(d.items[0])
	case kindArray, kindMap:
		if len(d.items) == 0 {
			return collectionSchema(n.kind, must(hamba.NewUnionSchema(nil)))
		}
		return collectionSchema(n.kind, schemaOf(d.items[0]))
	case kindEnum:
		return enumSchema(n, n.symbols[d.number:][:1], "")
	case kindRecord:
		fields := make([]*hamba.Field, len(d.items))
		for i, item := range d.items {
			fields[i] = must(hamba.NewField(plainMember(n.fields[i].name), schemaOf(item)))
		}
		return must(hamba.NewRecordSchema(plainMember(n.name.short), plain(n.name.space), fields))
	default:
		return scalarSchema(n, nil)
	}
}

// unwritten is a name that plainMember never gives.
const unwritten = "unwritten"

// translator rebuilds a whole schema, with every named type behind a reference.
type translator struct {
	// reading is set for the reader's schema, which is only ever compared.
	reading bool
	named   []hamba.Schema
	cost    int
}

func (t *translator) translate(n *node, nesting int) hamba.Schema {
	if n.kind.named() {
		if t.named[n.ordinal] == nil {
			t.define(n)
		}
		return t.named[n.ordinal]
	}
	t.charge(len(n.inner), nesting)
	switch {
	case n.kind == kindUnion:
		return must(hamba.NewUnionSchema(t.branches(n.inner, nesting)))
	case !n.kind.primitive():
		return collectionSchema(n.kind, t.translate(n.element().node, nesting+1))
	case n.kind == kindNull && !t.reading:
		// The generic decoder knows null only inside unions.
		return must(hamba.NewFixedSchema(unwritten, "", 0, nil))
	default:
		return scalarSchema(n, nil)
	}
}

func (t *translator) charge(length, nesting int) {
	length = min(length, 1<<15)
	if t.cost += length * length; t.reading && (t.cost > maxSquaredLength || nesting > maxExampleDepth) {
		panic("the library would take too long over this schema")
	}
}

func (t *translator) branches(uses []use, nesting int) []hamba.Schema {
	schemas := make([]hamba.Schema, len(uses))
	for i, u := range uses {
		schemas[i] = t.translate(u.node, nesting+1)
	}
	return schemas
}

func (t *translator) define(n *node) {
	t.charge(len(n.fields)+len(n.symbols)+len(n.aliases), 0)
	switch n.kind {
	case kindFixed:
		t.named[n.ordinal] = scalarSchema(n, nil)
	case kindEnum:
		t.named[n.ordinal] = hamba.NewRefSchema(enumSchema(n, n.symbols, n.fallback).(hamba.NamedSchema))
	default:
		// The record keeps this slice, so its fields can refer back to it.
		fields := make([]*hamba.Field, len(n.fields))
		t.named[n.ordinal] = hamba.NewRefSchema(must(hamba.NewRecordSchema(plainMember(n.name.short), plain(n.name.space), fields, aliasesOf(n))))
		for i := range fields {
			fields[i] = t.field(&n.fields[i])
		}
	}
}

func (t *translator) field(f *field) *hamba.Field {
	t.charge(len(f.aliases), 0)
	aliases := make([]string, len(f.aliases))
	for i, alias := range f.aliases {
		aliases[i] = plainMember(alias)
	}
	if !t.reading || !f.def.Exists() {
		return must(hamba.NewField(plainMember(f.name), t.translate(f.typ.node, 0), hamba.WithAliases(aliases)))
	}
	// The library refuses many defaults that Confluent takes, and only having one
	// matters here. So the default is that of an extra branch which nobody writes.
	t.charge(len(f.typ.inner), 0)
	extra := must(hamba.NewEnumSchema(unwritten, "", []string{unwritten}))
	union := must(hamba.NewUnionSchema(append([]hamba.Schema{extra}, t.branches(f.typ.branches(), 0)...)))
	return must(hamba.NewField(plainMember(f.name), union, hamba.WithAliases(aliases), hamba.WithDefault(unwritten)))
}
