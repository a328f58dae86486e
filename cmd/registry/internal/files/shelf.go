package files

import (
	"errors"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/schemaregistry/schema-registry/compat"
)

// shelf is the [finder] for a [Folder]. It reads each file once.
type shelf struct {
	Folder
	index
	reader Reader
	// declared holds the include roots from buf's files and from flags.
	declared []Root
	buf      bufLayout

	scanned bool
	// schemas and omissions are by path. A link that a schema imports is in neither.
	schemas   map[string][]*File
	omissions map[string]Omission
}

func newShelf(folder Folder, include []string) *shelf {
	return &shelf{
		Folder:    folder,
		index:     newIndex(nil),
		reader:    Reader{FS: folder.FS, Dir: folder.Dir, Include: append(slices.Clone(include), folder.Dir)},
		schemas:   map[string][]*File{},
		omissions: map[string]Omission{},
	}
}

// scan reads the files that are schemas, and records why the others are not.
func (s *shelf) scan() {
	if s.scanned {
		return
	}
	s.scanned = true
	paths := slices.DeleteFunc(s.walk(), func(path string) bool { return s.paths[path] != nil })

	type result struct {
		schemas []*File
		err     error
	}
	results := make([]result, len(paths))
	var readers errgroup.Group
	readers.SetLimit(Parallelism())
	for i, path := range paths {
		readers.Go(func() error {
			format, err := s.reader.Detect(path)
			if err == nil {
				results[i].schemas, err = s.reader.ReadAll(path, format)
			}
			results[i].err = err
			return nil
		})
	}
	_ = readers.Wait() // Each error is in its result.
	for i, path := range paths {
		s.record(path, results[i].schemas, results[i].err)
	}
}

// walk lists the paths of the regular files, apart from those that it records as left out.
func (s *shelf) walk() []string {
	ignored := map[string]bool{}
	for _, name := range s.Ignored {
		ignored[name] = true
	}
	var paths []string
	visit := func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			s.record(s.Path(name), nil, unreadable(s.Path(name), err))
			return nil
		}
		reason := s.reasonToSkip(name, entry)
		if ignored[name] {
			reason = GitIgnored
		}
		switch {
		case reason != "":
			s.omissions[s.Path(name)] = Omission{Path: s.Path(name), Reason: reason}
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.IsDir():
			s.buf.read(s.Folder, name)
		default:
			paths = append(paths, s.Path(name))
		}
		return nil
	}
	_ = fs.WalkDir(s.FS, ".", visit) // visit returns no error.
	s.declared = append(s.declared, s.buf.roots...)
	return paths
}

// reasonToSkip judges an entry without reading it. It returns "" for one that is worth reading.
func (s *shelf) reasonToSkip(name string, entry fs.DirEntry) Reason {
	switch {
	case name == ".":
		return ""
	case strings.HasPrefix(entry.Name(), "."):
		return Hidden
	case slices.Contains(s.buf.excludes, name):
		return BufExcluded
	case entry.Type() == fs.ModeSymlink:
		if _, err := fs.Stat(s.FS, name); err != nil {
			return StraySymlink
		}
		return Symlink
	case entry.Type().IsRegular():
		return ""
	case !entry.IsDir(): // Reading a pipe would wait for ever.
		return NoSchema
	case entry.Name() == "node_modules":
		return Packages
	}
	if _, err := fs.Stat(s.FS, path.Join(name, ".git")); err == nil {
		return Repository
	}
	return ""
}

// record keeps the outcome of reading a file.
func (s *shelf) record(path string, schemas []*File, err error) {
	switch {
	case errors.Is(err, ErrNoSchema):
		s.omissions[path] = Omission{Path: path, Reason: NoSchema}
	case err != nil:
		s.omissions[path] = Omission{Path: path, Reason: Invalid, Err: err}
	case len(schemas) == 0:
		s.omissions[path] = Omission{Path: path, Reason: NoTypes}
	default:
		delete(s.omissions, path)
		s.schemas[path] = schemas
		for _, f := range schemas {
			s.add(f)
		}
	}
}

// at also reads a file that the scan has passed over, since being imported shows that it is a schema.
func (s *shelf) at(importer *File, path string) (*File, error) {
	if s.paths[path] != nil {
		return s.index.at(importer, path)
	}
	if !within(s.Dir, path) || !mayHold(importer.Format, path) {
		return nil, nil
	}
	info, err := s.reader.stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil, nil //nolint:nilerr // What is missing or out of reach is reported as a missing import.
	}
	f, err := s.reader.read(path, importer.Format, choice{})
	if err != nil {
		return nil, err
	}
	if s.omissions[path].Reason == NoSchema {
		s.record(path, []*File{f}, nil)
	} else {
		s.add(f)
	}
	return f, nil
}

// mayHold reports whether a file's name allows it to be a schema of a format.
func mayHold(format compat.Format, path string) bool {
	named := formatByExtension(path)
	return named != nil && named.Name() == format.Name()
}

// roots starts with the declared roots that hold the importer, the deepest first, as buf
// looks in a file's own module before the others.
func (s *shelf) roots(importer *File) []string {
	var around, others []string
	for _, root := range s.declared {
		if within(root.Dir, importer.Path) {
			around = append(around, root.Dir)
		} else {
			others = append(others, root.Dir)
		}
	}
	slices.SortStableFunc(around, func(a, b string) int { return len(b) - len(a) })
	return slices.Concat(around, s.index.roots(importer), others, []string{s.Dir})
}

func (s *shelf) byDefinition(importer *File, name string) []*File {
	s.scan()
	return s.index.byDefinition(importer, name)
}

// byResemblance asks for more than a like base name. A repository has many files of one name, and
// to take another for a missing one would hide that it is missing.
func (s *shelf) byResemblance(importer *File, name string) []*File {
	s.scan()
	if importer.links.Naming == compat.ImportPaths {
		if found := s.endingIn(importer, name); len(found) > 0 {
			return found
		}
		return filter(s.byBaseName(name), func(f *File) bool { return f.belongsAt(name) })
	}
	address, err := url.Parse(name)
	if err != nil || !path.IsAbs(address.Path) {
		return nil
	}
	// A URL means the file whose path shares the longest ending with it, unless that has another URL.
	for rest, more := address.Path[1:], true; more; _, rest, more = strings.Cut(rest, "/") {
		found := filter(s.endingIn(importer, rest), func(f *File) bool {
			return len(f.Outline.Defines) == 0 || !strings.Contains(f.Outline.Defines[0], ":")
		})
		if len(found) > 0 {
			return found
		}
	}
	return nil
}
