package avro

import (
	"maps"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsonrecord"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// maxDefaultValues bounds the values in one default. It also ends a default that holds itself.
const maxDefaultValues = 10_000

var _ compat.Codec = (*schema)(nil)

// Encode writes a record in Avro's binary encoding. It fits the JSON to the schema's types,
// and hamba/avro's writer makes the bytes.
func (s *schema) Encode(record compat.Record) (compat.Payload, error) {
	v, err := jsonrecord.Parse(record.JSON, true)
	if err != nil {
		return compat.Payload{}, err
	}
	branches, err := s.withRootBranch(record)
	if err != nil {
		return compat.Payload{}, err
	}
	f := fitter{left: jsonrecord.MaxValues, choices: jsonrecord.NewChoices(branches), tried: map[trial]fitted{}}
	at := jsonrecord.Root("")
	if s.root.kind == kindRecord {
		at = jsonrecord.Root(s.root.name.short)
	}
	value, refusal := f.value(s.root.node, v, at)
	if f.left < 0 {
		refusal = at.Refuse("it takes more than the limit of %d values, with its defaults", jsonrecord.MaxValues)
	}
	if refusal != nil {
		return compat.Payload{}, refusal.Err()
	}
	if err := f.choices.Check(); err != nil {
		return compat.Payload{}, err
	}
	return compat.Payload{Data: payloadOf(value)}, nil
}

// payloadOf encodes a whole record as Confluent's serializers do.
func payloadOf(record datum) []byte {
	if isBareBytes(record.typ) {
		return []byte(record.text)
	}
	return encode(record)
}

// withRootBranch gives a record's branches, with its type as the branch of a top-level union.
func (s *schema) withRootBranch(record compat.Record) (map[string]string, error) {
	switch {
	case record.Type == "":
		return record.Branches, nil
	case s.root.kind == kindUnion:
		branches := map[string]string{}
		maps.Copy(branches, record.Branches)
		branches[""] = record.Type
		return branches, nil
	case s.root.isCalled(record.Type):
		return record.Branches, nil
	default:
		return nil, jsonrecord.Root("").Refuse("the schema's type is %s, not %.120q", clip(s.root.branchName()), record.Type).Err()
	}
}

// fitter makes the values of Avro types from JSON.
type fitter struct {
	left    valueBudget
	choices *jsonrecord.Choices
	// tried remembers the outcome for each object in a union. Without it, unions of records
	// within each other would take exponential time.
	tried map[trial]fitted
}

// value fits JSON to the type n.
func (f *fitter) value(n *node, v jsontree.Value, at *jsonrecord.Path) (datum, *jsonrecord.Refusal) {
	if !f.left.take(1 + len(v.Str())/256) {
		return datum{}, at.Refuse("the record has too many values")
	}
	switch n.kind {
	case kindUnion:
		return f.union(n, v, at)
	case kindRecord:
		return f.record(n, v, at)
	case kindArray:
		return f.array(n, v, at)
	case kindMap:
		return f.object(n, v, at)
	}
	value, err := fitScalar(n, v)
	if err != nil {
		return datum{}, at.Refuse("%v", err)
	}
	return value, nil
}

// record fits an object to a record. A field that it leaves out takes its default.
func (f *fitter) record(n *node, v jsontree.Value, at *jsonrecord.Path) (datum, *jsonrecord.Refusal) {
	if v.Kind() != jsontree.Object {
		return datum{}, at.Mismatch("an object for "+n.title(), v)
	}
	f.left.take(v.Len() / 8)
	for name := range v.Members() {
		if n.fieldIndex(name, 0) < 0 {
			return datum{}, at.Refuse("%s has no field %.80q", n.title(), name)
		}
	}
	record := datum{typ: n}
	for i := range n.fields {
		item, refusal := f.field(&n.fields[i], v.Get(n.fields[i].name), at)
		if refusal != nil {
			return datum{}, refusal
		}
		record.items = append(record.items, item)
	}
	return record, nil
}

// field fits a field's value, which may be absent. owner is the path of its record.
func (f *fitter) field(declared *field, v jsontree.Value, owner *jsonrecord.Path) (datum, *jsonrecord.Refusal) {
	if v.Exists() {
		return f.value(declared.typ.node, v, owner.Member(declared.name))
	}
	if !declared.def.Exists() {
		return datum{}, owner.Refuse("the field %.80q is missing and has no default", declared.name)
	}
	left := valueBudget(maxDefaultValues)
	value, usable := left.fieldDefault(declared)
	affordable := f.left.take(maxDefaultValues - int(left))
	if !usable || !affordable {
		return datum{}, owner.Refuse("the field %.80q is missing, and its default is too large or not of its type", declared.name)
	}
	return value, nil
}

func (f *fitter) array(n *node, v jsontree.Value, at *jsonrecord.Path) (datum, *jsonrecord.Refusal) {
	if v.Kind() != jsontree.Array {
		return datum{}, at.Mismatch("an array", v)
	}
	array := datum{typ: n}
	for i, element := range v.Elements() {
		item, refusal := f.value(n.element().node, element, at.Element(i))
		if refusal != nil {
			return datum{}, refusal
		}
		array.items = append(array.items, item)
	}
	return array, nil
}

// object fits an object to a map.
func (f *fitter) object(n *node, v jsontree.Value, at *jsonrecord.Path) (datum, *jsonrecord.Refusal) {
	if v.Kind() != jsontree.Object {
		return datum{}, at.Mismatch("an object", v)
	}
	object := datum{typ: n}
	for key, member := range v.Members() {
		item, refusal := f.value(n.element().node, member, at.Member(key))
		if refusal != nil {
			return datum{}, refusal
		}
		object.keys = append(object.keys, key)
		object.items = append(object.items, item)
	}
	return object, nil
}
