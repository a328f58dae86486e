package files

import (
	"path/filepath"
	"slices"
	"strings"
)

// Order infers the references among some files, and lists the files so that each
// follows all that it refers to. A cycle, and a name that matches no file or several,
// give an [*Error]. known, if not nil, reports the names that a file has references
// for already; those are left out.
func Order(files []*File, known func(f *File, name string) bool) ([]*File, error) {
	if known != nil {
		for _, f := range files {
			f.Outline.Needs = slices.DeleteFunc(f.Outline.Needs, func(name string) bool { return known(f, name) })
		}
	}
	return link(newIndex(files), files)
}

// index is the [finder] for a fixed list of files.
type index struct {
	definitions map[string][]*File
	// baseNames has its keys in lower case.
	baseNames map[string][]*File
}

func newIndex(files []*File) index {
	x := index{definitions: map[string][]*File{}, baseNames: map[string][]*File{}}
	for _, f := range files {
		base := strings.ToLower(filepath.Base(f.Path))
		x.baseNames[base] = append(x.baseNames[base], f)
		for _, name := range f.Outline.Defines {
			x.definitions[name] = append(x.definitions[name], f)
		}
	}
	return x
}

// byPath prefers the file beside the importer to those whose path only ends in the name.
func (x index) byPath(importer *File, name string) ([]*File, error) {
	for _, relative := range relativePaths(name) {
		beside := filepath.Join(filepath.Dir(importer.Path), relative)
		var suffixMatches []*File
		for _, f := range x.baseNames[strings.ToLower(filepath.Base(relative))] {
			clean := filepath.Clean(f.Path)
			if f != importer && clean == beside {
				return []*File{f}, nil
			}
			if clean == relative || strings.HasSuffix(clean, string(filepath.Separator)+relative) {
				suffixMatches = append(suffixMatches, f)
			}
		}
		if found := importable(suffixMatches, importer); len(found) > 0 {
			return found, nil
		}
	}
	return nil, nil
}

func (x index) byDefinition(_ *File, name string) []*File { return x.definitions[name] }

func (x index) byBaseName(_ *File, base string) []*File { return x.baseNames[base] }

func (index) notFound() string {
	return "is in none of the listed files; list the file that has it, or give the reference yourself"
}
