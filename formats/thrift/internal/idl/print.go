package idl

import (
	"cmp"
	"strings"
)

// Print gives a file in one layout, with its doc comments and no others. Registries store the
// result and a hash of it, so it must never change between releases.
func Print(f *File) string {
	p := printer{file: f}
	for _, h := range f.Headers {
		p.header(h)
	}
	for _, d := range f.Definitions {
		if p.out.Len() > 0 {
			p.write("\n")
		}
		p.definition(d)
	}
	return p.out.String()
}

const indent = "  "

type printer struct {
	file *File
	out  strings.Builder
}

func (p *printer) write(parts ...string) {
	for _, part := range parts {
		p.out.WriteString(part)
	}
}

func (p *printer) header(h *Header) {
	switch {
	case h.Include != nil:
		p.write("include ", h.Include.Quoted)
	case h.CppInclude != nil:
		p.write("cpp_include ", h.CppInclude.Quoted)
	case h.OldNamespace != nil:
		p.write(h.OldNamespace.Keyword, " ", h.OldNamespace.Name)
	case h.Namespace.Second == "":
		p.write("namespace ", h.Namespace.First)
		p.annotations(h.Namespace.Annotations)
		p.write(";") // Without it, the next word could be taken for the second.
	default:
		p.write("namespace ", h.Namespace.First, " ", h.Namespace.Second)
		p.annotations(h.Namespace.Annotations)
	}
	p.write("\n")
}

// startLine writes a node's doc comment, and then the margin of its first line.
func (p *printer) startLine(n Node, margin string) {
	switch doc := p.file.Doc(n).Text; {
	case strings.Contains(doc, "\n"):
		p.write(margin, "/**\n")
		for line := range strings.SplitSeq(doc, "\n") {
			p.write(margin, strings.TrimRight(" * "+line, " "), "\n")
		}
		p.write(margin, " */\n")
	case doc != "":
		p.write(margin, "/** ", doc, " */\n")
	}
	p.write(margin)
}

func (p *printer) definition(d *Definition) {
	p.startLine(d.Node, "")
	name := d.Name().Text
	switch {
	case d.Constant != nil:
		p.write("const ")
		p.fieldType(d.Constant.Type)
		p.write(" ", name, " = ")
		p.value(d.Constant.Value)
	case d.Typedef != nil:
		p.write("typedef ")
		p.fieldType(d.Typedef.Type)
		p.write(" ", name)
	case d.Enum != nil:
		p.write("enum ", name)
		block(p, d.Enum.Values, p.enumValue)
	case d.StringEnum != nil:
		p.write("senum ", name)
		block(p, d.StringEnum.Values, func(s *String) { p.write(indent, s.Quoted) })
	case d.Service != nil:
		p.write("service ", name)
		if d.Service.Extends != nil {
			p.write(" extends ", d.Service.Extends.Text)
		}
		block(p, d.Service.Methods, p.method)
	default:
		p.write(d.Struct.Keyword, " ", name)
		if d.Struct.XSDAll {
			p.write(" xsd_all")
		}
		block(p, d.Struct.Fields, func(f *Field) {
			p.startLine(f.Node, indent)
			p.field(f)
		})
	}
	p.annotations(d.Annotations)
	p.write("\n")
}

// block writes members in braces, one to a line. The comma keeps each apart from the next.
func block[T any](p *printer, members []T, write func(T)) {
	p.write(" {\n")
	for _, member := range members {
		write(member)
		p.write(",\n")
	}
	p.write("}")
}

// inline writes items on one line, between two brackets.
func inline[T any](p *printer, open string, items []T, write func(T), closer string) {
	p.write(open)
	for i, item := range items {
		if i > 0 {
			p.write(", ")
		}
		write(item)
	}
	p.write(closer)
}

func (p *printer) enumValue(v *EnumValue) {
	p.startLine(v.Node, indent)
	p.write(v.Name.Text)
	if v.Number != nil {
		p.write(" = ", v.Number.Text)
	}
	p.annotations(v.Annotations)
}

func (p *printer) method(m *Method) {
	p.startLine(m.Node, indent)
	if m.Oneway {
		p.write("oneway ")
	}
	p.fieldType(m.Result)
	inline(p, " "+m.Name.Text+"(", m.Arguments, p.field, ")")
	if len(m.Throws) > 0 {
		inline(p, " throws (", m.Throws, p.field, ")")
	}
	p.annotations(m.Annotations)
}

func (p *printer) field(f *Field) {
	if f.ID != nil {
		p.write(f.ID.Text, ": ")
	}
	if f.Requiredness != nil {
		p.write(f.Requiredness.Text, " ")
	}
	p.fieldType(f.Type)
	if f.ByReference {
		p.write(" &")
	}
	p.write(" ", f.Name.Text)
	if f.Default != nil {
		p.write(" = ")
		p.value(f.Default)
	}
	for _, flag := range f.XSDFlags {
		p.write(" ", flag)
	}
	if len(f.XSDAttributes) > 0 {
		inline(p, " xsd_attrs {", f.XSDAttributes, p.field, "}")
	}
	p.annotations(f.Annotations)
}

func (p *printer) fieldType(t *Type) {
	p.write(t.Name)
	if cppType := cmp.Or(t.CppTypeLast, t.CppType); cppType != nil {
		p.write(" cpp_type ", cppType.Quoted, " ")
	}
	if len(t.Arguments) > 0 {
		inline(p, "<", t.Arguments, p.fieldType, ">")
	}
	p.annotations(t.Annotations)
}

func (p *printer) value(v *Value) {
	switch {
	case v.IsList:
		inline(p, "[", v.List, p.value, "]")
	case v.IsMap:
		inline(p, "{", v.Entries, p.entry, "}")
	default:
		p.write(v.Tokens[0].Value)
	}
}

func (p *printer) entry(e *Entry) {
	p.value(e.Key)
	p.write(": ")
	p.value(e.Value)
}

func (p *printer) annotations(list []*Annotation) {
	if len(list) > 0 {
		inline(p, " (", list, p.annotation, ")")
	}
}

func (p *printer) annotation(a *Annotation) {
	p.write(a.Name)
	if a.Value != nil {
		p.write(" = ", a.Value.Quoted)
	}
}
