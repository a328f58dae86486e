package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Folder is a directory of files, on the disk or in a revision.
type Folder struct {
	// FS must follow no link that leads out of it.
	FS fs.FS
	// Dir is what the paths of the files start with. For a directory on the disk it is its path.
	Dir string
	// Ignored lists files and directories, by their names in FS, that git ignores.
	Ignored []string
}

// OpenFolder opens a directory on the disk, so that no path or link can leave it.
func OpenFolder(dir string) (folder Folder, closeFolder func() error, err error) {
	root, err := os.OpenRoot(dir)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return Folder{}, nil, fmt.Errorf("%s: %w; name a folder", dir, failure.Err)
	}
	if err != nil {
		return Folder{}, nil, err
	}
	return Folder{FS: root.FS(), Dir: filepath.Clean(dir)}, root.Close, nil
}

// Path turns a name in FS into the path that a [File] has.
func (f Folder) Path(name string) string { return filepath.Join(f.Dir, filepath.FromSlash(name)) }

// Name turns a path into a name in FS. For a path outside the folder, that is no valid name.
func (f Folder) Name(path string) string { return Reader{FS: f.FS, Dir: f.Dir}.nameOf(path) }

// Title names the folder in a sentence, where a bare "." would be overlooked.
func (f Folder) Title() string {
	if f.Dir == "." {
		return "this folder"
	}
	return f.Dir
}

// Holds reports whether another folder lies in this one, and under which name.
func (f Folder) Holds(other Folder) (name string, ok bool) {
	below, err := filepath.Rel(absolute(f.Dir), absolute(other.Dir))
	return filepath.ToSlash(below), err == nil && filepath.IsLocal(below)
}

// Bytes reads any regular file of the folder, up to the size limit of a schema.
func (f Folder) Bytes(path string) ([]byte, error) {
	reader := Reader{FS: f.FS, Dir: f.Dir}
	if info, err := reader.stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: it is not a regular file", path)
	}
	return reader.readBounded(path)
}

// Reason says why a file or directory is not among the schemas of a [Tree].
type Reason string

// The reasons for leaving something out. Each completes "left out because ...".
const (
	NoSchema     Reason = "it is no schema"
	NoTypes      Reason = "it declares no type"
	Invalid      Reason = "it cannot be read as a schema"
	Hidden       Reason = "it is hidden"
	Packages     Reason = "it holds installed packages"
	GitIgnored   Reason = "git ignores it"
	BufExcluded  Reason = "buf.yaml excludes it"
	Repository   Reason = "it is another repository"
	Symlink      Reason = "it is a link to something else in the folder"
	StraySymlink Reason = "it is a link that leads out of the folder, or nowhere"
)

// Omission is a file or directory that is not among the schemas of a [Tree].
type Omission struct {
	Path   string
	Reason Reason
	// Err says what is wrong, if the reason is [Invalid].
	Err error
}
