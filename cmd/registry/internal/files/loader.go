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
		search := l.search(path, newest.Path)
		reader.Include = slices.Concat(search.Under, search.Borrowed, search.Beside)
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

// search says where one version of a schema finds its imports: in its own tree, and failing that in the
// tree of the other, because an old version has often been copied out of its directory.
func (l Loader) search(path, other string) Search {
	side := Side{Own: filepath.Dir(path), Other: filepath.Dir(other)}
	own, borrowed := side.Includes(l.Include)
	return Search{Under: own, Borrowed: borrowed, Beside: []string{side.Other}}
}

// linkNewest finds the imports of the newest version, which takes from an older one only what -I names.
func (l Loader) linkNewest(file *File, oldPaths []string) error {
	search := Search{Under: l.Include}
	for _, old := range oldPaths {
		own, borrowed := Side{Own: filepath.Dir(file.Path), Other: filepath.Dir(old)}.Includes(search.Under)
		search.Under = own
		search.Borrowed = append(search.Borrowed, borrowed...)
	}
	return Link(file, search)
}

// Parse links a file and parses it as leniently as a registry parses what it has stored.
// newest is the newest version of the same schema, which may be the file itself.
func (l Loader) Parse(ctx context.Context, file, newest *File) (compat.Schema, error) {
	file.laterName = filepath.Base(newest.Path)
	if err := Link(file, l.search(file.Path, newest.Path)); err != nil {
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

// ReadValid is [Loader.ReadOld] with the checks that a new schema has to pass.
func (l Loader) ReadValid(ctx context.Context, path string, newest *File) (compat.Schema, error) {
	file, err := l.read(path, newest)
	if err != nil {
		return nil, err
	}
	if _, err := l.Parse(ctx, file, newest); err != nil {
		return nil, err
	}
	return file.Parse(ctx, false)
}
