package text

import (
	"slices"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// Print writes a file in Confluent's stored layout. The layout is frozen: the
// GUIDs in Kafka headers are digests of it.
func Print(f *tree.File) string {
	var p printer
	if f.Syntax != "" {
		p.line(`syntax = "`, f.Syntax, `";`)
	}
	if f.Package != "" {
		p.line("package ", f.Package, ";")
	}
	p.section(len(f.Imports) > 0)
	// Plain imports come first, and public ones after them.
	for _, public := range [...]bool{false, true} {
		for _, i := range f.Imports {
			if i.Public == public {
				p.line("import ", when(public, "public "), quote(i.Path), ";")
			}
		}
	}
	section(&p, f.Options, p.optionStatement)
	p.types(&f.Scope)
	section(&p, f.Extends, p.extend)
	section(&p, f.Services, p.service)
	return strings.Clone(p.out.String())
}

// PrintValue writes the value of an option.
func PrintValue(v tree.Value) string {
	var p printer
	p.value(v)
	return p.out.String()
}

// PrintReserved writes a reserved statement.
func PrintReserved(r tree.Ranges) string {
	var p printer
	p.ranges("reserved ", r)
	return strings.TrimSuffix(p.out.String(), "\n")
}

// printer builds the stored text. It indents every line that it starts, even an empty one,
// because Confluent does.
type printer struct {
	out     strings.Builder
	depth   int
	midLine bool
}

// when returns text if the condition holds, and otherwise "".
func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func decimal(n int32) string { return strconv.Itoa(int(n)) }

// write appends to the current line, and indents it first if it is new.
func (p *printer) write(parts ...string) {
	if !p.midLine {
		for range p.depth {
			p.out.WriteString("  ")
		}
	}
	p.midLine = true
	for _, part := range parts {
		p.out.WriteString(part)
	}
}

// line appends to the current line and ends it.
func (p *printer) line(parts ...string) {
	p.write(parts...)
	p.out.WriteByte('\n')
	p.midLine = false
}

// section starts a section with a line break, if the section has any content. The break is
// indented like the enclosing block.
func (p *printer) section(present bool) {
	if present {
		depth := p.depth
		p.depth = max(0, depth-1)
		p.line()
		p.depth = depth
	}
}

// section prints a list of declarations as one section.
func section[T any](p *printer, items []T, each func(T)) {
	p.section(len(items) > 0)
	for _, item := range items {
		each(item)
	}
}

// open starts a block in braces. The block's first section ends the line.
func (p *printer) open(header ...string) {
	p.write(header...)
	p.write(" {")
	p.depth++
}

// close ends a block, and writes after behind the brace.
func (p *printer) close(after string) {
	p.depth--
	p.line("}", after)
}

// types prints a scope's messages and then its enums, as one section.
func (p *printer) types(s *tree.Scope) {
	p.section(len(s.Messages)+len(s.Enums) > 0)
	for _, m := range s.Messages {
		p.message(m)
	}
	for _, e := range s.Enums {
		p.enum(e)
	}
}

// message prints a message, with its sections in Confluent's order rather than the source's.
func (p *printer) message(m *tree.Message) {
	p.open("message ", m.Name)
	section(p, m.Reserved, func(r tree.Ranges) { p.ranges("reserved ", r) })
	section(p, m.Options, p.optionStatement)
	section(p, m.Fields, p.field)
	section(p, m.Oneofs, p.oneof)
	section(p, m.Groups, p.group)
	section(p, m.Extensions, func(r tree.Ranges) { p.ranges("extensions ", r) })
	section(p, m.Extends, p.extend)
	p.types(&m.Scope)
	p.close("")
}

// oneof prints a oneof. A nil oneof is one that normalizing has dropped: it prints nothing,
// but has made the caller start a section, as Confluent does.
func (p *printer) oneof(o *tree.Oneof) {
	if o == nil {
		return
	}
	p.open("oneof ", o.Name)
	section(p, o.Options, p.optionStatement)
	section(p, o.Fields, p.field)
	section(p, o.Groups, p.group)
	p.close("")
}

func (p *printer) label(l tree.Label) {
	p.write(l.String(), when(l != tree.NoLabel, " "))
}

func (p *printer) field(f *tree.Field) {
	p.label(f.Label)
	if f.Key != 0 {
		p.write("map<", f.Key.String(), ", ", f.Type.Name, ">")
	} else {
		p.write(f.Type.Name)
	}
	p.write(" ", f.Name, " = ", decimal(f.Number))
	p.end(f.Options)
}

func (p *printer) group(f *tree.Field) {
	p.label(f.Label)
	p.open("group ", f.Name, " = ", decimal(f.Number))
	section(p, f.Type.Message.Fields, p.field)
	p.close("")
}

func (p *printer) extend(e *tree.Extend) {
	p.open("extend ", e.Target.Name)
	section(p, e.Fields, p.field)
	p.close("")
}

// enum prints an enum. Unlike a message, its whole body is one section.
func (p *printer) enum(e *tree.Enum) {
	p.open("enum ", e.Name)
	p.section(len(e.Reserved)+len(e.Options)+len(e.Values) > 0)
	for _, r := range e.Reserved {
		p.ranges("reserved ", r)
	}
	for _, option := range e.Options {
		p.optionStatement(option)
	}
	for _, value := range e.Values {
		p.write(value.Name, " = ", decimal(value.Number))
		p.end(value.Options)
	}
	p.close("")
}

// ranges prints a reserved or an extensions statement.
func (p *printer) ranges(keyword string, r tree.Ranges) {
	p.write(keyword)
	for i, item := range r.Items {
		p.write(when(i > 0, ", "))
		switch {
		case item.Kind == tree.OneName:
			p.write(quote(item.Name))
		case item.Kind == tree.OneNumber:
			p.write(decimal(item.From))
		case item.To >= tree.MaxNumber:
			p.write(decimal(item.From), " to max")
		default:
			p.write(decimal(item.From), " to ", decimal(item.To))
		}
	}
	p.end(r.Options)
}

func (p *printer) service(s *tree.Service) {
	p.open("service ", s.Name)
	section(p, s.Options, p.optionStatement)
	section(p, s.Methods, p.method)
	p.close("")
}

func (p *printer) method(m *tree.Method) {
	p.write("rpc ", m.Name, " (", when(m.StreamsInput, "stream "), m.Input.Name,
		") returns (", when(m.StreamsOutput, "stream "), m.Output.Name, ")")
	if len(m.Options) == 0 {
		p.line(";")
		return
	}
	p.open()
	section(p, m.Options, p.optionStatement)
	p.close(";")
}

// end finishes a statement, with its options in brackets.
func (p *printer) end(options []tree.Option) {
	if len(options) > 0 {
		p.write(" ")
		inBrackets(p, options, p.option)
	}
	p.line(";")
}

// inBrackets prints a list in square brackets: a single item on the current line, and any
// other number of items on lines of their own.
func inBrackets[T any](p *printer, items []T, each func(T)) {
	if len(items) != 1 {
		onLines(p, "[", "]", items, each)
		return
	}
	p.write("[")
	each(items[0])
	p.write("]")
}

// onLines prints items between brackets, one to a line and separated by commas.
func onLines[T any](p *printer, opening, closing string, items []T, each func(T)) {
	p.line(opening)
	p.depth++
	for i, item := range items {
		each(item)
		p.line(when(i < len(items)-1, ","))
	}
	p.depth--
	p.write(closing)
}

func (p *printer) optionStatement(o tree.Option) {
	p.write("option ")
	p.option(o)
	p.line(";")
}

// option prints "name = value", without a keyword or a semicolon.
func (p *printer) option(o tree.Option) {
	for i, part := range slices.Insert(slices.Clip(o.Path), 0, o.Name) {
		p.write(when(i > 0, "."), when(part.Custom, "("), part.Text, when(part.Custom, ")"))
	}
	p.write(" = ")
	if o.Value.Kind == tree.List {
		inBrackets(p, o.Value.Items, p.value)
	} else {
		p.value(o.Value)
	}
}

// value prints an option's value. Lists and literals have one item to a line.
func (p *printer) value(v tree.Value) {
	switch v.Kind {
	case tree.Word:
		p.write(v.Text)
	case tree.Quoted:
		p.write(quote(v.Text))
	case tree.List:
		onLines(p, "[", "]", v.Items, p.value)
	case tree.Literal:
		onLines(p, "{", "}", v.Items, func(item tree.Value) {
			p.write(when(item.Key.Custom, "["), item.Key.Text, when(item.Key.Custom, "]"), ": ")
			p.value(item)
		})
	}
}
