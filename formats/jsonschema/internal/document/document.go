// Package document holds the JSON texts of a schema and its references, and
// finds what a $ref points at.
//
// Resolution follows Confluent and not the drafts, in the two ways of its two
// readers: the classic one for drafts 4, 6 and 7, and the modern one for
// 2019-09 and 2020-12. Only the texts in a [Set] are ever looked at; there is no
// code here that could open a file or a connection.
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

// Modern reports whether the draft takes the modern reader.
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
		if path, ok = strings.CutPrefix(url, "https://json-schema.org/"); !ok {
			return 0
		}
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
	return jsontree.Parse(strings.TrimPrefix(text, BOM), jsontree.Options{IgnoreTrailing: true, NonFinite: true, BoundNumbers: true})
}

// Stored appends a value as the registry stores it.
func Stored(dst []byte, v jsontree.Value) []byte {
	return jsontree.Style{Number: respell}.Append(dst, v)
}

// Normalized is a value as the registry stores it when normalizing.
func Normalized(v jsontree.Value) string {
	if v.Kind() == jsontree.String && len(v.Raw()) == len(v.Str())+2 && v.Raw()[0] == '"' {
		return v.Raw()
	}
	return string(jsontree.Style{Number: respell, SortKeys: true}.Append(nil, v))
}

func respell(dst []byte, number jsontree.Value) []byte {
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
	// lines is kept, since each of many unused definitions may have an error.
	lines *jsontree.Locator
	// draft is the one that the text is read by, and base its address.
	draft Draft
	base  string
	// ids finds a schema by its id or anchor. It is nil until it is needed.
	ids map[string]Site
}

// Site is a value in a document.
type Site struct {
	jsontree.Value
	Document *Document
	// base is the nearest id around the value, not counting its own.
	base string
}

// Draft is the draft that the site is read by.
func (s Site) Draft() Draft { return s.Document.draft }

// Enter is the site with its own id in force, as it is for all that it holds.
func (s Site) Enter() Site {
	if id := s.Get(s.Draft().IDKeyword()); id.Kind() == jsontree.String {
		s.base = resolve(s.base, id.Str())
	}
	return s
}

// At is the site of a value inside an entered site.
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

	// imports goes by name: resolved for the classic reader, as written for the
	// modern one.
	imports  map[string]*Document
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
	if main.Declared = DraftOf(root.Get("$schema").Str()); main.Declared != 0 {
		main.draft = main.Declared
	}
	if main.draft.Modern() {
		main.base, set.Root.base = modernBase, modernBase
		if err := main.indexModern(); err != nil {
			return nil, err
		}
	}
	return set, set.offer(src.Imports)
}

func (s *Set) offer(imports []compat.Import) error {
	if len(imports) == 0 {
		return nil
	}
	s.imports = make(map[string]*Document, len(imports))
	rootID := s.Root.Enter().base
	for _, imported := range imports {
		if fault := URIFault(imported.Name); fault != "" {
			return &compat.ParseError{Import: imported.Name, Message: "the name must be a URI reference, but " + fault}
		}
		key, base := imported.Name, resolve(modernBase, imported.Name)
		if !s.Root.Draft().Modern() {
			key = resolve(rootID, imported.Name)
			base = key
			if !strings.HasPrefix(strings.TrimLeft(imported.Text, BOM+" \t\r\n"), "{") {
				return &compat.ParseError{Import: imported.Name, Message: "before draft 2019-09, a referenced schema must be an object"}
			}
		}
		if s.imports[key] == nil {
			s.imports[key] = &Document{Name: imported.Name, text: imported.Text, base: base}
			s.Size += len(imported.Text)
		}
	}
	return nil
}

// open parses a reference, and settles its draft by its first referrer.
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
	d.Root, d.Declared, d.draft = root, DraftOf(declared.Str()), referrer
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

func (d *Document) site() Site { return Site{Value: d.Root, Document: d, base: d.base} }
