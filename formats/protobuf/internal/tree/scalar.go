package tree

import (
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// Label is the word before a field's type.
type Label uint8

// The labels, numbered as in descriptors.
const (
	NoLabel Label = iota
	Optional
	Required
	Repeated
)

var labelNames = [...]string{"", "optional", "required", "repeated"}

// LabelNamed returns the label of that name, or NoLabel.
func LabelNamed(name string) Label { return Label(max(0, slices.Index(labelNames[:], name))) }

// String is the label as written.
func (l Label) String() string { return labelNames[l] }

// Scalar is a built-in type. Zero stands for a message or an enum.
type Scalar uint8

// The scalars, numbered as in descriptors.
const (
	Double   Scalar = 1
	Float    Scalar = 2
	Int64    Scalar = 3
	Uint64   Scalar = 4
	Int32    Scalar = 5
	Fixed64  Scalar = 6
	Fixed32  Scalar = 7
	Bool     Scalar = 8
	String   Scalar = 9
	Bytes    Scalar = 12
	Uint32   Scalar = 13
	Sfixed32 Scalar = 15
	Sfixed64 Scalar = 16
	Sint32   Scalar = 17
	Sint64   Scalar = 18
)

// scalars describes each scalar, indexed by its number. Entry zero stands for a message.
var scalars = [...]struct {
	name string
	// class is the first of the scalars that share an encoding.
	class  Scalar
	wire   protowire.Type
	bits   int
	signed bool
}{
	0:        {wire: protowire.BytesType},
	Double:   {name: "double", class: Double, wire: protowire.Fixed64Type},
	Float:    {name: "float", class: Float, wire: protowire.Fixed32Type},
	Int32:    {name: "int32", class: Int32, wire: protowire.VarintType, bits: 32, signed: true},
	Int64:    {name: "int64", class: Int32, wire: protowire.VarintType, bits: 64, signed: true},
	Uint32:   {name: "uint32", class: Int32, wire: protowire.VarintType, bits: 32},
	Uint64:   {name: "uint64", class: Int32, wire: protowire.VarintType, bits: 64},
	Bool:     {name: "bool", class: Int32, wire: protowire.VarintType, bits: 1},
	Sint32:   {name: "sint32", class: Sint32, wire: protowire.VarintType, bits: 32, signed: true},
	Sint64:   {name: "sint64", class: Sint32, wire: protowire.VarintType, bits: 64, signed: true},
	Fixed32:  {name: "fixed32", class: Fixed32, wire: protowire.Fixed32Type, bits: 32},
	Sfixed32: {name: "sfixed32", class: Fixed32, wire: protowire.Fixed32Type, bits: 32, signed: true},
	Fixed64:  {name: "fixed64", class: Fixed64, wire: protowire.Fixed64Type, bits: 64},
	Sfixed64: {name: "sfixed64", class: Fixed64, wire: protowire.Fixed64Type, bits: 64, signed: true},
	String:   {name: "string", class: String, wire: protowire.BytesType},
	Bytes:    {name: "bytes", class: String, wire: protowire.BytesType},
}

// ScalarNamed returns the scalar of that name, or zero.
func ScalarNamed(name string) Scalar {
	for i := range scalars {
		if scalars[i].name == name {
			return Scalar(i)
		}
	}
	return 0
}

// String is the scalar as written.
func (s Scalar) String() string { return scalars[s].name }

// Class is equal for scalars that can read each other's values.
func (s Scalar) Class() Scalar { return scalars[s].class }

// WireType is the wire type of one value. For the zero Scalar it is that of a message.
func (s Scalar) WireType() protowire.Type { return scalars[s].wire }

// Bits is the width of an integer, 1 for bool, and 0 for the others.
func (s Scalar) Bits() int { return scalars[s].bits }

// Signed reports whether the scalar is an integer that can be negative.
func (s Scalar) Signed() bool { return scalars[s].signed }

// Packable reports whether a list of the scalar can be packed, which holds for numbers and
// bool.
func (s Scalar) Packable() bool { return s.WireType() != protowire.BytesType }

// CanBeMapKey reports whether the scalar can be the key of a map.
func (s Scalar) CanBeMapKey() bool { return s.Bits() > 0 || s == String }

// Type is the scalar as the type of a field.
func (s Scalar) Type() Type { return Type{Name: s.String(), Scalar: s} }
