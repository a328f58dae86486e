package avro

// hamba/avro verifies our examples, as an implementation of Avro that is
// independent of ours. It is no longer maintained, so we use it with care:
//
//   - Its schemas are built node by node, since its parser refuses many that
//     Confluent takes. That also leaves its process-wide caches alone.
//   - Every check gets a new compatibility checker.
//   - Only small inputs reach it.
//   - A panic in it means that the example is unproven.

import (
	"crypto/sha256"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"time"

	hamba "github.com/hamba/avro/v2"

	"github.com/schemaregistry/schema-registry/compat"
)

const (
	// maxSquaredLength bounds the sum of the squared lengths of the lists in a
	// reader's schema, because the library takes quadratic time over each.
	maxSquaredLength = 1 << 24
	// maxVerifierName is the longest name that the library gets unchanged.
	maxVerifierName = 100
)

// outcome is the result of trying to make and verify an example.
type outcome uint8

const (
	// unproven means that a limit was reached or the library failed.
	unproven outcome = iota
	// impossible means that the writer's schema allows no such record.
	impossible
	// accepted and rejected say what the reader does with the record.
	accepted
	rejected
)

// verifier checks examples with the library. It holds the two schemas of a comparison as
// the library's types.
type verifier struct{ reader, writer hamba.Schema }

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

// newVerifier gives nil for schemas that the library cannot be trusted with.
func newVerifier(r roles) *verifier {
	return attempt(func() *verifier {
		reader := translator{reading: true, named: make([]hamba.Schema, len(r.reader.types))}
		writer := translator{named: make([]hamba.Schema, len(r.writer.types))}
		return &verifier{reader: reader.translate(r.reader.root.node, 0), writer: writer.translate(r.writer.root.node, 0)}
	})
}

// encode writes a value in Avro's binary encoding.
func encode(d datum) []byte {
	w := hamba.NewWriter(nil, 64)
	write(w, d)
	return w.Buffer()
}

// write encodes the value itself, and then the items of a record or a union.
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

// writeBlock encodes an array or a map as one block and the empty block that ends it.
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

// verify has the library decode a record with the writer's schema, and then
// resolve it to the reader's. The library resolves schemas and not records, so
// it is given the writer's schema cut down to what this record holds.
func (w *verifier) verify(d datum, encoded []byte) outcome {
	return attempt(func() outcome {
		// A long after the record shows that the library read exactly the record's
		// bytes. Shifting it left gives its zigzag encoding.
		const endMark = 0x2A
		marked := append(slices.Clip(encoded), endMark<<1)
		in := hamba.NewReader(nil, 0).Reset(marked)
		in.ReadNext(w.writer)
		if in.ReadLong() != endMark || in.Error != nil {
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
		writer := scalarSchema(d.typ, logicalSchemaOf(d.typ))
		resolved := must(hamba.NewSchemaCompatibility().Resolve(scalarSchema(r, logicalSchemaOf(r)), writer))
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

// logicalSchemaOf is the library's logical type for a scalar, or nil if it has none. A
// local timestamp is treated as UTC, because the library would give it the time zone of
// this machine.
func logicalSchemaOf(n *node) hamba.LogicalSchema {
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

// safeName gives the library a name or a namespace that it can handle. One that is invalid
// or too long is replaced by its digest, so equal names stay equal.
func safeName(text string) string {
	valid := len(text) <= maxVerifierName
	for part := range strings.SplitSeq(text, ".") {
		valid = valid && validName(part, false)
	}
	if valid || text == "" {
		return text
	}
	return fmt.Sprintf("_%x", sha256.Sum256([]byte(text)))
}

// safeShortName is safeName for a name that may hold no dots: that of a field or a symbol,
// or the short name of a type. The underscore that it appends keeps the name apart from
// the primitives and from unwritten.
func safeShortName(text string) string { return safeName(strings.ReplaceAll(text, ".", "-.") + "_") }

// aliasesOf gives the aliases of a named type in the form that the library gets.
func aliasesOf(n *node) hamba.SchemaOption {
	aliases := make([]string, len(n.aliases))
	for i, alias := range n.aliases {
		aliases[i] = makeName(safeShortName(alias.short), safeName(alias.namespace)).full
	}
	return hamba.WithAliases(aliases)
}

// scalarSchema translates a primitive or a fixed. Its logical type may be nil.
func scalarSchema(n *node, meaning hamba.LogicalSchema) hamba.Schema {
	switch n.kind {
	case kindNull:
		return hamba.NewNullSchema()
	case kindFixed:
		short, namespace := safeShortName(n.name.short), safeName(n.name.namespace)
		return must(hamba.NewFixedSchema(short, namespace, n.size, meaning, aliasesOf(n)))
	default:
		return hamba.NewPrimitiveSchema(hamba.Type(n.kind.String()), meaning)
	}
}

// collectionSchema makes the library's array or map of an element type.
func collectionSchema(k kind, element hamba.Schema) hamba.Schema {
	if k == kindMap {
		return hamba.NewMapSchema(element)
	}
	return hamba.NewArraySchema(element)
}

// enumSchema translates an enum with the given symbols. The library refuses an enum
// without any, so that gets a symbol which nothing writes.
func enumSchema(n *node, symbols []string, defaultSymbol string) hamba.Schema {
	names := make([]string, len(symbols))
	for i, symbol := range symbols {
		names[i] = safeShortName(symbol)
	}
	if len(names) == 0 {
		names = []string{unwritten}
	}
	if defaultSymbol != "" {
		defaultSymbol = safeShortName(defaultSymbol)
	}
	short, namespace := safeShortName(n.name.short), safeName(n.name.namespace)
	return must(hamba.NewEnumSchema(short, namespace, names, aliasesOf(n), hamba.WithDefault(defaultSymbol)))
}

// schemaOf is the narrowest schema of a value in which each array and map has at
// most one item: no other branches, no other symbols.
func schemaOf(d datum) hamba.Schema {
	switch n := d.typ; n.kind {
	case kindUnion:
		return schemaOf(d.items[0])
	case kindArray, kindMap:
		// An empty union has no values, so every reader can read it.
		if len(d.items) == 0 {
			return collectionSchema(n.kind, must(hamba.NewUnionSchema(nil)))
		}
		return collectionSchema(n.kind, schemaOf(d.items[0]))
	case kindEnum:
		return enumSchema(n, n.symbols[d.number:][:1], "")
	case kindRecord:
		fields := make([]*hamba.Field, len(d.items))
		for i, item := range d.items {
			fields[i] = must(hamba.NewField(safeShortName(n.fields[i].name), schemaOf(item)))
		}
		return must(hamba.NewRecordSchema(safeShortName(n.name.short), safeName(n.name.namespace), fields))
	default:
		return scalarSchema(n, nil)
	}
}

// unwritten names the types and symbols that we add for the library. It cannot collide
// with a user's name, because safeShortName never returns it.
const unwritten = "unwritten"

// translator rebuilds a whole schema as the library's types. Records and enums are wrapped
// in references, which lets a type be recursive.
type translator struct {
	// reading is set for the reader's schema, which is only ever compared.
	reading bool
	// named holds the types translated so far, by ordinal.
	named []hamba.Schema
	// cost is the sum that maxSquaredLength bounds.
	cost int
}

// translate gives the library's type for n. nesting counts the unnamed types around it,
// over which the library also takes quadratic time.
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

// charge adds the cost of a list, and panics if a reader's schema is too costly.
func (t *translator) charge(length, nesting int) {
	length = min(length, 1<<15)
	t.cost += length * length
	tooCostly := t.cost > maxSquaredLength || nesting > maxExampleDepth
	if t.reading && tooCostly {
		panic("the library would take too long over this schema")
	}
}

// branches translates the branches of a union.
func (t *translator) branches(uses []use, nesting int) []hamba.Schema {
	schemas := make([]hamba.Schema, len(uses))
	for i, u := range uses {
		schemas[i] = t.translate(u.node, nesting+1)
	}
	return schemas
}

// define translates a named type into t.named.
func (t *translator) define(n *node) {
	t.charge(len(n.fields)+len(n.symbols)+len(n.aliases), 0)
	switch n.kind {
	case kindFixed:
		t.named[n.ordinal] = scalarSchema(n, nil)
	case kindEnum:
		t.named[n.ordinal] = hamba.NewRefSchema(enumSchema(n, n.symbols, n.defaultSymbol).(hamba.NamedSchema))
	default:
		// The record keeps this slice, so its fields can refer back to it.
		fields := make([]*hamba.Field, len(n.fields))
		record := must(hamba.NewRecordSchema(safeShortName(n.name.short), safeName(n.name.namespace), fields, aliasesOf(n)))
		t.named[n.ordinal] = hamba.NewRefSchema(record)
		for i := range fields {
			fields[i] = t.field(&n.fields[i])
		}
	}
}

// field translates a record's field with its aliases.
func (t *translator) field(f *field) *hamba.Field {
	t.charge(len(f.aliases), 0)
	aliases := make([]string, len(f.aliases))
	for i, alias := range f.aliases {
		aliases[i] = safeShortName(alias)
	}
	if !t.reading || !f.def.Exists() {
		return must(hamba.NewField(safeShortName(f.name), t.translate(f.typ.node, 0), hamba.WithAliases(aliases)))
	}
	// The library refuses many defaults that Confluent takes, and only having one
	// matters here. So the default is that of an extra branch which nobody writes.
	t.charge(len(f.typ.inner), 0)
	extra := must(hamba.NewEnumSchema(unwritten, "", []string{unwritten}))
	union := must(hamba.NewUnionSchema(append([]hamba.Schema{extra}, t.branches(f.typ.branches(), 0)...)))
	return must(hamba.NewField(safeShortName(f.name), union, hamba.WithAliases(aliases), hamba.WithDefault(unwritten)))
}
