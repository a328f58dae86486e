package fix

import (
	"strings"

	"github.com/schemaregistry/schema-registry/formats/thrift/internal/idl"
	"github.com/schemaregistry/schema-registry/formats/thrift/internal/tree"
)

// restoreNeeds brings back the definitions that a piece of the old text names and the new one lacks.
// They go before the definition at an offset, since the compiler wants a name defined before its use.
func (e *editor) restoreNeeds(text string, offset int) {
	for _, word := range idl.Words(text) {
		name, _, _ := strings.Cut(word, ".")
		if e.file.Definition(name) == nil {
			e.restoreDefinition(e.old.Definition(name), offset)
		}
		if e.file.Constant(name) == nil {
			e.restoreDefinition(e.old.Constant(name), offset)
		}
	}
}

// restoreDefinition brings back a definition, which may be nil, with all that it needs.
func (e *editor) restoreDefinition(d *tree.Decl, offset int) {
	if d == nil || e.restored[d] {
		return
	}
	e.restored[d] = true
	e.restoreNeeds(d.Text(), offset)
	if offset == len(e.file.Source) {
		e.insert(offset, "\n"+d.Text()+"\n")
	} else {
		e.insert(offset, d.Text()+"\n\n")
	}
}

// restoreField adds a field of the old schema to a struct, as it was.
func (e *editor) restoreField(old *tree.Field, owner *tree.Type) {
	if e.restored[old.Decl] {
		return
	}
	e.restored[old.Decl] = true
	source := old.File.Source
	text := source[old.Span.Start:old.TypeAt.Start] + e.oldType(old) + source[old.TypeAt.End:old.Span.End]
	e.restoreNeeds(text, owner.Span.Start)
	var last *tree.Decl
	if len(owner.Fields) > 0 {
		last = owner.Fields[len(owner.Fields)-1].Decl
	}
	e.appendMember(owner.Close, last, text)
}

// restoreType gives a field of a struct the type of an old field.
func (e *editor) restoreType(f, old *tree.Field, owner *tree.Type) {
	text := e.oldType(old)
	e.restoreNeeds(text, owner.Span.Start)
	e.replace(f.TypeAt, text)
}

// oldType is an old field's type as it was written, or else written out, if that would now mean another type.
func (e *editor) oldType(old *tree.Field) string {
	written := old.File.Source[old.TypeAt.Start:old.TypeAt.End]
	for _, word := range idl.Words(written) {
		before, now := e.old.Type(word), e.file.Type(word)
		retyped := before != nil && now != nil && before.Label != now.Label
		// A typedef in an included file may have changed, too.
		if retyped || strings.Contains(word, ".") {
			return old.Type.Label
		}
	}
	return written
}
