// Package files reads schemas from files. It works out a file's format, and finds
// the files that its imports, type names and $refs stand for.
//
// A [Reader] reads one file. If that is in a language that no registry takes, such as
// Avro IDL or YAML, its format translates it, and [File.Origin] leads back to the source.
//
// Names are resolved by the rules of each language, which a format tells as a [compat.Naming].
// [Link] looks on the disk around one file, a [Listing] first among the files of a manifest, and a
// [Tree] in a whole folder, on the disk or in a git revision.
//
// A schema's text decides which other files are read. So that it cannot ask for
// just any file, only regular files with a schema's extension are read that way.
package files

import (
	"context"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/schema/refs"
	"github.com/schemaregistry/schema-registry/internal/text/textfile"
)

// File is a schema's text with where it came from. A file that declares several schemas
// gives one File for each.
type File struct {
	Path   string
	Format compat.Format
	// Written is what the author wrote, as UTF-8 without a byte-order mark. It has the file's
	// line endings, except that bare carriage returns become "\n".
	Written  string
	Encoding textfile.Encoding
	// Text is the text to register. It is the same as Written, unless Language is set or the
	// linked file refers to itself by name.
	Text    string
	Outline compat.Outline
	// References is set by [Link], [Listing.Link] and [Tree.Link].
	References []Reference

	// Language is the title of the language that Text was translated from, such as "Avro IDL".
	// It is empty for a file that a registry takes as it is.
	Language string
	// Name, Main and Nested are those of the schema's [compat.Entry].
	Name         string
	Main, Nested bool
	// Inlined lists the paths of the files that the translation imported, directly or not.
	// Text holds what it needs of them, so they are no References.
	Inlined []string

	// inlinedTexts has the text of each of Inlined.
	inlinedTexts []string

	links compat.Links
	// given holds the references that need no search.
	given []Reference
	// faults says which of the file's own names could not be resolved.
	faults []error
	// localized holds the edits that took the file's own name out of Text.
	localized []compat.Replacement
	// laterName is the base name of the newest version, by which a copy still refers to itself.
	laterName string

	// origin is nil unless Language is set.
	origin func(compat.Position) compat.Origin
	// picked is the name that followed the path, if any.
	picked string
	// lineEnding is "\r\n" or "\r" if every line of the file ends so, and otherwise empty.
	lineEnding string
}

// Address is what [Reader.Read] takes to read this schema again, even after the file has
// gained other types.
func (f *File) Address() string {
	if f.Name == "" {
		return f.Path
	}
	return f.Path + "#" + f.Name
}

// Types lists the full names of the top-level types, which identify a schema that has moved.
func (f *File) Types() []string { return f.links.Types }

// Reference is a name in a schema with the file that it stands for.
type Reference struct {
	Name string
	File *File
}

// Closure lists a file's references, direct and indirect, in the order of
// [compat.Source.Imports].
func (f *File) Closure() []Reference {
	// Linked files have been read already, so no fetch can fail.
	imports, _ := refs.Closure(f, func(importer *File) (links []refs.Link[*File]) {
		for _, r := range importer.References {
			fetch := func() (*File, error) { return r.File, nil }
			links = append(links, refs.Link[*File]{Name: r.Name, Fetch: fetch})
		}
		return links
	})
	closure := make([]Reference, len(imports))
	for i, imported := range imports {
		closure[i] = Reference{Name: imported.Name, File: imported.Target}
	}
	return closure
}

// Source is the file's text with the texts of all its references.
func (f *File) Source() compat.Source {
	src := compat.Source{Text: f.Text}
	for _, r := range f.Closure() {
		src.Imports = append(src.Imports, compat.Import{Name: r.Name, Text: r.File.Text})
	}
	return src
}

// Parse parses a linked file as a new schema, or with lenient as an old one.
func (f *File) Parse(ctx context.Context, lenient bool) (compat.Schema, error) {
	src := f.Source()
	src.Lenient = lenient
	schema, err := f.Format.Parse(ctx, src)
	if err != nil {
		return nil, f.Locate(err)
	}
	return schema, nil
}
