package files

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/schema/refs"
)

// linker sets the references of files.
type linker struct {
	// finders lists where to look for a file's imports, in order.
	finders func(importer *File) []finder
	// notFound ends the message for a name without a file: where it was looked for, and what to do.
	notFound func() string
}

// link sets the references of some files, and of the files that those refer to. It returns
// them all, each after those that it refers to. What goes wrong is left in each file's faults.
func (l linker) link(roots []*File) []*File {
	ordered, _ := refs.Sort(roots, func(f *File) []*File {
		l.resolveAll(f)
		return f.imported()
	})
	placed := map[*File]bool{}
	sound := map[*File]bool{}
	for _, f := range ordered {
		importsSound := true
		for _, imported := range f.imported() {
			if !placed[imported] {
				f.faults = append(f.faults, cycleError(imported))
			}
			importsSound = importsSound && sound[imported]
		}
		if importsSound && len(f.faults) == 0 {
			f.bind()
		}
		placed[f] = true
		sound[f] = importsSound && len(f.faults) == 0
	}
	return ordered
}

// resolveAll sets a file's own references.
func (l linker) resolveAll(f *File) {
	f.References = slices.Clone(f.given)
	f.faults = nil
	var ownNames []string
	for _, use := range f.uses() {
		target, err := l.resolve(f, use)
		switch {
		case err != nil:
			f.faults = append(f.faults, err)
		case target == f:
			ownNames = append(ownNames, use.Name)
		default:
			f.refer(use, target)
		}
	}
	f.localize(ownNames)
}

// Give settles what a name stands for, before the file is linked. Of two references with one name, the first counts.
func (f *File) Give(r Reference) {
	if !slices.ContainsFunc(f.given, func(given Reference) bool { return given.Name == r.Name }) {
		f.given = append(f.given, r)
	}
}

// uses lists the places where a file uses the names that it needs.
func (f *File) uses() []compat.Use {
	needed := map[string]bool{}
	for _, name := range f.Outline.Needs {
		needed[name] = true
	}
	for _, r := range f.given {
		delete(needed, r.Name)
	}
	return slices.DeleteFunc(slices.Clone(f.links.Uses), func(use compat.Use) bool { return !needed[use.Name] })
}

// refer adds a reference for a use, unless the file has it already.
func (f *File) refer(use compat.Use, target *File) {
	name := use.Name
	if f.links.Naming == compat.TypeNames {
		// The reference takes the first name that the file defines, so that its text
		// is imported once however many of its types are used.
		name = target.Outline.Defines[0]
	}
	i := slices.IndexFunc(f.References, func(r Reference) bool { return r.Name == name })
	switch {
	case i < 0:
		f.References = append(f.References, Reference{Name: name, File: target})
	case f.References[i].File.Text != target.Text:
		f.faults = append(f.faults, f.nameClash(name, f.References[i].File, target))
	}
}

// resolve finds the one file that a name in a schema stands for. That may be the importer.
func (l linker) resolve(importer *File, use compat.Use) (*File, error) {
	for _, in := range l.finders(importer) {
		found, err := candidates(in, importer, use)
		switch {
		case err != nil:
			return nil, err
		case len(found) == 1:
			return found[0], nil
		case len(found) > 1:
			return nil, importer.errorAt(use, "%.200q could be any of %s; keep one of them in reach", use.Name, joinPaths(found, ", "))
		}
	}
	if use.Mistake != "" {
		return nil, importer.errorAt(use, "invalid %s schema: %s", importer.Format.Name(), use.Mistake)
	}
	missing := importer.errorAt(use, "%.200q %s", use.Name, l.notFound())
	missing.Missing = true
	missing.vendorable = importer.links.Naming == compat.ImportPaths
	return nil, missing
}

func (f *File) errorAt(use compat.Use, format string, args ...any) *Error {
	origin := f.Origin(use.Position)
	return &Error{Path: origin.Path, Position: origin.Position, Message: fmt.Sprintf(format, args...)}
}

// imported lists the files behind a file's own references.
func (f *File) imported() []*File {
	targets := make([]*File, len(f.References))
	for i, r := range f.References {
		targets[i] = r.File
	}
	return targets
}

// Imports lists the files that a linked file refers to, directly or not, each once and
// after those that it refers to.
func (f *File) Imports() []*File {
	ordered, _ := refs.Sort([]*File{f}, (*File).imported)
	return ordered[:len(ordered)-1]
}

// ImportedPaths lists the paths of all other files that a linked schema is made from.
func (f *File) ImportedPaths() []string {
	paths := slices.Clone(f.Inlined)
	for _, imported := range f.Imports() {
		paths = append(paths, imported.Path)
		paths = append(paths, imported.Inlined...)
	}
	return paths
}

// Unlinked says why a file, or one that it imports, could not be linked. It returns nil or [Errors].
func (f *File) Unlinked() error { return faultsOf(append(f.Imports(), f)) }

func faultsOf(files []*File) error {
	var faults []error
	for _, f := range files {
		faults = append(faults, f.faults...)
	}
	return Join(faults...)
}

// cycleError describes the first cycle that is met from a file.
func cycleError(start *File) error {
	_, cycle := refs.Sort([]*File{start}, (*File).imported)
	const advice = "the references form a cycle, which no registry can hold: %s; move what they share into one file"
	return &Error{Path: cycle[0].Path, Message: fmt.Sprintf(advice, joinPaths(cycle, " -> "))}
}

func joinPaths(files []*File, separator string) string {
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = f.Path
	}
	return strings.Join(paths, separator)
}
