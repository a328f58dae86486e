// Package files goes from files to schemas: it tells a file's format, and
// finds the files that its imports, type names and $refs stand for.
//
// A name is looked for in three ways, and the first that finds a file wins: as
// a path, as something that a file defines, and by its last segment. [Link]
// looks on the disk around one file, and [Order] only among those it is given.
// Neither knows one format from another; a format's Outline says it all.
//
// A schema's text picks which other files are read, so only regular files with
// a schema's extension ever are.
package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/schema/formats"
	"github.com/schemaregistry/schema-registry/internal/schema/refs"
	"github.com/schemaregistry/schema-registry/internal/text/textfile"
)

// maxFileBytes is far beyond what a registry takes, even in UTF-16.
const maxFileBytes = 64 << 20

// File is a schema's text with where it came from.
type File struct {
	Path   string
	Format compat.Format
	// Text is UTF-8 without a mark. It has the file's line endings, unless they
	// are bare carriage returns.
	Text     string
	Encoding textfile.Encoding
	Outline  compat.Outline
	// References is set by [Link] and [Order].
	References []Reference

	// lineEnd is what ends each of the file's lines, if that is not "\n".
	lineEnd string
}

// Reference is a name in a schema with the file that it stands for.
type Reference struct {
	Name string
	File *File
}

// Named finds a format by its schemaType or extension, in any letter case.
func Named(name string) (compat.Format, error) {
	var known []string
	for _, format := range formats.All() {
		if strings.EqualFold(format.Name(), name) || hasExtension(format, "."+name) {
			return format, nil
		}
		known = append(known, strings.ToLower(format.Name()))
	}
	return nil, fmt.Errorf("%.80q is not a schema type; use one of %s", name, strings.Join(known, ", "))
}

// FormatOf tells a format by a file's extension, in any letter case. It is nil
// for an unknown one.
func FormatOf(path string) compat.Format {
	for _, format := range formats.All() {
		if hasExtension(format, path) {
			return format
		}
	}
	return nil
}

func hasExtension(format compat.Format, path string) bool {
	return slices.Contains(format.Extensions(), strings.ToLower(filepath.Ext(path)))
}

// ErrUnknownFormat is wrapped by the error for a file whose name tells no format.
var ErrUnknownFormat = errors.New("the extension tells no schema type")

// Read reads a file in a format, or with nil in that of its extension.
func Read(path string, format compat.Format) (*File, error) {
	data, err := readBounded(path)
	if err != nil {
		return nil, err
	}
	f := &File{Path: path, Format: format}
	if format == nil {
		if f.Format = FormatOf(path); f.Format == nil {
			return nil, fmt.Errorf("%s: %w", path, ErrUnknownFormat)
		}
	}
	if f.Text, f.Encoding, err = textfile.Decode(data); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	switch breaks := strings.Count(f.Text, "\n"); {
	case breaks == 0 && strings.Contains(f.Text, "\r"):
		f.Text, f.lineEnd = strings.ReplaceAll(f.Text, "\r", "\n"), "\r"
	case breaks > 0 && strings.Count(f.Text, "\r\n") == breaks:
		f.lineEnd = "\r\n"
	}
	if strings.TrimSpace(f.Text) == "" {
		return nil, fmt.Errorf("%s: the file is empty; it should hold a schema", path)
	}
	if f.Outline, err = f.Format.Outline(f.Text); err != nil {
		return nil, f.Blame(err)
	}
	return f, nil
}

func readBounded(path string) ([]byte, error) {
	file, err := os.Open(path)
	var data []byte
	if err == nil {
		defer file.Close()
		data, err = io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("%s: %w; name a schema file", path, failure.Err)
	}
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("%s: the file has over %d MiB, which is too much for a schema", path, maxFileBytes>>20)
	}
	return data, err
}

// Closure lists a file's references, direct and indirect, in the order of
// [compat.Source.Imports].
func (f *File) Closure() []Reference {
	imports, _ := refs.Closure(f, func(user *File) (links []refs.Link[*File]) { // Linked files are read already.
		for _, r := range user.References {
			links = append(links, refs.Link[*File]{Name: r.Name, Fetch: func() (*File, error) { return r.File, nil }})
		}
		return links
	})
	closure := make([]Reference, len(imports))
	for i, imported := range imports {
		closure[i] = Reference{Name: imported.Name, File: imported.Target}
	}
	return closure
}

// Source is the file's text with those behind its references.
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
		return nil, f.Blame(err)
	}
	return schema, nil
}

// Fault is a file that is no valid schema.
type Fault struct {
	Path     string
	Position compat.Position
	Message  string
}

// Error starts with the place, as compilers write it.
func (f *Fault) Error() string {
	if f.Position.Line == 0 {
		return f.Path + ": " + f.Message
	}
	return fmt.Sprintf("%s:%d:%d: %s", f.Path, f.Position.Line, max(f.Position.Column, 1), f.Message)
}

// Blame turns a format's refusal of the file into a [*Fault] of the file that
// holds the cause, and passes any other error on.
func (f *File) Blame(err error) error {
	refusal, ok := errors.AsType[*compat.ParseError](err)
	if !ok {
		return err
	}
	fault := &Fault{f.Path, refusal.Position, fmt.Sprintf("invalid %s schema: %s", f.Format.Name(), refusal.Message)}
	for _, r := range f.Closure() {
		if r.Name == refusal.Import {
			fault.Path = r.File.Path
		}
	}
	return fault
}

// Rewrite replaces the file's text, in its encoding and with its line endings.
// The file is never seen half written.
func (f *File) Rewrite(text string) error {
	saved := text
	if f.lineEnd != "" {
		saved = strings.NewReplacer("\r\n", f.lineEnd, "\n", f.lineEnd).Replace(text)
	}
	if err := replace(f.Path, f.Encoding.Encode(saved)); err != nil {
		return fmt.Errorf("%s cannot be rewritten, and is as it was: %w", f.Path, err)
	}
	f.Text = text
	return nil
}

func replace(link string, data []byte) error {
	path, err := filepath.EvalSymlinks(link)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() || info.Mode().Perm()&0o200 == 0 {
		return errors.New("it is not a writable file")
	}
	next, err := os.CreateTemp(filepath.Dir(path), ".fix-*")
	if err != nil {
		return err
	}
	defer os.Remove(next.Name())
	_, err = next.Write(data)
	if err := errors.Join(err, next.Chmod(info.Mode().Perm()), next.Sync(), next.Close()); err != nil {
		return err
	}
	return os.Rename(next.Name(), path)
}
