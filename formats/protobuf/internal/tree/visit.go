package tree

// Visitor holds callbacks for the parts of a file. The scope argument is the full name of the
// package or message in which the part's names are looked up. Any callback may be nil.
type Visitor struct {
	// Field is called for fields, groups and extensions.
	Field func(scope string, f *Field)
	// Type is called for each reference to a type that is not a scalar. user is the place of the
	// field, rpc or extend block that refers to it.
	Type func(scope string, t *Type, user Place)
	// Options is called for each list of options.
	Options func(scope string, options *[]Option)
	Enum    func(e *Enum)
	Extend  func(e *Extend)
}

// File visits a whole file. The scope arguments are correct only once the file's full names
// are linked.
func (v Visitor) File(f *File) {
	v.options(f.Package, &f.Options)
	v.scope(f.Package, &f.Scope)
	for _, service := range f.Services {
		v.options(f.Package, &service.Options)
		for _, method := range service.Methods {
			v.use(f.Package, &method.Input, method.Place)
			v.use(f.Package, &method.Output, method.Place)
			v.options(f.Package, &method.Options)
		}
	}
}

// Message visits a message and all that it holds.
func (v Visitor) Message(m *Message) {
	v.options(m.FullName, &m.Options)
	v.fields(m.FullName, m.Declared())
	for _, oneof := range m.Oneofs {
		v.options(m.FullName, &oneof.Options)
	}
	for i := range m.Extensions {
		v.options(m.FullName, &m.Extensions[i].Options)
	}
	v.scope(m.FullName, &m.Scope)
}

// scope visits the messages, enums and extend blocks that a file or a message declares.
func (v Visitor) scope(name string, s *Scope) {
	for _, m := range s.Messages {
		v.Message(m)
	}
	for _, e := range s.Enums {
		if v.Enum != nil {
			v.Enum(e)
		}
		v.options(e.FullName, &e.Options)
		for i := range e.Values {
			v.options(e.FullName, &e.Values[i].Options)
		}
	}
	for _, e := range s.Extends {
		v.use(name, &e.Target, e.Place)
		v.fields(name, e.Fields)
		if v.Extend != nil {
			v.Extend(e)
		}
	}
}

// fields visits fields, and the fields inside groups.
func (v Visitor) fields(scope string, fields []*Field) {
	for _, f := range fields {
		if f.Group {
			v.fields(scope, f.Type.Message.Fields)
		} else {
			v.use(scope, &f.Type, f.Place)
		}
		v.options(scope, &f.Options)
		if v.Field != nil {
			v.Field(scope, f)
		}
	}
}

// use calls Type unless the type is a scalar.
func (v Visitor) use(scope string, t *Type, user Place) {
	if v.Type != nil && t.Scalar == 0 {
		v.Type(scope, t, user)
	}
}

func (v Visitor) options(scope string, options *[]Option) {
	if v.Options != nil && len(*options) > 0 {
		v.Options(scope, options)
	}
}
