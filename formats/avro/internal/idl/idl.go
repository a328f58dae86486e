// Package idl reads Avro IDL and Avro's JSON protocols, and writes each type that they
// declare as a schema that stands alone.
//
// Both languages are read into JSON values that know their origin. Every named type is
// kept in one table, and is a reference wherever it is used. Writing a schema puts each
// definition at its first use. Messages are read, but are part of no schema.
//
// Only the syntax and the names of types are checked here. Whether a schema is valid, its
// defaults for example, is for the parser of the written text to say.
package idl

import (
	"errors"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsonmap"
)

const (
	// maxDepth bounds the nesting of types and values in IDL, and that of imports.
	maxDepth = 200
	// maxDocuments and maxSourceBytes bound a document together with all that it imports.
	maxDocuments   = 2000
	maxSourceBytes = 8 << 20
)

// Read lists the schemas of an IDL document, in the protocol syntax or the schema syntax.
func Read(doc compat.Document, open compat.Opener) ([]compat.Entry, error) {
	return read(doc, open, (*library).readIDL)
}

// ReadProtocol lists the schemas of a protocol in JSON.
func ReadProtocol(doc compat.Document, open compat.Opener) ([]compat.Entry, error) {
	return read(doc, open, (*library).readProtocol)
}

// reader adds the types of a document in one language to a library.
type reader func(*library, compat.Document) error

// importKinds has the reader for each word that may follow "import".
func importKinds() map[string]reader {
	return map[string]reader{
		"idl":      (*library).readIDL,
		"protocol": (*library).readProtocol,
		"schema":   (*library).readSchema,
	}
}

// library holds the types of one document and of all that it imports.
type library struct {
	rootPath string
	// open is nil if imports are not to be followed.
	open compat.Opener
	// seen holds the paths of the documents so far, and sourceBytes their total length.
	seen        map[string]bool
	sourceBytes int
	// importDepth counts the documents that are being read.
	importDepth int

	byName map[string]*definition
	// types lists the definitions in their order, and repeats the later ones of the same names.
	types, repeats []*definition
	references     []*reference
	// nameBytes is the total length of the full names so far.
	nameBytes int
	// main is the type that the root document names after "schema", if any.
	main *value
}

func newLibrary(rootPath string, open compat.Opener) *library {
	return &library{rootPath: rootPath, open: open, seen: map[string]bool{}, byName: map[string]*definition{}}
}

func read(doc compat.Document, open compat.Opener, language reader) ([]compat.Entry, error) {
	l := newLibrary(doc.Path, open)
	if err := l.add(compat.Origin{Path: doc.Path}, doc, language); err != nil {
		return nil, err
	}
	if err := l.resolve(); err != nil {
		return nil, err
	}
	return l.declarations(), nil
}

// add reads a document unless it has been seen, so documents may import each other.
// at is the place of the import.
func (l *library) add(at compat.Origin, doc compat.Document, language reader) error {
	if l.seen[doc.Path] {
		return nil
	}
	l.seen[doc.Path] = true
	if err := l.spend(at, len(doc.Text)); err != nil {
		return err
	}
	switch {
	case len(l.seen) > maxDocuments:
		return jsonmap.Errorf(at, "more files are imported than the limit of %d", maxDocuments)
	case l.importDepth == maxDepth:
		return jsonmap.Errorf(at, "imports are nested deeper than the limit of %d", maxDepth)
	}
	l.importDepth++
	err := language(l, doc)
	l.importDepth--
	if invalid, ok := errors.AsType[*compat.ParseError](err); ok && invalid.Import == "" {
		invalid.Import = doc.Path
	}
	return err
}

// spend counts source text against maxSourceBytes.
func (l *library) spend(at compat.Origin, bytes int) error {
	l.sourceBytes += bytes
	if l.sourceBytes > maxSourceBytes {
		return jsonmap.Errorf(at, "with all that it imports and repeats, the file is over the limit of %d MiB", maxSourceBytes>>20)
	}
	return nil
}

// declarations lists the named types, after the main schema if that has no name.
func (l *library) declarations() []compat.Entry {
	nested := map[*definition]bool{}
	own := slices.DeleteFunc(slices.Clone(l.types), l.isImported)
	for _, d := range own {
		for _, used := range d.body.uses(nil) {
			nested[used] = nested[used] || used != d
		}
	}

	var declarations []compat.Entry
	var main *definition
	switch {
	case l.main == nil:
		main = soleRoot(own, nested)
	case l.main.reference != nil:
		main = l.main.reference.target
	default:
		declarations = append(declarations, compat.Entry{Main: true, Translate: l.main.translate})
		for _, used := range l.main.uses(nil) {
			nested[used] = true
		}
	}
	for _, d := range l.types {
		use := &value{at: d.body.at, reference: &reference{target: d}}
		declarations = append(declarations, compat.Entry{
			Name:      d.name.full(),
			Main:      d == main,
			Nested:    nested[d],
			Imported:  l.isImported(d),
			Translate: use.translate,
		})
	}
	return declarations
}

func (l *library) isImported(d *definition) bool { return d.body.at.Path != l.rootPath }

// soleRoot finds the one type that no other uses and that holds all the others. Only such
// a type can stand for its document, since a check of it leaves nothing out.
func soleRoot(types []*definition, nested map[*definition]bool) *definition {
	i := slices.IndexFunc(types, func(d *definition) bool { return !nested[d] })
	if i < 0 {
		return nil
	}
	reached := map[*definition]bool{}
	for queue := []*definition{types[i]}; len(queue) > 0; queue = queue[1:] {
		if d := queue[0]; !reached[d] {
			reached[d] = true
			queue = d.body.uses(queue)
		}
	}
	if slices.ContainsFunc(types, func(d *definition) bool { return !reached[d] }) {
		return nil
	}
	return types[i]
}
