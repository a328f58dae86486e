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

var scalars = [...]struct {
	name string
	// class is the first of the scalars that share an encoding.
	class  Scalar
	wire   protowire.Type
	bits   int
	signed bool
}{
	0:        {wire: protowire.BytesType},
	Double:   {"double", Double, protowire.Fixed64Type, 0, false},
	Float:    {"float", Float, protowire.Fixed32Type, 0, false},
	Int32:    {"int32", Int32, protowire.VarintType, 32, true},
	Int64:    {"int64", Int32, protowire.VarintType, 64, true},
	Uint32:   {"uint32", Int32, protowire.VarintType, 32, false},
	Uint64:   {"uint64", Int32, protowire.VarintType, 64, false},
	Bool:     {"bool", Int32, protowire.VarintType, 1, false},
	Sint32:   {"sint32", Sint32, protowire.VarintType, 32, true},
	Sint64:   {"sint64", Sint32, protowire.VarintType, 64, true},
	Fixed32:  {"fixed32", Fixed32, protowire.Fixed32Type, 32, false},
	Sfixed32: {"sfixed32", Fixed32, protowire.Fixed32Type, 32, true},
	Fixed64:  {"fixed64", Fixed64, protowire.Fixed64Type, 64, false},
	Sfixed64: {"sfixed64", Fixed64, protowire.Fixed64Type, 64, true},
	String:   {"string", String, protowire.BytesType, 0, false},
	Bytes:    {"bytes", String, protowire.BytesType, 0, false},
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

// WireType is how one value is framed. For zero it is that of a message.
func (s Scalar) WireType() protowire.Type { return scalars[s].wire }

// Bits is the width of an integer, 1 for bool, and 0 for the others.
func (s Scalar) Bits() int { return scalars[s].bits }

// Signed reports whether the scalar is an integer that can be negative.
func (s Scalar) Signed() bool { return scalars[s].signed }

// Packable reports whether a list of the scalar can be written in one piece.
func (s Scalar) Packable() bool { return s.WireType() != protowire.BytesType }

// CanKey reports whether the scalar can be the key of a map.
func (s Scalar) CanKey() bool { return s.Bits() > 0 || s == String }

// Type is the scalar as the type of a field.
func (s Scalar) Type() Type { return Type{Name: s.String(), Scalar: s} }
