// Package tree holds a Thrift file with its names resolved: typedefs are followed, every field has
// the id that the compiler gives it, and defaults are evaluated. A tree never changes once
// [Load] has returned it.
package tree

import (
	"cmp"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/thrift/internal/idl"
)

// Kind is what a [Type] is.
type Kind uint8

// The kinds of type.
const (
	Bool Kind = iota + 1
	I8
	I16
	I32
	I64
	Double
	String
	Binary
	UUID
	Enum
	List
	Set
	Map
	// Struct is also a union, an exception, and the arguments or the result of a method.
	Struct
)

// Wire is the kind that a value is marked with in a record.
func (k Kind) Wire() Kind {
	switch k {
	case Enum:
		return I32
	case Binary:
		return String
	default:
		return k
	}
}

// Bits is the size of an integer, and 0 for any other kind.
func (k Kind) Bits() int {
	switch k {
	case I8:
		return 8
	case I16:
		return 16
	case I32, Enum:
		return 32
	case I64:
		return 64
	default:
		return 0
	}
}

// File is a schema's own text, or one that it includes.
type File struct {
	Source string
	// Prefix starts the names of an included file's definitions, with its dot. It is empty for
	// the schema's own text.
	Prefix string
	// Namespace qualifies the file's types, if it has any namespace.
	Namespace string
	// Headers has the includes and namespaces.
	Headers  []compat.Attribute
	Includes []*File

	// Structs has the unions and exceptions too. Each list is in the order of the text.
	Structs   []*Type
	Enums     []*Type
	Typedefs  []*Typedef
	Constants []*Constant
	Services  []*Service
	// Record is the struct that a message of this schema holds, or nil if the file has none.
	Record *Type
	// RecordIsGuess is set if no struct is marked, and Record is only the first of several that could be it.
	RecordIsGuess bool
	// Outdated lists the statements that today's compiler refuses.
	Outdated []Statement
	// Size counts the words and symbols of the file, and for the schema's own text of its includes too.
	Size int

	definitions map[string]*Decl
	types       map[string]*Type
	services    map[string]*Service
}

// Statement is a piece of syntax with its place.
type Statement struct {
	Text     string
	Position compat.Position
}

// Definition finds whatever the file itself defines under a name, or returns nil.
func (f *File) Definition(name string) *Decl { return f.definitions[name] }

// DefinesNothing reports whether the file has only includes and namespaces.
func (f *File) DefinesNothing() bool { return len(f.definitions) == 0 }

// Type finds the type that the file itself defines under a name, which may be a typedef's.
func (f *File) Type(name string) *Type { return f.types[name] }

// Service finds a service that the file itself defines, or returns nil.
func (f *File) Service(name string) *Service { return f.services[name] }

// AllStructs lists the file's structs, and then the arguments and the result of each of its methods.
func (f *File) AllStructs() []*Type {
	all := slices.Clone(f.Structs)
	for _, service := range f.Services {
		for _, m := range service.Methods {
			all = append(all, m.Arguments, m.Result)
		}
	}
	return all
}

// Decl is what all definitions and their members have.
type Decl struct {
	File        *File
	Name        string
	Doc         string
	Annotations []compat.Attribute
	// Position is zero outside the schema's own text.
	Position compat.Position
	// Span runs from the doc comment to the end of the separator, if there are any.
	Span   idl.Span
	NameAt idl.Span
}

// Text is the declaration as its author wrote it.
func (d *Decl) Text() string { return d.File.Source[d.Span.Start:d.Span.End] }

// FullName is the name of a definition with its file's namespace.
func (d *Decl) FullName() string { return Qualify(d.File.Namespace, d.Name) }

// Qualify joins a namespace, which may be empty, and a name.
func Qualify(namespace, name string) string {
	if namespace == "" {
		return name
	}
	return namespace + "." + name
}

// Type is a base type, a container, an enum or a struct. Only the last two have a Decl.
type Type struct {
	*Decl
	Kind Kind
	// Label is the type written out without typedefs, such as "list<common.Money>".
	Label string
	// Key belongs to a map, and Element to any container.
	Key, Element *Type

	// Keyword is "struct", "union" or "exception", and KeywordAt its place. It is empty for
	// the arguments and the result of a method.
	Keyword   string
	KeywordAt idl.Span
	Fields    []*Field
	// Required has those of Fields that are required.
	Required []*Field
	Values   []*Value
	// Close is the offset of the brace after the members.
	Close int
	// Nested is set if another struct of the same file holds this one.
	Nested bool

	fieldsByID     map[int16]*Field
	fieldsByName   map[string]*Field
	valuesByNumber map[int32]*Value
	valuesByName   map[string]*Value
}

// IsUnion reports whether a value of the type has exactly one of its fields.
func (t *Type) IsUnion() bool { return t.Keyword == "union" }

// Field finds a field by its id, or returns nil.
func (t *Type) Field(id int16) *Field { return t.fieldsByID[id] }

// FieldNamed finds a field by its name, or returns nil.
func (t *Type) FieldNamed(name string) *Field { return t.fieldsByName[name] }

// FirstMissing finds a required field that is not among those of a record, or returns nil.
func (t *Type) FirstMissing(present map[*Field]bool) *Field {
	for _, f := range t.Required {
		if !present[f] {
			return f
		}
	}
	return nil
}

// Value finds the first value of an enum that has a number, or returns nil.
func (t *Type) Value(number int32) *Value { return t.valuesByNumber[number] }

// ValueNamed finds a value of an enum by its name, or returns nil.
func (t *Type) ValueNamed(name string) *Value { return t.valuesByName[name] }

// recordAnnotation marks the struct that a schema's messages hold.
const recordAnnotation = "registry.record"

// IsMarkedRecord reports whether the author has said that messages hold this struct.
func (t *Type) IsMarkedRecord() bool {
	return slices.ContainsFunc(t.Annotations, func(a compat.Attribute) bool { return a.Name == recordAnnotation })
}

// SameOnWire reports whether two types are marked alike in a record, and so are their elements.
// It does not look into structs and enums.
func SameOnWire(a, b *Type) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Kind.Wire() == b.Kind.Wire() && SameOnWire(a.Key, b.Key) && SameOnWire(a.Element, b.Element)
}

// Requiredness says whether a field must be written.
type Requiredness string

// A writer leaves out a field of default requiredness if it has no value, and a reader takes that.
const (
	DefaultRequiredness Requiredness = ""
	Optional            Requiredness = "optional"
	Required            Requiredness = "required"
)

// Field is a member of a struct.
type Field struct {
	*Decl
	// ID is negative if the compiler chooses it, and 0 for what a method returns.
	ID           int16
	Requiredness Requiredness
	Type         *Type
	// Default is JSON text, or empty if the field has none.
	Default string

	// IDAt and RequirednessAt are empty spans at the right place if the text has no such part.
	IDAt, RequirednessAt, TypeAt idl.Span
}

// IsRequired reports whether a reader rejects a record that lacks the field.
func (f *Field) IsRequired() bool { return f.Requiredness == Required }

// Value is a value of an enum.
type Value struct {
	*Decl
	Number int32
	// NumberAt is an empty span after the name if the text gives no number.
	NumberAt idl.Span
}

// Typedef is another name of a type.
type Typedef struct {
	*Decl
	Type *Type
}

// Constant is a named value.
type Constant struct {
	*Decl
	Type *Type
	JSON string
}

// Service is a set of methods.
type Service struct {
	*Decl
	// Extends is nil unless the service inherits methods.
	Extends *Service
	Methods []*Method
	// Close is the offset of the brace after the methods.
	Close int

	methods map[string]*Method
}

// Method finds a method of the service's own, or else an inherited one. It returns nil if there is none.
func (s *Service) Method(name string) *Method {
	if m := s.methods[name]; m != nil || s.Extends == nil {
		return m
	}
	return s.Extends.Method(name)
}

// Method is a call and its reply, each of which is a struct on the wire.
type Method struct {
	*Decl
	Service   *Service
	Oneway    bool
	Arguments *Type
	// Result has what the method returns under the id 0, unless that is void, and what it throws.
	Result *Type
}

// Returns is the label of the type that the method returns.
func (m *Method) Returns() string {
	if success := m.Result.Field(0); success != nil {
		return success.Type.Label
	}
	return "void"
}

// namespaceOf picks the namespace for all languages, else Java's, else the first by language.
func namespaceOf(syntax *idl.File) string {
	namespaces := map[string]string{}
	first := ""
	for _, h := range syntax.Headers {
		if n := h.Namespace; n != nil && n.Second != "" {
			namespaces[n.First] = n.Second
			first = min(cmp.Or(first, n.First), n.First)
		}
	}
	return cmp.Or(namespaces["*"], namespaces["java"], namespaces[first])
}

// TypeNames lists the full names of a text's structs, enums and services.
func TypeNames(syntax *idl.File) []string {
	namespace := namespaceOf(syntax)
	var names []string
	for _, d := range syntax.Definitions {
		if d.Struct != nil || d.Enum != nil || d.Service != nil {
			names = append(names, Qualify(namespace, d.Name().Text))
		}
	}
	return names
}
