package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/schemaregistry/schema-registry/compat"
)

// Loader reads the schema files that are named on a command line.
type Loader struct {
	// Type is the value of --type. If set, it overrides the files' extensions.
	Type string
	// Include lists the directories to search for imports, besides a file's own.
	Include []string
}

// Read reads a file without following its imports.
func (l Loader) Read(path string) (*File, error) { return l.read(path, nil) }

// read takes a file's format from Type, else from its extension, else from the fallback.
func (l Loader) read(path string, fallback compat.Format) (*File, error) {
	format := cmp.Or(FormatOf(path), fallback)
	if l.Type != "" {
		named, err := FormatNamed(l.Type)
		if err != nil {
			return nil, err
		}
		format = named
	}
	file, err := Read(path, format)
	if errors.Is(err, ErrUnknownFormat) {
		return nil, fmt.Errorf("%w; add --type", err)
	}
	return file, err
}

// link finds a file's imports. It also looks beside the newest version of the file,
// because an old version has often been copied out of its directory.
func (l Loader) link(file, newest *File) error {
	return Link(file, Search{Under: l.Include, Beside: []string{filepath.Dir(newest.Path)}})
}

// Parse links a file and parses it as leniently as a registry parses what it has stored.
// newest is the newest version of the same schema, which may be the file itself.
func (l Loader) Parse(ctx context.Context, file, newest *File) (compat.Schema, error) {
	if err := l.link(file, newest); err != nil {
		return nil, err
	}
	return file.Parse(ctx, true)
}

// ReadOld reads and parses an earlier version of a file. With an unknown extension,
// such as .orig, it has the format of the newest version.
func (l Loader) ReadOld(ctx context.Context, path string, newest *File) (compat.Schema, error) {
	file, err := l.read(path, newest.Format)
	if err != nil {
		return nil, err
	}
	return l.Parse(ctx, file, newest)
}
