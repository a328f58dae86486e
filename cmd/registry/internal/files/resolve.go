package files

import (
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
)

// finder is a place to look for the files that the importer, another file, refers to.
type finder interface {
	// at returns the file at a path, or nil if there is none that the importer could use.
	at(importer *File, path string) (*File, error)
	// roots lists the directories at which the importer's paths may start, in order.
	roots(importer *File) []string
	// byDefinition finds the files whose outline defines a name.
	byDefinition(importer *File, name string) []*File
	// byResemblance finds the files that a path or URL may mean, where the language's own rules find none.
	byResemblance(importer *File, name string) []*File
}

// candidates applies the rules of the importer's language to a name. It returns all the
// files that match equally well.
func candidates(in finder, importer *File, use compat.Use) ([]*File, error) {
	var found []*File
	var err error
	switch importer.links.Naming {
	case compat.TypeNames:
		found = definitions(in, importer, use.Name)
		if len(found) == 0 && use.Address != use.Name {
			found = definitions(in, importer, use.Address)
		}
		return found, nil
	case compat.ImportPaths:
		roots := in.roots(importer)
		if importer.links.BesideFirst {
			roots = slices.Concat([]string{filepath.Dir(importer.Path)}, roots)
		}
		found, err = firstAt(in, importer, under(roots, relativePaths(use.Name)))
	case compat.URIReferences:
		found, err = byURI(in, importer, use)
	}
	if len(found) > 0 || err != nil {
		return found, err
	}
	return nearest(in.byResemblance(importer, use.Name), importer), nil
}

// byURI resolves a $ref against the $id around it, and then against the file that holds it.
func byURI(in finder, importer *File, use compat.Use) ([]*File, error) {
	dir := filepath.Dir(importer.Path)
	relative := relativePaths(strings.TrimPrefix(strings.TrimPrefix(use.Name, "file:"), "//"))
	if strings.HasPrefix(use.Name, "//") { // This starts with a host.
		relative = nil
	}
	neighbours := under([]string{dir}, relative)
	if slices.Contains(importer.Outline.Defines, use.Address) || slices.ContainsFunc(neighbours, importer.isOwnPath) {
		return []*File{importer}, nil
	}

	beside, err := firstAt(in, importer, neighbours)
	if err != nil {
		return nil, err
	}
	hasBase := use.Address != use.Name
	if len(beside) > 0 && (!hasBase || slices.Contains(beside[0].Outline.Defines, use.Address)) {
		return beside, nil
	}
	if found := definitions(in, importer, use.Address); len(found) > 0 {
		return found, nil
	}
	if len(beside) > 0 {
		return beside, nil
	}

	// Some repositories write every path from their top, and others lay their files out as their $ids are.
	found, err := firstAt(in, importer, slices.Concat(under(in.roots(importer), relative), importer.pathsLikeAddress(use.Address)))
	if len(found) > 0 || err != nil || !hasBase {
		return found, err
	}
	return definitions(in, importer, use.Name), nil
}

// isOwnPath reports whether a clean path stands for the file itself. So does that of its
// directory, since some tools read "./#/definitions/A" in that way.
func (f *File) isOwnPath(path string) bool {
	dir := filepath.Dir(f.Path)
	return path == filepath.Clean(f.Path) || path == dir || f.laterName != "" && path == filepath.Join(dir, f.laterName)
}

// pathsLikeAddress lists where the file with an address is if it lies to this file as the
// address does to this file's $id. An address often leaves out the extension.
func (f *File) pathsLikeAddress(address string) []string {
	target, err := url.Parse(address)
	if err != nil || len(f.Outline.Defines) == 0 {
		return nil
	}
	own, err := url.Parse(f.Outline.Defines[0])
	if err != nil || own.Host != target.Host || !path.IsAbs(target.Path) {
		return nil
	}
	way, err := filepath.Rel(filepath.FromSlash("/"+f.links.Home), filepath.FromSlash(target.Path))
	if err != nil {
		return nil
	}
	stem := filepath.Join(filepath.Dir(f.Path), way)
	return []string{stem + filepath.Ext(f.Path), stem + ".json", stem + ".schema.json", stem}
}

// packageRoot is the directory from which the file's path agrees with its package or $id.
func (f *File) packageRoot() (root string, ok bool) {
	if f.links.Home == "" {
		return "", false
	}
	root = filepath.Dir(f.Path)
	for _, step := range slices.Backward(strings.Split(f.links.Home, "/")) {
		if filepath.Base(root) != step {
			return "", false
		}
		root = filepath.Dir(root)
	}
	return root, true
}

// nearRoots lists the directories that any file's imports may start at: that of its package, and its own.
func (f *File) nearRoots() []string {
	if root, ok := f.packageRoot(); ok {
		return []string{root, filepath.Dir(f.Path)}
	}
	return []string{filepath.Dir(f.Path)}
}

// firstAt returns the file at the first of some paths that has one, other than the importer.
func firstAt(in finder, importer *File, paths []string) ([]*File, error) {
	for _, path := range paths {
		if path == filepath.Clean(importer.Path) {
			continue
		}
		f, err := in.at(importer, path)
		if err != nil {
			return nil, err
		}
		if f != nil && f != importer {
			return []*File{f}, nil
		}
	}
	return nil, nil
}

// under joins each directory with each path.
func under(dirs, paths []string) []string {
	var joined []string
	for _, dir := range dirs {
		for _, path := range paths {
			joined = append(joined, filepath.Join(dir, path))
		}
	}
	return joined
}

// definitions finds the files that define a name. It prefers those in which it is the
// top-level type, then those that are named after it, and then those that need no translation.
func definitions(in finder, importer *File, name string) []*File {
	found := importable(in.byDefinition(importer, name), importer)
	shortName := name[strings.LastIndexByte(name, '.')+1:]
	if importer.links.Naming == compat.URIReferences {
		shortName = path.Base(name)
	}
	found = prefer(found, func(f *File) bool { return f.Outline.Defines[0] == name })
	found = closest(found, importer)
	found = prefer(found, func(f *File) bool {
		return strings.EqualFold(f.Stem(), shortName) || strings.EqualFold(f.Stem(), name)
	})
	found = prefer(found, func(f *File) bool { return f.Language == "" })
	return withoutCopies(found)
}

// nearest chooses among the files that resemble a name.
func nearest(files []*File, importer *File) []*File {
	return withoutCopies(closest(importable(files, importer), importer))
}

// closest keeps the files that share the most directories with the importer, so that
// each of v1/ and v2/ uses its own.
func closest(files []*File, importer *File) []*File {
	if len(files) < 2 {
		return files
	}
	for dir := filepath.Dir(importer.Path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if inside := filter(files, func(f *File) bool { return within(dir, f.Path) }); len(inside) > 0 {
			return inside
		}
	}
	return files
}

// within reports whether a path is a directory or lies under it, going by their names.
func within(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

// withoutCopies drops the repeats of a text, which are no ambiguity.
func withoutCopies(files []*File) []*File {
	return slices.CompactFunc(files, func(a, b *File) bool { return a.Text == b.Text })
}

// importable leaves out the importer itself and the files of other formats.
func importable(files []*File, importer *File) []*File {
	return filter(files, func(f *File) bool {
		return f.Address() != importer.Address() && f.Format.Name() == importer.Format.Name()
	})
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
