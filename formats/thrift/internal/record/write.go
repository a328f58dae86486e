package record

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/schemaregistry/schema-registry/formats/internal/jsonrecord"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/thrift/internal/tree"
)

// Encode writes the JSON of a record as the struct t. The error is a [*compat.EncodeError].
func Encode(t *tree.Type, json string, protocol Protocol) ([]byte, error) {
	record, err := jsonrecord.Parse(json, true)
	if err != nil {
		return nil, err
	}
	buffer := thrift.NewTMemoryBuffer()
	w := writer{ctx: context.Background(), out: protocol.over(buffer)}
	if fault := w.value(t, record, jsonrecord.Root(t.Label)); fault != nil {
		return nil, fault.Err()
	}
	return buffer.Bytes(), nil
}

// writer leaves out the library's calls that end a field or a container, which do nothing in either protocol.
type writer struct {
	ctx context.Context // The library asks for one, and never waits on a buffer.
	out thrift.TProtocol
	// values counts towards [jsonrecord.MaxValues].
	values int
}

// refusal turns an error, which may be nil, into a refusal.
func refusal(at *jsonrecord.Path, err error) *jsonrecord.Refusal {
	if err == nil {
		return nil
	}
	return at.Refuse("%v", err)
}

func (w *writer) value(t *tree.Type, v jsontree.Value, at *jsonrecord.Path) *jsonrecord.Refusal {
	w.values++
	switch {
	case at.Depth() > maxDepth:
		return at.Refuse("the values nest more than %d deep", maxDepth)
	case w.values > jsonrecord.MaxValues:
		return at.Refuse("the record has more than %d values", jsonrecord.MaxValues)
	case t.Kind == tree.Struct:
		return w.fields(t, v, at)
	case t.Kind == tree.Map && t.HasStringKeys():
		return w.members(t, v, at)
	case t.Kind == tree.Map:
		return w.pairs(t, v, at)
	case t.Element != nil:
		return w.elements(t, v, at)
	default:
		return refusal(at, w.scalar(t, v))
	}
}

func mismatch(wanted string, v jsontree.Value) error {
	return fmt.Errorf("expected %s but found %s", wanted, jsonrecord.Describe(v))
}

func (w *writer) scalar(t *tree.Type, v jsontree.Value) error {
	switch {
	case t.Kind == tree.Bool && v.Kind() != jsontree.Bool:
		return mismatch("true or false", v)
	case t.Kind == tree.Bool:
		return w.out.WriteBool(w.ctx, v.True())
	case t.Kind == tree.Double:
		value, err := jsonrecord.Float(v, 64)
		return errors.Join(err, w.out.WriteDouble(w.ctx, value))
	case t.Kind == tree.Enum && v.Kind() == jsontree.String:
		named := t.ValueNamed(v.Str())
		if named == nil {
			return fmt.Errorf("%s has no value named %s", t.Label, jsonrecord.Describe(v))
		}
		return w.out.WriteI32(w.ctx, named.Number)
	case t.Kind.Bits() > 0:
		return w.integer(t.Kind.Bits(), v)
	case v.Kind() != jsontree.String:
		return mismatch("a string", v)
	case t.Kind == tree.Binary:
		value, err := base64.StdEncoding.DecodeString(v.Str())
		if err != nil {
			return mismatch("base64", v)
		}
		return w.out.WriteBinary(w.ctx, value)
	case t.Kind == tree.UUID:
		value, err := thrift.ParseTuuid(v.Str())
		if err != nil {
			return mismatch("a UUID", v)
		}
		return w.out.WriteUUID(w.ctx, value)
	default:
		return w.out.WriteString(w.ctx, v.Str())
	}
}

func (w *writer) integer(bits int, v jsontree.Value) error {
	if v.Kind() != jsontree.Number {
		return mismatch("a number", v)
	}
	value, err := jsonrecord.Integer(v.Raw(), bits, true)
	switch {
	case err != nil:
		return err
	case bits == 8:
		return w.out.WriteByte(w.ctx, int8(value))
	case bits == 16:
		return w.out.WriteI16(w.ctx, int16(value))
	case bits == 32:
		return w.out.WriteI32(w.ctx, int32(value))
	default:
		return w.out.WriteI64(w.ctx, value)
	}
}

// fields writes a struct in the order of its JSON. A null is a field that is not set.
func (w *writer) fields(t *tree.Type, v jsontree.Value, at *jsonrecord.Path) *jsonrecord.Refusal {
	if v.Kind() != jsontree.Object {
		return at.Mismatch("an object", v)
	}
	if err := w.out.WriteStructBegin(w.ctx, t.Name); err != nil {
		return refusal(at, err)
	}
	found := map[*tree.Field]bool{}
	for name, member := range v.Members() {
		f := t.FieldNamed(name)
		if f == nil {
			return at.Member(name).Refuse("%s has no such field", t.Label)
		}
		if member.Kind() == jsontree.Null {
			continue
		}
		found[f] = true
		if err := w.out.WriteFieldBegin(w.ctx, name, wireType(f.Type), f.ID); err != nil {
			return refusal(at, err)
		}
		if fault := w.value(f.Type, member, at.Member(name)); fault != nil {
			return fault
		}
	}
	if t.IsUnion() && len(found) != 1 {
		return at.Refuse("a union has exactly one member, but this one has %d", len(found))
	}
	if missing := t.FirstMissing(found); missing != nil {
		return at.Refuse("the required field %s is not set", missing.Name)
	}
	return refusal(at, errors.Join(w.out.WriteFieldStop(w.ctx), w.out.WriteStructEnd(w.ctx)))
}

// elements writes a list or a set, which start alike in both protocols.
func (w *writer) elements(t *tree.Type, v jsontree.Value, at *jsonrecord.Path) *jsonrecord.Refusal {
	if v.Kind() != jsontree.Array {
		return at.Mismatch("an array", v)
	}
	if err := w.out.WriteListBegin(w.ctx, wireType(t.Element), v.Len()); err != nil {
		return refusal(at, err)
	}
	seen := repeats{}
	for i, element := range v.Elements() {
		if t.Kind == tree.Set && seen.has(element) {
			return at.Element(i).Refuse("the set has this element already")
		}
		if fault := w.value(t.Element, element, at.Element(i)); fault != nil {
			return fault
		}
	}
	return nil
}

// repeats finds the values that a reader of a set or a map would merge, if they are spelt alike.
type repeats map[string]bool

// has reports whether the same value was given before.
func (r repeats) has(v jsontree.Value) bool {
	repeated := r[v.Raw()]
	r[v.Raw()] = true
	return repeated
}

// members writes a map that is a JSON object.
func (w *writer) members(t *tree.Type, v jsontree.Value, at *jsonrecord.Path) *jsonrecord.Refusal {
	if v.Kind() != jsontree.Object {
		return at.Mismatch("an object", v)
	}
	if err := w.out.WriteMapBegin(w.ctx, thrift.STRING, wireType(t.Element), v.Len()); err != nil {
		return refusal(at, err)
	}
	for key, member := range v.Members() {
		if err := w.out.WriteString(w.ctx, key); err != nil {
			return refusal(at, err)
		}
		if fault := w.value(t.Element, member, at.Member(key)); fault != nil {
			return fault
		}
	}
	return nil
}

// pairs writes a map that is an array of keys with their values.
func (w *writer) pairs(t *tree.Type, v jsontree.Value, at *jsonrecord.Path) *jsonrecord.Refusal {
	if v.Kind() != jsontree.Array {
		return at.Mismatch("an array of [key, value] pairs", v)
	}
	if err := w.out.WriteMapBegin(w.ctx, wireType(t.Key), wireType(t.Element), v.Len()); err != nil {
		return refusal(at, err)
	}
	seen := repeats{}
	for i, pair := range v.Elements() {
		switch {
		case pair.Kind() != jsontree.Array || pair.Len() != 2:
			return at.Element(i).Mismatch("a [key, value] pair", pair)
		case seen.has(pair.Index(0)):
			return at.Element(i).Refuse("the map has this key already")
		}
		if fault := w.value(t.Key, pair.Index(0), at.Element(i)); fault != nil {
			return fault
		}
		if fault := w.value(t.Element, pair.Index(1), at.Element(i)); fault != nil {
			return fault
		}
	}
	return nil
}
