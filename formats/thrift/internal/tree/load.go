package tree

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/thrift/internal/idl"
)

const (
	// maxSize bounds the words and symbols of a schema together with its includes.
	maxSize = 250_000
	// maxExpanded bounds the bytes of all labels, defaults and constants. A typedef or a constant
	// that uses another twice doubles its size.
	maxExpanded = 4 << 20
)

// Load resolves the names of a parsed text, and reads the imports that it includes. The error is a
// [*compat.ParseError], or that of the context.
func Load(ctx context.Context, syntax *idl.File, src compat.Source) (*File, error) {
	l := &loader{
		ctx:    ctx,
		texts:  map[string]string{},
		scopes: map[string]*scope{},
		size:   syntax.Size,
	}
	for _, imported := range src.Imports {
		l.texts[imported.Name] = imported.Text
	}
	s, err := l.link(syntax, &File{Source: src.Text})
	if err != nil {
		return nil, err
	}
	s.file.Size = l.size
	return s.file, nil
}

// loader holds what the files of one schema share.
type loader struct {
	ctx   context.Context // A loader lives for one call.
	texts map[string]string
	// scopes has each import under its name. The entry is nil while the import is being linked.
	scopes map[string]*scope

	// size counts towards maxSize, and expanded towards maxExpanded.
	size, expanded int
}

func tooExpanded(at idl.Node) error {
	return at.Errorf("the types and values take more than %d MiB once typedefs and constants are written out", maxExpanded>>20)
}

// include links the import that a header names.
func (l *loader) include(header *idl.Header) (*scope, error) {
	name := header.Include.Text()
	text, given := l.texts[name]
	included, met := l.scopes[name]
	switch {
	case !given:
		return nil, header.Errorf("there is no reference named %.200q; register that file, and refer to it under this name", name)
	case met && included == nil:
		return nil, header.Errorf("%.200q includes itself, directly or not", name)
	case met:
		return included, nil
	}
	if err := l.ctx.Err(); err != nil {
		return nil, err
	}
	l.scopes[name] = nil
	included, err := l.read(name, text)
	if invalid, ok := errors.AsType[*compat.ParseError](err); ok && invalid.Import == "" {
		invalid.Import = name
	}
	l.scopes[name] = included
	return included, err
}

func (l *loader) read(name, text string) (*scope, error) {
	syntax, err := idl.Parse(text)
	if err != nil {
		return nil, err
	}
	l.size += syntax.Size
	if l.size > maxSize {
		return nil, &compat.ParseError{Message: fmt.Sprintf("the schema and its includes have more than %d words and symbols", maxSize)}
	}
	return l.link(syntax, &File{Source: text, Prefix: idl.Prefix(name) + "."})
}

// link fills in a file. Names may be used before they are defined, so it makes several passes.
func (l *loader) link(syntax *idl.File, file *File) (*scope, error) {
	file.Namespace = namespaceOf(syntax)
	file.definitions = map[string]*Decl{}
	file.types = map[string]*Type{}
	file.services = map[string]*Service{}
	s := &scope{
		loader:   l,
		file:     file,
		syntax:   syntax,
		included: map[string][]*scope{},
		named:    map[string]*idl.Definition{},
	}
	for _, header := range syntax.Headers {
		if err := s.addHeader(header); err != nil {
			return nil, err
		}
	}
	for _, pass := range []func(*idl.Definition) error{s.declare, s.define} {
		for _, definition := range syntax.Definitions {
			if err := pass(definition); err != nil {
				return nil, err
			}
		}
	}
	if err := s.evaluateValues(); err != nil {
		return nil, err
	}
	return s, file.chooseRecord()
}

func (s *scope) addHeader(h *idl.Header) error {
	var header compat.Attribute
	switch {
	case h.Include != nil:
		header = compat.Attribute{Name: "include", Value: h.Include.Text()}
		included, err := s.include(h)
		if err != nil {
			return err
		}
		if prefix := included.file.Prefix; !slices.Contains(s.included[prefix], included) {
			s.included[prefix] = append(s.included[prefix], included)
			s.file.Includes = append(s.file.Includes, included.file)
		}
	case h.CppInclude != nil:
		header = compat.Attribute{Name: "cpp_include", Value: h.CppInclude.Text()}
	case h.OldNamespace != nil:
		header = compat.Attribute{Name: h.OldNamespace.Keyword, Value: h.OldNamespace.Name}
		s.noteOutdated(h.Node, header.Name)
	case h.Namespace.Second == "":
		header = compat.Attribute{Name: "namespace", Value: h.Namespace.First}
		s.noteOutdated(h.Node, "a namespace without a language")
	default:
		header = compat.Attribute{Name: "namespace " + h.Namespace.First, Value: h.Namespace.Second}
	}
	s.file.Headers = append(s.file.Headers, header)
	return nil
}

// chooseRecord takes the marked struct. Without one it takes the first that no other holds,
// since Thrift files define the parts before the whole.
func (f *File) chooseRecord() error {
	var marked []*Type
	for _, t := range f.Structs {
		for _, field := range t.Fields {
			markNested(field.Type, t)
		}
		if t.IsMarkedRecord() {
			marked = append(marked, t)
		}
	}
	if len(marked) > 1 {
		message := fmt.Sprintf("both %s and %s are marked with %s; a schema has one record", marked[0].Name, marked[1].Name, recordAnnotation)
		return &compat.ParseError{Position: marked[1].Position, Message: message}
	}
	unlikely := func(t *Type) bool { return t.Nested || t.Keyword == "exception" }
	likely := slices.DeleteFunc(slices.Clone(f.Structs), unlikely)
	if candidates := slices.Concat(marked, likely, f.Structs); len(candidates) > 0 {
		f.Record = candidates[0]
	}
	f.RecordIsGuess = len(marked) == 0 && len(likely) > 1
	return nil
}

func markNested(t, holder *Type) {
	switch {
	case t == nil:
	case t.Kind == Struct:
		t.Nested = t.Nested || t != holder && t.File == holder.File
	default:
		markNested(t.Key, holder)
		markNested(t.Element, holder)
	}
}
