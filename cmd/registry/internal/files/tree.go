package files

import (
	"fmt"
	"maps"
	"runtime"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
)

// Tree is the schemas in a [Folder] and in all below it. [ReadTree] finds them, [Tree.Add] adds
// any that only the caller knows of, and [Tree.Link] resolves their imports. A faulty file
// spoils only itself and the schemas that import it.
type Tree struct {
	Folder

	own *shelf
	// shelves holds own, and then the libraries.
	shelves []*shelf
}

// Root is a directory at which import paths start.
type Root struct {
	Dir string
	// Source is the path of a file that tells so: a buf.yaml, or a schema whose package or $id
	// agrees with its place. It is empty for a library.
	Source string
}

// ReadTree finds and reads the schemas in a folder. The libraries are further folders, inside
// or outside it, which are searched for imports and whose other files do not count. The
// error is about buf's settings, without which the tree can still be used.
func ReadTree(folder Folder, libraries ...Folder) (*Tree, error) {
	var inside []string
	for _, library := range libraries {
		if name, ok := folder.Holds(library); ok {
			inside = append(inside, folder.Path(name))
		}
	}
	own := newShelf(folder, inside)
	for _, dir := range inside {
		own.declared = append(own.declared, Root{Dir: dir})
	}
	own.scan()
	t := &Tree{Folder: folder, own: own, shelves: []*shelf{own}}
	for _, library := range libraries {
		t.shelves = append(t.shelves, newShelf(library, nil))
	}
	return t, Join(own.buf.faults...)
}

// Add makes sure that the file at a path is read as a schema, whatever it looks like. If the
// format is nil, the file's name or text tells it. A failure is also kept as an [Omission].
func (t *Tree) Add(path string, format compat.Format) ([]*File, error) {
	known := t.own.schemas[path]
	if known != nil && (format == nil || known[0].Format.Name() == format.Name()) {
		return known, nil
	}
	schemas, err := t.own.reader.ReadAll(path, format)
	delete(t.own.schemas, path)
	t.own.record(path, schemas, err)
	return schemas, err
}

// AddRoots declares include roots inside the folder, which come before those of buf's files.
func (t *Tree) AddRoots(dirs []string) {
	for _, dir := range slices.Backward(dirs) {
		t.own.declared = slices.Insert(t.own.declared, 0, Root{Dir: dir})
		t.own.reader.Include = slices.Insert(t.own.reader.Include, 0, dir)
	}
}

// Pick is [Tree.Add] for one schema. Where a file declares several, the address names it, as
// in "orders.avdl#Order".
func (t *Tree) Pick(address string, format compat.Format) (*File, error) {
	path, name := t.own.reader.Split(address)
	schemas, err := t.Add(path, format)
	if err != nil {
		return nil, err
	}
	if name == "" && len(schemas) == 1 && schemas[0].Main {
		return schemas[0], nil
	}
	picked, err := t.own.reader.Read(address, format)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(schemas, func(f *File) bool { return f.Name == picked.Name }); i >= 0 {
		return schemas[i], nil
	}
	// The type is one that the file only imports.
	t.own.record(path, []*File{picked}, nil)
	t.own.schemas[path] = append(schemas, picked)
	return picked, nil
}

// Link resolves the imports of every schema, and lists the schemas so that each follows those that it
// refers to. Files of the libraries are among the references but not in the list. The error is
// [Errors], with every name that was not resolved; [File.Unlinked] tells which schemas they affect.
func (t *Tree) Link() ([]*File, error) {
	l := linker{
		finders:  t.finders,
		notFound: func() string { return fmt.Sprintf("is in no file under %s", t.Title()) },
	}
	ordered := l.link(t.Schemas())
	for _, f := range ordered {
		for _, fault := range f.faults {
			if missing, ok := fault.(*Error); ok { //nolint:errorlint // The linker wraps none.
				missing.modules = t.own.buf.deps
			}
		}
	}
	own := filter(ordered, func(f *File) bool { return slices.Contains(t.own.schemas[f.Path], f) })
	return own, faultsOf(ordered)
}

// finders starts with the folders that hold the importer.
func (t *Tree) finders(importer *File) []finder {
	var around, others []finder
	for _, s := range t.shelves {
		if slices.Contains(s.paths[importer.Path], importer) {
			around = append(around, s)
		} else {
			others = append(others, s)
		}
	}
	return append(around, others...)
}

// Schemas lists the schemas by their paths.
func (t *Tree) Schemas() []*File {
	var schemas []*File
	for _, path := range slices.Sorted(maps.Keys(t.own.schemas)) {
		schemas = append(schemas, t.own.schemas[path]...)
	}
	return schemas
}

// LeftOut lists, by their paths, the files that are not among the schemas and the directories
// that were not entered.
func (t *Tree) LeftOut() []Omission {
	var omissions []Omission
	for _, path := range slices.Sorted(maps.Keys(t.own.omissions)) {
		omissions = append(omissions, t.own.omissions[path])
	}
	return omissions
}

// Omitted says why the file at a path is not among the schemas, if that is so.
func (t *Tree) Omitted(path string) (Omission, bool) {
	omission, ok := t.own.omissions[path]
	return omission, ok
}

// Roots lists the include roots: those of buf's files and of libraries inside the folder, and then
// those from which a schema's path agrees with its package or $id.
func (t *Tree) Roots() []Root {
	roots := slices.Clone(t.own.declared)
	for _, f := range t.Schemas() {
		if dir, ok := f.packageRoot(); ok && within(t.Dir, dir) {
			roots = append(roots, Root{Dir: dir, Source: f.Path})
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(roots, func(root Root) bool {
		repeated := seen[root.Dir]
		seen[root.Dir] = true
		return repeated
	})
}

// Parallelism is how many files are worked on at once.
func Parallelism() int { return runtime.GOMAXPROCS(0) }
