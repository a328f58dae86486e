package files

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Search says where [Link] looks, after the folder of the file that needs a name.
type Search struct {
	// Under lists folders that are searched with all below them.
	Under []string
	// Beside lists folders that are searched last, and without those below.
	Beside []string
}

// Link finds and reads the files that a file refers to, and theirs in turn. A
// cycle, and a name that no file or several answer to, give a [*Fault].
func Link(f *File, search Search) error {
	for _, folder := range search.Under {
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			return fmt.Errorf("%s is not a folder, so imports cannot be looked for in it", folder)
		}
	}
	d := &disk{root: f, search: search, read: map[string]*File{absolute(f.Path): f}, scanned: map[place]catalogue{}}
	_, err := link(d, []*File{f})
	return err
}

// disk is a shelf that reads no more than it must.
type disk struct {
	root    *File
	search  Search
	read    map[string]*File
	scanned map[place]catalogue
	// unreadable is the first file that a scan had to pass over.
	unreadable error
}

type place struct {
	folder string
	deep   bool
}

func (d *disk) places(user *File) []place {
	places := []place{{folder: filepath.Dir(user.Path)}}
	for _, folder := range d.search.Under {
		places = append(places, place{folder, true})
	}
	for _, folder := range append([]string{filepath.Dir(d.root.Path)}, d.search.Beside...) {
		places = append(places, place{folder: folder})
	}
	return places
}

// at also tries the folders above, since Protobuf's imports start at a root
// that is usually one of them.
func (d *disk) at(user *File, name string) ([]*File, error) {
	places := d.places(user)
	var folders []string
	for _, p := range places {
		folders = append(folders, p.folder)
	}
	for _, start := range append([]string{places[0].folder}, d.search.Beside...) {
		for folder := start; absolute(folder) != filepath.Dir(absolute(folder)); {
			folder = filepath.Join(folder, "..")
			folders = append(folders, folder)
		}
	}
	for _, folder := range folders {
		for _, relative := range relativePaths(name) {
			if path := filepath.Join(folder, relative); d.isSchema(path) && absolute(path) != absolute(user.Path) {
				f, err := d.file(path)
				return []*File{f}, err
			}
		}
	}
	return nil, nil
}

func (d *disk) defining(user *File, name string) []*File {
	return d.nearest(user, func(c catalogue) []*File { return c.defining(user, name) })
}

func (d *disk) called(user *File, base string) []*File {
	return d.nearest(user, func(c catalogue) []*File { return c.called(user, base) })
}

func (d *disk) nearest(user *File, find func(catalogue) []*File) []*File {
	for _, p := range d.places(user) {
		if found := others(find(d.scan(p)), user); len(found) > 0 {
			return found
		}
	}
	return nil
}

func (d *disk) missing() string {
	const advice = "is in no neighbouring file; correct the name, or add its folder with -I"
	if d.unreadable != nil {
		return fmt.Sprintf("%s (passed over: %v)", advice, d.unreadable)
	}
	return advice
}

func (d *disk) scan(p place) catalogue {
	if c, ok := d.scanned[p]; ok {
		return c
	}
	var files []*File
	_ = fs.WalkDir(os.DirFS(p.folder), ".", func(name string, entry fs.DirEntry, err error) error { // It never fails.
		switch path := filepath.Join(p.folder, name); {
		case err != nil || name == ".":
		case entry.IsDir() && (!p.deep || strings.HasPrefix(entry.Name(), ".")):
			return fs.SkipDir
		case d.isSchema(path):
			if f, err := d.file(path); err == nil && !slices.Contains(files, f) {
				files = append(files, f)
			} else if d.unreadable == nil {
				d.unreadable = err
			}
		}
		return nil
	})
	d.scanned[p] = newCatalogue(files)
	return d.scanned[p]
}

// isSchema also takes the first file's own extension, as for Avro in .json.
func (d *disk) isSchema(path string) bool {
	own := filepath.Ext(d.root.Path)
	if !hasExtension(d.root.Format, path) && (own == "" || !strings.EqualFold(filepath.Ext(path), own)) {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func (d *disk) file(path string) (*File, error) {
	key := absolute(path)
	if f, ok := d.read[key]; ok {
		return f, nil
	}
	f, err := Read(path, d.root.Format)
	if err == nil {
		d.read[key] = f
	}
	return f, err
}

// absolute is the same for two spellings of one path.
func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return filepath.Clean(path)
}
