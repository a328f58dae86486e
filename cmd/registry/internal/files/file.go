// Package files reads schemas from files. It works out a file's format, and finds
// the files that its imports, type names and $refs stand for.
//
// A name is looked for in three ways, and the first that finds a file wins: as
// a path, as something that a file defines, and by its last segment. [Link]
// looks on the disk around one file, and [Order] only among the files it is given.
// Neither knows one format from another: they use only a format's Outline.
//
// A schema's text decides which other files are read. So that it cannot ask for
// just any file, only regular files with a schema's extension are read that way.
package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/schema/refs"
	"github.com/schemaregistry/schema-registry/internal/text/textfile"
)

// maxFileBytes is far beyond what a registry takes, even in UTF-16.
const maxFileBytes = 64 << 20

// File is a schema's text with where it came from.
type File struct {
	Path   string
	Format compat.Format
	// Text is UTF-8 without a byte-order mark. It has the file's line endings, except
	// that bare carriage returns become "\n".
	Text     string
	Encoding textfile.Encoding
	Outline  compat.Outline
	// References is set by [Link] and [Order].
	References []Reference

	// lineEnding is "\r\n" or "\r" if every line of the file ends so, and otherwise empty.
	lineEnding string
}

// Reference is a name in a schema with the file that it stands for.
type Reference struct {
	Name string
	File *File
}

// Read reads a file in a format. If the format is nil, the file's extension selects it.
func Read(path string, format compat.Format) (*File, error) {
	data, err := readBounded(path)
	if err != nil {
		return nil, err
	}
	if format == nil {
		format = FormatOf(path)
	}
	if format == nil {
		return nil, fmt.Errorf("%s: %w", path, ErrUnknownFormat)
	}
	text, encoding, err := textfile.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if strings.TrimSpace(text) == "" {
		return nil, fmt.Errorf("%s: the file is empty; it should hold a schema", path)
	}
	f := &File{Path: path, Format: format, Text: text, Encoding: encoding, lineEnding: lineEndingOf(text)}
	if f.lineEnding == "\r" { // The parsers count lines, and end comments, only at "\n".
		f.Text = strings.ReplaceAll(text, "\r", "\n")
	}
	f.Outline, err = format.Outline(f.Text)
	if err != nil {
		return nil, f.Locate(err)
	}
	return f, nil
}

func lineEndingOf(text string) string {
	lineFeeds := strings.Count(text, "\n")
	switch {
	case lineFeeds == 0 && strings.Contains(text, "\r"):
		return "\r"
	case lineFeeds > 0 && strings.Count(text, "\r\n") == lineFeeds:
		return "\r\n"
	default:
		return ""
	}
}

// readBounded is [os.ReadFile] with a size limit, which also holds for a pipe.
func readBounded(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return nil, unreadable(path, err)
	}
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("%s: the file has over %d MiB, which is too much for a schema", path, maxFileBytes>>20)
	}
	return data, nil
}

// unreadable rewords the operating system's error, without the name of the call that failed.
func unreadable(path string, err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w; name a schema file", path, failure.Err)
	}
	return err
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
