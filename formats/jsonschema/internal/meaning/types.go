package meaning

import (
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/decimal"
)

// Types is a set of JSON types.
type Types uint8

// The types. JSON Schema's number is an Integer or a Fraction.
const (
	String Types = 1 << iota
	Integer
	Fraction
	Boolean
	Object
	Array
	Null

	Number = Integer | Fraction
	Any    = Null<<1 - 1
)

var typeNames = []struct {
	name  string
	types Types
}{
	{name: "string", types: String},
	{name: "number", types: Number}, // It comes before integer, which it includes.
	{name: "integer", types: Integer},
	{name: "boolean", types: Boolean},
	{name: "object", types: Object},
	{name: "array", types: Array},
	{name: "null", types: Null},
}

// Names lists the types by their names in a schema.
func (t Types) Names() []string {
	var names []string
	for _, entry := range typeNames {
		if t&entry.types == entry.types {
			names = append(names, entry.name)
			t &^= entry.types
		}
	}
	return names
}

// TypeNamed is the type of a name, or 0.
func TypeNamed(name string) Types {
	for _, entry := range typeNames {
		if entry.name == name {
			return entry.types
		}
	}
	return 0
}

// Type is the one type that the value has.
func (v Value) Type() Types {
	if v.Kind == jsontree.Number && !v.plainInteger() && decimal.Parse(v.Text).Reduced().Exponent < 0 {
		return Fraction
	}
	return [...]Types{
		jsontree.Null: Null, jsontree.Bool: Boolean, jsontree.Number: Integer,
		jsontree.String: String, jsontree.Array: Array, jsontree.Object: Object,
	}[v.Kind]
}
