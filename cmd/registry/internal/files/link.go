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

// shelf is where names are looked for. Each method gives the files that fit
// equally well.
type shelf interface {
	// at takes the name for a path.
	at(user *File, name string) ([]*File, error)
	// defining finds the files whose outline defines the name.
	defining(user *File, name string) []*File
	// called finds the files with a base name, in any letter case.
	called(user *File, base string) []*File
	// missing says where a name was not found, and what to do.
	missing() string
}

// link gives some files their references, and theirs in turn. It lists them all,
// each after those that it refers to.
func link(s shelf, roots []*File) ([]*File, error) {
	ordered, cycle, err := refs.Order(roots, func(f *File) ([]*File, error) {
		var needed []*File
		f.References = nil
		for _, name := range f.Outline.Needs {
			r, err := resolve(s, f, name)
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
		return nil, &Fault{Path: cycle[0].Path, Message: fmt.Sprintf(advice, joinPaths(cycle, " -> "))}
	}
	return ordered, err
}

// resolve finds the file that a name in a schema stands for.
func resolve(s shelf, user *File, name string) (Reference, error) {
	found, err := s.at(user, name)
	if err != nil {
		return Reference{}, err
	}
	if len(found) == 0 {
		// A file goes by the first name that it defines, so that its text is
		// imported once however many of its types are used.
		if found = likeliest(others(s.defining(user, name), user), name); len(found) == 1 {
			return Reference{found[0].Outline.Defines[0], found[0]}, nil
		}
	}
	if len(found) == 0 {
		found = others(s.called(user, lastSegment(name)), user)
	}
	switch len(found) {
	case 0:
		return Reference{}, &Fault{Path: user.Path, Message: fmt.Sprintf("%.200q %s", name, s.missing())}
	case 1:
		return Reference{name, found[0]}, nil
	default:
		return Reference{}, &Fault{Path: user.Path, Message: fmt.Sprintf("%.200q could be any of %s; keep one of them in reach", name, joinPaths(found, ", "))}
	}
}

func others(files []*File, user *File) []*File {
	return slices.DeleteFunc(slices.Clone(files), func(f *File) bool { return f == user || f.Format.Name() != user.Format.Name() })
}

// likeliest narrows the files that define a name to those that are about it,
// then to those that are named after it.
func likeliest(files []*File, name string) []*File {
	simple := name[strings.LastIndexByte(name, '.')+1:]
	for _, unlikely := range []func(*File) bool{
		func(f *File) bool { return f.Outline.Defines[0] != name },
		func(f *File) bool {
			stem := strings.TrimSuffix(filepath.Base(f.Path), filepath.Ext(f.Path))
			return !strings.EqualFold(stem, simple) && !strings.EqualFold(stem, name)
		},
	} {
		if likely := slices.DeleteFunc(slices.Clone(files), unlikely); len(likely) > 0 {
			files = likely
		}
	}
	return slices.CompactFunc(files, func(a, b *File) bool { return a.Text == b.Text })
}

// relativePaths lists what a name may mean as a path: itself, and as a URI.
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

func lastSegment(name string) string { return strings.ToLower(path.Base(name)) }

func joinPaths(files []*File, separator string) string {
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = f.Path
	}
	return strings.Join(paths, separator)
}

// catalogue indexes files for all but the search by path.
type catalogue struct {
	byDefinition, byBase map[string][]*File
}

func newCatalogue(files []*File) catalogue {
	c := catalogue{map[string][]*File{}, map[string][]*File{}}
	for _, f := range files {
		base := strings.ToLower(filepath.Base(f.Path))
		c.byBase[base] = append(c.byBase[base], f)
		for _, name := range f.Outline.Defines {
			c.byDefinition[name] = append(c.byDefinition[name], f)
		}
	}
	return c
}

func (c catalogue) defining(_ *File, name string) []*File { return c.byDefinition[name] }

func (c catalogue) called(_ *File, base string) []*File { return c.byBase[base] }

// Order infers the references among some files, and lists the files so that
// each follows all that it refers to. A cycle, and a name that no file or
// several answer to, give a [*Fault]. known, if not nil, reports the names that
// a file has references for already; those are left out.
func Order(files []*File, known func(f *File, name string) bool) ([]*File, error) {
	if known != nil {
		for _, f := range files {
			f.Outline.Needs = slices.DeleteFunc(f.Outline.Needs, func(name string) bool { return known(f, name) })
		}
	}
	return link(list{newCatalogue(files)}, files)
}

// list is a shelf of the given files alone.
type list struct{ catalogue }

// at prefers the file beside the user to those whose path only ends in the name.
func (l list) at(user *File, name string) ([]*File, error) {
	for _, relative := range relativePaths(name) {
		var ending []*File
		for _, f := range l.called(user, strings.ToLower(filepath.Base(relative))) {
			clean := filepath.Clean(f.Path)
			if f != user && clean == filepath.Join(filepath.Dir(user.Path), relative) {
				return []*File{f}, nil
			}
			if clean == relative || strings.HasSuffix(clean, string(filepath.Separator)+relative) {
				ending = append(ending, f)
			}
		}
		if ending = others(ending, user); len(ending) > 0 {
			return ending, nil
		}
	}
	return nil, nil
}

func (list) missing() string {
	return "is in none of the listed files; list the file that has it, or give the reference yourself"
}
