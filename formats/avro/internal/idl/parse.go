package idl

import (
	"cmp"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
)

// parser reads one IDL document into a library. Its methods return no errors; see [lexer].
type parser struct {
	*lexer
	library *library
	// namespace is the one that names without a dot belong to.
	namespace string
	depth     int
	// hasHeader is set once "protocol", "namespace", "schema" or "import" has been read.
	hasHeader bool
}

func (l *library) readIDL(doc compat.Document) error {
	p := &parser{lexer: newLexer(doc), library: l}
	p.document()
	return p.err
}

// Recognize reports whether a text is IDL. A bare enum is not enough, since many languages
// write one alike.
func Recognize(text string) bool {
	if len(text) > maxSourceBytes {
		return false
	}
	p := &parser{lexer: newLexer(compat.Document{Text: text}), library: newLibrary("", nil)}
	p.document()
	return p.err == nil && p.hasHeader
}

// accept takes the next token if it is the given keyword or punctuation.
func (p *parser) accept(text string) bool {
	if p.next.text != text {
		return false
	}
	p.take()
	return true
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.fail(p.next.at, "expected %q, not %s", text, p.next)
	}
}

// name reads a name, and removes its backticks. what names it for an error.
func (p *parser) name(what string) *value {
	t := p.take()
	if t.kind != wordToken {
		p.fail(t.at, "expected %s, not %s", what, t)
	}
	return stringAt(t.at, strings.ReplaceAll(t.text, "`", ""))
}

// list reads items with commas between them, and then the closer.
func (p *parser) list(closer string, item func()) {
	if p.accept(closer) {
		return
	}
	item()
	for p.accept(",") {
		item()
	}
	if !p.accept(closer) {
		p.fail(p.next.at, `expected "," or %q, not %s`, closer, p.next)
	}
}

// block reads items between braces.
func (p *parser) block(item func()) {
	p.expect("{")
	for p.next.text != "}" && p.next.kind != endToken {
		item()
	}
	p.expect("}")
}

// nest counts a level of nesting, until the function that it returns is called.
func (p *parser) nest() (leave func()) {
	p.depth++
	if p.depth > maxDepth {
		p.fail(p.next.at, "this is nested deeper than the limit of %d", maxDepth)
	}
	return func() { p.depth-- }
}

// document reads a protocol, or the declarations of the schema syntax.
func (p *parser) document() {
	if p.accept("namespace") {
		p.hasHeader = true
		p.namespace = p.name("a namespace").text
		p.expect(";")
	}
	if p.accept("schema") {
		p.hasHeader = true
		main := p.typ(p.annotations()).withDefault(nil)
		p.expect(";")
		if p.doc.Path == p.library.rootPath {
			p.library.main = main
		}
	}
	for first := !p.hasHeader; p.next.kind != endToken; first = false {
		doc := p.next.doc
		notes := p.annotations()
		if first && p.accept("protocol") {
			p.protocol(notes)
		} else if !p.declaration(doc, notes) {
			p.fail(p.next.at, "expected a record, an error, an enum, a fixed or an import, not %s", p.next)
		}
	}
}

// protocol reads what follows the word "protocol", which is the rest of the document.
func (p *parser) protocol(notes annotations) {
	p.hasHeader = true
	p.namespace = p.qualify(p.name("the protocol's name"), &notes).namespace
	p.block(func() {
		doc := p.next.doc
		notes := p.annotations()
		if !p.declaration(doc, notes) {
			p.message()
		}
	})
	if p.next.kind != endToken {
		p.fail(p.next.at, "expected the end of the file after the protocol, not %s", p.next)
	}
}

// declaration reads an import or a named type, and reports false if neither comes next.
func (p *parser) declaration(doc *value, notes annotations) bool {
	switch p.next.text {
	case "import":
		if len(notes) > 0 {
			p.fail(notes[0].at, "an import takes no annotations")
		}
		p.importStatement()
	case "record", "error", "enum", "fixed":
		p.namedType(doc, notes)
	default:
		return false
	}
	return true
}

func (p *parser) importStatement() {
	p.hasHeader = true
	p.expect("import")
	kind := p.take()
	language := importKinds()[kind.text]
	if language == nil {
		p.fail(kind.at, `expected "idl", "protocol" or "schema" after "import", not %s`, kind)
	}
	file := p.quoted("a file name in quotes")
	p.expect(";")
	if p.err != nil || p.library.open == nil {
		return
	}
	doc, err := p.library.open(p.doc.Path, file.text)
	if err != nil {
		p.fail(file.at, "%.200q cannot be imported: %v", file.text, err)
		return
	}
	p.stop(p.library.add(file.at, doc, language))
}

// message reads a message of a protocol. Only the names that it uses are kept, to be checked.
func (p *parser) message() {
	if !p.accept("void") {
		p.typ(nil)
	}
	p.name("the message's name")
	if !p.accept("(") {
		p.fail(p.next.at, `expected "(", not %s; outside a record, a type and a name start a message`, p.next)
	}
	p.list(")", func() { p.variable(p.typ(p.annotations()), nil) })
	if !p.accept("throws") {
		p.accept("oneway")
		p.expect(";")
		return
	}
	p.list(";", func() {
		thrown := p.name("the name of an error")
		p.library.refer(thrown.at, p.namespace, thrown.text)
	})
}

// namedType reads a record, an error, an enum or a fixed.
func (p *parser) namedType(doc *value, notes annotations) {
	keyword := p.take()
	written := p.name("the " + keyword.text + "'s name")
	d := &definition{name: p.qualify(written, &notes), nameAt: written.at, body: objectAt(keyword.at, "type", keyword.text)}
	d.body.add("doc", doc)
	switch keyword.text {
	case "enum":
		p.enum(d.body)
	case "fixed":
		p.expect("(")
		d.body.add("size", p.integer("the size in bytes"))
		p.expect(")")
		p.expect(";")
	default:
		outer := p.namespace
		p.namespace = d.name.namespace
		d.body.add("fields", p.fields(written.at))
		p.namespace = outer
	}
	aliases := notes.remove("aliases")
	p.annotate(d.body, notes, typeKeys)
	d.body.add("aliases", aliases)
	p.stop(p.library.define(d))
}

func (p *parser) enum(body *value) {
	symbols := arrayAt(body.at)
	p.expect("{")
	p.list("}", func() {
		p.annotations() // A schema has no place for those of a symbol.
		symbols.elements = append(symbols.elements, p.name("a symbol"))
	})
	body.add("symbols", symbols)
	if p.accept("=") {
		body.add("default", p.name("the default symbol"))
		p.expect(";")
	}
}

// fields reads the body of a record. One declaration may name several fields, as in "int x, y;".
func (p *parser) fields(at compat.Origin) *value {
	fields := arrayAt(at)
	p.block(func() {
		doc := p.next.doc
		start := p.offset
		typ := p.typ(p.annotations())
		typeBytes := p.offset - start
		fields.elements = append(fields.elements, p.variable(typ, doc))
		for p.accept(",") {
			p.stop(p.library.spend(p.next.at, typeBytes)) // The field repeats the type.
			fields.elements = append(fields.elements, p.variable(typ, doc))
		}
		p.expect(";")
	})
	return fields
}

// variable reads the name of a field with its annotations and its default. A doc comment
// right before them wins over doc, which is the one before the type.
func (p *parser) variable(typ fieldType, doc *value) *value {
	doc = cmp.Or(p.next.doc, doc)
	notes := p.annotations()
	written := p.name("the field's name")
	var defaultValue *value
	if p.accept("=") {
		defaultValue = p.literal()
	}
	field := objectAt(written.at, "name", written.text)
	field.add("type", typ.withDefault(defaultValue))
	field.add("doc", doc)
	field.add("default", defaultValue)
	field.add("order", notes.remove("order"))
	field.add("aliases", notes.remove("aliases"))
	p.annotate(field, notes, fieldKeys)
	return field
}
