package tree

import (
	"math"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/thrift/internal/idl"
)

// scope is a file while it is being linked, with the names that it can use.
type scope struct {
	*loader
	file   *File
	syntax *idl.File
	// included has the files that this one includes itself, by their prefixes.
	included map[string][]*scope
	named    map[string]*idl.Definition
	// values lists the defaults and constants. They are evaluated once all types are complete.
	values []pendingValue
}

func (s *scope) noteOutdated(at idl.Node, text string) {
	s.file.Outdated = append(s.file.Outdated, Statement{Text: text, Position: at.Position()})
}

func (s *scope) decl(node idl.Node, name *idl.Name, annotations []*idl.Annotation) (*Decl, error) {
	if strings.Contains(name.Text, ".") {
		return nil, name.Errorf("the name %s has a dot, which only the names from an included file have", name.Text)
	}
	doc := s.syntax.Doc(node)
	d := &Decl{
		File:   s.file,
		Name:   name.Text,
		Doc:    doc.Text,
		Span:   idl.Span{Start: doc.Start, End: node.Span().End},
		NameAt: name.Span(),
	}
	if s.file.Prefix == "" {
		d.Position = node.Position()
	}
	for _, a := range annotations {
		annotation := compat.Attribute{Name: a.Name, Value: "1"} // The compiler's value for one without any.
		if a.Value != nil {
			annotation.Value = a.Value.Text()
		}
		d.Annotations = append(d.Annotations, annotation)
	}
	return d, nil
}

// declare enters a definition's name, and makes the types that have no members yet.
func (s *scope) declare(d *idl.Definition) error {
	name := d.Name()
	decl, err := s.decl(d.Node, name, d.Annotations)
	if err != nil {
		return err
	}
	// Constants have names of their own, so one may be called like a type.
	key := name.Text
	if d.Constant != nil {
		key = constantKey(key)
	}
	switch {
	case s.named[key] != nil:
		return name.Errorf("%s is already defined on line %d", name.Text, s.named[key].Position().Line)
	case isReserved(name.Text):
		return name.Errorf("%s is a built-in type; choose another name", name.Text)
	}
	s.named[key] = d
	s.file.definitions[key] = decl

	label := s.file.Prefix + name.Text
	switch {
	case d.Struct != nil:
		t := newStruct(decl, label)
		t.Keyword = d.Struct.Keyword
		t.KeywordAt = idl.Span{Start: d.Span().Start, End: d.Span().Start + len(t.Keyword)}
		t.Close = d.Struct.Span().End - 1
		s.file.types[name.Text] = t
		s.file.Structs = append(s.file.Structs, t)
	case d.Enum != nil:
		t := &Type{Decl: decl, Kind: Enum, Label: label, Close: d.Enum.Span().End - 1}
		s.file.types[name.Text] = t
		s.file.Enums = append(s.file.Enums, t)
	case d.StringEnum != nil:
		s.file.types[name.Text] = baseType("string")
		s.noteOutdated(d.Node, "senum")
	}
	return nil
}

// define resolves what a definition refers to.
func (s *scope) define(d *idl.Definition) error {
	name := d.Name().Text
	switch {
	case d.Struct != nil:
		return s.addFields(s.file.types[name], d.Struct.Fields)
	case d.Enum != nil:
		return s.addValues(s.file.types[name], d.Enum.Values)
	case d.Service != nil:
		return s.addService(d.Service)
	case d.Constant != nil:
		t, err := s.resolve(d.Constant.Type, 0)
		constant := &Constant{Decl: s.file.definitions[constantKey(name)], Type: t}
		s.file.Constants = append(s.file.Constants, constant)
		s.values = append(s.values, pendingValue{syntax: d.Constant.Value, of: t, json: &constant.JSON})
		return err
	default:
		t, err := s.ownType(name, 0)
		s.file.Typedefs = append(s.file.Typedefs, &Typedef{Decl: s.file.definitions[name], Type: t})
		return err
	}
}

func newStruct(decl *Decl, label string) *Type {
	return &Type{Decl: decl, Kind: Struct, Label: label, fieldsByID: map[int16]*Field{}, fieldsByName: map[string]*Field{}}
}

func (t *Type) add(f *Field) {
	t.Fields = append(t.Fields, f)
	if f.IsRequired() {
		t.Required = append(t.Required, f)
	}
	t.fieldsByID[f.ID] = f
	t.fieldsByName[f.Name] = f
}

// addFields numbers the fields without a positive id as the compiler does: -1, -2 and so on.
func (s *scope) addFields(owner *Type, fields []*idl.Field) error {
	implicit := int16(0)
	for _, syntax := range fields {
		f, err := s.field(syntax)
		if err != nil {
			return err
		}
		if f.ID <= 0 {
			if implicit == math.MinInt16 {
				return syntax.Errorf("%s has too many fields without an id", owner.Label)
			}
			implicit--
			f.ID = implicit
		}
		if owner.IsUnion() {
			f.Requiredness = Optional
		}
		if other := owner.Field(f.ID); other != nil {
			return syntax.Errorf("the id %d is already that of %s; give %s another", f.ID, other.Name, f.Name)
		}
		if owner.FieldNamed(f.Name) != nil {
			return syntax.Name.Errorf("%s already has a field named %s", owner.Label, f.Name)
		}
		owner.add(f)
	}
	return nil
}

func (s *scope) field(syntax *idl.Field) (*Field, error) {
	decl, err := s.decl(syntax.Node, syntax.Name, syntax.Annotations)
	if err != nil {
		return nil, err
	}
	f := &Field{Decl: decl, TypeAt: syntax.Type.Span(), IDAt: emptyAt(syntax.Span().Start)}
	f.Type, err = s.resolve(syntax.Type, 0)
	if err != nil {
		return nil, err
	}
	if syntax.ID != nil {
		id, fits := syntax.ID.Int(16)
		if !fits {
			return nil, syntax.Errorf("the id %s does not fit the 16 bits that a record has for it; use one up to %d", syntax.ID.Text, math.MaxInt16)
		}
		f.ID = int16(id)
		f.IDAt = syntax.ID.Span()
	}
	f.RequirednessAt = emptyAt(f.TypeAt.Start)
	if syntax.Requiredness != nil {
		f.Requiredness = Requiredness(syntax.Requiredness.Text)
		f.RequirednessAt = syntax.Requiredness.Span()
	}
	if syntax.Default != nil {
		s.values = append(s.values, pendingValue{syntax: syntax.Default, of: f.Type, json: &f.Default})
	}
	return f, nil
}

func emptyAt(offset int) idl.Span { return idl.Span{Start: offset, End: offset} }

func (s *scope) addValues(enum *Type, values []*idl.EnumValue) error {
	enum.valuesByName = map[string]*Value{}
	enum.valuesByNumber = map[int32]*Value{}
	number := int64(-1)
	for _, syntax := range values {
		decl, err := s.decl(syntax.Node, syntax.Name, syntax.Annotations)
		if err != nil {
			return err
		}
		v := &Value{Decl: decl, NumberAt: emptyAt(decl.NameAt.End)}
		number++
		fits := number <= math.MaxInt32
		if syntax.Number != nil {
			number, fits = syntax.Number.Int(32)
			v.NumberAt = syntax.Number.Span()
		}
		switch {
		case !fits:
			return syntax.Errorf("the number of %s does not fit 32 bits", v.Name)
		case enum.ValueNamed(v.Name) != nil:
			return syntax.Errorf("%s already has a value named %s", enum.Label, v.Name)
		}
		v.Number = int32(number)
		enum.Values = append(enum.Values, v)
		enum.valuesByName[v.Name] = v
		if enum.Value(v.Number) == nil {
			enum.valuesByNumber[v.Number] = v
		}
	}
	return nil
}
