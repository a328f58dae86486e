// Package tree is the syntax tree of a .proto file, as loose as Confluent's:
// numbers and names may repeat, and options are not interpreted.
//
// A tree is made in two steps. Parsing fills in what the text says. Linking
// fills in the members marked "linked", after which the tree never changes.
// Linked members may stay nil, since an imported schema need not resolve.
package tree

import (
	"fmt"

	"github.com/schemaregistry/schema-registry/compat"
)

// MaxNumber is the highest field number, and the meaning of "max" in a range.
const MaxNumber = 1<<29 - 1

// Span is a range of bytes in the source text.
type Span struct{ Start, End int32 }

// In returns the part of the source that the span covers.
func (s Span) In(source string) string { return source[s.Start:s.End] }

// Place is the span of a declaration, with the line and column of its start. It is zero for a
// declaration that has no source text.
type Place struct {
	Span
	Line, Column int32
}

// Position is the start of the declaration.
func (p Place) Position() compat.Position {
	return compat.Position{Line: int(p.Line), Column: int(p.Column)}
}

// Errorf makes a parse error that points at the declaration.
func (p Place) Errorf(format string, args ...any) error {
	return &compat.ParseError{Position: p.Position(), Message: fmt.Sprintf(format, args...)}
}

// Scope holds what both a file and a message can declare.
type Scope struct {
	Messages []*Message
	Enums    []*Enum
	Extends  []*Extend

	// ByName is linked. It holds the messages sorted by name; of duplicates, only the last.
	ByName []*Message
}

// File is one .proto file.
type File struct {
	Scope
	// Name is the import path, and empty for the schema's own file.
	Name string
	// Source is the text that spans refer to.
	Source    string
	Syntax    string
	SyntaxAt  Place
	Package   string
	PackageAt Place
	Imports   []Import
	Options   []Option
	Services  []*Service
	// Quirks are the places where the stored text means something else than protoc reads.
	Quirks []Quirk

	// Referenced is set for every file but the schema's own, and Builtin for
	// those that all schemas share.
	Referenced, Builtin bool
}

// Proto3 reports whether the file has proto3 syntax.
func (f *File) Proto3() bool { return f.Syntax == "proto3" }

// Import is an import statement.
type Import struct {
	Place
	Path   string
	Public bool
	// File is linked if a reference or a built-in file provides the path.
	File *File
}

// Quirk is a place whose meaning changes when the text is stored or normalized, such as the
// field number 010. Each quirk becomes a warning.
type Quirk struct {
	Place
	Kind QuirkKind
	// Text is the source text or the name that the warning quotes.
	Text string
}

// QuirkKind says how a meaning changes.
type QuirkKind uint8

// The kinds of quirk.
const (
	OctalNumber   QuirkKind = iota // A number with a leading zero is stored as decimal.
	StringEscape                   // An escape in a string is read unlike protoc reads it.
	BytesDefault                   // The default of a bytes field loses its quotes.
	RoundedNumber                  // Normalizing rounds a number to three decimals.
	DroppedGroup                   // Normalizing drops a oneof that holds only groups.
	SplitOption                    // Normalizing makes a list of a part of an option that takes one value.
	OptionPath                     // An option's name has an extension after a plain part, as in (a).b.(c).
)

// Message is a message, or the body of a group.
type Message struct {
	Place
	Scope
	Name       string
	NameAt     Span
	Reserved   []Ranges
	Options    []Option
	Fields     []*Field
	Oneofs     []*Oneof
	Groups     []*Field
	Extensions []Ranges

	// The rest is linked.
	File     *File
	Parent   *Message
	FullName string
	// MapEntry is set by the option of that name, and Key and Value are then
	// the fields so called.
	MapEntry   bool
	Key, Value *Field
	// Plain holds the fields outside oneofs, and Members those inside. The compatibility
	// rules compare these two, and so never see groups and extensions.
	Plain, Members Numbered
	// Wire holds everything that an encoded record can contain, groups and extensions too.
	Wire Numbered
	// OneofsByName holds the oneofs sorted by name; of duplicates, only the last.
	OneofsByName []*Oneof
}

// Oneof is a set of fields of which a record holds at most one.
type Oneof struct {
	Place
	Name    string
	NameAt  Span
	Options []Option
	Fields  []*Field
	Groups  []*Field

	// Members is linked, and indexes Fields.
	Members Numbered
}

// Field is a field, a group or an extension.
type Field struct {
	Place
	Name string
	// Type is the value's type in a map, and holds the body of a group.
	Type    Type
	Options []Option
	// NumberAt covers the number, and NameAt the name. The label and the type
	// stand between the start of the field and its name.
	NameAt, NumberAt Span
	Number           int32
	Label            Label
	// Key is set for a field written as map<K, V>.
	Key   Scalar
	Group bool

	// Oneof and Extend are linked to the block that holds the field, if any.
	Oneof  *Oneof
	Extend *Extend
}

// Type is a reference to a type, from a field, an rpc or an extend block.
type Type struct {
	// Name is the type as written, and At its place.
	Name   string
	At     Span
	Scalar Scalar
	// Message or Enum is linked.
	Message *Message
	Enum    *Enum
}

// Enum is an enum.
type Enum struct {
	Place
	Name     string
	Reserved []Ranges
	Options  []Option
	Values   []EnumValue

	// The rest is linked.
	File     *File
	Parent   *Message
	FullName string
}

// EnumValue is a named number.
type EnumValue struct {
	Place
	Name    string
	Number  int32
	Options []Option
}

// Extend is an extend block.
type Extend struct {
	Place
	Target Type
	Fields []*Field

	// Scope is linked: the full name of the package or message around it.
	Scope string
}

// Service is a service.
type Service struct {
	Place
	Name    string
	Options []Option
	Methods []*Method
}

// Method is an rpc.
type Method struct {
	Place
	Name                        string
	Input, Output               Type
	StreamsInput, StreamsOutput bool
	Options                     []Option
}

// Ranges is a reserved or an extensions statement.
type Ranges struct {
	Place
	Items   []Range
	Options []Option
}

// Range is a number, a range of numbers with both ends included, or a name.
type Range struct {
	Kind     RangeKind
	From, To int32
	Name     string
}

// RangeKind says how a [Range] is written.
type RangeKind uint8

// The kinds of range.
const (
	OneNumber RangeKind = iota
	FromTo
	OneName
)

// Holds reports whether the number lies in the range.
func (r Range) Holds(number int32) bool {
	return r.Kind != OneName && r.From <= number && number <= r.To
}

// Numbers returns the range from..to, written as a single number if both ends are equal.
func Numbers(from, to int32) Range {
	if from == to {
		return Range{From: from, To: to}
	}
	return Range{Kind: FromTo, From: from, To: to}
}
