// Package document holds the JSON texts of a schema and its references, and finds what
// a $ref points at.
//
// Resolution follows Confluent and not the drafts. Confluent loads schemas in two
// ways, which resolve differently: the "classic" loader takes drafts 4, 6 and 7, and
// the "modern" loader takes 2019-09 and 2020-12. Only the texts in a [Set] are ever
// looked at; there is no code here that could open a file or a connection.
package document

import (
	"errors"
	"fmt"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/decimal"
)

// Draft is an edition of JSON Schema. Later ones compare greater.
type Draft uint8

// The drafts that are told apart.
const (
	Draft4 Draft = iota + 1
	Draft6
	Draft7
	Draft2019
	Draft2020
)

// Modern reports whether the draft is 2019-09 or later, and so takes the modern
// loader.
func (d Draft) Modern() bool { return d >= Draft2019 }

// IDKeyword is the keyword that gives a schema its address.
func (d Draft) IDKeyword() string {
	if d == Draft4 {
		return "id"
	}
	return "$id"
}

// DraftOf is the draft that a $schema names, or 0.
func DraftOf(url string) Draft {
	path, ok := strings.CutPrefix(url, "http://json-schema.org/")
	if !ok {
		path, ok = strings.CutPrefix(url, "https://json-schema.org/")
	}
	if !ok {
		return 0
	}
	switch exact := strings.TrimSuffix(path, "#"); {
	case exact == "draft/2020-12/schema":
		return Draft2020
	case exact == "draft/2019-09/schema":
		return Draft2019
	case strings.HasPrefix(path, "draft-07/schema"):
		return Draft7
	case strings.HasPrefix(path, "draft-06/schema"):
		return Draft6
	case strings.HasPrefix(path, "draft-04/schema"), strings.HasPrefix(path, "schema"):
		return Draft4
	}
	return 0
}

// BOM is the byte-order mark, which a text may start with. Offsets count from
// after it.
const BOM = "\uFEFF"

// ParseJSON reads the first JSON value of a text.
func ParseJSON(text string) (jsontree.Value, error) {
	options := jsontree.Options{IgnoreTrailing: true, NonFinite: true, BoundNumbers: true}
	return jsontree.Parse(strings.TrimPrefix(text, BOM), options)
}

// Stored appends a value as the registry stores it.
func Stored(dst []byte, v jsontree.Value) []byte {
	return jsontree.Style{Number: appendNumber}.Append(dst, v)
}

// Normalized is a value as the registry stores it when normalizing.
func Normalized(v jsontree.Value) string {
	plainString := v.Kind() == jsontree.String && len(v.Raw()) == len(v.Str())+2 && v.Raw()[0] == '"'
	if plainString { // It has no escapes, so it is already normalized.
		return v.Raw()
	}
	return string(jsontree.Style{Number: appendNumber, SortKeys: true}.Append(nil, v))
}

// appendNumber prints a number as Java's BigDecimal does, which is how Confluent stores it.
func appendNumber(dst []byte, number jsontree.Value) []byte {
	return decimal.Parse(number.Raw()).Append(dst)
}

// Document is the schema's own text, or one of its references.
type Document struct {
	// Name is the name of the reference.
	Name string
	// Main is set for the schema's own text.
	Main bool
	Root jsontree.Value
	// Declared is the draft that the root names, or 0.
	Declared Draft

	text string
	// lines is made on the first error and then kept, because each of many unused
	// definitions may have an error.
	lines *jsontree.Locator
	// draft is the draft that the text is read by, and base is the address that its
	// relative $refs start from.
	draft Draft
	base  string
	// ids finds a schema by its id or anchor. It is nil until it is needed.
	ids map[string]Site
}

// Site is a JSON value together with its document and its base address, which is all
// that a $ref in it needs to be resolved.
type Site struct {
	jsontree.Value
	Document *Document
	// base is the nearest id around the value, not counting its own.
	base string
}

// Draft is the draft that the site is read by.
func (s Site) Draft() Draft { return s.Document.draft }

// Enter returns the site with its own id applied to the base address. Call it before
// [Site.At], because an id applies to everything inside its schema.
func (s Site) Enter() Site {
	if id := s.Get(s.Draft().IDKeyword()); id.Kind() == jsontree.String {
		s.base = resolve(s.base, id.Str())
	}
	return s
}

// At returns the site of a value inside s, which must have been entered.
func (s Site) At(v jsontree.Value) Site {
	s.Value = v
	return s
}

// Errorf is a [*compat.ParseError] at a value of the site's document.
func (s Site) Errorf(at jsontree.Value, format string, args ...any) error {
	if s.Document.lines == nil {
		s.Document.lines = jsontree.NewLocator(strings.TrimPrefix(s.Document.text, BOM))
	}
	return &compat.ParseError{
		Import:   s.Document.Name,
		Position: s.Document.lines.Position(at.Start()),
		Message:  fmt.Sprintf(format, args...),
	}
}

// Set is a schema with its references, which it parses when they are first
// used. It is not safe for concurrent use.
type Set struct {
	// Root is the schema itself.
	Root Site
	// Size is the length of all the texts.
	Size int

	// imports holds the references by name. The classic loader resolves each name against
	// the root's id, and the modern loader takes it as written.
	imports map[string]*Document
	// elements caches the arrays that JSON pointers have indexed.
	elements map[jsontree.Value][]jsontree.Value
}

// modernBase stands in for a missing $id, so that a resolved $ref never equals
// a relative name.
const modernBase = "schema://registry/"

// Open parses a source.
func Open(src compat.Source) (*Set, error) {
	root, err := ParseJSON(src.Text)
	if err != nil {
		return nil, err
	}
	return NewSet(src, root)
}

// NewSet takes a source and the result of [ParseJSON] on its text.
func NewSet(src compat.Source, root jsontree.Value) (*Set, error) {
	main := &Document{Main: true, Root: root, text: src.Text, draft: Draft7}
	set := &Set{Root: Site{Value: root, Document: main}, Size: len(src.Text)}
	if declared := root.Get("$schema"); declared.Exists() && declared.Kind() != jsontree.String {
		return nil, set.Root.Errorf(declared, "$schema must be a string, but is %s", declared.Kind())
	}
	main.Declared = DraftOf(root.Get("$schema").Str())
	if main.Declared != 0 {
		main.draft = main.Declared
	}
	if main.draft.Modern() {
		main.base, set.Root.base = modernBase, modernBase
		if err := main.indexModern(); err != nil {
			return nil, err
		}
	}
	return set, set.addImports(src.Imports)
}

// addImports adds the references to the set, unparsed. Of two with the same name, the first
// wins.
func (s *Set) addImports(imports []compat.Import) error {
	if len(imports) == 0 {
		return nil
	}
	s.imports = make(map[string]*Document, len(imports))
	rootID := s.Root.Enter().base
	for _, imported := range imports {
		if problem := URIProblem(imported.Name); problem != "" {
			return &compat.ParseError{Import: imported.Name, Message: "the name must be a URI reference, but " + problem}
		}
		key, base := imported.Name, resolve(modernBase, imported.Name)
		if !s.Root.Draft().Modern() {
			key = resolve(rootID, imported.Name)
			base = key
			if !strings.HasPrefix(strings.TrimLeft(imported.Text, BOM+" \t\r\n"), "{") {
				message := "before draft 2019-09, a referenced schema must be an object"
				return &compat.ParseError{Import: imported.Name, Message: message}
			}
		}
		if s.imports[key] == nil {
			s.imports[key] = &Document{Name: imported.Name, text: imported.Text, base: base}
			s.Size += len(imported.Text)
		}
	}
	return nil
}

// open parses a reference on its first use. Its draft may depend on the draft of the
// schema that first refers to it.
func (d *Document) open(referrer Draft) error {
	if d.Root.Exists() {
		return nil
	}
	root, err := ParseJSON(d.text)
	if refusal, ok := errors.AsType[*compat.ParseError](err); ok {
		refusal.Import = d.Name
		return refusal
	}
	declared := root.Get("$schema")
	d.Root = root
	d.Declared = DraftOf(declared.Str())
	d.draft = referrer
	switch {
	case referrer.Modern():
		return d.indexModern()
	case d.Declared != 0 && !d.Declared.Modern():
		d.draft = d.Declared
	case referrer == Draft4 && declared.Exists():
		return d.site().Errorf(declared, "a draft 4 schema can only refer to drafts 4, 6 and 7")
	}
	return nil
}

// site returns the site of the document's root.
func (d *Document) site() Site { return Site{Value: d.Root, Document: d, base: d.base} }
