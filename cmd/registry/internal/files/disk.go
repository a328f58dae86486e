package files

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Search says where [Link] looks, after the directory of the file that needs a name.
type Search struct {
	// Under lists directories that are searched with their subdirectories.
	Under []string
	// Borrowed and Beside list the directories of another version, which are searched last:
	// the former with their subdirectories, and the latter without.
	Borrowed, Beside []string
}

// Link finds and reads the files that a file refers to, and theirs in turn. Cycles,
// and names that match no file or several, give [Errors].
func Link(f *File, search Search) error {
	for _, dir := range slices.Concat(search.Under, search.Borrowed) {
		if !IsDir(dir) {
			return fmt.Errorf("%s is not a folder, so imports cannot be looked for in it", dir)
		}
	}
	d := &disk{
		root:    f,
		search:  search,
		loaded:  map[string]*File{absolute(f.Path): f},
		scanned: map[searchDir]index{},
	}
	l := linker{finders: func(*File) []finder { return []finder{d} }, notFound: d.notFound}
	return faultsOf(l.link([]*File{f}))
}

// disk is the [finder] for the file system. It scans a directory only when a name
// is not found as a path, and reads each file once.
type disk struct {
	// root is the file that is being linked.
	root   *File
	search Search
	// loaded holds the files read so far, by absolute path.
	loaded  map[string]*File
	scanned map[searchDir]index
	// skipped is the error of the first file that a scan could not read. The missing
	// name may well be in that file, so the user is told.
	skipped error
}

type searchDir struct {
	path      string
	recursive bool
}

// searchDirs lists where to look for a file's imports, nearest first.
func (d *disk) searchDirs(importer *File) []searchDir {
	dirs := []searchDir{{path: filepath.Dir(importer.Path)}}
	for _, dir := range d.search.Under {
		dirs = append(dirs, searchDir{path: dir, recursive: true})
	}
	dirs = append(dirs, searchDir{path: filepath.Dir(d.root.Path)})
	for _, dir := range d.search.Borrowed {
		dirs = append(dirs, searchDir{path: dir, recursive: true})
	}
	for _, dir := range d.search.Beside {
		dirs = append(dirs, searchDir{path: dir})
	}
	return dirs
}

// roots includes the parent directories, since the root of Protobuf's imports is usually one of them.
func (d *disk) roots(importer *File) []string {
	roots := slices.Concat(
		importer.nearRoots(),
		d.search.Under,
		[]string{filepath.Dir(d.root.Path)},
		parents(filepath.Dir(importer.Path)),
		d.search.Borrowed,
		d.search.Beside,
	)
	for _, dir := range d.search.Beside {
		roots = append(roots, parents(dir)...)
	}
	return roots
}

// parents lists the directories above one, nearest first. They stay relative if it is,
// so that messages show short paths.
func parents(dir string) []string {
	var above []string
	for absolute(dir) != filepath.Dir(absolute(dir)) {
		dir = filepath.Join(dir, "..")
		above = append(above, dir)
	}
	return above
}

func (d *disk) at(_ *File, path string) (*File, error) {
	if !d.isSchema(path) && (!mayHold(d.root.Format, path) || !isRegular(path)) {
		return nil, nil
	}
	return d.load(path)
}

func (d *disk) byDefinition(importer *File, name string) []*File {
	return d.nearest(importer, func(x index) []*File { return x.byDefinition(importer, name) })
}

func (d *disk) byResemblance(importer *File, name string) []*File {
	return d.nearest(importer, func(x index) []*File { return x.byResemblance(importer, name) })
}

// nearest returns the matches in the first directory that has any.
func (d *disk) nearest(importer *File, find func(index) []*File) []*File {
	for _, dir := range d.searchDirs(importer) {
		if found := importable(find(d.scan(dir)), importer); len(found) > 0 {
			return found
		}
	}
	return nil
}

func (d *disk) notFound() string {
	const advice = "is in no neighbouring file; correct the name, or add its folder with -I"
	if d.skipped != nil {
		return fmt.Sprintf("%s (passed over: %v)", advice, d.skipped)
	}
	return advice
}

// scan indexes the schema files of a directory. It skips hidden subdirectories, and
// whatever it cannot read.
func (d *disk) scan(dir searchDir) index {
	if x, ok := d.scanned[dir]; ok {
		return x
	}
	var files []*File
	visit := func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(dir.path, name)
		switch {
		case err != nil || name == ".":
		case entry.IsDir() && (!dir.recursive || strings.HasPrefix(entry.Name(), ".")):
			return fs.SkipDir
		case d.isSchema(path):
			f, err := d.load(path)
			if err != nil {
				d.skipped = cmp.Or(d.skipped, err)
			} else if !slices.Contains(files, f) {
				files = append(files, f)
			}
		}
		return nil
	}
	_ = fs.WalkDir(os.DirFS(dir.path), ".", visit) // visit returns no error.
	d.scanned[dir] = newIndex(files)
	return d.scanned[dir]
}

// isSchema reports whether a path is a regular file with an extension of the root's
// format. The root's own extension counts too, as for Avro that is kept in .json files.
func (d *disk) isSchema(path string) bool {
	rootExtension := filepath.Ext(d.root.Path)
	likeRoot := rootExtension != "" && strings.EqualFold(filepath.Ext(path), rootExtension)
	return (likeRoot || hasExtension(d.root.Format, path)) && isRegular(path)
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func (d *disk) load(path string) (*File, error) {
	key := absolute(path)
	if f, ok := d.loaded[key]; ok {
		return f, nil
	}
	f, err := Read(path, d.root.Format)
	if err != nil {
		return nil, err
	}
	d.loaded[key] = f
	return f, nil
}

// absolute gives the same result for two ways of writing one path.
func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return filepath.Clean(path)
}
