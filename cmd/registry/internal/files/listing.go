package files

import (
	"path/filepath"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
)

// Listing resolves the imports of the files that a manifest lists. A name stands for a listed
// file where it can, and otherwise for another file of the folder or of a library.
type Listing struct {
	Folder Folder
	// Roots lists the include roots inside the folder, and Libraries those outside it.
	Roots     []string
	Libraries []Folder
	// Tiers holds the listed files. A name is looked for in each tier before the next.
	Tiers [][]*File
	// ByBaseName lets an import that nothing else resolves mean a listed file of the same base name.
	ByBaseName bool
}

// Link sets the references of some listed files. It returns them and all that they import, each
// after those that it refers to. The error is [Errors].
func (l Listing) Link(importers []*File) ([]*File, error) {
	own := newShelf(l.Folder, l.Roots)
	for _, dir := range l.Roots {
		own.declared = append(own.declared, Root{Dir: dir})
	}
	in := &listed{shelves: []*shelf{own}, loose: l.ByBaseName}
	for _, library := range l.Libraries {
		in.shelves = append(in.shelves, newShelf(library, nil))
	}
	for _, tier := range l.Tiers {
		in.tiers = append(in.tiers, newIndex(tier))
	}
	notFound := func() string {
		const advice = `add its folder to "include", or give the reference yourself`
		return "is in none of the listed files, nor in " + l.Folder.Title() + "; " + advice
	}
	ordered := linker{finders: func(*File) []finder { return []finder{in} }, notFound: notFound}.link(importers)
	for _, f := range ordered {
		for _, fault := range f.faults {
			if missing, ok := fault.(*Error); ok { //nolint:errorlint // The linker wraps none.
				missing.modules = own.buf.deps
			}
		}
	}
	return ordered, faultsOf(ordered)
}

// listed is the [finder] of a [Listing]. The folders are scanned only for a name that is neither
// a path nor defined by a listed file.
type listed struct {
	tiers   []index
	shelves []*shelf
	loose   bool
}

func (l *listed) at(importer *File, path string) (*File, error) {
	for _, tier := range l.tiers {
		if f, _ := tier.at(importer, path); f != nil {
			return f, nil
		}
	}
	for _, s := range l.shelves {
		if f, err := s.at(importer, path); f != nil || err != nil {
			return f, err
		}
	}
	return nil, nil
}

func (l *listed) roots(importer *File) []string {
	roots := l.shelves[0].roots(importer)
	for _, library := range l.shelves[1:] {
		roots = append(roots, library.Dir)
	}
	return roots
}

func (l *listed) byDefinition(importer *File, name string) []*File {
	if found := l.inTiers(importer, func(x index) []*File { return x.byDefinition(importer, name) }); len(found) > 0 {
		return found
	}
	return l.onShelves(importer, func(s *shelf) []*File { return s.byDefinition(importer, name) })
}

func (l *listed) byResemblance(importer *File, name string) []*File {
	if found := l.inTiers(importer, func(x index) []*File { return x.endingIn(importer, name) }); len(found) > 0 {
		return found
	}
	found := l.onShelves(importer, func(s *shelf) []*File { return s.byResemblance(importer, name) })
	if len(found) > 0 || !l.loose {
		return found
	}
	return l.inTiers(importer, func(x index) []*File { return x.byBaseName(name) })
}

func (l *listed) inTiers(importer *File, find func(index) []*File) []*File {
	for _, tier := range l.tiers {
		if found := importable(find(tier), importer); len(found) > 0 {
			return found
		}
	}
	return nil
}

// onShelves gives the listed file in place of a shelf's own reading of it.
func (l *listed) onShelves(importer *File, find func(*shelf) []*File) []*File {
	for _, s := range l.shelves {
		found := importable(find(s), importer)
		for i, f := range found {
			same := l.inTiers(importer, func(x index) []*File {
				return filter(x.paths[filepath.Clean(f.Path)], func(other *File) bool { return other.Name == f.Name })
			})
			if len(same) > 0 {
				found[i] = same[0]
			}
		}
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

// Naming says what the names mean by which the file refers to others.
func (f *File) Naming() compat.Naming { return f.links.Naming }

// NeedsVendoring reports whether any of the faults is an import of another project.
func (e Errors) NeedsVendoring() bool {
	return slices.ContainsFunc(e, func(err error) bool {
		located, ok := err.(*Error) //nolint:errorlint // The linker wraps none.
		return ok && located.vendorable
	})
}
