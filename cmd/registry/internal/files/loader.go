package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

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
func (l Loader) Read(address string) (*File, error) { return l.read(address, nil) }

// read takes a file's format from Type, else from its extension. If the file is an earlier
// version of another, newest supplies the format and the type's name where the address does not.
func (l Loader) read(address string, newest *File) (*File, error) {
	reader := Reader{Include: l.Include}
	path, name := reader.Split(address)
	format := formatByExtension(path)
	wanted := choice{name: name, required: name != ""}
	if newest != nil {
		format = cmp.Or(format, newest.Format)
		wanted.name = cmp.Or(name, newest.picked)
		// An old version has often been copied out of its directory, away from its imports.
		reader.Include = slices.Concat(l.Include, []string{filepath.Dir(newest.Path)})
	}
	if l.Type != "" {
		named, err := FormatNamed(l.Type)
		if err != nil {
			return nil, err
		}
		format = named
	}
	file, err := reader.read(path, format, wanted)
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
	file, err := l.read(path, newest)
	if err != nil {
		return nil, err
	}
	return l.Parse(ctx, file, newest)
}
