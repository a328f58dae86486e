package tree

import "slices"

// Copy makes a tree that can be changed and printed. Its lists of declarations
// and of options are its own; links, indexes and the values of options still
// belong to the original.
func (f *File) Copy() *File {
	c := *f
	c.Imports, c.Options = slices.Clone(f.Imports), slices.Clone(f.Options)
	c.Scope.detach()
	c.Services = copyAll(f.Services, func(s *Service) {
		s.Options = slices.Clone(s.Options)
		s.Methods = copyAll(s.Methods, func(m *Method) { m.Options = slices.Clone(m.Options) })
	})
	return &c
}

// copyAll makes a shallow copy of each item, and calls detach on it to copy what the item
// holds.
func copyAll[T any](items []*T, detach func(*T)) []*T {
	copies := slices.Clone(items)
	for i, item := range items {
		copies[i] = new(*item)
		detach(copies[i])
	}
	return copies
}

// detach replaces the scope's declarations with copies, so that edits do not reach the
// original.
func (s *Scope) detach() {
	s.Messages = copyAll(s.Messages, (*Message).detach)
	s.Extends = copyAll(s.Extends, func(e *Extend) { e.Fields = copyAll(e.Fields, (*Field).detach) })
	s.Enums = copyAll(s.Enums, func(e *Enum) {
		e.Options, e.Values = slices.Clone(e.Options), slices.Clone(e.Values)
		for i := range e.Values {
			e.Values[i].Options = slices.Clone(e.Values[i].Options)
		}
	})
}

// detach replaces the message's options and declarations with copies.
func (m *Message) detach() {
	m.Scope.detach()
	m.Options, m.Extensions = slices.Clone(m.Options), slices.Clone(m.Extensions)
	for i := range m.Extensions {
		m.Extensions[i].Options = slices.Clone(m.Extensions[i].Options)
	}
	m.Fields, m.Groups = copyAll(m.Fields, (*Field).detach), copyAll(m.Groups, (*Field).detach)
	m.Oneofs = copyAll(m.Oneofs, func(o *Oneof) {
		o.Options = slices.Clone(o.Options)
		o.Fields, o.Groups = copyAll(o.Fields, (*Field).detach), copyAll(o.Groups, (*Field).detach)
	})
}

// detach replaces the field's options, and the body of a group, with copies.
func (f *Field) detach() {
	f.Options = slices.Clone(f.Options)
	if f.Group {
		f.Type.Message = new(*f.Type.Message)
		f.Type.Message.detach()
	}
}
