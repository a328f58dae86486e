package meaning

import (
	"math/big"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/decimal"
)

// Value is a record or a part of one. Its slices are shared and never changed.
type Value struct {
	Kind jsontree.Kind
	// Text is the content of a string, or the spelling of another scalar.
	Text string
	// Items holds an array's elements, or the values that go with an object's Names.
	Items []Value
	Names []string
}

// ValueOf copies a value out of its document.
func ValueOf(v jsontree.Value) Value {
	value := Value{Kind: v.Kind()}
	if v.Kind() >= jsontree.Array {
		value.Items = make([]Value, 0, v.Len())
	}
	switch v.Kind() {
	case jsontree.Object:
		for name, member := range v.Members() {
			value.Names, value.Items = append(value.Names, name), append(value.Items, ValueOf(member))
		}
	case jsontree.Array:
		for _, element := range v.Elements() {
			value.Items = append(value.Items, ValueOf(element))
		}
	case jsontree.String:
		value.Text = v.Str()
	default:
		value.Text = v.Raw()
	}
	return value
}

// Text makes a string.
func Text(s string) Value { return Value{Kind: jsontree.String, Text: s} }

// Has reports whether an object has a property.
func (v Value) Has(name string) bool { return slices.Contains(v.Names, name) }

// String is the value as compact JSON.
func (v Value) String() string { return string(v.appendTo(nil)) }

func (v Value) appendTo(dst []byte) []byte {
	switch v.Kind {
	case jsontree.Object:
		dst = append(dst, '{')
		for i, name := range v.Names {
			dst = append(v.Items[i].appendTo(jsontree.AppendKey(dst, name)), ',')
		}
		return jsontree.Close(dst, '}')
	case jsontree.Array:
		dst = append(dst, '[')
		for _, item := range v.Items {
			dst = append(item.appendTo(dst), ',')
		}
		return jsontree.Close(dst, ']')
	case jsontree.String:
		return jsontree.AppendString(dst, v.Text)
	}
	return append(dst, v.Text...)
}

// Fits reports whether the value's JSON has at most about the given size. It
// looks no further than that, however often the value repeats a shared part.
func (v Value) Fits(size int) bool { return v.room(size) >= 0 }

func (v Value) room(size int) int {
	size -= len(v.Text) + 3
	for i := 0; i < len(v.Items) && size >= 0; i++ {
		if size = v.Items[i].room(size); v.Names != nil {
			size -= len(v.Names[i]) + 3
		}
	}
	return size
}

// Key is equal for values that JSON Schema calls equal, such as 1 and 1.0.
func (v Value) Key() string {
	switch v.Kind {
	case jsontree.Number:
		return decimal.Parse(v.Text).Reduced().String()
	case jsontree.Object, jsontree.Array:
		parts := make([]string, len(v.Items))
		for i, item := range v.Items {
			if parts[i] = item.Key(); v.Names != nil {
				parts[i] = jsontree.Quote(v.Names[i]) + parts[i]
			}
		}
		if v.Kind == jsontree.Array {
			return "[" + strings.Join(parts, ",") + "]"
		}
		slices.Sort(parts)
		return "{" + strings.Join(parts, ",") + "}"
	}
	return v.String()
}

// Rat is a number's exact value, or nil if that would take too many digits.
func (v Value) Rat() *big.Rat { return decimal.Parse(v.Text).Rat() }

// tame reports whether all the numbers in a value are safe to expand.
func (v Value) tame() bool {
	if v.Kind == jsontree.Number {
		return v.Rat() != nil && decimal.Parse(v.Text).Exponent < 1000 && decimal.Parse(v.Text).Exponent > -1000
	}
	return !slices.ContainsFunc(v.Items, func(item Value) bool { return !item.tame() })
}

// plainInteger reports whether every JSON reader takes a number for an integer.
func (v Value) plainInteger() bool { return !strings.ContainsAny(v.Text, ".eE") }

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
	{"string", String}, {"number", Number}, {"integer", Integer}, {"boolean", Boolean},
	{"object", Object}, {"array", Array}, {"null", Null},
}

// Names spells the types as a schema does.
func (t Types) Names() []string {
	var names []string
	for _, entry := range typeNames {
		if t&entry.types == entry.types {
			names, t = append(names, entry.name), t&^entry.types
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
