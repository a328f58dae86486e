package files

import (
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/schema/refs"
)

// finder looks for the file behind a name that the importer, another file, uses.
// Each method returns all the files that match equally well.
type finder interface {
	// byPath takes the name for a path.
	byPath(importer *File, name string) ([]*File, error)
	// byDefinition finds the files whose outline defines the name.
	byDefinition(importer *File, name string) []*File
	// byBaseName finds the files with a base name, which is given in lower case.
	byBaseName(importer *File, base string) []*File
	// notFound ends the message for a name without a file: where it was looked for, and what to do.
	notFound() string
}

// link sets the references of some files, and of the files that those refer to. It
// returns them all, each after those that it refers to.
func link(in finder, roots []*File) ([]*File, error) {
	ordered, cycle, err := refs.Order(roots, func(f *File) ([]*File, error) {
		var needed []*File
		f.References = nil
		for _, name := range f.Outline.Needs {
			r, err := resolve(in, f, name)
			if err != nil {
				return nil, err
			}
			if !slices.Contains(f.References, r) {
				f.References = append(f.References, r)
				needed = append(needed, r.File)
			}
		}
		return needed, nil
	})
	if cycle != nil {
		const advice = "the references form a cycle, which no registry can hold: %s; move what they share into one file"
		return nil, &Error{Path: cycle[0].Path, Message: fmt.Sprintf(advice, joinPaths(cycle, " -> "))}
	}
	return ordered, err
}

// resolve finds the one file that a name in a schema stands for.
func resolve(in finder, importer *File, name string) (Reference, error) {
	found, err := in.byPath(importer, name)
	if err != nil {
		return Reference{}, err
	}
	if len(found) == 0 {
		found = bestDefinitions(importable(in.byDefinition(importer, name), importer), name)
		if len(found) == 1 {
			// The reference takes the first name that the file defines, so that its text
			// is imported once however many of its types are used.
			return Reference{Name: found[0].Outline.Defines[0], File: found[0]}, nil
		}
	}
	if len(found) == 0 {
		base := strings.ToLower(path.Base(name))
		found = importable(in.byBaseName(importer, base), importer)
	}
	switch len(found) {
	case 0:
		return Reference{}, &Error{Path: importer.Path, Message: fmt.Sprintf("%.200q %s", name, in.notFound())}
	case 1:
		return Reference{Name: name, File: found[0]}, nil
	default:
		message := fmt.Sprintf("%.200q could be any of %s; keep one of them in reach", name, joinPaths(found, ", "))
		return Reference{}, &Error{Path: importer.Path, Message: message}
	}
}

// importable leaves out the importer itself and the files of other formats.
func importable(files []*File, importer *File) []*File {
	return filter(files, func(f *File) bool {
		return f != importer && f.Format.Name() == importer.Format.Name()
	})
}

// bestDefinitions chooses among the files that define a name. It prefers those in
// which it is the top-level type, and then those that are named after it.
func bestDefinitions(files []*File, name string) []*File {
	shortName := name[strings.LastIndexByte(name, '.')+1:]
	files = prefer(files, func(f *File) bool { return f.Outline.Defines[0] == name })
	files = prefer(files, func(f *File) bool {
		return strings.EqualFold(f.Stem(), shortName) || strings.EqualFold(f.Stem(), name)
	})
	// Copies of one text are no ambiguity.
	return slices.CompactFunc(files, func(a, b *File) bool { return a.Text == b.Text })
}

// Stem is the file's name without its directory and extension.
func (f *File) Stem() string {
	return strings.TrimSuffix(filepath.Base(f.Path), filepath.Ext(f.Path))
}

// prefer returns the files that match, or all of them if none does.
func prefer(files []*File, matches func(*File) bool) []*File {
	if matching := filter(files, matches); len(matching) > 0 {
		return matching
	}
	return files
}

func filter(files []*File, keep func(*File) bool) []*File {
	return slices.DeleteFunc(slices.Clone(files), func(f *File) bool { return !keep(f) })
}

// relativePaths lists the paths that a name may mean: as it is written, and with its
// URI escapes decoded. An absolute path or a URL means none.
func relativePaths(name string) []string {
	if path.IsAbs(name) || strings.Contains(name, ":") {
		return nil
	}
	paths := []string{filepath.FromSlash(name)}
	if unescaped, err := url.PathUnescape(name); err == nil && unescaped != name {
		paths = append(paths, filepath.FromSlash(unescaped))
	}
	return paths
}

func joinPaths(files []*File, separator string) string {
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = f.Path
	}
	return strings.Join(paths, separator)
}
