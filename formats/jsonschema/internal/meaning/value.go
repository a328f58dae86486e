package meaning

import (
	"math/big"
	"slices"
	"strconv"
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
			value.Names = append(value.Names, name)
			value.Items = append(value.Items, ValueOf(member))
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

// At returns the member that a hop moves to, which the value must have.
func (v Value) At(hop Hop) Value {
	if hop.InArray {
		position, _ := strconv.Atoi(hop.Member)
		return v.Items[position]
	}
	return v.Items[slices.Index(v.Names, hop.Member)]
}

// String is the value as compact JSON.
func (v Value) String() string { return string(v.appendTo(nil)) }

func (v Value) appendTo(dst []byte) []byte {
	switch v.Kind {
	case jsontree.Object:
		dst = append(dst, '{')
		for i, name := range v.Names {
			dst = jsontree.AppendKey(dst, name)
			dst = v.Items[i].appendTo(dst)
			dst = append(dst, ',')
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

// room subtracts the value's approximate size from size, and stops once that is
// negative.
func (v Value) room(size int) int {
	size -= len(v.Text) + 3
	for i := 0; i < len(v.Items) && size >= 0; i++ {
		size = v.Items[i].room(size)
		if v.Names != nil {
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
			parts[i] = item.Key()
			if v.Names != nil {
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

// expandable reports whether every number in a value is small enough to write out in digits.
// One such as 1e999999999 would exhaust the validator's memory.
func (v Value) expandable() bool {
	if v.Kind == jsontree.Number {
		exponent := decimal.Parse(v.Text).Exponent
		return v.Rat() != nil && -1000 < exponent && exponent < 1000
	}
	return !slices.ContainsFunc(v.Items, func(item Value) bool { return !item.expandable() })
}

// plainInteger reports whether every JSON reader takes a number for an integer.
func (v Value) plainInteger() bool { return !strings.ContainsAny(v.Text, ".eE") }
