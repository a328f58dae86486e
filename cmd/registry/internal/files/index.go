package files

import (
	"path"
	"path/filepath"
	"strings"
)

// index is the [finder] for a fixed list of files.
type index struct {
	// paths has its keys clean.
	paths       map[string][]*File
	definitions map[string][]*File
	// baseNames has its keys in lower case.
	baseNames map[string][]*File
}

func newIndex(files []*File) index {
	x := index{paths: map[string][]*File{}, definitions: map[string][]*File{}, baseNames: map[string][]*File{}}
	for _, f := range files {
		x.add(f)
	}
	return x
}

func (x index) add(f *File) {
	clean := filepath.Clean(f.Path)
	x.paths[clean] = append(x.paths[clean], f)
	base := strings.ToLower(filepath.Base(f.Path))
	x.baseNames[base] = append(x.baseNames[base], f)
	for _, name := range f.Outline.Defines {
		x.definitions[name] = append(x.definitions[name], f)
	}
}

func (x index) at(importer *File, path string) (*File, error) {
	if found := importable(x.paths[path], importer); len(found) > 0 {
		return found[0], nil
	}
	return nil, nil
}

func (index) roots(importer *File) []string {
	return append(importer.nearRoots(), parentsWithin(filepath.Dir(importer.Path))...)
}

// parentsWithin lists the directories above one that its path names, nearest first.
func parentsWithin(dir string) []string {
	var above []string
	for dir != filepath.Dir(dir) && filepath.Base(dir) != ".." {
		dir = filepath.Dir(dir)
		above = append(above, dir)
	}
	return above
}

func (x index) byDefinition(_ *File, name string) []*File { return x.definitions[name] }

// byResemblance prefers the files whose path ends in the name to those that only share its last part.
func (x index) byResemblance(importer *File, name string) []*File {
	if found := x.endingIn(importer, name); len(found) > 0 {
		return found
	}
	return x.byBaseName(name)
}

// endingIn finds the files whose path ends in a name. It prefers those whose package agrees.
func (x index) endingIn(importer *File, name string) []*File {
	const separator = string(filepath.Separator)
	for _, relative := range relativePaths(name) {
		found := filter(importable(x.byBaseName(filepath.ToSlash(relative)), importer), func(f *File) bool {
			return strings.HasSuffix(separator+filepath.Clean(f.Path), separator+relative)
		})
		if len(found) > 0 {
			return prefer(found, func(f *File) bool { return f.belongsAt(name) })
		}
	}
	return nil
}

// belongsAt reports whether a file's package is the directory of an import path.
func (f *File) belongsAt(name string) bool { return path.Clean(f.links.Home) == path.Dir(name) }

func (x index) byBaseName(name string) []*File { return x.baseNames[strings.ToLower(path.Base(name))] }
