package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/text/textfile"
)

// maxFileBytes is far beyond what a registry takes, even in UTF-16.
const maxFileBytes = 64 << 20

// Reader reads the schemas in a file. The zero value reads from the disk.
type Reader struct {
	// FS, if set, holds all files, and paths are relative to its root. No import can leave it,
	// provided that it follows no link to the outside; that of an [os.Root] does not.
	FS fs.FS
	// Dir, if set, is what paths start with in place of the root of FS.
	Dir string
	// Include lists the directories where the imports of a translated file, such as Avro IDL,
	// are looked for if they are not beside it.
	Include []string
}

// Read reads one schema from the disk, as [Reader.Read] does.
func Read(path string, format compat.Format) (*File, error) { return Reader{}.Read(path, format) }

// Read reads one schema. In a file that declares several, a name after the path picks one,
// as in "orders.avdl#Order". If the format is nil, the file's extension selects it, and in
// a file without an extension the text does.
func (r Reader) Read(address string, format compat.Format) (*File, error) {
	path, name := r.Split(address)
	return r.read(path, format, choice{name: name, required: true})
}

func (r Reader) read(path string, format compat.Format, wanted choice) (*File, error) {
	f, err := r.load(path, format)
	if err != nil {
		return nil, err
	}
	declarations, err := r.declarations(f)
	if err != nil {
		return nil, err
	}
	picked, err := wanted.pick(path, declarations)
	if err != nil {
		return nil, err
	}
	f.picked = wanted.name
	return f.schema(picked)
}

// ReadAll reads every schema that a file declares, in their order, without those that it only
// imports. Most files have exactly one; an Avro protocol may have none.
func (r Reader) ReadAll(path string, format compat.Format) ([]*File, error) {
	f, err := r.load(path, format)
	if err != nil {
		return nil, err
	}
	declarations, err := r.declarations(f)
	if err != nil {
		return nil, err
	}
	var schemas []*File
	size := 0
	for _, d := range declarations {
		if d.Imported && !d.Main {
			continue
		}
		schema, err := f.schema(d)
		if err != nil {
			return nil, err
		}
		// Each schema repeats the types that it uses, so together they can far outgrow the file.
		size += len(schema.Text)
		if size > maxFileBytes {
			return nil, fmt.Errorf("%s: its schemas add up to over %d MiB; name those that you need, as in %[1]s#%[3]s",
				path, maxFileBytes>>20, d.Name)
		}
		schemas = append(schemas, schema)
	}
	return schemas, nil
}

// Split separates an address such as "orders.avdl#Order" into a path and a name. The name is
// empty if there is none, or if the "#" is part of the name of a file.
func (r Reader) Split(address string) (path, name string) {
	i := strings.LastIndexByte(address, '#')
	if i < 0 || r.isFile(address) || !r.isFile(address[:i]) {
		return address, ""
	}
	return address[:i], address[i+1:]
}

// load reads a file's text and settles its format. It does not look for schemas yet.
func (r Reader) load(path string, format compat.Format) (*File, error) {
	data, err := r.readBounded(path)
	if err != nil {
		return nil, err
	}
	if format == nil {
		format = formatByExtension(path)
	}
	if format == nil && hasAnyExtension(path) {
		return nil, fmt.Errorf("%s: %w", path, ErrUnknownFormat)
	}
	f, err := decode(path, data)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(f.Written) == "" {
		return nil, fmt.Errorf("%s: the file is empty; it should hold a schema", path)
	}
	if format == nil {
		format = formatByText(path, f.Written)
	}
	if format == nil {
		return nil, fmt.Errorf("%s: %w", path, ErrUnknownFormat)
	}
	f.Format = format
	return f, nil
}

// decode makes a file that has only its path and what its author wrote.
func decode(path string, data []byte) (*File, error) {
	text, encoding, err := textfile.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	f := &File{Path: path, Written: text, Encoding: encoding, lineEnding: lineEndingOf(text)}
	if f.lineEnding == "\r" { // The parsers count lines, and end comments, only at "\n".
		f.Written = strings.ReplaceAll(text, "\r", "\n")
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
func (r Reader) readBounded(path string) ([]byte, error) {
	file, err := r.files().Open(r.nameOf(path))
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

func (r Reader) stat(path string) (fs.FileInfo, error) { return fs.Stat(r.files(), r.nameOf(path)) }

func (r Reader) isFile(path string) bool {
	info, err := r.stat(path)
	return err == nil && !info.IsDir()
}

func (r Reader) files() fs.FS {
	if r.FS == nil {
		return wholeDisk{}
	}
	return r.FS
}

// nameOf gives a path in the form that the reader's file system takes.
func (r Reader) nameOf(path string) string {
	if r.FS == nil {
		return path
	}
	name, err := filepath.Rel(r.Dir, path)
	if err != nil { // Only one of the two is absolute, so the path is outside.
		return ".."
	}
	return filepath.ToSlash(name)
}

// wholeDisk opens any path of the operating system, which [os.DirFS] does not.
type wholeDisk struct{}

func (wholeDisk) Open(path string) (fs.File, error)     { return os.Open(path) }
func (wholeDisk) Stat(path string) (fs.FileInfo, error) { return os.Stat(path) }
